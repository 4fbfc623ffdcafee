#include <credence/sdk/links.hpp>
#include <credence/sdk/tame_math.hpp>
#include <credence/sdk/terms.hpp>

namespace credence::families {
namespace {

/// The failures before the r-th success.
template <class T> T log_failures(const T& count, const T& r, const Chance<T>& p) {
    return count == 0 ? r * p.yes.log : log_beta_kernel(r, count, p) - log(count);
}

template <class T> T log_failures_tail(Tail tail, const T& count, const T& r, const Chance<T>& p) {
    if (!any(count != 0 || p.no.value <= 1e-100)) {
        return log_tail_from(tail, Tail::lower, r * p.yes.log);
    }
    return log_beta_tail(tail, r, count + 1, p);
}

double draw_count(Random& random, double mean, double shape) {
    return random.poisson(shape >= 1 ? random.gamma(shape) / shape * mean
                                     : exp(random.log_gamma(shape) + log(mean / shape)));
}

struct ByMean {
    using Link = LogLink<1>;
    static inline const std::array arguments{
        Argument{.name = "mean",
                 .range = range::non_negative,
                 .help = "The expected count. exp(...) here is exact at any size.",
                 .optional = true,
                 .links = {Link::function}},
        Argument{.name = "shape",
                 .range = range::positive,
                 .help = "With mean. The variance is mean + mean^2 / shape, so a large one is Poisson.",
                 .optional = true}};
    static constexpr Range support = range::count;

    struct Kernel : TermOf<0, 1, 2> {
        static constexpr bool linear = true;
        template <class T> static T value(T count, Positive<T> mean, T shape) {
            return count * mean.log - (count + shape) * tame_log1p(mean.value / shape);
        }
    };
    struct Dispersion : TermOf<0, 2> {
        template <class T> static T value(T count, T shape) { return log_gamma_ratio(shape, count); }
    };
    using Terms = SumOf<Kernel, Dispersion, MinusLogFactorial>;

    template <class T> static Chance<T> success(const Positive<T>& mean, const T& shape) {
        return Chance<T>::of_odds(Positive<T>::of(shape), mean);
    }
    template <class T> static T log_density(T count, Positive<T> mean, T shape) {
        return count == 0 && mean.log == -infinity ? -mean.value
                                                   : log_failures(count, shape, success(mean, shape));
    }
    static constexpr bool tails_on_lanes = true;
    template <class T> static T log_tail(Tail tail, T count, Positive<T> mean, T shape) {
        return log_failures_tail(tail, count, shape, success(mean, shape));
    }
    static double draw(Random& random, Positive<double> mean, double shape) {
        return draw_count(random, mean.value, shape);
    }
    static double mean(Positive<double> mean, double /*shape*/) { return mean.value; }
    static double variance(Positive<double> mean, double shape) {
        return mean.value * (1 + mean.value / shape);
    }
    static MeanAndVariance moments_within(double lower, double upper, Positive<double> mean, double shape) {
        return by_shifted_counts(lower, upper, mean.value, variance(mean, shape),
                                 [&, p = success(mean, shape)](Tail tail, double count, double shift) {
                                     return log_failures_tail(tail, count, shape + shift, p);
                                 });
    }
    static double mode(Positive<double> mean, double shape) {
        return mode_below(mean.value * (shape - 1) / shape);
    }
};

struct ByChance {
    using Link = LogitLink<2>;
    static inline const std::array arguments{
        Argument{.name = "r",
                 .range = range::positive,
                 .help = "With p, in place of mean and shape: the successes to wait for.",
                 .optional = true,
                 .by_name = true},
        Argument{.name = "p",
                 .range = {0, 1, false, true},
                 .help = "With r: the probability of a success.",
                 .optional = true,
                 .by_name = true,
                 .links = {Link::function}}};
    static constexpr Range support = range::count;

    struct Kernel : TermOf<0, 1, 2> {
        static constexpr bool linear = true;
        template <class T> static T value(T count, T r, Chance<T> p) {
            return r * p.yes.log + count * p.no.log;
        }
    };
    struct Orders : TermOf<0, 1> {
        template <class T> static T value(T count, T r) { return log_gamma_ratio(r, count) + count * log(r); }
    };
    using Terms = SumOf<Kernel, Orders, MinusLogFactorial>;

    template <class T> static T log_density(T count, T r, Chance<T> p) { return log_failures(count, r, p); }
    template <class T> static T log_tail(Tail tail, T count, T r, Chance<T> p) {
        return log_failures_tail(tail, count, r, p);
    }
    static double draw(Random& random, double r, Chance<double> p) {
        return draw_count(random, mean(r, p), r);
    }
    static double mean(double r, Chance<double> p) { return r * p.no.value / p.yes.value; }
    static double variance(double r, Chance<double> p) { return mean(r, p) / p.yes.value; }
    static MeanAndVariance moments_within(double lower, double upper, double r, Chance<double> p) {
        return by_shifted_counts(
            lower, upper, mean(r, p), variance(r, p),
            [&](Tail tail, double count, double shift) { return log_tail(tail, count, r + shift, p); });
    }
    static double mode(double r, Chance<double> p) { return mode_below(mean(r - 1, p)); }
    static Conjugacy conjugacy() {
        const auto update = [](const KnownRow& row, std::span<double> shapes) {
            shapes[0] += row.argument("r")[0];
            shapes[1] += row.outcome()[0];
        };
        return {.pairs = {{"p", "beta", update}}};
    }
};

std::unique_ptr<Distribution> make(const Call& call) {
    if (call.arguments.size() == 2 && call.find("mean") != nullptr && call.find("shape") != nullptr) {
        return make_scalar<ByMean>(call);
    }
    if (call.arguments.size() == 2 && call.find("r") != nullptr && call.find("p") != nullptr) {
        return make_scalar<ByChance>(call);
    }
    throw InputError("negative_binomial takes either mean and shape, or r and p",
                     "write negative_binomial(mean, shape) or negative_binomial(r=..., p=...)");
}

} // namespace

CREDENCE_PLUGIN(plugin) {
    plugin.add(DistributionDeclaration{
        .name = "negative_binomial",
        .help =
            "A count that varies more than a Poisson one. Give its mean and shape, or else r and p for the "
            "number of failures before the r-th success.",
        .arguments = {ByMean::arguments[0], ByMean::arguments[1], ByChance::arguments[0],
                      ByChance::arguments[1]},
        .make = make});
}

} // namespace credence::families
