// The incomplete gamma and beta functions. A continued fraction gives the tail on the point's side of the
// centre, and dual numbers carry the derivatives by the shapes through it. Near the centre of huge shapes,
// where fractions converge slowly, a normal approximation takes over.

#include <credence/sdk/tails.hpp>

namespace credence::detail {
namespace {

using ByShapes = Dual<double, 2>;

struct Level {
    ByShapes numerator;
    ByShapes denominator;
};

/// head + n(1) / (d(1) + n(2) / (d(2) + ...)) by Steed's method, whose increments shrink without rounding
/// noise. At a whole shape the value stops changing before its derivatives do.
template <class Levels> ByShapes continued_fraction(ByShapes head, Levels levels) {
    constexpr double tolerance = 1e-17;
    constexpr int most_levels = 100'000;
    const Level first = levels(1);
    ByShapes ratio = 1 / first.denominator;
    ByShapes increment = first.numerator * ratio;
    for (int depth = 2; depth < most_levels; ++depth) {
        head += increment;
        const auto settled = [&](std::size_t shape) {
            return !(abs(increment.partials[shape]) > tolerance * abs(head.partials[shape]));
        };
        if (!(abs(increment.value) > tolerance * abs(head.value)) && settled(0) && settled(1)) {
            return head;
        }
        const Level level = levels(depth);
        const ByShapes carried = level.numerator * ratio;
        ratio = 1 / (level.denominator + carried);
        increment *= -carried * ratio;
    }
    return not_a_number;
}

/// The tail `known` is kernel / fraction.
ShapeSlopes from_fraction(Tail wanted, Tail known, const ShapeSlopes& kernel, const ByShapes& fraction) {
    const ShapeSlopes direct{kernel.value - log(fraction.value),
                             kernel.by_first - fraction.partials[0] / fraction.value,
                             kernel.by_second - fraction.partials[1] / fraction.value,
                             known == Tail::lower ? fraction.value : -fraction.value};
    if (wanted == known) {
        return direct;
    }
    const auto other = log1mexp(Dual<double, 1>::input(std::fmin(direct.value, 0), 0));
    const double slope = other.partials[0];
    return {other.value, slope * direct.by_first, slope * direct.by_second, slope * direct.by_point};
}

ShapeSlopes at_end(Tail wanted, Tail empty) {
    return {.value = wanted == empty ? -infinity : 0};
}

/// The approximation's error is about variance^-1.5 / 1000.
bool nearly_normal(double distance, double variance) {
    return variance > 1e6 && distance * distance < 25 * variance;
}

/// (2 (x - log(1 + x)) / x^2 - 1) / x, for |x| < 0.005.
ByShapes bend(const ByShapes& x) {
    ByShapes series = 0;
    for (int power = 6; power >= 0; --power) {
        series = -2.0 / (power + 3) - x * series;
    }
    return series;
}

/// Phi(w) + phi(w) (1/w - 1/score) (Lugannani and Rice 1980), where w = score * sqrt(1 + score * skew) is the
/// signed root of twice the deviance.
ShapeSlopes from_normal(Tail tail, const ShapeSlopes& kernel, const ByShapes& score, const ByShapes& skew) {
    const double sign = tail == Tail::lower ? 1 : -1;
    const ByShapes stretch = sqrt(1 + score * skew);
    const ByShapes root = sign * score * stretch;
    const ByShapes leading = credence::log_normal_cdf(root);
    const ByShapes hazard = exp(-0.5 * square(root) - log_sqrt_two_pi - leading);
    const ByShapes result = leading + log1p(-sign * hazard * skew / (stretch * (1 + stretch)));
    return {result.value, result.partials[0], result.partials[1], sign * exp(kernel.value - result.value)};
}

/// DiDonato and Morris 1992, "Significant digit computation of the incomplete beta function ratios". It uses
/// a (1 - x) - b x as given, so nothing cancels when one shape is huge.
ByShapes beta_fraction(const ByShapes& a, const ByShapes& b, double x, const ByShapes& shortfall) {
    return continued_fraction(a / (a + 1) * (shortfall + 1), [&](double depth) {
        const ByShapes inverse = 1 / (a + (2 * depth - 1));
        const ByShapes part = depth * x * (b - depth) * inverse;
        return Level{(a + (depth - 1)) * inverse * part * ((a + b + (depth - 1)) * x),
                     depth + part + (a + depth) / (a + (2 * depth + 1)) * (shortfall + 1 + depth * (2 - x))};
    });
}

/// The limit of beta_fraction as b grows with b x fixed.
ByShapes lower_gamma_fraction(const ByShapes& a, double x) {
    return continued_fraction(a / (a + 1) * (a - x + 1), [&](double depth) {
        const ByShapes inverse = 1 / (a + (2 * depth - 1));
        const ByShapes part = depth * x * inverse;
        return Level{(a + (depth - 1)) * inverse * part * x,
                     depth + part + (a + depth) / (a + (2 * depth + 1)) * (a - x + (1 + 2 * depth))};
    });
}

/// Legendre's fraction.
ByShapes upper_gamma_fraction(const ByShapes& a, double x) {
    return continued_fraction(x - a + 1, [&](double depth) {
        return Level{depth * (a - depth), x - a + (1 + 2 * depth)};
    });
}

} // namespace

ShapeSlopes log_gamma_tail(Tail tail, double shape, Positive<double> x, bool by_shape) {
    if (x.log == -infinity || x.value == infinity) {
        return at_end(tail, x.value == infinity ? Tail::upper : Tail::lower);
    }
    const ShapeSlopes kernel = log_gamma_kernel(shape, x, by_shape);
    const ByShapes a = ByShapes::input(shape, 0, by_shape);
    if (nearly_normal(x.value - shape, shape)) {
        return from_normal(tail, kernel, (x.value - a) / sqrt(a), bend((x.value - a) / a) / sqrt(a));
    }
    if (x.value - shape < 1) {
        return from_fraction(tail, Tail::lower, kernel, lower_gamma_fraction(a, x.value));
    }
    return from_fraction(tail, Tail::upper, kernel, upper_gamma_fraction(a, x.value));
}

ShapeSlopes log_beta_tail(Tail tail, double first, double second, const Chance<double>& x, bool by_shapes) {
    if (x.yes.log == -infinity || x.no.log == -infinity) {
        return at_end(tail, x.no.log == -infinity ? Tail::upper : Tail::lower);
    }
    const ShapeSlopes kernel = log_beta_kernel(first, second, x, by_shapes);
    const ByShapes a = ByShapes::input(first, 0, by_shapes);
    const ByShapes b = ByShapes::input(second, 1, by_shapes);
    const ByShapes shortfall = a * x.no.value - b * x.yes.value;
    if (nearly_normal(shortfall.value, first / (first + second) * second)) {
        const ByShapes spread = sqrt(a / (a + b) * b);
        const ByShapes skew = spread / (a + b) * (bend(-shortfall / a) * b / a - bend(shortfall / b) * a / b);
        return from_normal(tail, kernel, -shortfall / spread, skew);
    }
    // The same as x < (a + 1) / (a + b + 2).
    if (shortfall.value > (first - second) / (first + second + 2)) {
        return from_fraction(tail, Tail::lower, kernel, beta_fraction(a, b, x.yes.value, shortfall));
    }
    return from_fraction(tail, Tail::upper, kernel, beta_fraction(b, a, x.no.value, -shortfall));
}

} // namespace credence::detail
