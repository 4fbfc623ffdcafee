#include <credence/random.hpp>

#include <boost/random/binomial_distribution.hpp>
#include <boost/random/exponential_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>

#include <cmath>
#include <numbers>

namespace credence {
namespace {

/// SplitMix64 (Steele, Lea and Flood 2014).
std::uint64_t mix(std::uint64_t value) {
    value += 0x9E3779B97F4A7C15U;
    value = (value ^ (value >> 30U)) * 0xBF58476D1CE4E5B9U;
    value = (value ^ (value >> 27U)) * 0x94D049BB133111EBU;
    return value ^ (value >> 31U);
}

/// Past this size the rejection tests of the count variates lose their digits, and the skew is below 1e-6.
constexpr double largest_exact_count = 1e12;

/// Layers of equal area that cover half the normal density (Marsaglia and Tsang 2000). One random number
/// gives the layer, the sign and the place.
class Ziggurat {
public:
    Ziggurat() {
        const double area =
            base * height(base) + std::sqrt(std::numbers::pi / 2) * std::erfc(base / std::numbers::sqrt2);
        widths_[0] = area / height(base);
        widths_[1] = base;
        for (std::size_t layer = 1; layer + 1 < layers; ++layer) {
            widths_[layer + 1] = std::sqrt(-2 * std::log(height(widths_[layer]) + area / widths_[layer]));
        }
    }

    [[gnu::always_inline]] double draw(Random& random) const {
        for (;;) {
            const std::uint64_t bits = random();
            const std::size_t layer = bits % layers;
            const double value =
                static_cast<double>(static_cast<std::int64_t>(bits) >> 11) * 0x1p-52 * widths_[layer];
            if (std::abs(value) < widths_[layer + 1]) [[likely]] {
                return value;
            }
            if (layer == 0) {
                return std::copysign(tail(random), value);
            }
            if (std::lerp(height(widths_[layer]), height(widths_[layer + 1]), random.uniform()) <
                height(value)) {
                return value;
            }
        }
    }

private:
    static constexpr std::size_t layers = 256;
    /// The width from which so many layers just reach the peak.
    static constexpr double base = 3.654152885361009;

    static double height(double value) { return std::exp(-value * value / 2); }
    [[gnu::always_inline]] static double tail(Random& random) {
        for (;;) {
            const double excess = -std::log(random.uniform()) / base;
            if (random.uniform() < height(excess)) {
                return base + excess;
            }
        }
    }

    std::array<double, layers + 1> widths_{};
};

// Boost's normal takes four times as long, and its gamma five times.
const Ziggurat ziggurat; // NOLINT(bugprone-throwing-static-initialization): it only computes

} // namespace

Random::Random(std::uint64_t seed, std::string_view name, std::uint64_t number) {
    std::uint64_t key = mix(seed);
    for (const unsigned char byte : name) {
        key = mix(key ^ byte);
    }
    key = mix(mix(key ^ name.size()) ^ number);
    for (std::uint64_t& word : state_) {
        word = key = mix(key);
    }
}

double Random::normal() {
    return ziggurat.draw(*this);
}

void Random::fill_normal(std::span<double> out) {
    // A copy stays in registers.
    Random stream = *this;
    for (double& value : out) {
        value = ziggurat.draw(stream);
    }
    *this = stream;
}

double Random::exponential() {
    return boost::random::exponential_distribution<double>()(*this);
}

double Random::gamma(double shape) {
    if (!(shape > 0 && std::isfinite(shape))) {
        return NAN;
    }
    if (shape > largest_exact_count) {
        return shape + std::sqrt(shape) * normal();
    }
    if (shape < 1) {
        return std::exp(log_gamma(shape));
    }
    // The cube of a normal, by rejection (Marsaglia and Tsang 2000, "A simple method for generating gamma
    // variables").
    const double centre = shape - 1.0 / 3;
    const double spread = 1 / std::sqrt(9 * centre);
    for (;;) {
        const double score = normal();
        const double step = spread * score;
        const double rise = step * (3 + step * (3 + step));
        const double share = uniform();
        if (step > -1 && (share < 1 - 0.0331 * score * score * score * score ||
                          std::log(share) < score * score / 2 + centre * (3 * std::log1p(step) - rise))) {
            return centre * (1 + step) * (1 + step) * (1 + step);
        }
    }
}

double Random::log_gamma(double shape) {
    if (!(shape > 0 && shape < 1)) {
        return std::log(gamma(shape));
    }
    // Gamma(a) is distributed as Gamma(a + 1) U^(1/a).
    const double raised = std::log(gamma(shape + 1));
    return raised - exponential() / shape;
}

double Random::poisson(double rate) {
    if (!(rate > 0 && std::isfinite(rate))) {
        return rate >= 0 ? rate : NAN;
    }
    if (rate > largest_exact_count) {
        return std::round(rate + std::sqrt(rate) * normal());
    }
    return static_cast<double>(boost::random::poisson_distribution<std::int64_t, double>(rate)(*this));
}

double Random::binomial(double trials, double probability) {
    if (!(trials >= 0 && std::isfinite(trials) && probability >= 0 && probability <= 1)) {
        return NAN;
    }
    // Splits a vast number of trials at their median order statistic (Devroye 1986, X.4.3).
    double successes = 0;
    while (trials > 1e6 && probability > 0 && probability < 1) {
        const double rank = std::floor(trials / 2);
        const double below = gamma(rank);
        const double median = below / (below + gamma(trials + 1 - rank));
        if (median <= probability) {
            successes += rank;
            trials -= rank;
            probability = (probability - median) / (1 - median);
        } else {
            trials = rank - 1;
            probability /= median;
        }
    }
    if (trials == 0 || probability == 0 || probability == 1) {
        return successes + trials * probability;
    }
    const boost::random::binomial_distribution<std::int64_t, double> rest(std::llround(trials), probability);
    return successes + static_cast<double>(rest(*this));
}

} // namespace credence
