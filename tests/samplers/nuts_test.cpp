#include "chains.hpp"
#include "support/catch.hpp"

#include <algorithm>
#include <numbers>

using namespace credence;
using namespace credence::testing;

namespace {

enum Statistic { step_size, tree_depth, leapfrogs, divergent, energy };

} // namespace

TEST_CASE("nuts finds scales from 1e-6 to 1e6, far from the start") {
    const std::string metric = GENERATE("auto", "diagonal", "low_rank", "dense");
    const Numbers means{1e3, -5, 0, 1e7, -1e5};
    const Numbers sds{1e-3, 1e-6, 1, 1e6, 10};
    auto target = normal_target(means, sds, 0.3);
    const Trace trace = sample({"nuts", target, 400, {{"metric", metric}}, GENERATE(1U, 2U, 3U)}, 2000);
    CAPTURE(metric);
    for (std::size_t index = 0; index < means.size(); ++index) {
        check_moments(trace.coordinates[index], means[index], sds[index]);
    }
    CHECK(trace.statistics[leapfrogs] < 10);
    CHECK(trace.statistics[divergent] == 0);
}

TEST_CASE("a metric with directions makes strong correlations cheap") {
    const auto [metric, dimension, correlation] = GENERATE(table<std::string, std::size_t, double>(
        {{"auto", 2, 1 - 1e-10}, {"dense", 20, 0.9999}, {"low_rank", 20, 0.999}, {"auto", 200, 0.99}}));
    auto target = normal_target(Numbers(dimension, 3), Numbers(dimension, 0.1), correlation);
    const Trace trace = sample({"nuts", target, 400, {{"metric", metric}}}, 1000);
    CAPTURE(metric, dimension);
    check_moments(trace.coordinates.front(), 3, 0.1);
    CHECK(trace.statistics[leapfrogs] < 32);
}

TEST_CASE("nuts copes with gradients that are constant or overflow") {
    SECTION("a box beside a narrow normal") {
        FunctionTarget target(2, [](const double* position, double* gradient) {
            gradient[0] = 0;
            gradient[1] = -1e4 * position[1];
            return std::abs(position[0]) < 3 ? -5e3 * position[1] * position[1] : -infinity;
        });
        const Trace trace = sample({"nuts", target, 400}, 8000);
        check_moments(trace.coordinates[0], 0, std::sqrt(3.0));
        check_moments(trace.coordinates[1], 0, 0.01);
    }
    SECTION("a Laplace distribution far away") {
        FunctionTarget target(1, [](const double* position, double* gradient) {
            gradient[0] = position[0] < 1e4 ? 1 : -1;
            return -std::abs(position[0] - 1e4);
        });
        check_moments(sample({"nuts", target, 400}, 8000).coordinates[0], 1e4, std::numbers::sqrt2);
    }
    SECTION("the log of an exponential variate, shrunk a hundredfold") {
        FunctionTarget target(1, [](const double* position, double* gradient) {
            const double value = std::exp(100 * position[0]);
            gradient[0] = 100 - 100 * value;
            return 100 * position[0] - value;
        });
        check_moments(sample({"nuts", target, 400, {}, GENERATE(1U, 2U, 3U, 4U)}, 8000).coordinates[0],
                      -std::numbers::egamma / 100, std::numbers::pi / std::sqrt(6e4));
    }
}

TEST_CASE("a chain that can't move stays finite") {
    double allowed = not_a_number;
    FunctionTarget target(2, [&](const double* position, double* gradient) {
        allowed = std::isnan(allowed) ? position[0] : allowed;
        gradient[0] = gradient[1] = 1;
        return position[0] == allowed ? 0 : -infinity;
    });
    const Trace trace = sample({"nuts", target, 100, {{"max_depth", "4"}}}, 100);
    CHECK(trace.coordinates[0].back() == allowed);
    CHECK(std::isfinite(trace.coordinates[1].back()));
    CHECK(trace.statistics[step_size] > 0);
}

TEST_CASE("a step that no refinement mends is a divergence, and the chain stays where it was") {
    bool open = true;
    FunctionTarget target(1, [&](const double* position, double* gradient) {
        gradient[0] = -position[0];
        return open ? -position[0] * position[0] / 2 : -infinity;
    });
    Chain chain("nuts", target, 100);
    chain.warm_up();
    const double before = chain.advance().position[0];
    open = false;
    const Transition stuck = chain.advance();
    CHECK(stuck.statistics[divergent] == 1);
    CHECK(stuck.position[0] == before);
}

TEST_CASE("nuts samples correctly after a warm-up of any length") {
    auto target = normal_target({1, -1}, {0.5, 2}, 0.5);
    const std::size_t warmup = GENERATE(0, 1, 2, 3, 4, 7, 10, 12, 20, 34, 50, 150, 10000);
    CAPTURE(warmup);
    const Trace trace = sample({"nuts", target, warmup}, 4000);
    check_moments(trace.coordinates[0], 1, 0.5);
    check_moments(trace.coordinates[1], -1, 2);
}

TEST_CASE("the step size follows target_accept") {
    auto target = normal_target(Numbers(30, 0), Numbers(30, 1));
    const double wanted = GENERATE(0.6, 0.8, 0.95, 0.99);
    const Trace trace = sample({"nuts", target, 1000, {{"target_accept", number_text(wanted)}}}, 1000);
    CHECK_THAT(1 - trace.acceptance, WithinRel(1 - wanted, 0.5));
}

TEST_CASE("a high target_accept leaves every transition a trajectory") {
    auto target = normal_target(Numbers(4, 0), Numbers(4, 1));
    CHECK(sample({"nuts", target, 400}, 900).statistics[tree_depth] < 1);
    CHECK(sample({"nuts", target, 400, {{"target_accept", "0.999"}}}, 900).statistics[tree_depth] > 2);
}

TEST_CASE("the statistics describe the trajectory") {
    auto target = normal_target(Numbers(10, 0), Numbers(10, 1), 0.99);
    Chain chain("nuts", target, 200, {{"max_depth", "3"}, {"metric", "diagonal"}});
    chain.warm_up();
    Numbers kinetic_energies;
    Numbers steps;
    for (int draw = 0; draw < 2000; ++draw) {
        const Transition transition = chain.advance();
        const auto statistics = transition.statistics;
        REQUIRE(statistics[leapfrogs] <= 7);
        REQUIRE(statistics[leapfrogs] >= std::exp2(statistics[tree_depth]) - 1);
        REQUIRE(statistics[leapfrogs] < std::exp2(statistics[tree_depth] + 1));
        kinetic_energies.push_back(statistics[energy] + transition.log_density);
        steps.push_back(statistics[step_size]);
    }
    check_moments(kinetic_energies, 5, std::sqrt(5.0));
    const auto [shortest, longest] = std::minmax_element(steps.begin(), steps.end());
    CHECK_THAT(*longest / *shortest, WithinRel(1.1 / 0.9, 0.01));
}

TEST_CASE("a chain with a low-rank metric is restored bit for bit") {
    auto target = normal_target(Numbers(70, 0), Numbers(70, 1), 0.9);
    Chain unbroken("nuts", target, 150);
    Chain restored("nuts", target, 150);
    for (int iteration = 0; iteration < 170; ++iteration) {
        restored.save_and_restore();
        REQUIRE(restored.advance().log_density == unbroken.advance().log_density);
    }
}

TEST_CASE("nuts descends the funnel from a distant start to a narrow posterior") {
    // The mean and log sd of 100 observations with mean 1e6 and sd 1e-3, under flat priors.
    FunctionTarget target(2, [](const double* position, double* gradient) {
        const double precision = std::exp(-2 * position[1]);
        const double gap = position[0] - 1e6;
        const double squares = 99e-6 + 100 * gap * gap;
        gradient[0] = -100 * gap * precision;
        gradient[1] = squares * precision - 100;
        return -squares * precision / 2 - 100 * position[1];
    });
    const Trace trace = sample({"nuts", target, 400, {}, GENERATE(1U, 2U, 3U, 4U, 5U, 6U)}, 2000);
    check_moments(trace.coordinates[0], 1e6, 1e-4 * std::sqrt(99.0 / 97));
    CHECK(trace.statistics[leapfrogs] < 5);
}

TEST_CASE("nuts comes down the wall of a Poisson regression on large predictors") {
    // Two groups of counts, whose log rates are 40 a + 150 b and 90 a + 20 b, under flat priors: each rate
    // has a gamma posterior.
    FunctionTarget target(2, [](const double* position, double* gradient) {
        const double first = 40 * position[0] + 150 * position[1];
        const double second = 90 * position[0] + 20 * position[1];
        gradient[0] = 40 * (300 - std::exp(first)) + 90 * (500 - std::exp(second));
        gradient[1] = 150 * (300 - std::exp(first)) + 20 * (500 - std::exp(second));
        return 300 * first - std::exp(first) + 500 * second - std::exp(second);
    });
    const Trace trace = sample({"nuts", target, 400, {}, GENERATE(Catch::Generators::range(1U, 21U))}, 1000);
    Numbers rates;
    for (std::size_t draw = 0; draw < 1000; ++draw) {
        rates.push_back(std::exp(40 * trace.coordinates[0][draw] + 150 * trace.coordinates[1][draw]));
    }
    check_moments(rates, 300, std::sqrt(300.0));
}
