#include "replication.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/detail/outcomes/forward.hpp>
#include <credence/sdk/detail/steps.hpp>
#include <credence/sdk/statistics/ranks.hpp>
#include <credence/sdk/statistics/value_draws.hpp>
#include <credence/sdk/weighted.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace credence::diagnostics {
namespace {

/// With fewer draws, chains that hardly move would pass for calibrated.
constexpr double fewest_kept = 10;

void require_fixed_prior(const Model& model, const Term& term) {
    for (const Term& other : model.terms()) {
        if (other.role == Term::Role::likelihood && contains(term.parents, other.name) &&
            !fills_gaps(model, term)) {
            throw InputError(
                term.position,
                fmt::format("the prior of '{}' depends on the outcome '{}', so it would change with "
                            "each simulated one",
                            term.name, other.name),
                "write its arguments as numbers");
        }
    }
}

/// A row is simulated once, so a fit that counts it more or less often is not calibrated, whatever the
/// sampler.
void require_unit_weights(const Model& model, std::size_t place) {
    const Term& term = model.terms()[place];
    const auto* weighted = term.call.distribution->as<Weighted>();
    if (weighted == nullptr) {
        return;
    }
    const auto evaluator = model.evaluator();
    const std::vector<double> values(model.value_count());
    if (std::ranges::any_of(evaluator->operands(place, values)[weighted->weights()].values,
                            [](double weight) { return weight != 0 && weight != 1; })) {
        throw InputError(
            term.position,
            fmt::format("each row of '{}' would be simulated once but counted by its weight, so no "
                        "sampler could be calibrated",
                        term.name),
            "run `sbc` on the model without its weights");
    }
}

bool same_operands(const Model& one, const Model& other, std::size_t term, std::span<const double> values) {
    const auto first = one.evaluator();
    const auto second = other.evaluator();
    const auto close = [](double left, double right) {
        return !(std::abs(left - right) > 1e-9 * std::abs(left));
    };
    return std::ranges::equal(first->operands(term, values), second->operands(term, values),
                              [&](const Operand& left, const Operand& right) {
                                  return std::ranges::equal(left.values, right.values, close);
                              });
}

/// Among evenly spaced draws, half as many as their effective size, so that they are all but independent.
/// The rank is spread evenly over its step and those of its ties, which makes it exactly uniform for any
/// number of independent draws. Numbers that differ by rounding are tied, and NaN is the highest.
double rank_of(double truth, std::span<const double> draws, const Mixing& mixing, double jitter) {
    const double wanted = std::fmax(mixing.least_ess() / 2, fewest_kept);
    const std::size_t kept = std::min(static_cast<std::size_t>(wanted), draws.size());
    const auto ordered = [](double value) { return std::isnan(value) ? infinity : value; };
    const double slack = std::isfinite(truth) ? 1e-13 * std::abs(truth) : 0;
    double below = 0;
    double tied = 0;
    for (std::size_t place = 0; place < kept; ++place) {
        const double draw = ordered(draws[(2 * place + 1) * draws.size() / (2 * kept)]);
        if (draw < ordered(truth) - slack) {
            ++below;
        } else if (draw <= ordered(truth) + slack) {
            ++tied;
        }
    }
    return (below + jitter * (tied + 1)) / static_cast<double>(kept + 1);
}

} // namespace

Replicator::Replicator(const StepSetup& setup)
    : model_(*setup.model()), sampler_(setup.options().config("sampler")),
      columns_(select_columns(model_.quantities(), given_or_nothing(setup.options(), "variables"))),
      priors_(in_order_of_dependence(model_, Term::Role::prior)),
      likelihoods_(in_order_of_dependence(model_, Term::Role::likelihood)) {
    if (model_.value_count() == 0) {
        throw InputError("the model has no parameters to calibrate", "declare them under `priors`");
    }
    for (const Term& term : model_.terms()) {
        if (term.role != Term::Role::likelihood) {
            require_drawable(term, "leave out `sbc`, which draws its true values from the priors");
            require_fixed_prior(model_, term);
            continue;
        }
        require_simulable(term);
        require_unit_weights(model_, &term - model_.terms().data());
        if (term.outcome.empty()) {
            throw InputError(
                term.position,
                fmt::format("'{}' can't be simulated: {} brings its own data", term.name, term.call.callee),
                "give it a distribution that reads its outcome from the pipeline's data");
        }
    }
    if (const Term* term = self_dependent_term()) {
        throw InputError(
            term->position,
            fmt::format(
                "the likelihood of '{0}' uses '{0}' itself, so it would change with each simulated one",
                term->name),
            "give what should stay fixed a column of its own");
    }
    setup.check_fit(sampler_);
}

/// A term's parents never include itself, so a trial simulation has to show it.
const Term* Replicator::self_dependent_term() const {
    std::vector<double> values(model_.value_count());
    Random random(0);
    try {
        draw_parameters(model_, priors_, values, random);
        const Outcomes drawn = draw_outcomes(model_, likelihoods_, values, random);
        for (const std::size_t place : likelihoods_) {
            const Term& term = model_.terms()[place];
            Outcomes own;
            own.values[term.name] = drawn.values.at(term.name);
            if (!term.in_turn && !same_operands(model_, *model_.with_outcomes(own), place, values)) {
                return &term;
            }
        }
    } catch (const InputError&) {
        // The replications count such failures, and pass on the model's own warning of this fault.
        return nullptr;
    }
    return nullptr;
}

std::vector<std::string> Replicator::names() const {
    std::vector<std::string> all = mapped(columns_, &Column::name);
    std::string last = "log_likelihood";
    while (contains(all, last)) {
        last += '_';
    }
    all.push_back(last);
    return all;
}

Replication Replicator::replicate(Random random, StepContext& context) const {
    std::vector<double> truth(model_.row_size());
    const std::span<double> values = std::span(truth).first(model_.value_count());
    std::shared_ptr<const Model> model;
    StepReport fit;
    try {
        draw_parameters(model_, priors_, values, random);
        model = model_.with_outcomes(draw_outcomes(model_, likelihoods_, values, random));
        fit = context.fit(sampler_, model);
    } catch (const InputError& error) {
        return {error.what(), error.hint()};
    }
    const Draws& draws = *fit.draws;
    const auto evaluator = model->evaluator();
    evaluator->complete(truth);

    const NormalScores scores(draws.chains(), draws.length());
    std::vector<Mixing> mixing(columns_.size() + 1);
    // Each rank starts as its own jitter, so that the order of the threads does not matter.
    std::vector<double> ranks(mixing.size());
    std::generate(ranks.begin(), ranks.end(), [&] { return random.uniform(); });
    const auto rank = [&](std::size_t place, double true_value, const Chains& chains) {
        if (all_finite(chains.values)) {
            mixing[place] = RankedDraws(chains).mixing(scores);
        }
        ranks[place] = rank_of(true_value, chains.values, mixing[place], ranks[place]);
    };
    for_each_column(draws, columns_, [&](std::size_t place, const Chains& chains) {
        rank(place, truth[columns_[place].index], chains);
    });

    std::vector<double> log_likelihoods(draws.chains() * draws.length());
    ValueDraws(*model, &draws).for_each(0, log_likelihoods.size(), [&](std::size_t draw, auto drawn) {
        log_likelihoods[draw] = evaluator->evaluate_values(drawn, {}).likelihood;
        if (draw % 64 == 0) {
            context.progress(1);
        }
    });
    rank(columns_.size(), evaluator->evaluate_values(values, {}).likelihood,
         {log_likelihoods, draws.chains()});

    Replication replication{.notes = FitNotes::of(fit), .ranks = std::move(ranks)};
    for (const Mixing& own : mixing) {
        replication.notes.note(own);
    }
    return replication;
}

} // namespace credence::diagnostics
