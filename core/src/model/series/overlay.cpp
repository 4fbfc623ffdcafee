#include "model/series/overlay.hpp"

#include "model/compile/definitions.hpp"

namespace credence {

Overlay::Overlay(Scope& outer)
    : Scope(outer.fitted(), outer.graph(), outer.fitted().source(), outer.survey()), outer_(outer) {}

std::optional<Compiled> Overlay::intercept(const Syntax& call) {
    return affects(call) ? std::nullopt : std::optional(leave_to_outer(call));
}

Compiled Overlay::series_call(const Syntax& call) {
    const auto hole = holes_.find(key_of(call));
    return hole != holes_.end() ? hole->second
           : affects(call)      ? Scope::series_call(call)
                                : leave_to_outer(call);
}

Compiled Overlay::resolve(const std::string& name, const Position& position) {
    if (replaced_.contains(name)) {
        return replaced_.at(name);
    }
    if (const Syntax syntax{.kind = Syntax::Kind::name, .text = name, .position = position};
        !affects(syntax)) {
        return leave_to_outer(syntax);
    }
    if (!known_.contains(name)) {
        require_no_cycle(in_progress_, name, position);
        in_progress_.push_back(name);
        known_[name] = outer_.compile_body(name, expressions_);
        in_progress_.pop_back();
    }
    return known_.at(name);
}

} // namespace credence
