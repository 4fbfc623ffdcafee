#pragma once

#include "hamiltonian/adaptation/history.hpp"
#include "hamiltonian/skew.hpp"

namespace credence::samplers {

/// A target whose skewed coordinates are straightened, each by itself. The log of a scale that may be near 0
/// has a long tail and a steep side, and no one step size suits both.
class SkewedTarget final : public Target {
public:
    /// The target outlives it. At first nothing is straightened.
    explicit SkewedTarget(Target& target) : target_(target), position_(target.dimension()) {}

    [[nodiscard]] std::size_t dimension() const override { return position_.size(); }
    LogDensity evaluate(std::span<const double> straight, std::span<double> gradient) override;

    /// Once: straightens what is clearly skewed in the sample, and carries it and `position` over. False if
    /// nothing is.
    bool fit(Sample& sample, Vector& position);
    [[nodiscard]] bool bent() const { return !skewed_.empty(); }
    /// The point's position and log density as the target has them. Valid until the next call.
    [[nodiscard]] Transition on_target(const Point& point);
    void exchange(State& state);

private:
    struct Coordinate {
        std::size_t index = 0;
        Skew skew{};
        Skew::Image image{};

        void exchange(State& state);
    };

    /// Fills `position_`, and gives the log of the Jacobian.
    double bend(std::span<const double> straight);

    Target& target_;
    std::vector<Coordinate> skewed_;
    std::vector<double> position_;
};

} // namespace credence::samplers
