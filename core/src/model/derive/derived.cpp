#include "model/derive/derived.hpp"
#include "model/series/series_compiler.hpp"

namespace credence {

Derived::Derived(Definitions& fitted, Survey* survey)
    : Scope(fitted, fitted.graph(), fitted.source(), survey), inversions_(inversions_of(fitted)),
      summaries_(fitted, inversions_), next_parameter_(fitted.parameter_count()) {}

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
