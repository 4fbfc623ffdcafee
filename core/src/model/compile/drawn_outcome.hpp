#pragma once

#include "model/compile/equations.hpp"

#include <credence/response.hpp>

namespace credence {

/// Tells a response how the labels of its outcome are reported.
void add_labels(Response& response, const Equation& fitted);

/// Whether some row was observed only in part, as a censored one is.
bool has_observation_flags(const Recipe& recipe);

/// Throws InputError if other lines read its limits in place of some of its values.
void require_whole_predictor(const Equation& fitted);

/// What other equations see of an outcome whose equation has drawn `drawn`, which counts labels from 1.
/// `observed` is the outcome as they see it in the data.
Compiled as_predictor(Graph& graph, const Equation& fitted, const Compiled& observed, Compiled drawn);

/// A parameter of labels is stored as 1 to K, and used as other labels are.
Compiled as_used(Graph& graph, Compiled parameter);

} // namespace credence
