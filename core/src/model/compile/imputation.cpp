#include "model/compile/imputation.hpp"

#include "model/compile/definitions.hpp"
#include "model/compile/drawn_outcome.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace credence {
namespace {

/// Computes nodes again, with NaN in the gaps that were filled.
class Unfiller {
public:
    explicit Unfiller(Scope& scope) : graph_(scope.graph()), fillers_(scope.fitted().fillers()) {}

    /// Nothing if it depends on any other parameter.
    std::optional<NodeId> data_of(NodeId id) {
        const auto found = known_.find(id);
        return found != known_.end() ? found->second : known_[id] = work_out(id);
    }

private:
    std::optional<NodeId> work_out(NodeId id) {
        const Node& node = graph_[id];
        if (node.fixed()) {
            return id;
        }
        if (fillers_.contains(id)) {
            return graph_.constant(share(std::vector(node.size, not_a_number)));
        }
        if (fillers_.empty() || node.operation == Operation::parameter) {
            return std::nullopt;
        }
        std::vector<NodeId> inputs;
        for (const NodeId input : node.inputs) {
            const std::optional<NodeId> data = data_of(input);
            if (!data) {
                return std::nullopt;
            }
            inputs.push_back(*data);
        }
        return graph_.repeat(id, std::move(inputs));
    }

    Graph& graph_;
    const std::set<NodeId>& fillers_;
    std::unordered_map<NodeId, std::optional<NodeId>> known_;
};

Indices gap_places(const Compiled& value) {
    Indices places = all_indices(value.shape.size());
    std::erase_if(places, [&](std::uint32_t element) { return !value.missing(element); });
    return places;
}

/// "4" for the fourth row of the source; "4,2" in a matrix.
std::string gap_label(const Compiled& outcome, std::size_t element) {
    std::string label = outcome.shape.element_name("", element);
    label = label.substr(1, label.size() - 2);
    if (outcome.along != nullptr && outcome.shape.rank() == 1 && !is_by_label(outcome) &&
        outcome.along->shape.size() == outcome.shape.size()) {
        label = std::to_string(outcome.along->source_row(element) + 1);
    }
    return label;
}

} // namespace

const Line* equation_for(const Definitions& definitions, const Gap& gap) {
    const std::vector<Line>& lines = definitions.text().likelihoods;
    if (gap.column->source->drops_missing) {
        return nullptr;
    }
    if (const Line* own = find_by(lines, &Line::name, gap.column->name)) {
        return own;
    }
    const auto found = std::ranges::find_if(lines, [&](const Line& line) {
        return definitions.names_used(line.name).contains(gap.column->name);
    });
    return found != lines.end() ? &*found : nullptr;
}

bool has_fillable_gaps(const Definitions& definitions, const Compiled& value) {
    std::set<const Column*> columns;
    return value.gaps && std::ranges::all_of(value.open_gaps(), [&](const Gap& gap) {
               return !columns.insert(gap.column).second || equation_for(definitions, gap) != nullptr;
           });
}

bool is_predictor(const Definitions& definitions, const Line& outcome) {
    const ModelText& text = definitions.text();
    const auto reads_it = [&](const Line& line) {
        return &line != &outcome && definitions.names_used(line.body).contains(outcome.name);
    };
    return definitions.turns().contains(outcome.name) || std::ranges::any_of(text.priors, reads_it) ||
           std::ranges::any_of(text.likelihoods, reads_it) || std::ranges::any_of(text.potentials, reads_it);
}

std::vector<Compiled> operands_at_gaps(Graph& graph, const Equation& whole) {
    const DistributionCall& call = whole.call;
    const Indices gaps = gap_places(whole.subject);
    for (const std::uint32_t gap : gaps) {
        if (std::ranges::binary_search(whole.conditioned, gap)) {
            throw InputError(whole.subject.position,
                             whole.subject.describe(gap) +
                                 " is missing, and has no earlier row to be estimated from",
                             "give each lag a `start`, or leave out the row with the data's `where`");
        }
    }
    std::vector<Compiled> operands = call.operands;
    const std::vector<std::size_t> widths = call.row_widths(whole.rows);
    for (std::size_t place = 0; place < operands.size(); ++place) {
        if (Compiled& operand = operands[place]; widths[place] > 0) {
            Shape own{{operand.shape.axes.end() - call.ranks[place], operand.shape.axes.end()}};
            own.axes.insert(own.axes.begin(), Axis{gaps.size()});
            operand = {graph.gather(operand.node, elements_of_rows(gaps, widths[place])), own,
                       operand.position, operand.name};
        }
    }
    return operands;
}

Equation prior_of_gaps(Scope& scope, const Line& line, const Equation& whole, std::size_t number) {
    const Compiled& outcome = whole.subject;
    const DistributionCall& call = whole.call;
    const Indices gaps = gap_places(outcome);
    if (!call.given.distribution || !call.knows_its_rows() || call.ties_rows() || gaps.empty() ||
        whole.rows != outcome.shape.size() || !can_be_prior(*call.given.distribution)) {
        throw InputError(
            line.body.position,
            fmt::format("other lines need the missing values of '{}', and {} can't give them", line.name,
                        call.given.callee),
            "give each such column a line of its own, with a plain distribution of one number a row; "
            "its arguments may use the other columns");
    }
    Shape shape;
    if (outcome.shape.rank() > 0) {
        const auto labels = mapped(gaps, [&](std::uint32_t element) { return gap_label(outcome, element); });
        shape.axes = {{gaps.size(), std::make_shared<const Levels>(Levels{line.name + "_missing", labels})}};
    }
    const std::vector<Compiled> operands = operands_at_gaps(scope.graph(), whole);
    Equation prior =
        prior_with(scope, {.position = line.position, .name = line.name}, shape,
                   compile_with_operands(scope.expressions(), line.body, shape, true, operands), number);
    prior.subject.levels = outcome.levels;
    return prior;
}

Compiled with_gaps_filled(Scope& scope, const Equation& whole, const Compiled& observed,
                          const Compiled& drawn) {
    Graph& graph = scope.graph();
    scope.fitted().fillers().insert(drawn.node);
    const std::size_t size = observed.shape.size();
    Indices places = all_indices(size);
    for (std::size_t next = 0; const std::uint32_t gap : gap_places(observed)) {
        places[gap] = size + (drawn.shape.size() == size ? gap : next++);
    }
    Compiled value = observed;
    value.node = graph.gather(
        graph.collect({observed.node, as_predictor(graph, whole, observed, drawn).node}), std::move(places));
    value.column = nullptr;
    value.gaps = nullptr;
    value.observed = std::make_shared<const Compiled>(observed);
    return value;
}

std::vector<bool> missing_elements(Scope& scope, const Compiled& value) {
    const Graph& graph = scope.graph();
    const Compiled& plain = value.as_observed();
    const std::optional<NodeId> data =
        graph[plain.node].fixed() ? std::nullopt : Unfiller(scope).data_of(plain.node);
    std::vector<bool> missing(value.shape.size());
    for (std::size_t element = 0; element < missing.size(); ++element) {
        missing[element] = plain.missing(element) || (data && std::isnan(graph[*data].numbers()[element]));
    }
    return missing;
}

std::optional<FunctionCall> on_observed_rows(Expressions& expressions, const FunctionCall& call) {
    Scope& scope = expressions.scope();
    Graph& graph = scope.graph();
    const auto is_open = [&](const Compiled& input) {
        return !graph[input.node].fixed() || has_fillable_gaps(scope.fitted(), input);
    };
    const auto first = std::ranges::find_if(call.inputs, is_open);
    if (&scope != &scope.fitted() || call.names_its_terms || first == call.inputs.end() ||
        first->shape.rank() == 0 || call.elementwise()) {
        return std::nullopt;
    }
    FunctionCall observed = call;
    Unfiller unfiller(scope);
    for (Compiled& input : observed.inputs) {
        const std::optional<NodeId> data = unfiller.data_of(input.node);
        if (!data || (input.gaps && !is_open(input))) {
            return std::nullopt;
        }
        input.node = *data;
    }
    const bool to_number = in_plugin(call.declaration.name, call.position,
                                     [&] { return call.declaration.make(call.call)->shape().rank() == 0; });
    if (!to_number && !call.reduces() && !call.declaration.make_for_new_rows) {
        return std::nullopt;
    }
    if (to_number && call.inputs.size() == 1) {
        observed.inputs[0].shape = Shape::vector(first->shape.size());
    }
    const std::size_t count = observed.inputs[first - call.inputs.begin()].shape.axes[0].size;
    const auto by_row = [&](const Compiled& input) {
        return input.shape.rank() > 0 && input.shape.axes[0].size == count;
    };
    Indices rows = all_indices(count);
    for (const Compiled& input : observed.inputs) {
        const std::size_t width = by_row(input) ? input.shape.size() / count : 0;
        std::erase_if(rows, [&](std::uint32_t row) {
            return std::ranges::any_of(graph[input.node].numbers().subspan(row * width, width),
                                       [](double number) { return std::isnan(number); });
        });
    }
    if (rows.empty()) {
        throw InputError(call.position,
                         fmt::format("{} has no observed value to work on", call.declaration.name));
    }
    for (Compiled& input : observed.inputs) {
        input.gaps = nullptr;
        input = by_row(input) ? take_rows(graph, input, rows) : input;
    }
    for (Given& given : observed.call.arguments) {
        if (given.shape.rank() > 0) {
            expressions.bind(given, observed.inputs[given.operand]);
        }
    }
    return observed;
}

NodeId as_straight_line(Expressions& expressions, FunctionCall call, const FunctionCall& observed,
                        NodeId result) {
    Graph& graph = expressions.graph();
    const Compiled input = call.inputs[0];
    const auto is_fixed = [&](const Compiled& other) { return graph[other.node].fixed(); };
    if (input.shape.rank() != 1 || graph[result].size != input.shape.size() ||
        !std::ranges::all_of(std::span(call.inputs).subspan(1), is_fixed) ||
        graph[result].function->dependence(0) != Function::Dependence::linear) {
        throw InputError(call.position,
                         fmt::format("{} can't take {}, whose gaps are estimated", call.declaration.name,
                                     input.describe()),
                         "write it with arithmetic and reductions, as in (x - mean(x)) / sd(x)");
    }
    const auto at = [&](double point) {
        call.inputs[0].node = graph.constant(share(std::vector(input.shape.size(), point)));
        return expressions.finish_as_fitted(call, observed).node;
    };
    // A step as large as the numbers keeps all the slope's digits.
    const auto [low, high] = std::ranges::minmax(graph[observed.inputs[0].node].numbers());
    const double step = low == 0 && high == 0 ? 1 : std::max(-low, high);
    const NodeId slope =
        graph.operate("/", {graph.operate("-", {at(low + step), at(low)}), graph.constant(step)});
    return graph.operate(
        "+", {at(low), graph.operate("*", {slope, graph.operate("-", {input.node, graph.constant(low)})})});
}

} // namespace credence
