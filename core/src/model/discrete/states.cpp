#include "model/discrete/states.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace credence {
namespace {

/// A parameter's node runs no function, so a discrete one has room there for its prior.
class StatesMark final : public Function {
public:
    explicit StatesMark(std::shared_ptr<const DiscretePrior> own) : prior(std::move(own)) {}
    void forward(Operands /*operands*/, std::span<double> /*result*/, Scratch& /*scratch*/) const override {}
    void reverse(Operands /*operands*/, std::span<const double> /*result*/,
                 std::span<const double> /*result_gradient*/, Scratch& /*scratch*/) const override {}

    std::shared_ptr<const DiscretePrior> prior;
};

/// The least and the most that an element can be. NaN if that is not plain to see.
DiscretePrior::States reach_of(const Graph& graph, NodeId id, std::size_t element) {
    const Node& node = graph[id];
    element = node.size == 1 ? 0 : element;
    if (node.fixed()) {
        return {node.numbers()[element], node.numbers()[element]};
    }
    if (const DiscretePrior* prior = discrete_prior_of(node)) {
        return prior->states()[element];
    }
    if (node.operation == Operation::gather) {
        return reach_of(graph, node.inputs[0], node.indices[element]);
    }
    if (node.operation != Operation::add && node.operation != Operation::subtract) {
        return {not_a_number, not_a_number};
    }
    const auto left = reach_of(graph, node.inputs[0], element);
    const auto right = reach_of(graph, node.inputs[1], element);
    return node.operation == Operation::add
               ? DiscretePrior::States{left.lowest + right.lowest, left.highest + right.highest}
               : DiscretePrior::States{left.lowest - right.highest, left.highest - right.lowest};
}

} // namespace

double DiscretePrior::constrain(std::span<const double> /*free*/, Operands /*operands*/,
                                std::span<double> value, Scratch& /*scratch*/) const {
    std::ranges::transform(states_, value.begin(), &States::lowest);
    return 0;
}

bool is_discrete(const Distribution& distribution) {
    const auto* scalar = distribution.as<Scalar>();
    return scalar != nullptr && scalar->bounds().range.whole && distribution.as<Likelihood>() != nullptr;
}

NodeId add_discrete_parameter(Graph& graph, DistributionCall& call, const Compiled& parameter,
                              std::size_t number) {
    if (call.recipe.one_per_chain()) {
        throw InputError(call.given.position,
                         fmt::format("{} can't be the prior of a discrete parameter", call.text));
    }
    const Bounds bounds = call.given.distribution->as<Scalar>()->bounds();
    std::vector<DiscretePrior::States> states;
    for (std::size_t element = 0; element < parameter.shape.size(); ++element) {
        double lowest = bounds.range.lower;
        double highest = bounds.range.upper;
        for (const std::size_t operand : bounds.lower_operands) {
            lowest = std::fmax(lowest, reach_of(graph, call.operands[operand].node, element).lowest);
        }
        for (const std::size_t operand : bounds.upper_operands) {
            highest = std::fmin(highest, reach_of(graph, call.operands[operand].node, element).highest);
        }
        if (!std::isfinite(highest - lowest)) {
            throw InputError(
                call.given.position,
                fmt::format("'{}' is discrete, and can be summed out only if it has finitely many values",
                            parameter.name),
                fmt::format(
                    "bound it by data, well past all that it could be: truncated({}(...), upper=500). "
                    "Observed data goes under `likelihood`",
                    call.given.callee));
        }
        states.push_back({std::ceil(lowest), std::max(std::ceil(lowest), std::floor(highest))});
    }
    auto prior = std::make_shared<const DiscretePrior>(call.given.distribution, std::move(states));
    call.given.distribution = prior;
    return graph.add({.operation = Operation::parameter,
                      .size = parameter.shape.size(),
                      .function = std::make_shared<StatesMark>(std::move(prior)),
                      .parameter = number});
}

NodeId add_unbounded_whole(Graph& graph, std::size_t size) {
    auto prior = std::make_shared<const DiscretePrior>(
        nullptr, std::vector(size, DiscretePrior::States{not_a_number, not_a_number}));
    return graph.add({.operation = Operation::parameter,
                      .size = size,
                      .function = std::make_shared<StatesMark>(std::move(prior)),
                      .parameter = SIZE_MAX});
}

const DiscretePrior* discrete_prior_of(const Node& node) {
    return node.operation == Operation::parameter && node.function
               ? dynamic_cast<const StatesMark&>(*node.function).prior.get()
               : nullptr;
}

bool follows_discrete_alone(const Graph& graph, NodeId node) {
    std::set<NodeId> seen;
    for (std::vector pending{node}; !pending.empty();) {
        const Node& next = graph[pending.back()];
        const bool is_new = seen.insert(pending.back()).second;
        pending.pop_back();
        if (next.operation == Operation::parameter && discrete_prior_of(next) == nullptr) {
            return false;
        }
        if (is_new && !next.fixed()) {
            pending.insert(pending.end(), next.inputs.begin(), next.inputs.end());
        }
    }
    return !graph[node].fixed();
}

} // namespace credence
