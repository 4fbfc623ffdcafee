#pragma once

#include "model/graph/graph.hpp"

namespace credence {

/// Some nodes of a graph as a flat list of vector operations, over buffers that are allocated once.
/// One thread uses it at a time.
class Program {
public:
    struct Instruction {
        /// Null for a parameter, whose values the caller supplies.
        const Function* function;
        std::size_t parameter;
        std::vector<Operand> operands;
        std::span<double> values;
        std::span<double> gradient;
    };

    /// The nodes that must be ready before a parameter, and become its operands. May be empty.
    using ParameterInputs = std::function<std::span<const NodeId>(std::size_t parameter)>;

    struct Surroundings {
        /// The nodes that are computed elsewhere.
        std::unordered_map<NodeId, Operand> given{};
        /// Buffers that programs use in turn. One that finds them too small replaces them.
        std::shared_ptr<std::vector<double>> memory{};
    };

    Program(const Graph& graph, std::span<const NodeId> roots, const ParameterInputs& parameter_inputs,
            bool with_gradient);
    /// For the values of the roots alone. The steps of a long sum then take turns in a few buffers.
    Program(const Graph& graph, std::span<const NodeId> roots);
    /// A part of a larger program, with gradients. No parameter is its own.
    Program(const Graph& graph, std::span<const NodeId> roots, Surroundings& surroundings);
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;

    /// Of a root, or of any node that one needs.
    [[nodiscard]] Operand operand(NodeId id) const;
    [[nodiscard]] std::vector<Operand> operands(std::span<const NodeId> ids) const;

    template <class OnParameter> void forward(Scratch& scratch, OnParameter on_parameter) {
        for (const Instruction& step : instructions_) {
            if (step.function != nullptr) {
                step.function->forward(step.operands, step.values, scratch);
            } else {
                on_parameter(step);
            }
        }
    }

    void clear_gradients() { std::fill(gradients_.begin(), gradients_.end(), 0); }

    /// Carries what was added to the roots' gradients back to the parameters.
    template <class OnParameter> void reverse(Scratch& scratch, OnParameter on_parameter) {
        for (auto step = instructions_.rbegin(); step != instructions_.rend(); ++step) {
            if (step->function != nullptr) {
                step->function->reverse(step->operands, step->values, step->gradient, scratch);
            } else {
                on_parameter(*step);
            }
        }
    }

private:
    enum class Keep { roots, values, gradients };

    void lay_out(std::span<const NodeId> roots, const ParameterInputs& parameter_inputs, Keep keep,
                 Surroundings& surroundings);

    const Graph& graph_;
    std::unordered_map<NodeId, Operand> operands_;
    std::shared_ptr<std::vector<double>> memory_;
    std::span<double> gradients_;
    std::vector<Instruction> instructions_;
};

} // namespace credence
