#pragma once

// exp and log1p for the tame inputs of a family's terms. On Lanes they are inlined and handle no special
// values, which spares a loop its calls and register spills. They are accurate to 4 units in the last place.
// With the functions of lanes.hpp in their place, a logistic regression makes 13% fewer gradients a second on
// AVX2.

#include <credence/sdk/dual.hpp>

namespace credence {
namespace detail {

using Words = std::uint64_t __attribute__((vector_size(sizeof(Lanes))));

CREDENCE_INLINE Words words_of(Lanes x) {
    return reinterpret_cast<Words>(x.pack);
}
CREDENCE_INLINE Lanes from_words(Words words) {
    return Lanes(reinterpret_cast<Lanes::Pack>(words));
}

/// first + second x + ..., with the terms in pairs to halve the chain of multiplications.
template <class... Rest>
CREDENCE_INLINE Lanes polynomial(Lanes x, double first, double second, Rest... rest) {
    if constexpr (sizeof...(rest) == 0) {
        return first + second * x;
    } else {
        return (first + second * x) + (x * x) * polynomial(x, rest...);
    }
}

} // namespace detail

/// For |x| <= 700.
template <class T> CREDENCE_INLINE T tame_exp(const T& x) {
    if constexpr (is_wide<T>) {
        // x = n log(2) + rest. Adding 1.5 * 2^52 rounds n into the low bits; n times the first part of log(2)
        // is exact.
        const Lanes rounded = value_of(x) * std::numbers::log2e + 0x1.8p52;
        const Lanes doublings = rounded - 0x1.8p52;
        const Lanes rest = value_of(x) - doublings * 0x1.62e42feep-1 - doublings * 0x1.a39ef35793c76p-33;
        const Lanes series = 1 + rest * detail::polynomial(rest, 1, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120,
                                                           1.0 / 720, 1.0 / 5040, 1.0 / 40320, 1.0 / 362880,
                                                           1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600);
        const Lanes result = detail::from_words(detail::words_of(series) + (detail::words_of(rounded) << 52));
        return chain(result, x, result);
    } else {
        return exp(x);
    }
}

/// For 0 <= x <= 1e300.
template <class T> CREDENCE_INLINE T tame_log1p(const T& x) {
    if constexpr (is_wide<T>) {
        // 1 + x = 2^n (1 + rest), and log(1 + rest) = 2 atanh(rest / (2 + rest)).
        const detail::Words exponent = detail::words_of((1 + value_of(x)) * std::numbers::sqrt2) >> 52;
        const Lanes shrink = detail::from_words((2046 - exponent) << 52);
        const Lanes doublings = detail::from_words(exponent | detail::words_of(0x1p52)) - (0x1p52 + 1023);
        const Lanes rest = value_of(x) * shrink + (shrink - 1);
        const Lanes inverse = 1 / ((2 + rest) * (1 + rest));
        const Lanes ratio = rest * (1 + rest) * inverse;
        const Lanes series = detail::polynomial(ratio * ratio, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11,
                                                2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21);
        return chain(doublings * std::numbers::ln2 + (rest - ratio * (rest - ratio * ratio * series)), x,
                     shrink * (2 + rest) * inverse);
    } else {
        return log1p(x);
    }
}

} // namespace credence
