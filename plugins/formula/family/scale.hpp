#pragma once

// What default priors take from the outcome.

#include "design/outcome.hpp"
#include "family/family.hpp"

namespace credence::formula {

/// Of the outcome's own predictor. `offset` is by observed row.
Scale scale_of(const Family& family, const Outcome& outcome, std::span<const double> offset);
Scale scale_of(const Family::Parameter& parameter, double spread);

/// The outcome's sd, or that of its log if the family is about that.
double spread_of(const Family& family, const Outcome& outcome, std::span<const double> offset);

/// What a family's priors and call may have in braces, but for its parameters and predictors.
std::map<std::string, std::string> facts_of(const Family& family, const Outcome& outcome, const Scale& scale,
                                            double spread);

} // namespace credence::formula
