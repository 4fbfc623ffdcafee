#include "model/series/timeline.hpp"

#include "model/compile/definitions.hpp"

#include <fmt/format.h>

namespace credence {
namespace {

Compiled column_of_series(Scope& scope, const Syntax& name, std::string_view key) {
    if (scope.fitted().find(name.text) != nullptr) {
        throw InputError(name.position,
                         fmt::format("the `{}` of `series` must be a column of the data", key));
    }
    const Compiled value = scope.expressions().compile(name).as_observed();
    scope.require_complete(value);
    if (value.shape.rank() != 1 || !scope.graph()[value.node].fixed()) {
        throw InputError(name.position, fmt::format("the `{}` of `series` must be a column, and this is {}",
                                                    key, value.describe()));
    }
    return value;
}

/// Text has an order in time only if it is given, or if the labels sort by it.
void require_ordered(const Compiled& time) {
    if (time.levels && (time.column == nullptr || !time.column->order_is_given) &&
        !sort_by_time(time.levels->labels)) {
        throw InputError(
            time.position,
            fmt::format("'{}' is text, such as '{}', so its order in time is unknown", time.name,
                        time.levels->labels[0]),
            "give the order under the data's `levels`, or the spelling of its dates as `date_format`");
    }
}

void sort_rows(Timeline& timeline, const Graph& graph) {
    const std::size_t count = timeline.rows.shape.size();
    const auto key_of = [&](const std::optional<Compiled>& column, std::size_t row) {
        return column ? graph[column->node].numbers()[row] : 0;
    };
    const std::vector<double> labelled = timeline.time && timeline.time->levels
                                             ? times_of_labels(timeline.time->levels->labels)
                                             : std::vector<double>();
    const auto keys = mapped(indices(count), [&](std::size_t row) {
        const double time = key_of(timeline.time, row);
        return std::pair(key_of(timeline.by, row),
                         labelled.empty() ? time : labelled[static_cast<std::size_t>(time)]);
    });
    timeline.order = all_indices(count);
    std::ranges::stable_sort(timeline.order, {}, [&](std::uint32_t row) { return keys[row]; });
    timeline.places.resize(count);
    for (std::uint32_t place = 0; place < count; ++place) {
        const auto [level, time] = keys[timeline.order[place]];
        if (place == 0 || level != keys[timeline.order[place - 1]].first) {
            timeline.bounds.push_back(place);
            timeline.labels.push_back(
                timeline.by ? timeline.by->levels->labels[static_cast<std::size_t>(level)] : "");
        }
        timeline.places[timeline.order[place]] = place;
        timeline.times.push_back(timeline.time ? time : place - timeline.bounds.back() + 1);
    }
    timeline.origins = items_at(timeline.times, timeline.bounds);
    timeline.bounds.push_back(count);
}

void read_origins(Timeline& timeline, Scope& scope, const Syntax& from) {
    const std::optional<double> date = from.kind == Syntax::Kind::label ? date_of(from.text) : std::nullopt;
    const Compiled value = date ? Compiled{scope.graph().constant(*date)} : scope.expressions().numbers(from);
    scope.require_complete(value);
    const Node& node = scope.graph()[value.node];
    if (!node.fixed() ||
        (value.shape.rank() > 0 && (value.shape.size() != timeline.size() || is_by_label(value)))) {
        throw InputError(from.position, "`from` must be a number, a date or a column of the data");
    }
    for (std::size_t series = 0; series < timeline.series_count(); ++series) {
        timeline.origins[series] = Operand{node.numbers()}.at(timeline.order[timeline.bounds[series]]);
    }
}

} // namespace

std::optional<std::size_t> Timeline::series_labelled(const std::string& label) const {
    const auto found = by_label.find(label);
    return found != by_label.end() ? std::optional(found->second) : std::nullopt;
}

std::string Timeline::of_series(std::size_t series) const {
    return by ? fmt::format(" of the {} '{}'", by->name, labels[series]) : "";
}

std::string Timeline::time_text(std::size_t place) const {
    return time && time->column != nullptr ? time->column->label(order[place]) : number_text(times[place]);
}

double Timeline::step(const std::string& needer, const Position& position) const {
    // Times that were rounded, as 1990.08 and 1990.17 are, differ by up to this share of a step.
    constexpr double rounding = 0.13;
    const auto each_step = [&](const auto& visit) {
        for (std::size_t series = 0; series < series_count(); ++series) {
            for (std::size_t place = bounds[series] + 1; place < bounds[series + 1]; ++place) {
                visit(calendar.place_of(times[place]) - calendar.place_of(times[place - 1]), series, place);
            }
        }
    };
    double least = infinity;
    each_step([&](double gap, std::size_t series, std::size_t place) {
        if (least = std::min(least, gap); gap == 0) {
            throw InputError(position,
                             fmt::format("{} needs one row for each time, but the {} {}{} has several",
                                         needer, time ? time->name : "", time_text(place), of_series(series)),
                             "if the rows are of several series, name their column as `by` under `series`");
        }
    });
    const bool whole = std::ranges::all_of(times, [](double one) { return one == std::floor(one); });
    double total = 0;
    each_step([&](double gap, std::size_t series, std::size_t place) {
        if (total += gap; gap > least * (whole ? 1 : 1 + rounding)) {
            throw InputError(position,
                             fmt::format("{} needs evenly spaced times, but the {}{} jumps from {} to {}",
                                         needer, time ? time->name : "", of_series(series),
                                         time_text(place - 1), time_text(place)),
                             "add a row for each missing time, with an empty outcome; or leave out `time`, "
                             "to take the rows as they stand");
        }
    });
    return least < infinity ? total / static_cast<double>(size() - series_count()) : 1;
}

bool Timeline::is_constant(const Column& column) const {
    const std::size_t width = column.shape.size() / size();
    for (std::size_t series = 0; series < series_count(); ++series) {
        const std::size_t first = order[bounds[series]] * width;
        for (std::size_t place = bounds[series]; place < bounds[series + 1]; ++place) {
            for (std::size_t element = 0; element < width; ++element) {
                if (column.label(order[place] * width + element) != column.label(first + element)) {
                    return false;
                }
            }
        }
    }
    return size() > series_count() || (by && column.name == by->name);
}

SeriesRows Timeline::describe(std::size_t skipped) const {
    SeriesRows result{time ? time->name : "", by ? by->name : "", calendar.has_dates(), labels};
    result.rows.resize(size() - skipped);
    const bool spelled = time && (time->levels || calendar.has_dates());
    for (std::size_t series = 0; series < series_count(); ++series) {
        for (std::size_t place = bounds[series], step = 0; place < bounds[series + 1]; ++place) {
            if (order[place] >= skipped) {
                result.rows[order[place] - skipped] = {series, ++step, times[place],
                                                       spelled ? time_text(place) : ""};
            }
        }
    }
    return result;
}

Timeline read_timeline(Scope& scope, const std::function<const Column*()>& along, const Position& use) {
    const SeriesText& text = scope.fitted().text().series;
    Timeline timeline;
    if (text.time) {
        const Compiled& time = timeline.time.emplace(column_of_series(scope, *text.time, "time"));
        const std::span<const double> times = scope.graph()[time.node].numbers();
        require_ordered(time);
        time.require_finite(times, "a time");
        timeline.calendar = {times, time.column != nullptr && time.column->holds_dates()};
        timeline.rows = {.shape = time.shape, .along = time.along};
    }
    if (text.by) {
        Compiled by = column_of_series(scope, *text.by, "by");
        if (text.time && by.shape.size() != timeline.rows.shape.size()) {
            throw InputError(by.position, fmt::format("{} does not run along the times", by.describe()));
        }
        timeline.rows = text.time ? timeline.rows : Compiled{.shape = by.shape, .along = by.along};
        timeline.by = as_labels(scope.graph(), by);
    }
    if (!text.time && !text.by) {
        const Column* column = along();
        if (column == nullptr) {
            throw InputError(use, "the model has no rows to run along",
                             "name their column of times, as in `series: {time: year}`");
        }
        timeline.rows = {.shape = {{column->shape.axes[0]}}, .along = column};
    }
    timeline.has_lost_rows = timeline.rows.along != nullptr &&
                             scope.fitted().columns()->dropped().contains(timeline.rows.along->source);
    if (!text.time && timeline.has_lost_rows) {
        throw InputError(
            use, "`missing: drop` leaves gaps in the series",
            "give the column with the gaps a line under `likelihood`, so that they are estimated");
    }
    sort_rows(timeline, scope.graph());
    for (const std::string& label : timeline.labels) {
        timeline.by_label.emplace(label, timeline.by_label.size());
    }
    if (text.from) {
        read_origins(timeline, scope, *text.from);
    }
    return timeline;
}

} // namespace credence
