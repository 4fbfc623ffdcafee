#pragma once

// The gamma and beta integrals and their integrands, in log space, for doubles and Dual<double, N>, and the
// integrals on Lanes too. They stay exact at huge shapes and far out in the tails, and have derivatives by
// every argument.

#include <credence/sdk/special.hpp>

#include <array>

namespace credence {

/// P(X <= x), or P(X > x).
enum class Tail { lower, upper };

constexpr Tail opposite(Tail tail) {
    return tail == Tail::lower ? Tail::upper : Tail::lower;
}

/// The log probability of the tail `wanted`, from that of the tail `known`.
template <class T> CREDENCE_INLINE T log_tail_from(Tail wanted, Tail known, const T& log_probability) {
    return wanted == known ? log_probability : log1mexp(log_probability);
}

/// A number from 0 up, with its log, which outlasts the number's underflow and overflow.
template <class T> struct Positive {
    T value;
    T log;

    CREDENCE_INLINE static Positive of(const T& number) { return {number, credence::log(number)}; }
    CREDENCE_INLINE static Positive of_log(const T& logarithm) { return {exp(logarithm), logarithm}; }
    [[nodiscard]] Positive<double> plain() const { return {value_of(value), value_of(log)}; }
};

/// A probability and its complement, each at full precision.
template <class T> struct Chance {
    Positive<T> yes;
    Positive<T> no;

    CREDENCE_INLINE static Chance of(const T& p) { return {Positive<T>::of(p), {1 - p, log1p(-p)}}; }
    CREDENCE_INLINE static Chance of_logit(const T& x) {
        return {{inv_logit(x), -softplus(-x)}, {inv_logit(-x), -softplus(x)}};
    }
    /// Odds of `first` to `second`.
    static Chance of_odds(const Positive<T>& first, const Positive<T>& second) {
        Chance result = of_logit(first.log - second.log);
        // The quotients are more exact than a difference of logs.
        const auto total = value_of(first.value) + value_of(second.value);
        const auto exact = total < infinity && total > 0;
        result.yes.value += select(exact, value_of(first.value) / total - value_of(result.yes.value), 0);
        result.no.value += select(exact, value_of(second.value) / total - value_of(result.no.value), 0);
        return result;
    }
    [[nodiscard]] Chance flipped() const { return {no, yes}; }
    [[nodiscard]] Chance<double> plain() const { return {yes.plain(), no.plain()}; }
};

namespace detail {

/// A value with its derivatives by one or two shapes, and by the log (gamma) or logit (beta) of the point.
struct ShapeSlopes {
    double value = 0;
    double by_first = 0;
    double by_second = 0;
    double by_point = 0;
};

ShapeSlopes log_gamma_kernel(double shape, Positive<double> x, bool by_shape);
ShapeSlopes log_beta_kernel(double first, double second, const Chance<double>& x, bool by_shapes);
ShapeSlopes log_gamma_tail(Tail tail, double shape, Positive<double> x, bool by_shape);
ShapeSlopes log_beta_tail(Tail tail, double first, double second, const Chance<double>& x, bool by_shapes);

/// At the end of its range the point's own slope is infinite, and nothing depends on it.
template <class T>
T chain_shapes(const ShapeSlopes& slopes, const T& first, const T& second, const T& point) {
    return chain(slopes.value, first, slopes.by_first, second, slopes.by_second,
                 slopes.by_point == 0 ? T(0) : point, slopes.by_point);
}

/// Rows of an integral, as many as the widest Lanes hold. The gamma integral reads `first` and `yes`.
struct TailRows {
    using Column = std::array<double, 8>;
    std::size_t count;
    bool by_shapes;
    Column first, second, yes, log_yes, no, log_no;
    Column value, by_first, by_second, by_point;
};
void log_gamma_tails(Tail tail, TailRows& rows);
void log_beta_tails(Tail tail, TailRows& rows);

template <class T>
CREDENCE_INLINE T tail_on_lanes(void (*integral)(Tail, TailRows&), Tail tail, const T& first, const T& second,
                                const Chance<T>& x) {
    TailRows rows;
    rows.count = Lanes::width;
    rows.by_shapes = varies(first) || varies(second);
    value_of(first).store(rows.first.data());
    value_of(second).store(rows.second.data());
    value_of(x.yes.value).store(rows.yes.data());
    value_of(x.yes.log).store(rows.log_yes.data());
    value_of(x.no.value).store(rows.no.data());
    value_of(x.no.log).store(rows.log_no.data());
    integral(tail, rows);
    const Lanes by_point = Lanes::load(rows.by_point.data());
    return chain(Lanes::load(rows.value.data()), first, Lanes::load(rows.by_first.data()), second,
                 Lanes::load(rows.by_second.data()), select(by_point == 0, T(0), x.yes.log - x.no.log),
                 by_point);
}

} // namespace detail

/// log(x^shape exp(-x) / Gamma(shape))
template <class T> T log_gamma_kernel(const std::type_identity_t<T>& shape, const Positive<T>& x) {
    return detail::chain_shapes(detail::log_gamma_kernel(value_of(shape), x.plain(), varies(shape)), shape,
                                T(0), x.log);
}

/// log(x^first (1 - x)^second / B(first, second))
template <class T>
T log_beta_kernel(const std::type_identity_t<T>& first, const std::type_identity_t<T>& second,
                  const Chance<T>& x) {
    return detail::chain_shapes(detail::log_beta_kernel(value_of(first), value_of(second), x.plain(),
                                                        varies(first) || varies(second)),
                                first, second, x.yes.log - x.no.log);
}

/// The log of the regularised incomplete gamma function: P(shape, x) below, Q(shape, x) above.
template <class T> T log_gamma_tail(Tail tail, const std::type_identity_t<T>& shape, const Positive<T>& x) {
    if constexpr (is_wide<T>) {
        return detail::tail_on_lanes(detail::log_gamma_tails, tail, shape, T(0), {x, {1, 0}});
    } else {
        return detail::chain_shapes(detail::log_gamma_tail(tail, value_of(shape), x.plain(), varies(shape)),
                                    shape, T(0), x.log);
    }
}

/// The log of the regularised incomplete beta function I_x(first, second), or of its complement.
template <class T>
T log_beta_tail(Tail tail, const std::type_identity_t<T>& first, const std::type_identity_t<T>& second,
                const Chance<T>& x) {
    if constexpr (is_wide<T>) {
        return detail::tail_on_lanes(detail::log_beta_tails, tail, first, second, x);
    } else {
        return detail::chain_shapes(detail::log_beta_tail(tail, value_of(first), value_of(second), x.plain(),
                                                          varies(first) || varies(second)),
                                    first, second, x.yes.log - x.no.log);
    }
}

} // namespace credence
