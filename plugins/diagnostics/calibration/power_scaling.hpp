#pragma once

// Kallioinen, Paananen, Buerkner and Vehtari (2023), "Detecting and diagnosing prior and likelihood
// sensitivity with power-scaling".

#include <array>
#include <span>
#include <vector>

namespace credence::diagnostics {

/// One quantity's draws, which are finite, from the lowest to the highest.
struct SortedDraws {
    explicit SortedDraws(std::span<const double> draws);

    /// Where each stands among the draws.
    std::vector<std::size_t> places;
    /// From each to the next.
    std::vector<double> gaps;
};

/// The posterior with one of its factors raised to the powers 1 / 1.01 and 1.01, by importance sampling.
class PowerScaling {
public:
    /// `log_factor` is finite at each draw. `efficiency` is the draws' effective size over their number.
    PowerScaling(std::span<const double> log_factor, double efficiency);

    /// The cumulative Jensen-Shannon distance that the quantity moves, per doubling of the power.
    [[nodiscard]] double sensitivity(const SortedDraws& draws) const;
    /// The higher Pareto k of the two sets of weights. One in which no weight stands out counts as 0.
    [[nodiscard]] double pareto_k() const { return pareto_k_; }

private:
    /// Each sums to 1.
    std::array<std::vector<double>, 2> weights_;
    double pareto_k_ = 0;
};

} // namespace credence::diagnostics
