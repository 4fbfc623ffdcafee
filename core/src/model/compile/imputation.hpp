#pragma once

// Gaps in an outcome that other lines read. Each is a parameter, whose prior is its row of the equation.

#include "model/compile/equations.hpp"

namespace credence {

/// The line of `likelihood` that can fill a gap: its column's own, or that of a `let` of the column.
const Line* equation_for(const Definitions& definitions, const Gap& gap);
/// Whether it has gaps, and each has such a line.
bool has_fillable_gaps(const Definitions& definitions, const Compiled& value);
/// Whether another prior, likelihood or potential reads that line's outcome, or it lags its own.
bool is_predictor(const Definitions& definitions, const Line& outcome);

/// The operands of an equation, in the rows of its gaps. Throws InputError.
std::vector<Compiled> operands_at_gaps(Graph& graph, const Equation& whole);

/// The prior of the gaps of `whole`, which was compiled from `line`. Throws InputError.
Equation prior_of_gaps(Scope& scope, const Line& line, const Equation& whole, std::size_t number);

/// `observed`, with its gaps taken from `drawn`, which has an element for each gap or for each row.
Compiled with_gaps_filled(Scope& scope, const Equation& whole, const Compiled& observed,
                          const Compiled& drawn);

/// For each element, whether it is a gap or is computed from one, filled or not.
std::vector<bool> missing_elements(Scope& scope, const Compiled& value);

/// If a call reduces data with such gaps, as `mean` does and `center` does on its way: the same call of the
/// observed rows.
std::optional<FunctionCall> on_observed_rows(Expressions& expressions, const FunctionCall& call);

/// A function at new rows has no gradient, so a call of one over gaps becomes a shift and a scale by row.
/// Throws InputError unless the function of the node `result` is linear.
NodeId as_straight_line(Expressions& expressions, FunctionCall call, const FunctionCall& observed,
                        NodeId result);

} // namespace credence
