#include "model/derive/replicated.hpp"

#include "model/series/reach.hpp"

namespace credence {

Compiled Replicated::resolve(const std::string& name, const Position& position) {
    if (!known_.contains(name)) {
        require_no_cycle(in_progress_, name, position);
        in_progress_.push_back(name);
        const std::set<std::string> used = Reach(*this, {.kind = Syntax::Kind::name, .text = name}).names;
        const bool changes =
            std::ranges::any_of(used, [&](const std::string& one) { return names_.contains(one); });
        known_[name] = !changes ? fitted_.look_up(name, position)
                       : drawn_line(name) != nullptr || carrier_of(name) != nullptr
                           ? compile_body(name, expressions_)
                           : as_written(name, position);
        in_progress_.pop_back();
    }
    return known_.at(name);
}

Compiled Replicated::known(const Definition& definition) {
    const Equation& equation = definition.equation;
    const Compiled& subject = equation.subject;
    std::vector<double> numbers(subject.shape.size(), not_a_number);
    if (!definition.parameter) {
        const std::span<const double> observed = graph_[equation.observed.value_or(subject.node)].numbers();
        for (const std::uint32_t element :
             only_gaps_ ? all_indices(numbers.size())
                        : elements_of_rows(equation.conditioned, numbers.size() / equation.rows)) {
            numbers[element] = observed[element];
        }
    }
    NodeId node = 0;
    if (const auto hidden = hidden_.find(definition.name); hidden != hidden_.end()) {
        Indices elements = all_indices(numbers.size());
        for (const std::uint32_t element : elements_of_rows({hidden->second.begin(), hidden->second.end()},
                                                            numbers.size() / equation.rows)) {
            elements[element] = numbers.size();
        }
        node = graph_.gather(graph_.collect({fitted_subject(definition), graph_.constant(not_a_number)}),
                             std::move(elements));
    } else {
        node = graph_.constant(share(std::move(numbers)));
    }
    return {.node = node,
            .shape = subject.shape,
            .position = subject.position,
            .name = subject.name,
            .along = subject.along};
}

void add_paths(Definitions& fitted, std::span<Equation> priors) {
    Graph& graph = fitted.graph();
    std::optional<NodeId> seed;
    for (Equation& prior : priors) {
        if (prior.cycle.empty()) {
            continue;
        }
        std::set<std::string> names = prior.cycle;
        std::erase_if(names, [&](const std::string& name) {
            return !fitted.is_parameter(name) && !fitted.imputed().contains(name);
        });
        seed = seed ? *seed : graph.parameter(priors.size() + 1, 1);
        const std::string& name = prior.subject.name;
        try {
            prior.path = Replicated(fitted, std::move(names), *seed, true).path(name).node;
        } catch (const InputError&) {
            // Only a step that draws from the prior needs it, and says so.
            continue;
        }
        if (const Definition* outcome = fitted.outcome(name)) {
            Indices gaps = all_indices(graph[*prior.path].size);
            std::erase_if(gaps,
                          [&](std::uint32_t element) { return !outcome->equation.subject.missing(element); });
            prior.path = graph.gather(*prior.path, std::move(gaps));
        }
    }
}

} // namespace credence
