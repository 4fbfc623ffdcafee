#include "model/recursion/linear_terms.hpp"

#include <map>

namespace credence {
namespace {

/// By hole, the node that multiplies it. The offset stands under `offset_key`.
using Combination = std::map<std::size_t, NodeId>;
constexpr std::size_t offset_key = SIZE_MAX;

class Combiner {
public:
    Combiner(Graph& graph, const Tape& tape, std::span<const NodeId> inputs)
        : graph_(graph), tape_(tape), one_(graph.constant(1.0)), zero_(graph.constant(0.0)),
          registers_(tape.registers) {
        for (std::size_t hole = 0; hole < tape.holes; ++hole) {
            registers_[hole] = {{hole, one_}};
        }
        for (std::size_t input = 0; input < inputs.size(); ++input) {
            registers_[tape.inputs[input]] = {{offset_key, inputs[input]}};
        }
        for (const Tape::Step& step : tape.steps) {
            registers_[step.result] =
                step.kind == Tape::Step::Kind::call ? of_call(step) : of_arithmetic(step);
        }
    }

    [[nodiscard]] const Combination& operator[](Register which) const { return registers_[which]; }

private:
    static bool is_constant(const Combination& value) { return value.begin()->first == offset_key; }

    Combination of_arithmetic(const Tape::Step& step) {
        using Kind = Tape::Step::Kind;
        const Combination& left = registers_[step.left];
        const Combination& right = registers_[step.right];
        if (step.kind == Kind::add || step.kind == Kind::subtract) {
            Combination result = left;
            for (const auto& [key, node] : right) {
                const std::string symbol = step.kind == Kind::add ? "+" : "-";
                result[key] = left.contains(key)       ? graph_.operate(symbol, {left.at(key), node})
                              : step.kind == Kind::add ? node
                                                       : graph_.operate("-", {node});
            }
            return result;
        }
        const bool swaps = step.kind == Kind::multiply && is_constant(left);
        Combination result = swaps ? right : left;
        const NodeId factor = (swaps ? left : right).begin()->second;
        for (auto& [key, node] : result) {
            node = step.kind == Kind::negate   ? graph_.operate("-", {node})
                   : step.kind == Kind::divide ? graph_.operate("/", {node, factor})
                   : node == one_              ? factor
                                               : graph_.operate("*", {node, factor});
        }
        return result;
    }

    /// The call itself gives the offset. A coefficient is what it gives for those of its operands, less what
    /// it gives for zeros.
    Combination of_call(const Tape::Step& step) {
        const Tape::Call& call = tape_.calls[step.left];
        const auto applied = [&](std::optional<std::size_t> key) {
            std::vector<NodeId> operands;
            for (const Tape::Stretch& operand : call.operands) {
                const Combination& own = registers_[operand.first];
                const bool linear =
                    call.function->dependence(operands.size()) == Function::Dependence::linear;
                const auto found = !linear ? own.begin() : key ? own.find(*key) : own.end();
                operands.push_back(found != own.end() ? found->second : zero_);
            }
            return graph_.repeat(call.node, std::move(operands));
        };
        const NodeId base = applied(std::nullopt);
        const bool is_zero = graph_[base].fixed() &&
                             std::ranges::all_of(graph_[base].numbers(), [](double one) { return one == 0; });
        Combination result{{offset_key, applied(offset_key)}};
        for (const Tape::Stretch& operand : call.operands) {
            for (const auto& [key, node] : registers_[operand.first]) {
                if (!result.contains(key)) {
                    result[key] = is_zero ? applied(key) : graph_.operate("-", {applied(key), base});
                }
            }
        }
        return result;
    }

    Graph& graph_;
    const Tape& tape_;
    NodeId one_;
    NodeId zero_;
    std::vector<Combination> registers_;
};

} // namespace

std::vector<RecurrenceTerm> linear_terms(Graph& graph, const Tape& tape, std::span<const NodeId> inputs,
                                         std::vector<NodeId>& operands) {
    const Combiner combiner(graph, tape, inputs);
    std::vector<RecurrenceTerm> terms;
    for (std::size_t state = 0; state < tape.outputs.size(); ++state) {
        Combination parts = combiner[tape.outputs[state]];
        parts.try_emplace(offset_key, graph.constant(0.0));
        for (const auto& [key, node] : parts) {
            terms.push_back({state, key != offset_key ? std::optional(key) : std::nullopt, operands.size()});
            operands.push_back(node);
        }
    }
    return terms;
}

} // namespace credence
