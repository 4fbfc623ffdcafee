#pragma once

#include "model/recursion/trajectory.hpp"
#include "model/series/timeline.hpp"

namespace credence {

/// A timeline cut into legs, with the places whose rows give each leg its numbers.
struct Legs {
    /// All the nodes are by place, or have one number: what is added to each state, and the inputs of the
    /// rates.
    Legs(const Graph& graph, const Timeline& line, std::span<const NodeId> doses,
         std::span<const NodeId> inputs);

    Itinerary itinerary;
    /// By leg: the row whose inputs hold in it, and the one whose dose begins it or else the count of the
    /// rows.
    Indices input_places;
    Indices dose_places;
};

/// For each place, a number that two share only if the node is the same at both, whatever the parameters.
Indices kinds_of_rows(const Graph& graph, std::span<const NodeId> nodes, std::size_t rows);

} // namespace credence
