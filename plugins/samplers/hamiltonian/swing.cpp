#include "swing.hpp"

#include <algorithm>
#include <cmath>

namespace credence::samplers {
namespace {

/// Points that give a first centre, and the fewest tries that judge it.
constexpr std::size_t first_points = 15;
/// Degrees of freedom for each dimension. With a normal's light tails, a chain would stick in a heavier one.
constexpr double freedom = 10;

} // namespace

Swing::Swing(hamiltonian::Dynamics& dynamics, const hamiltonian::Point& like)
    : dynamics_(dynamics), centre_(like.position.size()), proposal_(like), momentum_(centre_),
      offset_(centre_) {}

// For a normal, the position plus the covariance times the gradient is the mean itself.
void Swing::learn(hamiltonian::Point& point, double correlation, Random& random) {
    dynamics_.metric().apply(point.gradient, offset_);
    offset_.add(1, point.position);
    offset_.add(-1, centre_);
    centre_.add(1 / static_cast<double>(++points_), offset_);
    if (points_ > first_points) {
        acceptances_ += move(point, correlation, random).acceptance;
    }
}

double Swing::acceptance() const {
    return points_ < 2 * first_points ? 0 : acceptances_ / static_cast<double>(points_ - first_points);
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

// A Student's t is a normal of uncertain variance. That is drawn given the point, and held for the move.
Swing::Outcome Swing::move(hamiltonian::Point& point, double correlation, Random& random) {
    const auto dimension = static_cast<double>(centre_.size());
    const double shape = (freedom + 1) * dimension / 2;
    const auto rate_at = [&](const Vector& position) {
        return (freedom * dimension + squared_distance(position)) / 2;
    };
    const double rate = rate_at(point.position);
    const double spread = std::sqrt((1 - correlation * correlation) * rate / random.gamma(shape));
    dynamics_.metric().draw_momentum(random, momentum_);
    dynamics_.metric().apply(momentum_, offset_);
    const double energy = momentum_.dot(offset_) / 2 - point.log_density;
    for (std::size_t index = 0; index < centre_.size(); ++index) {
        proposal_.position[index] =
            centre_[index] + correlation * (point.position[index] - centre_[index]) + spread * offset_[index];
    }
    dynamics_.evaluate(proposal_);
    const double log_odds =
        proposal_.log_density - point.log_density + shape * std::log(rate_at(proposal_.position) / rate);
    const double chance =
        std::isfinite(log_odds + proposal_.gradient.total()) ? std::exp(std::min(log_odds, 0.0)) : 0;
    if (random.uniform() < chance) {
        std::swap(point, proposal_);
    }
    return {chance, energy};
}

void Swing::exchange(State& state) {
    centre_.exchange(state);
    state(points_);
    state(acceptances_);
}

} // namespace credence::samplers
