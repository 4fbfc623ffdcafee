// The part of Tabulator that calls functions.

#include "model/compile/definitions.hpp"
#include "model/compile/indexing.hpp"
#include "model/compile/kernels.hpp"
#include "model/indexed/each_case.hpp"
#include "model/indexed/reducer.hpp"
#include "model/indexed/tabulator.hpp"
#include "model/series/reach.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace credence {
namespace {

/// Puts the values, in order, in the places that `with_arguments_apart` left.
Syntax filled(Syntax call, std::span<const Compiled> values) {
    const auto fill = [&](const auto& self, Syntax& syntax) -> void {
        if (syntax.kind == Syntax::Kind::compiled) {
            syntax = standing_for(values[static_cast<std::size_t>(syntax.number)], syntax);
        }
        for (Syntax& child : syntax.children) {
            self(self, child);
        }
    };
    fill(fill, call);
    return call;
}

/// Of each argument's shape in one case.
std::vector<Compiled> stand_ins(Graph& graph, std::span<const Varying> arguments) {
    return mapped(arguments, [&](const Varying& argument) {
        return argument.variables.empty() ? argument.rows
                                          : stand_in(graph, argument.shape(), argument.rows.position);
    });
}

} // namespace

/// The arguments that are numbers, also those of a distribution among them.
Syntax Tabulator::with_arguments_apart(const Syntax& call, std::vector<Varying>& arguments) {
    const Registry& registry = expressions_.registry();
    Syntax result = call.bare();
    for (const Syntax& argument : call.children) {
        const bool is_call = argument.kind == Syntax::Kind::call && !registry.has("function", argument.text);
        const bool of_kernel = is_kernel(argument, scope_.fitted());
        if (of_kernel && argument.is_open()) {
            throw InputError(argument.position, "a kernel can't depend on an index");
        }
        if (is_call && registry.has("distribution", argument.text)) {
            result.adopt(with_arguments_apart(argument, arguments));
        } else if (of_kernel || argument.kind == Syntax::Kind::label ||
                   (is_call && argument.text == "file" && !argument.is_open())) {
            result.adopt(argument);
        } else {
            Syntax place = argument.bare();
            place.kind = Syntax::Kind::compiled;
            place.number = static_cast<double>(arguments.size());
            result.adopt(std::move(place));
            arguments.push_back(compile(argument));
        }
    }
    return result;
}

Varying Tabulator::call(const Syntax& syntax) {
    if (syntax.children.size() == 1 && syntax.children[0].kind == Syntax::Kind::generator) {
        return reduction(syntax);
    }
    if (series_call_of(expressions_.registry(), syntax) != SeriesCall::none) {
        throw InputError(
            syntax.position,
            fmt::format("{} runs along all the rows, so it can't depend on an index", syntax.text),
            "call it on the whole and index its result; a sum over lags is lag_sum(x, weights)");
    }
    std::vector<Varying> arguments;
    const Syntax plain = with_arguments_apart(syntax, arguments);
    if (expressions_.asks_for_gaps(syntax)) {
        return made_from(expressions_.compile(filled(plain, mapped(arguments, &Varying::rows))),
                         syntax.variables, arguments);
    }
    const bool of_numbers =
        std::ranges::all_of(arguments, [](const Varying& one) { return one.shape().rank() == 0; });
    if (of_numbers) {
        align(arguments, syntax.position);
    }
    const auto trial = of_numbers ? mapped(arguments, &Varying::rows) : stand_ins(graph_, arguments);
    if (!expressions_.prepare_call(filled(plain, trial)).elementwise()) {
        for (Varying& argument : arguments) {
            if (scope_.is_new(argument.one_case())) {
                scope_.reads_other_rows(argument.rows);
            }
            argument = argument.variables.empty() ? argument : spread(argument, syntax.variables);
        }
        return by_case(plain, arguments, syntax.variables);
    }
    align(arguments, syntax.position);
    return by_element(plain, arguments, syntax.variables);
}

/// A fault goes no further where the function, given NaN for it, gives a number.
Varying Tabulator::by_element(const Syntax& call, std::span<const Varying> arguments,
                              const Variables& variables) {
    const FunctionCall prepared = expressions_.prepare_call(filled(call, mapped(arguments, &Varying::rows)));
    Varying result = made_from(expressions_.finish_call(prepared), variables, arguments);
    if (result.faults.empty() ||
        !std::ranges::equal(prepared.inputs, arguments, [](const Compiled& input, const Varying& argument) {
            return input.node == argument.rows.node;
        })) {
        return result;
    }
    const std::size_t width = result.shape().size();
    std::vector<std::vector<double>> inputs;
    for (const Varying& argument : arguments) {
        // A test that depends on a parameter may go either way.
        const Node& node = graph_[argument.rows.node];
        std::vector<double>& numbers =
            inputs.emplace_back(node.fixed() ? *node.values : std::vector(node.size, 0.5));
        for (std::size_t element = 0; !argument.faults.empty() && element < numbers.size(); ++element) {
            numbers[element] = argument.faults[element / width] != nullptr ? not_a_number : numbers[element];
        }
    }
    std::vector<bool> reached(result.faults.size());
    for (const double guess : {0.5, 0.0}) {
        for (std::size_t place = 0; place < inputs.size(); ++place) {
            std::ranges::replace_if(
                inputs[place],
                [&](double number) {
                    return !graph_[arguments[place].rows.node].fixed() && !std::isnan(number);
                },
                guess);
        }
        std::vector<double> outcome(result.rows.shape.size());
        Scratch scratch;
        graph_[result.rows.node].function->forward(
            mapped(inputs, [](const auto& input) { return Operand{input}; }), outcome, scratch);
        for (std::size_t element = 0; element < outcome.size(); ++element) {
            reached[element / width] = reached[element / width] || std::isnan(outcome[element]);
        }
    }
    for (std::size_t row = 0; row < reached.size(); ++row) {
        result.faults[row] = reached[row] ? result.faults[row] : nullptr;
    }
    return result;
}

Varying Tabulator::by_case(const Syntax& call, std::span<const Varying> arguments,
                           const Variables& variables) {
    const std::vector<Compiled> trial = stand_ins(graph_, arguments);
    const std::size_t known_nodes = graph_.size();
    const FunctionCall prepared = expressions_.prepare_call(filled(call, trial));
    const std::shared_ptr<const Function> function =
        in_plugin(call.text, call.position, [&] { return prepared.declaration.make(prepared.call); });
    const std::size_t count = cases_.frame(variables).size();
    std::vector<NodeId> inputs;
    std::vector<Indices> starts;
    for (const Compiled& input : prepared.inputs) {
        const std::size_t place = std::ranges::find(trial, input.node, &Compiled::node) - trial.begin();
        const bool varies = place < trial.size() && !arguments[place].variables.empty();
        if (function->levels() || (input.node >= known_nodes && stands_on_stand_in(graph_, input.node))) {
            throw InputError(call.position, fmt::format("{} can't be called for each index", call.text),
                             "call it on the whole, and index its result");
        }
        scope_.require_complete(varies ? arguments[place].rows : input);
        inputs.push_back(varies ? arguments[place].rows.node : input.node);
        starts.push_back(mapped(all_indices(varies ? count + 1 : 0), [&](std::uint32_t which) {
            return static_cast<std::uint32_t>(which * input.shape.size());
        }));
    }
    const Shape shape = with_rows(count, function->shape());
    require_elements_within_limit(shape, call.position);
    // Under its own name, a family can see through it, as `categorical` does through `softmax`.
    const NodeId node =
        graph_.add({.operation = Operation::call,
                    .size = shape.size(),
                    .inputs = std::move(inputs),
                    .function = std::make_shared<EachCase>(std::vector{function}, std::move(starts), count),
                    .name = call.text,
                    .variant = std::to_string(known_nodes)});
    return made_from({node, shape, call.position}, variables, arguments);
}

} // namespace credence
