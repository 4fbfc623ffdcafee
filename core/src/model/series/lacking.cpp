#include "model/series/lacking.hpp"

#include "model/compile/definitions.hpp"
#include "model/recursion/tape.hpp"

#include <fmt/format.h>

#include <utility>

namespace credence {
namespace {

constexpr std::string_view lacking_name = "no earlier row";

class LackFinder {
public:
    explicit LackFinder(const Graph& graph) : graph_(graph) {}

    const std::vector<bool>& of(NodeId id) {
        if (const auto known = known_.find(id); known != known_.end()) {
            return known->second;
        }
        std::vector<bool> marks = work_out(graph_[id]);
        return known_[id] = contains(marks, true) ? std::move(marks) : std::vector<bool>();
    }

private:
    std::vector<bool> work_out(const Node& node) {
        if (node.name == lacking_name) {
            return {true};
        }
        if (node.variant == recursion_mark ||
            std::ranges::all_of(node.inputs, [&](NodeId input) { return of(input).empty(); })) {
            return {};
        }
        if (node.operation == Operation::constant) {
            return of(node.inputs[0]);
        }
        // A test that depends on a parameter may go either way.
        std::vector<bool> marks = reached(node, 0.5);
        const std::vector<bool> others = node.elementwise ? reached(node, 0) : marks;
        for (std::size_t element = 0; node.elementwise && element < marks.size(); ++element) {
            marks[element] =
                (marks[element] || others[element]) && std::ranges::any_of(node.inputs, [&](NodeId input) {
                    const std::vector<bool>& own = of(input);
                    return !own.empty() && own[own.size() == 1 ? 0 : element];
                });
        }
        return marks;
    }

    /// Where the node gives NaN, given NaN for what is lacking, and `guess` for what is unknown or missing.
    std::vector<bool> reached(const Node& node, double guess) {
        std::vector<std::vector<double>> inputs;
        for (const NodeId id : node.inputs) {
            const Node& input = graph_[id];
            std::vector<double>& numbers = inputs.emplace_back(input.size, guess);
            const std::vector<bool>& marks = of(id);
            for (std::size_t element = 0; element < numbers.size(); ++element) {
                const double own =
                    input.fixed() && !std::isnan(input.numbers()[element]) ? input.numbers()[element] : guess;
                numbers[element] = !marks.empty() && marks[element] ? not_a_number : own;
            }
        }
        std::vector<double> result(node.size);
        node.function->forward(mapped(inputs, [](const std::vector<double>& one) { return Operand{one}; }),
                               result, scratch_);
        return mapped(result, is_nan);
    }

    const Graph& graph_;
    std::unordered_map<NodeId, std::vector<bool>> known_;
    Scratch scratch_;
};

} // namespace

NodeId lacking_source(Graph& graph) {
    return graph.add({.name = std::string(lacking_name), .values = share({not_a_number})});
}

std::vector<bool> lacking_elements(Scope& scope, NodeId node) {
    return scope.fitted().text().reads_history ? LackFinder(scope.graph()).of(node) : std::vector<bool>();
}

NodeId restated(Graph& graph, NodeId node, std::vector<double> values) {
    const std::size_t size = values.size();
    return graph.add({.size = size, .inputs = {node}, .values = share(std::move(values))});
}

Compiled with_stand_ins(Scope& scope, Compiled value) {
    const Node& node = scope.graph()[value.node];
    const std::vector<bool> marks = node.fixed() ? lacking_elements(scope, value.node) : std::vector<bool>();
    if (marks.empty()) {
        return value;
    }
    // A whole row stands in, as a row of probabilities must.
    const std::size_t width = value.shape.rank() > 0 ? marks.size() / value.shape.axes[0].size : 1;
    const auto is_sound = [&](std::size_t row) {
        return !any_nan(node.numbers().subspan(row * width, width));
    };
    const std::vector<std::size_t> rows = indices(marks.size() / width);
    const auto sound = std::ranges::find_if(rows, is_sound);
    if (sound == rows.end()) {
        throw InputError(value.position, "this has no value, as it reads a lag before the first row",
                         "give the lag a `start`");
    }
    std::vector<double> numbers(node.numbers().begin(), node.numbers().end());
    for (std::size_t element = 0; element < numbers.size(); ++element) {
        numbers[element] = marks[element] ? numbers[*sound * width + element % width] : numbers[element];
    }
    value.node = restated(scope.graph(), value.node, std::move(numbers));
    return value;
}

Compiled lacking_with(Scope& scope, Compiled result, std::span<const Compiled> subscripts) {
    Graph& graph = scope.graph();
    for (const Compiled& subscript : subscripts) {
        const std::vector<bool> marks = lacking_elements(scope, subscript.node);
        if (marks.empty()) {
            continue;
        }
        if (result.shape.rank() == 0 || result.shape.axes[0].size != marks.size()) {
            throw InputError(subscript.position, "a lag needs a `start` to serve as this index");
        }
        Indices elements = all_indices(result.shape.size());
        for (std::uint32_t& element : elements) {
            element = marks[element / (elements.size() / marks.size())] ? elements.size() : element;
        }
        result.node = graph.gather(graph.collect({result.node, lacking_source(graph)}), std::move(elements));
    }
    return result;
}

void condition_on_first_rows(Scope& scope, Equation& equation) {
    if (!scope.fitted().text().reads_history) {
        return;
    }
    Graph& graph = scope.graph();
    LackFinder finder(graph);
    std::vector<bool> lacking(equation.rows);
    const auto take_in = [&](NodeId node, bool by_row) {
        const std::vector<bool>& marks = finder.of(node);
        for (std::size_t element = 0; element < marks.size(); ++element) {
            if (marks[element] && !by_row) {
                lacking.assign(lacking.size(), true);
                return;
            }
            lacking[element * lacking.size() / marks.size()] =
                lacking[element * lacking.size() / marks.size()] || marks[element];
        }
    };
    for (std::size_t operand = 0; operand < equation.call.operands.size(); ++operand) {
        take_in(equation.call.operands[operand].node, equation.call.rows_of(operand).rank() > 0);
    }
    if (equation.has_node) {
        take_in(equation.subject.node, true);
    }
    equation.conditioned = all_indices(equation.rows);
    std::erase_if(equation.conditioned, [&](std::uint32_t row) { return !lacking[row]; });
    if (equation.conditioned.size() == equation.rows ||
        (!equation.conditioned.empty() && equation.role == Term::Role::prior)) {
        throw InputError(equation.call.given.position.source ? equation.call.given.position
                                                             : equation.subject.position,
                         fmt::format("{} of '{}' reads a lag before the first row",
                                     equation.conditioned.size() == equation.rows ? "every row" : "the prior",
                                     equation.subject.name),
                         "give the lag a `start`");
    }
    if (equation.has_node && !equation.conditioned.empty()) {
        std::vector<double> values = *graph[equation.subject.node].values;
        for (const std::uint32_t element :
             elements_of_rows(equation.conditioned, values.size() / equation.rows)) {
            values[element] = not_a_number;
        }
        equation.observed = std::exchange(equation.subject.node, graph.constant(share(std::move(values))));
    }
}

} // namespace credence
