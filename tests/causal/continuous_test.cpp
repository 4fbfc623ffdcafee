#include "mixed_world.hpp"
#include "support/catch.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/format.h>

using namespace credence;
using namespace credence::testing;

namespace {

struct Question {
    Question(const MixedWorld& world, Random& random) {
        std::array<std::vector<std::string>, 3> parts;
        for (const std::size_t variable : first_numbers(world.size())) {
            const std::size_t role = random() % 6;
            const double value = random.normal();
            if (variable < world.discrete.size() && role == 0) {
                parts[0].push_back(fmt::format("v{}: s{}", variable, given[variable] = value > 0 ? 1 : 0));
            } else if (variable >= world.discrete.size() && role < parts.size()) {
                (role == 2 ? set : readings).push_back({variable, value, role == 1 ? 0.7 : 0});
                parts[role].push_back(role == 1 ? fmt::format("v{}: {{mean: {}, sd: 0.7}}", variable, value)
                                                : fmt::format("v{}: {}", variable, value));
            }
        }
        options = fmt::format("given: {{{}}}, likelihood: {{{}}}, do: {{{}}}", join(parts[0], ", "),
                              join(parts[1], ", "), join(parts[2], ", "));
    }

    Setting given;
    std::vector<MixedWorld::Reading> readings;
    std::vector<MixedWorld::Reading> set;
    std::string options;
};

} // namespace

TEST_CASE("queries and samples of conditional Gaussian networks agree with the joint normal") {
    constexpr double rows = 20000;
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        const MixedWorld world(random, seed % 4, 5);
        const Question question(world, random);
        const MixedWorld::Answer expected = world.answer(question.given, question.readings, question.set);
        const RunReport report =
            run("steps:\n" + world.network_step() +
                fmt::format("  - query: {{{0}}}\n  - sample_network: {{rows: {1}, write: false, {0}}}",
                            question.options, rows));
        const Results& query = report.steps[1].results;
        CHECK_THAT(query.value("log_evidence").number(), WithinAbs(std::log(expected.evidence), 1e-9));
        for (const std::vector<Value>& row : query.table("moments").rows) {
            CHECK_THAT(row[1].number(), WithinAbs(expected.means[number_of(row[0])], 1e-9));
            CHECK_THAT(std::pow(row[2].number(), 2), WithinAbs(expected.variances[number_of(row[0])], 1e-8));
        }
        for (std::size_t variable = 0; variable < world.discrete.size(); ++variable) {
            CHECK_THAT(query.table("posterior").at(2 * variable + 1, "probability").number(),
                       WithinAbs(expected.means[variable], 1e-10));
        }
        for (const std::vector<Value>& row : report.steps[2].results.table("means").rows) {
            const std::size_t variable = number_of(row[0]);
            const double error = std::sqrt(std::abs(expected.variances[variable]) / rows);
            CHECK_THAT(row[1].text() == "s0" ? 1 - row[2].number() : row[2].number(),
                       WithinAbs(expected.means[variable], 5 * error + 3 / rows));
        }
    }
}

TEST_CASE("samples under evidence have the posterior's correlations, and later steps learn from them") {
    // Given their sum, with noise of variance 1, two standard normals have variance 2/3 and covariance -1/3.
    const RunReport report = run(R"(
steps:
  - network: {nodes: {a: {equations: {sd: 1}}, b: {equations: {sd: 1}}, c: {parents: [a, b], equations: {a: 1, b: 1, sd: 1}}}}
  - sample_network: {rows: 40000, given: {c: 300}}
  - dag: {edges: [a -> b]}
  - learn_tables)");
    const auto numbers = mapped(report.steps[3].results.table("equations").rows,
                                [](const auto& row) { return row[3].number(); });
    CHECK_THAT(numbers[0], WithinAbs(100, 5 * std::sqrt(2.0 / 3 / 40000)));
    CHECK_THAT(numbers[1] / std::sqrt(2.0 / 3), WithinAbs(1, 5 / std::sqrt(80000)));
    CHECK_THAT(numbers[3], WithinAbs(-0.5, 5 * std::sqrt(0.75 / 40000)));
    CHECK_THAT(numbers[4] / std::sqrt(0.5), WithinAbs(1, 5 / std::sqrt(80000)));
}

TEST_CASE("measurements that disagree by more than a double holds still weigh a state exactly") {
    const RunReport report = run(R"(
steps:
  - network:
      nodes:
        kind: {states: [low, high], table: [0.5, 0.5]}
        a: {parents: kind, equations: [{sd: 1}, {Intercept: 100, sd: 1}]}
        b: {parents: kind, equations: [{sd: 1}, {Intercept: 100, sd: 1}]}
  - query: {of: kind, given: {a: 0, b: 100.01}}
  - most_probable: {given: {a: 0, b: 100.01}})");
    CHECK_THAT(report.steps[1].results.table("posterior").at(0, "probability").number(),
               WithinAbs(1 / (1 + std::exp(1)), 1e-9));
    CHECK(report.steps[2].results.table("assignment").at(0, "state").text() == "high");
}

TEST_CASE("learnt equations are the likeliest, and survive a NET file to the last digit") {
    Random random(1);
    const MixedWorld world(random, 2, 3, 0.8);
    const std::filesystem::path out = fresh_folder();
    const std::string question = "  - query: {given: {v4: 1.5}}\n";
    const RunReport learnt =
        Pipeline::from_text(data_of(world.draw(2000, random)) +
                            "steps:\n  - learn_structure\n  - learn_tables\n  - write_network\n" + question)
            .run({.out = out});
    CHECK_THAT(learnt.steps[1].results.value("bic").number(),
               WithinAbs(learnt.steps[0].results.value("score").number(), 1e-7));
    const RunReport read =
        run("steps:\n  - network: {file: " + (out / "write_network.net").string() + "}\n" + question);
    CHECK(read.steps[1].results.value("log_evidence").number() ==
          learnt.steps[3].results.value("log_evidence").number());
}

TEST_CASE("a NET file's equations are read however they are spaced") {
    const auto file =
        write_file(fresh_folder() / "hand.net", "continuous node x {} continuous node y {}\n"
                                                "potential (x) { data = normal(-1e+1, 4); }\npotential (y | "
                                                "x) { data = ( normal ( 1-0.5*x + -2 * x+x, 9 ) ); }");
    const Table moments =
        run("steps: [network: {file: " + file.string() + "}, query]").steps[1].results.table("moments");
    CHECK_THAT(moments.at(1, "mean").number(), WithinAbs(16, 1e-12));
    CHECK_THAT(moments.at(1, "sd").number(), WithinAbs(std::sqrt(18), 1e-12));
}

TEST_CASE("continuous variables are refused where they can't serve") {
    const std::string data = "data: {g: [a, a, a, b, b, b, b], x: [1, 2, 3, 4, 5, 6, 8], y: [3, 5, 7, 9, 11, "
                             "13, 17], z: [0, 0, 0, 1, 3, 2, 7]}\nsteps: ";
    CHECK_THAT(failure(data + "[learn_structure: {continuous: [x, z, y]}]"),
               ContainsSubstring("'y' is an exact linear function of x"));
    CHECK_THAT(failure(data + "[learn_structure: {continuous: g}]"), ContainsSubstring("in row 1 it is 'a'"));
    CHECK_THAT(failure(data + "[learn_structure: {continuous: x, score: bdeu}]"),
               ContainsSubstring("only discrete"));
    CHECK_THAT(failure(data + "[dag: {edges: [x -> g]}, learn_tables: {continuous: x}]"),
               ContainsSubstring("continuous parent 'x'"));
    CHECK_THAT(failure(data + "[dag: {edges: [g -> z]}, learn_tables: {continuous: z}]"),
               ContainsSubstring("'z' given g = a is constant"));
    const std::string learnt = data + "[dag: {edges: [g -> x]}, learn_tables: {continuous: x}, ";
    CHECK_THAT(failure(learnt + "query: {given: {x: high}}]"), ContainsSubstring("needs a number"));
    CHECK_THAT(failure(learnt + "query: {joint: true}]"), ContainsSubstring("'x' is continuous"));
    CHECK_THAT(failure(learnt + "write_network: {format: bif}]"), ContainsSubstring("format: net"));
    CHECK_THAT(failure(learnt + "em]"), ContainsSubstring("only discrete"));
    CHECK_THAT(failure("steps: [network: {nodes: {x: {equations: {Intercept: 1}}}}]"),
               ContainsSubstring("noise above 0"));
}

TEST_CASE("adjusted_effect's regression covers the effect on a continuous outcome") {
    // The treatment adds 1 + z, and the confounder z acts through its square, so the average effect is 1.
    constexpr std::size_t trials = 100;
    for (const bool is_dose : {false, true}) {
        double covered = 0;
        std::vector<double> errors;
        for (std::uint64_t seed = 0; seed < trials; ++seed) {
            Random random(seed);
            std::vector<std::vector<double>> rows(400);
            for (std::vector<double>& row : rows) {
                const double confounder = random.normal();
                const double urge = 0.5 * confounder + 0.2 * confounder * confounder + random.normal();
                const double dose = is_dose ? 3 * urge : urge > 0 ? 1 : 0;
                row = {confounder, dose, dose * (1 + confounder) + confounder * confounder + random.normal()};
            }
            const Results results =
                run(data_of(rows) + "steps: [dag: {edges: [v0 -> v1 -> v2, v0 -> v2]}, adjusted_effect: "
                                    "{treatment: v1, outcome: v2, prob: 0.8}]")
                    .steps[1]
                    .results;
            const Table& table = results.table(is_dose ? "effect" : "differences");
            covered += table.at(0, "low").number() < 1 && table.at(0, "high").number() > 1 ? 1 : 0;
            errors.push_back(table.at(0, "interventional").number() - 1);
        }
        CHECK_THAT(covered, WithinAbs(0.8 * trials, 4 * std::sqrt(0.16 * trials)));
        CHECK(std::abs(total_of(errors)) <
              4.5 * std::sqrt(total_of(mapped(errors, [](double error) { return error * error; }))));
    }
}

TEST_CASE("with one discrete control, the regression is the back-door formula") {
    const std::string data = "data: {z: [a, a, a, a, b, b, b, b], x: [0, 0, 1, 1, 0, 0, 1, 1], y: [1, 3, 4, "
                             "6, 10, 12, 19, 21], n: [30, 30, 10, 10, 5, 5, 5, 5]}\n";
    const Results results = run(data + "steps: [dag: {edges: [z -> x -> y, z -> y]}, adjusted_effect: "
                                       "{treatment: x, outcome: y, counts: n, continuous: y}]")
                                .steps[1]
                                .results;
    CHECK_THAT(results.table("effect").at(0, "interventional").number(),
               WithinAbs(0.8 * 2 + 0.2 * 11, 1e-12));
    CHECK_THAT(results.table("differences").at(0, "interventional").number(),
               WithinAbs(0.8 * 3 + 0.2 * 9, 1e-12));
    CHECK_THAT(results.table("effect").at(1, "observational").number(), WithinAbs(10, 1e-12));
}

TEST_CASE("the regression takes any offset, and finds no effect where the graph has no causal path") {
    Random random(1);
    std::vector<std::vector<double>> rows(200);
    std::ranges::generate(rows, [&] { return std::vector{random.normal(), random.normal()}; });
    const auto low = [&](const std::string& edge) {
        return run(data_of(rows) + "steps: [dag: {edges: [" + edge +
                   "]}, adjusted_effect: {treatment: v0, outcome: v1}]")
            .steps[1]
            .results.table("effect")
            .at(0, "low")
            .number();
    };
    const double plain = low("v0 -> v1");
    std::ranges::for_each(rows, [](std::vector<double>& row) { row[1] += 1e9; });
    CHECK_THAT(low("v0 -> v1"), WithinAbs(plain, 1e-5));
    CHECK(low("v1 -> v0") == 0);
}

TEST_CASE("learning says where the kinds of variable, and not the data, have decided") {
    Random random(1);
    std::vector<std::vector<double>> rows(300);
    std::ranges::generate(rows, [&] {
        const double age = random.normal();
        return std::vector{age, age + random.normal() > 0 ? 1.0 : 0.0};
    });
    const RunReport report =
        run(data_of(rows) + "steps: [learn_structure, learn_structure: {id: tiered, tiers: [v0, v1]}]");
    CHECK_THAT(report.steps[0].results.notes.at(0), ContainsSubstring("can't orient v1 -> v0"));
    CHECK_THAT(warnings_of(report.steps[1]), ContainsSubstring("may miss v0 -> v1"));
}
