#pragma once

#include "model/compile/equations.hpp"

namespace credence {

/// The linear predictor of an equation: its first operand that differs by row and depends on parameters,
/// without the function that is applied to it last. Throws InputError if that can't be told.
Compiled linear_predictor(const Graph& graph, const Equation& equation);

} // namespace credence
