#include "model/derive/row_evaluator.hpp"
#include "model/rewrite/affine_form.hpp"
#include "model/rewrite/rows.hpp"

#include <credence/response_parts.hpp>

namespace credence {

namespace {

const PlannedResponse& planned(const Response& response) {
    return dynamic_cast<const PlannedResponse&>(response);
}

/// With no rows yet.
std::shared_ptr<PlannedResponse> let_beside(const PlannedResponse& whole, const Compiled& value) {
    auto let = std::make_shared<PlannedResponse>();
    let->is_let = true;
    let->term.name = whole.term.name;
    let->plan = whole.plan;
    let->plan.call = equation_holding(Term::Role::likelihood, value).call;
    let->operand_widths = {1};
    let->noisy = let->depends_on_noise();
    return let;
}

void set_rows(PlannedResponse& response, Indices rows, std::size_t width = 1) {
    response.term.rows = rows.size();
    response.term.shape = width > 1 ? Shape{{{rows.size()}, {width}}} : Shape::vector(rows.size());
    response.plan.rows = std::move(rows);
    response.outcome.assign(response.term.shape.size(), not_a_number);
    response.term.outcome = response.outcome;
}

/// Its offsets, plus factors times elements of its operands.
class SparseSums final : public Function {
public:
    struct Entry {
        std::size_t sum;
        std::size_t operand;
        std::size_t element;
        double factor;
    };

    std::vector<double> offsets;
    std::vector<Entry> entries;

    [[nodiscard]] Dependence dependence(std::size_t /*operand*/) const override { return Dependence::linear; }
    void forward(Operands operands, std::span<double> result, Scratch& /*scratch*/) const override {
        std::ranges::copy(offsets, result.begin());
        for (const Entry& entry : entries) {
            result[entry.sum] += entry.factor * operands[entry.operand].values[entry.element];
        }
    }
    void reverse(Operands operands, std::span<const double> /*result*/,
                 std::span<const double> result_gradient, Scratch& /*scratch*/) const override {
        for (const Entry& entry : entries) {
            operands[entry.operand].add_gradient(entry.element, entry.factor * result_gradient[entry.sum]);
        }
    }
};

} // namespace

std::shared_ptr<const Response> operand_of(const Response& response, std::size_t operand) {
    const PlannedResponse& whole = planned(response);
    Compiled value = whole.plan.call.operands[operand];
    auto graph = std::make_shared<Graph>(*whole.plan.graph);
    value.node = graph->gather(value.node, value.shape.size() == 1 ? Indices(whole.plan.all_rows)
                                                                   : all_indices(value.shape.size()));
    value.shape = Shape::vector(whole.plan.all_rows);
    PlannedResponse widened = whole;
    widened.plan.graph = graph;
    auto let = let_beside(widened, value);
    set_rows(*let, whole.plan.rows);
    return let;
}

std::shared_ptr<const Response> rows_of(const Response& response, std::span<const std::size_t> rows) {
    const PlannedResponse& whole = planned(response);
    auto some = std::make_shared<PlannedResponse>(whole);
    set_rows(*some, mapped(rows, [&](std::size_t row) { return whole.plan.rows[row]; }),
             whole.term.shape.size() / whole.term.rows);
    some->row_numbers = mapped(rows, [&](std::size_t row) {
        return row < whole.row_numbers.size() ? whole.row_numbers[row] : row + 1;
    });
    for (Variable& predictor : some->predictors) {
        const Indices elements =
            elements_of_rows({rows.begin(), rows.end()}, predictor.shape.size() / whole.term.rows);
        predictor.shape.axes[0] = {rows.size()};
        predictor.numbers =
            predictor.numbers.empty() ? predictor.numbers : items_at(predictor.numbers, elements);
        predictor.labels = predictor.labels.empty() ? predictor.labels : items_at(predictor.labels, elements);
    }
    return some;
}

std::vector<std::size_t> alike_rows(const Response& response) {
    const PlannedResponse& whole = planned(response);
    const std::size_t rows = whole.term.rows;
    if (!whole.divisible) {
        return indices(rows);
    }
    Graph graph = Graph::upon(*whole.plan.graph);
    const std::vector<NodeId> nodes = whole.select(graph, 0, rows);
    std::vector<RowSource> sources;
    for (std::size_t operand = 0; operand < nodes.size(); ++operand) {
        if (whole.plan.call.rows_of(operand).rank() > 0) {
            sources.push_back({nodes[operand], graph[nodes[operand]].size / rows});
        }
    }
    const Grouping grouping = group_rows(graph, sources, rows);
    return mapped(grouping.group_of_row,
                  [&](std::uint32_t group) -> std::size_t { return grouping.first_rows[group]; });
}

std::shared_ptr<const Response> sums_of(const Response& response, std::span<const RowShare> shares,
                                        std::size_t sums) {
    PlannedResponse whole = planned(response);
    const auto graph = std::make_shared<Graph>(*whole.plan.graph);
    const AffineForm form = affine_form(*graph, whole.plan.call.operands[0].node, Expansion::full);
    const auto at = [&](const auto& items, const RowShare& share) {
        return items[items.size() == 1 ? 0 : whole.plan.rows[share.row]];
    };
    const auto function = std::make_shared<SparseSums>();
    function->offsets.resize(sums);
    for (const RowShare& share : shares) {
        function->offsets[share.sum] += share.weight * at(form.offsets, share);
    }
    std::vector<NodeId> inputs;
    for (const LinearTerm& term : form.terms) {
        const std::size_t size = (*graph)[term.source].size;
        if (2 * size > whole.plan.all_rows && (*graph)[term.source].operation != Operation::parameter) {
            return nullptr;
        }
        std::unordered_map<std::size_t, std::size_t> places;
        for (const RowShare& share : shares) {
            const std::size_t element = at(term.elements, share);
            const auto [place, is_new] =
                places.try_emplace(share.sum * size + element, function->entries.size());
            if (is_new) {
                function->entries.push_back({share.sum, inputs.size(), element, 0});
            }
            function->entries[place->second].factor += share.weight * at(term.factors, share);
        }
        inputs.push_back(term.source);
    }
    std::erase_if(function->entries, [](const SparseSums::Entry& entry) { return entry.factor == 0; });
    whole.plan.graph = graph;
    auto let = let_beside(
        whole, {graph->add({Operation::other, sums, std::move(inputs), function}), Shape::vector(sums)});
    let->plan.all_rows = sums;
    let->divisible = false;
    set_rows(*let, all_indices(sums));
    return let;
}

std::size_t overhead_of(const Response& response) {
    const RowPlan& plan = planned(response).plan;
    std::size_t count = 0;
    for (const NodeId id : plan.needed_by(*plan.graph, nodes_of(plan.call.operands))) {
        const Node& node = (*plan.graph)[id];
        const bool by_row =
            node.elementwise || node.operation == Operation::gather || is_design_product(*plan.graph, node);
        count += by_row ? 0 : node.size;
    }
    return count;
}

} // namespace credence
