// The warp, which `metric: auto` adds for a funnel and `metric: dense` never does.

#include "chains.hpp"
#include "support/catch.hpp"

#include <numbers>

using namespace credence;
using namespace credence::testing;

namespace {

/// A skewed log scale v, whose exp is gamma(shape), and nine x that are normal(v^2, exp(v)) with a
/// correlation of 0.9.
struct BentFunnel {
    static constexpr double shape = 4;
    static constexpr std::size_t members = 9;
    /// The digamma and the root of the trigamma function at `shape`.
    static constexpr double mean = 11.0 / 6 - std::numbers::egamma;
    const double sd = std::sqrt(std::numbers::pi * std::numbers::pi / 6 - 49.0 / 36);

    static double score(double log_scale, double member) {
        return (member - log_scale * log_scale) * std::exp(-log_scale);
    }

    double operator()(const double* position, double* gradient) {
        const double log_scale = position[0];
        for (std::size_t index = 0; index < members; ++index) {
            scores[index] = score(log_scale, position[index + 1]);
        }
        const double inner = normal.evaluate(scores, slopes).total();
        gradient[0] = shape - members - std::exp(log_scale);
        for (std::size_t index = 0; index < members; ++index) {
            gradient[index + 1] = slopes[index] * std::exp(-log_scale);
            gradient[0] -= slopes[index] * scores[index] + 2 * log_scale * gradient[index + 1];
        }
        return inner + (shape - members) * log_scale - std::exp(log_scale);
    }

    Numbers scores = Numbers(members);
    Numbers slopes = Numbers(members);
    FunctionTarget normal = normal_target(Numbers(members, 0), Numbers(members, 1), 0.9);
};

double squared_jumps(const Numbers& series) {
    double total = 0;
    for (std::size_t draw = 1; draw < series.size(); ++draw) {
        total += (series[draw] - series[draw - 1]) * (series[draw] - series[draw - 1]);
    }
    return total;
}

} // namespace

TEST_CASE("a warped chain has the posterior of a bent funnel") {
    BentFunnel funnel;
    FunctionTarget target(1 + BentFunnel::members, std::ref(funnel));
    const Trace trace = sample({GENERATE("nuts", "hmc"), target, 400, {}, GENERATE(1U, 2U, 3U)}, 20000);
    check_moments(trace.coordinates[0], BentFunnel::mean, funnel.sd);
    Numbers scores = trace.coordinates[1];
    for (std::size_t draw = 0; draw < scores.size(); ++draw) {
        scores[draw] = BentFunnel::score(trace.coordinates[0][draw], scores[draw]);
    }
    check_moments(scores, 0, 1);
}

TEST_CASE("a warp takes a funnel's scale further for each gradient") {
    BentFunnel funnel;
    FunctionTarget target(1 + BentFunnel::members, std::ref(funnel));
    const auto progress = [&](const std::string& metric) {
        double total = 0;
        for (std::uint64_t seed = 1; seed <= 8; ++seed) {
            const Trace trace = sample({"nuts", target, 400, {{"metric", metric}}, seed}, 1000);
            total += squared_jumps(trace.coordinates[0]) / trace.statistics[2];
        }
        return total;
    };
    CHECK(progress("auto") > 2 * progress("dense"));
}

TEST_CASE("a warped chain gives the target's log density, and is restored bit for bit") {
    BentFunnel funnel;
    FunctionTarget target(1 + BentFunnel::members, std::ref(funnel));
    const std::string name = GENERATE("nuts", "hmc");
    const std::uint64_t seed = GENERATE(1U, 2U, 3U);
    Chain unbroken(name, target, 400, {}, seed);
    Chain restored(name, target, 400, {}, seed);
    Numbers gradient(target.dimension());
    for (int iteration = 0; iteration < 450; ++iteration) {
        restored.save_and_restore();
        const Transition expected = unbroken.advance();
        REQUIRE(restored.advance().log_density == expected.log_density);
        REQUIRE_THAT(expected.log_density,
                     WithinAbs(funnel(expected.position.data(), gradient.data()), 1e-9));
    }
}
