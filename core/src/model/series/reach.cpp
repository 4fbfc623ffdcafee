#include "model/series/reach.hpp"

#include "model/compile/definitions.hpp"

#include <fmt/format.h>

namespace credence {

SeriesCall series_call_of(const Registry& registry, const Syntax& syntax) {
    const SeriesCall kind =
        syntax.kind == Syntax::Kind::call ? series_call_named(syntax.text) : SeriesCall::none;
    return kind == SeriesCall::none || registry.has("function", syntax.text) ? SeriesCall::none : kind;
}

std::string key_of(const Syntax& syntax) {
    return fmt::format("{} {} {}:{}({})", static_cast<int>(syntax.kind), syntax.number, syntax.text.size(),
                       syntax.text, join(syntax.children, ",", [](const Syntax& child) {
                           return child.argument_name + "=" + key_of(child);
                       }));
}

Reach::Reach(Scope& scope, const Syntax& syntax, Through through) {
    for (std::vector pending{&syntax}; !pending.empty();) {
        const Syntax& next = *pending.back();
        pending.pop_back();
        if (const SeriesCall kind = series_call_of(scope.expressions().registry(), next);
            kind != SeriesCall::none) {
            if (kind != SeriesCall::position && !next.is_open()) {
                calls.try_emplace(key_of(next), &next);
            }
            if (through == Through::present) {
                continue;
            }
        } else if (scope.is_frozen(next)) {
            continue;
        }
        for (const Syntax& child : next.children) {
            pending.push_back(&child);
        }
        if (next.kind == Syntax::Kind::name && names.insert(next.text).second) {
            const Syntax* body = scope.body_of(next.text);
            const Definition* written = scope.fitted().find(next.text);
            if (body != nullptr &&
                (through == Through::all || (scope.fitted().is_let(next.text) && body == &written->body))) {
                pending.push_back(body);
            }
        }
    }
}

bool Reach::meets(const Calls& others) const {
    return std::ranges::any_of(calls, [&](const auto& call) { return others.contains(call.first); });
}

} // namespace credence
