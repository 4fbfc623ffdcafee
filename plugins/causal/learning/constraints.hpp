#pragma once

#include "learning/score.hpp"

namespace credence::causal {

/// What is known of a graph before it is learnt.
struct Constraints {
    /// Adds those that state them.
    static std::vector<Option> with_options(std::vector<Option> others);

    /// The graph has the variables and their kinds, and no arrows. Throws InputError if no graph obeys them.
    Constraints(const Options& options, const Dag& variables);

    /// For each node, the parents that it may have, and those among them that it must.
    std::vector<Set> allowed;
    std::vector<Set> required;
    /// Those that it could have too, if a discrete variable could have a continuous parent.
    std::vector<Set> unfit;
    std::size_t most_parents;
    /// One in which each required arrow points forwards.
    Nodes order;
};

/// For each node of a graph that obeys the constraints, the parents whose arrows point the same way in every
/// such graph with the same independences (Meek 1995).
std::vector<Set> compelled_parents(const std::vector<Set>& parents, const Constraints& constraints);

} // namespace credence::causal
