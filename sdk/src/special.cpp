#include <credence/sdk/special.hpp>
#include <credence/sdk/tame_math.hpp>

namespace credence::detail {
namespace {

/// From here on, eight terms of Stirling's series reach double precision.
constexpr int stirling_start = 8;

/// The sum of B(2k) / (2k (2k - 1) x^(2k - 1)) (DLMF 5.11.1).
template <class T> CREDENCE_INLINE T stirling_series(const T& x) {
    const T inverse = 1 / x;
    const T step = square(inverse);
    T series = -3617.0 / 122400;
#pragma GCC unroll 7
    for (const double term :
         {1.0 / 156, -691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12}) {
        series = series * step + term;
    }
    return series * inverse;
}

template <class T> CREDENCE_INLINE T stirling_formula(const T& x) {
    return (x - 0.5) * log(x) - x + log_sqrt_two_pi;
}

using Number = Dual<Lanes, 1>;

/// By Gamma(x) = Gamma(x + 8) / (x (x + 1) ... (x + 7)) where x is small. The factors pair up from both ends.
CREDENCE_INLINE Number positive_log_gamma(const Number& x) {
    const Lanes::Mask small = x < stirling_start;
    const Number shifted = select(small, x + stirling_start, x);
    const Number ends = x * (x + 7);
    const Number product = select(small, ends * (ends + 6) * (ends + 10) * (ends + 12), 1);
    return stirling_formula(shifted) + stirling_series(shifted) - log(product);
}

/// Lanes with a number that is not positive and finite go one by one.
template <Sloped One, class Formula>
void on_lanes(std::span<double> values, double* slopes, Formula formula) {
    for (std::size_t start = 0; start < values.size(); start += Lanes::width) {
        const std::size_t count = Lanes::filled(start, values.size());
        const Lanes x = Lanes::load(&values[start], count, 1);
        if (any(!(x > 1e-300 && x < 1e300))) {
            one_by_one<One>(values.subspan(start, count), slopes + start);
            continue;
        }
        const Number result = formula(Number::input(x, 0));
        result.value.store(&values[start], count);
        result.partials[0].store(slopes + start, count);
    }
}

} // namespace

double log_gamma(double x, double* slope) {
    if (slope != nullptr) {
        *slope = digamma(x, nullptr);
    }
    int sign = 0;
    return lgamma_r(x, &sign);
}

double stirling_error(double x, double* slope) {
    const auto input = Dual<double, 1>::input(x, 0, slope != nullptr);
    const auto result =
        x < stirling_start ? credence::log_gamma(input) - stirling_formula(input) : stirling_series(input);
    if (slope != nullptr) {
        *slope = result.partials[0];
    }
    return result.value;
}

void log_gamma_many(std::span<double> values, double* slopes) {
    on_lanes<log_gamma>(values, slopes, [](const Number& x) { return positive_log_gamma(x); });
}

void stirling_error_many(std::span<double> values, double* slopes) {
    on_lanes<stirling_error>(values, slopes, [](const Number& x) {
        const Lanes::Mask small = x < stirling_start;
        const Number series = stirling_series(x);
        return any(small) ? select(small, positive_log_gamma(x) - stirling_formula(x), series) : series;
    });
}

double log_normal_cdf(double x, double* slope) {
    const double log_density = -0.5 * x * x - log_sqrt_two_pi;
    if (x < -20) {
        // Phi(x) = phi(x) / -x * (1 - 1/x^2 + 3/x^4 - ...) (DLMF 7.12.1)
        double series = 1;
        for (int odd = 21; odd > 0; odd -= 2) {
            series = 1 - odd / (x * x) * series;
        }
        if (slope != nullptr) {
            *slope = -x / series;
        }
        return log_density + log(series / -x);
    }
    const double smaller = normal_cdf(-abs(x));
    if (slope != nullptr) {
        *slope = exp(log_density) / (x < 0 ? smaller : 1 - smaller);
    }
    return x < 0 ? log(smaller) : log1p(-smaller);
}

void log_normal_cdf_many(std::span<double> values, double* slopes) {
    for (std::size_t start = 0; start < values.size(); start += Lanes::width) {
        const std::size_t count = Lanes::filled(start, values.size());
        const Lanes given = Lanes::load(&values[start], count, 0);
        // Past 39 both results are 0, and just before that the tail is subnormal.
        const Lanes::Mask certain = given > 39;
        const Lanes x = select(certain, 0, given);
        if (any(!(x >= -20 && x < 37))) {
            one_by_one<log_normal_cdf>(values.subspan(start, count), slopes + start);
            continue;
        }
        const Lanes smaller = normal_cdf(-abs(x));
        const Lanes chance = select(x < 0, smaller, 1 - smaller);
        const Lanes inverse = 1 / chance;
        const Lanes rounding = select(x < 0, 0, (1 - chance) - smaller);
        select(certain, 0, log(chance) + rounding * inverse).store(&values[start], count);
        select(certain, 0, tame_exp(-0.5 * x * x - log_sqrt_two_pi) * inverse).store(slopes + start, count);
    }
}

} // namespace credence::detail
