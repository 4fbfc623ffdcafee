#include "learning/constraints.hpp"

#include "files/edges.hpp"

#include <fmt/core.h>

#include <utility>

namespace credence::causal {
namespace {

/// For each node its tier, from 1, or 0 if it has none.
std::vector<std::size_t> read_tiers(const Config& tiers, const Dag& variables) {
    std::vector<std::size_t> tier_of(variables.size());
    for (std::size_t tier = 0; tier < tiers.items().size(); ++tier) {
        for (const Config& name : tiers.items()[tier].items()) {
            if (std::exchange(tier_of[variables.node(name)], tier + 1) != 0) {
                throw InputError(name.position(), fmt::format("'{}' is in the tiers twice", name.text()));
            }
        }
    }
    return tier_of;
}

/// Whether the opposite of an arrow would make a cycle, or a collider that the graph lacks.
bool follows(Node from, Node to, const std::vector<Set>& parents, const std::vector<Set>& joined,
             const std::vector<Set>& compelled) {
    const Set apart = ~with(joined[to], to);
    if ((compelled[from] & apart).any()) {
        return true;
    }
    const Set between = compelled[to] & joined[from];
    return std::ranges::any_of(listed(between), [&](Node middle) {
        const Set others = between & ~with(joined[middle], middle);
        return compelled[middle][from] || (compelled[middle] & joined[from] & apart).any() ||
               (parents[from][middle] ? others & ~parents[from] : others).any();
    });
}

} // namespace

std::vector<Option> Constraints::with_options(std::vector<Option> others) {
    using Type = Option::Type;
    others.insert(others.end(), {{.name = "require",
                                  .type = Type::texts,
                                  .preset = "[]",
                                  .help = "Arrows that the graph must have: [a -> b]."},
                                 {.name = "forbid",
                                  .type = Type::texts,
                                  .preset = "[]",
                                  .help = "Arrows that it must not have. `a <-> b` forbids both directions."},
                                 {.name = "tiers",
                                  .type = Type::any,
                                  .preset = "[]",
                                  .help = "Lists of variables, the earliest first: [[age], [smoker, diet]]. "
                                          "No arrow goes into an earlier tier."},
                                 {.name = "max_parents",
                                  .type = Type::number,
                                  .preset = "10",
                                  .help = "The most arrows into one variable.",
                                  .range = range::whole(1, 20)}});
    return others;
}

Constraints::Constraints(const Options& options, const Dag& variables)
    : allowed(variables.size()), required(variables.size()), unfit(variables.size()),
      most_parents(options.count("max_parents")) {
    const std::vector<std::size_t> tier_of = read_tiers(options.config("tiers"), variables);
    const auto goes_back = [&](Node from, Node to) {
        return tier_of[to] != 0 && tier_of[from] > tier_of[to];
    };
    const auto mixes = [&](Node from, Node to) {
        return variables.continuous(from) && !variables.continuous(to);
    };
    DagBuilder builder;
    for (Node to = 0; to < variables.size(); ++to) {
        builder.add(variables.name(to));
        for (Node from = 0; from < variables.size(); ++from) {
            allowed[to][from] = from != to && !goes_back(from, to);
        }
    }
    for (const WrittenEdge& edge : read_edges(options.config("forbid"))) {
        allowed[variables.node(edge.to)].reset(variables.node(edge.from));
        if (edge.both_ways) {
            allowed[variables.node(edge.from)].reset(variables.node(edge.to));
        }
    }
    for (const WrittenEdge& edge : read_edges(options.config("require"))) {
        const Node from = variables.node(edge.from);
        const Node to = variables.node(edge.to);
        const std::string objection =
            edge.both_ways ? "`<->` gives it no direction"
            : goes_back(from, to)
                ? fmt::format("the tiers put '{1}' before '{0}', which closes the cycle {0} -> {1} -> {0}",
                              edge.from.text(), edge.to.text())
            : mixes(from, to)                  ? "a continuous variable can't have a discrete child"
            : from != to && !allowed[to][from] ? "it is forbidden too"
            : required[to].set(from).count() > most_parents ? fmt::format("`max_parents` is {}", most_parents)
                                                            : "";
        if (!objection.empty()) {
            throw InputError(edge.from.position(), fmt::format("the arrow {} -> {} is required, but {}",
                                                               edge.from.text(), edge.to.text(), objection));
        }
        builder.add_edge(from, to, edge.from.position());
    }
    for (Node to = 0; to < variables.size(); ++to) {
        for (const Node from : listed(allowed[to])) {
            unfit[to][from] = mixes(from, to);
        }
        allowed[to] &= ~unfit[to];
    }
    order = std::move(builder).build().order();
}

std::vector<Set> compelled_parents(const std::vector<Set>& parents, const Constraints& constraints) {
    std::vector<Set> joined = parents;
    for (Node to = 0; to < parents.size(); ++to) {
        for (const Node from : listed(parents[to])) {
            joined[from].set(to);
        }
    }
    std::vector<Set> compelled = constraints.required;
    for (bool changed = true; std::exchange(changed, false);) {
        for (Node to = 0; to < parents.size(); ++to) {
            for (const Node from : listed(parents[to] & ~compelled[to])) {
                const bool collides = (parents[to] & ~with(joined[from], from)).any();
                if (collides || !constraints.allowed[from][to] ||
                    follows(from, to, parents, joined, compelled)) {
                    compelled[to].set(from);
                    changed = true;
                }
            }
        }
    }
    return compelled;
}

} // namespace credence::causal
