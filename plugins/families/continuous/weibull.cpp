#include <credence/sdk/terms.hpp>

namespace credence::families {
namespace {

/// log(top / bottom), also where the quotient would overflow or underflow.
template <class T> T log_quotient(const T& top, const T& bottom) {
    if constexpr (is_wide<T>) {
        return log(top / bottom);
    } else {
        const double x = value_of(top);
        const double y = value_of(bottom);
        return chain(std::isnormal(x / y) ? log(x / y) : log(x) - log(y), top, 1 / x, bottom, -1 / y);
    }
}

struct Weibull {
    static constexpr auto name = "weibull";
    static constexpr auto help = "A lifetime whose chance of lasting beyond x is exp(-(x / scale)^shape).";
    static inline const std::array arguments{
        Argument{"shape", range::positive, "Above 1 the hazard rises with age; below 1 it falls."},
        Argument{"scale", range::positive, "The age by which 63% have failed."}};
    static constexpr Range support = range::non_negative;
    static constexpr Range outcomes = range::positive;
    static constexpr Scaling scaling{.scale = "scale"};

    struct Kernel : TermOf<0, 1, 2> {
        template <class T> static T value(T x, T shape, T scale) { return of_log_age(log(x / scale), shape); }
        template <class T> static T of_log_age(T log_age, T shape) {
            return (shape - 1) * log_age - exp(shape * log_age);
        }
    };
    struct Normalizer : TermOf<1, 2> {
        template <class T> static T value(T shape, T scale) { return log(shape / scale); }
    };
    using Terms = SumOf<Kernel, Normalizer>;

    template <class T> static T log_density(T x, T shape, T scale) {
        const T kernel = x == 0 ? T(xlogy(value_of(shape) - 1, 0.0)) - select(shape == 1, x / scale, T(0))
                                : Kernel::of_log_age(log_quotient(x, scale), shape);
        // Where both of the kernel's parts overflow, the hazard is the greater.
        return std::isnan(value_of(kernel)) ? T(-infinity) : kernel + log_quotient(shape, scale);
    }
    static constexpr bool tails_on_lanes = true;
    template <class T> static T log_tail(Tail tail, T x, T shape, T scale) {
        return log_hazard_tail(tail, Positive<T>::of_log(shape * log_quotient(x, scale)));
    }
    static double draw(Random& random, double shape, double scale) {
        return scale * pow(random.exponential(), 1 / shape);
    }
    static double mean(double shape, double scale) {
        return scale * once_for(shape, [](double own) { return exp(log_gamma(1 + 1 / own)); });
    }
    static double variance(double shape, double scale) {
        return square(mean(shape, scale)) *
               once_for(shape, [](double own) { return relative_variance(own); });
    }
    static double relative_variance(double shape) {
        // The series is that of the same difference, in zeta(2) to zeta(5); it serves where the two cancel.
        const double step = 1 / shape;
        const double excess =
            shape < 1000 ? log_gamma(1 + 2 * step) - 2 * log_gamma(1 + step)
                         : step * step *
                               (pi * pi / 6 - step * (2.4041138063191886 -
                                                      step * (3.788131317988984 - step * 6.22156653086022)));
        return expm1(excess);
    }
    static MeanAndVariance moments_within(double lower, double upper, double shape, double scale) {
        return by_size_bias(
            lower, upper, mean(shape, scale), variance(shape, scale), [=](Tail tail, double x, double power) {
                return log_gamma_tail(tail, 1 + power / shape,
                                      Positive<double>::of_log(shape * log_quotient(x, scale)));
            });
    }
    static double mode(double shape, double scale) {
        return shape > 1 ? scale * pow(1 - 1 / shape, 1 / shape) : 0;
    }
};

} // namespace

CREDENCE_PLUGIN(plugin) {
    plugin.add(scalar_family<Weibull>());
}

} // namespace credence::families
