#pragma once

#include <cstddef>
#include <vector>

namespace credence::formula {

/// They stay under the host's limit on the length of a sum.
inline constexpr std::size_t most_coefficients = 900;

/// A product of predictors, by their numbers, in the order typed. The order does not tell terms apart.
using Term = std::vector<std::size_t>;
using Terms = std::vector<Term>;

/// Throws InputError past the limit, as `interactions` does.
Terms united(const Terms& terms, const Terms& more);
Terms without(Terms terms, const Terms& unwanted);
Term product(Term term, const Term& more);
Terms interactions(const Terms& left, const Terms& right);

} // namespace credence::formula
