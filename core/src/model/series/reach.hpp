#pragma once

#include "model/compile/scope.hpp"

namespace credence {

/// Which of the series' calls this is, unless a plugin's function hides it.
SeriesCall series_call_of(const Registry& registry, const Syntax& syntax);

/// The same for two closed expressions only if they have the same value.
std::string key_of(const Syntax& syntax);

/// What an expression reads in some scope, by way of the lines that it names.
struct Reach {
    enum class Through {
        all,
        /// As a rate does: not into the series' calls, nor into outcomes that are drawn.
        present,
    };
    using Calls = std::map<std::string, const Syntax*>;

    /// Throws InputError.
    Reach(Scope& scope, const Syntax& syntax, Through through = Through::all);

    [[nodiscard]] bool meets(const Calls& others) const;

    std::set<std::string> names;
    /// Of lag, lag_sum and integral, by `key_of`.
    Calls calls;
};

} // namespace credence
