#pragma once

#include "learning/cases.hpp"

namespace credence::causal {

Option pseudo_count_option();

/// Reports learnt tables with their (expected) counts and their fit, and warns of rows that no case informs.
void report_learnt(Results& results, const Network& network, const Tables& counts, double log_likelihood,
                   double cases, double pseudo_count);

} // namespace credence::causal
