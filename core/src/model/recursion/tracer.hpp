#pragma once

#include "model/discrete/sparse_form.hpp"
#include "model/recursion/row_draw.hpp"
#include "model/recursion/tape.hpp"

#include <map>
#include <set>

namespace credence {

/// Turns the nodes of a graph that depend on some holes into a tape. All that they read and that does not
/// depend on a hole stays a vector operation, and becomes an input.
class Tracer {
public:
    /// `order` lists the rows as the inputs are to have them.
    Tracer(Graph& graph, Indices order) : graph_(graph), order_(std::move(order)) {}

    /// A node with `width` numbers for each row, which are the tape's next holes. Holes come before outputs.
    NodeId add_hole(std::size_t width);
    /// In a comparison that reads no hole but `time`, the hole `midpoint` takes its place.
    void set_clock(NodeId time, NodeId midpoint) { clock_ = {time, midpoint}; }
    /// The node has `width` numbers for each row, or one for all. Throws InputError if a row of it reads
    /// another row's holes.
    void add_outputs(NodeId node, std::size_t width);

    Tape tape;
    /// For each of the tape's: a node with one number, or with one for each row.
    std::vector<NodeId> inputs;

private:
    bool depends(NodeId id);
    /// The node with the midpoint in place of the time. Nothing if it reads a state.
    std::optional<NodeId> at_midpoint(NodeId id);
    /// The register that holds these elements of a node, one in each row.
    Register trace(NodeId id, Indices elements);
    Register work_out(NodeId id, const Indices& elements);
    Register input(NodeId id, const Indices& elements);
    Register of_hole(NodeId id, const Indices& elements);
    Register of_elementwise(NodeId id, const Indices& elements);
    Register of_collection(const Node& node, const Indices& elements);
    Register of_product(const Node& node, const Indices& elements);
    Register of_linear(const Node& node, const SparseForm& form, const Indices& elements);
    Register of_whole_rows(NodeId id, const RowLayout& layout, const Indices& elements);
    Register emit(Tape::Step::Kind kind, Register left, Register right = 0, std::size_t width = 1);

    Graph& graph_;
    Indices order_;
    std::map<NodeId, Register> holes_;
    std::unordered_map<NodeId, Register> input_registers_;
    std::optional<std::pair<NodeId, NodeId>> clock_;
    std::unordered_map<NodeId, bool> dependence_;
    std::unordered_map<NodeId, std::optional<NodeId>> at_midpoint_;
    std::set<Indices> lists_;
    std::map<std::pair<NodeId, const Indices*>, Register> known_;
    std::map<NodeId, std::optional<SparseForm>> forms_;
};

} // namespace credence
