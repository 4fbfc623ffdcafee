#include "files/joint.hpp"

#include "files/written_network.hpp"
#include "learning/strata.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace credence::causal {
namespace {

std::vector<double> read_probabilities(LabelledData& table, std::vector<std::string>& warnings) {
    std::vector<double> shares = read_amounts(table, "probability");
    const double sum = total_of(shares);
    if (!sums_to_one(shares)) {
        throw InputError(fmt::format("the joint table's probabilities sum to {:.6g}, not 1", sum),
                         "for a table of counts, use `learn_tables` with `counts`");
    }
    if (std::abs(sum - 1) > 1e-3) {
        warnings.push_back(fmt::format("the joint table's probabilities sum to {:.6g}, and were scaled to 1: "
                                       "check that no row is absent",
                                       sum));
    }
    return shares;
}

/// For each case, the probability of its state of `node`, given its states of `parents`.
std::vector<double> conditionals(const Cases& cases, Node node, const Nodes& parents) {
    const Partition groups(cases, parents);
    const Partition cells(cases, joined(parents, {node}));
    const std::vector<double> wholes = groups.weights();
    const std::vector<double> parts = cells.weights();
    std::vector<double> shares;
    for (std::size_t index = 0; index < cases.size(); ++index) {
        shares.push_back(parts[cells.group_of(index)] / wholes[groups.group_of(index)]);
    }
    return shares;
}

Nodes needed_parents(const Cases& cases, Node node) {
    Nodes parents = indices(node);
    const std::vector<double> exact = conditionals(cases, node, parents);
    for (Node candidate = node; candidate-- > 0;) {
        const Nodes fewer = without(parents, {candidate});
        const std::vector<double> near = conditionals(cases, node, fewer);
        if (std::equal(near.begin(), near.end(), exact.begin(),
                       [](double left, double right) { return std::abs(left - right) <= 1e-12 * right; })) {
            parents = fewer;
        }
    }
    return parents;
}

} // namespace

Network network_of_joint(LabelledData& table, std::vector<std::string>& warnings) {
    const std::vector<double> shares = read_probabilities(table, warnings);
    Cases::Request request{.names = table.names(), .missing_hint = "give each row a state of every variable"};
    std::erase(request.names, "probability");
    if (request.names.empty()) {
        throw InputError("the joint table has no column beside 'probability'");
    }
    request.weights = shares;
    request.distinct = true;
    const Cases cases(table, request, warnings);
    if (!cases.note.empty()) {
        warnings.push_back(cases.note);
    }
    DagBuilder builder;
    for (const std::string& name : request.names) {
        const Node node = builder.add(name);
        for (const Node parent : needed_parents(cases, node)) {
            builder.add_edge(parent, node);
        }
    }
    Network network(std::move(builder).build(), cases.states);
    network.tables = normalised(network, count_families(network, cases), 0);
    network.caveat = "the arrows follow the order of the joint table's columns, which need not be the causal "
                     "one: list causes before their effects, or state the network with `nodes`";
    return network;
}

} // namespace credence::causal
