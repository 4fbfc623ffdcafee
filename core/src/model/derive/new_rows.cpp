#include "model/derive/new_rows.hpp"

#include "model/derive/extension.hpp"
#include "model/derive/frozen_call.hpp"

#include <credence/abilities.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace credence {
namespace {

/// For each element of `inner`, its place in `outer`, whose axes are as long or longer.
Indices places_within(const Shape& inner, const Shape& outer) {
    Indices places = all_indices(inner.size());
    for (std::uint32_t& place : places) {
        if (inner.rank() == 2) {
            place = place / inner.axes[1].size * outer.axes[1].size + place % inner.axes[1].size;
        }
    }
    return places;
}

} // namespace

NewRows::NewRows(Graph& graph, Definitions& fitted, std::size_t parameter_count,
                 const std::map<std::string, std::pair<Equation, Syntax>>& likelihoods, NewColumns& columns,
                 const std::filesystem::path& folder)
    : graph_(graph), fitted_(fitted), parameter_count_(parameter_count), likelihoods_(likelihoods),
      columns_(columns), expressions_(graph, *this, fitted.expressions().registry(), folder) {}

Compiled NewRows::look_up(const std::string& name, const Position& position) {
    auto found = known_.find(name);
    if (found == known_.end()) {
        found = known_.emplace(name, define(name, position)).first;
    }
    Compiled value = found->second;
    value.name = name;
    value.position = position;
    return value;
}

/// An outcome that serves as a predictor is drawn if the new rows lack it.
Compiled NewRows::define(const std::string& name, const Position& position) {
    try {
        return as_written(name, position);
    } catch (const LackingColumn&) {
        const auto outcome = likelihoods_.find(name);
        if (outcome == likelihoods_.end() || outcome->second.first.subject.levels ||
            !outcome->second.first.call.given.distribution || !being_drawn_.insert(name).second) {
            throw;
        }
    }
    Compiled value = add_drawn({unobserved(name)});
    warnings_.insert(fmt::format("the new rows lack '{}', so it is drawn from its own equation", name));
    return value;
}

Compiled NewRows::as_written(const std::string& name, const Position& position) {
    Compiled old = fitted_.look_up(name, position);
    if (const Definitions::Definition* definition = fitted_.find(name)) {
        return definition->parameter ? parameter(*definition) : expressions_.compile(definition->body);
    }
    const Column* column = old.along != nullptr ? old.along : old.column;
    column = column != nullptr ? columns_.find(*column) : nullptr;
    return column != nullptr ? compile_column(graph_, *column) : old;
}

bool NewRows::is_per_row(const Definitions::Definition& definition) const {
    const Shape& shape = definition.value->shape;
    const DistributionCall& call = definition.prior.call;
    if (shape.rank() <= call.given.distribution->event().rank() || shape.axes[0].levels) {
        return false;
    }
    for (std::size_t operand = 0; operand < call.operands.size(); ++operand) {
        const Column* along = call.operands[operand].along;
        if (along != nullptr && columns_.along_rows(*along) && call.rows_of(operand).rank() > 0) {
            return true;
        }
    }
    return !definition.dimensions.empty() && definition.dimensions[0].kind == Syntax::Kind::name &&
           columns_.given(definition.dimensions[0].text) != nullptr && columns_.along_rows({.shape = shape});
}

/// A function's values at new inputs are as uncertain as any parameter, so they are not noise.
Compiled NewRows::process(const Definitions::Definition& definition) {
    const Compiled& old = *definition.value;
    DistributionCall call = compile_arguments(expressions_, definition.body, std::nullopt, true);
    if (has_same_operands(graph_, call, definition.prior.call)) {
        return old;
    }
    extend(call, definition.prior, warnings_);
    Compiled subject{.shape = call.given.distribution->event(), .position = old.position, .name = old.name};
    subject.along = subject.shape.rank() > 0 && !subject.shape.axes[0].levels ? columns_.rows() : nullptr;
    return add_drawn({{Term::Role::prior, subject, true, std::move(call)}, false});
}

Compiled NewRows::parameter(const Definitions::Definition& definition) {
    if (is_extensible(definition.prior)) {
        return process(definition);
    }
    const Compiled& old = *definition.value;
    const bool per_row = is_per_row(definition);
    Shape shape = columns_.extended(old.shape);
    if (per_row) {
        shape.axes[0].size = columns_.row_count();
        warnings_.insert(
            fmt::format("'{}' has one value for each row, so it is drawn anew for the new rows", old.name));
    } else if (shape.size() == old.shape.size()) {
        return old;
    }
    const std::size_t row_rank = shape.rank() - definition.prior.call.given.distribution->event().rank();
    for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
        if (shape.axes[axis].levels && columns_.is_extended(shape.axes[axis]) && axis >= row_rank) {
            throw InputError(old.position,
                             fmt::format("the {} '{}' is new, and '{}' can't be extended to it: its prior is "
                                         "one joint distribution of the fitted groups",
                                         shape.axes[axis].levels->column,
                                         shape.axes[axis].levels->labels.back(), old.name),
                             "list the group under the data's `levels`, and fit again");
        }
    }
    Drawn drawn{compile_prior(graph_, expressions_, {.position = old.position, .name = old.name}, shape,
                              definition.body, 0),
                per_row};
    if (per_row) {
        drawn.equation.subject.along = columns_.rows();
    } else {
        drawn.known = places_within(old.shape, shape);
        drawn.inputs = {old.node};
    }
    return add_drawn(std::move(drawn));
}

Compiled NewRows::add_drawn(Drawn drawn) {
    const DistributionCall& call = drawn.equation.call;
    Compiled& subject = drawn.equation.subject;
    if (call.given.distribution->as<Draw>() == nullptr) {
        throw InputError(
            call.given.position,
            fmt::format("the new rows need draws of '{}', and {} can't draw", subject.name, call.text),
            drawn.noise ? "" : "check the spelling of the groups, or give it a proper prior");
    }
    for (auto operand = call.operands.rbegin(); operand != call.operands.rend(); ++operand) {
        drawn.inputs.insert(drawn.inputs.begin(), operand->node);
    }
    subject.node = graph_.add({.operation = Operation::parameter,
                               .size = subject.shape.size(),
                               .parameter = parameter_count_ + drawn_.size()});
    return drawn_.emplace_back(std::move(drawn)).equation.subject;
}

Equation NewRows::unobserved(const std::string& outcome) {
    const auto& [old, syntax] = likelihoods_.at(outcome);
    if (!old.call.given.distribution || !old.has_node) {
        throw InputError(
            syntax.position,
            fmt::format("'{}' can't be predicted at new rows: {} has only a density", outcome, syntax.text));
    }
    Compiled subject{
        .shape = columns_.extended(old.subject.shape), .position = old.subject.position, .name = outcome};
    const bool has_rows = subject.shape.rank() > old.call.given.distribution->event().rank();
    if (has_rows && !subject.shape.axes[0].levels) {
        subject.shape.axes[0].size = columns_.row_count();
    }
    DistributionCall call = is_extensible(old) ? compile_arguments(expressions_, syntax, subject.shape, false)
                                               : compile_distribution(expressions_, syntax, subject.shape);
    if (is_extensible(old)) {
        extend(call, old, warnings_);
    }
    if (const Shape rows = match_rows(call, nullptr); !has_rows && rows.rank() > 0) {
        subject.shape.axes.insert(subject.shape.axes.begin(), rows.axes.begin(), rows.axes.end());
    }
    subject.along = subject.shape.rank() > 0 && !subject.shape.axes[0].levels ? columns_.rows() : nullptr;
    const std::size_t rows = match_rows(call, &subject).size();
    check_data(graph_, call, nullptr, rows);
    subject.node = graph_.constant(share(std::vector<double>(subject.shape.size(), not_a_number)));
    return {Term::Role::likelihood, subject, true, std::move(call), rows};
}

Equation NewRows::likelihood(const std::string& outcome) {
    const auto& [old, syntax] = likelihoods_.at(outcome);
    std::optional<Compiled> given;
    try {
        given = old.has_node ? std::optional(as_written(outcome, old.subject.position)) : std::nullopt;
    } catch (const LackingColumn&) {
        // It is there to be predicted.
    }
    const auto is_given = [&] {
        return given && graph_[given->node].fixed() &&
               (columns_.is_new(given->along) || columns_.is_new(given->column));
    };
    if (is_extensible(old)) {
        Equation equation = unobserved(outcome);
        if (is_given() && !given->levels && given->shape.size() == equation.subject.shape.size()) {
            equation.subject.node = given->node;
        }
        return equation;
    }
    if (is_given()) {
        given->name = outcome;
        given->position = old.subject.position;
    }
    Equation equation =
        is_given() ? compile_likelihood(graph_, expressions_, *given, syntax) : unobserved(outcome);
    for (std::size_t operand = 0; operand < equation.call.operands.size(); ++operand) {
        if (equation.call.rows_of(operand).rank() > 0) {
            pair_up(equation.subject, equation.call.operands[operand]);
        }
    }
    return equation;
}

void NewRows::pair_up(const Compiled& left, const Compiled& right) {
    const Compiled& other = columns_.is_new(left.along) ? right : left;
    if (columns_.is_new(left.along) != columns_.is_new(right.along) && left.shape.rank() == 1 &&
        right.shape.rank() == 1 && !graph_[other.node].fixed()) {
        warnings_.insert(fmt::format(
            "{} is paired with the new rows by position, so each is taken for the fitted row of its number; "
            "to predict other units, index it by a column of labels",
            other.describe()));
    }
}

/// A group that was never seen has no fitted reduction, so it takes that of its own new rows.
Compiled NewRows::with_unseen_groups(const Compiled& fitted, const Syntax& call) {
    const Shape shape = columns_.extended(fitted.shape);
    if (shape.size() == fitted.shape.size()) {
        return fitted;
    }
    const Compiled own = expressions_.finish_call(expressions_.prepare_call(call));
    Indices places = all_indices(fitted.shape.size());
    for (std::size_t level = places.size(); level < shape.size(); ++level) {
        std::size_t place = 0;
        while (shape.rank() == 1 && place < own.shape.size() &&
               own.shape.axes[0].label(place) != shape.axes[0].label(level)) {
            ++place;
        }
        if (shape.rank() != 1 || place == own.shape.size()) {
            throw InputError(call.position,
                             fmt::format("{} has no value for a group that is new", call.text));
        }
        places.push_back(fitted.shape.size() + place);
    }
    return {graph_.gather(graph_.collect({fitted.node, own.node}), std::move(places)), shape, call.position};
}

std::optional<Compiled> NewRows::intercept(const Syntax& call) {
    const FrozenCall frozen(fitted_.expressions(), call);
    if (frozen.is_elementwise()) {
        return std::nullopt;
    }
    if (frozen.is_reduction()) {
        return with_unseen_groups(frozen.result(), call);
    }
    const FunctionCall fresh = expressions_.prepare_call(call);
    for (const Compiled& input : fresh.inputs) {
        if (fresh.declaration.make_for_new_rows || input.shape.rank() != 1 ||
            frozen.result().shape.rank() != 1) {
            continue;
        }
        if (columns_.is_new(input.along) && !frozen.result().levels) {
            warnings_.insert(
                fmt::format("{} sees only the new rows, so it starts afresh; if a row's value depends "
                            "on the rows before it, give those too",
                            call.text));
        }
        if (columns_.is_extended(input.shape.axes[0])) {
            const Levels& levels = *input.shape.axes[0].levels;
            throw InputError(call.position,
                             fmt::format("the {} '{}' is new, and {} ties each one to the others",
                                         levels.column, levels.labels.back(), call.text),
                             "list the group under the data's `levels`, and fit again");
        }
    }
    return frozen.repeat(expressions_, fresh);
}

} // namespace credence
