#include "prediction.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/figure.hpp>

#include <fmt/core.h>

namespace credence::diagnostics {
namespace {

constexpr std::size_t most_series = 12;
/// Of each series: its last observations, and as many forecasts.
constexpr std::size_t most_shown = 400;

constexpr const char* fan_layers = R"({{
  "encoding": {{"x": {{"field": "time", "type": "{type}", "title": {time}, "scale": {scale}{axis}}}}},
  "layer": [
    {{"transform": [{{"filter": "datum.ahead"}}], "mark": {{"type": "{range}", "opacity": 0.2}},
     "encoding": {{"y": {{"field": "low", "type": "quantitative", "title": {y}, "scale": {{"zero": false}}}}, "y2": {{"field": "high"}}}}}},
    {{"transform": [{{"filter": "datum.ahead"}}], "mark": {{"type": "{range}", "opacity": 0.4, "strokeWidth": 3}},
     "encoding": {{"y": {{"field": "inner_low", "type": "quantitative"}}, "y2": {{"field": "inner_high"}}}}}},
    {{"transform": [{{"filter": "datum.ahead"}}], "mark": "{centre}", "encoding": {{"y": {{"field": "y", "type": "quantitative"}}}}}},
    {{"transform": [{{"filter": "!datum.ahead"}}],
     "mark": {{"type": "line", "color": "black", "strokeWidth": 0.7, "point": {{"color": "black", "size": 8}}}},
     "encoding": {{"y": {{"field": "y", "type": "quantitative"}}}}}}]}})";

constexpr const char* fan_panels =
    R"({{"facet": {{"field": "series", "type": "nominal", "title": {by}}}, "columns": 3,
  "resolve": {{"scale": {{"y": "independent"}}}}, "spec": {spec}}})";

} // namespace

Figure fan_figure(const PredictionTask& task, const Response& fitted,
                  std::span<const Prediction> predictions) {
    constexpr double milliseconds_per_day = 86'400'000;
    const SeriesRows& future = *task.response.series;
    const SeriesRows past = fitted.series && !fitted.is_let ? *fitted.series : SeriesRows();
    const double unit = future.has_dates ? milliseconds_per_day : 1;
    Table table{"fan", {"series", "ahead", "time", "y", "low", "high", "inner_low", "inner_high"}};
    std::size_t longest = 0;
    for (const SeriesRows::Row& row : future.rows) {
        longest = std::max(longest, row.step);
    }
    for (std::size_t row = 0; row < future.rows.size(); ++row) {
        const Prediction& one = predictions[row];
        if (const SeriesRows::Row& own = future.rows[row];
            own.series < most_series && (own.step - 1) % (longest / most_shown + 1) == 0) {
            table.rows.push_back({future.labels[own.series], true, own.time * unit, one.mean, one.low,
                                  one.high, one.quartiles[0], one.quartiles[1]});
        }
    }
    std::vector<std::size_t> lengths(past.labels.size());
    for (const SeriesRows::Row& row : past.rows) {
        ++lengths[row.series];
    }
    const auto shown = std::span(future.labels).first(std::min(future.labels.size(), most_series));
    for (std::size_t row = 0; row < past.rows.size(); ++row) {
        const SeriesRows::Row& own = past.rows[row];
        if (own.step + most_shown > lengths[own.series] && contains(shown, past.labels[own.series]) &&
            !std::isnan(fitted.term.outcome[row])) {
            table.rows.push_back({past.labels[own.series], false, own.time * unit,
                                  fitted.reported(fitted.term.outcome[row]), not_a_number, not_a_number,
                                  not_a_number, not_a_number});
        }
    }
    std::string spec = fmt::format(
        fmt::runtime(fan_layers), fmt::arg("type", future.has_dates ? "temporal" : "quantitative"),
        fmt::arg("time", json_text(future.time.empty() ? "position" : future.time)),
        fmt::arg("scale", future.has_dates ? R"({"type": "utc"})" : R"({"zero": false, "nice": false})"),
        fmt::arg("axis", future.has_dates ? "" : R"(, "axis": {"format": "~f"})"),
        fmt::arg("y", json_text(task.response.term.name)), fmt::arg("range", longest > 1 ? "area" : "rule"),
        fmt::arg("centre", longest > 1 ? "line" : "point"));
    if (future.labels.size() > 1) {
        spec = fmt::format(fmt::runtime(fan_panels), fmt::arg("by", json_text(future.by)),
                           fmt::arg("spec", spec));
    }
    return {"Forecast of " + task.response.term.name,
            fmt::format(
                "The mean, the middle half (dark) and the {:g}% interval (light) of each future value{}.{}",
                100 * task.mass, past.rows.empty() ? "" : ", after the observed ones in black",
                future.labels.size() > most_series
                    ? fmt::format(" These are the first {} of {} series.", most_series, future.labels.size())
                    : ""),
            spec, std::move(table)};
}

} // namespace credence::diagnostics
