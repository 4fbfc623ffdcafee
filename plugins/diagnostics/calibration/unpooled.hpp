#pragma once

#include "folds.hpp"

namespace credence::diagnostics {

/// Warns of each parameter that the rows of a single fold inform, and whose prior learns nothing from the
/// others. It looks only at arguments that are linear in the parameters.
void warn_of_unpooled(const Model& model, std::span<const std::shared_ptr<const Response>> outcomes,
                      const Folds& folds, Results& results);

} // namespace credence::diagnostics
