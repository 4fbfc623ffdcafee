#include "comparison_figures.hpp"
#include "pareto_smoothing.hpp"
#include "score.hpp"
#include "stacking.hpp"

#include <credence/plugin.hpp>
#include <credence/sdk/evidence.hpp>
#include <credence/step.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace credence::diagnostics {
namespace {

/// What a model was judged on.
struct Judged {
    std::string outcome;
    /// Each is empty if it is not known.
    std::vector<std::size_t> rows;
    std::vector<double> values;
    std::vector<std::size_t> folds{};
};

std::vector<double> without_missing(std::vector<double> values) {
    std::erase_if(values, [](double value) { return std::isnan(value); });
    return values;
}

std::vector<Judged> judged_by(const Score& score) {
    std::vector<Judged> all;
    for (const Score::Outcome& outcome : score.outcomes) {
        Judged& judged = all.emplace_back(Judged{outcome.name, {}, without_missing(outcome.observed)});
        for (const Score::Row& row : outcome.rows) {
            judged.rows.push_back(row.number);
            judged.folds.push_back(row.fold);
        }
    }
    return all;
}

std::vector<Judged> judged_by(const Evidence& evidence) {
    std::vector<Judged> all;
    for (const auto& [name, values] : evidence.outcomes) {
        if (std::vector<double> observed = without_missing(values); !observed.empty() || values.empty()) {
            all.push_back({name, {}, std::move(observed)});
        }
    }
    return all;
}

std::string names_of(std::span<const Judged> all) {
    std::string names;
    for (const Judged& judged : all) {
        names += (names.empty() ? "'" : ", '") + judged.outcome + "'";
    }
    return names.empty() ? "nothing" : names;
}

void require_same_data(const std::string& first, std::span<const Judged> left, const std::string& second,
                       std::span<const Judged> right) {
    const auto refusal = [&](const std::string& cause, const char* hint) {
        return InputError(fmt::format("'{}' and '{}' can't be compared: {}", first, second, cause), hint);
    };
    // Stan's draws don't say which outcome their log likelihood is of.
    const bool unnamed = left.size() == 1 && right.size() == 1 &&
                         (left[0].outcome == "log_lik" || right[0].outcome == "log_lik");
    if (!unnamed && names_of(left) != names_of(right)) {
        throw refusal(fmt::format("their outcomes differ, {} against {}", names_of(left), names_of(right)),
                      "model the same outcomes on the same scale, as with lognormal for y in place of normal "
                      "for log(y); `of` has `loo` and `waic` score only some");
    }
    for (std::size_t index = 0; index < left.size(); ++index) {
        const Judged& one = left[index];
        const Judged& other = right[index];
        const bool known = !one.values.empty() && !other.values.empty();
        if (one.rows != other.rows || (known && one.values.size() != other.values.size())) {
            const auto count = [](const Judged& judged) {
                return judged.rows.empty() ? judged.values.size() : judged.rows.size();
            };
            throw refusal(fmt::format("they use different rows of '{}', {} and {} of them", one.outcome,
                                      count(one), count(other)),
                          "`missing: drop` drops the rows that lack a model's own predictors; take those "
                          "rows out of the data, so that every model has the same");
        }
        if (known && one.values != other.values) {
            throw refusal(fmt::format("the values of their outcome '{}' differ", one.outcome),
                          "fit both to the same data, on the same scale");
        }
        if (one.folds != other.folds) {
            throw refusal(fmt::format("the rows of '{}' were held out in different folds", one.outcome),
                          "give both `kfold` steps the same `folds`, `by`, `split` and `of`");
        }
    }
}

/// From the highest to the lowest; ties keep the pipeline's order.
std::vector<std::size_t> ranking(std::span<const double> merits) {
    std::vector<std::size_t> order(merits.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t left, std::size_t right) { return merits[left] > merits[right]; });
    return order;
}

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
    }
}

class Compare final : public Step {
public:
    explicit Compare(const Options& options)
        : by_(options.text("by")), sources_(options.has("of") ? options.config("of") : Config()),
          odds_(options.has("prior_odds") ? options.config("prior_odds") : Config()) {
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
            by_evidence(comparable<Evidence>(inputs), context.results());
            repeat_warnings(inputs, context.results());
        } else {
            by_score(comparable<Score>(inputs), context.results());
        }
    }

private:
    template <class Measure>
    [[nodiscard]] std::vector<const Measure*> comparable(std::span<const Input> inputs) const {
        std::vector<const Measure*> measures;
        for (const Input& input : inputs) {
            measures.push_back(&dynamic_cast<const Measure&>(*input.content));
        }
        const std::vector<Judged> first = judged_by(*measures[0]);
        for (std::size_t model = 1; model < measures.size(); ++model) {
            require_same_data(names_[0], first, names_[model], judged_by(*measures[model]));
        }
        return measures;
    }

    void by_score(const std::vector<const Score*>& scores, Results& results) const {
        std::vector<std::vector<double>> rows;
        std::vector<double> totals;
        totals.reserve(scores.size());
        for (const Score* score : scores) {
            totals.push_back(total_of(rows.emplace_back(score->column(&Score::Row::elpd))).sum);
        }
        const std::vector<double> weights = stacking_weights(rows);
        const std::vector<std::size_t> order = ranking(totals);
        const std::size_t best = order[0];
        Table& table = results.add_table(
            "comparison", {"model", "rank", "elpd", "elpd_diff", "se_diff", "weight", "se", "p_eff"});
        std::vector<double> differences(rows[0].size());
        for (const std::size_t model : order) {
            std::transform(rows[model].begin(), rows[model].end(), rows[best].begin(), differences.begin(),
                           std::minus());
            table.rows.push_back({names_[model], table.rows.size() + 1, totals[model],
                                  totals[model] - totals[best],
                                  model == best ? 0 : total_of(differences).standard_error, weights[model],
                                  total_of(rows[model]).standard_error,
                                  total_of(scores[model]->column(&Score::Row::p_eff)).sum});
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
        const std::vector<std::size_t> order = ranking(logs);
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
