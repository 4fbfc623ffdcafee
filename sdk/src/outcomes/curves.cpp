#include <credence/sdk/detail/outcomes/curves.hpp>

#include <credence/detail/lists.hpp>
#include <credence/sdk/figure.hpp>
#include <fmt/core.h>

namespace credence {

namespace {

/// More subgroups than colours that can be told apart get a panel each.
constexpr std::size_t most_colours = 4;

constexpr const char* layers = R"({{
  "encoding": {{"x": {{"field": "x", "title": {x}, {axis}}}{colour}}},
  "layer": [
    {{"transform": [{{"filter": "datum.observed"}}],
      "mark": {{"type": "circle", "size": 16, "opacity": 0.4, "style": "observed"}},
      "encoding": {{"y": {{"field": "y", "type": "quantitative"}}}}}},
    {{"transform": [{{"filter": "!datum.observed"}}], "mark": {band},
      "encoding": {{"y": {{"field": "low", "type": "quantitative", "title": {y}, "scale": {{"zero": false}}}},
                   "y2": {{"field": "high"}}}}}},
    {{"transform": [{{"filter": "!datum.observed"}}], "mark": {middle},
      "encoding": {{"y": {{"field": "y", "type": "quantitative"}}}}}}]{height}}})";

} // namespace

Value label_value(const Response& fitted, std::size_t label) {
    const bool is_number = !fitted.nominal && !fitted.level_numbers.empty();
    const std::vector<double>& numbers = fitted.level_numbers;
    const CodedColumn column{
        .values = {"", {}, is_number ? numbers : std::vector<double>(), fitted.levels->labels},
        .use = CodedColumn::Use::label};
    return column.shown(label);
}

void add_key_columns(std::vector<std::string>& columns, std::span<const std::string> names) {
    const std::vector<std::string> statistics{"row",
                                              "element",
                                              "label",
                                              "first",
                                              "second",
                                              "mean",
                                              "sd",
                                              "low",
                                              "high",
                                              "epistemic",
                                              "aleatoric",
                                              "probability",
                                              "probability_positive"};
    for (const std::string& name : names) {
        columns.push_back(contains(statistics, name) ? name + "_" : name);
    }
}

Table means_table(std::string name, const MarginalPlan& plan, const Response& fitted,
                  const Averages& averages, double mass) {
    Table table{std::move(name), {}};
    add_key_columns(table.columns, plan.set_names);
    add_key_columns(table.columns, plan.subgroups.names);
    if (plan.averaging.by_label) {
        table.columns.emplace_back("label");
    }
    table.columns.insert(table.columns.end(), {"mean", "sd", "low", "high"});
    for (std::size_t place = 0; place < plan.averaging.sums * averages.labels; ++place) {
        const std::size_t sum = place / averages.labels;
        std::vector<Value>& cells = table.rows.emplace_back(plan.settings[sum % plan.settings.size()]);
        std::ranges::copy(plan.subgroups.keys[sum / plan.settings.size()], std::back_inserter(cells));
        if (plan.averaging.by_label) {
            cells.push_back(label_value(fitted, place % averages.labels));
        }
        averages.each[place].add_summary(mass, cells);
    }
    return table;
}

Curves::Curves(const Model& model, RowTable& table, CurveQuestion question)
    : table_(table), question_(std::move(question)), column_(column_named(table, question_.x)),
      continuous_(table.columns[column_].use == CodedColumn::Use::number &&
                  table.columns[column_].fitted_count > 2) {
    constexpr std::size_t most_shown = 100;
    CodedColumn& column = table.columns[column_];
    std::vector<Config> values;
    for (std::size_t point = 0; continuous_ && point < question_.points; ++point) {
        const double share = static_cast<double>(point) / static_cast<double>(question_.points - 1);
        values.push_back(Config::of_text(number_text(
            std::lerp(column.values.numbers[0], column.values.numbers[column.fitted_count - 1], share))));
    }
    has_dates_ = continuous_ && !column.values.labels.empty() && column.values.labels[0].size() == 10 &&
                 column.values.labels[0][4] == '-';
    codes_ = continuous_ ? mapped(values, [&](const Config& value) { return column.code_of(value); })
                         : mapped(indices(column.fitted_count),
                                  [](std::size_t code) { return static_cast<std::uint32_t>(code); });
    if ((!continuous_ && codes_.size() > most_shown) ||
        subgroups_of(table, question_.by).keys.size() > most_shown) {
        throw InputError(question_.x.position(),
                         fmt::format("a plot shows at most {} levels, and as many subgroups", most_shown),
                         "`means` gives their table");
    }
    question_.marginal.set = Config::of_entries({{question_.x, Config::of_items(std::move(values))}});
    question_.marginal.by = question_.by;
    plan_ = plan_marginal(model, table, question_.marginal);
}

std::string Curves::group_name(std::size_t subgroup) const {
    return join(plan_.subgroups.keys[subgroup], ", ", text_of);
}

Value Curves::x_of(std::uint32_t code) const {
    constexpr double milliseconds_a_day = 86'400'000;
    const CodedColumn& column = table_.columns[column_];
    return continuous_ ? Value(column.values.numbers[code] * (has_dates_ ? milliseconds_a_day : 1))
                       : Value(text_of(column.shown(code)));
}

void Curves::add_data(Table& table) const {
    constexpr std::size_t most_points = 1000;
    const Response& fitted = *table_.fitted.each[0];
    const CodedColumn& column = table_.columns[column_];
    const std::size_t count = std::min(fitted.term.rows, most_points);
    for (std::size_t point = 0; point < count; ++point) {
        if (const std::size_t row = point * fitted.term.rows / count;
            column.codes[row] < column.fitted_count && !std::isnan(fitted.term.outcome[row])) {
            table.rows.push_back({true, x_of(column.codes[row]), group_name(plan_.subgroups.cells[row]), "",
                                  fitted.term.outcome[row], not_a_number, not_a_number});
        }
    }
}

Figure Curves::figure(const Averages& averages) const {
    const Response& fitted = *table_.fitted.each[0];
    const std::string& name = table_.columns[column_].name();
    const bool by_label = plan_.averaging.by_label;
    Table table{"curves", {"observed", "x", "group", "label", "y", "low", "high"}};
    for (std::size_t place = 0; place < plan_.averaging.sums * averages.labels; ++place) {
        const std::size_t sum = place / averages.labels;
        const auto [mean, sd, low, high] = averages.each[place].summary(question_.mass);
        table.rows.push_back({false, x_of(codes_[sum % codes_.size()]), group_name(sum / codes_.size()),
                              by_label ? fitted.levels->labels[place % averages.labels] : "", mean, low,
                              high});
    }
    const bool shows_data = question_.shows_data && !by_label && !fitted.is_let;
    if (shows_data) {
        add_data(table);
    }
    const std::size_t groups = plan_.subgroups.keys.size();
    const bool has_panels = groups > (by_label ? 1 : most_colours);
    const std::string title = json_text(by_label ? fitted.term.name : in_words(plan_.subgroups.names));
    const std::string series =
        fmt::format(R"({{"field": "{}", "type": "nominal", "sort": null, "title": {}}})",
                    by_label ? "label" : "group", title);
    const bool has_colours = by_label || (groups > 1 && !has_panels);
    const std::string view = fmt::format(
        fmt::runtime(layers), fmt::arg("x", json_text(name)),
        fmt::arg("y", json_text(by_label ? "probability"
                                         : (averages.centred ? "centre of " : "") + fitted.term.name)),
        fmt::arg("axis", has_dates_    ? R"("type": "temporal", "scale": {"type": "utc"})"
                         : continuous_ ? R"("type": "quantitative", "scale": {"zero": false, "nice": false})"
                         : codes_.size() <= 6
                             ? R"("type": "nominal", "sort": null, "axis": {"labelAngle": 0})"
                             : R"("type": "nominal", "sort": null)"),
        fmt::arg("colour",
                 !has_colours ? ""
                              : R"(, "color": )" + series + (continuous_ ? "" : R"(, "xOffset": )" + series)),
        fmt::arg("band", continuous_ ? R"({"type": "area", "opacity": 0.25})"
                                     : R"({"type": "rule", "strokeWidth": 2})"),
        fmt::arg("middle", continuous_ ? R"("line")"
                                       : R"({"type": "point", "filled": true, "size": 70, "opacity": 1})"),
        fmt::arg("height", has_panels ? R"(, "height": 110)" : ""));
    return {
        groups > 1
            ? fmt::format("{} by {}, for each {}", fitted.term.name, name, in_words(plan_.subgroups.names))
            : fmt::format("Effect of {} on {}", name, fitted.term.name),
        fmt::format(
            "{} The {} hold {:g}%.{}{}", plan_.sentence, continuous_ ? "bands" : "bars", 100 * question_.mass,
            !shows_data         ? ""
            : fitted.incomplete ? " The faint points are the data, with censored rows at their limits."
                                : " The faint points are the data.",
            table_.columns.size() > 1 ? " It is causal only if the model holds every common cause." : ""),
        has_panels
            ? fmt::format(
                  R"({{"facet": {{"field": "group", "type": "nominal", "sort": null, "title": {}}}, "columns": 5, "spec": {}}})",
                  json_text(in_words(plan_.subgroups.names)), view)
            : view,
        std::move(table)};
}

} // namespace credence
