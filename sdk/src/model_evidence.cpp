#include <credence/sdk/model_evidence.hpp>

#include <credence/sdk/measure.hpp>

namespace credence {
namespace {

std::vector<Evidence::DefaultPrior> default_priors_of(const Model& model) {
    std::vector<Evidence::DefaultPrior> priors;
    const std::vector<double> values(model.value_count());
    std::unique_ptr<Evaluator> evaluator;
    for (std::size_t index = 0; index < model.terms().size(); ++index) {
        if (const Term& term = model.terms()[index]; term.by_default) {
            evaluator = evaluator ? std::move(evaluator) : model.evaluator();
            std::vector<double>& numbers =
                priors.emplace_back(Evidence::DefaultPrior{model.with_shown_names(term.name), index == 0})
                    .numbers;
            for (const Operand& operand : evaluator->operands(index, values)) {
                numbers.insert(numbers.end(), operand.values.begin(), operand.values.end());
            }
        }
    }
    return priors;
}

} // namespace

std::optional<InputError> evidence_obstacle(const Model& model) {
    for (const Term& term : model.terms()) {
        if (!term.proper) {
            return InputError(term.position, "the prior of '" + term.name + "' is improper",
                              "give it a proper prior, or compare models with `loo`");
        }
        if (term.role == Term::Role::potential) {
            return InputError(term.position,
                              "the potential '" + term.name + "' leaves the prior unnormalised",
                              "write it as a prior or a `custom` likelihood, or compare models with `loo`");
        }
    }
    return {};
}

void yield_evidence(const Model& model, double log_integral, std::optional<double> standard_error,
                    StepContext& context) {
    auto evidence = std::make_shared<Evidence>();
    for (const Term& term : model.terms()) {
        if (term.role == Term::Role::likelihood) {
            evidence->outcomes[term.name].assign(term.outcome.begin(), term.outcome.end());
        }
    }
    Results& results = context.results();
    if (const std::optional<InputError> obstacle = evidence_obstacle(model)) {
        evidence->log_evidence = not_a_number;
        evidence->absence = obstacle->what();
        results.warnings.push_back("there is no evidence, as " + evidence->absence + "; if you need it, " +
                                   obstacle->hint());
    } else {
        evidence->log_evidence = log_integral;
        evidence->measures = measures_of(model);
        evidence->default_priors = default_priors_of(model);
        evidence->standard_error = standard_error.value_or(0);
        results.set("log_evidence", log_integral);
        if (standard_error) {
            results.set("log_evidence_se", *standard_error);
        }
    }
    context.yield(Evidence::product, std::move(evidence));
}

} // namespace credence
