#include <credence/sdk/terms.hpp>

namespace credence::families {
namespace {

/// The first argument times the log of the second.
struct Power : TermOf<1, 2> {
    template <class T> static T value(T shape, T base) { return shape * log(base); }
};

template <class T> Positive<T> product(const T& first, const T& second) {
    return {first * second, log(first) + log(second)};
}

template <class T> Positive<T> quotient(const T& top, const T& bottom) {
    return {top / bottom, log(top) - log(bottom)};
}

struct Exponential {
    static constexpr auto name = "exponential";
    static constexpr auto help = "The waiting time for an event that comes at a steady rate.";
    static inline const std::array arguments{
        Argument{"rate", range::positive, "Events per unit of time; the mean is 1 / rate."}};
    static constexpr Range support = range::non_negative;
    static constexpr Scaling scaling{.rate = "rate"};

    struct Kernel : TermOf<0, 1> {
        static constexpr bool linear = true;
        template <class T> static T value(T x, T rate) { return -rate * x; }
    };
    using Terms = SumOf<Kernel, Log<1>>;

    static constexpr bool tails_on_lanes = true;
    template <class T> static T log_tail(Tail tail, T x, T rate) {
        return log_hazard_tail(tail, product(rate, x));
    }
    static double draw(Random& random, double rate) { return random.exponential() / rate; }
    static double mean(double rate) { return 1 / rate; }
    static double variance(double rate) { return 1 / (rate * rate); }
    static MeanAndVariance moments_within(double lower, double upper, double rate) {
        return by_size_bias(lower, upper, mean(rate), variance(rate), [=](Tail tail, double x, double power) {
            return log_gamma_tail(tail, 1 + power, product(rate, x));
        });
    }
    static double mode(double /*rate*/) { return 0; }
    static Conjugacy conjugacy() {
        const auto update = [](const KnownRow& row, std::span<double> shape_and_rate) {
            shape_and_rate[0] += 1;
            shape_and_rate[1] += row.factor() * row.outcome()[0];
        };
        const auto as_gamma = [](const KnownRow& row) { return std::vector{1.0, row.argument("rate")[0]}; };
        return {.pairs = {{"rate", "gamma", update, true}}, .special_case = {{"gamma", as_gamma}}};
    }
};

struct Gamma {
    static constexpr auto name = "gamma";
    static constexpr auto help = "The gamma distribution on the positive numbers, with mean shape / rate.";
    static inline const std::array arguments{
        Argument{"shape", range::positive, "1 gives the exponential; a larger one is more symmetric."},
        Argument{"rate", range::positive, "The inverse of the scale."}};
    static constexpr Range support = range::non_negative;
    static constexpr Range outcomes = range::positive;
    static constexpr Scaling scaling{.rate = "rate"};

    struct Kernel : TermOf<0, 1, 2> {
        template <class T> static T value(T x, T shape, T rate) { return xlogy(shape - 1, x) - rate * x; }
    };
    using Terms = SumOf<Kernel, Power, MinusLogGamma<1>>;

    template <class T> static T log_density(T x, T shape, T rate) {
        if (shape > 10 && x > 0) {
            return log_gamma_kernel(shape, product(rate, x)) - log(x);
        }
        return Kernel::value(x, shape, rate) + shape * log(rate) - log_gamma(shape);
    }
    static constexpr bool tails_on_lanes = true;
    template <class T> static T log_tail(Tail tail, T x, T shape, T rate) {
        return log_gamma_tail(tail, shape, product(rate, x));
    }
    static double draw(Random& random, double shape, double rate) { return random.gamma(shape) / rate; }
    static double mean(double shape, double rate) { return shape / rate; }
    static double variance(double shape, double rate) { return shape / rate / rate; }
    static MeanAndVariance moments_within(double lower, double upper, double shape, double rate) {
        return by_size_bias(
            lower, upper, mean(shape, rate), variance(shape, rate),
            [=](Tail tail, double x, double power) { return log_tail(tail, x, shape + power, rate); });
    }
    static double mode(double shape, double rate) { return std::fmax(shape - 1, 0) / rate; }
    static Conjugacy conjugacy() {
        const auto update = [](const KnownRow& row, std::span<double> shape_and_rate) {
            shape_and_rate[0] += row.argument("shape")[0];
            shape_and_rate[1] += row.factor() * row.outcome()[0];
        };
        return {.pairs = {{"rate", "gamma", update, true}}};
    }
};

struct InverseGamma {
    static constexpr auto name = "inv_gamma";
    static constexpr auto help =
        "The inverse of a gamma variate. It rules out values near 0 and has a heavy right tail.";
    static inline const std::array arguments{
        Argument{"shape", range::positive, "A larger one thins the right tail."},
        Argument{"scale", range::positive, "The mode is scale / (shape + 1)."}};
    static constexpr Range support = range::positive;
    static constexpr Scaling scaling{.scale = "scale"};

    struct Kernel : TermOf<0, 1, 2> {
        template <class T> static T value(T x, T shape, T scale) { return -(shape + 1) * log(x) - scale / x; }
    };
    using Terms = SumOf<Kernel, Power, MinusLogGamma<1>>;

    template <class T> static T log_density(T x, T shape, T scale) {
        return log_gamma_kernel(shape, quotient(scale, x)) - log(x);
    }
    static constexpr bool tails_on_lanes = true;
    template <class T> static T log_tail(Tail tail, T x, T shape, T scale) {
        return log_gamma_tail(opposite(tail), shape, quotient(scale, x));
    }
    static double draw(Random& random, double shape, double scale) { return scale / random.gamma(shape); }
    static double mean(double shape, double scale) { return shape > 1 ? scale / (shape - 1) : infinity; }
    static double variance(double shape, double scale) {
        return shape > 2 ? square(mean(shape, scale)) / (shape - 2) : infinity;
    }
    static double mode(double shape, double scale) { return scale / (shape + 1); }
};

} // namespace

CREDENCE_PLUGIN(plugin) {
    plugin.add(scalar_family<Exponential>());
    plugin.add(scalar_family<Gamma>());
    plugin.add(scalar_family<InverseGamma>());
}

} // namespace credence::families
