#include "model/compile/indexing.hpp"

#include "model/compile/definitions.hpp"
#include "model/compile/scope.hpp"
#include "model/discrete/pick.hpp"
#include "model/indexed/ranges.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace credence {
namespace {

/// Places along one axis, and the shape that they give the result.
struct Selection {
    Indices places;
    Shape shape;
    /// Two such selections of one length pair up, and give one value per row.
    bool pairs = false;
    const Column* along = nullptr;
};

InputError no_such_label(const Compiled& target, const Axis& axis, const Compiled& index, std::size_t element,
                         const std::string& label) {
    const std::string name = target.name.empty() ? "this" : "'" + target.name + "'";
    const std::string from = index.shape.rank() > 0 ? ", which is " + index.describe(element) : "";
    std::string hint =
        axis.levels && !is_range(*axis.levels)
            ? suggest(label, axis.levels->labels)
            : fmt::format("its labels run from {} to {}", axis.label(0), axis.label(axis.size - 1));
    if (!axis.levels && index.column != nullptr && index.shape.rank() == 1) {
        hint += fmt::format("; for one element per value of the column, declare it as {}[{}]", target.name,
                            index.name);
    }
    return {index.position, fmt::format("{} has no element labelled '{}'{}", name, label, from), hint};
}

/// What was fitted by label has the values of the new rows' own labels already, and no others.
Selection select_own_rows(Graph& graph, const Compiled& target, const Subscript& subscript) {
    const std::size_t rows = target.shape.axes[0].size;
    const std::string& column = target.stands_for->column;
    if (!subscript.labels || subscript.labels->along == nullptr || subscript.labels->shape.size() != rows ||
        as_labels(graph, *subscript.labels).levels->column != column) {
        throw InputError(
            subscript.position,
            fmt::format("{} is known only at the new rows here, so its index must be '{}'", target.describe(),
                        column),
            fmt::format("give its table `key: {}`, so that the fitted labels keep their values", column));
    }
    return {all_indices(rows), Shape::vector(rows), true, subscript.labels->along};
}

Selection select(Scope& scope, const Compiled& target, const Axis& axis, const Subscript& subscript) {
    if (target.stands_for && &axis == target.shape.axes.data() &&
        (subscript.labels || subscript.first || subscript.last)) {
        return select_own_rows(scope.graph(), target, subscript);
    }
    if (subscript.labels) {
        const Compiled& labels = *subscript.labels;
        return {find_places(scope, target, axis, labels, subscript.absent), labels.shape,
                labels.shape.rank() > 0, labels.along};
    }
    if (!subscript.first && !subscript.last) {
        return {all_indices(axis.size),
                {{axis}},
                false,
                &axis == target.shape.axes.data() ? target.along : nullptr};
    }
    const auto end = [&](const std::optional<Compiled>& given, std::size_t otherwise) {
        if (given && given->shape.rank() > 0) {
            throw InputError(given->position, "the end of a range is one label, not " + given->describe());
        }
        return given ? find_places(scope, target, axis, *given)[0] : otherwise;
    };
    const std::size_t first = end(subscript.first, 0);
    const std::size_t last = end(subscript.last, axis.size - 1);
    if (last < first) {
        throw InputError(subscript.position, fmt::format("the range from {} to {} is empty",
                                                         axis.label(first), axis.label(last)));
    }
    Indices places = all_indices(last + 1);
    places.erase(places.begin(), places.begin() + static_cast<std::ptrdiff_t>(first));
    return {places, Shape::vector(places.size())};
}

/// The elements that one selection along each axis takes. Those that pair share their axes, which stand where
/// the first of them does.
Selection cross(std::span<const Selection> selections, const Shape& target, const Position& position) {
    Selection result;
    std::vector<Selection> factors;
    std::optional<std::size_t> paired;
    for (std::size_t axis = 0, stride = target.size(); axis < selections.size(); ++axis) {
        Selection own = selections[axis];
        stride /= target.axes[axis].size;
        std::ranges::for_each(own.places, [&](std::uint32_t& place) { place *= stride; });
        result.along = result.along != nullptr ? result.along : own.along;
        if (!own.pairs || !paired) {
            paired = own.pairs ? factors.size() : paired;
            factors.push_back(std::move(own));
            continue;
        }
        Selection& first = factors[*paired];
        const auto shape = combine(first.shape, own.shape);
        if (!shape) {
            throw InputError(
                position,
                fmt::format("two lists of labels pick one element per row, but {} does not match {}",
                            first.shape.describe(), own.shape.describe()));
        }
        first.shape = *shape;
        std::ranges::transform(first.places, own.places, first.places.begin(), std::plus());
    }
    for (const Selection& factor : factors) {
        std::ranges::copy(factor.shape.axes, std::back_inserter(result.shape.axes));
    }
    require_within_limits(result.shape, position);
    result.places = std::move(factors[0].places);
    for (const Selection& factor : std::span(factors).subspan(1)) {
        Indices finer;
        finer.reserve(result.places.size() * factor.places.size());
        for (const std::uint32_t start : result.places) {
            for (const std::uint32_t place : factor.places) {
                finer.push_back(start + place);
            }
        }
        result.places = std::move(finer);
    }
    return result;
}

/// An index as labels, spelled as the axis spells the same values.
Compiled labels_along(Scope& scope, const Axis& axis, const Compiled& index) {
    Graph& graph = scope.graph();
    const Column* model = axis.levels ? scope.fitted().columns()->found(axis.levels->column) : nullptr;
    if (model == nullptr || !model->numbers || model == index.column || !graph[index.node].fixed() ||
        (index.column == nullptr && !index.levels)) {
        return as_labels(graph, index);
    }
    Compiled labels = index;
    if (index.levels) {
        Column spelled = column_of_labels(index.levels->labels);
        spelled.spell_like(*model);
        labels.levels = std::make_shared<const Levels>(Levels{index.levels->column, spelled.labels});
        return labels;
    }
    Column spelled = *index.column;
    if (!spelled.levels) {
        spelled.spell_like(*model);
    }
    labels.column = &spelled;
    labels = as_labels(graph, labels);
    labels.column = index.column;
    return labels;
}

/// A column of numbers spells them in digits, or as truth values.
double number_spelled(const std::string& label) {
    return parse_number(label).value_or(label[0] == 't' || label[0] == 'T' ? 1 : 0);
}

/// With labels that are known only at each evaluation: a sum over those that were seen, NaN for any other.
Compiled index_by_outcome(Scope& scope, const Compiled& target, std::vector<Subscript> subscripts,
                          std::size_t which, const Position& position) {
    Graph& graph = scope.graph();
    Compiled& trial = *subscripts[which].labels;
    const Compiled outcome = trial;
    trial.seen = nullptr;
    trial.levels = outcome.seen;
    Compiled result;
    NodeId sum = graph.constant(0.0);
    NodeId matches = sum;
    for (std::size_t level = 0; level < outcome.seen->labels.size(); ++level) {
        const std::string& label = outcome.seen->labels[level];
        const double number = outcome.levels ? static_cast<double>(level) : number_spelled(label);
        trial.node = graph.constant(share(std::vector(outcome.shape.size(), static_cast<double>(level))));
        result = index_by_label(scope, target, subscripts, position);
        if (result.shape.size() != outcome.shape.size() || result.levels) {
            throw InputError(
                position, fmt::format("'{}' is drawn anew here, so it can pick only one number for each row",
                                      outcome.name));
        }
        const NodeId match = graph.operate("==", {outcome.node, graph.constant(number)});
        sum = graph.operate("+", {sum, graph.operate("*", {match, result.node})});
        matches = graph.operate("+", {matches, match});
    }
    result.node = graph.operate("/", {sum, matches});
    return result;
}

} // namespace

Indices find_places(Scope& scope, const Compiled& target, const Axis& axis, const Compiled& index,
                    std::vector<Absent>* absent) {
    Graph& graph = scope.graph();
    // A survey goes on with any place for a label that it has noted, unless data would be computed from that.
    scope.require_complete({.node = target.node, .position = index.position, .gaps = index.gaps});
    const Compiled labels = labels_along(scope, axis, index);
    // A number finds a label however that is spelled: a[7] is the element 007, unless there is a 7.
    const auto place_of = [&](const std::string& label) -> std::optional<std::uint32_t> {
        if (axis.levels) {
            const auto& by_label = scope.places_of(axis.levels, !index.levels);
            const auto found = by_label.find(label);
            return found != by_label.end() ? std::optional(found->second) : std::nullopt;
        }
        const double number = parse_number(label).value_or(0);
        return range::whole(1, static_cast<double>(axis.size)).holds(number)
                   ? std::optional(static_cast<std::uint32_t>(number) - 1)
                   : std::nullopt;
    };
    const auto by_level = mapped(labels.levels->labels, place_of);
    Indices places;
    std::map<std::size_t, Indices> lacking;
    for (const double code : *graph[labels.node].values) {
        const auto level = static_cast<std::size_t>(std::isnan(code) ? 0 : code);
        if (!std::isnan(code) && !by_level[level]) {
            lacking[level].push_back(places.size());
        }
        places.push_back(std::isnan(code) ? 0 : by_level[level].value_or(0));
    }
    std::set<std::string> unknown;
    for (const auto& entry : lacking) {
        unknown.insert(labels.levels->labels[entry.first]);
    }
    if (lacking.empty() || (axis.levels && !is_range(*axis.levels) && scope.admits(*axis.levels, unknown) &&
                            !graph[target.node].fixed())) {
        return places;
    }
    if (absent == nullptr) {
        const auto& [level, elements] =
            *std::ranges::min_element(lacking, {}, [](const auto& entry) { return entry.second[0]; });
        throw no_such_label(target, axis, index, elements[0], labels.levels->labels[level]);
    }
    for (auto& [level, elements] : lacking) {
        absent->push_back(
            {no_such_label(target, axis, {.position = index.position}, 0, labels.levels->labels[level]),
             std::move(elements)});
    }
    return places;
}

void require_subscripts(const Compiled& target, std::size_t count, const Graph& graph,
                        const Position& position) {
    if (const std::size_t rank = target.shape.rank(); count > rank) {
        throw InputError(
            position,
            fmt::format("{} takes {}", target.describe(),
                        rank == 0   ? "no index"
                        : rank == 1 ? "one index"
                                    : fmt::format("at most {} indices", rank)),
            rank == 0 && !graph[target.node].fixed()
                ? "a parameter gets its shape where it is declared, as in `a[county]: normal(0, 1)`"
                : "");
    }
}

Compiled index_by_label(Scope& scope, const Compiled& target, std::span<const Subscript> subscripts,
                        const Position& position) {
    for (std::size_t which = 0; which < subscripts.size(); ++which) {
        if (subscripts[which].labels && subscripts[which].labels->seen) {
            return index_by_outcome(scope, target, {subscripts.begin(), subscripts.end()}, which, position);
        }
    }
    if (std::optional<Compiled> picked = index_by_unknown(scope, target, subscripts, position)) {
        return *picked;
    }
    const std::vector<Axis>& axes = target.shape.axes;
    require_subscripts(target, subscripts.size(), scope.graph(), position);
    const auto selections = mapped(indices(axes.size()), [&](std::size_t axis) {
        return select(scope, target, axes[axis], axis < subscripts.size() ? subscripts[axis] : Subscript());
    });
    Selection selection = cross(selections, target.shape, position);
    Compiled result{
        .shape = selection.shape, .position = position, .levels = target.levels, .along = selection.along};
    if (!subscripts[0].labels) {
        result.stands_for = target.stands_for;
        result.cut_from = axes[0].levels && !is_by_label(result) ? axes[0].levels : target.cut_from;
    }
    if (target.gaps) {
        result.gaps = unless_complete(items_at(*target.gaps, selection.places));
    }
    result.node = scope.graph().gather(target.node, std::move(selection.places));
    return result;
}

} // namespace credence
