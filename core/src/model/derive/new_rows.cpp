#include "model/derive/new_rows.hpp"

#include "model/compile/drawn_outcome.hpp"
#include "model/compile/imputation.hpp"
#include "model/derive/extension.hpp"
#include "model/indexed/ranges.hpp"
#include "model/series/lacking.hpp"

#include <credence/abilities.hpp>

#include <credence/series.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace credence {

Indices places_within(const Shape& inner, const Shape& outer) {
    Indices places = all_indices(inner.size());
    for (std::uint32_t& place : places) {
        std::size_t rest = std::exchange(place, 0);
        for (std::size_t axis = inner.rank(), stride = 1; axis-- > 0; stride *= outer.axes[axis].size) {
            place += rest % inner.axes[axis].size * stride;
            rest /= inner.axes[axis].size;
        }
    }
    return places;
}

void NewRows::ask(const std::string& name) {
    Derived::ask(name);
    std::erase_if(known_, [&](const auto& entry) { return summaries().is_free(entry.first); });
}

bool NewRows::counts_rows(const std::string& name) {
    const auto found = fitted_.lengths().find(name);
    return found != fitted_.lengths().end() && fitted_.is_data(name) && columns_.along_rows(*found->second);
}

Compiled NewRows::resolve(const std::string& name, const Position& position) {
    // The number of rows is like length(x): an equation keeps the fitted one.
    if (counts_rows(name) && summaries().is_in_equation(position)) {
        return fitted_.look_up(name, position);
    }
    if (counts_rows(name) && columns_.given(name) == nullptr) {
        return {graph_.constant(static_cast<double>(columns_.row_count()))};
    }
    for (const Inversion& inversion : inversions_) {
        if (inversion.total() != nullptr && totals_open_ == 0 && columns_.given(inversion.let()) != nullptr &&
            (name == inversion.let() || inversion.decides(name))) {
            warnings_.insert(
                fmt::format("other lines use '{}' and '{}' as the new rows give them, not as they are "
                            "predicted; to have them drawn, name the trials under `let`, and give only that",
                            inversion.let(), fmt::join(inversion.columns(), "', '")));
        }
    }
    const auto found = known_.find(name);
    return found != known_.end() ? found->second : known_.emplace(name, define(name, position)).first->second;
}

/// An outcome that serves as a predictor is drawn if the new rows lack it. A column that they lack follows
/// the draw of an outcome that is a `let` of it.
Compiled NewRows::define(const std::string& name, const Position& position) {
    if (drawn_line(name) != nullptr && being_drawn_.insert(name).second) {
        Compiled value = compile_body(name, expressions_);
        being_drawn_.erase(name);
        return value;
    }
    if (const Definition* outcome = fitted_.outcome(name)) {
        const std::optional<Compiled> given = given_outcome(name, position);
        if (given && (!given->gaps || !fitted_.imputed().contains(name) || being_drawn_.contains(name) ||
                      given->open_gaps()[0].column->source->drops_missing)) {
            return *given;
        }
        const Equation& fitted = outcome->equation;
        if (fitted.call.given.distribution && being_drawn_.insert(name).second) {
            const Compiled drawn = add_drawn({unobserved(*outcome)});
            being_drawn_.erase(name);
            if (given) {
                return with_gaps_filled(*this, fitted, *given, drawn);
            }
            require_whole_predictor(fitted);
            drawn_outcomes_.insert(name);
            warnings_.insert(
                fmt::format("the new rows lack '{}', so it is drawn from its own equation", name));
            return as_predictor(graph_, fitted, fitted_.look_up(name, position), drawn);
        }
    }
    for (const Inversion& inversion : inversions_) {
        if (continuation_.lacking.contains(inversion.let()) && fitted_.is_let(inversion.let()) &&
            inversion.decides(name)) {
            if (!inversion.reaches(name)) {
                throw inversion.refusal(name);
            }
            return inversion.solve(name, look_up(inversion.let(), position), expressions_);
        }
    }
    const auto carrier = std::ranges::find_if(inversions_, [&](const Inversion& inversion) {
        return inversion.reaches(name) && !being_read_.contains(inversion.let()) &&
               !being_drawn_.contains(inversion.let());
    });
    try {
        return given_or_written(name, position);
    } catch (const LackingColumn&) {
        if (carrier == inversions_.end()) {
            throw;
        }
    }
    if (carrier->total() == nullptr) {
        return carrier->solve(name, look_up(carrier->let(), position), expressions_);
    }
    being_read_.insert(carrier->let());
    const Compiled total = new_total(*carrier);
    being_read_.erase(carrier->let());
    return carrier->solve(name, total, expressions_);
}

/// The new rows may give a `let` that is an outcome, or an outcome's total, in place of its columns.
Compiled NewRows::given_or_written(const std::string& name, const Position& position) {
    const auto is_its = [&](const Inversion& inversion) {
        return (inversion.total() != nullptr ? inversion.total()->written : inversion.let()) == name;
    };
    const auto is_lacking = [&](const std::string& used) {
        const Column* column = fitted_.is_data(used) ? fitted_.columns()->found(used) : nullptr;
        return column != nullptr && columns_.along_rows(*column) && columns_.given(used) == nullptr;
    };
    if (std::ranges::none_of(inversions_, is_its) || columns_.given(name) == nullptr ||
        std::ranges::none_of(fitted_.names_used(name), is_lacking)) {
        return as_written(name, position);
    }
    const Compiled old = fitted_.look_up(name, position).as_observed();
    Column column{.name = name, .shape = old.shape, .levels = old.levels};
    column.numbers = old.levels ? nullptr : graph_[old.node].values;
    column.labels.resize(old.levels ? old.shape.size() : 0);
    return compile_column(graph_, *columns_.find(column));
}

Compiled NewRows::new_total(const Inversion& inversion) {
    ++totals_open_;
    try {
        Compiled total = expressions_.numbers(*inversion.total());
        --totals_open_;
        return total;
    } catch (const LackingColumn& error) {
        --totals_open_;
        throw LackingColumn(
            error.position(), error.what(),
            fmt::format(
                "a row's number of trials is {0}, and only that total counts for predicting '{1}': for 40 "
                "trials, give `{1}: 0, {2}: 40`",
                inversion.total()->written, inversion.let(), *inversion.columns().begin()));
    }
}

std::optional<Compiled> NewRows::held(const Syntax& argument) {
    const auto found = std::ranges::find_if(inversions_, [&](const Inversion& inversion) {
        return inversion.total() != nullptr && inversion.total()->written == argument.written;
    });
    return found != inversions_.end() ? std::optional(new_total(*found)) : std::nullopt;
}

std::optional<Compiled> NewRows::given_outcome(const std::string& outcome, const Position& position) {
    if (continuation_.lacking.contains(outcome) && fitted_.is_let(outcome)) {
        return std::nullopt;
    }
    const bool outermost = being_read_.insert(outcome).second;
    std::optional<Compiled> given;
    try {
        given = given_or_written(outcome, position);
    } catch (const LackingColumn&) {
        // It is there to be predicted.
    }
    if (outermost) {
        being_read_.erase(outcome);
    }
    // What it is made from may have been drawn through it.
    return given && drawn_outcomes_.contains(outcome) ? std::nullopt : given;
}

Compiled NewRows::data(const Compiled& fitted) {
    const Column* column = fitted.along != nullptr ? fitted.along : fitted.as_observed().column;
    column = column != nullptr ? columns_.find(*column) : nullptr;
    return column != nullptr ? compile_column(graph_, *column) : fitted;
}

bool NewRows::is_per_row(const Definition& definition) {
    const Shape& shape = definition.value->shape;
    const DistributionCall& call = definition.equation.call;
    if (const bool continues = history_ > 0 && call.given.distribution->as<Continuable>() != nullptr;
        shape.rank() <= (continues ? 0 : call.given.distribution->event().rank()) || shape.axes[0].levels) {
        return false;
    }
    if (history_ > 0 && shape.axes[0].size == history_) {
        return true;
    }
    for (std::size_t operand = 0; operand < call.operands.size(); ++operand) {
        const Column* along = call.operands[operand].along;
        if (along != nullptr && columns_.along_rows(*along) && call.rows_of(operand).rank() > 0) {
            return true;
        }
    }
    return !definition.dimensions.empty() && definition.dimensions[0].kind == Syntax::Kind::name &&
           (columns_.given(definition.dimensions[0].text) != nullptr ||
            counts_rows(definition.dimensions[0].text)) &&
           columns_.along_rows({.shape = shape});
}

/// A function's values at new inputs are as uncertain as any parameter, so they are not noise.
Compiled NewRows::process(const Definition& definition) {
    const Compiled& old = *definition.value;
    DistributionCall call = compile_arguments(expressions_, definition.body, std::nullopt, true);
    if (has_same_operands(graph_, call, definition.equation.call)) {
        Compiled same = old;
        const bool has_new_inputs =
            std::ranges::any_of(call.operands, [&](const Compiled& operand) { return is_new(operand); });
        same.along = has_new_inputs && !is_by_label(old) ? columns_.rows() : old.along;
        return same;
    }
    extend(call, definition.equation, warnings_);
    Compiled subject{.shape = call.given.distribution->event(), .position = old.position, .name = old.name};
    subject.along = subject.shape.rank() > 0 && !subject.shape.axes[0].levels ? columns_.rows() : nullptr;
    subject.stands_for = subject.along != nullptr && is_by_label(old) ? old.shape.axes[0].levels : nullptr;
    return add_drawn({{Term::Role::prior, subject, true, std::move(call)}, false});
}

Compiled NewRows::parameter(const Definition& definition) {
    if (is_extensible(definition.equation)) {
        return process(definition);
    }
    if (is_pooled(definition.name)) {
        return pooled(definition);
    }
    const Compiled& old = *definition.value;
    const bool per_row = is_per_row(definition);
    Shape shape = columns_.extended(old.shape);
    if (per_row) {
        shape.axes[0].size = columns_.row_count();
    } else if (shape.size() == old.shape.size()) {
        return old;
    }
    if (per_row && history_ == 0) {
        warnings_.insert(
            fmt::format("'{}' has one value for each row, so it is drawn anew for the new rows", old.name));
    } else if (definition.equation.call.given.distribution->as<Continuable>() != nullptr) {
        return continue_prior(definition, shape);
    }
    const std::size_t row_rank = shape.rank() - definition.equation.call.given.distribution->event().rank();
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
    Drawn drawn{
        compile_prior(
            *this, {.position = old.position, .name = old.name, .along = per_row ? columns_.rows() : nullptr},
            shape, definition.body, 0),
        per_row};
    if (!per_row || history_ > 0) {
        drawn.known = places_within(old.shape, shape);
        drawn.inputs = {definition.equation.subject.node};
    }
    return as_used(graph_, add_drawn(std::move(drawn)));
}

Equation NewRows::unobserved(const Definition& outcome) {
    const Equation& old = outcome.equation;
    const Syntax& syntax = outcome.body;
    if (!old.call.given.distribution || !old.has_node) {
        throw InputError(syntax.position,
                         fmt::format("'{}' can't be predicted at new rows: {} has only a density",
                                     outcome.name, syntax.text));
    }
    Compiled subject{.shape = columns_.extended(old.subject.shape),
                     .position = old.subject.position,
                     .name = outcome.name};
    const bool has_rows = subject.shape.rank() > old.call.given.distribution->event().rank();
    if (has_rows && !subject.shape.axes[0].levels) {
        subject.shape.axes[0].size = columns_.row_count();
    } else if (has_rows && is_range(*subject.shape.axes[0].levels) && !is_extensible(old)) {
        const Shape rows = match_rows(compile_distribution(expressions_, syntax, std::nullopt), nullptr);
        std::ranges::copy(rows.axes, subject.shape.axes.begin());
    }
    DistributionCall call = is_extensible(old)
                                ? compile_arguments(expressions_, syntax, subject.shape, false)
                                : compile_distribution(expressions_, syntax, subject.shape, false,
                                                       has_rows ? columns_.rows() : old.subject.along);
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
    Equation equation{Term::Role::likelihood, subject, true, std::move(call), rows};
    condition_on_first_rows(*this, equation);
    return equation;
}

Equation NewRows::likelihood(const Definition& outcome) {
    const Equation& old = outcome.equation;
    std::optional<Compiled> given =
        old.has_node ? given_outcome(outcome.name, old.subject.position) : std::nullopt;
    const auto is_given = [&] {
        // Numbers that only the fit took as labels would be counted among the new rows alone.
        const bool recoded = given && old.subject.levels && !given->levels &&
                             (given->column == nullptr || !given->column->order_is_given);
        return given && !recoded && graph_[given->node].fixed() &&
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
        given->name = outcome.name;
        given->position = old.subject.position;
    }
    Equation equation = is_given() ? compile_likelihood(*this, *given, outcome.body) : unobserved(outcome);
    for (std::size_t operand = 0; operand < equation.call.operands.size(); ++operand) {
        if (equation.call.rows_of(operand).rank() > 0) {
            pair_up(equation.subject, equation.call.operands[operand]);
        }
    }
    return equation;
}

std::optional<Compiled> NewRows::row_labels(const Levels& levels, const Compiled& by_row) {
    if (!is_new(by_row)) {
        return fitted_.row_labels(levels, by_row);
    }
    const std::optional<Syntax> labels = fitted_.paired_by(levels);
    return labels ? std::optional(expressions_.compile(*labels)) : std::nullopt;
}

void NewRows::reads_other_rows(const Compiled& value) {
    warnings_.insert(
        fmt::format("each row reads {} at other rows, and those are the new ones alone; to continue "
                    "the fitted rows, give them first",
                    value.name.empty() ? "a value" : "'" + value.name + "'"));
}

void NewRows::pair_up(const Compiled& left, const Compiled& right) {
    const Compiled& other = columns_.is_new(left.along) ? right : left;
    if (columns_.is_new(left.along) != columns_.is_new(right.along) && left.shape.rank() == 1 &&
        right.shape.rank() == 1 && !graph_[other.node].fixed()) {
        if (continuation_.forecasts) {
            throw InputError(other.position,
                             fmt::format("{} has no values for the future rows", other.describe()),
                             "index it by the times, as in level[year]");
        }
        warnings_.insert(fmt::format(
            "{} is paired with the new rows by position, so each is taken for the fitted row of its number; "
            "to predict other units, index it by a column of labels",
            other.describe()));
    }
}

} // namespace credence
