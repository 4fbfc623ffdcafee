#pragma once

#include <credence/solver.hpp>

#include <vector>

namespace credence::conformance {

/// Runs a solver on systems whose solutions are known: linear ones and, unless it is `linear_only`, others.
/// It checks the states and their derivatives at two tolerances; times that repeat or are 0; that a stiff
/// system is solved, declined or failed, but never solved wrongly; that an explosion and a NaN end as
/// failures; and that no result depends on earlier solves. Gives a line for each fault found, and so nothing
/// if all is well.
std::vector<std::string> check_solver(const SolverDeclaration& declaration);

} // namespace credence::conformance
