#include "prediction_rows.hpp"
#include "predictive_step.hpp"
#include "survival.hpp"

#include <credence/plugin.hpp>
#include <credence/sdk/detail/steps.hpp>

#include <credence/detail/lists.hpp>
#include <credence/sdk/detail/outcomes/curves.hpp>
#include <credence/yielding.hpp>
#include <fmt/core.h>

#include <algorithm>

namespace credence::diagnostics {
namespace {

/// The cells that tell a response's rows apart.
class RowKeys {
public:
    RowKeys(const Response& response, const PredictionRows& asked)
        : numbers_(asked.row_numbers.empty() ? response.row_numbers : asked.row_numbers) {
        constexpr std::size_t most_cells = 1'000'000;
        const std::vector<Variable>& all = asked.columns ? *asked.columns : response.predictors;
        for (const Variable& column :
             std::span(all).first(all.size() * response.term.rows <= most_cells ? all.size() : 0)) {
            if (column.shape.rank() == 1 && column.name != response.term.name) {
                columns_.push_back({.values = column, .use = CodedColumn::Use::label});
            }
        }
    }

    [[nodiscard]] std::vector<std::string> names(std::initializer_list<std::string> more) const {
        std::vector<std::string> all{"row"};
        add_key_columns(all, mapped(columns_, &CodedColumn::name));
        all.insert(all.end(), more);
        return all;
    }

    [[nodiscard]] std::vector<Value> cells(std::size_t row, std::initializer_list<Value> more) const {
        std::vector<Value> all{numbers_[row]};
        std::ranges::transform(columns_, std::back_inserter(all),
                               [&](const CodedColumn& column) { return column.shown(row); });
        all.insert(all.end(), more);
        return all;
    }

private:
    std::span<const std::size_t> numbers_;
    std::vector<CodedColumn> columns_;
};

void add_table(const Response& response, const RowKeys& keys, std::span<const Prediction> predictions,
               Results& results) {
    constexpr std::ptrdiff_t statistics = 6;
    const Shape labelling = labelling_axes(response);
    Table& table = results.add_table(response.term.name,
                                     keys.names({"mean", "sd", "low", "high", "epistemic", "aleatoric"}));
    if (labelling.rank() > 0) {
        table.columns.insert(table.columns.end() - statistics, "element");
    }
    for (std::size_t element = 0; element < predictions.size(); ++element) {
        const std::size_t row = element / width_of(response);
        if (lacks_lag(response, row) ||
            (is_partial(response, row) && !std::isnan(response.term.outcome[element]))) {
            continue;
        }
        const Prediction& one = predictions[element];
        std::vector<Value>& cells =
            table.rows.emplace_back(keys.cells(row, {one.mean, std::sqrt(one.epistemic + one.aleatoric),
                                                     one.low, one.high, one.epistemic, one.aleatoric}));
        if (response.nominal) {
            std::fill(cells.end() - statistics, cells.end(), not_a_number);
        }
        if (labelling.rank() > 0) {
            cells.insert(cells.end() - statistics, element_label(labelling, element));
        }
    }
}

void add_probabilities(const Response& response, const RowKeys& keys, std::span<const Prediction> predictions,
                       Results& results) {
    Table& table =
        results.add_table(response.term.name + "_probabilities", keys.names({"label", "probability"}));
    for (std::size_t row = 0; row < predictions.size(); ++row) {
        for (std::size_t level = 0; level < predictions[row].probabilities.size(); ++level) {
            table.rows.push_back(
                keys.cells(row, {response.levels->labels[level], predictions[row].probabilities[level]}));
        }
    }
}

class Predict final : public PredictiveStep, public ChoosesYields {
public:
    explicit Predict(const StepSetup& setup)
        : PredictiveStep(setup), at_new_rows_(setup.options().has("at") || setup.options().has("grid")),
          keeps_draws_(setup.options().flag("keep_draws")), rows_(prediction_rows(setup)) {
        take(rows_.responses, "predict");
        mixed_ = rows_.mixed;
        if (keeps_draws_ && responses().each.size() > 1 &&
            std::ranges::any_of(responses().each, &Response::noisy)) {
            throw InputError(
                setup.options().config("keep_draws").position(),
                "these outcomes each draw what the rows lack, so their draws would not belong together",
                "choose one with `of`");
        }
        const Config times = given_or_nothing(setup.options(), "times");
        times_ = mapped(times.items(), &Config::number);
        const auto has_tails = [](const auto& one) {
            return tails_of(one->term.call.distribution.get()) != nullptr;
        };
        if (!times_.empty() && std::ranges::none_of(responses().each, has_tails)) {
            throw InputError(times.position(),
                             "`times` needs an outcome of one number whose family has a CDF");
        }
        if (!times_.empty() && !mixed_.empty()) {
            throw InputError(times.position(), "a survival curve is for one level of each factor",
                             "list the other factors under `grid` too");
        }
        if (constexpr std::size_t most_times = 1000; times_.size() > most_times) {
            throw InputError(times.position(),
                             fmt::format("these are more than the limit of {} times", most_times));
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

    [[nodiscard]] std::vector<Yield> yields() const override {
        return keeps_draws_ ? std::vector<Yield>{Draws::derived} : std::vector<Yield>();
    }

private:
    void finish(std::span<const PredictionTask> tasks, StepContext& context) override {
        if (!rows_.sentence.empty()) {
            context.results().set("about", rows_.sentence);
        }
        if (keeps_draws_) {
            yield_predictive_draws(model_, tasks, rows_.row_numbers, context);
        }
    }

    void report(const PredictionTask& task, std::span<const Prediction> predictions,
                StepContext& context) override {
        Results& results = context.results();
        const Response& response = task.response;
        const RowKeys keys(response, rows_);
        add_table(response, keys, predictions, results);
        if (response.levels) {
            add_probabilities(response, keys, predictions, results);
        }
        constexpr std::size_t most_curves_unasked = 50;
        if (!times_.empty() ? tails_of(response.term.call.distribution.get()) != nullptr
                            : at_new_rows_ && mixed_.empty() && is_lifetime(response) &&
                                  response.term.rows <= most_curves_unasked) {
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
    bool keeps_draws_;
    PredictionRows rows_;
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
                    {"grid", Type::map, "",
                     "In place of `at`: columns whose values are crossed, as in {x: [0, 5], g: all}. Other "
                     "numbers are at their means, and other factors have equal weights."},
                    groups_option("",
                                  "For a group effect whose column the rows don't give: a new group from its "
                                  "population, or a typical one. Under `grid`, by default the first."),
                    {"keep_draws", Type::flag, "false",
                     "Whether to store the predictive draws, for steps that name this one in `from`."},
                    {"of", Type::texts, "", "Outcomes or `let` names. By default, all outcomes."},
                    {"times", Type::numbers, "",
                     "For survival curves: each row's chance to exceed each. By default, a censored lifetime "
                     "at up to 50 new rows gets about 20."},
                    mass_option()},
        .needs_model = true,
        .make = [](const StepSetup& setup) { return std::make_unique<diagnostics::Predict>(setup); }});
}
