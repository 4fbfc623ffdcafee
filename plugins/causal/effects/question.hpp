#pragma once

// What `effect` and `counterfactual` share.

#include <credence/intervention.hpp>
#include <credence/sdk/statistics/value_draws.hpp>
#include <credence/step.hpp>

namespace credence::causal {

/// Adds its warnings. Throws InputError if the outcome of that name is not one number a row, or if something
/// on the way ties its rows together and may not.
void check_question(Intervention& intervention, const Config& name, bool may_tie_rows = false);

/// A model without parameters needs no draws.
std::vector<Need> draws_for(const Model& model);
ValueDraws values_for(const Model& model, const StepContext& context);

/// Adds those that are not there yet.
void add_warnings(const Intervention& intervention, Results& results);

} // namespace credence::causal
