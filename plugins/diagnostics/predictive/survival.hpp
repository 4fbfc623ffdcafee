#pragma once

// Survival curves, for `predict` and `ppc`.

#include <credence/abilities.hpp>
#include <credence/sdk/detail/outcomes/outcome_rows.hpp>
#include <credence/sdk/statistics/value_draws.hpp>

namespace credence::diagnostics {

/// Whether it is a number from 0 up, whose likelihood allows for censoring.
bool is_lifetime(const Response& outcome);
/// Null unless it has tails.
const Cumulative* tails_of(const Distribution* distribution);
/// Round times from 0 to its greatest value, about so many.
std::vector<double> usual_times(const Response& fitted, std::size_t count);

/// Adds the table and the figure of each row's chance to outlast these times.
void add_survival_curves(const Response& response, const ValueDraws& draws, std::span<const double> times,
                         double mass, StepContext& context);

/// Adds those of Kaplan and Meier's estimate beside the same of replicates, if all censoring is on the right.
void add_survival_check(const Response& outcome, const ValueDraws& draws, double mass, StepContext& context);

} // namespace credence::diagnostics
