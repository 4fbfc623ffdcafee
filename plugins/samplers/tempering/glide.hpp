#pragma once

#include "hamiltonian/adaptation/history.hpp"
#include "reference.hpp"
#include "tuning/schedule.hpp"

#include <credence/sdk/hamiltonian/step_size.hpp>

namespace credence::samplers {

/// The density of one rung at a time, with its gradient.
class Slope final : public Target {
public:
    /// The reference outlives it.
    Slope(Reference& reference, std::size_t dimension) : reference_(reference), dimension_(dimension) {}

    [[nodiscard]] std::size_t dimension() const override { return dimension_; }
    LogDensity evaluate(std::span<const double> position, std::span<double> gradient) override;

    double beta = 1;
    /// Of the last position, as the reference divides it.
    LogDensity last{};

private:
    Reference& reference_;
    std::size_t dimension_;
};

/// Hamiltonian Monte Carlo for one rung, with a metric and a step size of its own.
class Glide {
public:
    explicit Glide(std::size_t dimension);

    /// Follows one trajectory at the slope's temperature, and learns from it within the warm-up. `dynamics`
    /// are the slope's.
    void move(Slope& slope, hamiltonian::Dynamics& dynamics, std::vector<double>& position,
              LogDensity& density, const Schedule& schedule, std::size_t iteration, Random& random);
    void exchange(State& state);

private:
    hamiltonian::Metric metric_;
    History history_;
    hamiltonian::StepSize step_size_{0.8};
    bool searched_ = false;
};

} // namespace credence::samplers
