#include "mixed_world.hpp"
#include "support/catch.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/format.h>

using namespace credence;
using namespace credence::testing;

TEST_CASE("uncertain evidence weighs each state, in queries and in samples") {
    constexpr double rows = 20000;
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        const World world(random, {.observed = 6, .density = 0.5, .most_states = 3, .zeros = 0.2});
        const Numbers order = shuffled(6, random);
        const Setting set = seed % 2 == 0 ? Setting{{order[0], 1}} : Setting();
        const Setting given{{order[1], 0}};
        const std::vector<double> weights =
            mapped(first_numbers(world.sizes[order[2]]),
                   [&](std::size_t /*state*/) { return 3 * random.uniform(); });
        const auto weighed = [&](const Setting& event) {
            return total_of(mapped(first_numbers(weights.size()), [&](std::size_t state) {
                const Setting seen = merged(given, {{order[2], state}});
                return merged(seen, event) == merged(event, seen)
                           ? weights[state] * world.probability(merged(seen, event), set)
                           : 0;
            }));
        };
        const std::string options =
            fmt::format("given: {}, do: {}, likelihood: {{v{}: {{{}}}}}", yaml(given), yaml(set), order[2],
                        join(first_numbers(weights.size()), ", ", [&](std::size_t state) {
                            return fmt::format("s{}: {}", state, weights[state]);
                        }));
        const std::string pipeline =
            "steps:\n" + world.network_step() +
            fmt::format("  - query: {{{0}}}\n  - sample_network: {{rows: {1}, {0}}}\n", options, rows) +
            fmt::format("  - dag: {{edges: [v{} -> v{}]}}\n  - learn_tables", order[3], order[4]);
        if (weighed({}) == 0) {
            CHECK_THAT(failure(pipeline), ContainsSubstring("impossible"));
            continue;
        }
        const RunReport report = run(pipeline);
        const auto check_share = [&](double share, const Setting& event) {
            const double chance = weighed(event) / weighed({});
            CHECK_THAT(share,
                       WithinAbs(chance, chance == 0 ? 0
                                                     : 5 * std::sqrt(std::abs(chance * (1 - chance)) / rows) +
                                                           3 / rows));
        };
        CHECK_THAT(report.steps[1].results.value("log_evidence").number(),
                   WithinAbs(std::log(weighed({})), 1e-12));
        for (const std::vector<Value>& row : report.steps[1].results.table("posterior").rows) {
            CHECK_THAT(row[2].number(),
                       WithinAbs(weighed({{number_of(row[0]), number_of(row[1])}}) / weighed({}), 1e-12));
        }
        for (const std::vector<Value>& row : report.steps[2].results.table("means").rows) {
            check_share(row[2].number(), {{number_of(row[0]), number_of(row[1])}});
        }
        for (const std::vector<Value>& row : report.steps[4].results.table("tables").rows) {
            if (!row[1].text().empty()) {
                check_share(row[4].number() / rows,
                            {{order[3], row[1].text().back() - '0'}, {order[4], number_of(row[2])}});
            }
        }
    }
}

TEST_CASE("samples are exact under evidence too unlikely for a double, and their file holds them") {
    // Each of 60 pairs of witnesses cancels, and a last one makes the cause three times as likely.
    std::string nodes = "cause: {states: ['=a', 'b, c'], table: [0.5, 0.5]}, last: {states: [y, n], parents: "
                        "cause, table: [0.3, 0.7, 0.1, 0.9]}";
    std::string given = "last: y";
    for (int witness = 0; witness < 120; ++witness) {
        nodes += fmt::format(", w{}: {{states: [y, n], parents: cause, table: [{}]}}", witness,
                             witness < 60 ? "1e-9, 0.999999999, 0.5, 0.5" : "0.5, 0.5, 1e-9, 0.999999999");
        given += fmt::format(", w{}: y", witness);
    }
    const Pipeline pipeline = Pipeline::from_text(fmt::format(
        "steps: [network: {{nodes: {{{}}}}}, sample_network: {{rows: 10000, given: {{{}}}}}]", nodes, given));
    const std::array folders{fresh_folder(), fresh_folder()};
    const double share = pipeline.run({.out = folders[0], .threads = 1})
                             .steps[1]
                             .results.table("means")
                             .at(0, "mean")
                             .number();
    CHECK_THAT(share, WithinAbs(0.75, 5 * std::sqrt(0.75 * 0.25 / 10000)));
    std::ignore = pipeline.run({.out = folders[1], .threads = 3});
    const std::string text = read_file(folders[0] / "sample_network/rows.csv");
    CHECK((text == read_file(folders[1] / "sample_network/rows.csv")));
    CHECK(std::ranges::count(text, '\n') == 10001);
    CHECK(std::ranges::count(text, '=') == std::lround(10000 * share));
    CHECK(text.find("\n=") == std::string::npos);
}

TEST_CASE("a likelihood needs a number from 0 up for every state") {
    const std::string query = "steps: [network: {nodes: {coin: {states: [heads, tails], table: [1, 0]}}}, "
                              "query: {likelihood: {coin: ";
    CHECK_THAT(failure(query + "{heads: 0.8}}}]"), ContainsSubstring("no number for its state 'tails'"));
    CHECK_THAT(failure(query + "{heads: -1, tails: 1}}}]"), ContainsSubstring("from 0 up"));
    CHECK_THAT(failure(query + "{heads: 0, tails: 1}}}]"),
               ContainsSubstring("zero to the likelihood of coin"));
}
