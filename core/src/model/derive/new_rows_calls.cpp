// The part of NewRows that decides which calls keep their fitted results.

#include "model/derive/new_rows.hpp"
#include "model/derive/tied_rows.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace credence {

/// A group that was never seen has no fitted reduction, so it takes that of its own new rows.
Compiled NewRows::reduction(const FrozenCall& frozen) {
    const Compiled& fitted = frozen.result();
    const Syntax& call = frozen.syntax();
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

/// Nothing if the call can be computed on the new rows alone.
std::optional<Compiled> NewRows::over_tied_rows(const FrozenCall& frozen, const FunctionCall& fresh) {
    const Syntax& call = frozen.syntax();
    std::vector<bool> by_row;
    bool by_label = false;
    for (std::size_t input = 0; input < fresh.inputs.size(); ++input) {
        const Compiled& value = fresh.inputs[input];
        by_row.push_back(
            is_new(value) &&
            (value.stands_for || columns_.along_rows({.shape = frozen.call().inputs[input].shape})));
        by_label = by_label || value.stands_for;
    }
    if (frozen.result().levels || !ties_rows(graph_, frozen, by_row)) {
        return std::nullopt;
    }
    const RowMatch match = by_label ? RowMatch() : match_with_fitted(call, fitted_, columns_);
    if (match.continues) {
        return std::nullopt;
    }
    if (match.fitted_rows.empty()) {
        throw InputError(
            call.position,
            fmt::format("{} ties each row to the others, so it has no value at these new rows alone",
                        call.text),
            fmt::format("give all the fitted rows first, in their order; or apply it by label, as in "
                        "{0}(e)[t] in place of {0}(e[t])",
                        call.text));
    }
    Compiled value = take_rows(graph_, frozen.result(), match.fitted_rows);
    value.along = columns_.rows();
    return value;
}

/// A product that sums over the rows is a reduction.
std::optional<Compiled> NewRows::intercept(const Syntax& call) {
    if (call.kind == Syntax::Kind::call || is_frozen(call)) {
        return Simulating::intercept(call);
    }
    const auto by_row = [&](const Compiled& value) {
        return value.along != nullptr && columns_.along_rows(*value.along);
    };
    if (call.kind == Syntax::Kind::index) {
        // One row's data, such as a baseline x[1], stays as it was fitted.
        const Compiled target = fitted_.expressions().compile(call.children[0]);
        if (!summaries().is_in_equation(call.position) || !by_row(target) || is_by_label(target) ||
            !graph_[target.node].fixed()) {
            return std::nullopt;
        }
        const Compiled value = fitted_.expressions().compile(call);
        return value.shape.rank() == 0 ? std::optional(value) : std::nullopt;
    }
    const Compiled left = fitted_.expressions().compile(call.children[0]);
    const Compiled right = fitted_.expressions().compile(call.children[1]);
    const bool reduces =
        left.shape.rank() == 1 ? by_row(left) || by_row(right) : by_row(right) && !by_row(left);
    if (!reduces || summaries().computes_anew(call)) {
        return std::nullopt;
    }
    // A square matrix of parameters gives each row a value that depends on the others.
    Compiled value = fitted_.expressions().compile(call);
    return by_row(value) ? std::nullopt : std::optional(value);
}

std::optional<Compiled> NewRows::instead_of(const FrozenCall& frozen, const FunctionCall& fresh) {
    const Syntax& call = frozen.syntax();
    const auto extended = std::ranges::find_if(fresh.inputs, [&](const Compiled& input) {
        return input.shape.rank() > 0 && columns_.is_extended(input.shape.axes[0]);
    });
    if (frozen.is_reduction()) {
        // A summary of the fitted groups' parameters alone does not take in a group that is new.
        return extended != fresh.inputs.end() && !summaries().reads_data(call)
                   ? std::optional(frozen.result())
                   : std::nullopt;
    }
    if (fresh.declaration.make_for_new_rows) {
        return std::nullopt;
    }
    if (extended != fresh.inputs.end() && extended->shape.rank() == 1 && frozen.result().shape.rank() == 1) {
        const Levels& levels = *extended->shape.axes[0].levels;
        throw InputError(call.position,
                         fmt::format("the {} '{}' is new, and {} ties each one to the others", levels.column,
                                     levels.labels.back(), call.text),
                         "list the group under the data's `levels`, and fit again");
    }
    return over_tied_rows(frozen, fresh);
}

} // namespace credence
