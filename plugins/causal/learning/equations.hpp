#pragma once

#include "learning/cases.hpp"

namespace credence::causal {

/// Fits each continuous variable's equations by maximum likelihood, reports them, and gives their log
/// likelihood. The cases are complete. Throws InputError if a variable has no noise.
double learn_equations(Network& network, const Cases& cases, Results& results);

/// Throws InputError if a continuous variable is constant, or a linear function of the others.
void require_noise(const Dag& variables, const Cases& cases);

} // namespace credence::causal
