#pragma once

#include <credence/function.hpp>

namespace credence::functions {

/// Columns that are functions of each row's inputs, and were chosen for the fitted rows.
struct Basis {
    std::size_t size;
    std::function<void(std::span<const double> inputs, std::span<double> columns)> fill;
};

/// Its first argument is `x`, a vector or a matrix of up to `most_inputs` columns. `choose` gets a call whose
/// x is finite data, and throws InputError.
FunctionDeclaration basis_function(std::string name, std::string help, std::size_t most_inputs,
                                   std::vector<Argument> settings, Basis (*choose)(const Call&));

Argument setting(std::string name, Range range, std::string help, bool optional = true);
std::size_t count_or(const Call& call, std::string_view name, std::size_t otherwise);

FunctionDeclaration thin_plate();

} // namespace credence::functions
