#include "loo_pit.hpp"

#include "statistics.hpp"
#include "survival.hpp"

#include <credence/detail/lists.hpp>
#include <credence/diagnostic.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/detail/outcomes/row_weights.hpp>
#include <credence/sdk/statistics/value_draws.hpp>

#include <credence/sdk/detail/outcomes/replicates.hpp>
#include <credence/sdk/detail/steps.hpp>
#include <credence/series.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>

namespace credence::diagnostics {
namespace {

/// A statistic is reported as missed when at most this share of the replicates lies on its far side.
constexpr double rare = 0.01;
constexpr std::size_t examples_per_run = 2;

struct Tally {
    double mean = 0;
    double at_least = 0;
    double at_most = 0;
};

/// Over the replicates that are defined. A statistic of counts may tie, but for the order of its sum.
Tally tally(const Check& check) {
    Tally sums;
    double defined = 0;
    for (std::size_t draw = 0; draw < check.replicated.size(); ++draw) {
        const double value = check.replicated[draw];
        const double observed = check.completed.empty() ? check.observed : check.completed[draw];
        if (const double slack = 1e-12 * std::abs(observed); !std::isnan(value)) {
            ++defined;
            sums.mean += value;
            sums.at_least += value >= observed - slack ? 1 : 0;
            sums.at_most += value <= observed + slack ? 1 : 0;
        }
    }
    defined = std::isnan(check.observed) || defined == 0 ? not_a_number : defined;
    return {sums.mean / defined, sums.at_least / defined, sums.at_most / defined};
}

double mean_of_defined(std::span<const double> values) {
    double sum = 0;
    double defined = 0;
    for (const double value : values) {
        sum += std::isnan(value) ? 0 : value;
        defined += std::isnan(value) ? 0 : 1;
    }
    return sum / defined;
}

/// Labels with no order have no mean or spread, only shares.
std::vector<Statistic> shares_of(const Response& outcome) {
    std::vector<Statistic> shares;
    for (const std::string& label : outcome.levels->labels) {
        const double number = outcome.reported(static_cast<double>(shares.size() + 1));
        shares.push_back({"share of " + label, [number](std::span<double> values) {
                              return static_cast<double>(std::ranges::count(values, number)) /
                                     static_cast<double>(values.size());
                          }});
    }
    return shares;
}

/// Gives false if one of the series' elements is undefined.
bool pick(const Series& series, std::span<const double> values, std::vector<double>& picked) {
    picked.resize(series.elements.size());
    std::ranges::transform(series.elements, picked.begin(),
                           [&](std::size_t element) { return values[element]; });
    return !any_nan(picked);
}

/// How often each row is replicated: as often as it counts, if that is whole and not too costly.
std::vector<std::size_t> copies_of(const Response& outcome, const ValueDraws& draws, Results& results) {
    // All rows are drawn as often as the heaviest is. This many take a few milliseconds for each draw.
    constexpr double most_drawn = 200'000;
    const std::vector<double> weights = row_weights(outcome, draws);
    const double heaviest = weights.empty() ? 0 : std::ranges::max(weights);
    const bool whole =
        std::ranges::all_of(weights, [](double weight) { return weight == std::floor(weight); });
    if (whole &&
        (heaviest <= 1 || heaviest * static_cast<double>(outcome.term.outcome.size()) <= most_drawn)) {
        return mapped(weights, [](double weight) { return static_cast<std::size_t>(weight); });
    }
    results.warnings.push_back(fmt::format("the weights of '{}' are {}, so these checks count each row once, "
                                           "unlike the fit, and may miss a fault or feign one",
                                           outcome.term.name,
                                           whole ? "too large to replicate" : "not whole"));
    return mapped(weights, [](double weight) -> std::size_t { return weight > 0 ? 1 : 0; });
}

/// The series with each row's copies. Their elements are those of whole replicates, laid end to end.
Series repeated(const Series& series, const Response& outcome, std::span<const std::size_t> copies) {
    Series result{series.name};
    const std::size_t width = width_of(outcome);
    for (const std::size_t element : series.elements) {
        for (std::size_t copy = 0; copy < copies[element / width]; ++copy) {
            result.elements.push_back(copy * outcome.term.outcome.size() + element);
            result.observed.push_back(outcome.term.outcome[element]);
        }
    }
    return result;
}

/// Replicates one outcome from each draw.
class Replicator {
public:
    /// Given a `path`, that is the replicate.
    Replicator(const Response& outcome, const Response* path, std::vector<Statistic> chosen,
               std::span<const std::size_t> copies, std::size_t draws, std::size_t examples)
        : outcome_(outcome), source_(path != nullptr ? *path : outcome), chosen_(std::move(chosen)),
          examples_(examples) {
        for (const Series& once : series_of(outcome)) {
            Series series = repeated(once, outcome, copies);
            if (series.elements.empty()) {
                continue;
            }
            layers_ = std::max(layers_, std::ranges::max(series.elements) / outcome.term.outcome.size() + 1);
            Replicated& one = all_.emplace_back(Replicated{std::move(series)});
            one.examples.resize(examples * draw_runs);
            std::vector<double> observed = one.series.observed;
            as_reported(observed);
            for (const Statistic& statistic : chosen_) {
                one.checks.push_back({statistic.name, statistic.of(observed),
                                      std::vector(draws, not_a_number),
                                      std::vector(outcome.incomplete ? draws : 0, not_a_number)});
            }
        }
    }

    std::vector<Replicated> run(std::size_t number, const ValueDraws& draws, StepContext& context) && {
        Progress progress(context, draws.size());
        std::atomic<std::size_t> undefined = 0;
        for_runs_of_draws(draws.size(), [&](std::size_t run, std::size_t first, std::size_t count) {
            OutcomeRows rows(source_, 0, source_.term.rows, false, &progress);
            rows.follow(seen_by_draws(outcome_, context));
            Random random = context.random(number * draw_runs + run);
            Workspace work{std::vector<double>(layers_ * rows.size()),
                           std::vector<double>(outcome_.incomplete ? layers_ * rows.size() : 0)};
            draws.for_each(first, count, [&](std::size_t draw, std::span<const double> values) {
                rows.set(values, random, random);
                for (std::size_t start = 0; start < work.drawn.size(); start += rows.size()) {
                    rows.draw(random, std::span(work.drawn).subspan(start, rows.size()));
                    if (outcome_.incomplete) {
                        std::ranges::copy(outcome_.term.outcome, &work.completed[start]);
                        rows.complete(random, std::span(work.completed).subspan(start, rows.size()));
                    }
                }
                const std::size_t example = run * examples_ + (draw - first) * examples_ / count;
                if (!std::ranges::all_of(all_,
                                         [&](Replicated& one) { return add(one, draw, example, work); })) {
                    ++undefined;
                }
                progress.advance();
            });
        });
        if (undefined > 0) {
            context.results().warnings.push_back(
                fmt::format("{} of the {} draws can't replicate '{}', since an argument leaves its range, "
                            "and are left out; use a link that keeps it inside, or narrower priors",
                            undefined.load(), draws.size(), outcome_.term.name));
        }
        for (Replicated& one : all_) {
            for (Check& check : one.checks) {
                check.observed = outcome_.incomplete ? mean_of_defined(check.completed) : check.observed;
            }
        }
        return std::move(all_);
    }

private:
    /// One thread's replicate, the data as its draw completes them, and one series of each.
    struct Workspace {
        std::vector<double> drawn;
        std::vector<double> completed{};
        std::vector<double> own_drawn{};
        std::vector<double> own_completed{};
    };

    void as_reported(std::span<double> values) const {
        if (!outcome_.level_numbers.empty()) {
            std::ranges::transform(values, values.begin(),
                                   [&](double one) { return outcome_.reported(one); });
        }
    }

    /// Gives false if the replicate is undefined.
    bool add(Replicated& one, std::size_t draw, std::size_t example, Workspace& work) const {
        if (!pick(one.series, work.drawn, work.own_drawn) ||
            (outcome_.incomplete && !pick(one.series, work.completed, work.own_completed))) {
            return false;
        }
        if (examples_ > 0 && one.examples[example].empty()) {
            one.examples[example] = work.own_drawn;
            if (outcome_.incomplete && example == 0) {
                one.series.observed = work.own_completed;
                one.completed = true;
            }
        }
        as_reported(work.own_drawn);
        as_reported(work.own_completed);
        for (std::size_t index = 0; index < chosen_.size(); ++index) {
            one.checks[index].replicated[draw] = chosen_[index].of(work.own_drawn);
            if (outcome_.incomplete) {
                one.checks[index].completed[draw] = chosen_[index].of(work.own_completed);
            }
        }
        return true;
    }

    const Response& outcome_;
    const Response& source_;
    std::vector<Statistic> chosen_;
    std::size_t examples_;
    /// How many times each draw replicates the whole outcome.
    std::size_t layers_ = 1;
    std::vector<Replicated> all_;
};

class PredictiveCheck final : public Diagnostic {
public:
    explicit PredictiveCheck(const StepSetup& setup)
        : model_(*setup.model()), mass_(setup.options().number("prob")),
          outcomes_(observed_outcomes(setup, "ppc")) {
        for (const Term& term : model_.terms()) {
            if (term.role == Term::Role::likelihood && term.in_turn) {
                in_turn_.push_back(term.name);
            }
        }
        for (const auto& outcome : outcomes_) {
            if (contains(in_turn_, outcome->term.name) && outcome->incomplete) {
                throw InputError(
                    outcome->term.position,
                    fmt::format("'{}' reads its own earlier rows and is censored, so it can't be replicated",
                                outcome->term.name));
            }
            if (contains(in_turn_, outcome->term.name) && paths_.each.empty()) {
                paths_ = replicate(model_, in_turn_);
            }
        }
        for (const Config& name : setup.options().config("statistics").items()) {
            chosen_.push_back(*std::ranges::find(statistics(), name.text(), &Statistic::name));
        }
    }

    void diagnose(const Draws& draws, StepContext& context) override {
        Results& results = context.results();
        const ValueDraws values(model_, &draws);
        const bool prior = context.inputs(Draws::posterior)[0].product == Draws::prior;
        Table& table =
            results.add_table("checks", {"outcome", "statistic", "observed", "replicated", "p_value"});
        for (const auto& outcome : outcomes_) {
            add_notes(*outcome, results);
            const std::size_t place = std::ranges::find(in_turn_, outcome->term.name) - in_turn_.begin();
            const Response* path = place < in_turn_.size() ? paths_.each[place].get() : nullptr;
            if (path != nullptr) {
                results.notes.push_back(fmt::format(
                    "each replicate of '{}' runs from the start of its series, on its own earlier rows",
                    outcome->term.name));
            }
            for (const Replicated& replicated :
                 Replicator(*outcome, path, outcome->nominal ? shares_of(*outcome) : chosen_,
                            copies_of(*outcome, values, results), values.size(),
                            results.wants_figures ? examples_per_run : 0)
                     .run(&outcome - outcomes_.data(), values, context)) {
                report(replicated, prior, table, results);
                if (results.wants_figures) {
                    results.figures.push_back(
                        replicates_figure(replicated, is_discrete(*outcome), outcome->levels.get()));
                    results.figures.push_back(statistics_figure(replicated));
                }
            }
            if (is_lifetime(*outcome) && path == nullptr) {
                add_survival_check(*outcome, values, mass_, context);
            }
            if (!prior && path == nullptr) {
                add_loo_pit(*outcome, values, context);
            }
        }
    }

private:
    static void add_notes(const Response& outcome, Results& results) {
        const std::string& name = outcome.term.name;
        if (outcome.nominal) {
            results.notes.push_back(fmt::format(
                "the labels of '{}' have no order, so their shares are checked in place of the statistics",
                name));
        } else if (has_text_labels(outcome)) {
            results.notes.push_back(rank_note(outcome));
        }
        if (outcome.incomplete) {
            results.notes.push_back(
                fmt::format("each replicate is compared with '{}' as that draw completes it, with the "
                            "censored rows drawn beyond their limits; `observed` is the mean over the draws",
                            name));
        }
    }

    static void report(const Replicated& replicated, bool prior, Table& table, Results& results) {
        std::vector<std::string> missed;
        for (const Check& check : replicated.checks) {
            const Tally shares = tally(check);
            table.rows.push_back(
                {replicated.series.name, check.statistic, check.observed, shares.mean, shares.at_least});
            if (std::min(shares.at_least, shares.at_most) < rare) {
                missed.push_back(
                    fmt::format("{} ({:.4g} against {:.4g})", check.statistic, check.observed, shares.mean));
            }
        }
        if (!missed.empty()) {
            results.warnings.push_back(
                fmt::format("the {} seldom reproduces the observed {} of '{}'; {}", prior ? "prior" : "model",
                            fmt::join(missed, ", "), replicated.series.name,
                            prior ? "check the priors' scales"
                                  : "try a likelihood with another spread or shape, or add a predictor"));
        }
    }

    const Model& model_;
    double mass_;
    std::vector<std::shared_ptr<const Response>> outcomes_;
    std::vector<Statistic> chosen_;
    /// The outcomes that read their own earlier rows, and their replicates.
    std::vector<std::string> in_turn_;
    Responses paths_;
};

} // namespace
} // namespace credence::diagnostics

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    Option chosen{"statistics", Option::Type::texts, "[mean, sd, min, max]",
                  "What to compare. `zeros` is the share of zeros."};
    chosen.choices = mapped(diagnostics::statistics(), &diagnostics::Statistic::name);
    plugin.add(DiagnosticDeclaration{
        .name = "ppc",
        .help = "Replicates the data from each posterior or prior draw, and "
                "compares statistics of the replicates with "
                "those observed. `p_value` is P(replicated >= observed).",
        .options = {chosen, outcomes_option(), mass_option("The mass of the band of survival curves.")},
        .needs_model = true,
        .make = [](const StepSetup& setup) {
            return std::make_unique<diagnostics::PredictiveCheck>(setup);
        }});
}
