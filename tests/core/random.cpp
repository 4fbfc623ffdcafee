#include "support/catch.hpp"

#include <credence/random.hpp>

#include <cmath>
#include <functional>

using namespace credence;

namespace {

/// The standardised draws have mean 0 and variance 1, within five standard errors.
void check_moments(double mean, double variance, const std::function<double(Random&)>& draw) {
    constexpr double count = 20000;
    Random random(1, "moments");
    double sum = 0;
    double squares = 0;
    double fourths = 0;
    for (int index = 0; index < count; ++index) {
        const double score = (draw(random) - mean) / std::sqrt(variance);
        sum += score;
        squares += score * score;
        fourths += std::pow(score, 4);
    }
    CAPTURE(mean, variance);
    CHECK_THAT(sum / count, WithinAbs(0, 5 / std::sqrt(count)));
    CHECK_THAT(squares / count, WithinAbs(1, 5 * std::sqrt(fourths / count / count)));
}

} // namespace

TEST_CASE("variates have their moments, at small and vast arguments") {
    check_moments(0.5, 1.0 / 12, &Random::uniform);
    check_moments(0, 1, &Random::normal);
    check_moments(1, 1, &Random::exponential);
    for (const double size : {0.3, 40.0, 3e9, 1e14}) {
        const double trials = std::ceil(size);
        check_moments(size, size, [&](Random& random) { return random.gamma(size); });
        check_moments(size, size, [&](Random& random) { return random.poisson(size); });
        check_moments(0.2 * trials, 0.16 * trials,
                      [&](Random& random) { return random.binomial(trials, 0.2); });
    }
    // At a tiny shape the digamma is about -1/a, and the trigamma 1/a^2.
    check_moments(-1e6, 1e12, [](Random& random) { return random.log_gamma(1e-6); });
}

TEST_CASE("normal and gamma variates fill each part of their range, far tails too") {
    const auto check_shares = [](const auto& draw, const auto& cdf, double from, double to) {
        constexpr double count = 4e6;
        constexpr std::size_t bins = 100;
        const double width = (to - from) / bins;
        std::vector<double> found(bins);
        Random random(2);
        for (int index = 0; index < count; ++index) {
            if (const double place = (draw(random) - from) / width; place >= 0 && place < bins) {
                ++found[static_cast<std::size_t>(place)];
            }
        }
        for (std::size_t bin = 0; bin < bins; ++bin) {
            const double start = from + static_cast<double>(bin) * width;
            const double expected = count * (cdf(start + width) - cdf(start));
            CAPTURE(start);
            CHECK_THAT(found[bin], WithinAbs(expected, 5 * std::sqrt(expected) + 2));
        }
    };
    check_shares([](Random& random) { return random.normal(); },
                 [](double x) { return std::erfc(-x / std::sqrt(2)) / 2; }, -5, 5);
    check_shares([](Random& random) { return random.gamma(0.5); },
                 [](double x) { return std::erf(std::sqrt(x)); }, 0, 10);
    check_shares([](Random& random) { return random.gamma(1); }, [](double x) { return -std::expm1(-x); }, 0,
                 12);
    check_shares([](Random& random) { return random.gamma(2); },
                 [](double x) { return 1 - (1 + x) * std::exp(-x); }, 0, 15);
}
