// The part of Definitions that deals with series, and with equations that read their own earlier rows.

#include "model/compile/definitions.hpp"
#include "model/compile/imputation.hpp"
#include "model/discrete/states.hpp"
#include "model/series/turns.hpp"

#include <credence/prior.hpp>

#include <fmt/format.h>

namespace credence {
namespace {

/// Whether a node reads one of these parameters.
bool reads_parameter(const Graph& graph, NodeId node, const std::set<NodeId>& parameters) {
    std::set<NodeId> seen;
    for (std::vector pending{node}; !pending.empty();) {
        const NodeId next = pending.back();
        pending.pop_back();
        if (parameters.contains(next)) {
            return true;
        }
        if (!graph[next].fixed() && seen.insert(next).second) {
            pending.insert(pending.end(), graph[next].inputs.begin(), graph[next].inputs.end());
        }
    }
    return false;
}

} // namespace

Timeline Definitions::make_timeline(const Position& use) {
    const auto longest_outcome = [&] {
        const Column* longest = nullptr;
        for (const Line& line : text().likelihoods) {
            for (const std::string& name : names_used(line.name)) {
                const Column* column = is_data(name) ? from_data(name, line.position).along : nullptr;
                longest = column != nullptr && (longest == nullptr ||
                                                column->shape.axes[0].size > longest->shape.axes[0].size)
                              ? column
                              : longest;
            }
        }
        return longest;
    };
    return read_timeline(*this, longest_outcome, use);
}

void Definitions::begins_series(const Syntax& call) {
    if (series_call_named(call.text) != SeriesCall::previous || !text().series.time) {
        return;
    }
    const std::string& name = call.children[0].text;
    const Line* line = is_parameter(name) ? find(name) : find_by(text().likelihoods, &Line::name, name);
    try {
        static_cast<void>(series().timeline({}).step("", {}));
    } catch (const InputError&) {
        const std::string warning = fmt::format("the times are not evenly spaced, and '{}' makes one move "
                                                "from each row to the next, however far apart they are",
                                                name);
        if (line != nullptr && !names_used(line->body).contains(text().series.time->text) &&
            !contains(warnings_, warning)) {
            warnings_.push_back(warning);
        }
    }
}

Compiled Definitions::shape_in_turn(const std::string& name) {
    const auto found = by_name_.find(name);
    if (found == by_name_.end() || !found->second->parameter) {
        const Compiled observed = found != by_name_.end() ? define(*found->second, {}) : from_data(name, {});
        return {.shape = observed.shape, .levels = observed.levels, .along = observed.along};
    }
    const Definition& definition = *found->second;
    const Compiled& rows = series().timeline(definition.position).rows;
    Compiled value{.shape = declared_shape(definition).value_or(rows.shape),
                   .position = definition.position,
                   .name = name};
    value.along = !is_by_label(value) && value.shape.axes[0].size == rows.shape.size() ? rows.along : nullptr;
    return value;
}

std::unique_ptr<Scope> Definitions::stand_ins() {
    std::set<std::string> names;
    for (const auto& entry : turns_) {
        if (is_parameter(entry.first) || imputed_.contains(entry.first)) {
            names.insert(entry.first);
        }
    }
    return std::make_unique<StandIns>(*this, std::move(names),
                                      [this](const std::string& name) { return shape_in_turn(name); });
}

Equation Definitions::provisional_prior(const Definition& definition, std::size_t number) {
    const Compiled subject = shape_in_turn(definition.name);
    return compile_prior(*stand_ins(), subject, subject.shape, definition.body, number);
}

void Definitions::settle_turns(std::span<Equation> priors) {
    std::set<NodeId> parameters;
    for (const Equation& prior : priors) {
        if (turns_.contains(prior.subject.name)) {
            parameters.insert(prior.subject.node);
        }
    }
    for (Equation& prior : priors) {
        const std::string& name = prior.subject.name;
        if (!turns_.contains(name)) {
            continue;
        }
        if (const Definition* definition = find(name); definition != nullptr && definition->parameter) {
            prior.call.operands = compile_distribution(expressions_, definition->body, prior.subject.shape,
                                                       true, prior.subject.along)
                                      .operands;
            by_name_.at(name)->equation.call.operands = prior.call.operands;
        } else {
            prior.call.operands = operands_at_gaps(
                graph_, compile_likelihood(*this, *find_by(text().likelihoods, &Line::name, name)));
        }
        const Distribution& distribution = *prior.call.given.distribution;
        const Bounds bounds =
            distribution.as<Scalar>() != nullptr ? distribution.as<Scalar>()->bounds() : Bounds();
        for (std::size_t operand = 0; operand < prior.call.operands.size(); ++operand) {
            if (!reads_parameter(graph_, prior.call.operands[operand].node, parameters)) {
                continue;
            }
            const bool is_bound =
                contains(bounds.lower_operands, operand) || contains(bounds.upper_operands, operand);
            if (distribution.as<Prior>()->support().includes_density() ||
                (is_bound && discrete_prior_of(graph_[prior.subject.node]) == nullptr)) {
                throw InputError(
                    prior.call.given.position,
                    fmt::format("the {} of '{}' can't depend on its own earlier rows",
                                is_bound ? "bounds" : "coordinates", name),
                    "give its steps a prior of their own, and add them up under `let`, with lag");
            }
            prior.cyclic_operands.push_back(operand);
        }
        join_turn(prior);
    }
}

void Definitions::join_turn(Equation& equation) const {
    const auto found = turns_.find(equation.subject.name);
    if (found == turns_.end()) {
        return;
    }
    equation.cycle = found->second;
    const auto is_peer = [&](const std::string& name) {
        return equation.cycle.contains(name) && is_parameter(name) == is_parameter(equation.subject.name);
    };
    for (const auto* lines : {&text().priors, &text().likelihoods}) {
        for (const Line& line : *lines) {
            equation.uses.merge(is_peer(line.name) ? names_used(line.body) : std::set<std::string>());
        }
    }
    std::erase_if(equation.uses, is_peer);
}

} // namespace credence
