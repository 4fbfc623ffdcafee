// Partial dependence (Friedman 2001): the outcome's mean over the fitted rows, with one predictor set in all.

#include "draws/figures.hpp"

#include <credence/abilities.hpp>
#include <credence/detail/lists.hpp>
#include <credence/sdk/detail/outcomes/outcome_rows.hpp>
#include <credence/sdk/figure.hpp>
#include <credence/sdk/statistics/ranks.hpp>
#include <credence/sdk/statistics/value_draws.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <set>

namespace credence::report {
namespace {

constexpr std::size_t most_figures = 12;
constexpr std::size_t most_labels = 20;
constexpr std::size_t grid_points = 21;
constexpr std::size_t most_rows = 200;
constexpr std::size_t most_draws = 400;

std::string cell_of(const Variable& column, std::size_t row) {
    return column.numbers.empty() || (!column.labels.empty() && parse_number(column.labels[row]))
               ? column.labels[row]
               : number_text(column.numbers[row]);
}

/// The values at which a predictor is shown.
struct Settings {
    std::vector<std::string> values;
    bool continuous;
};

class Dependence {
public:
    Dependence(const Fit& fit, const Response& fitted)
        : fit_(fit), fitted_(fitted), rows_(indices(fitted.term.rows)) {
        if (rows_.size() > most_rows) {
            Random random(1, "rows", 0);
            for (std::size_t row = 0; row < most_rows; ++row) {
                std::swap(rows_[row], rows_[row + random() % (rows_.size() - row)]);
            }
            rows_.resize(most_rows);
        }
    }

    [[nodiscard]] std::optional<Figure> figure(const Variable& predictor) const {
        for (const Settings& settings : choices(predictor)) {
            if (const auto response = respond(predictor, settings)) {
                return draw(predictor, settings, means(*response, settings.values.size()));
            }
        }
        return std::nullopt;
    }

private:
    /// Numbers get a curve, unless the model turns out to take them as labels.
    static std::vector<Settings> choices(const Variable& predictor) {
        std::vector<Settings> all;
        std::set<std::pair<double, std::string>> distinct;
        for (std::size_t row = 0; row < predictor.shape.size() && distinct.size() <= most_labels; ++row) {
            distinct.emplace(predictor.numbers.empty() ? 0 : predictor.numbers[row], cell_of(predictor, row));
        }
        if (!predictor.numbers.empty() && distinct.size() > 2) {
            const auto [low, high] = std::minmax_element(predictor.numbers.begin(), predictor.numbers.end());
            Settings& grid = all.emplace_back(Settings{{}, true});
            for (std::size_t point = 0; point < grid_points; ++point) {
                // One point is a little off, so that the grid can't fall on labels alone.
                const double place = static_cast<double>(point) + (point == 1 ? 0.00137 : 0);
                grid.values.push_back(number_text(std::lerp(*low, *high, place / (grid_points - 1))));
            }
        }
        if (distinct.size() > 1 && distinct.size() <= most_labels) {
            Settings& each = all.emplace_back(Settings{{}, false});
            for (const auto& value : distinct) {
                each.values.push_back(value.second);
            }
        }
        return all;
    }

    /// The chosen rows, once for each setting. Null if the model can't predict there from its fit alone.
    [[nodiscard]] std::shared_ptr<const Response> respond(const Variable& predictor,
                                                          const Settings& settings) const {
        std::vector<Config::Entry> columns;
        for (const Variable& column : fitted_.predictors) {
            std::vector<Config> cells;
            for (const std::string& value : settings.values) {
                for (const std::size_t row : rows_) {
                    cells.push_back(Config::of_text(&column == &predictor ? value : cell_of(column, row)));
                }
            }
            columns.push_back({Config::of_text(column.name), Config::of_items(std::move(cells))});
        }
        const Config name = Config::of_text(fitted_.term.name);
        const Config rows = Config::of_entries(std::move(columns));
        try {
            const Responses responses = fit_.model->responses({&name, 1}, &rows);
            const bool whole = responses.each[0]->term.rows == settings.values.size() * rows_.size();
            return whole && responses.warnings.empty() ? responses.each[0] : nullptr;
        } catch (const InputError&) {
            return nullptr;
        }
    }

    /// For each setting, draws of the mean over the rows.
    [[nodiscard]] std::vector<std::vector<double>> means(const Response& response,
                                                         std::size_t settings) const {
        const ValueDraws draws(*fit_.model, &fit_.draws);
        const std::size_t count = std::min(draws.size(), most_draws);
        std::vector<std::vector<double>> all(settings, std::vector<double>(count));
        for_runs_of_draws(count, [&](std::size_t, std::size_t first, std::size_t length) {
            OutcomeRows rows(response, 0, response.term.rows, false);
            std::vector<double> mean(rows.size());
            std::vector<double> variance(rows.size());
            for (std::size_t place = first; place < first + length; ++place) {
                Random random(1, "means", place);
                draws.for_each(place * draws.size() / count, 1,
                               [&](std::size_t, std::span<const double> values) {
                                   rows.set(values, random, random);
                                   rows.moments(random, mean, variance);
                               });
                for (std::size_t row = 0; row < mean.size(); ++row) {
                    all[row / rows_.size()][place] += mean[row] / static_cast<double>(rows_.size());
                }
            }
            if (rows.centred()) {
                centred_ = true;
            }
        });
        return all;
    }

    [[nodiscard]] std::optional<Figure> draw(const Variable& predictor, const Settings& settings,
                                             std::vector<std::vector<double>> means) const {
        for (std::vector<double>& draws : means) {
            std::erase_if(draws, [](double mean) { return !std::isfinite(mean); });
        }
        // It may only set the spread, or the outcome may have no mean.
        if (std::equal(means.begin() + 1, means.end(), means.begin()) ||
            std::any_of(means.begin(), means.end(), [](const auto& draws) { return draws.empty(); })) {
            return std::nullopt;
        }
        Table table{"effect", {"value", "median", "low", "high"}};
        const double tail = (1 - fit_.settings.mass) / 2;
        for (std::size_t setting = 0; setting < means.size(); ++setting) {
            const std::string& value = settings.values[setting];
            const auto quantile = [&](double share) {
                return credence::quantile(means[setting], share, false);
            };
            table.rows.push_back({settings.continuous ? Value(parse_number(value).value_or(0)) : Value(value),
                                  quantile(0.5), quantile(tail), quantile(1 - tail)});
        }
        const std::string specification = fmt::format(
            R"({{"encoding": {{"x": {{"field": "value", "title": {}, {}}}}}, "layer": [
                {{"mark": {}, "encoding": {{"y2": {{"field": "high"}},
                  "y": {{"field": "low", "type": "quantitative", "scale": {{"zero": false}}, "title": {}}}}}}},
                {{"mark": {}, "encoding": {{"y": {{"field": "median", "type": "quantitative"}}}}}}]}})",
            json_text(predictor.name),
            settings.continuous ? R"("type": "quantitative", "scale": {"zero": false, "nice": false})"
            : settings.values.size() <= 6 ? R"("type": "nominal", "sort": null, "axis": {"labelAngle": 0})"
                                          : R"("type": "nominal", "sort": null)",
            settings.continuous ? R"({"type": "area", "opacity": 0.25})" : R"("rule")",
            json_text((centred_ ? "centre of " : "mean of ") + fitted_.term.name),
            settings.continuous ? R"("line")" : R"({"type": "point", "filled": true})");
        return Figure{
            fmt::format("Effect of {} on {}", predictor.name, fitted_.term.name),
            fmt::format(
                "The mean outcome over {}, with this predictor set in each and the others as observed, "
                "and its {:g}% interval. It is causal only if the model holds every common cause.",
                rows_.size() < fitted_.term.rows ? fmt::format("{} random rows", rows_.size()) : "the rows",
                100 * fit_.settings.mass),
            specification, std::move(table)};
    }

    const Fit& fit_;
    const Response& fitted_;
    std::vector<std::size_t> rows_;
    /// Whether a centre has served for a mean that does not exist.
    mutable std::atomic<bool> centred_ = false;
};

bool is_regression(const Response& response) {
    const auto is_column = [](const Variable& predictor) { return predictor.shape.rank() == 1; };
    return response.divisible && !has_text_labels(response) && response.term.shape.rank() == 1 &&
           response.term.call.distribution && response.term.call.distribution->as<Moments>() != nullptr &&
           std::all_of(response.predictors.begin(), response.predictors.end(), is_column);
}

} // namespace

std::vector<Figure> predictor_figures(const Fit& fit) {
    std::vector<Figure> figures;
    if (fit.model == nullptr || fit.of_prior) {
        return figures;
    }
    try {
        for (const auto& response : fit.model->responses({}, nullptr).each) {
            // A row's prediction has no meaning without the rows before it.
            if (response->series && std::ranges::any_of(fit.model->terms(), &Term::reads_history)) {
                continue;
            }
            const Dependence dependence(fit, *response);
            for (const Variable& predictor : response->predictors) {
                if (figures.size() == most_figures || !is_regression(*response)) {
                    break;
                }
                if (std::optional<Figure> figure = dependence.figure(predictor)) {
                    figures.push_back(std::move(*figure));
                }
            }
        }
    } catch (const InputError&) {
        // Draws from another tool may lack the model's parameters.
        return {};
    }
    return figures;
}

} // namespace credence::report
