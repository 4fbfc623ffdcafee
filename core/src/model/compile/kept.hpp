#pragma once

#include "model/compile/definitions.hpp"

namespace credence {

/// A model's `keep`: names of `let`s, or a map from the names that results use to expressions.
/// Throws InputError.
std::vector<Compiled> compile_kept(Definitions& definitions);

/// What draws call a parameter. The gaps of an outcome leave its name to a kept value, such as its
/// coefficient.
std::string name_in_draws(const ModelText& text, const std::string& parameter);

} // namespace credence
