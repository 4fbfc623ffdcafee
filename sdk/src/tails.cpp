// The incomplete gamma and beta functions. A continued fraction gives the tail on the point's side of the
// centre, and dual numbers carry the derivatives by the shapes through it. Near the centre of huge shapes,
// where fractions converge slowly, a normal approximation takes over.

#include <credence/sdk/tails.hpp>

namespace credence::detail {
namespace {

using ByShapes = Dual<double, 2>;

using Wide = Dual<Lanes, 2>;

template <class T> struct Level {
    T numerator;
    T denominator;
};

/// head + n(1) / (d(1) + n(2) / (d(2) + ...)) by Steed's method, whose increments shrink without rounding
/// noise. At a whole shape the value stops changing before its derivatives do.
template <class T, class Levels> T continued_fraction(T head, Levels levels) {
    constexpr double tolerance = 1e-17;
    constexpr int most_levels = 100'000;
    const Level<T> first = levels(1);
    T ratio = 1 / first.denominator;
    T increment = first.numerator * ratio;
    for (int depth = 2; depth < most_levels; ++depth) {
        head += increment;
        const auto moves = [&](std::size_t shape) {
            return abs(increment.partials[shape]) > tolerance * abs(head.partials[shape]);
        };
        const auto unsettled = abs(increment.value) > tolerance * abs(head.value) || moves(0) || moves(1);
        if (!any(unsettled)) {
            return head;
        }
        const Level<T> level = levels(depth);
        const T carried = level.numerator * ratio;
        ratio = 1 / (level.denominator + carried);
        increment = select(unsettled, increment * (-carried * ratio), T(0));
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
template <class T, class X> T beta_fraction(const T& a, const T& b, X x, const T& shortfall) {
    return continued_fraction(a / (a + 1) * (shortfall + 1), [&](double depth) {
        const T inverse = 1 / (a + (2 * depth - 1));
        const T part = depth * x * (b - depth) * inverse;
        return Level<T>{(a + (depth - 1)) * inverse * part * ((a + b + (depth - 1)) * x),
                        depth + part +
                            (a + depth) / (a + (2 * depth + 1)) * (shortfall + 1 + depth * (2 - x))};
    });
}

/// The limit of beta_fraction as b grows with b x fixed.
template <class T, class X> T lower_gamma_fraction(const T& a, X x) {
    return continued_fraction(a / (a + 1) * (a - x + 1), [&](double depth) {
        const T inverse = 1 / (a + (2 * depth - 1));
        const T part = depth * x * inverse;
        return Level<T>{(a + (depth - 1)) * inverse * part * x,
                        depth + part + (a + depth) / (a + (2 * depth + 1)) * (a - x + (1 + 2 * depth))};
    });
}

/// Legendre's fraction.
template <class T, class X> T upper_gamma_fraction(const T& a, X x) {
    return continued_fraction(x - a + 1, [&](double depth) {
        return Level<T>{depth * (a - depth), x - a + (1 + 2 * depth)};
    });
}

/// Up to this shape, the plain form of an integrand keeps 12 digits.
constexpr double largest_plain_shape = 200;

/// Some of the rows, with their shapes as the inputs.
struct TailPack {
    TailPack(const TailRows& rows, std::size_t from)
        : start(from), count(Lanes::filled(from, rows.count)),
          a(Wide::input(read(rows.first), 0, rows.by_shapes)),
          b(Wide::input(read(rows.second), 1, rows.by_shapes)) {}

    [[nodiscard]] Lanes read(const TailRows::Column& column) const {
        return Lanes::load(&column[start], count, column[start]);
    }

    /// As from_fraction, where `low` says which tail is known.
    void finish(Tail wanted, Lanes::Mask low, const Wide& kernel, const Wide& fraction,
                TailRows& rows) const {
        const Wide direct = kernel - log(fraction);
        const Lanes::Mask flipped = wanted == Tail::lower ? !low : low;
        const auto own = Dual<Lanes, 1>::input(select(flipped && direct.value > 0, 0, direct.value), 0);
        const auto result = any(flipped) ? select(flipped, log1mexp(own), own) : own;
        const Lanes slope = result.partials[0];
        result.value.store(&rows.value[start], count);
        (slope * direct.partials[0]).store(&rows.by_first[start], count);
        (slope * direct.partials[1]).store(&rows.by_second[start], count);
        (slope * select(low, fraction.value, -fraction.value)).store(&rows.by_point[start], count);
    }

    template <class Integral> void one_by_one(TailRows& rows, Integral integral) const {
        for (std::size_t row = start; row < start + count; ++row) {
            const ShapeSlopes found = integral(
                rows.first[row], rows.second[row],
                Chance<double>{{rows.yes[row], rows.log_yes[row]}, {rows.no[row], rows.log_no[row]}});
            rows.value[row] = found.value;
            rows.by_first[row] = found.by_first;
            rows.by_second[row] = found.by_second;
            rows.by_point[row] = found.by_point;
        }
    }

    std::size_t start;
    std::size_t count;
    Wide a;
    Wide b;
};

Lanes::Mask is_plain(const Wide& shape, Lanes log_point) {
    return shape > 1 / largest_plain_shape && shape < largest_plain_shape && abs(log_point) < 100;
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

void log_gamma_tails(Tail tail, TailRows& rows) {
    for (std::size_t start = 0; start < rows.count; start += Lanes::width) {
        const TailPack pack(rows, start);
        const Wide& a = pack.a;
        const Lanes x = pack.read(rows.yes);
        const Lanes log_x = pack.read(rows.log_yes);
        if (any(!is_plain(a, log_x))) {
            pack.one_by_one(rows, [&](double shape, double, const Chance<double>& at) {
                return log_gamma_tail(tail, shape, at.yes, rows.by_shapes);
            });
            continue;
        }
        const Lanes::Mask low = x - a.value < 1;
        const Wide fraction = select(low, lower_gamma_fraction(a, select(low, x, 0)),
                                     upper_gamma_fraction(a, select(low, 1e30, x)));
        pack.finish(tail, low, a * log_x - x - credence::log_gamma(a), fraction, rows);
    }
}

void log_beta_tails(Tail tail, TailRows& rows) {
    for (std::size_t start = 0; start < rows.count; start += Lanes::width) {
        const TailPack pack(rows, start);
        const auto& [from, count, a, b] = pack;
        const Chance<Lanes> x{{pack.read(rows.yes), pack.read(rows.log_yes)},
                              {pack.read(rows.no), pack.read(rows.log_no)}};
        if (any(!(is_plain(a, x.yes.log) && is_plain(b, x.no.log)))) {
            pack.one_by_one(rows, [&](double first, double second, const Chance<double>& at) {
                return log_beta_tail(tail, first, second, at, rows.by_shapes);
            });
            continue;
        }
        const Wide shortfall = a * x.no.value - b * x.yes.value;
        const Lanes::Mask low = shortfall.value > (a.value - b.value) / (a.value + b.value + 2);
        const Wide log_beta = credence::log_gamma(a) + credence::log_gamma(b) - credence::log_gamma(a + b);
        pack.finish(tail, low, a * x.yes.log + b * x.no.log - log_beta,
                    beta_fraction(select(low, a, b), select(low, b, a), select(low, x.yes.value, x.no.value),
                                  select(low, shortfall, -shortfall)),
                    rows);
    }
}

} // namespace credence::detail
