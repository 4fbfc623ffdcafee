#pragma once

#include "model/derive/drawn.hpp"
#include "model/evaluate/program.hpp"

#include <credence/response.hpp>

#include <deque>

namespace credence {

/// All that it takes to evaluate an outcome or a `let`.
struct RowPlan {
    std::shared_ptr<const Graph> graph;
    DistributionCall call;
    /// The rows of the operands, and which of them the response has.
    std::size_t all_rows = 1;
    Indices rows;
    /// Where each fitted parameter starts among the values.
    std::vector<std::size_t> first_values;
    std::deque<Drawn> drawn;
    bool rewrites = true;

    /// What must be known before a node of a graph that lies upon this one.
    [[nodiscard]] std::span<const NodeId> inputs_of(const Node& node) const;
    /// The nodes that those depend on, themselves too, with each after its inputs. Data is left out.
    [[nodiscard]] std::vector<NodeId> needed_by(const Graph& upon, std::vector<NodeId> roots) const;
    /// Null unless the node is one of `drawn`.
    [[nodiscard]] const Drawn* drawn_at(const Node& node) const;
};

class PlannedResponse : public Response {
public:
    [[nodiscard]] std::unique_ptr<RowEvaluator> evaluator(std::size_t first_row,
                                                          std::size_t row_count) const override;
    /// The operands of those rows, as nodes of a graph that lies upon the plan's.
    [[nodiscard]] std::vector<NodeId> select(Graph& graph, std::size_t first_row,
                                             std::size_t row_count) const;
    /// Whether any of those nodes depends on a draw that is noise.
    [[nodiscard]] bool depends_on_noise() const;

    RowPlan plan;
    std::vector<double> outcome;
};

/// Supplies the unknowns of a plan's programs. One thread uses it, and the plan outlives it.
class Supplier {
public:
    explicit Supplier(const RowPlan& plan);

    /// Null for a fitted parameter.
    [[nodiscard]] const Drawn* drawn(std::size_t parameter) const;
    [[nodiscard]] const Distribution& source(std::size_t parameter) const {
        return *sources_[parameter - plan_.first_values.size()];
    }
    [[nodiscard]] Program::ParameterInputs inputs() const;
    /// For one evaluation, which all three outlive.
    void begin(std::span<const double> values, Random& groups, Random& noise);
    void supply(const Program::Instruction& step, Scratch& scratch);

private:
    /// A stream takes one number from its source, and only if it is needed.
    struct Seed {
        Random* source = nullptr;
        std::optional<std::uint64_t> number{};
    };

    const RowPlan& plan_;
    std::vector<std::shared_ptr<const Distribution>> sources_;
    std::span<const double> values_;
    Seed groups_;
    Seed noise_;
};

} // namespace credence
