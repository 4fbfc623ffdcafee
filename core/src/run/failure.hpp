#pragma once

#include "pipeline/steps.hpp"

namespace credence {

/// The user has ended the run. Neither this nor Failure is a std::exception, so a plugin's handlers let them
/// pass.
struct Interrupted {};

/// An error that is worded for the user already.
struct Failure {
    std::string text;
};

/// While an exception is handled: words it as a failure of `what`, whose place is `position`.
/// Rethrows Interrupted.
std::string failure_text(const std::string& what, const Position& position);

} // namespace credence
