#include "model/compile/distributions.hpp"

#include "model/compile/arguments.hpp"
#include "model/compile/scope.hpp"
#include "model/series/calendar.hpp"
#include "model/series/lacking.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace credence {
namespace {

std::shared_ptr<const Distribution> make_one(const Recipe& recipe, const Call& call) {
    return in_plugin(recipe.declaration->name, recipe.position,
                     [&] { return std::shared_ptr<const Distribution>(recipe.declaration->make(call)); });
}

DistributionCall empty_call(bool is_prior, std::size_t first_operand) {
    return {.operands = std::vector<Compiled>(first_operand),
            .ranks = std::vector<int>(first_operand),
            .is_prior = is_prior};
}

void require_rank(const std::string& callee, const Argument& declared, const Compiled& value) {
    const bool serves_all = declared.or_number && value.shape.rank() == 0;
    if (!serves_all && static_cast<int>(value.shape.rank()) < declared.rank) {
        throw InputError(value.position,
                         fmt::format("the {} of {} must be a {}, not {}", declared.name, callee,
                                     declared.rank == 1 ? "vector" : "matrix", value.describe()));
    }
}

/// An argument of observation is a limit if it may be infinite, a weight if it may be any number from 0, and
/// otherwise a flag.
bool is_limit(const Argument& declared) {
    return declared.of_observation && declared.range.holds(infinity);
}

bool is_weight(const Argument& declared) {
    return declared.of_observation && !declared.range.whole && declared.range.lower == 0 &&
           declared.range.upper == infinity && !is_limit(declared);
}

/// At new rows a limit is missing and a weight is 1. Weights leave no outcome incomplete, so the recipe,
/// in which their values would say so, does not keep them.
void settle_observation(Expressions& expressions, const Argument& declared, Given& given, Compiled& operand) {
    if (!expressions.scope().observed()) {
        operand.node = expressions.scope().graph().constant(is_limit(declared) ? not_a_number : 1);
    }
    if (!is_limit(declared)) {
        given.values.reset();
    }
}

/// Compiles one level of a nest of distributions into `whole`, whose text it appends to. It makes those
/// inside, but not the level's own. `lined_up`, unless it is empty, holds the operands to use.
Given compile_level(Expressions& expressions, const Syntax& syntax, const std::optional<Shape>& subject,
                    Recipe& recipe, DistributionCall& whole, std::span<const Compiled> lined_up);

Given compile_call(Expressions& expressions, const Syntax& syntax, const std::optional<Shape>& subject,
                   Recipe& recipe, DistributionCall& whole, std::span<const Compiled> lined_up) {
    if (syntax.kind != Syntax::Kind::call) {
        const bool bare =
            syntax.kind == Syntax::Kind::name && expressions.registry().has("distribution", syntax.text);
        throw InputError(syntax.position, "expected a distribution and its arguments",
                         bare ? "write " + syntax.text + "(...)"
                              : "a value that is computed from others goes under `let`");
    }
    const auto& declaration = std::get<DistributionDeclaration>(
        expressions.registry().find("distribution", syntax.text, syntax.position));
    recipe = {&declaration, {.subject = subject, .is_prior = whole.is_prior}, {}, syntax.position};
    if (declaration.reads_times && subject && subject->rank() > 0) {
        recipe.call.times =
            placing(syntax.position, [&] { return times_along(expressions.scope(), subject->axes.back()); });
    }
    whole.text += syntax.text + "(";
    for (const auto& [declared, written] : match_arguments(syntax, declaration.arguments)) {
        whole.text += (recipe.call.arguments.empty() ? "" : ", ") + declared->name + "=";
        const std::size_t first = whole.operands.size();
        const bool taken_whole = declared->rank == Argument::any_rank;
        Given given;
        if (declared->kind == Argument::Kind::distribution) {
            given = compile_level(expressions, *written, taken_whole ? std::nullopt : subject,
                                  recipe.inner.emplace_back(), whole, lined_up);
            given.name = declared->name;
            given.distribution = make_one(recipe.inner.back(), recipe.inner.back().call);
            if (taken_whole) {
                std::fill(whole.ranks.begin() + static_cast<std::ptrdiff_t>(first), whole.ranks.end(),
                          Argument::any_rank);
            }
        } else if (declared->kind == Argument::Kind::kernel) {
            given = expressions.argument(syntax.text, *declared, *written, whole.operands);
            whole.text += given.text;
            whole.ranks.resize(whole.operands.size(), Argument::any_rank);
        } else {
            given = expressions.argument(syntax.text, *declared, *written, whole.operands);
            whole.text += written->written;
            if (whole.operands.size() > first) {
                if (!lined_up.empty() && (!declared->of_observation || expressions.scope().observed())) {
                    expressions.bind(given, whole.operands.back() = lined_up[first]);
                }
                require_rank(syntax.text, *declared, whole.operands.back());
                if (given.values) {
                    expressions.bind(given, whole.operands.back() =
                                                with_stand_ins(expressions.scope(), whole.operands.back()));
                }
                if (!is_limit(*declared)) {
                    expressions.scope().require_complete(whole.operands.back());
                }
                require_range(syntax.text, *declared, given, whole.operands.back());
                if (is_limit(*declared) || is_weight(*declared)) {
                    settle_observation(expressions, *declared, given, whole.operands.back());
                }
                whole.ranks.push_back(std::min(declared->rank, static_cast<int>(given.shape.rank())));
            }
        }
        given.rank = declared->rank;
        recipe.call.arguments.push_back(std::move(given));
    }
    whole.text += ")";
    return {.callee = syntax.text, .inner = recipe.call.arguments, .position = syntax.position};
}

Given compile_level(Expressions& expressions, const Syntax& syntax, const std::optional<Shape>& subject,
                    Recipe& recipe, DistributionCall& whole, std::span<const Compiled> lined_up) {
    return naming_calls(syntax,
                        [&] { return compile_call(expressions, syntax, subject, recipe, whole, lined_up); });
}

/// Operands that run along the rows follow the subject's first axis, and those that one row takes whole
/// follow the first axis of a row. Without a subject they follow the first of their kind that has labels.
/// Gives nothing if all stay as they are.
std::vector<Compiled> line_up_operands(Pairing pairing, const DistributionCall& call,
                                       const std::optional<Shape>& subject, const Column* along) {
    const std::size_t event_rank = call.given.distribution->event().rank();
    const bool tied = !call.is_prior && call.ties_rows();
    const auto by_row = [&](std::size_t operand) {
        return call.rows_of(operand).rank() > 0 || (tied && call.ranks[operand] == Argument::any_rank);
    };
    Compiled rows;
    Compiled event;
    if (subject && subject->rank() >= event_rank) {
        const auto split = subject->axes.end() - static_cast<std::ptrdiff_t>(event_rank);
        rows = {.shape = {{subject->axes.begin(), split}}, .along = along};
        event = {.shape = {{split, subject->axes.end()}}, .along = rows.shape.rank() == 0 ? along : nullptr};
    }
    for (std::size_t operand = call.operands.size(); !subject && operand-- > 0;) {
        if (is_by_label(call.operands[operand]) && (by_row(operand) || event_rank > 0)) {
            (by_row(operand) ? rows : event) = call.operands[operand];
        }
    }
    std::vector<Compiled> operands = call.operands;
    bool moved = false;
    for (std::size_t operand = 0; operand < operands.size(); ++operand) {
        const Compiled& anchor = by_row(operand) && rows.shape.rank() > 0 ? rows : event;
        if (!pairing.line_up(operands[operand], anchor,
                             call.is_prior ? Pairing::Needed::unseen : Pairing::Needed::given)) {
            continue;
        }
        if (const Compiled& old = call.operands[operand]; call.ranks[operand] == 2) {
            throw unordered_square(old, *(is_by_label(old) ? old : anchor).shape.axes[0].levels);
        }
        moved = true;
    }
    return moved ? operands : std::vector<Compiled>();
}

} // namespace

std::shared_ptr<const Distribution> Recipe::make() const {
    Call fresh = call;
    auto next = inner.begin();
    for (Given& argument : fresh.arguments) {
        if (argument.distribution) {
            argument.distribution = (next++)->make();
        }
    }
    return make_one(*this, fresh);
}

bool Recipe::any(const std::function<bool(const DistributionDeclaration&)>& test) const {
    return declaration != nullptr &&
           (test(*declaration) ||
            std::any_of(inner.begin(), inner.end(), [&](const Recipe& recipe) { return recipe.any(test); }));
}

bool Recipe::takes(DistributionDeclaration::Labels labels) const {
    return any([&](const DistributionDeclaration& one) { return one.labels == labels; });
}

bool DistributionCall::knows_its_rows() const {
    return std::ranges::equal(ranks, operands, [](int rank, const Compiled& operand) {
        return rank != Argument::any_rank || operand.shape.rank() == 0;
    });
}

Shape DistributionCall::rows_of(std::size_t operand) const {
    Shape shape = operands[operand].shape;
    shape.axes.resize(ranks[operand] == Argument::any_rank ? 0 : shape.rank() - ranks[operand]);
    return shape;
}

std::vector<std::size_t> DistributionCall::row_widths(std::size_t rows) const {
    std::vector<std::size_t> widths(operands.size());
    for (std::size_t operand = 0; operand < widths.size(); ++operand) {
        widths[operand] = rows_of(operand).rank() > 0 ? operands[operand].shape.size() / rows : 0;
    }
    return widths;
}

DistributionCall compile_arguments(Expressions& expressions, const Syntax& syntax,
                                   const std::optional<Shape>& subject, bool is_prior,
                                   std::size_t first_operand) {
    DistributionCall call = empty_call(is_prior, first_operand);
    call.given = compile_level(expressions, syntax, subject, call.recipe, call, {});
    return call;
}

DistributionCall compile_with_operands(Expressions& expressions, const Syntax& syntax,
                                       const std::optional<Shape>& subject, bool is_prior,
                                       std::span<const Compiled> operands, std::size_t first_operand) {
    DistributionCall call = empty_call(is_prior, first_operand);
    call.given = compile_level(expressions, syntax, subject, call.recipe, call, operands);
    call.given.distribution = make_one(call.recipe, call.recipe.call);
    return call;
}

DistributionCall compile_distribution(Expressions& expressions, const Syntax& syntax,
                                      const std::optional<Shape>& subject, bool is_prior, const Column* along,
                                      std::size_t first_operand) {
    DistributionCall call = compile_with_operands(expressions, syntax, subject, is_prior, {}, first_operand);
    // Only the distribution can tell which axes are its rows.
    if (const auto operands = line_up_operands(expressions.pairing(), call, subject, along);
        !operands.empty()) {
        call = compile_with_operands(expressions, syntax, subject, is_prior, operands, first_operand);
    }
    return call;
}

Shape match_rows(const DistributionCall& call, const Compiled* subject) {
    Shape rows;
    if (subject != nullptr) {
        const Shape event = call.given.distribution->event();
        const std::vector<Axis>& axes = subject->shape.axes;
        const auto split = axes.end() - static_cast<std::ptrdiff_t>(std::min(event.rank(), axes.size()));
        rows.axes.assign(axes.begin(), split);
        if (axes.size() < event.rank() || !combine({{split, axes.end()}}, event)) {
            throw InputError(call.given.position,
                             fmt::format("{} gives {} at a time, which does not match {}", call.given.callee,
                                         event.describe(), subject->describe()));
        }
    }
    const Compiled* widest = subject;
    for (std::size_t index = 0; index < call.operands.size(); ++index) {
        const Compiled& operand = call.operands[index];
        const auto shape = combine(rows, call.rows_of(index));
        if (!shape || (subject != nullptr && shape->rank() > rows.rank())) {
            const InputError error = mismatch(*widest, operand, operand.position);
            throw shape
                ? InputError(error.position(), error.what(), "an argument has one value, or one for each row")
                : error;
        }
        widest = shape->rank() > rows.rank() ? &operand : widest;
        rows = *shape;
    }
    return rows;
}

void check_data(const Graph& graph, const DistributionCall& call, const Compiled* outcome, std::size_t rows) {
    const auto known = [&](const Compiled* value) {
        return value != nullptr && graph[value->node].fixed() ? Operand{*graph[value->node].values}
                                                              : Operand{};
    };
    const auto operands = mapped(call.operands, [&](const Compiled& operand) { return known(&operand); });
    const auto bad = in_plugin(call.given.callee, call.given.position, [&] {
        return call.given.distribution->check({rows, known(outcome), operands});
    });
    if (!bad) {
        return;
    }
    const Compiled* value = bad->operand ? &call.operands.at(*bad->operand) : outcome;
    const std::span<const double> numbers = known(value).values;
    if (numbers.empty()) {
        throw InputError(call.given.position,
                         fmt::format("for {}, the values must be {}", call.given.callee, bad->rule));
    }
    if (!bad->element) {
        throw InputError(value->position, fmt::format("for {}, {} must be {}", call.given.callee,
                                                      value->describe(), bad->rule));
    }
    const std::size_t element = std::min(*bad->element, numbers.size() - 1);
    std::string hint;
    using Labels = DistributionDeclaration::Labels;
    if (value == outcome && value->column != nullptr && !value->levels &&
        (call.recipe.takes(Labels::ordered) || call.recipe.takes(Labels::unordered))) {
        constexpr std::size_t most_shown = 12;
        std::vector<std::string> labels = value->column->coding().levels->labels;
        if (labels.size() > most_shown) {
            labels.resize(most_shown);
            labels.back() = "...";
        }
        hint = fmt::format(
            "if its numbers name the categories, list them all with the data file: `levels: {{{}: [{}]}}`",
            value->column->name, fmt::join(labels, ", "));
    }
    throw InputError(value->position,
                     fmt::format("{} is {}, but for {} it must be {}", value->describe(element),
                                 number_text(numbers[element]), call.given.callee, bad->rule),
                     hint);
}

} // namespace credence
