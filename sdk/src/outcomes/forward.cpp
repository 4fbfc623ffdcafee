#include <credence/detail/lists.hpp>
#include <credence/sdk/detail/outcomes/forward.hpp>

#include <credence/abilities.hpp>
#include <credence/sdk/conditional.hpp>
#include <credence/sdk/incomplete.hpp>
#include <credence/series.hpp>

#include <algorithm>
#include <set>

namespace credence {
namespace {

std::vector<double> draw_outcome(const Term& term, const Distribution& distribution, Operands operands,
                                 Random& random, Scratch& scratch) {
    std::vector<double> drawn(term.outcome.begin(), term.outcome.end());
    if (const Draw* draw = distribution.as<Draw>()) {
        draw->draw(operands, random, drawn, scratch);
    } else {
        distribution.as<Conditional>()->draw_given(operands, random, drawn, scratch);
    }
    std::vector<double> observed = drawn;
    for (std::size_t element = 0; element < drawn.size(); ++element) {
        if (std::isnan(term.outcome[element])) {
            drawn[element] = not_a_number;
            observed[element] = 0;
        }
    }
    require_valid_draw(term, observed);
    return drawn;
}

/// All outcomes at once, row by row.
Outcomes draw_in_turn(const Model& model, std::span<const std::size_t> likelihoods, std::span<double> values,
                      Random& random) {
    const auto names = mapped(likelihoods, [&](std::size_t index) { return model.terms()[index].name; });
    const Responses paths = replicate(model, names);
    const Random noise(random());
    Outcomes outcomes;
    for (std::size_t place = 0; place < names.size(); ++place) {
        const Term& term = model.terms()[likelihoods[place]];
        const Response& path = *paths.each[place];
        Random same = noise;
        const auto evaluator = path.evaluator(0, path.term.rows);
        const std::span<const double> drawn = evaluator->operands(values, same, same)[0].values;
        std::vector<double>& outcome = outcomes.values[term.name] = {drawn.begin(), drawn.end()};
        std::vector<double> checked = outcome;
        const Term* first = find_by(model.terms(), &Term::name, term.name);
        std::size_t gap = first != &term ? model.quantities()[first - model.terms().data()].first_column : 0;
        for (std::size_t element = 0; element < outcome.size(); ++element) {
            if (!std::isnan(term.outcome[element])) {
                continue;
            }
            checked[element] = 0;
            if (!std::ranges::binary_search(path.conditioned, element * term.rows / outcome.size())) {
                outcome[element] = not_a_number;
                if (first != &term) {
                    values[gap++] = drawn[element];
                }
            }
        }
        require_valid_draw(term, checked);
    }
    return outcomes;
}

} // namespace

void require_drawable(const Term& term, const std::string& remedy) {
    const std::string name = "'" + term.name + "'";
    if (term.role == Term::Role::potential) {
        throw InputError(term.position, "draws from the prior can't honour the potential " + name,
                         "remove the potential, or " + remedy);
    }
    if (!term.proper) {
        throw InputError(term.position, "the prior of " + name + " is improper, so it has no draws",
                         "give it a proper prior, such as normal(0, 10), or " + remedy);
    }
    if (term.call.distribution->as<Draw>() == nullptr) {
        throw InputError(term.position, "the prior of " + name + ", " + term.call.callee + ", can't draw",
                         "give it another prior, or " + remedy);
    }
}

void require_simulable(const Term& term) {
    const Distribution* distribution = term.call.distribution.get();
    if (distribution == nullptr ||
        (distribution->as<Draw>() == nullptr && distribution->as<Conditional>() == nullptr)) {
        throw InputError(term.position, "'" + term.name + "' can't be simulated: its likelihood can't draw",
                         "give it a distribution that can, such as normal");
    }
    // Its draws are uncensored, and would be fitted with the flags of the old outcomes.
    if (distribution->as<Incomplete>() != nullptr) {
        throw InputError(term.position,
                         "'" + term.name +
                             "' can't be simulated: the model doesn't say which new rows would be censored",
                         "simulate from the distribution without `censored`");
    }
}

std::vector<std::size_t> in_order_of_dependence(const Model& model, Term::Role role) {
    const std::span<const Term> terms = model.terms();
    std::vector<std::size_t> waiting;
    std::set<std::string_view> unplaced;
    for (std::size_t index = 0; index < terms.size(); ++index) {
        if (terms[index].role == role) {
            waiting.push_back(index);
            unplaced.insert(terms[index].name);
        }
    }
    std::vector<std::size_t> order;
    while (!waiting.empty()) {
        const auto ready = std::find_if(waiting.begin(), waiting.end(), [&](std::size_t index) {
            return std::none_of(terms[index].parents.begin(), terms[index].parents.end(),
                                [&](const std::string& parent) { return unplaced.contains(parent); });
        });
        if (ready == waiting.end()) {
            const Term& term = terms[waiting.front()];
            throw InputError(term.position,
                             "'" + term.name +
                                 "' can't be drawn: it depends on itself, or on outcomes that do",
                             "give the predictor a column of its own, which then stays as it is");
        }
        order.push_back(*ready);
        unplaced.erase(terms[*ready].name);
        waiting.erase(ready);
    }
    return order;
}

void require_valid_draw(const Term& term, std::span<const double> drawn) {
    const auto invalid = std::find_if(drawn.begin(), drawn.end(), is_nan);
    if (invalid != drawn.end()) {
        throw InputError(term.position,
                         "'" + term.shape.element_name(term.name, invalid - drawn.begin()) +
                             "' can't be drawn: an argument of " + term.call.callee + " is outside its range",
                         "choose priors and values that keep it valid, such as half_normal for a scale");
    }
}

void draw_parameters(const Model& model, std::span<const std::size_t> priors, std::span<double> values,
                     Random& random) {
    if (priors.empty()) {
        return;
    }
    model.evaluator()->draw_some(priors, random, values);
    for (const std::size_t index : priors) {
        // The priors are in the order of the parameters.
        const Quantity& parameter = model.quantities()[index];
        require_valid_draw(model.terms()[index],
                           values.subspan(parameter.first_column, parameter.shape.size()));
    }
}

bool fills_gaps(const Model& model, const Term& term) {
    return term.role == Term::Role::prior && std::ranges::any_of(model.terms(), [&](const Term& other) {
               return other.role == Term::Role::likelihood && other.name == term.name;
           });
}

Outcomes draw_outcomes(const Model& model, std::span<const std::size_t> likelihoods, std::span<double> values,
                       Random& random) {
    if (std::ranges::any_of(likelihoods, [&](std::size_t index) { return model.terms()[index].in_turn; })) {
        return draw_in_turn(model, likelihoods, values, random);
    }
    Outcomes outcomes;
    Scratch scratch;
    std::shared_ptr<const Model> rebound;
    std::unique_ptr<Evaluator> evaluator = model.evaluator();
    for (const std::size_t index : likelihoods) {
        const std::vector<std::string>& parents = model.terms()[index].parents;
        if (std::any_of(parents.begin(), parents.end(),
                        [&](const auto& name) { return outcomes.values.contains(name); })) {
            evaluator.reset();
            rebound = model.with_outcomes(outcomes);
            evaluator = rebound->evaluator();
            const Term* first = find_by(model.terms(), &Term::name, model.terms()[index].name);
            if (const std::size_t gaps = first - model.terms().data(); fills_gaps(model, *first)) {
                draw_parameters(*rebound, {&gaps, 1}, values, random);
            }
        }
        const Term& term = (rebound ? *rebound : model).terms()[index];
        outcomes.values[term.name] = draw_outcome(term, *evaluator->distribution(index),
                                                  evaluator->operands(index, values), random, scratch);
    }
    return outcomes;
}

} // namespace credence
