#pragma once

#include "graph/dag.hpp"

namespace credence::causal {

/// Takes the fraction that is done, and may throw to end the work.
using Progress = std::function<void(double fraction)>;

/// An order in which to sum variables out of a product of tables.
struct Elimination {
    /// Each starts with the variable that it sums out, and goes on with its neighbours at that time, in the
    /// order of their own turns.
    std::vector<Nodes> cliques;
    /// Of all the cliques' tables together.
    double cells = 0;
    /// False if the search gave up on a clique beyond any memory. `cells` is then a lower bound.
    bool complete = true;
};

/// The best of a few greedy orders, for variables with these numbers of states, each at least 2.
/// Each group holds the variables of one table. The larger the tables, the more orders it tries.
/// `progress` stays at 0.
Elimination eliminate(const std::vector<std::size_t>& sizes, const std::vector<Nodes>& groups,
                      const Progress& progress);

} // namespace credence::causal
