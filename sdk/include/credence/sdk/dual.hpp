#pragma once

// Dual numbers: a value that carries its derivatives by N inputs, so that a formula written once, for any
// number type T, also yields its gradient. Each operation applies the chain rule:
//
//     using Number = Dual<double, 2>;
//     const Number x = Number::input(3, 0), y = Number::input(4, 1);
//     const Number length = sqrt(x * x + y * y);    // value 5, partials {0.6, 0.8}
//
// Comparisons look at the value alone, so a formula over Dual<double, N> may use `if`.

#include <credence/sdk/lanes.hpp>

#include <numbers>
#include <type_traits>
#include <utility>

namespace credence {

/// T is double or Lanes.
template <class T, std::size_t N> struct Dual {
    T value{};
    T partials[N]{};
    /// Bit i is set if the value depends on input i. The other partials are zero and are never multiplied:
    /// the compiler drops their work, and an infinite slope by one input leaves the others alone.
    unsigned active = 0;

    Dual() = default;
    template <class Constant>
    requires std::is_convertible_v<Constant, T> CREDENCE_INLINE Dual(Constant constant) : value(constant) {}

    /// The input numbered `index`, or a constant if its derivative is not `wanted`.
    CREDENCE_INLINE static Dual input(T number, std::size_t index, bool wanted = true) {
        Dual result(number);
        result.partials[index] = wanted ? 1 : 0;
        result.active = static_cast<unsigned>(wanted) << index;
        return result;
    }

    /// Records that the value changes with `operand` at the rate `slope`.
    CREDENCE_INLINE void depend_on(const Dual& operand, T slope) {
        add_partials(operand, slope, std::make_index_sequence<N>());
        active |= operand.active;
    }

    CREDENCE_INLINE friend Dual operator-(const Dual& x) { return chain(-x.value, x, -1); }
    CREDENCE_INLINE friend Dual operator+(const Dual& x, const Dual& y) {
        return chain(x.value + y.value, x, 1, y, 1);
    }
    CREDENCE_INLINE friend Dual operator-(const Dual& x, const Dual& y) {
        return chain(x.value - y.value, x, 1, y, -1);
    }
    CREDENCE_INLINE friend Dual operator*(const Dual& x, const Dual& y) {
        return chain(x.value * y.value, x, y.value, y, x.value);
    }
    CREDENCE_INLINE friend Dual operator/(const Dual& x, const Dual& y) {
        const T inverse = 1 / y.value;
        // Vector division is slow, so Lanes give up half a unit in the last place to do it once.
        const T quotient = std::is_same_v<T, Lanes> ? x.value * inverse : x.value / y.value;
        return chain(quotient, x, inverse, y, -quotient * inverse);
    }
    CREDENCE_INLINE Dual& operator+=(const Dual& other) { return *this = *this + other; }
    CREDENCE_INLINE Dual& operator-=(const Dual& other) { return *this = *this - other; }
    CREDENCE_INLINE Dual& operator*=(const Dual& other) { return *this = *this * other; }
    CREDENCE_INLINE Dual& operator/=(const Dual& other) { return *this = *this / other; }

    using Condition = decltype(T{} < T{});
    CREDENCE_INLINE friend Condition operator<(const Dual& x, const Dual& y) { return x.value < y.value; }
    CREDENCE_INLINE friend Condition operator<=(const Dual& x, const Dual& y) { return x.value <= y.value; }
    CREDENCE_INLINE friend Condition operator>(const Dual& x, const Dual& y) { return x.value > y.value; }
    CREDENCE_INLINE friend Condition operator>=(const Dual& x, const Dual& y) { return x.value >= y.value; }
    CREDENCE_INLINE friend Condition operator==(const Dual& x, const Dual& y) { return x.value == y.value; }
    CREDENCE_INLINE friend Condition operator!=(const Dual& x, const Dual& y) { return x.value != y.value; }

    /// The side not taken is ignored, even if it is NaN.
    CREDENCE_INLINE friend Dual select(Condition condition, const Dual& yes, const Dual& no) {
        Dual result(credence::select(condition, yes.value, no.value));
        result.select_partials(condition, yes, no, std::make_index_sequence<N>());
        result.active = yes.active | no.active;
        return result;
    }

private:
    template <std::size_t Index> CREDENCE_INLINE void add_partial(const Dual& operand, T slope) {
        if ((operand.active >> Index & 1U) != 0) {
            const T amount = slope * operand.partials[Index];
            partials[Index] = (active >> Index & 1U) != 0 ? partials[Index] + amount : amount;
        }
    }
    template <std::size_t... Index>
    CREDENCE_INLINE void add_partials(const Dual& operand, T slope, std::index_sequence<Index...>) {
        (add_partial<Index>(operand, slope), ...);
    }
    template <std::size_t... Index>
    CREDENCE_INLINE void select_partials(Condition condition, const Dual& yes, const Dual& no,
                                         std::index_sequence<Index...>) {
        ((partials[Index] = credence::select(condition, yes.partials[Index], no.partials[Index])), ...);
    }
};

/// A number without its derivatives.
template <class T, std::size_t N> CREDENCE_INLINE T value_of(const Dual<T, N>& x) {
    return x.value;
}
CREDENCE_INLINE double value_of(double x) {
    return x;
}
CREDENCE_INLINE Lanes value_of(Lanes x) {
    return x;
}

/// Whether numbers of this type are packs, on which code can't branch.
template <class T> constexpr bool is_wide = std::is_same_v<decltype(value_of(std::declval<T>())), Lanes>;

/// Whether a number carries derivatives, so that costly slopes can be skipped where it doesn't.
template <class T> CREDENCE_INLINE bool varies([[maybe_unused]] const T& x) {
    if constexpr (requires { x.active; }) {
        return x.active != 0;
    } else {
        return false;
    }
}

namespace detail {
template <class T, class Slope, class... Rest>
CREDENCE_INLINE void depend_on(T& result, const T& operand, const Slope& slope, const Rest&... rest) {
    result.depend_on(operand, slope);
    if constexpr (sizeof...(rest) > 0) {
        depend_on(result, rest...);
    }
}
} // namespace detail

/// Hand-written derivatives: `chain(value, x, slope_by_x, y, slope_by_y, ...)` has the type of the operands.
/// The value and the slopes are plain numbers, worked out from `value_of(x)` and so on.
template <class Value, class T, class... Rest>
CREDENCE_INLINE T chain(const Value& value, [[maybe_unused]] const T& operand,
                        [[maybe_unused]] const Rest&... rest) {
    T result(value);
    if constexpr (requires { result.active; }) {
        detail::depend_on(result, operand, rest...);
    }
    return result;
}

template <class T, std::size_t N> CREDENCE_INLINE Dual<T, N> exp(const Dual<T, N>& x) {
    const T result = exp(x.value);
    return chain(result, x, result);
}
template <class T, std::size_t N> CREDENCE_INLINE Dual<T, N> expm1(const Dual<T, N>& x) {
    return chain(expm1(x.value), x, exp(x.value));
}
template <class T, std::size_t N> CREDENCE_INLINE Dual<T, N> log(const Dual<T, N>& x) {
    return chain(log(x.value), x, 1 / x.value);
}
template <class T, std::size_t N> CREDENCE_INLINE Dual<T, N> log1p(const Dual<T, N>& x) {
    return chain(log1p(x.value), x, 1 / (1 + x.value));
}
template <class T, std::size_t N> CREDENCE_INLINE Dual<T, N> log10(const Dual<T, N>& x) {
    return chain(log10(x.value), x, std::numbers::log10e / x.value);
}
template <class T, std::size_t N> CREDENCE_INLINE Dual<T, N> sqrt(const Dual<T, N>& x) {
    const T result = sqrt(x.value);
    return chain(result, x, 0.5 / result);
}
/// The slope at 0 is 0.
template <class T, std::size_t N> CREDENCE_INLINE Dual<T, N> abs(const Dual<T, N>& x) {
    return chain(abs(x.value), x, select(x.value > 0, T(1), select(x.value < 0, T(-1), T(0))));
}
template <class T, std::size_t N> CREDENCE_INLINE Dual<T, N> sin(const Dual<T, N>& x) {
    return chain(sin(x.value), x, cos(x.value));
}
template <class T, std::size_t N> CREDENCE_INLINE Dual<T, N> cos(const Dual<T, N>& x) {
    return chain(cos(x.value), x, -sin(x.value));
}
template <class T, std::size_t N> CREDENCE_INLINE Dual<T, N> tanh(const Dual<T, N>& x) {
    const T decay = exp(-2 * abs(x.value));
    return chain(tanh(x.value), x, 4 * decay / ((1 + decay) * (1 + decay)));
}
template <class T, std::size_t N> CREDENCE_INLINE Dual<T, N> atan(const Dual<T, N>& x) {
    return chain(atan(x.value), x, 1 / (1 + x.value * x.value));
}
template <class T, std::size_t N> CREDENCE_INLINE Dual<T, N> erf(const Dual<T, N>& x) {
    return chain(erf(x.value), x, 2 * std::numbers::inv_sqrtpi * exp(-x.value * x.value));
}
template <class T, std::size_t N> CREDENCE_INLINE Dual<T, N> erfc(const Dual<T, N>& x) {
    return chain(erfc(x.value), x, -2 * std::numbers::inv_sqrtpi * exp(-x.value * x.value));
}

/// The type of an operation on numbers of mixed types, such as a Dual and a constant.
template <class... Numbers> using Common = decltype((std::declval<Numbers>() + ... + 0.0));

using std::pow;
CREDENCE_INLINE Lanes pow(Lanes base, Lanes exponent) {
    std::size_t lane = 0;
    return each_lane(base, [&](double value) { return std::pow(value, exponent[lane++]); });
}
template <class Base, class Exponent, class T = Common<Base, Exponent>>
requires requires(T result) {
    result.active;
}
CREDENCE_INLINE T pow(const Base& base, const Exponent& exponent) {
    const auto x = T(base).value;
    const auto power = T(exponent).value;
    const auto result = pow(x, power);
    return chain(result, T(base), select(power == 0, 0, power * pow(x, power - 1)), T(exponent),
                 select(result == 0, 0, result * log(x)));
}

} // namespace credence
