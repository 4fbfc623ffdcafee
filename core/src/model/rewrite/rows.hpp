#pragma once

#include "model/graph/graph.hpp"

namespace credence {

/// A node read as rows of `width` elements.
struct RowSource {
    NodeId node;
    std::size_t width = 1;
};

/// Rows sorted into groups, which are numbered in order of their first rows.
struct Grouping {
    Indices group_of_row;
    Indices first_rows;
};

/// Groups the rows in which all the sources are the same, whatever the parameters.
Grouping group_rows(const Graph& graph, std::span<const RowSource> sources, std::size_t rows);
/// About how many groups that would give, to a percent or two of the rows, at a tenth of its cost if they are
/// many.
std::size_t estimate_groups(const Graph& graph, std::span<const RowSource> sources, std::size_t rows);

/// Makes nodes for some rows of others, and computes only those rows where it can.
class RowSelector {
public:
    RowSelector(Graph& graph, Indices rows) : graph_(graph), rows_(std::move(rows)) {}

    NodeId select(const RowSource& source);

private:
    NodeId select_elements(NodeId id);

    Graph& graph_;
    Indices rows_;
    std::unordered_map<NodeId, NodeId> selected_;
};

/// Whether it is a matrix of data times a vector.
bool is_design_product(const Graph& graph, const Node& node);

} // namespace credence
