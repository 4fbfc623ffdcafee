#pragma once

#include "model/compile/model_source.hpp"

namespace credence {

/// The source outlives it.
Vocabulary vocabulary_of(const ModelSource& source);

/// Throws InputError for an option that the front end does not take.
std::unique_ptr<FrontEndSetup> make_front_end_setup(const ModelSource& source,
                                                    const FrontEndDeclaration& declaration);

} // namespace credence
