#pragma once

#include "network/finding.hpp"

namespace credence::causal {

/// Draws some variables' marginals after the findings, beside those before if they take at most `memory` GiB.
/// Those that changed most come first.
void draw_marginals(const Network& network, Nodes shown, const Findings& given, const Findings& interventions,
                    const Tables& after, double memory, StepContext& context);

} // namespace credence::causal
