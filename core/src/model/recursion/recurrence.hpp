#pragma once

#include "model/graph/graph.hpp"
#include "model/recursion/tape.hpp"

namespace credence {

/// What a row of a recurrence reads of the rows before it. Rows are in the order of their series.
///
/// A recurrence's result holds each state over all rows, then each slot over all rows, and then numbers of
/// its own.
struct Feedback {
    /// An earlier value of a state, or a weighted sum of those.
    struct Slot {
        std::size_t state = 0;
        /// How many rows back it reaches.
        std::size_t lag = 1;
        /// Operands. The first stands for what lies before the series. The weights begin with that of the
        /// furthest row, and there is one list of them, or one for each series.
        std::size_t start = 0;
        std::optional<std::size_t> weights{};
    };

    /// Where each series begins, and then the end.
    Indices bounds;
    std::size_t states = 0;
    std::vector<Slot> slots{};

    [[nodiscard]] std::size_t rows() const { return bounds.back(); }
    /// How many numbers the states and the slots have.
    [[nodiscard]] std::size_t size() const { return rows() * (states + slots.size()); }
};

/// A part of a state: an operand times a slot, or the operand alone.
struct RecurrenceTerm {
    std::size_t state;
    std::optional<std::size_t> slot;
    std::size_t operand;
};

/// Adds the node of a recurrence whose states are sums of such terms.
NodeId add_linear_recurrence(Graph& graph, Feedback feedback, std::vector<RecurrenceTerm> terms,
                             std::vector<NodeId> operands);

/// The same for one whose states are a tape's outputs, with the slots as its holes. `operands` are the
/// slots'.
NodeId add_recurrence(Graph& graph, Feedback feedback, const Tape& tape, std::span<const NodeId> inputs,
                      std::vector<NodeId> operands);

} // namespace credence
