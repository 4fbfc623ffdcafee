#pragma once

#include "limits.hpp"
#include "network/finding.hpp"

#include <credence/options.hpp>

namespace credence::causal {

inline Option given_option() {
    return {.name = "given",
            .type = Option::Type::map,
            .preset = "{}",
            .help = "The evidence: {name: state}, or a number for a continuous variable."};
}

inline Option likelihood_option() {
    return {.name = "likelihood",
            .type = Option::Type::map,
            .preset = "{}",
            .help = "Uncertain evidence, as its probability under each state: {xray: {yes: 0.8, no: 0.2}}. "
                    "For a continuous variable, a measurement and its error: {mean, sd}."};
}

inline Option do_option() {
    return {.name = "do",
            .type = Option::Type::map,
            .preset = "{}",
            .help = "Variables to set from outside, cutting the arrows into them: {name: state}."};
}

/// Of `given` and `likelihood`.
inline Findings read_evidence(const Network& network, const Options& options) {
    Findings findings = read_findings(network, options.config("given"));
    std::ranges::copy(read_likelihoods(network, options.config("likelihood")), std::back_inserter(findings));
    return findings;
}

/// Of `do`. Warns if the network's arrows need not be causes.
inline Findings read_interventions(const Network& network, const Options& options, Results& results) {
    Findings findings = read_findings(network, options.config("do"));
    if (!findings.empty() && !network.caveat.empty()) {
        results.warnings.push_back(network.caveat);
    }
    return findings;
}

inline Option memory_option() {
    return {.name = "memory",
            .type = Option::Type::number,
            .preset = number_text(limit::memory),
            .help = "The most memory to use, in GiB.",
            .range = {0, 65536, false, true}};
}

} // namespace credence::causal
