#include "predictive_step.hpp"

#include <credence/detail/lists.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/detail/steps.hpp>
#include <credence/series.hpp>

namespace credence::diagnostics {
namespace {

/// A table whose lines begin with a row's step, time and series.
class SeriesTable {
public:
    SeriesTable(const Response& response, const std::string& name, const std::vector<std::string>& columns,
                Results& results)
        : series_(response.series.get()), table_(results.add_table(name, {"step"})) {
        for (const std::string& column :
             series_ != nullptr ? std::vector{series_->time, series_->by} : std::vector<std::string>()) {
            if (!column.empty()) {
                table_.columns.push_back(column == "step" || contains(columns, column) ? column + "_"
                                                                                       : column);
            }
        }
        table_.columns.insert(table_.columns.end(), columns.begin(), columns.end());
    }

    void add(std::size_t row, const std::vector<Value>& cells) {
        std::vector<Value>& line = table_.rows.emplace_back();
        line.emplace_back(series_ != nullptr ? series_->rows[row].step : row + 1);
        if (series_ != nullptr && !series_->time.empty()) {
            const SeriesRows::Row& own = series_->rows[row];
            own.time_label.empty() ? line.emplace_back(own.time) : line.emplace_back(own.time_label);
        }
        if (series_ != nullptr && !series_->by.empty()) {
            line.emplace_back(series_->labels[series_->rows[row].series]);
        }
        line.insert(line.end(), cells.begin(), cells.end());
    }

private:
    const SeriesRows* series_;
    Table& table_;
};

class Forecast final : public PredictiveStep {
public:
    explicit Forecast(const StepSetup& setup) : PredictiveStep(setup) {
        const Options& options = setup.options();
        if (options.has("at") == options.has("steps")) {
            throw InputError("forecast needs just one of `steps` and `at`",
                             "write `forecast: {steps: 12}`, or `forecast: {at: future.csv}` if the model "
                             "needs future predictors");
        }
        splits_variance_ = false;
        take(forecast(model_, names_.items(), options.has("at") ? &options.config("at") : nullptr,
                      options.has("at") ? 0 : options.count("steps")),
             "forecast");
    }

private:
    void report(const PredictionTask& task, std::span<const Prediction> predictions,
                StepContext& context) override {
        Results& results = context.results();
        const Response& response = task.response;
        const Shape labelling = labelling_axes(response);
        std::vector<std::string> columns{"element", "mean", "sd", "low", "high"};
        columns.erase(columns.begin(), columns.begin() + (labelling.rank() > 0 ? 0 : 1));
        const std::size_t per_row =
            response.series ? predictions.size() / response.series->rows.size() : labelling.size();
        SeriesTable table(response, response.term.name, columns, results);
        for (std::size_t element = 0; element < predictions.size(); ++element) {
            const Prediction& one = predictions[element];
            std::vector<Value> cells{one.mean, std::sqrt(one.epistemic + one.aleatoric), one.low, one.high};
            if (response.nominal) {
                std::ranges::fill(cells, not_a_number);
            }
            if (labelling.rank() > 0) {
                cells.insert(cells.begin(), element_label(labelling, element));
            }
            table.add(element / per_row, cells);
        }
        if (response.levels) {
            SeriesTable chances(response, response.term.name + "_probabilities", {"label", "probability"},
                                results);
            for (std::size_t element = 0; element < predictions.size(); ++element) {
                for (std::size_t level = 0; level < predictions[element].probabilities.size(); ++level) {
                    chances.add(element / per_row,
                                {response.levels->labels[level], predictions[element].probabilities[level]});
                }
            }
        }
        if (has_figure(response, results) && response.series) {
            results.figures.push_back(fan_figure(task, fitted(task.number), predictions));
        }
    }
};

} // namespace
} // namespace credence::diagnostics

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    using Type = Option::Type;
    plugin.add(StepDeclaration{
        .name = "forecast",
        .help = "Continues each series, drawing its outcomes and latent values in turn. The intervals hold "
                "the uncertainty of the parameters, of the states and of the outcomes.",
        .options = {{"steps", Type::number, "", "How many rows to add to each series.", range::whole(1, 1e6)},
                    {"at", Type::data, "", "In place of `steps`, the future rows with their predictors."},
                    {"of", Type::texts, "", "Outcomes or `let` names. By default, all outcomes."},
                    mass_option()},
        .needs_model = true,
        .make = [](const StepSetup& setup) { return std::make_unique<diagnostics::Forecast>(setup); }});
}
