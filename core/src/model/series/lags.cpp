// The part of SeriesCompiler that reads a lag, and compiles one that is in no cycle.

#include "base/limits.hpp"
#include "model/compile/definitions.hpp"
#include "model/compile/indexing.hpp"
#include "model/series/lacking.hpp"
#include "model/series/series_compiler.hpp"

#include <fmt/format.h>

namespace credence {
namespace {

/// The level of a label that is written out, or of other labels, among `levels`.
Compiled start_among(Graph& graph, const Compiled& start, const Levels& levels) {
    const Compiled labels = as_labels(graph, start);
    std::vector<double> codes = *graph[labels.node].values;
    for (double& code : codes) {
        const std::string& label = labels.levels->labels.at(static_cast<std::size_t>(code));
        if (!contains(levels.labels, label)) {
            throw InputError(start.position, fmt::format("'{}' is not a label of '{}'", label, levels.column),
                             suggest(label, levels.labels));
        }
        code = static_cast<double>(std::ranges::find(levels.labels, label) - levels.labels.begin());
    }
    return {.node = graph.constant(share(std::move(codes))),
            .shape = start.shape,
            .position = start.position,
            .along = start.along};
}

} // namespace

/// A previous state counts labels from 1, as its distribution does.
Compiled SeriesCompiler::lagged_value(const Syntax& call, Expressions& expressions) {
    const SeriesArguments arguments(call);
    Compiled value = arguments.kind == SeriesCall::lag_sum ? expressions.numbers(*arguments.value)
                                                           : expressions.compile(*arguments.value);
    if (arguments.kind == SeriesCall::previous) {
        const Column* column = scope_.fitted().columns()->found(arguments.value->text);
        if (column != nullptr && column->order_is_given && scope_.fitted().is_data(column->name)) {
            value = as_labels(graph_, value);
        }
        value.node = value.levels ? graph_.operate("+", {value.node, graph_.constant(1.0)}) : value.node;
        value.levels = nullptr;
    }
    return by_row(std::move(value), call);
}

/// In a table with a column for each series, those are the series that a matrix has rows for.
void SeriesCompiler::read_weights(const Syntax& weights, std::size_t width, Lag& lag) {
    const Timeline& line = timeline({});
    const Compiled value = scope_.expressions().numbers(weights);
    scope_.require_complete(value);
    const Timeline& fitted = scope_.fitted().series().timeline(weights.position);
    const bool by_column =
        value.shape.rank() == 2 && !line.by && width > 1 && value.shape.axes[0].size == width;
    const bool by_series = value.shape.rank() == 2 && !by_column;
    if (value.shape.rank() == 0 || value.shape.rank() > 2 ||
        (by_series && !is_by_label(value) && value.shape.axes[0].size != fitted.series_count())) {
        throw InputError(weights.position, fmt::format("the weights of lag_sum are a vector, or a matrix "
                                                       "with a row for each of the {} series, but this is {}",
                                                       fitted.series_count(), value.describe()));
    }
    Indices rows{0};
    if (by_series && is_by_label(value) && line.by) {
        const Indices by_row = find_places(scope_, value, value.shape.axes[0], *line.by);
        rows = items_at(by_row, items_at(line.order, {line.bounds.begin(), line.bounds.end() - 1}));
    } else if (by_series) {
        rows = mapped(indices(line.series_count()), [&](std::size_t series) {
            const std::optional<std::size_t> row = fitted.series_labelled(line.labels[series]);
            if (!row) {
                throw InputError(weights.position,
                                 fmt::format("{} lacks the row{}", value.describe(), line.of_series(series)));
            }
            return static_cast<std::uint32_t>(*row);
        });
    }
    lag.rows = value.shape.axes.back().size;
    for (std::uint32_t column = 0; column < (by_column ? width : 1); ++column) {
        Indices elements = elements_of_rows(by_column ? Indices{column} : rows, lag.rows);
        for (std::size_t first = 0; first < elements.size(); first += lag.rows) {
            std::ranges::reverse(std::span(elements).subspan(first, lag.rows));
        }
        lag.weights.push_back(graph_.gather(value.node, std::move(elements)));
    }
}

/// `like` has the shape and the labels of what is lagged.
SeriesCompiler::Lag SeriesCompiler::read_lag(const Syntax& call, const Compiled& like) {
    const SeriesArguments arguments(call);
    const Timeline& line = timeline({});
    if (arguments.kind != SeriesCall::previous && !evenly_spaced_) {
        evenly_spaced_ = line.step(call.text, call.position) > 0;
        if (const Timeline& fitted = scope_.fitted().series().timeline({});
            &fitted != &line && line.size() > line.series_count() &&
            std::abs(line.step(call.text, call.position) / fitted.step(call.text, call.position) - 1) > 0.1) {
            throw InputError(
                call.position,
                fmt::format("{} needs the new rows to be spaced as the fitted ones are", call.text));
        }
    }
    Lag lag;
    if (arguments.kind == SeriesCall::lag_sum) {
        read_weights(*arguments.other, like.shape.size() / line.size(), lag);
    } else if (arguments.other != nullptr) {
        const Compiled count = scope_.expressions().numbers(*arguments.other);
        const Node& node = graph_[count.node];
        if (!node.fixed() || count.shape.rank() > 0 ||
            !range::whole(1, limit::elements).holds(node.numbers()[0])) {
            throw InputError(count.position, "the k of lag must be a whole number from 1 up",
                             "for several lags at once, write lag_sum(x, weights)");
        }
        lag.rows = static_cast<std::size_t>(node.numbers()[0]);
    }
    if (arguments.start != nullptr) {
        const Compiled start = like.levels ? scope_.expressions().compile(*arguments.start)
                                           : scope_.expressions().numbers(*arguments.start);
        scope_.require_complete(start);
        lag.start =
            start_for(like.levels ? start_among(graph_, start, *like.levels) : start, like.shape, call);
    } else if (arguments.kind != SeriesCall::lag) {
        lag.start = Compiled{graph_.constant(0.0)};
    }
    return lag;
}

Compiled SeriesCompiler::shifted(const Compiled& value, const Lag& lag) {
    const Timeline& line = timeline({});
    const std::size_t size = value.shape.size();
    const std::size_t width = size / line.size();
    const bool starts_by_row = lag.start && lag.start->shape.rank() > 0;
    Indices elements(size);
    std::vector<Gap> gaps(value.gaps ? size : 0);
    for (std::size_t series = 0; series < line.series_count(); ++series) {
        for (std::size_t place = line.bounds[series]; place < line.bounds[series + 1]; ++place) {
            for (std::size_t column = 0; column < width; ++column) {
                const std::size_t own = line.order[place] * width + column;
                if (place - line.bounds[series] < lag.rows) {
                    elements[own] = size + (starts_by_row ? own : 0);
                } else if (elements[own] = line.order[place - lag.rows] * width + column; value.gaps) {
                    gaps[own] = (*value.gaps)[elements[own]];
                }
            }
        }
    }
    const NodeId before = lag.start ? lag.start->node : lacking_source(graph_);
    return {.node = graph_.gather(graph_.collect({value.node, before}), std::move(elements)),
            .shape = value.shape,
            .position = value.position,
            .levels = value.levels,
            .gaps = unless_complete(std::move(gaps)),
            .along = value.along};
}

void SeriesCompiler::add_slots(const Lag& lag, std::size_t first_state, std::size_t width, Feedback& feedback,
                               std::vector<NodeId>& operands) {
    const std::size_t first = operands.size();
    operands.insert(operands.end(), lag.weights.begin(), lag.weights.end());
    for (std::size_t column = 0; column < width; ++column) {
        const auto weights =
            lag.weights.empty() ? std::nullopt : std::optional(first + column % lag.weights.size());
        feedback.slots.push_back({first_state + column, lag.rows, operands.size(), weights});
        operands.push_back(lag.start ? by_place(*lag.start, column) : graph_.constant(not_a_number));
    }
}

/// A weighted sum is the slot of a recurrence whose states are given.
Compiled SeriesCompiler::plain_lag(const Syntax& call) {
    const Compiled value = lagged_value(call, scope_.expressions());
    const Lag lag = read_lag(call, value);
    if (lag.weights.empty()) {
        return shifted(value, lag);
    }
    const Timeline& line = timeline({});
    // No row reads the last of its series, which may so be missing.
    require_whole(shifted(value, {.start = Compiled{graph_.constant(0.0)}}), call);
    const std::size_t width = value.shape.size() / line.size();
    Feedback feedback{line.bounds, width};
    std::vector<NodeId> operands;
    std::vector<RecurrenceTerm> terms;
    for (std::size_t column = 0; column < width; ++column) {
        terms.push_back({column, std::nullopt, column});
        operands.push_back(by_place(value, column));
    }
    add_slots(lag, 0, width, feedback, operands);
    return from_places(
        add_linear_recurrence(graph_, std::move(feedback), std::move(terms), std::move(operands)), width,
        value);
}

} // namespace credence
