#pragma once

#include <credence/sdk/hamiltonian/metric.hpp>

namespace credence::hamiltonian {

/// A position with what the target says of it.
struct Point {
    explicit Point(std::size_t dimension) : position(dimension), gradient(dimension) {}

    void exchange(State& state) {
        position.exchange(state);
        gradient.exchange(state);
        state(log_density);
    }

    Vector position;
    Vector gradient;
    double log_density = 0;
};

/// A point in motion. Carrying the velocity and acceleration along leaves one product with the metric
/// for each step, in place of two.
struct Particle {
    explicit Particle(std::size_t dimension)
        : point(dimension), momentum(dimension), velocity(dimension), acceleration(dimension) {}

    Point point;
    Vector momentum;
    Vector velocity;
    Vector acceleration;
    /// Infinite wherever the density is zero or anything overflowed; never NaN.
    double energy = 0;
};

/// How the steps of one trajectory kept its energy.
struct Tally {
    /// A rise of the energy that ends a trajectory.
    static constexpr double divergence = 1000;

    /// Counts a step after which the energy lies `rise` above the start. Gives that point's weight
    /// relative to the start, which is 0 only if it has diverged.
    double add(double rise) { return add(rise, rise); }
    /// The same for a step that was taken again in parts. The acceptance is that of its first try, so that
    /// steps are tuned to need few second ones.
    double add(double rise, double first_try) {
        // Far from the typical set the energy can change by more than exp can hold.
        static constexpr double limit = 600;
        const auto weight_of = [](double change) {
            return change <= divergence ? std::exp(-std::clamp(change, -limit, limit)) : 0;
        };
        const double weight = weight_of(rise);
        ++leapfrogs;
        lost = lost || weight == 0;
        walled = walled || !(rise < infinity);
        largest_rise = std::isnan(first_try) ? infinity : std::max({largest_rise, rise, first_try});
        total_acceptance += std::min(first_try > rise ? weight_of(first_try) : weight, 1.0);
        return lost ? 0 : weight;
    }
    /// Counts another trajectory with this one.
    void join(const Tally& other) {
        leapfrogs += other.leapfrogs;
        total_acceptance += other.total_acceptance;
        largest_rise = std::max(largest_rise, other.largest_rise);
        lost = lost || other.lost;
        walled = walled || other.walled;
    }
    [[nodiscard]] double acceptance() const { return total_acceptance / static_cast<double>(leapfrogs); }
    [[nodiscard]] bool diverged() const { return lost; }
    [[nodiscard]] bool nearly_diverged() const { return largest_rise > 10; }

    void exchange(State& state) {
        state(leapfrogs);
        state(total_acceptance);
        state(largest_rise);
        state(lost);
        state(walled);
    }

    std::size_t leapfrogs = 0;
    double total_acceptance = 0;
    double largest_rise = 0;
    bool lost = false;
    /// Whether it met a region of no density.
    bool walled = false;
};

/// Hamilton's equations for a target and a metric. Only making a point allocates.
class Dynamics {
public:
    /// The target outlives it. The metric starts as the identity.
    explicit Dynamics(Target& target) : target_(target), metric_(target.dimension()) {}

    [[nodiscard]] Metric& metric() { return metric_; }
    [[nodiscard]] Point point_at(std::span<const double> position);
    /// Puts the particle at `start`, with a fresh momentum.
    void launch(const Point& start, Random& random, Particle& particle);
    /// A negative step goes back in time.
    void leapfrog(Particle& particle, double step_size);

    /// Fills in the log density and the gradient.
    void evaluate(Point& point);

private:
    Target& target_;
    Metric metric_;
};

} // namespace credence::hamiltonian
