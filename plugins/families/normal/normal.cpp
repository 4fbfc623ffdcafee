#include "normal_shortcuts.hpp"

#include <credence/sdk/terms.hpp>

namespace credence::families {
namespace {

template <class T> T log_standard_normal(const T& z) {
    return -0.5 * square(z) - log_sqrt_two_pi;
}

struct Normal {
    static constexpr auto name = "normal";
    static constexpr auto help = "The normal (Gaussian) distribution on the real line.";
    static inline const std::array arguments{
        Argument{"mean", range::real, "The centre."},
        Argument{"sd", range::positive, "The standard deviation, not the variance or the precision."}};
    static constexpr Range support = range::real;
    static constexpr Scaling scaling{.location = "mean", .scale = "sd", .normal = Scaling::Normal::value};

    struct Kernel : TermOf<0, 1, 2> {
        template <class T> static T value(T x, T mean, T sd) { return log_standard_normal((x - mean) / sd); }
    };
    using Terms = SumOf<Kernel, MinusLog<2>>;

    static constexpr bool tails_on_lanes = true;
    template <class T> static T log_tail(Tail tail, T x, T mean, T sd) {
        return log_normal_cdf(score_towards(tail, x, mean, sd));
    }
    static double draw(Random& random, double mean, double sd) { return mean + sd * random.normal(); }
    static double mean(double mean, double /*sd*/) { return mean; }
    static double variance(double /*mean*/, double sd) { return sd * sd; }
    static MeanAndVariance moments_within(double lower, double upper, double mean, double sd) {
        const double from = (lower - mean) / sd;
        const double to = (upper - mean) / sd;
        // Short of the far tails, a bound on one side needs no logs.
        const double kept = to == infinity && from < 20     ? normal_cdf(-from)
                            : from == -infinity && to > -20 ? normal_cdf(to)
                                                            : 1;
        const double log_mass =
            kept < 1 ? 0
                     : log_between(from, to, [](Tail tail, double z) { return log_tail(tail, z, 0.0, 1.0); });
        const auto height = [&](double z) {
            return std::isinf(z) ? 0 : exp(log_standard_normal(z) - log_mass) / kept;
        };
        const double at_from = height(from);
        const double at_to = height(to);
        const auto moment = [](double z, double at) { return std::isfinite(z) ? z * at : 0; };
        const MeanAndVariance standard =
            from_raw_moments(at_from - at_to, 1 + moment(from, at_from) - moment(to, at_to));
        return {mean + sd * standard.mean, sd * sd * standard.variance};
    }
    static double mode(double mean, double /*sd*/) { return mean; }
    static Conjugacy conjugacy() {
        const auto scale = [](const KnownRow& row, std::span<double> out) { out[0] = row.argument("sd")[0]; };
        return {.gaussian = {{"mean", scale}}};
    }

    static std::unique_ptr<Shortcut> bind(const Observations& observations,
                                          std::span<const std::size_t> operands) {
        return bind_normal(observations, operands[0], operands[1], false);
    }
};

struct HalfNormal {
    static constexpr auto name = "half_normal";
    static constexpr auto help =
        "The size of a normal variate with mean 0: a light-tailed prior for a scale.";
    static inline const std::array arguments{
        Argument{"scale", range::positive, "The standard deviation of the whole normal."}};
    static constexpr Range support = range::non_negative;
    static constexpr Scaling scaling{.scale = "scale"};

    struct Kernel : TermOf<0, 1> {
        template <class T> static T value(T x, T scale) { return log_standard_normal(x / scale) + log_two; }
    };
    using Terms = SumOf<Kernel, MinusLog<1>>;

    template <class T> static T log_tail(Tail tail, T x, T scale) {
        const T z = x / scale;
        const Tail smaller = z < 0.7 ? Tail::lower : Tail::upper;
        return log_tail_from(tail, smaller,
                             smaller == Tail::lower ? log(erf(z / std::numbers::sqrt2))
                                                    : log_normal_cdf(-z) + log_two);
    }
    static double draw(Random& random, double scale) { return scale * abs(random.normal()); }
    static double mean(double scale) { return scale * sqrt(2 / pi); }
    static double variance(double scale) { return scale * scale * (1 - 2 / pi); }
    static double mode(double /*scale*/) { return 0; }
};

struct Lognormal {
    static constexpr auto name = "lognormal";
    static constexpr auto help = "A positive number whose log is normal. Its median is exp(mu).";
    static inline const std::array arguments{
        Argument{"mu", range::real, "The mean of the log."},
        Argument{"sigma", range::positive, "The standard deviation of the log."}};
    static constexpr Range support = range::positive;
    static constexpr Scaling scaling{
        .location = "mu", .scale = "sigma", .normal = Scaling::Normal::log_of_value};

    struct Kernel : TermOf<0, 1, 2> {
        template <class T> static T value(T x, T mu, T sigma) {
            const T log_x = log(x);
            return log_standard_normal((log_x - mu) / sigma) - log_x;
        }
    };
    using Terms = SumOf<Kernel, MinusLog<2>>;

    static constexpr bool tails_on_lanes = true;
    template <class T> static T log_tail(Tail tail, T x, T mu, T sigma) {
        return Normal::log_tail(tail, log(x), mu, sigma);
    }
    static double draw(Random& random, double mu, double sigma) { return exp(mu + sigma * random.normal()); }
    static double mean(double mu, double sigma) { return exp(mu + sigma * sigma / 2); }
    static double variance(double mu, double sigma) {
        return -expm1(-sigma * sigma) * exp(2 * (mu + sigma * sigma));
    }
    static MeanAndVariance moments_within(double lower, double upper, double mu, double sigma) {
        return by_size_bias(lower, upper, mean(mu, sigma), variance(mu, sigma),
                            [=](Tail tail, double x, double power) {
                                return log_tail(tail, x, mu + power * sigma * sigma, sigma);
                            });
    }
    static double mode(double mu, double sigma) { return exp(mu - sigma * sigma); }

    static std::unique_ptr<Shortcut> bind(const Observations& observations,
                                          std::span<const std::size_t> operands) {
        return bind_normal(observations, operands[0], operands[1], true);
    }
};

} // namespace

CREDENCE_PLUGIN(plugin) {
    plugin.add(scalar_family<Normal>());
    plugin.add(scalar_family<HalfNormal>());
    plugin.add(scalar_family<Lognormal>());
}

} // namespace credence::families
