#include "mixed_world.hpp"
#include "support/catch.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/format.h>

using namespace credence;
using namespace credence::testing;

TEST_CASE("test_graph's p-values are uniform under a true graph, which it rejects at most at its level") {
    constexpr std::size_t trials = 150;
    for (const std::size_t binary : Numbers{0, 2, 5}) {
        double rejected = 0;
        double small = 0;
        double tested = 0;
        for (std::uint64_t seed = 0; seed < trials; ++seed) {
            Random random(seed);
            const MixedWorld world(random, binary, 5 - binary, 0.35);
            const Results results =
                run("steps:\n" + world.network_step() +
                        "  - sample_network: {rows: 3000, write: false}\n  - test_graph: {level: 0.2}",
                    {.seed = seed})
                    .steps[2]
                    .results;
            rejected += truth(results.value("consistent")) ? 0 : 1;
            if (const Table& tests = results.table("tests"); !tests.rows.empty()) {
                ++tested;
                small += tests.at(random() % tests.rows.size(), "p_value").number() < 0.3 ? 1 : 0;
            }
        }
        CAPTURE(binary);
        CHECK_THAT(rejected, WithinAbs(0.2 * trials, 4 * std::sqrt(0.16 * trials)));
        CHECK_THAT(small, WithinAbs(0.3 * tested, 4 * std::sqrt(0.21 * tested)));
    }
}

TEST_CASE("thin strata get a warning, and don't condemn a true graph") {
    // With two or three cases in a cell, G2 lies well above its degrees of freedom.
    constexpr std::size_t trials = 30;
    double plain = 0;
    double rejected = 0;
    for (std::uint64_t seed = 0; seed < trials; ++seed) {
        Random random(seed);
        std::vector<std::vector<double>> rows(2000);
        for (std::vector<double>& row : rows) {
            row = {static_cast<double>(random() % 100), static_cast<double>(random() % 3),
                   static_cast<double>(random() % 3)};
        }
        const StepReport step =
            run(data_of(rows) + "steps: [dag: {edges: [v1 <- v0 -> v2]}, test_graph]").steps[1];
        CHECK_THAT(warnings_of(step), ContainsSubstring("too thin"));
        plain += step.results.table("tests").at(0, "p_value").number() < 0.05 ? 1 : 0;
        rejected += truth(step.results.value("consistent")) ? 0 : 1;
    }
    CHECK(plain > trials / 2.0);
    CHECK(rejected < 0.05 * trials + 5 * std::sqrt(0.05 * trials));
}

TEST_CASE("test_graph names the missing arrow, by G2's closed form") {
    const Results results = run("data: {b: [0, 0, 1, 1], a: [0, 1, 0, 1], n: [30, 10, 10, 30]}\nsteps: [dag: "
                                "{edges: [], nodes: [b, a]}, test_graph: {counts: n}]")
                                .steps[1]
                                .results;
    const double statistic = 120 * std::log(1.5) + 40 * std::log(0.5);
    CHECK_THAT(results.table("tests").at(0, "statistic").number(), WithinAbs(statistic, 1e-10));
    CHECK_THAT(results.table("tests").at(0, "p_value").number(),
               WithinRel(std::erfc(std::sqrt(statistic / 2)), 1e-9));
    CHECK_THAT(results.value("explanation").text(), ContainsSubstring("between a and b"));
    CHECK(results.warnings.empty());
}

TEST_CASE("test_graph takes a continuous cause of discrete variables, and finds a further arrow") {
    for (const double direct : {0.0, 1.0}) {
        Random random(1);
        std::vector<std::vector<double>> rows(3000);
        for (std::vector<double>& row : rows) {
            const double age = random.normal();
            const double smokes = age + random.normal() > 0 ? 1 : 0;
            row = {age, smokes, age + direct * smokes + random.normal() > 0.5 ? 1.0 : 0.0};
        }
        const Results results =
            run(data_of(rows) + "steps: [dag: {edges: [v1 <- v0 -> v2]}, test_graph: {level: 1e-5}]")
                .steps[1]
                .results;
        CHECK(truth(results.value("consistent")) == (direct == 0));
    }
}

TEST_CASE("with latent variables, test_graph tests just the pairs that observed ones separate") {
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
        Random random(seed);
        const World world(random, {.observed = 5, .latent = 2, .density = 0.3});
        const Table tests =
            run(world.exact_data(1e6) + "steps:\n" + world.dag_step() + "  - test_graph: {counts: n}")
                .steps[1]
                .results.table("tests");
        std::size_t separable = 0;
        for (std::size_t pair = 0; pair < 25; ++pair) {
            separable +=
                pair / 5 < pair % 5 &&
                        std::ranges::any_of(first_numbers(32),
                                            [&](std::size_t bits) {
                                                return (bits & (1U << pair / 5 | 1U << pair % 5)) == 0 &&
                                                       world.separates(pair / 5, pair % 5,
                                                                       subset(first_numbers(5), bits));
                                            })
                    ? 1
                    : 0;
        }
        CHECK(tests.rows.size() == separable);
        CHECK(std::ranges::all_of(
            tests.rows, [](const std::vector<Value>& row) { return std::abs(row[3].number()) < 1e-6; }));
    }
}

TEST_CASE("identify names just the variables that are instruments by the definition") {
    std::size_t found = 0;
    for (std::uint64_t seed = 0; seed < 150; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        const World world(random, {.observed = 6, .latent = 2, .density = 0.3});
        World cut = world;
        for (Numbers& parents : cut.parents) {
            std::erase(parents, 0);
        }
        Numbers usable = first_numbers(6);
        std::erase_if(
            usable, [&](std::size_t variable) { return std::ranges::min(world.ancestors({variable})) < 2; });
        Numbers expected = usable;
        std::erase_if(expected, [&](std::size_t variable) {
            return std::ranges::none_of(first_numbers(1U << usable.size()), [&](std::size_t bits) {
                const Numbers given = subset(usable, bits);
                return !contains(given, variable) && !world.separates(variable, 0, given) &&
                       cut.separates(variable, 1, given);
            });
        });
        const Results results =
            run("steps:\n" + world.dag_step() + "  - identify: {treatment: v0, outcome: v1}")
                .steps[1]
                .results;
        CHECK(mapped(std::get<Value::List>(results.value("instruments").content()).items, number_of) ==
              expected);
        CHECK((results.value("explanation").text().find("if more is assumed") == std::string::npos) ==
              expected.empty());
        found += expected.size();
    }
    CHECK(found > 30);
}

TEST_CASE("test_graph finds a dependence that has opposite signs in two strata") {
    Random random(1);
    std::vector<std::vector<double>> rows;
    for (int row = 0; row < 600; ++row) {
        const double first = random.normal();
        rows.push_back(
            {static_cast<double>(row % 2), first, (row % 2 == 0 ? first : -first) + random.normal()});
    }
    CHECK(!truth(run(data_of(rows) + "steps: [dag: {edges: [v1 <- v0 -> v2]}, test_graph: {level: 1e-6}]")
                     .steps[1]
                     .results.value("consistent")));
}
