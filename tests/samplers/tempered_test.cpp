// The two methods that go from the prior to the posterior: tempering and smc.

#include "summaries.hpp"

#include <numbers>

using namespace credence;
using namespace credence::testing;

namespace {

/// Modes at -4 and 4, with an sd of 0.05. The likelihood is even, so the prior alone weighs them.
std::string two_modes(const std::string& prior, const std::string& potential = "0 * x") {
    return "data: {y: 4}\nmodel:\n  priors:\n    x: " + prior + "\n  potentials:\n    tilt: " + potential +
           "\n  let: {upper: x > 0}\n  likelihood:\n    y: normal(abs(x), 0.05)\n  keep: [upper]\n";
}

const std::string regression = R"(
data:
  x: [-1.2, -0.7, 0.1, 0.4, 1.1, 1.9, 2.6]
  y: [0.3, 0.9, 2.4, 2.1, 3.9, 4.6, 6.8]
model:
  priors:
    b[3]: normal(0, 10)
  likelihood:
    y: normal(b[1] + b[2] * x + b[3] * x^2, 0.4)
)";

double value_of(const RunReport& report, const char* step, const char* name) {
    return report.step(step).results.value(name).number();
}

} // namespace

TEST_CASE("distant modes get their weights, from a prior or a potential") {
    const std::string step = GENERATE("tempering", "smc");
    const std::string model = GENERATE(two_modes("normal(1, 3)"), two_modes("normal(0, 3)", "x / 9"));
    CAPTURE(step, model);
    const double variance = 9 + 0.05 * 0.05;
    check_mean(run(model + "steps: [" + step + ", summary]"), "upper", 1 / (1 + std::exp(-8 / variance)));
}

TEST_CASE("tempering crosses between modes under an improper prior, which smc refuses") {
    check_mean(run(two_modes("flat()") + "steps: [tempering, summary]"), "upper", 0.5);
    CHECK_THAT(refusal(two_modes("flat()") + "steps: [smc]"), ContainsSubstring("'x' is improper"));
}

TEST_CASE("the ladder adapts until its neighbours swap about equally often") {
    const RunReport report = run(regression + "steps: [tempering: {chains: 2}]");
    const Table& ladder = report.step("tempering").results.table("ladder");
    REQUIRE(ladder.rows.size() > 10);
    for (std::size_t row = 0; row < ladder.rows.size(); ++row) {
        const double beta = ladder.at(row, "beta").number();
        CHECK(
            (ladder.at(row, "rung").number() == 1 ? beta == 1 : beta < ladder.at(row - 1, "beta").number()));
        CHECK_THAT(ladder.at(row, "swap_rate").number(), WithinAbs(0.57, 0.2));
    }
    CHECK(value_of(report, "tempering", "round_trips") > 40);
    CHECK(warnings_of(report, "tempering").empty());
}

TEST_CASE("a ladder with too few rungs is warned of") {
    CHECK_THAT(warnings_of(run(regression + "steps: [tempering: {temperatures: 2}]"), "tempering"),
               ContainsSubstring("cuts the ladder") && ContainsSubstring("round trips"));
}

TEST_CASE("smc's errors cover the exact evidence as often as they claim") {
    const double exact = value_of(run(regression + "steps: [conjugate]"), "conjugate", "log_evidence");
    constexpr std::uint64_t seeds = 50;
    double squares = 0;
    int covered = 0;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
        const RunReport report =
            run(regression + "steps: [smc: {particles: 1000, draws: 1}]", {.seed = seed});
        const double z =
            (value_of(report, "smc", "log_evidence") - exact) / value_of(report, "smc", "log_evidence_se");
        squares += z * z;
        covered += std::abs(z) < 1.96 ? 1 : 0;
    }
    // A correct error fails either check with less than one set of seeds in a thousand.
    CHECK(covered >= 41);
    CHECK_THAT(squares / seeds, WithinAbs(1.1, 0.7));
}

TEST_CASE("smc's evidence counts the part of the prior that the data rules out") {
    const RunReport report = run("data: {y: [2, 7]}\nmodel:\n  priors:\n    top: uniform(0, 10)\n"
                                 "  likelihood:\n    y: uniform(0, top)\nsteps: [smc, summary]");
    const double integral = 1.0 / 7 - 1.0 / 10;
    CHECK_THAT(value_of(report, "smc", "log_evidence"),
               WithinAbs(std::log(integral / 10), 5 * value_of(report, "smc", "log_evidence_se")));
    check_mean(report, "top", std::log(10.0 / 7) / integral);
}

TEST_CASE("smc finds a narrow peak under a wide prior") {
    const RunReport report = run("data: {y: 3e5}\nmodel:\n  priors:\n    x: normal(0, 1e6)\n"
                                 "  likelihood:\n    y: normal(x, 1e-3)\nsteps: [smc, summary]");
    const double exact = -0.045 - std::log(1e6 * std::sqrt(2 * std::numbers::pi));
    CHECK_THAT(value_of(report, "smc", "log_evidence"),
               WithinAbs(exact, 5 * value_of(report, "smc", "log_evidence_se")));
    check_mean(report, "x", 3e5);
}

TEST_CASE("smc says when it can't be trusted") {
    const auto warnings = [](const std::string& pipeline) { return warnings_of(run(pipeline), "smc"); };
    const std::string wide = "data: {y: 0}\nmodel:\n  priors:\n    x[40]: normal(0, 1)\n"
                             "  likelihood:\n    y: normal(sum(x^2), 0.1)\n";
    CHECK_THAT(warnings(wide + "steps: [smc: {particles: 200, max_moves: 1}]"),
               ContainsSubstring("close to their parents") && ContainsSubstring("descend from"));
    CHECK_THAT(warnings("data: {y: 3}\nmodel:\n  priors:\n    rate: gamma(0.001, 0.001)\n"
                        "  likelihood: {y: poisson(rate)}\nsteps: [smc]"),
               ContainsSubstring("fell on a bound"));
    CHECK_THAT(warnings(two_modes("normal(0, 3)") + "steps: [smc]"),
               ContainsSubstring("there is no evidence"));
    CHECK_THROWS_WITH(run("data: {y: 2}\nmodel:\n  priors:\n    top: beta(1, 1)\n"
                          "  likelihood:\n    y: uniform(0, top)\nsteps: [smc]"),
                      ContainsSubstring("likelihood is zero at all but 0"));
}

TEST_CASE("smc follows a posterior that shrinks all at once under vague priors") {
    // Eight groups of three rows, at -1, 0 and 1. Given the sd, the means integrate out.
    std::string groups;
    std::string outcomes;
    for (int row = 0; row < 24; ++row) {
        groups += std::to_string(row / 3) + ", ";
        outcomes += std::to_string(row % 3 - 1) + ", ";
    }
    constexpr double pi = std::numbers::pi;
    double integral = 0;
    for (int point = -3000; point < 3000; ++point) {
        const double sd = std::exp(point / 1000.0);
        const double group =
            std::exp(-1 / (sd * sd)) / (2 * pi * sd * sd) / std::sqrt(2 * pi * (sd * sd + 3e6));
        integral += std::pow(group, 8) * 2 / (5 * pi * (1 + sd * sd / 25)) * sd / 1000;
    }
    const RunReport report = run("data: {g: [" + groups + "], y: [" + outcomes +
                                 "]}\nmodel:\n  priors:\n    m[g]: normal(0, 1000)\n    s: half_cauchy(5)\n"
                                 "  likelihood:\n    y: normal(m[g], s)\nsteps: [smc, summary]");
    CHECK(value_of(report, "smc", "log_evidence_se") < 0.1);
    CHECK_THAT(value_of(report, "smc", "log_evidence"),
               WithinAbs(std::log(integral), 4.5 * value_of(report, "smc", "log_evidence_se")));
    check_mean(report, "m[3]", 0);
}

TEST_CASE("smc offers noncentered only for a centred hierarchy") {
    const auto results = [](const std::string& prior) {
        return run("data: {y: 0}\nmodel:\n  priors:\n    tau: half_normal(1)\n    x[30]: " + prior +
                   "\n  likelihood:\n    y: normal(sum(x^2), 0.1)\nsteps: [smc: {particles: 200, draws: 10, "
                   "max_moves: 1}]")
            .step("smc")
            .results;
    };
    for (const char* prior : {"normal(0, tau)", "noncentered(normal(0, tau))", "normal(0, 1)"}) {
        const Results found = results(prior);
        CHECK_FALSE(found.doubt.empty());
        const bool offered = std::ranges::any_of(found.warnings, [](const std::string& warning) {
            return warning.find("'x' as noncentered") != std::string::npos;
        });
        CHECK(offered == (std::string(prior) == "normal(0, tau)"));
    }
}

TEST_CASE("smc weighs the mode that fits far-off data against the one that calls it noise") {
    // Twenty rows at centre - 1 and centre + 1. Given the sd, the mean integrates out.
    const int centre = GENERATE(170, 196);
    std::string outcomes;
    for (int row = 0; row < 20; ++row) {
        outcomes += std::to_string(centre + 2 * (row % 2) - 1) + ", ";
    }
    double integral = 0;
    double fitting = 0;
    for (int point = -3000; point < 6000; ++point) {
        const double sd = std::exp(point / 1000.0);
        const double spread = 100 + sd * sd / 20;
        const double height = std::exp(-10 / (sd * sd) - centre * centre / (2 * spread) - sd) *
                              std::pow(2 * std::numbers::pi * sd * sd, -10) * sd / std::sqrt(20 * spread) *
                              sd / 1000;
        integral += height;
        fitting += sd < 10 ? height : 0;
    }
    const RunReport report =
        run("data: {y: [" + outcomes +
            "]}\nmodel:\n  priors:\n    m: normal(0, 10)\n    s: exponential(1)\n  let: {fits: s < 10}\n"
            "  likelihood:\n    y: normal(m, s)\n  keep: [fits]\nsteps: [smc, summary]");
    CHECK_THAT(value_of(report, "smc", "log_evidence"),
               WithinAbs(std::log(integral), 4.5 * value_of(report, "smc", "log_evidence_se")));
    CHECK_THAT(report.step("summary").results.table("summary").at("fits", "mean").number(),
               WithinAbs(fitting / integral, 4.5 * 0.5 / std::sqrt(4000)));
}

TEST_CASE("with many parameters both follow the gradient, to the exact posterior and evidence") {
    constexpr std::size_t groups = 40;
    std::string counts;
    double log_evidence = 0;
    for (std::size_t group = 0; group < groups; ++group) {
        const auto count = static_cast<double>(group % 9);
        counts += number_text(count) + ", ";
        log_evidence += std::log((count + 1) * 0.3 * 0.3) - (2 + count) * std::log(1.3);
    }
    const std::string step = GENERATE("tempering", "smc");
    const RunReport report =
        run("data: {y: [" + counts +
            "]}\nmodel: {priors: {'r[40]': 'gamma(2, 0.3)'}, likelihood: {y: poisson(r)}}\nsteps: [" + step +
            ", summary]");
    CAPTURE(step);
    CHECK(warnings_of(report, step).empty());
    for (const std::size_t group : {0, 4, 8}) {
        const std::string name = "r[" + std::to_string(group + 1) + "]";
        const auto shape = static_cast<double>(2 + group);
        check_mean(report, name, shape / 1.3);
        CHECK_THAT(summarised(report, name, "sd"),
                   WithinAbs(std::sqrt(shape) / 1.3, 5 * summarised(report, name, "mcse_sd")));
    }
    CHECK(value_of(report, step.c_str(), "evaluations") < 3e6);
    if (step == "smc") {
        CHECK_THAT(value_of(report, "smc", "log_evidence"),
                   WithinAbs(log_evidence, 5 * value_of(report, "smc", "log_evidence_se")));
    }
}
