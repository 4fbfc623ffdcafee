#include "comparison/held_out.hpp"
#include "comparison/scoring.hpp"
#include "faults.hpp"
#include "folds.hpp"
#include "refits.hpp"
#include "unpooled.hpp"

#include <credence/detail/lists.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/statistics/columns.hpp>

#include <credence/sdk/detail/outcomes/outcome_rows.hpp>
#include <credence/sdk/detail/outcomes/pointwise_likelihood.hpp>
#include <credence/sdk/detail/outcomes/row_plan.hpp>
#include <credence/series.hpp>
#include <fmt/core.h>

namespace credence::diagnostics {
namespace {

/// A mean of fewer likelihoods has a relative error above a third, and its log is biased low.
constexpr double fewest_effective_draws = 10;

/// What the fit without one fold found.
struct Trial {
    FitNotes notes{};
    /// As [outcome][held row].
    std::vector<std::vector<Prediction>> predictions{};

    void exchange(State& state) {
        state(notes);
        state(predictions);
    }
};

FitNotes notes_on(const StepReport& fit, const Model& model) {
    FitNotes notes = FitNotes::of(fit);
    for (const Mixing& own : mixing_of_columns(*fit.draws, notes.markov ? model.value_count() : 0)) {
        notes.note(own);
    }
    return notes;
}

/// A fold takes all the copies of a row. Where rows are cells by outcome, the fit without one has never seen
/// its like.
void refuse_frequency_table(const Model& model, const Response& outcome) {
    constexpr double slight_share = 0.005;
    const std::vector<double> weights = fitted_weights(model, outcome);
    const double most = std::ranges::max(weights);
    if (most > 1 && most > slight_share * total_of(weights) && is_discrete(outcome) &&
        std::ranges::all_of(weights, [](double one) { return one == std::floor(one); })) {
        throw InputError(outcome.term.position,
                         fmt::format("the rows of '{}' are a table of frequencies, and leaving out whole "
                                     "cells would bias each fit",
                                     outcome.term.name),
                         "use `loo`, which leaves out one case at a time; give each case a row; or hold out "
                         "whole groups with `by`");
    }
}

/// A job for each fold, and a last one that scores the fit to all rows, for p_eff.
class Kfold final : public Step {
public:
    explicit Kfold(const StepSetup& setup)
        : model_(*setup.model()), scorer_(setup, Scorer::Units::single_rows),
          folds_(setup, scorer_.outcomes()), by_group_(setup.options().has("by")) {
        if (folds_.in_time && setup.options().has("of")) {
            throw InputError(
                setup.options().config("of").position(),
                "with `ahead`, the future of every outcome is left out, so `of` can't choose some");
        }
        draws_lags_ = folds_.in_time && setup.options().count("ahead") > 1 &&
                      std::ranges::any_of(model_.terms(), [](const Term& term) {
                          return term.in_turn && term.role == Term::Role::likelihood;
                      });
        if (draws_lags_ && std::ranges::any_of(scorer_.outcomes(), [](const auto& one) {
                return !one->term.call.distribution;
            })) {
            throw InputError(setup.options().config("ahead").position(),
                             "a custom likelihood can't be drawn, so its lags can look only one step ahead",
                             "write `ahead: 1`");
        }
        if (!by_group_ && !folds_.in_time) {
            std::ranges::for_each(scorer_.outcomes(),
                                  [&](const auto& outcome) { refuse_frequency_table(model_, *outcome); });
        }
        if (setup.options().has("sampler")) {
            sampler_ = setup.options().config("sampler");
            setup.check_fit(*sampler_);
        } else if (has_parameters() && draws_are_foreign(setup)) {
            throw InputError("kfold fits the model again, and can't do so by reading draws",
                             "say how to fit it, as in `kfold: {sampler: nuts}`");
        }
    }

    [[nodiscard]] std::vector<Need> needs() const override {
        return {{.product = Draws::posterior,
                 .optional = sampler_ || !has_parameters(),
                 .remedy = "put a sampler such as `nuts` before it, or give it the option `sampler`"}};
    }

    void job(std::size_t number, StepContext& context, State& answer) const override {
        if (number == folds_.count) {
            score_all_rows(context, answer);
            return;
        }
        const auto outcomes = scorer_.outcomes();
        std::map<std::string, std::vector<std::size_t>> held;
        for (std::size_t outcome = 0; outcome < outcomes.size(); ++outcome) {
            held[outcomes[outcome]->term.name] = folds_.hidden_rows(outcome, number);
        }
        Trial trial;
        StepReport fit;
        if (has_parameters()) {
            fit = fit_without(held, fmt::format("fold {}", number + 1), context);
            trial.notes = notes_on(fit, model_);
        }
        const ValueDraws draws(model_, fit.draws.get(), 1);
        const Responses forecasts = draws_lags_ ? without_future(model_, held) : Responses();
        for (const auto& outcome : outcomes) {
            const std::size_t place = &outcome - outcomes.data();
            const std::vector<std::size_t> rows = folds_.rows(place, number);
            trial.predictions.push_back(predict_held_out(draws_lags_ ? *forecasts.each[place] : *outcome,
                                                         rows, held[outcome->term.name], draws,
                                                         [&](double /*fraction*/) { context.progress(1); }));
        }
        answer(trial);
    }

    void run(StepContext& context) override {
        std::vector<State> answers = context.run_jobs(folds_.count + 1);
        std::vector<Trial> trials(folds_.count);
        std::vector<FitNotes> notes;
        for (std::size_t fold = 0; fold < folds_.count; ++fold) {
            answers[fold](trials[fold]);
            notes.push_back(trials[fold].notes);
        }
        const auto score = std::make_shared<Score>();
        std::vector<std::string> warnings;
        answers.back()(*score);
        answers.back()(warnings);

        Results& results = context.results();
        summarise_fits(notes, "fold", results);
        for (const std::string& warning : warnings) {
            if (!contains(results.warnings, warning)) {
                results.warnings.push_back("the fit to all rows, which gives p_eff, warned: " + warning);
            }
        }
        if (by_group_) {
            warn_of_unpooled(model_, scorer_.outcomes(), folds_, results);
        }
        if (const bool lags = std::ranges::any_of(model_.terms(), &Term::in_turn);
            lags && !folds_.in_time && !by_group_) {
            results.warnings.emplace_back(
                "the folds are dealt at random, so each row is predicted with later rows known; leaving out "
                "the future is the fair test of a forecast, as `ahead: 1` does");
        }
        enter(trials, *score, results);
        report_score(*score, false, results);
        results.set("folds", folds_.count);
        tabulate(trials, *score, results);
        context.yield("kfold", score);
    }

private:
    [[nodiscard]] bool has_parameters() const { return model_.value_count() > 0; }

    StepReport fit_without(const std::map<std::string, std::vector<std::size_t>>& held,
                           const std::string& name, StepContext& context) const {
        try {
            return context.fit(sampler_ ? *sampler_ : context.inputs(Draws::posterior).front().report->entry,
                               model_.without_rows(held));
        } catch (const InputError& error) {
            throw InputError(error.position(), fmt::format("in {}: {}", name, error.what()), error.hint());
        }
    }

    void score_all_rows(StepContext& context, State& answer) const {
        const bool fitted = !context.inputs(Draws::posterior).empty();
        StepReport fit =
            fitted || !has_parameters() ? StepReport() : fit_without({}, "the fit to all rows", context);
        Score score = scorer_.score(
            ValueDraws(model_, fitted ? &context.draws() : fit.draws.get(), 1),
            [](auto log_likelihoods) { return Score::Row{.elpd = log_mean_likelihood(log_likelihoods)}; },
            context);
        answer(score);
        answer(fit.results.warnings);
    }

    /// Leaves out the rows before the first fold.
    static void keep_scored(Score::Outcome& outcome) {
        const std::size_t width = outcome.observed.size() / std::max<std::size_t>(outcome.rows.size(), 1);
        std::vector<double> observed;
        for (std::size_t element = 0; width > 0 && element < outcome.observed.size(); ++element) {
            if (outcome.rows[element / width].fold > 0) {
                observed.push_back(outcome.observed[element]);
            }
        }
        outcome.observed = std::move(observed);
        std::erase_if(outcome.rows, [](const Score::Row& one) { return one.fold == 0; });
    }

    /// Turns the score of the fit to all rows into that of the trials.
    void enter(std::span<const Trial> trials, Score& score, Results& results) const {
        Offenders unsteady;
        for (std::size_t outcome = 0; outcome < score.outcomes.size(); ++outcome) {
            const std::string& name = score.outcomes[outcome].name;
            auto row = score.outcomes[outcome].rows.begin();
            std::vector<std::size_t> taken(folds_.count);
            for (std::size_t place = 0; place < folds_.of_row[outcome].size(); ++place) {
                const std::size_t fold = folds_.of_row[outcome][place];
                if (fold == folds_.count) {
                    row += is_observed(*scorer_.outcomes()[outcome], place) ? 1 : 0;
                    continue;
                }
                const auto [elpd, effective_draws] = trials[fold].predictions[outcome][taken[fold]++];
                if (!std::isfinite(elpd)) {
                    throw InputError(
                        fmt::format("fitted without fold {}, the model rules out row {} of '{}' at "
                                    "every draw, so its elpd is not finite",
                                    fold + 1, row->number, name),
                        "ask for more draws, or give it a likelihood that allows such a value");
                }
                *row = {.number = row->number,
                        .elpd = elpd,
                        .p_eff = row->elpd - elpd,
                        .reliable = !has_parameters() || effective_draws >= fewest_effective_draws,
                        .fold = fold + 1,
                        .group = by_group_ ? folds_.unit_of_row[outcome][place] + 1 : 0,
                        .copies = row->copies};
                if (!row->reliable) {
                    unsteady.add(fmt::format("{} row {}", name, row->number), -effective_draws);
                }
                ++row;
            }
            keep_scored(score.outcomes[outcome]);
        }
        unsteady.warn(
            fmt::format("fewer than {} draws carry the prediction of", fewest_effective_draws),
            ", so that elpd is imprecise and likely too low: ask for more draws, and check those rows "
            "for errors",
            results);
    }

    static void tabulate(std::span<const Trial> trials, const Score& score, Results& results) {
        Table& pointwise = results.tables.back();
        pointwise.columns.emplace_back("fold");
        auto line = pointwise.rows.begin();
        std::vector<std::size_t> sizes(trials.size());
        std::vector<double> totals(trials.size());
        for (const Score::Outcome& outcome : score.outcomes) {
            for (const Score::Row& row : outcome.rows) {
                (line++)->emplace_back(row.fold);
                ++sizes[row.fold - 1];
                totals[row.fold - 1] += row.copies * row.elpd;
            }
        }
        Table& table = results.add_table("folds", {"fold", "rows", "elpd", "highest_rhat", "lowest_ess"});
        for (std::size_t fold = 0; fold < trials.size(); ++fold) {
            table.rows.push_back(
                {fold + 1, sizes[fold], totals[fold], trials[fold].notes.rhat, trials[fold].notes.ess});
        }
    }

    const Model& model_;
    Scorer scorer_;
    Folds folds_;
    bool by_group_;
    /// Whether the lags within a fold read draws, so that each row is forecast from the fold's start.
    bool draws_lags_ = false;
    std::optional<Config> sampler_;
};

} // namespace
} // namespace credence::diagnostics

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    std::vector<Option> options = diagnostics::Folds::options();
    options.push_back({.name = "sampler",
                       .type = Option::Type::any,
                       .help = "The step that fits each fold, such as `nuts` or `{nuts: {draws: 500}}`. By "
                               "default, the one whose draws it reads, with the same options."});
    options.push_back(diagnostics::Scorer::option());
    options.back().help =
        "The outcomes to hold out and score; the others stay whole in every fit. By default, all.";
    plugin.add(StepDeclaration{
        .name = "kfold",
        .help =
            "How well each row is predicted (elpd) by a fit that has not seen its fold. Slower than `loo`, "
            "but it holds where Pareto k is high, and can hold out whole groups.",
        .options = std::move(options),
        .needs_model = true,
        .yields = {Yield::saved<diagnostics::Score>("kfold")},
        .make = [](const StepSetup& setup) { return std::make_unique<diagnostics::Kfold>(setup); }});
}
