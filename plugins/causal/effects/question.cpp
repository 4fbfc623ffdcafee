#include "question.hpp"

#include <credence/abilities.hpp>
#include <credence/detail/lists.hpp>
#include <credence/sdk/detail/outcomes/outcome_rows.hpp>

#include <fmt/core.h>

namespace credence::causal {
namespace {

/// Its noise could not be told from what the data have taught about its shape.
void refuse_tied_rows(const Response& response) {
    const Term& term = response.term;
    const bool one_joint_prior = term.role == Term::Role::prior && term.rows == 1 && term.shape.size() > 1;
    if (!response.divisible || one_joint_prior || is_process(response)) {
        throw InputError(term.call.position,
                         fmt::format("the intervention enters {}, which ties the rows of '{}' together",
                                     term.call.callee, term.name),
                         "use `predict` with `at`, once for each value");
    }
}

} // namespace

void check_question(Intervention& intervention, const Config& name, bool may_tie_rows) {
    const Response& outcome = *intervention.outcome.changed;
    require_predictable(outcome, "the step");
    if (!intervention.reaches_outcome) {
        intervention.warnings.push_back(
            fmt::format("no equation leads from the intervention to '{}', so the model allows it no effect; "
                        "reductions such as mean(x) stay as they were fitted",
                        outcome.term.name));
    }
    if (intervention.reaches_outcome && !may_tie_rows) {
        refuse_tied_rows(outcome);
        std::ranges::for_each(intervention.mediators, [](const Intervention::Moved& mediator) {
            refuse_tied_rows(*mediator.changed);
        });
    }
    if (outcome.term.shape.rank() > 1 || width_of(outcome) > 1) {
        throw InputError(name.position(), fmt::format("'{}' has several numbers in a row", outcome.term.name),
                         fmt::format("name one under `let`, as in `first: {}[:, 1]`, and ask about that",
                                     outcome.term.name));
    }
    if (outcome.nominal && outcome.level_numbers.empty()) {
        throw InputError(
            name.position(),
            fmt::format("the labels of '{}' have no order, so it has no mean", outcome.term.name),
            fmt::format("for the probability of one, ask about a `let` such as {} == \"{}\"",
                        outcome.term.name, outcome.levels->labels.back()));
    }
    if (!outcome.nominal && has_text_labels(outcome)) {
        intervention.warnings.push_back(
            fmt::format("{}; for the probability of one, ask about a `let` such as {} == \"{}\"",
                        rank_note(outcome), outcome.term.name, outcome.levels->labels.back()));
    }
}

std::vector<Need> draws_for(const Model& model) {
    return model.value_count() > 0 ? std::vector{Need::draws()} : std::vector<Need>();
}

ValueDraws values_for(const Model& model, const StepContext& context) {
    constexpr std::size_t replicates = 4000;
    return {model, model.value_count() > 0 ? &context.draws() : nullptr, replicates};
}

void add_warnings(const Intervention& intervention, Results& results) {
    if (const Response& outcome = *intervention.outcome.changed; outcome.nominal && results.notes.empty()) {
        results.notes.push_back(fmt::format("'{}' counts as 1 where it is '{}', and otherwise as 0",
                                            outcome.term.name, outcome.levels->labels.back()));
    }
    for (const std::string& warning : intervention.warnings) {
        if (!contains(results.warnings, warning)) {
            results.warnings.push_back(warning);
        }
    }
}

} // namespace credence::causal
