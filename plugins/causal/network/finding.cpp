#include "network/finding.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/special.hpp>

#include <fmt/core.h>

namespace credence::causal {
namespace {

double finite_number(const Network& network, Node node, const Config& value) {
    const std::optional<double> number = parse_number(value.text());
    if (!number || !std::isfinite(*number)) {
        throw InputError(value.position(), fmt::format("'{}' is continuous, so it needs a number, not '{}'",
                                                       network.name(node), value.text()));
    }
    return *number;
}

std::vector<double> read_measurement(const Network& network, Node node, const Config& given) {
    const std::vector<Option> declared{
        {.name = "mean", .type = Option::Type::number, .help = "the value measured", .required = true},
        {.name = "sd",
         .type = Option::Type::number,
         .help = "that of the measurement's error",
         .range = range::positive,
         .required = true}};
    const Options options(declared, given, fmt::format("the likelihood of '{}'", network.name(node)));
    return {finite_number(network, node, options.config("mean")), options.number("sd")};
}

std::vector<double> read_weights(const Network& network, Node node, const Config& given) {
    std::vector<double> weights(network.state_count(node), not_a_number);
    for (const auto& [state, weight] : given.entries()) {
        if (!range::non_negative.holds(weight.number())) {
            throw InputError(weight.position(), "a likelihood must be a number from 0 up");
        }
        weights[network.state(node, state)] = weight.number();
    }
    if (const auto absent = std::ranges::find_if(weights, is_nan); absent != weights.end()) {
        throw InputError(given.position(),
                         fmt::format("the likelihood of '{}' has no number for its state '{}'",
                                     network.name(node), network.states(node)[absent - weights.begin()]),
                         "give, for each state, how probable the observation would be under it");
    }
    return weights;
}

} // namespace

Findings read_findings(const Network& network, const Config& map) {
    return mapped(map.entries(), [&](const Config::Entry& entry) {
        const Node node = network.node(entry.key);
        if (entry.value.kind() == Config::Kind::map) {
            throw InputError(entry.value.position(),
                             fmt::format("'{}' takes one value here", network.name(node)),
                             "uncertain evidence goes under `likelihood`");
        }
        return network.continuous(node) ? Finding{node, 0, finite_number(network, node, entry.value)}
                                        : Finding{node, network.state(node, entry.value)};
    });
}

Findings read_likelihoods(const Network& network, const Config& map) {
    return mapped(map.entries(), [&](const Config::Entry& entry) {
        const Node node = network.node(entry.key);
        return Finding{.node = node,
                       .likelihood = network.continuous(node) ? read_measurement(network, node, entry.value)
                                                              : read_weights(network, node, entry.value)};
    });
}

std::string findings_clause(const Network& network, const Findings& given, const Findings& interventions) {
    return (interventions.empty() ? "" : " after setting " + findings_text(network, interventions)) +
           (given.empty() ? "" : " given " + findings_text(network, given));
}

std::string findings_text(const Network& network, const Findings& findings) {
    constexpr std::size_t most = 12;
    const std::string text =
        join(std::span(findings).first(std::min(findings.size(), most)), ", ", [&](const Finding& finding) {
            const Node node = finding.node;
            return !finding.likelihood.empty()
                       ? "the likelihood of " + network.name(node)
                       : network.name(node) + " = " +
                             (network.continuous(node) ? number_text(finding.value)
                                                       : network.states(node)[finding.state]);
        });
    return findings.size() > most ? fmt::format("{} and {} more", text, findings.size() - most) : text;
}

} // namespace credence::causal
