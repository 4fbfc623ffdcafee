#include "model/derive/derived.hpp"
#include "model/compile/drawn_outcome.hpp"
#include "model/series/series_compiler.hpp"

#include <credence/abilities.hpp>
#include <fmt/core.h>

namespace credence {

Derived::Derived(Definitions& fitted, Survey* survey)
    : Scope(fitted, fitted.graph(), fitted.source(), survey), inversions_(inversions_of(fitted)),
      summaries_(fitted, inversions_),
      unknowns_(std::make_shared<Unknowns>(Unknowns{fitted.parameter_count()})) {}

Compiled Derived::add_drawn(Drawn drawn) {
    DistributionCall& call = drawn.equation.call;
    call.given.distribution = unwrapped(call);
    Compiled& subject = drawn.equation.subject;
    if (call.given.distribution->as<Draw>() == nullptr) {
        throw InputError(
            call.given.position,
            fmt::format("the new rows need draws of '{}', and {} can't draw", subject.name, call.text),
            drawn.noise ? "" : "check the spelling of the groups, or give it a proper prior");
    }
    const std::vector<NodeId> operands = nodes_of(call.operands);
    drawn.inputs.insert(drawn.inputs.begin(), operands.begin(), operands.end());
    subject.node = add_unknown(subject.shape);
    return unknowns_->drawn.emplace_back(std::move(drawn)).equation.subject;
}

void Derived::pool(Groups groups, std::set<std::string> parameters) {
    groups_ = groups;
    pooled_ = std::move(parameters);
}

Compiled Derived::pooled(const Definition& definition) {
    const Compiled& old = *definition.value;
    const bool centred = groups_ == Groups::typical;
    Equation prior = compile_prior(*this, {.position = old.position, .name = old.name}, extended(old.shape),
                                   definition.body, 0);
    const Distribution& distribution = *unwrapped(prior.call);
    if (centred && !has_standard_centre(distribution) && distribution.as<Moments>() == nullptr) {
        throw InputError(prior.call.given.position,
                         fmt::format("{} has no centre for a typical group", prior.call.given.callee),
                         "use `groups: population` or `groups: fitted`");
    }
    return as_used(
        graph_,
        add_drawn({.equation = std::move(prior), .noise = !centred, .centred = centred, .shared = true}));
}

Compiled Derived::as_written(const std::string& name, const Position& position) {
    const Definition* definition = fitted_.find(name);
    if (definition == nullptr) {
        return data(fitted_.look_up(name, position));
    }
    return definition->parameter ? parameter(*definition) : series().let(name, definition->body);
}

std::optional<Compiled> Derived::intercept(const Syntax& call) {
    if (call.kind != Syntax::Kind::call) {
        return std::nullopt;
    }
    const FrozenCall frozen(fitted_.expressions(), call);
    if (frozen.is_elementwise()) {
        return std::nullopt;
    }
    if (frozen.is_reduction() && !summaries_.computes_anew(call)) {
        return reduction(frozen);
    }
    const FunctionCall fresh = expressions_.prepare_call(call);
    const std::optional<Compiled> other = instead_of(frozen, fresh);
    return other ? *other : frozen.repeat(expressions_, fresh);
}

} // namespace credence
