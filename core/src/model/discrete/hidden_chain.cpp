#include "model/discrete/chain_passes.hpp"

#include <credence/series.hpp>

namespace credence {

std::optional<HiddenChain> hidden_chain_of(const WrittenModel& model, Reading& reading, std::size_t term) {
    const Equation& prior = model.equations[term];
    if (prior.role != Term::Role::prior || prior.cycle.empty() ||
        model.imputed.contains(prior.subject.name)) {
        return std::nullopt;
    }
    const Recipe& recipe = prior.call.recipe;
    const auto previous = std::ranges::find_if(recipe.declaration->arguments, &Argument::previous);
    const std::shared_ptr<const Distribution> distribution = recipe.make();
    const auto* step = distribution->as<MarkovStep>();
    if (step == nullptr || previous == recipe.declaration->arguments.end()) {
        return std::nullopt;
    }
    const MarkovStep::Form form = step->markov_form();
    HiddenChain chain{
        .first_variable = reading.first_variable(term),
        .operands = {prior.call.operands[form.initial].node, prior.call.operands[form.transitions].node}};
    if (std::ranges::any_of(chain.operands, [&](NodeId node) { return reading.reads_any(node); })) {
        return std::nullopt;
    }
    chain.states = reading.variables()[chain.first_variable].states;
    constexpr std::uint32_t none = UINT32_MAX;
    const std::vector<Reading::Set> before =
        reading.of(prior.call.operands[recipe.call[previous->name].operand].node);
    Indices next(prior.rows, none);
    Indices firsts;
    for (std::uint32_t row = 0; row < prior.rows; ++row) {
        if (before.empty() || before[row] == 0) {
            firsts.push_back(row);
        } else {
            next[reading.reads(before[row])[0].variable - chain.first_variable] = row;
        }
    }
    for (const std::uint32_t first : firsts) {
        chain.bounds.push_back(chain.order.size());
        for (std::uint32_t row = first; row != none; row = next[row]) {
            chain.order.push_back(row);
        }
    }
    chain.bounds.push_back(chain.order.size());
    return chain;
}

} // namespace credence
