#include <credence/sdk/tame_math.hpp>
#include <credence/sdk/terms.hpp>

namespace credence::families {
namespace {

/// The log density of the standard distribution at 0.
template <class T> T log_peak(const T& df) {
    return log_gamma_ratio(0.5 * df, 0.5) - log_sqrt_two_pi;
}

template <std::size_t Input> struct Peak : TermOf<Input> {
    template <class T> static T value(T df) { return log_peak(df); }
};

/// The log density at z, less that at 0.
template <class T> T log_decay(const T& df, const T& z) {
    const T ratio = square(z) / df;
    if constexpr (!is_wide<T>) {
        if (ratio > 1e100) {
            return -(df + 1) * (log(abs(z)) - 0.5 * log(df));
        }
    }
    return -0.5 * (df + 1) * tame_log1p(ratio);
}

/// A tail of |X|, by P(|X| > size) = I(df / (df + size^2); df / 2, 1 / 2).
template <class T> T log_folded_tail(Tail tail, const T& df, const T& size) {
    const auto share = Chance<T>::of_odds(Positive<T>::of(df), {square(size), 2 * log(size)});
    return log_beta_tail(opposite(tail), 0.5 * df, 0.5, share);
}

template <class T> T log_standard_cdf(const T& df, const T& z) {
    const T smaller = log_folded_tail(Tail::upper, df, abs(z)) - log_two;
    const T result = select(z < 0, smaller, log1mexp(smaller));
    const auto central = abs(z) < 1e-100;
    return any(central) ? select(central, 2 * exp(log_peak(value_of(df))) * z - log_two, result) : result;
}

double draw_standard(Random& random, double df) {
    const double normal = random.normal();
    return normal * (df >= 2 ? sqrt(df / 2 / random.gamma(df / 2))
                             : exp(0.5 * (log(df / 2) - random.log_gamma(df / 2))));
}

Argument df_argument() {
    return {"df", range::positive, "Degrees of freedom: 1 is Cauchy, and beyond 30 it is close to normal."};
}

Argument loc_argument() {
    return {"loc", range::real, "The centre."};
}

struct StudentT {
    static constexpr auto name = "student_t";
    static constexpr auto help = "Student's t: like the normal, with heavy tails that tolerate outliers.";
    static inline const std::array arguments{
        df_argument(), loc_argument(),
        Argument{"scale", range::positive,
                 "The width. The standard deviation is scale * sqrt(df / (df - 2))."}};
    static constexpr Range support = range::real;
    static constexpr Scaling scaling{.location = "loc", .scale = "scale"};

    struct Kernel : TermOf<0, 1, 2, 3> {
        template <class T> static T value(T x, T df, T loc, T scale) {
            return log_decay(df, (x - loc) / scale);
        }
    };
    using Terms = SumOf<Kernel, Peak<1>, MinusLog<3>>;

    static constexpr bool tails_on_lanes = true;
    template <class T> static T log_tail(Tail tail, T x, T df, T loc, T scale) {
        return log_standard_cdf(df, score_towards(tail, x, loc, scale));
    }
    static double draw(Random& random, double df, double loc, double scale) {
        return loc + scale * draw_standard(random, df);
    }
    static double mean(double df, double loc, double /*scale*/) { return df > 1 ? loc : not_a_number; }
    static double variance(double df, double /*loc*/, double scale) {
        if (df > 2) {
            return scale * scale * df / (df - 2);
        }
        return df > 1 ? infinity : not_a_number;
    }
    // With g = (df + z^2) f(z), the derivative of g is (1 - df) z f, and that of z g is (df - (df - 2) z^2)
    // f.
    static MeanAndVariance moments_within(double lower, double upper, double df, double loc, double scale) {
        const double from = (lower - loc) / scale;
        const double to = (upper - loc) / scale;
        const double log_mass =
            log_between(from, to, [=](Tail tail, double z) { return log_tail(tail, z, df, 0.0, 1.0); });
        const double peak = once_for(df, [](double own) { return log_peak(own); });
        const auto height = [&](double z) {
            return std::isinf(z) ? 0 : (df + z * z) * exp(peak + log_decay(df, z) - log_mass);
        };
        const double at_from = height(from);
        const double at_to = height(to);
        const auto moment = [](double z, double at) { return std::isfinite(z) ? z * at : 0; };
        const MeanAndVariance standard = from_raw_moments(
            (at_from - at_to) / (df - 1), (df + moment(from, at_from) - moment(to, at_to)) / (df - 2));
        return df > 2.01 ? MeanAndVariance{loc + scale * standard.mean, scale * scale * standard.variance}
                         : MeanAndVariance();
    }
    static double mode(double /*df*/, double loc, double /*scale*/) { return loc; }
    static double centre(double /*df*/, double loc, double /*scale*/) { return loc; }
};

struct HalfStudentT {
    static constexpr auto name = "half_student_t";
    static constexpr auto help =
        "The size of a Student's t variate centred on 0: a heavy-tailed prior for a scale.";
    static inline const std::array arguments{df_argument(),
                                             Argument{"scale", range::positive, "The scale of the whole t."}};
    static constexpr Range support = range::non_negative;
    static constexpr Scaling scaling{.scale = "scale"};

    struct Kernel : TermOf<0, 1, 2> {
        template <class T> static T value(T x, T df, T scale) { return log_decay(df, x / scale) + log_two; }
    };
    using Terms = SumOf<Kernel, Peak<1>, MinusLog<2>>;

    static constexpr bool tails_on_lanes = true;
    template <class T> static T log_tail(Tail tail, T x, T df, T scale) {
        return log_folded_tail(tail, df, x / scale);
    }
    static double draw(Random& random, double df, double scale) {
        return scale * abs(draw_standard(random, df));
    }
    static double mean(double df, double scale) {
        return df > 1
                   ? 2 * scale * df / (df - 1) * once_for(df, [](double own) { return exp(log_peak(own)); })
                   : infinity;
    }
    static double variance(double df, double scale) {
        return df > 2 ? StudentT::variance(df, 0, scale) - square(mean(df, scale)) : infinity;
    }
    static double mode(double /*df*/, double /*scale*/) { return 0; }
};

/// log P(X <= z) of the standard Cauchy. Beyond 1 the smaller tail is atan(1 / |z|) / pi, with no
/// cancellation.
template <class T> T log_cauchy_cdf(const T& z) {
    if (abs(z) <= 1) {
        return log(0.5 + atan(z) / pi);
    }
    const double size = abs(value_of(z));
    const double angle = atan(1 / size);
    const T smaller = chain(log(angle) - log_pi, abs(z), -1 / ((size + 1 / size) * (size * angle)));
    return log_tail_from(Tail::lower, z < 0 ? Tail::lower : Tail::upper, smaller);
}

struct Cauchy {
    static constexpr auto name = "cauchy";
    static constexpr auto help = "The Cauchy distribution, whose tails are so heavy that it has no mean.";
    static inline const std::array arguments{
        loc_argument(), Argument{"scale", range::positive, "The distance from the centre to each quartile."}};
    static constexpr Range support = range::real;
    static constexpr Scaling scaling{.location = "loc", .scale = "scale"};

    struct Kernel : TermOf<0, 1, 2> {
        template <class T> static T value(T x, T loc, T scale) {
            return log_decay(T(1), (x - loc) / scale) - log_pi;
        }
    };
    using Terms = SumOf<Kernel, MinusLog<2>>;

    template <class T> static T log_tail(Tail tail, T x, T loc, T scale) {
        return log_cauchy_cdf(score_towards(tail, x, loc, scale));
    }
    static double draw(Random& random, double loc, double scale) {
        return loc + scale * std::tan(pi * (random.uniform() - 0.5));
    }
    static double mean(double /*loc*/, double /*scale*/) { return not_a_number; }
    static double variance(double /*loc*/, double /*scale*/) { return not_a_number; }
    static double mode(double loc, double /*scale*/) { return loc; }
    static double centre(double loc, double /*scale*/) { return loc; }
};

struct HalfCauchy {
    static constexpr auto name = "half_cauchy";
    static constexpr auto help =
        "The size of a Cauchy variate centred on 0: a very heavy-tailed prior for a scale.";
    static inline const std::array arguments{Argument{"scale", range::positive, "The median."}};
    static constexpr Range support = range::non_negative;
    static constexpr Scaling scaling{.scale = "scale"};

    struct Kernel : TermOf<0, 1> {
        template <class T> static T value(T x, T scale) {
            return log_decay(T(1), x / scale) + (log_two - log_pi);
        }
    };
    using Terms = SumOf<Kernel, MinusLog<1>>;

    template <class T> static T log_tail(Tail tail, T x, T scale) {
        const T z = x / scale;
        const Tail smaller = z < 1 ? Tail::lower : Tail::upper;
        return log_tail_from(tail, smaller, (z < 1 ? log(atan(z) / pi) : log_cauchy_cdf(-z)) + log_two);
    }
    static double draw(Random& random, double scale) { return abs(Cauchy::draw(random, 0, scale)); }
    static double mean(double /*scale*/) { return infinity; }
    static double variance(double /*scale*/) { return infinity; }
    static double mode(double /*scale*/) { return 0; }
};

} // namespace

CREDENCE_PLUGIN(plugin) {
    plugin.add(scalar_family<StudentT>());
    plugin.add(scalar_family<HalfStudentT>());
    plugin.add(scalar_family<Cauchy>());
    plugin.add(scalar_family<HalfCauchy>());
}

} // namespace credence::families
