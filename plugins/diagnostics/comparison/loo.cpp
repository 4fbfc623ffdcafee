#include "comparison_figures.hpp"
#include "mending.hpp"
#include "scoring.hpp"

#include <credence/diagnostic.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/statistics/pareto_smoothing.hpp>

#include <credence/sdk/statistics/columns.hpp>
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

/// Before the table of all rows.
void list_worst(std::span<const BadRow> bad, Results& results) {
    const Table& all = results.tables.back();
    Table worst{"worst", all.columns};
    worst.columns.insert(worst.columns.end(), {"first_k", "method"});
    std::swap(worst.columns[0], worst.columns[1]);
    for (const BadRow& row : bad) {
        std::vector<Value>& cells = worst.rows.emplace_back(all.rows[row.line]);
        cells.insert(cells.end(), {row.first_k, row.method});
        std::swap(cells[0], cells[1]);
    }
    if (!bad.empty()) {
        results.tables.push_front(std::move(worst));
    }
}

class Loo final : public Diagnostic {
public:
    explicit Loo(const StepSetup& setup)
        : scorer_(setup), model_(setup.model()), matches_(setup.options().flag("match")),
          refits_(draws_are_foreign(setup) ? 0 : setup.options().count("refits")) {}

    void diagnose(const Draws& draws, StepContext& context) override {
        Results& results = context.results();
        const double efficiency = relative_efficiency(draws, results);
        const auto score = std::make_shared<Score>(*scorer_.score(
            draws, [&](auto row) { return leave_out(row, efficiency); }, context));
        std::vector<BadRow> bad = bad_rows(*score);
        // With too few draws every k is high, and from an approximation the weights lack a factor.
        const bool is_sound = results.warnings.empty() && draws.kind() != Draws::Kind::approximate &&
                              draws.chains() * draws.length() >= 100;
        if (!bad.empty() && is_sound && scorer_.scores_model_rows(draws)) {
            mend(bad, *score, {*model_, scorer_.outcomes(), efficiency, matches_, refits_}, context);
        }
        report_score(*score, true, results);
        list_worst(bad, results);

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
    bool matches_;
    std::size_t refits_;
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
        .options = {diagnostics::Scorer::option(),
                    {"match", Option::Type::flag, "true",
                     "Whether to mend rows with a high k by moment matching."},
                    {"refits", Option::Type::number, "10",
                     "For how many of those that remain the model is fitted again, without the row.",
                     range::whole(0, 1e6)}},
        .takes_prior_draws = false,
        .yields = {Yield::saved<diagnostics::Score>("loo")},
        .make = [](const StepSetup& setup) { return std::make_unique<diagnostics::Loo>(setup); }});
}
