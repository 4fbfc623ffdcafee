#pragma once

#include "network/network.hpp"

namespace credence::causal {

/// What was seen of a variable, or what it was set to.
struct Finding {
    Node node = 0;
    std::size_t state = 0;
    /// Of a continuous variable.
    double value = 0;
    /// If the finding is uncertain: its likelihood under each state, or the value measured and its error's
    /// sd.
    std::vector<double> likelihood{};
};
using Findings = std::vector<Finding>;

/// Reads `{name: state}`, or a number in place of a state. Throws InputError.
Findings read_findings(const Network& network, const Config& map);
/// Reads `{name: {state: weight}}`, or `{name: {mean, sd}}`. Throws InputError.
Findings read_likelihoods(const Network& network, const Config& map);
/// " after setting a = yes given b = no", or nothing.
std::string findings_clause(const Network& network, const Findings& given, const Findings& interventions);
/// "a = yes, b = no".
std::string findings_text(const Network& network, const Findings& findings);

} // namespace credence::causal
