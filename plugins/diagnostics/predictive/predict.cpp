#include "predictive_step.hpp"
#include "survival.hpp"

#include <credence/plugin.hpp>
#include <credence/sdk/detail/steps.hpp>

#include <credence/detail/lists.hpp>
#include <fmt/core.h>

#include <algorithm>

namespace credence::diagnostics {
namespace {

void add_table(const Response& response, std::span<const Prediction> predictions, Results& results) {
    const Shape labelling = labelling_axes(response);
    Table& table =
        results.add_table(response.term.name, {"row", "mean", "sd", "low", "high", "epistemic", "aleatoric"});
    if (labelling.rank() > 0) {
        table.columns.insert(table.columns.begin() + 1, "element");
    }
    for (std::size_t element = 0; element < predictions.size(); ++element) {
        const std::size_t row = element / width_of(response);
        if (lacks_lag(response, row) ||
            (is_partial(response, row) && !std::isnan(response.term.outcome[element]))) {
            continue;
        }
        const Prediction& one = predictions[element];
        std::vector<Value>& cells = table.rows.emplace_back();
        cells = {response.row_numbers[row],
                 one.mean,
                 std::sqrt(one.epistemic + one.aleatoric),
                 one.low,
                 one.high,
                 one.epistemic,
                 one.aleatoric};
        if (response.nominal) {
            std::fill(cells.begin() + 1, cells.end(), not_a_number);
        }
        if (labelling.rank() > 0) {
            cells.insert(cells.begin() + 1, element_label(labelling, element));
        }
    }
}

void add_probabilities(const Response& response, std::span<const Prediction> predictions, Results& results) {
    Table& table = results.add_table(response.term.name + "_probabilities", {"row", "label", "probability"});
    for (std::size_t row = 0; row < predictions.size(); ++row) {
        for (std::size_t level = 0; level < predictions[row].probabilities.size(); ++level) {
            table.rows.push_back({response.row_numbers[row], response.levels->labels[level],
                                  predictions[row].probabilities[level]});
        }
    }
}

class Predict final : public PredictiveStep {
public:
    explicit Predict(const StepSetup& setup)
        : PredictiveStep(setup), at_new_rows_(setup.options().has("at")) {
        take(model_.responses(names_.items(), at_new_rows_ ? &setup.options().config("at") : nullptr),
             "predict");
        const Config times = given_or_nothing(setup.options(), "times");
        times_ = mapped(times.items(), &Config::number);
        const auto has_tails = [](const auto& one) {
            return tails_of(one->term.call.distribution.get()) != nullptr;
        };
        if (!times_.empty() && std::ranges::none_of(responses().each, has_tails)) {
            throw InputError(times.position(),
                             "`times` needs an outcome of one number whose family has a CDF");
        }
        constexpr std::size_t most_lines = 1'000'000;
        if (std::ranges::any_of(responses().each, [&](const auto& one) {
                return one->term.rows * times_.size() > most_lines;
            })) {
            throw InputError(
                times.position(),
                fmt::format("the rows times these times are more than the limit of {}", most_lines));
        }
    }

private:
    void report(const PredictionTask& task, std::span<const Prediction> predictions,
                StepContext& context) override {
        Results& results = context.results();
        const Response& response = task.response;
        add_table(response, predictions, results);
        if (response.levels) {
            add_probabilities(response, predictions, results);
        }
        constexpr std::size_t most_curves_unasked = 50;
        if (!times_.empty()
                ? tails_of(response.term.call.distribution.get()) != nullptr
                : at_new_rows_ && is_lifetime(response) && response.term.rows <= most_curves_unasked) {
            add_survival_curves(response, task.draws,
                                times_.empty() ? usual_times(fitted(task.number), 20) : times_, task.mass,
                                context);
        }
        if (!response.conditioned.empty()) {
            results.notes.push_back(fmt::format("{} rows of '{}' lack a lag, and so have no prediction",
                                                response.conditioned.size(), response.term.name));
        }
        if (has_figure(response, results)) {
            results.figures.push_back(
                prediction_figure(task, at_new_rows_ ? fitted(task.number) : response, predictions, context));
        }
    }

    bool at_new_rows_;
    std::vector<double> times_;
};

} // namespace
} // namespace credence::diagnostics

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    using Type = Option::Type;
    plugin.add(StepDeclaration{
        .name = "predict",
        .help =
            "The predictive mean, sd and interval of each row, with the variance split into what more data "
            "would remove (epistemic) and what it would not (aleatoric).",
        .options = {{"at", Type::data, "", "New rows. By default, the fitted ones."},
                    {"of", Type::texts, "", "Outcomes or `let` names. By default, all outcomes."},
                    {"times", Type::numbers, "",
                     "For survival curves: each row's chance to exceed each. By default, a censored lifetime "
                     "at up to 50 new rows gets about 20."},
                    mass_option()},
        .needs_model = true,
        .make = [](const StepSetup& setup) { return std::make_unique<diagnostics::Predict>(setup); }});
}
