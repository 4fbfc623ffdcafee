#include "mixed_world.hpp"
#include "support/catch.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/format.h>

#include <numbers>
#include <numeric>
#include <set>

using namespace credence;
using namespace credence::testing;

namespace {

/// From the textbook formulas, on 500 expected cases of a world of binary variables.
double local_score(const World& world, std::size_t variable, const Numbers& parents, bool bdeu) {
    const double rows = std::ldexp(1, static_cast<int>(parents.size()));
    double score = bdeu ? 0 : -rows * std::log(500) / 2;
    for (const Setting& condition : world.settings(parents)) {
        const double total = 500 * world.probability(condition);
        score += bdeu ? std::lgamma(3 / rows) - std::lgamma(3 / rows + total) : 0;
        for (const Setting& state : world.settings({variable})) {
            const double count = 500 * world.probability(merged(state, condition));
            score += bdeu ? std::lgamma(1.5 / rows + count) - std::lgamma(1.5 / rows)
                          : count * std::log(count / total);
        }
    }
    return score;
}

/// Each variable's parents, as bits.
using Graph = Numbers;

/// Every graph on four variables.
std::set<Graph> all_graphs() {
    std::set<Graph> graphs;
    Numbers order = first_numbers(4);
    do {
        for (std::size_t arrows = 0; arrows < 64; ++arrows) {
            Graph graph(4);
            for (std::size_t later = 1, bit = 0; later < 4; ++later) {
                for (std::size_t earlier = 0; earlier < later; ++earlier) {
                    graph[order[later]] |= (arrows >> bit++ & 1U) << order[earlier];
                }
            }
            graphs.insert(graph);
        }
    } while (std::next_permutation(order.begin(), order.end()));
    return graphs;
}

/// The links and the unshielded colliders, which equivalent graphs share.
std::set<Numbers> pattern(const Graph& graph) {
    std::set<Numbers> found;
    for (const std::size_t child : first_numbers(4)) {
        const Numbers parents = subset(first_numbers(4), graph[child]);
        for (const std::size_t one : parents) {
            found.insert({std::min(one, child), std::max(one, child)});
            for (const std::size_t other : parents) {
                if (one < other && ((graph[one] >> other | graph[other] >> one) & 1U) == 0) {
                    found.insert({one, child, other});
                }
            }
        }
    }
    return found;
}

/// A binary variable's from counts, and a continuous one's from least squares in each stratum, by Gram and
/// Schmidt.
double mixed_score(const std::vector<std::vector<double>>& rows, std::size_t binary, std::size_t variable,
                   const Numbers& parents) {
    std::map<std::vector<double>, std::vector<std::vector<double>>> strata;
    Numbers inputs = parents;
    std::erase_if(inputs, [&](std::size_t parent) { return parent < binary; });
    for (const std::vector<double>& row : rows) {
        strata[mapped(parents, [&](std::size_t parent) { return parent < binary ? row[parent] : 0; })]
            .push_back(row);
    }
    const auto free = static_cast<double>(variable < binary ? 1 : inputs.size() + 2);
    double score =
        -std::ldexp(free, static_cast<int>(parents.size() - inputs.size())) * std::log(rows.size()) / 2;
    inputs.push_back(variable);
    for (const auto& [key, own] : strata) {
        const auto count = static_cast<double>(own.size());
        std::vector<std::vector<double>> columns{std::vector<double>(own.size(), 1)};
        const auto dot = [](const auto& left, const auto& right) {
            return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
        };
        for (const std::size_t input : inputs) {
            std::vector<double> column =
                mapped(own, [&](const std::vector<double>& row) { return row[input]; });
            for (const std::vector<double>& earlier : columns) {
                const double slope = dot(earlier, column) / dot(earlier, earlier);
                std::ranges::transform(column, earlier, column.begin(),
                                       [&](double value, double part) { return value - slope * part; });
            }
            columns.push_back(column);
        }
        const double ones =
            total_of(mapped(own, [&](const std::vector<double>& row) { return row[variable]; }));
        const auto entropy = [&](double part) { return part > 0 ? part * std::log(part / count) : 0; };
        score += variable < binary ? entropy(ones) + entropy(count - ones)
                 : own.size() <= inputs.size()
                     ? -infinity
                     : -count / 2 *
                           (std::log(2 * std::numbers::pi * dot(columns.back(), columns.back()) / count) + 1);
    }
    return score;
}

/// Random knowledge, which the graph `truth` obeys.
struct Knowledge {
    Knowledge(const Graph& truth, std::size_t binary, Random& random) {
        const Numbers tier =
            mapped(truth, [&](std::size_t /*parents*/) { return static_cast<std::size_t>(random() % 3); });
        std::vector<std::string> required_arrows;
        std::vector<std::string> forbidden_arrows;
        bool tiers_hold = true;
        for (std::size_t pair = 0; pair < 16; ++pair) {
            const bool is_true = (truth[pair / 4] >> pair % 4 & 1U) != 0;
            tiers_hold = tiers_hold && !(is_true && tier[pair / 4] == 1 && tier[pair % 4] == 2);
            if (pair / 4 != pair % 4 && random() % 6 == 0) {
                (is_true ? required : forbidden)[pair / 4] |= 1U << pair % 4;
                (is_true ? required_arrows : forbidden_arrows)
                    .push_back(fmt::format("v{} -> v{}", pair % 4, pair / 4));
            }
        }
        std::array<Numbers, 3> tiers;
        for (std::size_t pair = 0; pair < 16; ++pair) {
            const bool goes_back = tiers_hold && tier[pair / 4] == 1 && tier[pair % 4] == 2;
            forbidden[pair / 4] |=
                goes_back || (pair / 4 < binary && pair % 4 >= binary) ? 1U << pair % 4 : 0;
            if (tiers_hold && pair < 4) {
                tiers[tier[pair]].push_back(pair);
            }
        }
        options = fmt::format("require: [{}], forbid: [{}], tiers: [{}, {}]", join(required_arrows, ", "),
                              join(forbidden_arrows, ", "), yaml(tiers[1]), yaml(tiers[2]));
    }

    [[nodiscard]] bool admits(const Graph& graph) const {
        return std::ranges::all_of(first_numbers(4), [&](std::size_t child) {
            return (graph[child] & forbidden[child]) == 0 && (required[child] & ~graph[child]) == 0;
        });
    }

    Graph required = Graph(4);
    Graph forbidden = Graph(4);
    std::string options;
};

struct Verdict {
    bool is_best;
    /// The values of `oriented` that it has.
    std::set<bool> orientations;
};

/// Compares the step's graph with all that are admitted.
Verdict judge(const Results& results, std::set<Graph> graphs, const std::function<bool(const Graph&)>& admits,
              const std::function<double(std::size_t, const Numbers&)>& local) {
    std::erase_if(graphs, std::not_fn(admits));
    const auto locals = mapped(first_numbers(64), [&](std::size_t family) {
        return local(family / 16, subset(first_numbers(4), family % 16 & ~(1U << family / 16)));
    });
    const auto score = [&](const Graph& graph) {
        return locals[graph[0]] + locals[16 + graph[1]] + locals[32 + graph[2]] + locals[48 + graph[3]];
    };
    const double best = std::ranges::max(mapped(graphs, score));
    Graph found(4);
    for (const std::vector<Value>& edge : results.table("edges").rows) {
        found[number_of(edge[1])] |= 1U << number_of(edge[0]);
    }
    CHECK(admits(found));
    CHECK_THAT(results.value("score").number(), WithinAbs(score(found), 1e-6));
    Graph shared = found;
    for (const Graph& graph : graphs) {
        if (pattern(graph) == pattern(found)) {
            std::ranges::transform(graph, shared, shared.begin(), std::bit_and<>());
        }
    }
    std::set<bool> orientations;
    for (const std::vector<Value>& edge : results.table("edges").rows) {
        CHECK(truth(edge[2]) == ((shared[number_of(edge[1])] >> number_of(edge[0]) & 1U) != 0));
        orientations.insert(truth(edge[2]));
    }
    return {score(found) > best - 1e-6, orientations};
}

} // namespace

TEST_CASE("learn_structure finds the best of all graphs, and orients just what all its equivalents share") {
    const std::set<Graph> graphs = all_graphs();
    REQUIRE(graphs.size() == 543);
    std::set<bool> orientations;
    for (std::uint64_t seed = 0; seed < 24; ++seed) {
        Random random(seed);
        const World world(random, {.observed = 4, .density = 0.7});
        const bool bdeu = seed % 2 == 1;
        const RunReport report = run(world.exact_data(500) + "steps: [learn_structure: {counts: n" +
                                     (bdeu ? ", score: bdeu, equivalent_sample_size: 3" : "") +
                                     (seed % 3 == 0 ? ", restarts: 100}]" : "}]"));
        Verdict verdict = judge(
            report.steps[0].results, graphs, [](const Graph& /*graph*/) { return true; },
            [&](std::size_t variable, const Numbers& parents) {
                return local_score(world, variable, parents, bdeu);
            });
        CHECK(verdict.is_best);
        orientations.merge(verdict.orientations);
    }
    CHECK(orientations.size() == 2);
}

TEST_CASE("both searches find the best graph that obeys the constraints, for any kinds of variable") {
    const std::set<Graph> graphs = all_graphs();
    std::size_t misses = 0;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        const std::size_t binary = seed % 5;
        const auto rows = MixedWorld(random, binary, 4 - binary, 0.7).draw(600, random);
        Graph known;
        do {
            known = *std::next(graphs.begin(), static_cast<std::ptrdiff_t>(random() % graphs.size()));
        } while (std::any_of(known.begin(), known.begin() + static_cast<std::ptrdiff_t>(binary),
                             [&](std::size_t parents) { return parents >> binary != 0; }));
        const Knowledge knowledge(known, binary, random);
        const RunReport report =
            run(data_of(rows) +
                fmt::format(
                    "steps: [learn_structure: {{{0}}}, learn_structure: {{id: local, restarts: 100, {0}}}]",
                    knowledge.options));
        CHECK(truth(report.steps[0].results.value("exact")));
        for (const StepReport& step : report.steps) {
            CAPTURE(step.id, knowledge.options);
            const Verdict verdict = judge(
                step.results, graphs, [&](const Graph& graph) { return knowledge.admits(graph); },
                [&](std::size_t variable, const Numbers& parents) {
                    return mixed_score(rows, binary, variable, parents);
                });
            CHECK((verdict.is_best || step.id == "local"));
            misses += verdict.is_best ? 0 : 1;
        }
    }
    // The local search adds one parent at a time, so it misses a pair that gains only together: in 3 cases of
    // 100.
    CHECK(misses <= 12);
}

TEST_CASE("constraints that contradict each other are refused") {
    const auto refused = [](const std::string& options) {
        return failure("data: {a: [0, 1, 1], b: [0, 1, 0], c: [1, 2, 4]}\nsteps: [learn_structure: {" +
                       options + "}]");
    };
    CHECK_THAT(refused("require: [a -> b -> c, c -> a]"), ContainsSubstring("cycle: a -> b -> c -> a"));
    CHECK_THAT(refused("require: [b -> a], tiers: [a, [b, c]]"), ContainsSubstring("cycle b -> a -> b"));
    CHECK_THAT(refused("require: [a -> b], forbid: [b <-> a]"), ContainsSubstring("forbidden too"));
    CHECK_THAT(refused("require: [a -> c <- b], max_parents: 1"), ContainsSubstring("`max_parents` is 1"));
    CHECK_THAT(refused("require: [c -> a], continuous: c"), ContainsSubstring("discrete child"));
    CHECK_THAT(refused("require: [a -> c], continuous: c"), ContainsSubstring("too few cases"));
    CHECK_THAT(refused("tiers: [a, [b, a]]"), ContainsSubstring("twice"));
    CHECK_THAT(refused("forbid: [a -> cc]"), ContainsSubstring("no variable 'cc'"));
}

TEST_CASE("an arrow's strength is the chance that a resample shows it, on any number of threads") {
    // Of 40 cases, the arrow gains its penalty where G2 exceeds log 40.
    const std::array counts{13.0, 7.0, 7.0, 13.0};
    double chance = 0;
    for (std::size_t code = 0; code < std::size_t{41} * 41 * 41; ++code) {
        const Numbers some{code % 41, code / 41 % 41, code / 41 / 41};
        std::vector<double> cells(some.begin(), some.end());
        cells.push_back(40 - total_of(cells));
        double log_chance = std::lgamma(41);
        double gain = 0;
        for (std::size_t cell = 0; cell < 4 && cells[3] >= 0; ++cell) {
            log_chance += cells[cell] * std::log(counts[cell] / 40) - std::lgamma(cells[cell] + 1);
            gain += cells[cell] > 0
                        ? cells[cell] * std::log(40 * cells[cell] / (cells[cell] + cells[cell ^ 1U]) /
                                                 (cells[cell] + cells[cell ^ 2U]))
                        : 0;
        }
        chance += gain > std::log(40) / 2 ? std::exp(log_chance) : 0;
    }
    const Pipeline pipeline =
        Pipeline::from_text("data: {a: [0, 0, 1, 1], b: [0, 1, 0, 1], n: [13, 7, 7, 13]}\n"
                            "steps: [learn_structure: {counts: n, bootstrap: 1000}, learn_structure: {id: "
                            "tiered, counts: n, bootstrap: 20, tiers: [a, b]}]");
    const RunReport report = pipeline.run({.out = fresh_folder(), .threads = 1});
    const Table& strength = report.steps[0].results.table("strength");
    REQUIRE(strength.rows.size() == 2);
    CHECK_THAT(strength.at(0, "present").number(),
               WithinAbs(chance, 4.5 * std::sqrt(chance * (1 - chance) / 1000)));
    CHECK(strength.at(0, "direction").number() == 0.5);
    CHECK(report.steps[1].results.table("strength").at(0, "direction").number() == 1);
    CHECK(pipeline.run({.out = fresh_folder(), .threads = 3})
              .steps[0]
              .results.table("strength")
              .at(0, "present")
              .number() == strength.at(0, "present").number());
}

TEST_CASE("a learnt graph warns the steps that read it as causes") {
    const RunReport report =
        run("data: {a: [0, 0, 1, 1], b: [0, 1, 0, 1], n: [90, 10, 10, 90]}\n"
            "steps: [learn_structure: {counts: n}, identify: {treatment: a, outcome: b}]");
    CHECK_THAT(warnings_of(report.steps[1]), ContainsSubstring("can't orient 1"));
}

TEST_CASE("learn_structure says when the penalty alone hides a dependence") {
    // Each of 20 values of a comes four times, and b is a function of it, or cycles by itself.
    const auto learn = [](const std::string& prefix, bool dependent) {
        std::string rows = "a,b\n";
        for (int row = 0; row < 80; ++row) {
            rows += prefix + std::to_string(row / 4) + ",";
            rows += prefix + std::to_string(dependent ? row / 4 + row % 2 : row % 4) + "\n";
        }
        return testing::run("data: " + testing::write_file(testing::fresh_folder() / "t.csv", rows).string() +
                            "\nsteps: [learn_structure]")
            .steps[0]
            .results;
    };
    CHECK_THAT(learn("", true).warnings.at(1),
               ContainsSubstring("correlated by 1.00") && ContainsSubstring("20 and 21 states"));
    CHECK_THAT(learn("v", true).warnings.at(0), ContainsSubstring("chi-squared"));
    CHECK_THAT(learn("v", true).value("explanation").text(), ContainsSubstring("depend on each other"));
    CHECK(learn("", false).warnings.empty());
}

TEST_CASE("the counts of a frequency table pass on with what was learnt from it") {
    const RunReport report = run("data: {a: [0, 0, 1, 1], b: [0, 1, 0, 1], n: [90, 10, 30, 70]}\n"
                                 "steps: [learn_structure: {counts: n}, learn_tables, query: {of: b, given: "
                                 "{a: 1}}, sample_network: {do: {a: 1}}, test_graph]");
    CHECK_THAT(report.steps[2].results.table("posterior").at(1, "probability").number(),
               WithinAbs(0.7, 1e-12));
    CHECK_THAT(warnings_of(report.steps[4]), ContainsSubstring("drew after setting a = 1"));
}
