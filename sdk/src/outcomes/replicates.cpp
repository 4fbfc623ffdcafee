#include <credence/sdk/detail/outcomes/replicates.hpp>

#include <credence/sdk/figure.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace credence {
namespace {

/// Equal bins. Those of counts hold whole numbers.
struct Bins {
    double low;
    double width;
    std::size_t count;

    Bins(double least, double greatest, std::size_t most, bool whole)
        : low(whole ? least - 0.5 : least),
          width(whole ? std::ceil((greatest - least + 1) / static_cast<double>(most))
                      : std::max((greatest - least) / static_cast<double>(most),
                                 1e-12 * std::abs(least) + 1e-300)),
          count(std::min(static_cast<std::size_t>((greatest - low) / width) + 1, most + 1)) {}

    [[nodiscard]] double edge(double bin) const { return low + width * bin; }

    /// The share of the values in each bin.
    [[nodiscard]] std::vector<double> shares(std::span<const double> values) const {
        std::vector<double> result(count);
        for (const double value : values) {
            if (const double bin = (value - low) / width; bin >= 0 && bin < static_cast<double>(count)) {
                result[static_cast<std::size_t>(bin)] += 1 / static_cast<double>(values.size());
            }
        }
        return result;
    }
};

/// All of `observed`, and the central part of `others`, whose tails may be very long.
std::pair<double, double> span_of(std::span<const double> observed, std::vector<double> others) {
    std::erase_if(others, [](double value) { return !std::isfinite(value); });
    std::sort(others.begin(), others.end());
    const auto [least, greatest] = std::minmax_element(observed.begin(), observed.end());
    const std::size_t cut = others.size() / 200;
    return {others.empty() ? *least : std::min(*least, others[cut]),
            others.empty() ? *greatest : std::max(*greatest, others[others.size() - 1 - cut])};
}

/// A Gaussian kernel with Silverman's bandwidth, over binned values.
std::vector<double> density(const Bins& bins, std::vector<double> values) {
    std::sort(values.begin(), values.end());
    const double spread = (values[values.size() * 3 / 4] - values[values.size() / 4]) / 1.34;
    const double reach =
        std::max(1.0, 0.9 * spread * std::pow(static_cast<double>(values.size()), -0.2) / bins.width);
    const std::vector<double> shares = bins.shares(values);
    std::vector<double> result(bins.count);
    for (std::size_t to = 0; to < bins.count; ++to) {
        for (std::size_t from = 0; from < bins.count; ++from) {
            const double distance = (static_cast<double>(to) - static_cast<double>(from)) / reach;
            result[to] += shares[from] * std::exp(-distance * distance / 2) / (2.5066 * reach * bins.width);
        }
    }
    return result;
}

constexpr const char* densities = R"({{
  "encoding": {{"x": {{"field": "value", "type": "quantitative", "title": {}, "scale": {{"zero": false, "nice": false}}}},
               "y": {{"field": "density", "type": "quantitative"}}}},
  "layer": [
    {{"transform": [{{"filter": "datum.set > 0"}}], "mark": {{"type": "line", "opacity": 0.3, "strokeWidth": 1}},
     "encoding": {{"detail": {{"field": "set"}}}}}},
    {{"transform": [{{"filter": "datum.set == 0"}}], "mark": {{"type": "line", "color": "black", "strokeWidth": 2}}}}]}})";

constexpr const char* bars = R"({{
  "encoding": {{"x": {{"field": "value", "type": "ordinal", "title": {}, "sort": null,
                     "axis": {{"labelAngle": 0, "labelOverlap": "parity"}}}}}},
  "layer": [
    {{"mark": {{"type": "bar", "color": "#bbbbbb"}},
     "encoding": {{"y": {{"field": "observed", "type": "quantitative", "title": "share of rows"}}}}}},
    {{"mark": {{"type": "rule", "strokeWidth": 2}},
     "encoding": {{"y": {{"field": "low", "type": "quantitative"}}, "y2": {{"field": "high"}}}}}},
    {{"mark": {{"type": "circle", "opacity": 1}}, "encoding": {{"y": {{"field": "middle", "type": "quantitative"}}}}}}]}})";

constexpr const char* histograms = R"({
  "facet": {"field": "statistic", "type": "nominal", "title": null, "sort": null}, "columns": 2,
  "resolve": {"scale": {"x": "independent", "y": "independent"}},
  "spec": {"height": 90, "layer": [
    {"mark": {"type": "rect", "opacity": 0.6},
     "encoding": {"x": {"field": "from", "type": "quantitative", "title": null, "scale": {"zero": false}},
                  "x2": {"field": "to"}, "y": {"field": "share", "type": "quantitative"}, "y2": {"datum": 0}}},
    {"mark": {"type": "rule", "color": "black", "strokeWidth": 2},
     "encoding": {"x": {"aggregate": "min", "field": "observed", "type": "quantitative"}}}]}})";

Table count_table(const Replicated& replicated, const Bins& bins, const Levels* levels) {
    std::vector<std::vector<double>> by_bin(bins.count);
    for (const std::vector<double>& example : replicated.examples) {
        const std::vector<double> shares = bins.shares(example);
        for (std::size_t bin = 0; !example.empty() && bin < bins.count; ++bin) {
            by_bin[bin].push_back(shares[bin]);
        }
    }
    Table table{"counts", {"value", "observed", "low", "middle", "high"}};
    const std::vector<double> observed = bins.shares(replicated.series.observed);
    for (std::size_t bin = 0; bin < bins.count; ++bin) {
        std::vector<double>& shares = by_bin[bin];
        std::sort(shares.begin(), shares.end());
        shares.resize(std::max<std::size_t>(shares.size(), 1), not_a_number);
        const double first = bins.edge(static_cast<double>(bin)) + 0.5;
        const bool named =
            levels != nullptr && bins.width == 1 && first <= static_cast<double>(levels->labels.size());
        table.rows.push_back(
            {named ? levels->labels[static_cast<std::size_t>(first) - 1]
                   : number_text(first) + (bins.width > 1 ? "-" + number_text(first + bins.width - 1) : ""),
             observed[bin], shares[shares.size() / 20], shares[shares.size() / 2],
             shares[shares.size() - 1 - shares.size() / 20]});
    }
    return table;
}

} // namespace

Figure replicates_figure(const Replicated& replicated, bool discrete, const Levels* levels) {
    const Series& series = replicated.series;
    std::vector<double> pooled;
    for (const std::vector<double>& example : replicated.examples) {
        pooled.insert(pooled.end(), example.begin(), example.end());
    }
    const auto [least, greatest] = span_of(series.observed, std::move(pooled));
    const std::string remark =
        replicated.completed ? " Censored rows are shown at values drawn beyond their limits." : "";
    const std::string title = "Observed and replicated " + series.name;
    if (discrete) {
        return {title,
                "Grey bars are observed; points and lines show the middle and the 90% range of replicated "
                "data. Most "
                "bars should end within their lines." +
                    remark,
                fmt::format(fmt::runtime(bars), json_text(series.name)),
                count_table(replicated, Bins(least, greatest, 30, true), levels)};
    }
    const Bins bins(least, greatest, 80, false);
    Table table{"densities", {"set", "value", "density"}};
    for (std::size_t set = 0; set <= replicated.examples.size(); ++set) {
        const std::vector<double>& values = set == 0 ? series.observed : replicated.examples[set - 1];
        const std::vector<double> heights = values.empty() ? values : density(bins, values);
        for (std::size_t bin = 0; bin < heights.size(); ++bin) {
            table.rows.push_back({set, bins.edge(static_cast<double>(bin) + 0.5), heights[bin]});
        }
    }
    return {
        title,
        "The black line is the observed data. It should look like one more of the thin, replicated ones." +
            remark,
        fmt::format(fmt::runtime(densities), json_text(series.name)), std::move(table)};
}

Figure statistics_figure(const Replicated& replicated) {
    Table table{"statistics", {"statistic", "observed", "from", "to", "share"}};
    for (const Check& check : replicated.checks) {
        if (!std::isfinite(check.observed)) {
            continue;
        }
        const auto [least, greatest] = span_of({&check.observed, 1}, check.replicated);
        const Bins bins(least, greatest, 30,
                        std::all_of(check.replicated.begin(), check.replicated.end(),
                                    [](double value) { return !(value - std::floor(value) > 0); }));
        const std::vector<double> shares = bins.shares(check.replicated);
        for (std::size_t bin = 0; bin < bins.count; ++bin) {
            const auto place = static_cast<double>(bin);
            table.rows.push_back(
                {check.statistic, check.observed, bins.edge(place), bins.edge(place + 1), shares[bin]});
        }
    }
    return {"Test statistics of " + replicated.series.name,
            "Each histogram shows a statistic of the replicated data. The observed value, in black, should "
            "fall within it.",
            histograms, std::move(table)};
}

} // namespace credence
