#pragma once

#include <credence/response.hpp>
#include <credence/step.hpp>

namespace credence::diagnostics {

/// What `predict` is asked about.
struct PredictionRows {
    Responses responses{};
    /// Under `grid`, where each row is a mixture over the levels of other factors: for each response, one
    /// with so many rows in a run for each of its own. Otherwise empty.
    std::vector<std::shared_ptr<const Response>> mixed{};
    /// Set if the responses' own would mislead.
    std::optional<std::vector<Variable>> columns{};
    std::vector<std::size_t> row_numbers{};
    std::string sentence{};
};

/// From the options `of`, `at`, `grid` and `groups`. Throws InputError.
PredictionRows prediction_rows(const StepSetup& setup);

} // namespace credence::diagnostics
