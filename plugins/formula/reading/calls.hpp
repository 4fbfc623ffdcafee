#pragma once

// The calls that mean more in a formula than a column of numbers.

#include "reading/reader.hpp"

namespace credence::formula {

/// Gives a predictor its number in the formula.
std::size_t number_of(const Predictor& predictor, Formula& formula);

/// Each reads the next call if it is of its kind, and throws InputError.
std::optional<Predictor> read_factor(Reader& reader);
std::optional<Curve> read_curve(Reader& reader, Formula& formula);
/// For a term of another tool that has no like here.
void refuse_foreign_term(const Reader& reader);

} // namespace credence::formula
