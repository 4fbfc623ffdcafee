#include "swing.hpp"

#include <algorithm>
#include <cmath>

namespace credence::samplers {
namespace {

/// After a trajectory, this gives draws about the correlation that NUTS has in more dimensions.
constexpr double correlation = -0.9;
/// Points that give a first centre, and the fewest tries that judge it.
constexpr std::size_t first_points = 15;
constexpr double least_acceptance = 0.6;

} // namespace

Swing::Swing(hamiltonian::Dynamics& dynamics, const hamiltonian::Point& like)
    : dynamics_(dynamics), centre_(like.position.size()), proposal_(like), momentum_(centre_),
      offset_(centre_) {}

// For a normal, the position plus the covariance times the gradient is the mean itself.
void Swing::learn(hamiltonian::Point& point, Random& random) {
    dynamics_.metric().apply(point.gradient, offset_);
    offset_.add(1, point.position);
    offset_.add(-1, centre_);
    centre_.add(1 / static_cast<double>(++points_), offset_);
    if (points_ > first_points) {
        acceptances_ += move(point, random);
    }
}

bool Swing::pays() const {
    return points_ >= 2 * first_points &&
           acceptances_ > least_acceptance * static_cast<double>(points_ - first_points);
}

double Swing::squared_distance(const Vector& position) {
    const hamiltonian::Metric& metric = dynamics_.metric();
    for (std::size_t index = 0; index < position.size(); ++index) {
        offset_[index] = (position[index] - centre_[index]) / metric.scales()[index];
    }
    double total = 0;
    for (std::size_t index = 0; index < metric.rank(); ++index) {
        const Vector& axis = metric.directions().axes[index];
        const double along = axis.dot(offset_);
        offset_.add(-along, axis);
        total += along * along / metric.directions().variances[index];
    }
    return total + offset_.dot(offset_);
}

double Swing::move(hamiltonian::Point& point, Random& random) {
    dynamics_.metric().draw_momentum(random, momentum_);
    dynamics_.metric().apply(momentum_, offset_);
    for (std::size_t index = 0; index < centre_.size(); ++index) {
        proposal_.position[index] = centre_[index] + correlation * (point.position[index] - centre_[index]) +
                                    std::sqrt(1 - correlation * correlation) * offset_[index];
    }
    dynamics_.evaluate(proposal_);
    const double log_odds = proposal_.log_density - point.log_density +
                            (squared_distance(proposal_.position) - squared_distance(point.position)) / 2;
    const double chance =
        std::isfinite(log_odds + proposal_.gradient.total()) ? std::exp(std::min(log_odds, 0.0)) : 0;
    if (random.uniform() < chance) {
        std::swap(point, proposal_);
    }
    return chance;
}

void Swing::exchange(State& state) {
    centre_.exchange(state);
    state(points_);
    state(acceptances_);
}

} // namespace credence::samplers
