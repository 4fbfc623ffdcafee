#include "model/evaluate/program.hpp"

#include <algorithm>

namespace credence {
namespace {

/// Doubles in a cache line, at whose start every long buffer begins.
constexpr std::size_t line = 8;

std::size_t round_up(std::size_t offset) {
    return (offset + line - 1) / line * line;
}

bool is_part_of_input(const Node& node) {
    return node.operation == Operation::gather && consecutive(node.indices);
}

Operand part_of(const Operand& whole, std::size_t first, std::size_t size) {
    return {whole.values.subspan(first, size),
            whole.gradient.empty() ? whole.gradient : whole.gradient.subspan(first, size)};
}

struct Layout {
    std::vector<std::size_t> offsets;
    std::size_t size = 0;
};

/// Gives each node of `order` a buffer. With `recycle`, an elementwise node that is no root hands its own on
/// after its last use.
Layout place(const Graph& graph, std::span<const NodeId> order, std::span<const NodeId> roots, bool recycle) {
    std::unordered_map<NodeId, std::size_t> uses;
    for (const NodeId id : recycle ? order : std::span<const NodeId>()) {
        for (const NodeId input : graph[id].inputs) {
            ++uses[input];
        }
    }
    for (const NodeId root : roots) {
        ++uses[root];
    }
    Layout layout;
    std::unordered_map<NodeId, std::size_t> lent;
    std::unordered_multimap<std::size_t, std::size_t> spare_by_size;
    for (const NodeId id : order) {
        const Node& node = graph[id];
        if (is_part_of_input(node)) {
            // It has no buffer, and never gives up its input's.
            layout.offsets.push_back(0);
            continue;
        }
        if (const auto spare = spare_by_size.find(node.size);
            node.elementwise && spare != spare_by_size.end()) {
            layout.offsets.push_back(spare_by_size.extract(spare).mapped());
        } else {
            layout.offsets.push_back(node.size >= line ? round_up(layout.size) : layout.size);
            layout.size = layout.offsets.back() + node.size;
        }
        if (recycle && node.elementwise) {
            lent[id] = layout.offsets.back();
        }
        for (const NodeId input : node.inputs) {
            if (lent.contains(input) && --uses[input] == 0) {
                spare_by_size.emplace(graph[input].size, lent[input]);
            }
        }
    }
    layout.size = round_up(layout.size);
    return layout;
}

} // namespace

Program::Program(const Graph& graph, std::span<const NodeId> roots) : graph_(graph) {
    Surroundings none;
    lay_out(roots, {}, Keep::roots, none);
}

Program::Program(const Graph& graph, std::span<const NodeId> roots, const ParameterInputs& parameter_inputs,
                 bool with_gradient)
    : graph_(graph) {
    Surroundings none;
    lay_out(roots, parameter_inputs, with_gradient ? Keep::gradients : Keep::values, none);
}

Program::Program(const Graph& graph, std::span<const NodeId> roots, Surroundings& surroundings)
    : graph_(graph) {
    lay_out(roots, {}, Keep::gradients, surroundings);
}

void Program::lay_out(std::span<const NodeId> roots, const ParameterInputs& parameter_inputs, Keep keep,
                      Surroundings& surroundings) {
    const bool with_gradient = keep == Keep::gradients;
    const auto inputs_of = [&](const Node& node) {
        return node.operation == Operation::parameter && parameter_inputs ? parameter_inputs(node.parameter)
                                                                          : std::span(node.inputs);
    };
    // Depth first, with a stack of our own: a chain of definitions may be longer than the thread's stack
    // allows.
    std::vector<NodeId> order;
    std::vector<std::pair<NodeId, bool>> pending;
    for (auto root = roots.rbegin(); root != roots.rend(); ++root) {
        pending.emplace_back(*root, false);
    }
    while (!pending.empty()) {
        const auto [id, inputs_placed] = pending.back();
        pending.pop_back();
        const Node& node = graph_[id];
        if (node.fixed() || operands_.contains(id)) {
            continue;
        }
        if (const auto given = surroundings.given.find(id); given != surroundings.given.end()) {
            operands_.insert(*given);
        } else if (!inputs_placed) {
            pending.emplace_back(id, true);
            for (const NodeId input : inputs_of(node)) {
                pending.emplace_back(input, false);
            }
            if (keep == Keep::roots) {
                // With the deepest input first, few values wait.
                std::sort(pending.end() - std::ssize(node.inputs), pending.end(), [&](auto one, auto other) {
                    return graph_[one.first].depth < graph_[other.first].depth;
                });
            }
        } else {
            order.push_back(id);
            operands_[id] = {};
        }
    }
    const auto [offsets, size] = place(graph_, order, roots, keep == Keep::roots);
    if (const std::size_t needed = size * (with_gradient ? 2 : 1) + line;
        !surroundings.memory || surroundings.memory->size() < needed) {
        surroundings.memory = std::make_shared<std::vector<double>>(needed);
    }
    memory_ = surroundings.memory;
    const std::size_t skew = reinterpret_cast<std::uintptr_t>(memory_->data()) / sizeof(double) % line;
    const std::span<double> values = std::span(*memory_).subspan(line - skew, size);
    gradients_ = std::span(*memory_).subspan(line - skew + size, with_gradient ? size : 0);
    for (std::size_t step = 0; step < order.size(); ++step) {
        const NodeId id = order[step];
        const std::size_t offset = offsets[step];
        const Node& node = graph_[id];
        if (is_part_of_input(node)) {
            operands_[id] = part_of(operand(node.inputs[0]), node.indices[0], node.size);
        } else {
            operands_[id] = part_of({values, gradients_}, offset, node.size);
            const Function* function = node.operation == Operation::parameter ? nullptr : node.function.get();
            instructions_.push_back({function, node.parameter, operands(inputs_of(node)),
                                     values.subspan(offset, node.size), operands_[id].gradient});
        }
    }
}

Operand Program::operand(NodeId id) const {
    return graph_[id].fixed() ? Operand{graph_[id].numbers()} : operands_.at(id);
}

std::vector<Operand> Program::operands(std::span<const NodeId> ids) const {
    return mapped(ids, [&](NodeId id) { return operand(id); });
}

} // namespace credence
