#pragma once

#include "model/graph/linear.hpp"

namespace credence {

/// A node as offsets plus terms, whose sources are the nodes at which it stops being affine.
struct AffineForm {
    Slice offsets{0};
    std::vector<LinearTerm> terms{};
    /// How many passes over the rows it replaces.
    std::size_t passes = 0;
};

enum class Expansion {
    /// Stops at nodes smaller than the result, which are quicker to compute once.
    for_speed,
    full,
};

AffineForm affine_form(const Graph& graph, NodeId node, Expansion expansion);

/// The form over the distinct elements that it reads, and a node of those.
std::pair<Affine, NodeId> over_coefficients(Graph& graph, AffineForm form);

/// Gathers each sum of `parameter * data` into one node.
class Linearizer {
public:
    explicit Linearizer(Graph& graph) : graph_(graph) {}

    /// A node of the same values.
    NodeId rewrite(NodeId id);

private:
    NodeId fuse(AffineForm form, std::size_t size);

    Graph& graph_;
    std::unordered_map<NodeId, NodeId> rewritten_;
};

} // namespace credence
