#include "model/discrete/conditional.hpp"

#include "model/compiled_model.hpp"
#include "model/discrete/states.hpp"

#include <algorithm>

namespace credence {

bool is_summed(const Term& term) {
    return dynamic_cast<const DiscretePrior*>(term.call.distribution.get()) != nullptr;
}

Summation::~Summation() = default;

std::unique_ptr<Summation> Summation::of(const Model& model) {
    const WrittenModel& written = compiled_model_of(model).written();
    return written.sums ? std::make_unique<DiscreteConditional>(written) : nullptr;
}

std::vector<NodeId> roots_of(const Sums& sums) {
    std::vector<NodeId> nodes = sums.all.roots();
    if (sums.priors) {
        std::ranges::copy(sums.priors->roots(), std::back_inserter(nodes));
    }
    return nodes;
}

DiscreteConditional::DiscreteConditional(const WrittenModel& model)
    : sums_(*model.sums),
      distributions_(
          mapped(model.equations, [](const Equation& equation) { return equation.call.for_one_thread(); })),
      first_values_{0}, program_(model.graph, roots_of(sums_), {}, false),
      all_(sums_.all, distributions_, program_), states_(sums_.variables.size()), first_states_{0} {
    for (const Equation& prior : std::span(model.equations).first(model.parameter_count)) {
        first_values_.push_back(first_values_.back() + prior.subject.shape.size());
    }
    for (const Element& variable : sums_.variables) {
        first_states_.push_back(first_states_.back() + variable.states);
    }
    if (sums_.priors) {
        priors_.emplace(*sums_.priors, distributions_, program_);
    }
}

void DiscreteConditional::evaluate(std::span<const double> values) {
    program_.forward(scratch_, [&](const Program::Instruction& step) {
        std::copy_n(&values[first_values_[step.parameter]], step.values.size(), step.values.begin());
    });
    all_.log_density(false, scratch_);
}

std::size_t DiscreteConditional::setting_of(const Sum::Turn& turn) const {
    std::size_t setting = 0;
    for (const std::size_t neighbour : turn.neighbours) {
        setting = setting * sums_.variables[neighbour].states + states_[neighbour];
    }
    return setting;
}

void DiscreteConditional::choose(std::span<double> values, Random* random) {
    evaluate(values);
    for (auto turn = sums_.all.turns.rbegin(); turn != sums_.all.turns.rend(); ++turn) {
        const Element& variable = sums_.variables[turn->variable];
        const Circuit::Shares shares = turn->shares[setting_of(*turn)];
        std::size_t chosen = 0;
        double left = random != nullptr ? random->uniform() : 1;
        for (std::size_t state = 0; state < variable.states && left > 0; ++state) {
            const double share = all_.share(shares, state);
            chosen = share > (random != nullptr ? 0 : all_.share(shares, chosen)) ? state : chosen;
            left -= share;
        }
        states_[turn->variable] = chosen;
        values[variable.column] = variable.lowest + static_cast<double>(chosen);
    }
    for (std::size_t number = 0; number < sums_.all.chains.size(); ++number) {
        const HiddenChain& chain = sums_.all.chains[number];
        for (std::size_t place = 0; const std::size_t state : all_.passes()[number].choose(random)) {
            const Element& variable = sums_.variables[chain.first_variable + chain.order[place++]];
            values[variable.column] = variable.lowest + static_cast<double>(state);
        }
    }
}

void DiscreteConditional::add_probabilities(std::span<const double> values, std::span<double> sums) {
    evaluate(values);
    for (std::size_t number = 0; number < sums_.all.chains.size(); ++number) {
        const HiddenChain& chain = sums_.all.chains[number];
        const std::span<const double> shares = all_.passes()[number].backward(0);
        for (std::size_t index = 0; index < shares.size(); ++index) {
            sums[first_states_[chain.first_variable + chain.order[index / chain.states]] +
                 index % chain.states] += shares[index];
        }
    }
    const std::vector<Sum::Turn>& turns = sums_.all.turns;
    masses_.resize(turns.size());
    for (std::size_t place = turns.size(); place-- > 0;) {
        const Sum::Turn& turn = turns[place];
        for (const std::size_t child : turn.children) {
            masses_[child].assign(turns[child].shares.size(), 0);
        }
        for (std::size_t setting = 0; setting < turn.shares.size(); ++setting) {
            std::size_t rest = setting;
            for (auto neighbour = turn.neighbours.rbegin(); neighbour != turn.neighbours.rend();
                 ++neighbour) {
                states_[*neighbour] = rest % sums_.variables[*neighbour].states;
                rest /= sums_.variables[*neighbour].states;
            }
            const double mass = turn.neighbours.empty() ? 1 : masses_[place][setting];
            for (std::size_t state = 0; state < sums_.variables[turn.variable].states; ++state) {
                const double joint = mass * all_.share(turn.shares[setting], state);
                sums[first_states_[turn.variable] + state] += joint;
                states_[turn.variable] = state;
                for (const std::size_t child : turn.children) {
                    masses_[child][setting_of(turns[child])] += joint;
                }
            }
        }
    }
}

std::vector<std::size_t> DiscreteConditional::units_of(std::size_t term) const {
    return mapped(sums_.variable_of_row.at(term), [&](std::size_t variable) {
        return variable == no_unit ? no_unit : sums_.all.unit_of[variable];
    });
}

void DiscreteConditional::log_likelihoods(std::span<const double> values, std::span<double> by_unit) {
    evaluate(values);
    for (std::size_t unit = 0; unit < by_unit.size(); ++unit) {
        by_unit[unit] = all_.of_unit(unit);
    }
    if (!priors_ || !sums_.priors) {
        return;
    }
    priors_->log_density(false, scratch_);
    std::vector<bool> taken(sums_.priors->units);
    for (std::size_t variable = 0; variable < sums_.variables.size(); ++variable) {
        if (const std::size_t unit = sums_.priors->unit_of[variable]; !taken[unit]) {
            taken[unit] = true;
            by_unit[sums_.all.unit_of[variable]] -= priors_->of_unit(unit);
        }
    }
}

} // namespace credence
