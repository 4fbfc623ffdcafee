#pragma once

#include "graph/dag.hpp"

namespace credence::causal {

/// Distinct nodes, each joined to the next by an arrow in either direction.
using Path = Nodes;

/// A shortest path between the two sets that `given` leaves open. There is none if they are d-separated.
/// The three sets have no node in common.
std::optional<Path> open_path(const Dag& dag, const Nodes& from, const Nodes& to, const Nodes& given);

/// Usable nodes that d-separate two nodes, as near the first as can be, and none of them needless. There are
/// none if no usable set does.
std::optional<Nodes> nearest_separator(const Dag& dag, Node from, Node to, const Flags& usable);

/// Paths between two sets, open or not, the shortest first.
struct PathList {
    std::vector<Path> paths;
    bool complete = true;
};
PathList list_paths(const Dag& dag, const Nodes& from, const Nodes& to, std::size_t most);

/// A shortest path along the arrows. Empty if there is none.
Path directed_path(const Dag& dag, const Nodes& from, const Nodes& to);

/// "a <- b -> c".
std::string path_text(const Dag& dag, const Path& path);

struct PathReading {
    bool open = true;
    /// A clause on the chain, fork or collider that blocks the path, or on those that leave it open.
    std::string reason;
    /// The given nodes that open its colliders.
    Nodes openers;
};
PathReading read_path(const Dag& dag, const Path& path, const Nodes& given);

} // namespace credence::causal
