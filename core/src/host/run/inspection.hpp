#pragma once

// What the host does around a step so that no doubtful draw is used in silence.

#include <credence/step.hpp>

namespace credence {

/// Repeats, once, what casts doubt on a product that a step has read.
void inherit_doubt(const Input& input, Results& results);

/// Calls hidden parameters by their shown names, in messages and in values of text.
void show_names(const Model& model, Results& results);

} // namespace credence
