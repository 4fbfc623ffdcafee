#include "model/derive/row_evaluator.hpp"

#include "model/evaluate/program.hpp"
#include "model/rewrite/affine_form.hpp"
#include "model/rewrite/rows.hpp"

#include <credence/abilities.hpp>
#include <credence/prior.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace credence {
namespace {

/// The draws of a row stay close when its arguments do, even if an earlier row took more random numbers.
void draw_each_row(const Draw& source, Operands operands, std::span<const std::size_t> widths, Random& random,
                   std::span<double> out, Scratch& scratch) {
    std::vector<Operand> own(operands.begin(), operands.end());
    for (std::size_t row = 0; row < out.size(); ++row) {
        for (std::size_t operand = 0; operand < own.size(); ++operand) {
            if (const std::size_t width = widths[operand]; width > 0) {
                own[operand] = {operands[operand].values.subspan(row * width, width)};
            }
        }
        Random stream(random());
        source.draw(own, stream, out.subspan(row, 1), scratch);
    }
}

void put_at_centre(const Distribution& source, Operands arguments, std::span<double> out, Scratch& scratch) {
    Scratch::Frame frame(scratch);
    if (!has_standard_centre(source)) {
        source.as<Moments>()->moments(arguments, out, frame.take(out.size()), scratch);
        return;
    }
    const Support& support = source.as<Standardized>()->standard_support();
    const std::span<double> free = frame.take(out.size() / source.event().size() * support.free_size());
    std::ranges::fill(free, 0);
    support.constrain(free, arguments, out, scratch);
}

class ProgramRows : public RowEvaluator {
public:
    ProgramRows(const PlannedResponse& response, std::size_t first_row, std::size_t row_count)
        : plan_(response.plan), supplier_(plan_), graph_(Graph::upon(*plan_.graph)),
          selected_(response.select(graph_, first_row, row_count)),
          nodes_(mapped(selected_,
                        [&, linearizer = std::make_shared<Linearizer>(graph_)](NodeId node) {
                            return plan_.rewrites ? linearizer->rewrite(node) : node;
                        })),
          program_(graph_, nodes_, supplier_.inputs(), false), operands_(program_.operands(nodes_)),
          distribution_(response.plan.call.for_one_thread()) {}

    Operands operands(std::span<const double> values, Random& groups, Random& noise) override {
        supplier_.begin(values, groups, noise);
        program_.forward(scratch_,
                         [&](const Program::Instruction& step) { supplier_.supply(step, scratch_); });
        return operands_;
    }
    [[nodiscard]] const Distribution* distribution() const override { return distribution_.get(); }

    [[nodiscard]] Stretch reads(Stretch parameter) const override {
        const auto is_it = [&](NodeId id) {
            const Node& node = graph_[id];
            return node.operation == Operation::parameter && node.parameter < plan_.first_values.size() &&
                   plan_.first_values[node.parameter] == parameter.first;
        };
        if (std::ranges::any_of(selected_, is_it)) {
            return parameter;
        }
        Indices elements;
        for (const NodeId id : plan_.needed_by(graph_, selected_)) {
            if (const Node& node = graph_[id]; std::ranges::any_of(plan_.inputs_of(node), is_it)) {
                if (node.operation != Operation::gather) {
                    return parameter;
                }
                elements.insert(elements.end(), node.indices.begin(), node.indices.end());
            }
        }
        if (elements.empty()) {
            return {parameter.first, 0};
        }
        const auto [least, most] = std::ranges::minmax(elements);
        return {parameter.first + least, most + 1 - least};
    }

private:
    const RowPlan& plan_;
    Supplier supplier_;
    Graph graph_;
    std::vector<NodeId> selected_;
    std::vector<NodeId> nodes_;
    Program program_;
    std::vector<Operand> operands_;
    std::shared_ptr<const Distribution> distribution_;
    Scratch scratch_;
};

} // namespace

const Drawn* RowPlan::drawn_at(const Node& node) const {
    const bool is_drawn = node.operation == Operation::parameter && node.parameter >= first_values.size() &&
                          node.parameter - first_values.size() < drawn.size();
    return is_drawn ? &drawn[node.parameter - first_values.size()] : nullptr;
}

std::span<const NodeId> RowPlan::inputs_of(const Node& node) const {
    const Drawn* own = drawn_at(node);
    return own != nullptr ? own->inputs : node.inputs;
}

std::vector<NodeId> RowPlan::needed_by(const Graph& upon, std::vector<NodeId> roots) const {
    std::set<NodeId> seen;
    while (!roots.empty()) {
        const NodeId id = roots.back();
        roots.pop_back();
        if (!upon[id].fixed() && seen.insert(id).second) {
            std::ranges::copy(inputs_of(upon[id]), std::back_inserter(roots));
        }
    }
    return {seen.begin(), seen.end()};
}

std::unique_ptr<RowEvaluator> PlannedResponse::evaluator(std::size_t first_row, std::size_t row_count) const {
    return std::make_unique<ProgramRows>(*this, first_row, row_count);
}

std::vector<NodeId> PlannedResponse::select(Graph& graph, std::size_t first_row,
                                            std::size_t row_count) const {
    if (first_row + row_count > term.rows || (!divisible && row_count != term.rows)) {
        throw std::logic_error(fmt::format("'{}' can't be evaluated for those rows", term.name));
    }
    const auto chosen = std::span(plan.rows).subspan(first_row, row_count);
    Indices rows(chosen.begin(), chosen.end());
    const bool all = rows.size() == plan.all_rows && consecutive(rows);
    RowSelector selector(graph, std::move(rows));
    return mapped(indices(plan.call.operands.size()), [&](std::size_t operand) {
        const Compiled& whole = plan.call.operands[operand];
        return !all && plan.call.rows_of(operand).rank() > 0
                   ? selector.select({whole.node, whole.shape.size() / plan.all_rows})
                   : whole.node;
    });
}

bool PlannedResponse::depends_on_noise() const {
    return std::ranges::any_of(plan.needed_by(*plan.graph, nodes_of(plan.call.operands)), [&](NodeId id) {
        const Drawn* drawn = plan.drawn_at((*plan.graph)[id]);
        return drawn != nullptr && drawn->noise;
    });
}

Supplier::Supplier(const RowPlan& plan)
    : plan_(plan),
      sources_(mapped(plan.drawn, [](const Drawn& drawn) { return drawn.equation.call.for_one_thread(); })) {}

const Drawn* Supplier::drawn(std::size_t parameter) const {
    return plan_.drawn_at({.operation = Operation::parameter, .parameter = parameter});
}

Program::ParameterInputs Supplier::inputs() const {
    return [this](std::size_t parameter) {
        return drawn(parameter) != nullptr ? std::span(drawn(parameter)->inputs) : std::span<const NodeId>();
    };
}

void Supplier::begin(std::span<const double> values, Random& groups, Random& noise) {
    values_ = values;
    groups_ = {&groups};
    noise_ = {&noise};
}

void Supplier::supply(const Program::Instruction& step, Scratch& scratch) {
    if (step.parameter < plan_.first_values.size()) {
        std::copy_n(&values_[plan_.first_values[step.parameter]], step.values.size(), step.values.begin());
        return;
    }
    const Drawn& own = *drawn(step.parameter);
    const Distribution& distribution = source(step.parameter);
    const DistributionCall& call = own.equation.call;
    const Operands arguments = Operands(step.operands).first(call.operands.size());
    if (own.centred) {
        put_at_centre(distribution, arguments, step.values, scratch);
        return;
    }
    Seed& seed = own.noise ? noise_ : groups_;
    seed.number = seed.number ? *seed.number : (*seed.source)();
    Random random(*seed.number, own.equation.subject.name, own.shared ? 0 : step.parameter);
    if (own.noise && distribution.as<Scalar>() != nullptr && distribution.as<Standardized>() == nullptr &&
        std::ranges::count(call.ranks, Argument::any_rank) == 0) {
        draw_each_row(*distribution.as<Draw>(), arguments, call.row_widths(step.values.size()), random,
                      step.values, scratch);
    } else {
        distribution.as<Draw>()->draw(arguments, random, step.values, scratch);
    }
    for (std::size_t element = 0; element < own.known.size(); ++element) {
        step.values[own.known[element]] = step.operands.back().values[element];
    }
}

} // namespace credence
