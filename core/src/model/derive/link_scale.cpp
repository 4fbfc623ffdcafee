#include "model/derive/link_scale.hpp"

#include <fmt/core.h>

namespace credence {

namespace {

bool is_linked(const Recipe& recipe, std::size_t operand) {
    return std::ranges::any_of(
               recipe.call.arguments,
               [&](const Given& given) { return given.operand == operand && !given.link.empty(); }) ||
           std::ranges::any_of(recipe.inner, [&](const Recipe& inner) { return is_linked(inner, operand); });
}

} // namespace

Compiled linear_predictor(const Graph& graph, const Equation& equation) {
    const DistributionCall& call = equation.call;
    std::vector<std::size_t> operands = indices(call.operands.size());
    std::erase_if(operands, [&](std::size_t operand) { return graph[call.operands[operand].node].fixed(); });
    std::ranges::stable_partition(operands,
                                  [&](std::size_t operand) { return call.rows_of(operand).rank() > 0; });
    const auto is_function = [&](NodeId id) {
        return graph[id].operation == Operation::call && graph[id].elementwise && !graph[id].fixed();
    };
    if (!operands.empty()) {
        Compiled value = call.operands[operands[0]];
        const Node& node = graph[value.node];
        const bool multiplies = node.operation == Operation::multiply || node.operation == Operation::divide;
        if (is_linked(call.recipe, operands[0]) ||
            (!is_function(value.node) && !(multiplies && std::ranges::any_of(node.inputs, is_function)))) {
            return value;
        }
        if (node.inputs.size() == 1) {
            value.node = node.inputs[0];
            return value;
        }
    }
    throw InputError(equation.subject.position,
                     fmt::format("the link of '{}' can't be told from its line", equation.subject.name),
                     "name the linear predictor under `let`, and ask about that with `of`");
}

} // namespace credence
