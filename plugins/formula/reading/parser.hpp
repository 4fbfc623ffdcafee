#pragma once

#include "reading/reader.hpp"

namespace credence::formula {

/// The name on the left of a formula, if that is all there is. Throws InputError.
std::optional<Token> lone_name(const Config& text);

/// The formula of an outcome; or that of a parameter of its family, if the outcome's is given. Throws
/// InputError.
Formula parse(const Config& text, const FrontEndSetup& setup, const Formula* outcome = nullptr);

} // namespace credence::formula
