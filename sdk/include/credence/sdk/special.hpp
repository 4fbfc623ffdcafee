#pragma once

// Special functions. Each takes doubles, Lanes and dual numbers over either, and is safe on any thread.

#include <credence/range.hpp>
#include <credence/sdk/dual.hpp>

#include <span>

namespace credence {

inline constexpr double pi = std::numbers::pi;
inline constexpr double log_two = std::numbers::ln2;
inline constexpr double log_pi = 1.1447298858494001741;
inline constexpr double log_sqrt_two_pi = 0.91893853320467274178;

namespace detail {

/// A function of one number. It writes its derivative to `slope` unless that is null.
using Sloped = double(double x, double* slope);
/// The same for many numbers at once; `slopes` is never null.
using SlopedMany = void(std::span<double> values, double* slopes);

Sloped log_gamma, digamma, stirling_error, log_normal_cdf;
SlopedMany log_gamma_many, stirling_error_many, log_normal_cdf_many;

template <Sloped One> void one_by_one(std::span<double> values, double* slopes) {
    for (double& value : values) {
        value = One(value, slopes++);
    }
}

template <Sloped One, SlopedMany Many = one_by_one<One>, class T>
CREDENCE_INLINE Common<T> apply(const T& x) {
    if constexpr (is_wide<T>) {
        double values[Lanes::width];
        double slopes[Lanes::width];
        value_of(x).store(values);
        Many({values, Lanes::width}, slopes);
        return chain(Lanes::load(values), x, Lanes::load(slopes));
    } else {
        double slope = 0;
        const double value = One(value_of(x), varies(x) ? &slope : nullptr);
        return chain(value, Common<T>(x), slope);
    }
}

} // namespace detail

template <class T> CREDENCE_INLINE T square(const T& x) {
    return chain(value_of(x) * value_of(x), x, 2 * value_of(x));
}

/// 1 / (1 + exp(-x))
template <class T> CREDENCE_INLINE T inv_logit(const T& x) {
    const auto odds = exp(-abs(value_of(x)));
    const auto larger = 1 / (1 + odds);
    return chain(select(value_of(x) > 0, larger, odds * larger), x, odds * larger * larger);
}

/// log(p / (1 - p))
template <class T> CREDENCE_INLINE T logit(const T& p) {
    const auto share = value_of(p);
    const auto size = log1p(abs(2 * share - 1) / select(share < 0.5, share, 1 - share));
    return chain(select(share < 0.5, -size, size), p, 1 / (share * (1 - share)));
}

/// log(1 + exp(x))
template <class T> CREDENCE_INLINE T softplus(const T& x) {
    const auto positive = value_of(x) > 0;
    const auto odds = exp(-abs(value_of(x)));
    return chain(select(positive, value_of(x), 0) + log1p(odds), x, select(positive, 1, odds) / (1 + odds));
}

/// log(1 - exp(x)), for x <= 0 (Maechler 2012).
template <class T> CREDENCE_INLINE T log1mexp(const T& x) {
    const auto power = exp(value_of(x));
    const auto rest = 0 - expm1(value_of(x));
    if constexpr (is_wide<T>) {
        return chain(select(power > 0.5, log(rest), log1p(-power)), x, -power / rest);
    } else {
        return chain(power > 0.5 ? log(rest) : log1p(-power), x, -power / rest);
    }
}

/// log(exp(x) + exp(y))
template <class X, class Y, class T = Common<X, Y>> CREDENCE_INLINE T log_sum_exp(const X& x, const Y& y) {
    const auto first = T(x) > T(y);
    const T larger = select(first, T(x), T(y));
    const T smaller = select(first, T(y), T(x));
    return select(smaller == -infinity || smaller == infinity, larger, larger + softplus(smaller - larger));
}

/// x log(y), which is 0 at x = 0 whatever y is.
template <class X, class Y, class T = Common<X, Y>> CREDENCE_INLINE T xlogy(const X& x, const Y& y) {
    const auto factor = value_of(T(x));
    const auto logarithm = log(value_of(T(y)));
    return chain(select(factor == 0, 0, factor * logarithm), T(x), logarithm, T(y),
                 select(factor == 0, 0, factor / value_of(T(y))));
}

/// x log(1 + y), which is 0 at x = 0 whatever y is.
template <class X, class Y, class T = Common<X, Y>> CREDENCE_INLINE T xlog1py(const X& x, const Y& y) {
    const auto factor = value_of(T(x));
    const auto logarithm = log1p(value_of(T(y)));
    return chain(select(factor == 0, 0, factor * logarithm), T(x), logarithm, T(y),
                 select(factor == 0, 0, factor / (1 + value_of(T(y)))));
}

/// log |Gamma(x)|. Unlike std::lgamma, it writes to no global variable.
template <class T> CREDENCE_INLINE Common<T> log_gamma(const T& x) {
    return detail::apply<detail::log_gamma, detail::log_gamma_many>(x);
}
template <class T, std::size_t N> CREDENCE_INLINE Dual<T, N> lgamma(const Dual<T, N>& x) {
    return log_gamma(x);
}

template <class T> CREDENCE_INLINE Common<T> digamma(const T& x) {
    return detail::apply<detail::digamma>(x);
}

/// log Gamma(x) - ((x - 1/2) log(x) - x + log(2 pi) / 2), for x > 0. With it, the large parts of several
/// log-gammas can be cancelled on paper instead of in floating point.
template <class T> CREDENCE_INLINE Common<T> stirling_error(const T& x) {
    return detail::apply<detail::stirling_error, detail::stirling_error_many>(x);
}

/// log(Gamma(x + step) / (Gamma(x) x^step)), which tends to 0 as x grows, and stays exact.
template <class X, class Step, class T = Common<X, Step>>
CREDENCE_INLINE T log_gamma_ratio(const X& x, const Step& step) {
    const T end = T(x) + T(step);
    return (end - 0.5) * log1p(T(step) / T(x)) - T(step) + (stirling_error(end) - stirling_error(T(x)));
}

/// log(Gamma(a) Gamma(b) / Gamma(a + b)), exact when either is huge.
template <class A, class B, class T = Common<A, B>> CREDENCE_INLINE T log_beta(const A& a, const B& b) {
    const T larger = select(T(a) > T(b), T(a), T(b));
    const T smaller = select(T(a) > T(b), T(b), T(a));
    return log_gamma(smaller) - smaller * log(larger) - log_gamma_ratio(larger, smaller);
}

/// The standard normal distribution function.
template <class T> CREDENCE_INLINE T normal_cdf(const T& z) {
    return 0.5 * erfc(z * (-1 / std::numbers::sqrt2));
}

/// Its log, exact however far out z lies.
template <class T> CREDENCE_INLINE Common<T> log_normal_cdf(const T& z) {
    return detail::apply<detail::log_normal_cdf, detail::log_normal_cdf_many>(z);
}

} // namespace credence
