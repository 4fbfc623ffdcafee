#include "decisions/share.hpp"

#include <credence/detail/lists.hpp>
#include <credence/diagnostic.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/detail/outcomes/outcome_rows.hpp>
#include <credence/sdk/detail/outcomes/row_weights.hpp>
#include <credence/sdk/statistics/chains.hpp>
#include <credence/sdk/statistics/value_draws.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

namespace credence::diagnostics {
namespace {

/// The mean of term(element) over a series. `weights` has one for each element.
template <class Term> double mean_over(const Series& series, std::span<const double> weights, Term term) {
    double sum = 0;
    double count = 0;
    for (const std::size_t element : series.elements) {
        sum += weights[element] > 0 ? weights[element] * term(element) : 0;
        count += weights[element];
    }
    return sum / count;
}

template <class Term> double variance_over(const Series& series, std::span<const double> weights, Term term) {
    const double centre = mean_over(series, weights, term);
    return mean_over(series, weights, [&](std::size_t element) {
        return (term(element) - centre) * (term(element) - centre);
    });
}

/// Var(fit) / (Var(fit) + Var(residual)) for one draw: Gelman, Goodrich, Gabry and Vehtari (2019).
double explained_share(const Series& series, std::span<const double> weights,
                       std::span<const double> outcomes, std::span<const double> means) {
    const double fit = variance_over(series, weights, [&](std::size_t element) { return means[element]; });
    return fit / (fit + variance_over(series, weights, [&](std::size_t element) {
                      return outcomes[element] - means[element];
                  }));
}

/// The fit of one outcome. A row that was observed only in part is drawn, with each draw of the parameters.
class Fit {
public:
    Fit(const Response& outcome, const ValueDraws& draws, StepContext& context)
        : outcome_(outcome), draws_(draws), context_(context), all_(series_of(outcome)),
          progress_(context, draws.size() * (outcome.incomplete ? 2 : 1)),
          shares_(all_.size(), std::vector<double>(draws.size())) {
        for (const double weight : row_weights(outcome, draws)) {
            weights_.insert(weights_.end(), width_of(outcome), weight);
        }
    }

    void measure(Table& table) {
        const std::vector<double> means = posterior_means();
        const auto [squares, distances] = errors_about(means);
        Results& results = context_.results();
        for (std::size_t index = 0; index < all_.size(); ++index) {
            const Series& series = all_[index];
            const auto average = [&](const std::vector<double>& by_element) {
                return mean_over(series, weights_, [&](std::size_t element) { return by_element[element]; });
            };
            const double r2 = mean(shares_[index]);
            table.rows.push_back({series.name, std::sqrt(average(squares)), average(distances), r2,
                                  std::sqrt(variance(shares_[index]))});
            if (!std::isfinite(average(squares))) {
                results.warnings.push_back(fmt::format(
                    "for some draws '{}' has no mean, so these measures don't exist; use `loo` or `ppc`",
                    series.name));
            } else if (std::isnan(r2)) {
                results.warnings.push_back(fmt::format("'{}' does not vary, so it has no r2", series.name));
            }
        }
        const std::string& name = outcome_.term.name;
        if (centred_) {
            results.notes.push_back(centre_note(name));
        }
        if (outcome_.incomplete && unbounded_) {
            results.warnings.push_back(
                fmt::format("the tails of '{}' are too heavy for a variance, so its censored rows make these "
                            "measures unstable; use `loo` or `ppc`",
                            name));
        } else if (outcome_.incomplete) {
            results.notes.push_back(
                fmt::format("the censored rows of '{}' count with values drawn beyond their limits", name));
        }
    }

private:
    using Sums = std::vector<std::vector<double>>;

    /// Calls `visit(run, draw, rows, outcomes)` for each draw.
    template <class Visit> void for_each_draw(Visit visit) {
        for_runs_of_draws(draws_.size(), [&](std::size_t run, std::size_t first, std::size_t count) {
            OutcomeRows rows(outcome_, 0, outcome_.term.rows, false, &progress_);
            rows.follow(seen_by_draws(outcome_, context_));
            Random random = context_.random(run);
            const std::vector<double> observed = reported_outcomes();
            std::vector<double> outcomes = observed;
            draws_.for_each(first, count, [&](std::size_t draw, std::span<const double> values) {
                rows.set(values, random, random);
                if (outcome_.incomplete) {
                    rows.complete(random, outcomes = observed);
                }
                visit(run, draw, rows, outcomes);
                progress_.advance();
            });
            if (rows.centred()) {
                centred_ = true;
            }
        });
    }

    [[nodiscard]] std::vector<double> reported_outcomes() const {
        return mapped(outcome_.term.outcome, [&](double one) { return outcome_.reported(one); });
    }

    [[nodiscard]] Sums zeros() const { return {draw_runs, std::vector<double>(outcome_.term.shape.size())}; }

    [[nodiscard]] std::vector<double> mean_over_draws(const Sums& sums) const {
        std::vector<double> means(sums[0].size());
        for (const std::vector<double>& sum : sums) {
            for (std::size_t element = 0; element < means.size(); ++element) {
                means[element] += sum[element] / static_cast<double>(draws_.size());
            }
        }
        return means;
    }

    /// Also finds each draw's explained share.
    std::vector<double> posterior_means() {
        Sums sums = zeros();
        Sums means = zeros();
        Sums variances = zeros();
        for_each_draw(
            [&](std::size_t run, std::size_t draw, OutcomeRows& rows, std::span<const double> outcomes) {
                Random unused(0);
                rows.moments(unused, means[run], variances[run]);
                std::ranges::transform(means[run], sums[run], sums[run].begin(), std::plus());
                for (std::size_t index = 0; index < all_.size(); ++index) {
                    shares_[index][draw] = explained_share(all_[index], weights_, outcomes, means[run]);
                }
                if (outcome_.incomplete && std::ranges::count(variances[run], infinity) > 0) {
                    unbounded_ = true;
                }
            });
        return mean_over_draws(sums);
    }

    /// Each element's squared and absolute error.
    std::pair<std::vector<double>, std::vector<double>> errors_about(const std::vector<double>& means) {
        Sums squares = zeros();
        Sums distances = zeros();
        const auto add = [&](std::size_t run, std::span<const double> outcomes) {
            for (std::size_t element = 0; element < means.size(); ++element) {
                const double error = outcomes[element] - means[element];
                squares[run][element] += error * error;
                distances[run][element] += std::abs(error);
            }
        };
        if (!outcome_.incomplete) {
            add(0, reported_outcomes());
            return {squares[0], distances[0]};
        }
        for_each_draw([&](std::size_t run, std::size_t, OutcomeRows&, std::span<const double> outcomes) {
            add(run, outcomes);
        });
        return {mean_over_draws(squares), mean_over_draws(distances)};
    }

    const Response& outcome_;
    const ValueDraws& draws_;
    StepContext& context_;
    std::vector<Series> all_;
    /// By element.
    std::vector<double> weights_;
    Progress progress_;
    /// By series and draw.
    Sums shares_;
    std::atomic<bool> centred_ = false;
    std::atomic<bool> unbounded_ = false;
};

class GoodnessOfFit final : public Diagnostic {
public:
    explicit GoodnessOfFit(const StepSetup& setup)
        : model_(*setup.model()), outcomes_(observed_outcomes(setup, "goodness_of_fit")) {
        for (const auto& outcome : outcomes_) {
            const Term& term = outcome->term;
            if (has_text_labels(*outcome)) {
                throw InputError(term.position,
                                 fmt::format("'{}' holds categories, which have no distance from a mean for "
                                             "goodness_of_fit to measure",
                                             term.name),
                                 "use `loo` or `ppc`, or choose other outcomes with `of`");
            }
            if (!OutcomeRows(*outcome, 0, term.rows, false).has_moments()) {
                throw InputError(
                    term.call.position,
                    fmt::format("{} does not give the mean of '{}'", term.call.callee, term.name),
                    "use `loo` or `ppc`");
            }
        }
    }

    void diagnose(const Draws& draws, StepContext& context) override {
        Results& results = context.results();
        const ValueDraws values(model_, &draws);
        Table table{"fit", {"outcome", "rmse", "mae", "r2", "r2_sd"}};
        for (const auto& outcome : outcomes_) {
            Fit(*outcome, values, context).measure(table);
        }
        report_elements(std::move(table), results);
    }

private:
    const Model& model_;
    std::vector<std::shared_ptr<const Response>> outcomes_;
};

} // namespace
} // namespace credence::diagnostics

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(DiagnosticDeclaration{
        .name = "goodness_of_fit",
        .help = "The RMSE and MAE of the posterior mean at the fitted rows, and the mean and sd of the "
                "Bayesian R². "
                "Several outcomes get a table.",
        .options = {outcomes_option()},
        .needs_model = true,
        .make = [](const StepSetup& setup) { return std::make_unique<diagnostics::GoodnessOfFit>(setup); }});
}
