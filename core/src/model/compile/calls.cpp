// The part of Expressions that hands calls to plugins.

#include "base/limits.hpp"
#include "base/values/digest.hpp"
#include "base/values/files.hpp"
#include "model/compile/arguments.hpp"
#include "model/compile/distribution_arguments.hpp"
#include "model/compile/expressions.hpp"
#include "model/compile/imputation.hpp"
#include "model/compile/kernels.hpp"
#include "model/compile/scope.hpp"
#include "model/discrete/pick.hpp"
#include "model/series/reach.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace credence {
namespace {

/// All that a plugin is told of its arguments, but for their numbers.
void add_arguments(Digest& key, const std::vector<Given>& arguments) {
    key.add(arguments.size());
    for (const Given& given : arguments) {
        key.add(given.name).add(given.callee).add(given.link).add(given.kernel ? "" : given.text);
        add_arguments(key.add(given.shape), given.inner);
    }
}

/// A matrix that is taken whole has no rows to move: its columns would stay behind.
void line_up_inputs(Pairing pairing, FunctionCall& call, std::span<const MatchedArgument> matched) {
    const std::vector<Compiled> written = call.inputs;
    pairing.meet(call.inputs);
    for (std::size_t place = 0; place < matched.size(); ++place) {
        const Given& given = call.call.arguments[place];
        if (matched[place].declared->rank != 2 || given.shape.rank() != 2) {
            continue;
        }
        const Compiled& before = written[given.operand];
        if (const Compiled& after = call.inputs[given.operand]; after.node != before.node) {
            throw unordered_square(before, *(is_by_label(before) ? before : after).shape.axes[0].levels);
        }
    }
}

void require_two_dimensions(const FunctionCall& call, std::span<const MatchedArgument> matched) {
    for (std::size_t place = 0; place < matched.size(); ++place) {
        const Given& given = call.call.arguments[place];
        if (given.shape.rank() > 2 && matched[place].declared->rank != Argument::any_rank &&
            !call.elementwise()) {
            throw InputError(given.position,
                             fmt::format("the {} of {} may have at most two dimensions, but this has {}",
                                         given.name, call.declaration.name, given.shape.rank()),
                             "take a matrix out of it with an index, as in x[1, :, :]");
        }
    }
}

} // namespace

/// Sees through a `let`, which is the same node, and through an index: inv_logit(a)[group] gives a[group].
void Expressions::take_link(const Argument& declared, Compiled& value, Given& given) {
    const Node& outer = graph_[value.node];
    const bool indexed = outer.operation == Operation::gather && graph_[outer.inputs[0]].elementwise;
    const Node& node = indexed ? graph_[outer.inputs[0]] : outer;
    if (node.operation == Operation::call && node.inputs.size() == 1 &&
        graph_[node.inputs[0]].size == node.size &&
        std::count(declared.links.begin(), declared.links.end(), node.name) > 0) {
        given.link = node.name;
        value.node = indexed ? graph_.gather(node.inputs[0], outer.indices) : node.inputs[0];
    }
}

Given Expressions::argument(const std::string& callee, const Argument& declared, const Syntax& syntax,
                            std::vector<Compiled>& operands) {
    if (declared.kind == Argument::Kind::kernel) {
        Given kernel = compile_kernel(*this, syntax, operands);
        kernel.name = declared.name;
        return kernel;
    }
    Given given{.name = declared.name, .position = syntax.position};
    const auto refuse = [&](std::string_view wanted) {
        return InputError(syntax.position,
                          fmt::format("the {} of {} must be {}", declared.name, callee, wanted));
    };
    if (declared.kind == Argument::Kind::text) {
        if (syntax.kind != Syntax::Kind::label) {
            throw refuse("text in quotes");
        }
        given.text = syntax.text;
        return given;
    }
    if (declared.kind == Argument::Kind::file) {
        if (syntax.kind != Syntax::Kind::call || syntax.text != "file" || syntax.children.size() != 1 ||
            syntax.children[0].kind != Syntax::Kind::label) {
            throw refuse("a path, as in file(\"table.dat\")");
        }
        given.text = folder_ / syntax.children[0].text;
        placing(syntax.children[0].position, [&] { require_file(given.text, limit::data_file_bytes); });
        return given;
    }
    const std::optional<Compiled> held =
        declared.fixed && !declared.of_observation && declared.kind == Argument::Kind::numbers
            ? scope_.held(syntax)
            : std::nullopt;
    Compiled value = held                                            ? *held
                     : declared.of_observation && !scope_.observed() ? numbers({.position = syntax.position})
                     : declared.kind == Argument::Kind::groups       ? as_labels(graph_, compile(syntax))
                                                                     : numbers(syntax);
    if (declared.kind == Argument::Kind::groups) {
        scope_.require_complete(value);
        if (!graph_[value.node].fixed()) {
            throw refuse(fmt::format("data, and '{}' is drawn anew here", value.name));
        }
    }
    if (declared.fixed && !graph_[value.node].fixed() &&
        !(declared.range.whole && registry_.has("distribution", callee) && is_unknown_whole(scope_, value))) {
        throw refuse("data or a number, and this depends on a parameter");
    }
    if (syntax.kind == Syntax::Kind::table && declared.rank > 0 && declared.rank != Argument::any_rank) {
        const std::span<const Syntax> binders = std::span(syntax.children).subspan(1);
        const std::size_t own = std::ranges::any_of(binders, &Syntax::is_open) ? 1 : binders.size();
        if (value.shape.rank() < own + static_cast<std::size_t>(declared.rank)) {
            throw refuse(fmt::format("a {} for each index, if it depends on one",
                                     declared.rank == 1 ? "vector" : "matrix"));
        }
    }
    take_link(declared, value, given);
    bind(given, value);
    given.operand = operands.size();
    operands.push_back(std::move(value));
    return given;
}

void Expressions::bind(Given& given, const Compiled& operand) const {
    if (const Numbers& numbers = graph_[operand.node].values) {
        given.values = *numbers;
    }
    given.shape = operand.shape;
    given.levels = operand.levels;
}

bool FunctionCall::elementwise() const {
    return declaration.elementwise &&
           in_plugin(declaration.name, position, [&] { return declaration.elementwise(call); });
}

FunctionCall Expressions::prepare_call(const Syntax& syntax) {
    refuse_misplaced_distribution(registry_, syntax);
    FunctionCall result{
        std::get<FunctionDeclaration>(registry_.find("function", syntax.text, syntax.position)),
        syntax.position};
    result.names_its_terms = std::ranges::count(syntax.children, Syntax::Kind::generator, &Syntax::kind) > 0;
    const std::vector<MatchedArgument> matched = match_arguments(syntax, result.declaration.arguments);
    for (const auto& [declared, written] : matched) {
        const Given& given = result.call.arguments.emplace_back(
            declared->kind == Argument::Kind::distribution
                ? Given()
                : argument(syntax.text, *declared, *written, result.inputs));
        // Only settings are checked: data outside a function's domain may lie in the branch that `where`
        // ignores.
        if (declared->fixed && given.values) {
            require_range(syntax.text, *declared, given, result.inputs.back());
        }
    }
    if (result.declaration.pairs_rows) {
        line_up_inputs(pairing(), result, matched);
    }
    for (Given& given : result.call.arguments) {
        if (given.shape.rank() > 0) {
            bind(given, result.inputs[given.operand]);
        }
    }
    add_distributions(*this, result, matched);
    require_two_dimensions(result, matched);
    return result;
}

Compiled Expressions::finish_as_fitted(FunctionCall fresh, const FunctionCall& fitted) {
    const std::shared_ptr<const Function> function = in_plugin(fitted.declaration.name, fitted.position, [&] {
        return fitted.declaration.make_for_new_rows(fresh.call, fitted.call);
    });
    for (Compiled input : fitted.inputs) {
        input.along = nullptr;
        fresh.inputs.push_back(std::move(input));
    }
    return finish_call(fresh, function);
}

Compiled Expressions::finish_with_gaps(FunctionCall call, const FunctionCall& observed) {
    if (Compiled result = finish_call(observed); result.shape.rank() == 0 || call.reduces()) {
        return result;
    }
    const auto gaps = std::exchange(call.inputs[0].gaps, nullptr);
    Compiled result = finish_as_fitted(call, observed);
    if (!graph_[result.node].fixed()) {
        result.node = as_straight_line(*this, call, observed, result.node);
    }
    result.gaps = gaps && gaps->size() == result.shape.size() ? gaps : nullptr;
    return result;
}

Compiled Expressions::finish_call(const FunctionCall& call, std::shared_ptr<const Function> function) {
    if (const auto observed = function ? std::nullopt : on_observed_rows(*this, call)) {
        return finish_with_gaps(call, *observed);
    }
    const std::string& name = call.declaration.name;
    Digest key;
    add_arguments(key.add(function ? 1 : 0), call.call.arguments);
    Node node{.operation = Operation::call,
              .inputs = nodes_of(call.inputs),
              .function = std::move(function),
              .name = name,
              .variant = key.text(),
              .elementwise = call.elementwise()};
    const auto add = [&](std::size_t size) {
        node.size = size;
        return in_plugin(name, call.position, [&] { return graph_.add(node); });
    };
    const Shape shape = in_plugin(name, call.position, [&] {
        if (!node.function) {
            node.function = call.declaration.make(call.call);
        }
        return node.elementwise ? Shape() : node.function->shape();
    });
    if (node.elementwise) {
        for (auto input = call.inputs.begin(); input != call.inputs.end(); ++input) {
            std::for_each(call.inputs.begin(), input,
                          [&](const Compiled& other) { scope_.pair_up(other, *input); });
        }
        return elementwise(graph_, call.inputs, call.position, add);
    }
    if (shape.size() == 0 || shape.rank() > limit::dimensions) {
        throw InputError(call.position,
                         fmt::format("{} gives {}, which a model can't hold", name, shape.describe()));
    }
    Compiled result = derived(scope_, add(shape.size()), shape, call.inputs, call.position);
    result.levels = graph_[result.node].fixed() ? node.function->levels() : nullptr;
    return result;
}

/// Only the host knows where the data has gaps.
Compiled Expressions::gaps_of(const Syntax& call) {
    if (call.children.size() != 1) {
        throw InputError(call.position, "is_missing takes one column");
    }
    const Compiled value = compile(call.children[0]);
    const std::vector<bool> missing = missing_elements(scope_, value);
    return {.node = graph_.constant(share({missing.begin(), missing.end()})),
            .shape = value.shape,
            .position = call.position,
            .along = value.along,
            .stands_for = value.stands_for};
}

bool Expressions::asks_for_gaps(const Syntax& call) const {
    return call.text == "is_missing" && !registry_.has("function", call.text);
}

Compiled Expressions::call(const Syntax& syntax) {
    if (asks_for_gaps(syntax)) {
        return gaps_of(syntax);
    }
    if (series_call_of(registry_, syntax) != SeriesCall::none) {
        return scope_.series_call(syntax);
    }
    if (auto result = scope_.intercept(syntax)) {
        return *result;
    }
    return finish_call(prepare_call(syntax));
}

} // namespace credence
