#include "glide.hpp"

#include "hamiltonian/metric/metric_fit.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

namespace credence::samplers {
namespace {

/// On a normal, trajectories of any length up to half a turn end, on average, at an independent draw.
constexpr double half_turn = std::numbers::pi;
constexpr double most_leapfrogs = 64;

} // namespace

LogDensity Slope::evaluate(std::span<const double> position, std::span<double> gradient) {
    last = reference_.evaluate(position, beta, gradient);
    return {tempered(last, beta), 0};
}

Glide::Glide(std::size_t dimension)
    : metric_(dimension), history_(dimension, draws_to_keep(MetricForm::automatic, dimension)) {}

void Glide::move(Slope& slope, Dynamics& dynamics, std::vector<double>& position, LogDensity& density,
                 const Schedule& schedule, std::size_t iteration, Random& random) {
    std::swap(metric_, dynamics.metric());
    Point point = dynamics.point_at(position);
    if (!std::exchange(searched_, true)) {
        step_size_.restart(search_step_size(dynamics, point, random) / 2);
    }
    Particle particle(slope.dimension());
    dynamics.launch(point, random, particle);
    const double first_energy = particle.energy;
    // Steps of many sizes serve parts of the density that differ in scale.
    const double step_size = step_size_.value() * std::exp(0.3 * random.normal());
    const double steps = std::ceil(random.uniform() * std::min(half_turn / step_size, most_leapfrogs));
    Tally tally;
    double weight = 0;
    while (static_cast<double>(tally.leapfrogs) < steps && !tally.diverged()) {
        dynamics.leapfrog(particle, step_size);
        weight = tally.add(particle.energy - first_energy);
    }
    if (random.uniform() < weight) {
        point = particle.point;
        std::ranges::copy(point.position.numbers(), position.begin());
        density = slope.last;
    }
    std::swap(metric_, dynamics.metric());

    if (iteration < schedule.warmup()) {
        step_size_.learn(tally.acceptance(), schedule.early(iteration) ? 0.2 : 0);
    }
    if (const std::size_t length = schedule.window_length(iteration); length > 0) {
        history_.add(point, length);
        if (schedule.ends_window(iteration)) {
            fit_metric(metric_, MetricForm::automatic, history_,
                       {schedule.early(iteration), steps, step_size_.value(), length});
            history_.start_window();
            step_size_.restart(step_size_.value());
        }
    } else if (history_.kept() > 0) {
        history_ = History(position.size(), 0);
    }
}

void Glide::exchange(State& state) {
    metric_.exchange(state);
    history_.exchange(state);
    step_size_.exchange(state);
    state(searched_);
}

} // namespace credence::samplers
