#include "comparison/scoring.hpp"
#include "faults.hpp"
#include "power_scaling.hpp"
#include "smooth_columns.hpp"

#include <credence/detail/lists.hpp>
#include <credence/diagnostic.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/detail/outcomes/outcome_rows.hpp>
#include <credence/sdk/statistics/columns.hpp>
#include <credence/sdk/statistics/pareto_smoothing.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace credence::diagnostics {
namespace {

constexpr double threshold = 0.05;

constexpr const char* dots = R"({{
  "height": {{"step": 20}},
  "layer": [
    {{"transform": [{{"aggregate": [{{"op": "count", "as": "rows"}}]}}],
     "mark": {{"type": "rule", "strokeDash": [4, 4], "color": "gray"}}, "encoding": {{"x": {{"datum": {}}}}}}},
    {{"mark": {{"type": "point", "filled": true, "size": 60, "opacity": 0.9, "tooltip": true}},
     "encoding": {{"y": {{"field": "name", "type": "nominal", "sort": null, "title": null}},
                  "x": {{"field": "sensitivity", "type": "quantitative"}},
                  "color": {{"field": "scaled", "type": "nominal", "sort": null}},
                  "shape": {{"field": "scaled", "type": "nominal", "sort": null}}}}}}]}})";

struct Finding {
    std::string_view name;
    double prior = not_a_number;
    double likelihood = not_a_number;
};

/// A parameter that no likelihood uses.
bool is_hyperparameter(const Model& model, const Term& term) {
    return term.role == Term::Role::prior &&
           std::none_of(model.terms().begin(), model.terms().end(), [&](const Term& other) {
               return other.role == Term::Role::likelihood && contains(other.parents, term.name);
           });
}

/// Such a prior is a layer of the model, and its hyperpriors hold the beliefs. One that only takes its unit
/// from the noise, as `b[3]: normal(0, 10 * sigma)` does, holds a belief of its own.
bool is_group_level(const Model& model, const Term& term) {
    return term.role == Term::Role::prior && term.shape.size() > 1 &&
           std::any_of(model.terms().begin(), model.terms().end(), [&](const Term& other) {
               return contains(term.parents, other.name) && is_hyperparameter(model, other);
           });
}

/// The hidden parameter that a kept value shows, as a formula's `x` shows `_x`: the one whose random value
/// it takes on.
std::optional<std::size_t> parameter_behind(const Model& model, const Quantity& kept) {
    std::vector<double> row(model.row_size());
    Random random(1);
    std::generate_n(row.begin(), model.value_count(), [&] { return random.uniform(); });
    model.evaluator()->complete(row);
    for (std::size_t place = 0; model.quantities()[place].role == Quantity::Role::parameter; ++place) {
        const Quantity& parameter = model.quantities()[place];
        const auto values = std::span(row).subspan(parameter.first_column, parameter.shape.size());
        if (!parameter.shown() && std::ranges::count(values, row[kept.first_column]) > 0) {
            return place;
        }
    }
    return std::nullopt;
}

std::size_t term_named(const Model& model, const Config& name) {
    std::vector<std::string> known;
    for (std::size_t place = 0; place < model.terms().size(); ++place) {
        if (const Term& term = model.terms()[place]; term.role != Term::Role::likelihood) {
            if (known.emplace_back(model.with_shown_names(term.name)) == name.text() ||
                term.name == name.text()) {
                return place;
            }
        }
    }
    const auto kept = std::ranges::find(model.quantities(), name.text(), &Quantity::name);
    if (kept != model.quantities().end() && kept->shape.size() > 0) {
        if (const std::optional<std::size_t> place = parameter_behind(model, *kept)) {
            return *place;
        }
    }
    // The nearest of a formula's hidden names is often another parameter's.
    const bool hidden = std::ranges::any_of(known, [](const std::string& own) { return own[0] == '_'; });
    throw InputError(name.position(), fmt::format("'{}' is not a parameter or a potential", name.text()),
                     hidden ? "use the names that `credence check` prints under `priors`"
                            : suggest(name.text(), known));
}

/// Their places in Model::terms, in order.
std::vector<std::size_t> scaled_terms(const Model& model, const Options& options) {
    std::set<std::size_t> places;
    if (options.has("priors")) {
        const Config& chosen = options.config("priors");
        if (chosen.items().empty()) {
            throw InputError(chosen.position(), "'priors' lists none to scale", "name some, or leave it out");
        }
        for (const Config& name : chosen.items()) {
            places.insert(term_named(model, name));
        }
    } else {
        for (std::size_t place = 0; place < model.terms().size(); ++place) {
            const Term& term = model.terms()[place];
            if (term.role != Term::Role::likelihood && !is_group_level(model, term) && !is_summed(term)) {
                places.insert(place);
            }
        }
    }
    return {places.begin(), places.end()};
}

Figure figure_of(std::vector<Finding> findings) {
    constexpr std::size_t most_shown = 30;
    std::erase_if(findings, [](const Finding& finding) { return std::isnan(finding.prior); });
    std::ranges::stable_sort(findings, std::greater(), &Finding::prior);
    Table table{"sensitivity", {"name", "scaled", "sensitivity"}};
    for (const Finding& finding : std::span(findings).first(std::min(findings.size(), most_shown))) {
        table.rows.push_back({std::string(finding.name), "prior", finding.prior});
        table.rows.push_back({std::string(finding.name), "likelihood", finding.likelihood});
    }
    return {
        "Sensitivity to the prior and the likelihood",
        fmt::format("Where the prior's mark is left of the dashed line, the priors hardly matter. Both marks "
                    "right of it suggest that the priors and the data conflict.{}",
                    findings.size() > most_shown ? " Shown are those most sensitive to the prior." : ""),
        fmt::format(fmt::runtime(dots), threshold), std::move(table)};
}

void report(const std::vector<Finding>& findings, Results& results) {
    Table& table = results.add_table("sensitivity", {"name", "prior", "likelihood", "diagnosis"});
    Offenders conflicting;
    Offenders dominated;
    Offenders not_finite;
    for (const auto& [name, prior, likelihood] : findings) {
        const char* diagnosis = "";
        if (std::isnan(prior)) {
            not_finite.add(name);
        } else if (prior >= threshold) {
            const bool conflict = likelihood >= threshold;
            diagnosis = conflict ? "prior-data conflict" : "strong prior, weak likelihood";
            (conflict ? conflicting : dominated).add(fmt::format("{} ({:.2f})", name, prior), prior);
        }
        table.rows.push_back({std::string(name), prior, likelihood, diagnosis});
    }
    conflicting.warn("there may be a prior-data conflict: both the priors and the likelihood move",
                     ". Check the priors' locations and scales, or give them heavier tails; `priors` scales "
                     "some alone, to find which",
                     results);
    dominated.warn("a strong prior and a weak likelihood: the priors, and hardly the data, determine",
                   ". Make sure that you believe those priors, or add data that informs these", results);
    not_finite.warn("some draws are infinite or nan for", ", so the sensitivity is nan", results);
    if (results.wants_figures) {
        results.figures.push_back(figure_of(findings));
    }
}

class Sensitivity final : public Diagnostic {
public:
    explicit Sensitivity(const StepSetup& setup)
        : model_(*setup.model()), variables_(chosen_variables(setup)),
          scaled_(scaled_terms(model_, setup.options())) {}

    void diagnose(const Draws& draws, StepContext& context) override {
        if (draws.chains() * draws.length() < 2) {
            throw InputError("one draw is too few to tell a sensitivity", "ask for more draws");
        }
        Results& results = context.results();
        const double efficiency = relative_efficiency(draws, results);
        const LogFactors factors = log_factors(ValueDraws(model_, &draws), context);
        const PowerScaling prior(factors.prior, efficiency);
        const PowerScaling likelihood(factors.likelihood, efficiency);

        const std::vector<Column> columns = smooth_columns(draws, variables_, &model_);
        std::vector<Finding> findings(columns.size());
        for_each_column(draws, columns, [&](std::size_t place, const Chains& chains) {
            context.progress(1);
            findings[place].name = columns[place].name;
            if (all_finite(chains.values) && is_constant(chains.values)) {
                findings[place].prior = findings[place].likelihood = 0;
            } else if (all_finite(chains.values)) {
                const SortedDraws sorted(chains.values);
                findings[place].prior = prior.sensitivity(sorted);
                findings[place].likelihood = likelihood.sensitivity(sorted);
            }
        });

        const auto names = mapped(scaled_, [&](std::size_t term) {
            return Value(model_.with_shown_names(model_.terms()[term].name));
        });
        results.set("priors", Value::List{names});
        for (const PowerScaling* scaling : {&prior, &likelihood}) {
            if (const double limit = pareto_threshold(factors.prior.size()); scaling->pareto_k() > limit) {
                results.warnings.push_back(fmt::format("the weights that scale the {} are unreliable, with a "
                                                       "Pareto k of {:.2f}, above {:.2f}, so "
                                                       "that column may be far off: ask for more draws, or "
                                                       "sweep over the priors and compare fits",
                                                       scaling == &prior ? "prior" : "likelihood",
                                                       scaling->pareto_k(), limit));
            }
        }
        report(findings, results);
    }

private:
    /// At each draw, on the parameters' own scale.
    struct LogFactors {
        std::vector<double> prior;
        std::vector<double> likelihood;
    };

    double log_prior(Evaluator& evaluator, std::span<const double> values, Scratch& scratch) const {
        double total = 0;
        for (const std::size_t place : scaled_) {
            const Operands operands = evaluator.operands(place, values);
            const Term& term = model_.terms()[place];
            if (term.role == Term::Role::potential) {
                total = std::accumulate(operands[0].values.begin(), operands[0].values.end(), total);
            } else {
                const auto own = values.subspan(model_.quantities()[place].first_column, term.shape.size());
                total += evaluator.distribution(place)->log_density({term.rows, {own}, operands}, scratch);
            }
        }
        return total;
    }

    LogFactors log_factors(const ValueDraws& draws, StepContext& context) const {
        LogFactors factors{std::vector<double>(draws.size()), std::vector<double>(draws.size())};
        Progress progress(context, draws.size());
        for_runs_of_draws(draws.size(), [&](std::size_t /*run*/, std::size_t first, std::size_t count) {
            const auto evaluator = model_.evaluator();
            Scratch scratch;
            draws.for_each(first, count, [&](std::size_t draw, std::span<const double> values) {
                factors.prior[draw] = log_prior(*evaluator, values, scratch);
                factors.likelihood[draw] = evaluator->evaluate_values(values, {}).likelihood;
                progress.advance();
            });
        });
        if (!all_finite(factors.prior) || !all_finite(factors.likelihood)) {
            throw InputError(fmt::format("at some draws the log {} is not finite, so it can't be scaled",
                                         all_finite(factors.prior) ? "likelihood" : "prior"),
                             "check that the draws belong to this model and data, use `nuts` in place of an "
                             "approximation, or leave a prior whose draws lie on its bound out of `priors`");
        }
        return factors;
    }

    const Model& model_;
    Config variables_;
    std::vector<std::size_t> scaled_;
};

} // namespace
} // namespace credence::diagnostics

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(DiagnosticDeclaration{
        .name = "sensitivity",
        .help = "How far each quantity's posterior moves when the priors, or the likelihood, are raised to a "
                "power near 1. Needs no second fit. Above 0.05 for both suggests a prior-data conflict; for "
                "the prior alone, a strong prior or a weak likelihood.",
        .options = {{.name = "priors",
                     .type = Option::Type::texts,
                     .help = "The parameters and potentials whose densities to scale. By default, all but "
                             "discrete parameters and group effects: vectors and matrices whose priors "
                             "depend on a parameter that no "
                             "likelihood uses."},
                    variables_option()},
        .needs_model = true,
        .takes_prior_draws = false,
        .make = [](const StepSetup& setup) { return std::make_unique<diagnostics::Sensitivity>(setup); }});
}
