#include "comparison_figures.hpp"
#include "scoring.hpp"

#include <credence/diagnostic.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/statistics/pareto_smoothing.hpp>

#include <credence/series.hpp>
#include <fmt/core.h>

#include <algorithm>

namespace credence::diagnostics {
namespace {

/// Vehtari, Gelman and Gabry (2017): without a row, each draw weighs 1 over that row's likelihood.
Score::Row leave_out(std::span<const double> log_likelihoods, double efficiency) {
    const std::size_t count = log_likelihoods.size();
    const auto buffer = std::make_unique_for_overwrite<double[]>(count);
    double* terms = buffer.get();
#pragma omp simd
    for (std::size_t draw = 0; draw < count; ++draw) {
        terms[draw] = -log_likelihoods[draw];
    }
    Score::Row row{.pareto_k = pareto_smooth({terms, count}, efficiency)};
    const double total_weight = log_sum_exp({terms, count});
#pragma omp simd
    for (std::size_t draw = 0; draw < count; ++draw) {
        terms[draw] += log_likelihoods[draw];
    }
    row.elpd = log_sum_exp({terms, count}) - total_weight;
    row.p_eff = log_mean_likelihood(log_likelihoods) - row.elpd;
    row.reliable = row.pareto_k <= pareto_threshold(count);
    return row;
}

/// Where a row's neighbours tell much of it, that is a warning.
void speak_of_the_future(const Model& model, std::span<const std::shared_ptr<const Response>> outcomes,
                         Results& results) {
    if (std::ranges::none_of(outcomes, [](const auto& outcome) { return outcome->series != nullptr; })) {
        return;
    }
    const bool leans_on_neighbours = std::ranges::any_of(model.terms(), [](const Term& term) {
        return term.in_turn ||
               (term.role == Term::Role::prior && term.call.distribution->as<Continuable>() != nullptr);
    });
    (leans_on_neighbours ? results.warnings : results.notes)
        .emplace_back("each row of this series is predicted with the later rows known too; leaving out the "
                      "future is the fair test of a forecast, as `kfold: {ahead: 1}` does");
}

class Loo final : public Diagnostic {
public:
    explicit Loo(const StepSetup& setup) : scorer_(setup), model_(setup.model()) {}

    void diagnose(const Draws& draws, StepContext& context) override {
        Results& results = context.results();
        const double efficiency = relative_efficiency(draws, results);
        const auto score = scorer_.score(
            draws, [&](auto row) { return leave_out(row, efficiency); }, context);
        report_score(*score, true, results);

        const std::vector<double> shapes = score->column(&Score::Row::pareto_k);
        const double worst = *std::max_element(shapes.begin(), shapes.end());
        const std::size_t count = draws.chains() * draws.length();
        const double threshold = pareto_threshold(count);
        results.set("max_pareto_k", worst);
        results.set("unreliable_rows", score->unreliable_rows());
        if (worst > threshold) {
            results.warnings.push_back(fmt::format(
                "Pareto k is above {:.2f} for {}, so their elpd is unreliable and likely too high; {}",
                threshold, describe_unreliable(*score, &Score::Row::pareto_k),
                worst <= 0.7 || count < 100
                    ? "ask for more draws"
                    : "each sways the fit too much: check them for errors, try a likelihood with heavier "
                      "tails, integrate out parameters that only one row informs, or use `kfold`"));
        }
        if (model_ != nullptr) {
            speak_of_the_future(*model_, scorer_.outcomes(), results);
        }
        if (results.wants_figures) {
            results.figures.push_back(pareto_figure(*score, threshold));
        }
        context.yield("loo", score);
    }

private:
    Scorer scorer_;
    const Model* model_;
};

} // namespace
} // namespace credence::diagnostics

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(DiagnosticDeclaration{
        .name = "loo",
        .help = "How well each row is predicted from the others (elpd), by Pareto smoothed importance "
                "sampling of one fit. Each row's k says whether its estimate can be trusted. Works from a "
                "model, or from draws that hold `log_lik`.",
        .options = {diagnostics::Scorer::option()},
        .takes_prior_draws = false,
        .yields = {Yield::saved<diagnostics::Score>("loo")},
        .make = [](const StepSetup& setup) { return std::make_unique<diagnostics::Loo>(setup); }});
}
