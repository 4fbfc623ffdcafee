#pragma once

#include "model/compiled_model.hpp"

namespace credence {

/// Compiles a model, after a front end has expanded it if it has a front end's key. Throws InputError.
CREDENCE_API std::shared_ptr<const CompiledModel> expand_and_compile(ModelSource source);

} // namespace credence
