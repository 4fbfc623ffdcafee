#include <credence/sdk/detail/particles/mover.hpp>

#include <credence/abilities.hpp>
#include <credence/sdk/algebra/vectors.hpp>

#include <algorithm>
#include <numbers>
#include <numeric>

namespace credence {
namespace {

constexpr std::size_t block_size = 50;
constexpr double best_acceptance = 0.3;
constexpr double best_glide_acceptance = 0.8;
/// On a normal, a trajectory of this length ends where it has forgotten its start.
constexpr double quarter_turn = std::numbers::pi / 2;
constexpr double most_leapfrogs = 12;

/// Each half of the population steps by a fit to the other: a fit to the particles that it moves would bias
/// the evidence. `shares` serve as they are if that half holds too few.
Student fit_half(const Population& population, std::span<const double> shares, bool first) {
    std::vector<double> half(shares.begin(), shares.end());
    const auto middle = half.begin() + static_cast<std::ptrdiff_t>(half.size() / 2);
    std::fill(first ? middle : half.begin(), first ? half.end() : middle, 0);
    const double total = std::accumulate(half.begin(), half.end(), 0.0);
    const bool enough = total * total > 5 * std::inner_product(half.begin(), half.end(), half.begin(), 0.0);
    return {population, enough ? half : shares};
}

std::array<std::optional<Student>, 2> fit_halves(const Population& population,
                                                 std::span<const double> shares) {
    std::array<std::optional<Student>, 2> fits;
    parallel_for(2, [&](std::size_t half) { fits[half] = fit_half(population, shares, half == 0); });
    return fits;
}

/// By particle: each coordinate, and then the log likelihood and log posterior less those of `origin`.
std::vector<double> features_of(const Population& population, const Student& student,
                                const LogDensity& origin) {
    std::vector<double> features;
    features.reserve(population.positions.size() + 2 * population.size());
    for (std::size_t particle = 0; particle < population.size(); ++particle) {
        for (std::size_t index = 0; index < population.dimension; ++index) {
            features.push_back(student.squash(index, population.position(particle)[index]));
        }
        features.push_back(population.densities[particle].likelihood - origin.likelihood);
        features.push_back(population.densities[particle].total() - origin.total());
    }
    return features;
}

/// Of each feature with its later self; 0 for one that is constant.
std::vector<double> correlations(std::span<const double> before, std::span<const double> after,
                                 std::size_t width) {
    struct Sums {
        double before, after, before_squared, after_squared, product;
    };
    std::vector<Sums> sums(width);
    for (std::size_t first = 0; first < before.size(); first += width) {
        for (std::size_t index = 0; index < width; ++index) {
            const double old = before[first + index];
            const double now = after[first + index];
            Sums& sum = sums[index];
            sum = {sum.before + old, sum.after + now, sum.before_squared + old * old,
                   sum.after_squared + now * now, sum.product + old * now};
        }
    }
    const double count = static_cast<double>(before.size()) / static_cast<double>(width);
    std::vector<double> result;
    for (const Sums& sum : sums) {
        const double spread = std::sqrt(count * sum.before_squared - sum.before * sum.before) *
                              std::sqrt(count * sum.after_squared - sum.after * sum.after);
        result.push_back(spread > 0 ? (count * sum.product - sum.before * sum.after) / spread : 0);
    }
    return result;
}

/// Whether no feature's mean has changed by more than chance would have it. Particles can forget their own
/// starts quickly while all of them creep the same way, as down a funnel.
bool is_steady(std::span<const double> before, std::span<const double> after, std::size_t width) {
    const double most_errors = 2 + std::sqrt(2 * std::log(static_cast<double>(width)));
    std::vector<double> sums(width);
    std::vector<double> squares(width);
    for (std::size_t index = 0; index < before.size(); ++index) {
        const double change = after[index] - before[index];
        sums[index % width] += change;
        squares[index % width] += change * change;
    }
    return std::ranges::equal(sums, squares, [&](double sum, double square) {
        return std::abs(sum) <= most_errors * std::sqrt(square);
    });
}

} // namespace

std::string noncentering_advice(const Model& model) {
    for (const Term& term : model.terms()) {
        if (term.role == Term::Role::prior && term.rows > 1 && !term.replaced && !term.parents.empty() &&
            term.call.distribution->as<Standardized>() != nullptr) {
            return "write the prior of '" + term.name + "' as noncentered(...), ";
        }
    }
    return "";
}

struct Mover::Worker {
    Worker(const Model& model, std::size_t dimension)
        : path(model), white(dimension), proposed_white(dimension), proposed(dimension), momentum(dimension),
          force(dimension), prior_force(dimension) {}

    LogDensity evaluate(std::span<const double> position) {
        return path.regroup(position, path.evaluator().evaluate(position, {}));
    }

    /// At the white point. Fills `proposed`, and `force` with the tempered gradient by that point.
    LogDensity find_force(const Student& student, double beta) {
        proposed = white;
        student.colour(proposed);
        const LogDensity density = path.evaluator().evaluate(proposed, force);
        if (beta != 1 && std::isfinite(density.total()) &&
            path.evaluator().prior_gradient(proposed, prior_force)) {
            algebra::scale(beta, force);
            algebra::add_multiple(1 - beta, prior_force, force);
        }
        student.whiten_gradient(force);
        return density;
    }

    PriorPath path;
    std::vector<double> white;
    std::vector<double> proposed_white;
    std::vector<double> proposed;
    std::vector<double> momentum;
    std::vector<double> force;
    std::vector<double> prior_force;
};

Mover::Mover(const Model& model, StepContext& context, std::size_t most_moves)
    : model_(model), context_(context), most_moves_(most_moves) {}

double Mover::for_each(const Population& population, const Job& job) {
    const std::size_t blocks = (population.size() + block_size - 1) / block_size;
    while (streams_.size() < blocks) {
        streams_.push_back(context_.random(streams_.size() + 1));
    }
    std::vector<double> totals(blocks);
    parallel_for(blocks, [&](std::size_t block) {
        std::unique_lock lock(idle_mutex_);
        if (idle_.empty()) {
            idle_.push_back(std::make_shared<Worker>(model_, population.dimension));
        }
        const std::shared_ptr<Worker> worker = std::move(idle_.back());
        idle_.pop_back();
        lock.unlock();

        Random random = streams_[block];
        double total = 0;
        const std::size_t end = std::min(population.size(), (block + 1) * block_size);
        for (std::size_t particle = block * block_size; particle < end; ++particle) {
            if (particle % 10 == 0) {
                context_.progress(std::min(beta_, 1.0));
            }
            total += job(particle, *worker, random);
        }
        totals[block] = total;
        streams_[block] = random;

        lock.lock();
        idle_.push_back(worker);
    });
    return std::accumulate(totals.begin(), totals.end(), 0.0) / static_cast<double>(population.size());
}

Population Mover::draw(std::size_t count, std::size_t dimension) {
    Population population(count, dimension);
    for_each(population, [&](std::size_t particle, Worker& worker, Random& random) {
        const bool placed = worker.path.draw(random, population.position(particle));
        population.densities[particle] =
            placed ? worker.evaluate(population.position(particle)) : LogDensity{-infinity, -infinity};
        lost_ += placed ? 0 : 1;
        return 0;
    });
    evaluations_ += count - lost_;
    return population;
}

void Mover::evaluate(Population& population) {
    for_each(population, [&](std::size_t particle, Worker& worker, Random& /*random*/) {
        population.densities[particle] = worker.evaluate(population.position(particle));
        return 0;
    });
    evaluations_ += population.size();
}

double Mover::move(Population& population, std::size_t particle, const Student& student, std::size_t moves,
                   Worker& worker, Random& random) const {
    const std::span<double> position = population.position(particle);
    LogDensity& density = population.densities[particle];
    std::copy(position.begin(), position.end(), worker.white.begin());
    student.whiten(worker.white);
    double excess = tempered(density, beta_) - student.log_density(worker.white);
    double total = 0;
    for (std::size_t count = 0; count < moves; ++count) {
        // Strides of many lengths serve parts of the posterior that differ in scale.
        const double stride = std::min(1.0, stride_ * std::exp(0.7 * random.normal()));
        student.step(worker.white, stride, random, worker.proposed_white);
        worker.proposed = worker.proposed_white;
        student.colour(worker.proposed);
        const LogDensity proposed = worker.evaluate(worker.proposed);
        const double proposed_excess = tempered(proposed, beta_) - student.log_density(worker.proposed_white);
        const double probability =
            std::isfinite(proposed_excess) ? std::exp(std::min(proposed_excess - excess, 0.0)) : 0;
        if (random.uniform() < probability) {
            std::copy(worker.proposed.begin(), worker.proposed.end(), position.begin());
            worker.white.swap(worker.proposed_white);
            density = proposed;
            excess = proposed_excess;
        }
        total += probability;
    }
    return total / static_cast<double>(moves);
}

double Mover::glide(Population& population, std::size_t particle, const Student& student, std::size_t steps,
                    Worker& worker, Random& random) const {
    const std::span<double> position = population.position(particle);
    std::ranges::copy(position, worker.white.begin());
    student.whiten(worker.white);
    random.fill_normal(worker.momentum);
    const auto energy = [&](const LogDensity& density) {
        return algebra::dot(worker.momentum, worker.momentum) / 2 - tempered(density, beta_);
    };
    const double first_energy = energy(population.densities[particle]);
    const double step_size = step_size_ * std::exp(0.2 * random.normal());
    LogDensity density = worker.find_force(student, beta_);
    for (std::size_t step = 0; step < steps && std::isfinite(density.total()); ++step) {
        algebra::add_multiple(step == 0 ? step_size / 2 : step_size, worker.force, worker.momentum);
        algebra::add_multiple(step_size, worker.momentum, worker.white);
        density = worker.find_force(student, beta_);
    }
    algebra::add_multiple(step_size / 2, worker.force, worker.momentum);
    density = worker.path.regroup(worker.proposed, density);
    const double rise = energy(density) - first_energy;
    const double probability = std::isfinite(rise) ? std::exp(-std::max(rise, 0.0)) : 0;
    if (random.uniform() < probability) {
        std::ranges::copy(worker.proposed, position.begin());
        population.densities[particle] = density;
    }
    return probability;
}

Mover::Renewal Mover::renew(Population& population, const Weights& weights, std::size_t count, double beta,
                            Random& random) {
    beta_ = beta;
    const auto fits = fit_halves(population, weights.shares);
    const std::size_t middle = population.size() / 2;
    const std::vector<std::size_t> parents = weights.resample(count, random);
    population = population.offspring(parents);
    return mix(population, [&](std::size_t particle) -> const Student& {
        return *fits[parents[particle] < middle ? 1 : 0];
    });
}

Mover::Renewal Mover::settle(Population& population, double beta, Renewal last) {
    beta_ = beta;
    const std::vector<double> shares(population.size(), 1);
    const std::size_t most = last.moves + 10 * most_moves_;
    // The tails fill last, and too thinly for a drift to show, so a few more rounds follow the first steady
    // one.
    constexpr int closing_rounds = 4;
    int closing = last.steady ? 0 : closing_rounds;
    while ((!last.steady && last.moves < most) || (last.forgot && closing-- > 0)) {
        const auto fits = fit_halves(population, shares);
        const std::size_t so_far = last.moves;
        last = mix(population, [&](std::size_t particle) -> const Student& {
            return *fits[particle < population.size() / 2 ? 1 : 0];
        });
        last.moves += so_far;
    }
    return last;
}

Mover::Renewal Mover::mix(Population& population,
                          const std::function<const Student&(std::size_t particle)>& fit_of) {
    const LogDensity origin = population.densities[0];
    const std::size_t width = population.dimension + 2;
    const std::vector<double> before = features_of(population, fit_of(0), origin);
    std::vector<double> after;
    const double forgotten = 0.1 + 2 / std::sqrt(static_cast<double>(population.size()));
    Renewal renewal;
    while (!renewal.forgot && renewal.moves < most_moves_) {
        // Where the fit is so good that a stride forgets its start, a gradient has nothing to add.
        const bool glides =
            stride_ < 1 && renewal.moves + 3 <= most_moves_ && gradient_pays(model_, population.dimension);
        std::size_t moves = glides ? 1 : std::min(2 + renewal.moves / 4, most_moves_ - renewal.moves);
        double acceptance = for_each(population, [&](std::size_t particle, Worker& worker, Random& own) {
            return move(population, particle, fit_of(particle), moves, worker, own);
        });
        stride_ = std::clamp(stride_ * std::exp(3 * (acceptance - best_acceptance)), 1e-12, 3.0);
        if (glides) {
            const std::size_t steps =
                std::min(static_cast<std::size_t>(
                             std::clamp(std::round(quarter_turn / step_size_), 1.0, most_leapfrogs)),
                         most_moves_ - renewal.moves - 2);
            acceptance = for_each(population, [&](std::size_t particle, Worker& worker, Random& own) {
                return glide(population, particle, fit_of(particle), steps, worker, own);
            });
            step_size_ =
                std::clamp(step_size_ * std::exp(1.5 * (acceptance - best_glide_acceptance)), 1e-12, 1.0);
            moves += steps + 1;
        }
        after = features_of(population, fit_of(0), origin);
        const std::vector<double> memories = correlations(before, after, width);
        renewal = {renewal.moves + moves, renewal.acceptance + acceptance * static_cast<double>(moves),
                   memories[width - 2], memories.back(), std::ranges::max(memories) <= forgotten};
    }
    renewal.steady = is_steady(before, after, width);
    evaluations_ += renewal.moves * population.size();
    renewal.acceptance /= static_cast<double>(renewal.moves);
    return renewal;
}

} // namespace credence
