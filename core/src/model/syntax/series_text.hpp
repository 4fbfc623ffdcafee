#pragma once

#include "model/syntax/syntax.hpp"

#include <credence/solver.hpp>

namespace credence {

/// A model's `series`.
struct SeriesText {
    bool is_given = false;
    /// These two are names.
    std::optional<Syntax> time{};
    std::optional<Syntax> by{};
    std::optional<Syntax> from{};
    Config solver{};
    OdeSystem settings{};
};

/// Throws InputError.
SeriesText parse_series(const Config& section);

/// The calls that read a series' earlier rows, and their place in it.
enum class SeriesCall { none, lag, lag_sum, previous, position, integral };

/// By its name alone. A plugin's function of that name hides it.
SeriesCall series_call_named(const std::string& name);
inline bool is_lag(SeriesCall call) {
    return call == SeriesCall::lag || call == SeriesCall::lag_sum || call == SeriesCall::previous;
}

/// The argument that Argument::previous stands for, in the line of `subject`.
Syntax previous_of(const std::string& subject, const std::string& argument, const Position& position);

/// Such a call, matched with its arguments. Those that it lacks are null.
struct SeriesArguments {
    /// Throws InputError.
    explicit SeriesArguments(const Syntax& call);

    SeriesCall kind;
    /// What is lagged, or the rate.
    const Syntax* value = nullptr;
    const Syntax* start = nullptr;
    /// `k`, `weights` or `add`.
    const Syntax* other = nullptr;
};

} // namespace credence
