#pragma once

#include "baseline.hpp"

#include <credence/sdk/moments_within.hpp>

namespace credence::families {

/// The moments of a lifetime that has reached some time, from the integrals of its survival S and of 2 t S.
class RemainingLife {
public:
    RemainingLife(const Baseline& baseline, const double* table, double from);

    [[nodiscard]] double from() const { return from_; }
    /// Where the hazard is so many times the baseline.
    [[nodiscard]] MeanAndVariance moments(double risk) const;

private:
    double from_;
    /// For each node of the rule: the time since then, its weight, and the baseline's integral up to it.
    std::vector<double> times_;
    std::vector<double> weights_;
    std::vector<double> integrals_;
    /// The same for the last knot; and the baseline at the start and after that knot.
    double last_time_;
    double last_integral_;
    double first_hazard_;
    double last_hazard_;
};

} // namespace credence::families
