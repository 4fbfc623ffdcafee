#pragma once

#include <credence/response.hpp>
#include <credence/sdk/statistics/value_draws.hpp>

namespace credence::diagnostics {

/// How well the draws of a fit predict one row that it has not seen.
struct Prediction {
    /// The log of the mean of the row's likelihoods. -infinity if each draw rules the row out.
    double elpd = -infinity;
    /// How many equal likelihoods would give as steady a mean: (sum)^2 / (sum of squares).
    double effective_draws = 0;

    void exchange(State& state) {
        state(elpd);
        state(effective_draws);
    }
};

/// For each of the observed rows `held`, which ascend. Where rows are dependent, each is given those that are
/// not `hidden`, as all the held ones are. `progress` receives the fraction done.
std::vector<Prediction> predict_held_out(const Response& outcome, std::span<const std::size_t> held,
                                         std::span<const std::size_t> hidden, const ValueDraws& draws,
                                         const std::function<void(double)>& progress);

} // namespace credence::diagnostics
