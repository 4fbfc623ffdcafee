#pragma once

#include <credence/recovery.hpp>

namespace credence::exchange {

/// A file's quantities in the order in which they are stored.
struct Alignment {
    std::vector<Quantity> quantities;
    /// For each of their columns, the file's.
    std::vector<std::size_t> sources;
    /// Applied after that, they give hidden parameters.
    std::vector<Recovery> recoveries;
    /// On elements that took the model's labels by position. The warnings are for those that might have been
    /// meant otherwise.
    std::vector<std::string> notes;
    std::vector<std::string> warnings;
};

/// Those that the model has too come first, with its labels in its order. Statistics come last.
/// Throws InputError if one has another size or other labels than in the model.
Alignment align(std::span<const Quantity> found, const Model* model);

} // namespace credence::exchange
