#include "model/compile/definitions.hpp"

#include "base/limits.hpp"
#include "model/compile/drawn_outcome.hpp"
#include "model/compile/imputation.hpp"
#include "model/compile/kernels.hpp"
#include "model/discrete/states.hpp"
#include "model/series/turns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace credence {

void require_no_cycle(const std::vector<std::string>& in_progress, const std::string& name,
                      const Position& use, bool hides_data) {
    if (const auto start = std::ranges::find(in_progress, name); start != in_progress.end()) {
        throw InputError(use,
                         fmt::format("definitions form a cycle: {} -> {}",
                                     fmt::join(start, in_progress.end(), " -> "), name),
                         hides_data ? "the definition hides the data of that name: give it another"
                                    : "a line can refer to itself only through lag, lag_sum or integral, as "
                                      "in `total: x + lag(total, start=0)`");
    }
}

Definitions::Definitions(const ModelSource& source, Survey* survey, bool share_repeats)
    : Definitions(source, survey, std::make_shared<Graph>(share_repeats),
                  std::make_shared<Columns>(source.data,
                                            survey != nullptr ? survey->known().dropped : source.dropped)) {}

Definitions::Definitions(const ModelSource& source, Survey* survey, std::shared_ptr<Graph> graph,
                         std::shared_ptr<Columns> columns)
    : Scope(*this, *graph, source, survey), source_(source),
      turns_(find_turns(source.text, *source.registry)), shared_graph_(std::move(graph)),
      columns_(std::move(columns)), imputed_(survey != nullptr ? survey->known().imputed : source.imputed) {
    for (const Line& line : text().priors) {
        declare(line, definitions_.size());
    }
    for (const Line& line : text().lets) {
        declare(line, std::nullopt);
    }
    for (bool more = true; std::exchange(more, false);) {
        for (Definition& definition : definitions_) {
            if (!definition.parameter && !definition.is_kernel && is_kernel(definition.body, *this)) {
                more = definition.is_kernel = true;
            }
        }
    }
}

bool Definitions::has_discrete() const {
    const auto is_summed = [&](NodeId node) { return discrete_prior_of(graph_[node]) != nullptr; };
    return std::ranges::any_of(fillers_, is_summed) ||
           std::ranges::any_of(definitions_, [&](const Definition& definition) {
               return definition.parameter && definition.value && is_summed(definition.equation.subject.node);
           });
}

const Syntax* Definitions::kernel_named(const std::string& name) const {
    const Definition* definition = find(name);
    return definition != nullptr && definition->is_kernel ? &definition->body : nullptr;
}

void Definitions::declare(const Line& line, std::optional<std::size_t> parameter) {
    const std::string& name = line.name;
    if (const auto [first, added] =
            by_name_.emplace(name, &definitions_.emplace_back(Definition{line, parameter}));
        !added) {
        throw InputError(line.position, fmt::format("'{}' is defined twice", name),
                         "it is also defined at " + first->second->position.describe());
    }
    if (columns_->has(name)) {
        warnings_.push_back(fmt::format(
            "the model's '{}' hides the data of that name; rename it if you meant the data", name));
    }
}

const Definition* Definitions::find(const std::string& name) const {
    return by_name_.contains(name) ? by_name_.at(name) : nullptr;
}

const Definition* Definitions::outcome(const std::string& name) const {
    return outcomes_.contains(name) ? &outcomes_.at(name) : nullptr;
}

std::vector<std::string> Definitions::let_names() const {
    return mapped(text().lets, &Line::name);
}

void Definitions::walk(const Syntax& syntax, const std::function<bool(const Syntax&)>& visit) const {
    std::set<std::string> opened;
    for (std::vector pending{&syntax}; !pending.empty();) {
        const Syntax& next = *pending.back();
        pending.pop_back();
        if (!visit(next)) {
            continue;
        }
        for (const Syntax& child : next.children) {
            pending.push_back(&child);
        }
        if (next.kind == Syntax::Kind::name && is_let(next.text) && opened.insert(next.text).second) {
            pending.push_back(&find(next.text)->body);
        }
    }
}

std::set<std::string> Definitions::names_used(const Syntax& syntax) const {
    std::set<std::string> names;
    walk(syntax, [&](const Syntax& part) {
        if (part.kind == Syntax::Kind::name) {
            names.insert(part.text);
        }
        return true;
    });
    return names;
}

std::set<std::string> Definitions::names_used(const std::string& name) const {
    return names_used(Syntax{.kind = Syntax::Kind::name, .text = name});
}

bool Definitions::reads_unheld(const Syntax& syntax, const std::string& name) const {
    bool found = false;
    walk(syntax, [&](const Syntax& part) {
        const bool unheld = !held_.contains(part.written) && !is_lag(series_call_of(*source_.registry, part));
        found = found || (unheld && part.kind == Syntax::Kind::name && part.text == name);
        return unheld;
    });
    return found;
}

bool Definitions::reads_history(const Syntax& syntax) const {
    bool found = false;
    walk(syntax, [&](const Syntax& part) {
        found = found || series_call_of(*source_.registry, part) != SeriesCall::none;
        return text().reads_history && !found;
    });
    return found;
}

std::optional<Compiled> Definitions::held(const Syntax& argument) {
    return source_.outcomes.values.contains(explained_) ? held_for(explained_, argument) : std::nullopt;
}

std::optional<Compiled> Definitions::held_for(const std::string& outcome, const Syntax& argument) {
    if (!names_used(argument).contains(outcome) || (turns_.contains(outcome) && reads_history(argument)) ||
        !graph_[expressions_.numbers(argument).node].fixed()) {
        return std::nullopt;
    }
    held_.emplace(argument.written);
    ModelSource observed = source_;
    observed.outcomes.values.erase(outcome);
    // The columns that followed the outcome go back with it.
    for (const std::string& name : names_used(argument)) {
        if (find_by(text().likelihoods, &Line::name, name) == nullptr) {
            observed.outcomes.values.erase(name);
        }
    }
    return Definitions(observed, survey_, shared_graph_, columns_).expressions().numbers(argument);
}

Compiled Definitions::resolve(const std::string& name, const Position& position) {
    const auto found = by_name_.find(name);
    Compiled value = found != by_name_.end() ? define(*found->second, position) : from_data(name, position);
    const bool in_turn = turns_.contains(name);
    if (!imputed_.contains(name) || (name == explained_ && !in_turn)) {
        return value;
    }
    if (filled_.contains(name)) {
        return filled_.at(name).second;
    }
    // What its own equation is made from, such as a prior about mean(x), sees it as observed.
    const Line& line = *find_by(text().likelihoods, &Line::name, name);
    return contains(in_progress_, name) || (!in_turn && needs_unfinished(line.body)) ? value
                                                                                     : filled(value, line);
}

Compiled Definitions::as_outcome(const Line& line) {
    Compiled outcome = look_up(line.name, line.position).as_observed();
    outcome.name = line.name;
    outcome.position = line.position;
    return outcome;
}

bool Definitions::needs_unfinished(const Syntax& syntax) const {
    std::set<std::string> seen;
    for (std::vector pending{&syntax}; !pending.empty();) {
        const Syntax* next = pending.back();
        pending.pop_back();
        for (const std::string& name : names_used(*next)) {
            if (contains(in_progress_, name)) {
                return true;
            }
            if (seen.insert(name).second && is_parameter(name)) {
                pending.push_back(&find(name)->body);
            }
        }
    }
    return false;
}

Compiled Definitions::filled(const Compiled& observed, const Line& line) {
    in_progress_.push_back(line.name);
    const std::string outer = std::exchange(explained_, line.name);
    const std::unique_ptr<Scope> provisional = turns_.contains(line.name) ? stand_ins() : nullptr;
    Scope& scope = provisional ? *provisional : *this;
    const Equation whole = provisional ? compile_likelihood(scope, as_outcome(line), line.body)
                                       : compile_likelihood(*this, line);
    const std::size_t number =
        text().priors.size() + std::distance(imputed_.begin(), imputed_.find(line.name));
    Equation prior = prior_of_gaps(scope, line, whole, number);
    prior.uses = names_used(line.body);
    explained_ = outer;
    in_progress_.pop_back();
    Compiled value = with_gaps_filled(*this, whole, observed, prior.subject);
    return filled_.try_emplace(line.name, std::move(prior), std::move(value)).first->second.second;
}

Compiled Definitions::define(Definition& definition, const Position& use) {
    if (definition.value) {
        return *definition.value;
    }
    if (definition.is_kernel) {
        throw InputError(use, fmt::format("'{}' is a kernel, and numbers are needed here", definition.name),
                         "a kernel is an argument of a Gaussian process");
    }
    require_no_cycle(in_progress_, definition.name, use, columns_->has(definition.name));
    in_progress_.push_back(definition.name);
    if (definition.parameter) {
        definition.equation =
            turns_.contains(definition.name)
                ? provisional_prior(definition, *definition.parameter)
                : compile_prior(*this, {.position = definition.position, .name = definition.name},
                                declared_shape(definition), definition.body, *definition.parameter);
        definition.value = as_used(graph_, definition.equation.subject);
        parameter_elements_ += definition.value->shape.size();
        if (parameter_elements_ > limit::parameter_elements) {
            throw InputError(definition.position,
                             fmt::format("the parameters have more than the limit of {} elements",
                                         limit::parameter_elements));
        }
    } else {
        definition.value = series().let(definition.name, definition.body);
        replace_outcome(*definition.value, definition.name);
    }
    in_progress_.pop_back();
    return *definition.value;
}

std::vector<Equation> Definitions::priors() {
    std::vector<Equation> equations;
    for (Definition& definition : definitions_) {
        if (std::vector<Compiled> unused; definition.is_kernel) {
            compile_kernel(expressions_, definition.body, unused);
            continue;
        }
        define(definition, definition.position);
        if (definition.parameter) {
            equations.emplace_back(definition.equation).uses = names_used(definition.body);
            equations.back().reads_history = reads_history(definition.body);
        }
    }
    for (const std::string& name : imputed_) {
        look_up(name, find_by(text().likelihoods, &Line::name, name)->position);
        equations.push_back(filled_.at(name).first);
    }
    settle_turns(equations);
    return equations;
}

Equation Definitions::likelihood(const Line& line) {
    explained_ = line.name;
    Equation equation = compile_likelihood(*this, line);
    explained_.clear();
    equation.uses = names_used(line.body);
    equation.reads_history = reads_history(line.body);
    join_turn(equation);
    outcomes_.try_emplace(line.name, Definition{line, {}, {}, equation});
    return equation;
}

std::vector<Compiled> Definitions::lets() {
    std::vector<Compiled> values;
    for (const std::string& name : let_names()) {
        if (kernel_named(name) == nullptr) {
            values.push_back(look_up(name, by_name_.at(name)->position));
        }
    }
    return values;
}

} // namespace credence
