#include "model/compiled_model.hpp"

#include "model/compile/kept.hpp"
#include "model/derive/carried.hpp"
#include "model/derive/responses.hpp"
#include "model/discrete/states.hpp"
#include "model/evaluate/evaluator.hpp"
#include "model/graph/jumps.hpp"
#include "model/rewrite/affine_form.hpp"
#include "model/transform/structure.hpp"

#include <algorithm>

namespace credence {

CompiledModel::CompiledModel(ModelSource source)
    : source_(std::move(source)), written_(compile_model(source_)),
      factors_(plan_factors(written_, source_.rewrites)) {
    source_.dropped = written_.columns->dropped();
    source_.imputed = written_.imputed;
    const auto add_quantity = [&](const Compiled& value, Quantity::Role role) {
        quantities_.push_back({value.name, value.shape, role, row_size_});
        row_size_ += value.shape.size();
    };
    std::size_t dimension = 0;
    for (const Equation& equation : written_.equations) {
        Term& term = terms_.emplace_back(view_of(equation));
        if (equation.role == Term::Role::prior) {
            term.first_coordinate = dimension;
            dimension += term.coordinates =
                term.call.distribution->as<Prior>()->support().free_size() * term.rows;
            add_quantity(equation.subject, Quantity::Role::parameter);
            quantities_.back().name = name_in_draws(source_.text, term.name);
        }
    }
    value_count_ = row_size_;
    for (const Compiled& kept : written_.kept) {
        add_quantity(kept, Quantity::Role::kept);
    }
}

Term CompiledModel::view_of(const Equation& equation) const {
    const Graph& graph = written_.graph;
    Term term{.role = equation.role,
              .name = equation.subject.name,
              .shape = equation.subject.shape,
              .position = equation.subject.position,
              .call = equation.call.given,
              .proper =
                  !equation.call.recipe.any([](const auto& declaration) { return !declaration.proper; }),
              .rows = equation.rows};
    term.in_turn = !equation.cycle.empty();
    term.reads_history = equation.reads_history;
    term.by_default = std::ranges::count(source_.default_priors, term.name) > 0;
    if (equation.role == Term::Role::likelihood && equation.has_node) {
        term.outcome = *graph[equation.subject.node].values;
    }
    for (const Equation& other : written_.equations) {
        if (&other != &equation && other.has_node && equation.uses.contains(other.subject.name) &&
            other.subject.name != term.name && !contains(term.parents, other.subject.name)) {
            term.parents.push_back(other.subject.name);
        }
    }
    for (const std::size_t parameter : parameters_behind_steps(graph, nodes_of(equation.call.operands))) {
        if (const Compiled& subject = written_.equations[parameter].subject;
            discrete_prior_of(graph[subject.node]) == nullptr) {
            term.jumps.push_back(subject.name);
        }
    }
    return term;
}

std::unique_ptr<Evaluator> CompiledModel::evaluator() const {
    return make_evaluator(written_, factors_, terms_);
}

const Term* CompiledModel::term_without_gradient() const {
    for (std::size_t term = 0; term < terms_.size(); ++term) {
        if (written_.equations[term].call.recipe.any(
                [](const auto& declaration) { return !declaration.has_gradient; })) {
            return &terms_[term];
        }
    }
    return nullptr;
}

std::optional<Affine> CompiledModel::affine(std::size_t term, std::size_t operand) const {
    const Graph& graph = written_.graph;
    AffineForm form =
        affine_form(graph, written_.equations.at(term).call.operands.at(operand).node, Expansion::full);
    Affine result{value_count_, form.offsets.copy(), {}};
    for (LinearTerm& part : form.terms) {
        const Node& source = graph[part.source];
        if (source.operation != Operation::parameter) {
            return std::nullopt;
        }
        for (std::uint32_t& element : part.elements) {
            element += quantities_[source.parameter].first_column;
        }
        result.terms.push_back({std::move(part.elements), part.factors.copy()});
    }
    return result;
}

Responses CompiledModel::responses(std::span<const Config> names, const Config* at) const {
    return compile_responses(source_, *this, names, at);
}

std::shared_ptr<const Model> CompiledModel::transformed(Aim aim) const {
    return transform_model(*this, aim);
}

Intervention intervene(const Model& model, std::span<const Config::Entry> settings, const Config& outcome) {
    return compile_intervention(dynamic_cast<const CompiledModel&>(model).source(), model, settings, outcome);
}

std::shared_ptr<const Model>
CompiledModel::without_rows(const std::map<std::string, std::vector<std::size_t>>& rows) const {
    ModelSource source = source_;
    for (const auto& outcome : rows) {
        if (std::none_of(terms_.begin(), terms_.end(), [&](const Term& term) {
                return term.role == Term::Role::likelihood && term.name == outcome.first;
            })) {
            throw std::out_of_range("the model has no outcome '" + outcome.first + "'");
        }
        std::vector<std::size_t>& held = source.held_out[outcome.first];
        held.insert(held.end(), outcome.second.begin(), outcome.second.end());
    }
    return std::make_shared<CompiledModel>(std::move(source));
}

std::shared_ptr<const CompiledModel> CompiledModel::compile_for(const Outcomes& outcomes) const {
    ModelSource source = source_;
    for (const auto& [name, values] : outcomes.values) {
        source.outcomes.values[name] = values;
    }
    for (const Equation& equation : written_.equations) {
        if (equation.role == Term::Role::likelihood && equation.subject.levels) {
            source.labelled.insert(equation.subject.name);
        }
    }
    for (const Term& term : terms_) {
        if (written_.carriers.contains(term.name) && outcomes.values.contains(term.name)) {
            carry_to_column(source, term.name);
        }
    }
    return std::make_shared<CompiledModel>(std::move(source));
}

} // namespace credence
