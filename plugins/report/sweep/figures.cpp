#include "figures.hpp"

#include "embed.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/figure.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace credence::report {
namespace {

constexpr std::size_t most_panels = 12;
constexpr std::size_t most_points = 4000;
constexpr std::size_t most_labels = 40;
constexpr std::size_t most_colours = 8;
constexpr std::size_t most_side_by_side = 8;
constexpr std::size_t most_figures = 3;

struct Point {
    /// From 0.
    std::size_t run;
    double value;
    double low = not_a_number;
    double high = not_a_number;
};

struct Panel {
    std::string title;
    std::vector<Point> points{};

    [[nodiscard]] bool varies() const {
        double least = not_a_number;
        double most = not_a_number;
        for (const Point& point : points) {
            least = std::fmin(least, point.value);
            most = std::fmax(most, point.value);
        }
        return least < most;
    }
};

/// NaN for anything but a number.
double number_in(const Value& cell) {
    const bool numeric = std::holds_alternative<double>(cell.content()) ||
                         std::holds_alternative<std::int64_t>(cell.content());
    return numeric ? cell.number() : not_a_number;
}

std::size_t run_of(const std::vector<Value>& row) {
    return static_cast<std::size_t>(row[0].number()) - 1;
}

/// For positive numbers that span more than a few dozen times.
const char* scale_for(const std::vector<double>& numbers) {
    const auto [least, most] = std::minmax_element(numbers.begin(), numbers.end());
    return *least > 0 && *most >= 30 * *least ? R"({"type": "log", "nice": false, "padding": 12})"
                                              : R"({"zero": false, "nice": false, "padding": 12})";
}

std::string colour_channel(const Runs& runs) {
    return runs.series > 1 && runs.series <= most_colours
               ? fmt::format(
                     R"(, "color": {{"field": "series", "type": "nominal", "sort": null, "title": {}}})",
                     json_text(runs.other_paths))
               : "";
}

/// Numbers run across. Labels, which may be long, run down.
std::string setting_channel(const Runs& runs, bool side_by_side) {
    if (!runs.numeric) {
        return fmt::format(R"("y": {{"field": "setting", "type": "nominal", "sort": null, "title": null}}{})",
                           side_by_side ? R"(, "yOffset": {"field": "place", "type": "ordinal"})" : "");
    }
    const auto settings = mapped(runs.each, [](const Runs::Run& run) { return run.setting.number(); });
    return fmt::format(R"("x": {{"field": "setting", "type": "quantitative", "title": {}, "scale": {}}})",
                       json_text(runs.path), scale_for(settings));
}

std::string view_of(const Runs& runs, const Panel& panel, std::size_t number, bool with_intervals) {
    const std::size_t repeats = runs.each.size() / runs.settings;
    const bool side_by_side = with_intervals && repeats > 1 && repeats <= most_side_by_side;
    std::vector<double> extent;
    for (const Point& point : panel.points) {
        extent.insert(extent.end(), {std::fmin(point.value, point.low), std::fmax(point.value, point.high)});
    }
    const char* along = runs.numeric ? "y" : "x";
    const auto channel = [&, scale = scale_for(extent)](const char* field) {
        return fmt::format(
            R"("{}": {{"field": "{}", "type": "quantitative", "title": null, "scale": {}, "axis": {{"grid": false}}}})",
            along, field, scale);
    };
    std::string layers;
    if (with_intervals) {
        layers += fmt::format(
            R"({{"mark": {{"type": "rule", "strokeWidth": 1.5}}, "encoding": {{{}, "{}2": {{"field": "high"}}}}}}, )",
            channel("low"), along);
    }
    layers += fmt::format(R"({{"mark": {{"type": "circle", "size": {}, "opacity": 0.8}}, "encoding": {{{}, )"
                          R"("tooltip": [{{"field": "run"}}, {{"field": "value"}}]}}}})",
                          runs.each.size() > 100 ? 16 : 45, channel("value"));
    return fmt::format(
        R"({{"title": {}, "height": {}, "transform": [{{"filter": "datum.panel == {}"}}], "encoding": {{{}{}}}, "layer": [{}]}})",
        json_text(panel.title), runs.numeric ? 130 : runs.settings * (side_by_side ? 10 + 7 * repeats : 22),
        number, setting_channel(runs, side_by_side), colour_channel(runs), layers);
}

/// Adds nothing if no panel has a point.
void add_figure(const Runs& runs, std::vector<Panel> panels, const std::string& title, std::string caption,
                std::vector<Figure>& figures) {
    for (Panel& panel : panels) {
        std::erase_if(panel.points, [](const Point& point) { return !std::isfinite(point.value); });
    }
    std::erase_if(panels, [](const Panel& panel) { return panel.points.empty(); });
    if (panels.empty()) {
        return;
    }
    if (const std::size_t most = std::clamp<std::size_t>(most_points / runs.each.size(), 1, most_panels);
        panels.size() > most) {
        caption += fmt::format(" Shown are the first {} of {}.", most, panels.size());
        panels.resize(most);
    }
    Table table{"runs", {"panel", "run", "setting", "series", "place", "value", "low", "high"}};
    std::string views;
    for (std::size_t number = 0; number < panels.size(); ++number) {
        const std::vector<Point>& points = panels[number].points;
        const bool with_intervals = std::any_of(points.begin(), points.end(), [](const Point& point) {
            return std::isfinite(point.high - point.low);
        });
        views += (number == 0 ? "" : ", ") + view_of(runs, panels[number], number, with_intervals);
        for (const Point& point : points) {
            const Runs::Run& run = runs.each.at(point.run);
            table.rows.push_back({number, point.run + 1, run.setting, run.series, run.place, point.value,
                                  point.low, point.high});
        }
    }
    figures.push_back({fmt::format("{} by {}", title, runs.path), std::move(caption),
                       fmt::format(R"({{"columns": {}, "concat": [{}]}})", runs.numeric ? 3 : 2, views),
                       std::move(table)});
}

/// A stacked table whose first columns tell the rows of one run apart.
class Keyed {
public:
    Keyed(const Runs& runs, const Table& table) : runs_(runs), table_(table), first_measure_(runs.lead) {
        while (!rows_are_distinct() && first_measure_ < table.columns.size() && !is_real(first_measure_)) {
            ++first_measure_;
        }
        // A table of one row for each run may still name or number it.
        if (first_measure_ == runs.lead && (find("name") == runs.lead || find("row") == runs.lead)) {
            ++first_measure_;
        }
    }

    [[nodiscard]] std::vector<Figure> figures() const {
        std::vector<Figure> figures;
        if (!rows_are_distinct()) {
            return figures;
        }
        if (first_measure_ == runs_.lead) {
            add_values(figures);
        } else if (!add_estimates(figures)) {
            add_measures(figures);
        }
        return figures;
    }

private:
    [[nodiscard]] bool is_real(std::size_t column) const {
        return std::any_of(table_.rows.begin(), table_.rows.end(), [&](const std::vector<Value>& row) {
            return std::holds_alternative<double>(row[column].content()) && !std::isnan(row[column].number());
        });
    }

    /// "mu", "rain, yes", "y, row 3".
    [[nodiscard]] std::string key_of(const std::vector<Value>& row) const {
        std::string key;
        for (std::size_t column = runs_.lead; column < first_measure_; ++column) {
            key += key.empty() ? "" : ", ";
            key += std::isnan(number_in(row[column])) ? "" : table_.columns[column] + " ";
            key += text_of(row[column]);
        }
        return key;
    }

    [[nodiscard]] bool rows_are_distinct() const {
        std::set<std::string> keys;
        for (std::size_t line = 0; line < table_.rows.size(); ++line) {
            if (line > 0 && run_of(table_.rows[line]) != run_of(table_.rows[line - 1])) {
                keys.clear();
            }
            if (!keys.insert(key_of(table_.rows[line])).second) {
                return false;
            }
        }
        return true;
    }

    [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const {
        for (std::size_t column = first_measure_; column < table_.columns.size(); ++column) {
            if (table_.columns[column] == name) {
                return column;
            }
        }
        return {};
    }

    /// One for each key, in the order met.
    [[nodiscard]] std::vector<Panel> panels(std::size_t value, std::optional<std::size_t> low = {},
                                            std::optional<std::size_t> high = {}) const {
        std::vector<Panel> all;
        std::map<std::string, std::size_t> places;
        for (const std::vector<Value>& row : table_.rows) {
            const auto [found, added] = places.emplace(key_of(row), all.size());
            if (added) {
                all.push_back({found->first});
            }
            all[found->second].points.push_back({run_of(row), number_in(row[value]),
                                                 low ? number_in(row[*low]) : not_a_number,
                                                 high ? number_in(row[*high]) : not_a_number});
        }
        return all;
    }

    /// With one row for each run: a panel for each column that varies.
    void add_values(std::vector<Figure>& figures) const {
        std::vector<Panel> all;
        for (std::size_t column = first_measure_; column < table_.columns.size(); ++column) {
            Panel panel{table_.columns[column], panels(column)[0].points};
            if (panel.varies()) {
                all.push_back(std::move(panel));
            }
        }
        add_figure(runs_, std::move(all), table_.name == "values" ? "Values" : table_.name,
                   "Each dot is a run. What is the same in all runs is left out.", figures);
    }

    /// Gives whether the table has estimates with intervals.
    bool add_estimates(std::vector<Figure>& figures) const {
        for (const std::string centre : {"mean", "estimate", "median", "value"}) {
            for (const std::string kind : {"hdi_", "eti_", "ci_", ""}) {
                const auto value = find(centre);
                const auto low = find(kind + "low");
                const auto high = find(kind + "high");
                if (value && low && high) {
                    add_figure(runs_, panels(*value, low, high), "Estimates in " + table_.name,
                               fmt::format(
                                   "Each dot is a run's `{0}`, and its line goes from `{1}low` to `{1}high`.",
                                   centre, kind),
                               figures);
                    return true;
                }
            }
        }
        return false;
    }

    /// A figure for each of the first columns of real numbers. Numbered rows, such as those of the data, get
    /// none.
    void add_measures(std::vector<Figure>& figures) const {
        if (!std::isnan(number_in(table_.rows[0][first_measure_ - 1]))) {
            return;
        }
        for (std::size_t column = first_measure_;
             column < table_.columns.size() && figures.size() < most_figures; ++column) {
            std::vector<Panel> all = is_real(column) ? panels(column) : std::vector<Panel>();
            if (std::any_of(all.begin(), all.end(), std::mem_fn(&Panel::varies))) {
                add_figure(runs_, std::move(all),
                           fmt::format("{} in {}", table_.columns[column], table_.name), "Each dot is a run.",
                           figures);
            }
        }
    }

    const Runs& runs_;
    const Table& table_;
    std::size_t first_measure_;
};

} // namespace

std::vector<Figure> figures_across(const Runs& runs, const Table& stacked) {
    const bool drawable =
        runs.each.size() > 1 && (runs.numeric || runs.settings <= most_labels) && !stacked.rows.empty();
    return drawable ? Keyed(runs, stacked).figures() : std::vector<Figure>();
}

} // namespace credence::report
