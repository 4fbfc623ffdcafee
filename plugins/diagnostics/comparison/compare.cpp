#include "comparable.hpp"
#include "comparison_figures.hpp"
#include "faults.hpp"
#include "score.hpp"
#include "stacking.hpp"

#include <credence/detail/lists.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/detail/steps.hpp>
#include <credence/sdk/evidence.hpp>
#include <credence/sdk/measure.hpp>
#include <credence/sdk/statistics/pareto_smoothing.hpp>
#include <credence/step.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace credence::diagnostics {
namespace {

double positive_odds(const Config& given) {
    if (!range::positive.holds(given.number())) {
        throw InputError(given.position(), "prior odds must be " + range::positive.describe());
    }
    return given.number();
}

/// What casts doubt on an evidence casts it on the Bayes factors too.
void repeat_warnings(std::span<const Input> inputs, Results& results) {
    for (const Input& input : inputs) {
        for (const std::string& warning : input.report->results.warnings) {
            if (std::ranges::count(results.warnings, warning) == 0) {
                results.warnings.push_back(
                    fmt::format("'{}', which gives an evidence, warned: {}", input.step, warning));
            }
        }
        const std::string& doubt = input.report->results.doubt;
        if (doubt.empty()) {
            continue;
        }
        results.doubt = fmt::format("the evidence of '{}' is doubtful: {}", input.step, doubt);
        if (std::ranges::none_of(input.report->results.warnings, [&](const std::string& warning) {
                return warning.find(doubt) != std::string::npos;
            })) {
            results.warnings.push_back(results.doubt);
        }
    }
}

class Compare final : public Step {
public:
    explicit Compare(const Options& options)
        : by_(options.text("by")), sources_(given_or_nothing(options, "of")),
          odds_(given_or_nothing(options, "prior_odds")) {
        if (options.has("prior_odds") && by_ != Evidence::product) {
            throw InputError(odds_.position(), "prior odds apply only to a comparison by evidence",
                             "add `by: evidence`");
        }
        if (options.has("model")) {
            throw InputError(options.config("model").position(), "compare takes all the models",
                             "leave out `model`");
        }
        if (odds_.kind() == Config::Kind::map) {
            for (const Config::Entry& entry : odds_.entries()) {
                positive_odds(entry.value);
            }
        } else {
            std::for_each(odds_.items().begin(), odds_.items().end(), positive_odds);
        }
    }

    [[nodiscard]] std::vector<Need> needs() const override {
        const Need need{
            .product = by_,
            .remedy =
                by_ == Evidence::product
                    ? "put `conjugate`, `quadrature`, `smc`, or a sampler and `bridge`, before it"
                    : fmt::format("put the step `{}` before it, or choose another measure with `by`", by_)};
        std::vector<Need> all(std::max<std::size_t>(sources_.items().size(), 1), need);
        for (std::size_t index = 0; index < sources_.items().size(); ++index) {
            all[index].source = sources_.items()[index];
        }
        return all;
    }

    void run(StepContext& context) override {
        const std::span<const Input> inputs = context.inputs(by_);
        if (inputs.size() < 2) {
            throw InputError("compare needs at least two models",
                             "name them under `models`, or list the ids of the steps to compare with `of`");
        }
        for (const Input& input : inputs) {
            names_.push_back(sources_.items().empty() ? input.model : input.step);
        }
        if (by_ == Evidence::product) {
            by_evidence(comparable<Evidence>(inputs, context.results()), context.results());
            repeat_warnings(inputs, context.results());
        } else {
            by_score(comparable<Score>(inputs, context.results()), context.results());
        }
    }

private:
    template <class Merit>
    [[nodiscard]] std::vector<const Merit*> comparable(std::span<const Input> inputs,
                                                       Results& results) const {
        std::vector<const Merit*> merits;
        std::vector<std::vector<Judged>> judged;
        std::string unknown;
        for (const Input& input : inputs) {
            const std::size_t model = merits.size();
            judged.push_back(judged_by(*merits.emplace_back(&dynamic_cast<const Merit&>(*input.content))));
            for (std::size_t earlier = 0; earlier < model; ++earlier) {
                require_same_data(names_[earlier], judged[earlier], names_[model], judged[model]);
            }
            if (std::ranges::any_of(judged[model], [](const Judged& one) {
                    return one.measures.empty() || one.measures[0] == static_cast<char>(Measure::unknown);
                })) {
                unknown += (unknown.empty() ? "'" : ", '") + names_[model] + "'";
            }
        }
        if (!unknown.empty()) {
            results.notes.push_back(
                fmt::format("the log likelihoods of {} are taken as given: the ranking needs them all in the "
                            "same units, with their constants and Jacobians",
                            unknown));
        }
        return merits;
    }

    void by_score(const std::vector<const Score*>& scores, Results& results) const {
        const auto rows = mapped(scores, [](const Score* score) { return score->column(&Score::Row::elpd); });
        const auto totals = mapped(indices(rows.size()),
                                   [&](std::size_t model) { return scores[model]->total(rows[model]).sum; });
        const std::vector<double> copies = scores[0]->column(&Score::Row::copies);
        if (std::ranges::any_of(
                scores, [&](const Score* score) { return score->column(&Score::Row::copies) != copies; })) {
            throw InputError("the models can't be compared: they weight their rows differently",
                             "give every model the same weights");
        }
        const std::vector<double> weights = stacking_weights(rows, copies);
        const std::vector<std::size_t> order = highest_first(totals);
        const std::size_t best = order[0];
        Table& table = results.add_table(
            "comparison", {"model", "rank", "elpd", "elpd_diff", "se_diff", "weight", "se", "p_eff"});
        std::vector<double> differences(rows[0].size());
        for (const std::size_t model : order) {
            std::transform(rows[model].begin(), rows[model].end(), rows[best].begin(), differences.begin(),
                           std::minus());
            table.rows.push_back({names_[model], table.rows.size() + 1, totals[model],
                                  totals[model] - totals[best],
                                  model == best ? 0 : scores[model]->total(differences).standard_error,
                                  weights[model], scores[model]->total(rows[model]).standard_error,
                                  scores[model]->total(scores[model]->column(&Score::Row::p_eff)).sum});
            if (const std::size_t count = scores[model]->unreliable_rows(); count > 0) {
                results.warnings.push_back(fmt::format("{} is unreliable for {} of the rows of '{}', which "
                                                       "may {} that model; see that step's warning",
                                                       by_, count, names_[model],
                                                       by_ == "kfold" ? "wrong" : "flatter"));
            }
        }
        if (results.wants_figures) {
            results.figures.push_back(elpd_figure(table));
        }
        if (order.size() > 1) {
            const double gap = -table.at(1, "elpd_diff").number();
            const double error = table.at(1, "se_diff").number();
            results.set("answer",
                        fmt::format("'{}' predicts best, ahead of '{}' by an elpd of {:.1f} with a standard "
                                    "error of {:.1f}.{}",
                                    names_[best], names_[order[1]], gap, error,
                                    gap > 2 * error ? "" : " That is too little to tell them apart."));
        }
    }

    /// Not normalised.
    [[nodiscard]] std::vector<double> log_prior_odds() const {
        std::vector<double> odds(names_.size());
        if (odds_.kind() == Config::Kind::map) {
            for (const Config::Entry& entry : odds_.entries()) {
                const auto found = std::find(names_.begin(), names_.end(), entry.key.text());
                if (found == names_.end()) {
                    throw InputError(entry.key.position(),
                                     fmt::format("there is no model '{}'", entry.key.text()),
                                     suggest(entry.key.text(), names_));
                }
                odds[found - names_.begin()] = std::log(entry.value.number());
            }
            return odds;
        }
        const std::span<const Config> given = odds_.items();
        if (!given.empty() && given.size() != names_.size() && !(given.size() == 1 && names_.size() == 2)) {
            throw InputError(
                odds_.position(),
                fmt::format("there are {} models, and prior odds for {}", names_.size(), given.size()),
                fmt::format("give them by name: {{{}: 3, {}: 1}}", names_[0], names_[1]));
        }
        std::transform(given.begin(), given.end(), odds.begin(),
                       [](const Config& one) { return std::log(one.number()); });
        return odds;
    }

    void by_evidence(const std::vector<const Evidence*>& evidences, Results& results) const {
        const std::vector<double> prior = log_prior_odds();
        std::vector<double> logs;
        for (const Evidence* evidence : evidences) {
            if (!evidence->absence.empty()) {
                throw InputError(
                    fmt::format("'{}' has no evidence, as {}", names_[logs.size()], evidence->absence),
                    "give every model proper priors and no potentials, or compare them by `loo`");
            }
            logs.push_back(evidence->log_evidence);
        }
        Offenders defaults;
        for (const std::string& name : unshared_defaults(evidences)) {
            defaults.add("'" + name + "'");
        }
        defaults.warn(
            "the Bayes factors rest on the default priors of",
            ", which are wide and scaled by the data, and a prior ten times as wide divides the evidence by "
            "about ten: give them priors that you believe under `priors`, or compare by `loo`",
            results);
        const std::vector<std::size_t> order = highest_first(logs);
        const std::size_t best = order[0];
        std::vector<double> posterior(logs.size());
        for (const std::size_t model : order) {
            posterior[model] = logs[model] - logs[best] + prior[model];
        }
        Table& table =
            results.add_table("comparison", {"model", "rank", "log_evidence", "bayes_factor", "probability",
                                             "prior_probability", "log_evidence_se"});
        for (const std::size_t model : order) {
            const double gap = logs[best] - logs[model];
            table.rows.push_back({names_[model], table.rows.size() + 1, logs[model], std::exp(-gap),
                                  std::exp(posterior[model] - log_sum_exp(posterior)),
                                  std::exp(prior[model] - log_sum_exp(prior)),
                                  evidences[model]->standard_error});
            const double error =
                std::hypot(evidences[best]->standard_error, evidences[model]->standard_error);
            if (model != best && error > 0.1 && gap < 3 * error) {
                results.warnings.push_back(
                    fmt::format("the log evidences of '{}' and '{}' differ by {:.2f}, with a Monte Carlo "
                                "error of {:.2f}, so their order is in doubt; ask for more draws",
                                names_[best], names_[model], gap, error));
            }
        }
        if (results.wants_figures) {
            results.figures.push_back(probability_figure(table));
        }
        if (order.size() > 1) {
            const double gap = logs[best] - logs[order[1]];
            results.set("answer", fmt::format("The data favour '{}' over '{}' by a Bayes factor of {}.",
                                              names_[best], names_[order[1]],
                                              gap < 700 ? fmt::format("{:.3g}", std::exp(gap))
                                                        : fmt::format("exp({:.0f})", gap)));
        }
    }

    std::string by_;
    Config sources_;
    Config odds_;
    std::vector<std::string> names_;
};

} // namespace
} // namespace credence::diagnostics

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(StepDeclaration{
        .name = "compare",
        .help = "Ranks models of the same data: by how well they predict, with stacking weights, or by their "
                "evidence, with Bayes factors and posterior probabilities.",
        .options = {{.name = "by",
                     .preset = "loo",
                     .help = "What an earlier step has found for each model.",
                     .choices = {"loo", "waic", "kfold", Evidence::product}},
                    {.name = "prior_odds",
                     .type = Option::Type::any,
                     .help =
                         "For evidence: {name: odds}, where a model left out has 1; a list in the models' "
                         "order; or, of two models, the first's odds over the second. By default, even."},
                    {.name = "of",
                     .type = Option::Type::texts,
                     .help = "The ids of the steps to compare, as for fits that `read_draws` gave. By "
                             "default, each model's nearest."}},
        .scope = StepDeclaration::Scope::all_models,
        .make = [](const StepSetup& setup) {
            return std::make_unique<diagnostics::Compare>(setup.options());
        }});
}
