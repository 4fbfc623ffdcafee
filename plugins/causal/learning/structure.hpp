#pragma once

#include "learning/constraints.hpp"
#include "network/progress.hpp"

#include <credence/random.hpp>

namespace credence::causal {

// Each search gives the parents of every variable. The graph of the required arrows must have a finite score.

/// Roughly how many cells `best_graph` would pass over. Infinite if there are too many variables for it.
double exact_work(const Cases& cases);
/// The graph with the highest score of all, by dynamic programming (Silander and Myllymäki 2006).
std::vector<Set> best_graph(const Score& score, const Constraints& constraints, const Progress& progress);
/// A graph with a high score, by a search over orders of the variables (after Andrews and others 2023),
/// which is shaken and resumed `restarts` times. It starts from a random order, if none is given.
std::vector<Set> good_graph(Score& score, const Constraints& constraints, const Nodes& start,
                            std::size_t restarts, Random random, const Progress& progress);

} // namespace credence::causal
