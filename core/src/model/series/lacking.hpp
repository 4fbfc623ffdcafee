#pragma once

// What `lag` gives in the first rows if it has no `start`. An equation leaves those rows out.

#include "model/compile/equations.hpp"

namespace credence {

/// The NaN that stands before a series' first row.
NodeId lacking_source(Graph& graph);

/// Marks the elements of a node that are computed from that. Empty if there are none.
std::vector<bool> lacking_elements(Scope& scope, NodeId node);

/// Data that takes the place of a node's, element by element, and lacks a lag where that does.
NodeId restated(Graph& graph, NodeId node, std::vector<double> values);

/// If it is data, other elements of it stand in for those that lack a lag, so that plugins can check it.
Compiled with_stand_ins(Scope& scope, Compiled value);

/// `result` has a row for each element of the `subscripts`, and lacks a lag where one of them does.
Compiled lacking_with(Scope& scope, Compiled result, std::span<const Compiled> subscripts);

/// Finds the rows that lack a lag, and makes their outcomes missing. Throws InputError if those are all.
void condition_on_first_rows(Scope& scope, Equation& equation);

} // namespace credence
