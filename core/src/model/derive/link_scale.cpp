#include "model/derive/link_scale.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

namespace credence {

namespace {

bool is_linked(const Recipe& recipe, std::size_t operand) {
    return std::ranges::any_of(
               recipe.call.arguments,
               [&](const Given& given) { return given.operand == operand && !given.link.empty(); }) ||
           std::ranges::any_of(recipe.inner, [&](const Recipe& inner) { return is_linked(inner, operand); });
}

/// Whether arithmetic leads down to a function of parameters that has a value for each row, as in `1 -
/// exp(-rate)`.
bool holds_function(const Graph& graph, NodeId id, std::size_t rows) {
    const Node& node = graph[id];
    if (node.fixed() || node.size != rows) {
        return false;
    }
    return node.operation == Operation::call ? node.elementwise
                                             : contains(std::array{Operation::add, Operation::subtract,
                                                                   Operation::multiply, Operation::divide},
                                                        node.operation) &&
                                                   std::ranges::any_of(node.inputs, [&](NodeId input) {
                                                       return holds_function(graph, input, rows);
                                                   });
}

} // namespace

Compiled linear_predictor(const Graph& graph, const Equation& equation) {
    const DistributionCall& call = equation.call;
    std::vector<std::size_t> operands = indices(call.operands.size());
    std::erase_if(operands, [&](std::size_t operand) { return graph[call.operands[operand].node].fixed(); });
    std::stable_partition(operands.begin(), operands.end(),
                          [&](std::size_t operand) { return call.rows_of(operand).rank() > 0; });
    if (!operands.empty()) {
        Compiled value = call.operands[operands[0]];
        const Node& node = graph[value.node];
        if (is_linked(call.recipe, operands[0]) || !holds_function(graph, value.node, node.size)) {
            return value;
        }
        if (node.operation == Operation::call && node.inputs.size() == 1) {
            value.node = node.inputs[0];
            return value;
        }
    }
    throw InputError(equation.subject.position,
                     fmt::format("the link of '{}' can't be told from its line", equation.subject.name),
                     "name the linear predictor under `let`, and ask about that with `of`");
}

} // namespace credence
