#pragma once

#include "model/recursion/recurrence.hpp"

namespace credence {

/// Takes a tape that is linear in its holes apart, into an offset and coefficients for each output. Those are
/// computed as vectors, and are appended to `operands`.
std::vector<RecurrenceTerm> linear_terms(Graph& graph, const Tape& tape, std::span<const NodeId> inputs,
                                         std::vector<NodeId>& operands);

} // namespace credence
