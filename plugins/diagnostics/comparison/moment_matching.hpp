#pragma once

#include <credence/response.hpp>
#include <credence/sdk/detail/outcomes/pacing.hpp>
#include <credence/sdk/statistics/value_draws.hpp>

namespace credence::diagnostics {

/// Paananen, Piironen, Buerkner and Vehtari (2021): moves the draws towards the posterior without one row, by
/// matching their means and sds to the weighted ones. Threads share it.
class MomentMatcher {
public:
    struct Estimate {
        double elpd = not_a_number;
        double pareto_k = infinity;
    };

    MomentMatcher(const Model& model, const ValueDraws& draws, double efficiency, Progress& progress);

    /// For one of the `copies` of a row of an outcome that is `divisible`.
    [[nodiscard]] Estimate leave_out(const Response& outcome, std::size_t row, double copies) const;

private:
    class Trial;

    const Model& model_;
    std::size_t count_;
    std::size_t dimension_ = 0;
    double efficiency_;
    Progress& progress_;
    /// As [draw][coordinate].
    std::vector<double> positions_;
    std::vector<double> log_posteriors_;
};

} // namespace credence::diagnostics
