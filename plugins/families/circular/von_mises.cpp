#include <credence/sdk/circular.hpp>

#include <boost/math/quadrature/gauss.hpp>
#include <credence/sdk/terms.hpp>

namespace credence::families {
namespace {

/// log(I0(x) exp(-x)), by the power series up to 20 and the asymptotic one beyond (DLMF 10.25.2, 10.40.1).
template <class T> T log_scaled_bessel(const T& x) {
    const auto is_small = value_of(x) <= 20;
    const T small = select(is_small, x, T(20));
    const T large = select(is_small, T(20), x);
    T power_series = 1;
    for (int order = any(is_small) ? 36 : 0; order > 0; --order) {
        power_series = 1 + power_series * square(small) * (0.25 / (order * order));
    }
    const T inverse = 1 / large;
    T asymptotic = 1;
    for (int order = any(!is_small) ? 25 : 0; order > 0; --order) {
        asymptotic = 1 + asymptotic * inverse * (square(order - 0.5) / (2 * order));
    }
    return select(is_small, log(power_series) - small, log(asymptotic) - log(large) / 2 - log_sqrt_two_pi);
}

/// The arc from `distance` past the mean to the opposite direction, with the density taken as 1 at its start.
class Arc {
public:
    Arc(double distance, double concentration) : distance_(distance), concentration_(concentration) {
        // It is cut short where the density has fallen by exp(-40).
        const double rise = 20 / concentration;
        const double start = sin(distance / 2);
        const double end = sqrt(square(start) + rise);
        length_ = end < 1 ? 2 * std::asin(rise / (end * cos(distance / 2) + start * sqrt(1 - square(end))))
                          : pi - distance;
    }

    /// How far the cosine has fallen, `step` along the arc.
    [[nodiscard]] double fall(double step) const { return 2 * sin(step / 2) * sin(distance_ + step / 2); }

    /// Of the density times `factor(step)`.
    template <class Factor> [[nodiscard]] double integral(Factor factor) const {
        using Rule = boost::math::quadrature::gauss<double, 30>;
        const auto integrand = [&](double step) { return factor(step) * exp(-concentration_ * fall(step)); };
        return Rule::integrate(integrand, 0.0, length_ / 2) +
               Rule::integrate(integrand, length_ / 2, length_);
    }
    [[nodiscard]] double mass() const {
        return integral([](double /*step*/) { return 1.0; });
    }

private:
    double distance_;
    double concentration_;
    double length_;
};

struct VonMises {
    static constexpr auto name = "von_mises";
    static constexpr auto help =
        "An angle in radians, with a density in proportion to exp(concentration cos(x - mean)). An outcome "
        "may lie in any turn. A parameter has no edge, and is reported within pi of the mean.";
    static inline const std::array arguments{
        Argument{"mean", range::real, "The likeliest direction."},
        Argument{"concentration", range::non_negative,
                 "0 makes all directions alike. If it is large, the sd is 1 / sqrt(concentration)."}};
    static constexpr Range support = range::real;
    static constexpr auto middle = "mean";

    struct Kernel : TermOf<0, 1, 2> {
        template <class T> static T value(T x, T mean, T concentration) {
            return -2 * square(sin((x - mean) / 2)) * concentration;
        }
    };
    struct Normalizer : TermOf<2> {
        template <class T> static T value(T concentration) {
            return -2 * log_sqrt_two_pi - log_scaled_bessel(concentration);
        }
    };
    using Terms = SumOf<Kernel, Normalizer>;

    template <class T> static T log_tail(Tail tail, T x, T mean, T concentration) {
        const Tail outer = x < mean ? Tail::lower : Tail::upper;
        const T distance = x < mean ? mean - x : x - mean;
        if (distance >= pi) {
            return tail == outer ? -infinity : 0;
        }
        const Arc arc(value_of(distance), value_of(concentration));
        const double mass = arc.mass();
        const double fall =
            varies(concentration) ? arc.integral([&](double step) { return arc.fall(step); }) / mass : 0;
        const T at_start = Kernel::value(T(value_of(distance)), T(0), concentration);
        return log_tail_from(tail, outer,
                             at_start + Normalizer::value(concentration) +
                                 chain(log(mass), distance, -1 / mass, concentration, -fall));
    }

    /// By rejection from a uniform or, since sin(x / 2) >= x / pi, a normal. Nearly half are kept, or more.
    static double draw(Random& random, double mean, double concentration) {
        const bool wide = concentration < 1;
        for (;;) {
            const double score = wide ? 0 : random.normal();
            const double offset = pi * (wide ? 2 * random.uniform() - 1 : score / (2 * sqrt(concentration)));
            if (abs(offset) < pi &&
                -random.exponential() < Kernel::value(offset, 0.0, concentration) + square(score) / 2) {
                return mean + offset;
            }
        }
    }
    static double mean(double mean, double /*concentration*/) { return mean; }
    static double variance(double /*mean*/, double concentration) {
        return once_for(concentration, [](double own) {
            const Arc arc(0, own);
            return arc.integral([](double step) { return square(step); }) / arc.mass();
        });
    }
    static double mode(double mean, double /*concentration*/) { return mean; }
};

} // namespace

CREDENCE_PLUGIN(plugin) {
    plugin.add(circular_family<VonMises>());
}

} // namespace credence::families
