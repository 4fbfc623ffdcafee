// What every sampler must do, through whole pipelines.

#include "summaries.hpp"

#include <credence/likelihood.hpp>

#include <numbers>

using namespace credence;
using namespace credence::testing;

namespace {

const std::string constrained = R"(
data: {calls: [3, 5, 4], hits: 1, votes: [6, 0, 3]}
model:
  priors:
    rate: gamma(2, 1)
    share: beta(1, 2)
    split[3]: dirichlet([1, 1, 1])
    pair[2]: ordered(normal(0, 1))
    top: uniform(1, 3)
    below: uniform(0, top)
  likelihood:
    calls: poisson(rate)
    hits: binomial(7, share)
    votes: multinomial(split)
)";

/// Four successes in ten, with no gradient. It fails if two threads are inside one instance at once.
struct BlackBox : Likelihood {
    double log_density(const Rows& rows, Scratch& /*scratch*/) const override {
        if (busy.exchange(true) || rows.with_gradient) {
            throw std::logic_error("shared between threads, or asked for a gradient");
        }
        const double share = rows.operands[0].at(0);
        const double result = 4 * std::log(share) + 6 * std::log1p(-share);
        busy = false;
        return result;
    }
    mutable std::atomic<bool> busy = false;
};

Settings with_black_box() {
    return {.plugins = [](Plugin& plugin) {
        plugin.add(DistributionDeclaration{
            .name = "box",
            .arguments = {{"share"}},
            .has_gradient = false,
            .one_per_chain = true,
            .own_data = true,
            .make = [](const Call& /*call*/) { return std::make_unique<BlackBox>(); }});
    }};
}

const std::string boxed = "model:\n  priors:\n    share: beta(2, 1)\n  likelihood: {trial: box(share)}\n";

} // namespace

TEST_CASE("every sampler finds the posterior of constrained parameters") {
    const std::string step =
        GENERATE("nuts", "hmc", "metropolis: {draws: 10000}", "slice", "ensemble", "tempering", "smc");
    CAPTURE(step);
    const RunReport report = run(constrained + "steps: [" + step + ", summary]");
    check_mean(report, "rate", 14.0 / 4);
    check_mean(report, "share", 2.0 / 10);
    check_mean(report, "split[1]", 7.0 / 12);
    check_mean(report, "split[2]", 1.0 / 12);
    check_mean(report, "pair[2]", std::numbers::inv_sqrtpi);
    check_mean(report, "top", 2);
    check_mean(report, "below", 1);
    CHECK_THAT(summarised(report, "rate", "sd"),
               WithinAbs(std::sqrt(14.0) / 4, 5 * summarised(report, "rate", "mcse_sd")));
}

TEST_CASE("every sampler that needs no gradient works on a black box") {
    const std::string step = GENERATE("metropolis", "slice", "ensemble", "tempering", "smc");
    CAPTURE(step);
    check_mean(run(boxed + "steps: [" + step + ", summary]", with_black_box()), "share", 6.0 / 13);
}

TEST_CASE("hmc refuses a black box, and names the samplers that serve") {
    CHECK_THAT(refusal(boxed + "steps: [hmc]", with_black_box()),
               ContainsSubstring("ensemble, metropolis, slice, tempering"));
}

TEST_CASE("no sampler's draws depend on the threads") {
    const std::string step = GENERATE(
        "hmc: {draws: 20}", "slice: {draws: 20, until: {ess: 200}}", "ensemble: {draws: 20, warmup: 200}",
        "tempering: {draws: 20, warmup: 50}", "smc: {particles: 300, draws: 100}");
    const auto numbers = [&](std::size_t threads) {
        const RunReport report = Pipeline::from_text(constrained + "steps: [" + step + "]")
                                     .run({.out = fresh_folder(), .threads = threads});
        REQUIRE(report.complete());
        return report.steps[0].draws->read_columns(0, report.steps[0].draws->columns());
    };
    CHECK(numbers(1) == numbers(2));
}

TEST_CASE("an ensemble's effective sample size matches the scatter of its means") {
    // With the short warm-up the draws follow one walker; with the long one they take the walkers in turn.
    const std::string warmup = GENERATE("40", "1000");
    const std::string pipeline =
        "model:\n  priors:\n    x[4]: normal(0, 1)\nsteps: [ensemble: {warmup: " + warmup +
        ", draws: 500}, summary]";
    constexpr std::uint64_t seeds = 25;
    double squares = 0;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
        const RunReport report = run(pipeline, {.seed = seed});
        CHECK((warnings_of(report, "ensemble").find("follow one walker") != std::string::npos) ==
              (warmup == "40"));
        for (const char* name : {"x[1]", "x[2]", "x[3]", "x[4]"}) {
            squares += std::pow(summarised(report, name, "mean") / summarised(report, name, "mcse_mean"), 2);
        }
    }
    // A chi-squared variate over its 100 degrees of freedom has an sd of 0.14.
    CHECK_THAT(squares / (4 * seeds), WithinAbs(1.1, 0.65));
}

TEST_CASE("an ensemble that can't span the model is refused") {
    const auto refused = [](const std::string& size, const std::string& step) {
        return refusal("model:\n  priors:\n    x[" + size + "]: normal(0, 1)\nsteps: [" + step + "]");
    };
    CHECK_THAT(refused("5", "ensemble: {walkers: 9}"), ContainsSubstring("give at least 10"));
    CHECK_THAT(refused("1001", "ensemble"), ContainsSubstring("at most 1000 free parameters"));
}

TEST_CASE(
    "in one or two dimensions the draws are about as good as independent ones, and exact in their tails") {
    const std::string other = GENERATE("", ", b: 'normal(a, 2)'");
    const RunReport report =
        run("model: {priors: {a: 'gamma(6, 2)'" + other +
            "}, let: {high: a > 5}, keep: [high]}\nsteps: [nuts: {draws: 20000}, summary]");
    check_mean(report, "a", 3);
    // The chance that a Poisson count with a mean of 10 is below 6.
    check_mean(report, "high", std::exp(-10) * (1 + 10 + 50 + 1e3 / 6 + 1e4 / 24 + 1e5 / 120));
    CHECK_THAT(summarised(report, "a", "sd"),
               WithinAbs(std::sqrt(1.5), 5 * summarised(report, "a", "mcse_sd")));
    CHECK(summarised(report, "a", "ess_bulk") > 60000);
}

TEST_CASE("swings stand in for trajectories on a nearly normal posterior, and are exact in its tails") {
    const std::string model =
        "model: {priors: {a: 'gamma(20, 2)', 'b[3]': 'student_t(30, 0, 1)', c: 'normal(b[1], 1)'}, "
        "let: {high: a > 14, square: 'b[2]^2', fourth: 'b[3]^4'}, keep: [high, square, fourth]}\n";
    const RunReport report = run(model + "steps: [nuts: {draws: 30000}, summary]");
    check_mean(report, "a", 10);
    // The chance that a Poisson count with a mean of 28 is below 20.
    double high = 0;
    for (int count = 0; count < 20; ++count) {
        high += std::exp(count * std::log(28) - 28 - std::lgamma(count + 1));
    }
    check_mean(report, "high", high);
    check_mean(report, "square", 30.0 / 28);
    check_mean(report, "fourth", 3 * 30.0 * 30 / (28 * 26));
    CHECK(report.step("nuts").results.value("evaluations").number() < 3 * 4 * 30000);
}
