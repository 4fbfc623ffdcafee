#pragma once

#include <credence/response.hpp>
#include <credence/sdk/statistics/value_draws.hpp>
#include <credence/step.hpp>

namespace credence::diagnostics {

/// Adds a line to the table `loo_pit`, and a figure, if the outcome is one exact number in each of its
/// independent rows. The draws are from the posterior.
void add_loo_pit(const Response& outcome, const ValueDraws& draws, StepContext& context);

} // namespace credence::diagnostics
