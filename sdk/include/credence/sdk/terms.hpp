#pragma once

// Terms (see TermOf) and small formulas that many scalar families share.

#include <credence/sdk/scalar_family.hpp>

#include <array>

namespace credence {

/// Up to this count or shape, log-gammas that cancel lose no more than 1e-10. Beyond it a family's
/// `log_density` takes over from its terms, in saddle-point form.
inline constexpr double moderate = 32768;

template <std::size_t Input> struct Log : TermOf<Input> {
    template <class T> static T value(T x) { return log(x); }
};

template <std::size_t Input> struct MinusLog : TermOf<Input> {
    template <class T> static T value(T x) { return -log(x); }
};

template <std::size_t Input> struct MinusLogGamma : TermOf<Input> {
    static constexpr double limit = moderate;
    template <class T> static T value(T x) { return -log_gamma(x); }
};

struct MinusLogFactorial : TermOf<0> {
    static constexpr double limit = moderate;
    template <class T> static T value(T count) { return -log_gamma(count + 1); }
};

/// Of the value among as many trials as the first argument says.
struct LogChoose : TermOf<0, 1> {
    static constexpr double limit = moderate;
    template <class T> static T value(T count, T trials) {
        const auto all = value_of(trials);
        return log_gamma(all + 1) - log_gamma(count + 1) - log_gamma(all - count + 1);
    }
};

/// The log probabilities of counts, in saddle-point form: exact at any size, and at the ends of the ranges.
template <class T> T log_poisson(double count, const Positive<T>& rate) {
    return count == 0 ? -rate.value : log_gamma_kernel(count, rate) - log(count);
}
template <class T> T log_binomial(double successes, double trials, const Chance<T>& p) {
    if (trials == 0) {
        return 0;
    }
    if (successes == 0 || successes == trials) {
        return trials * (successes == 0 ? p.no.log : p.yes.log);
    }
    const double failures = trials - successes;
    return log_beta_kernel(successes, failures, p) + log(trials / successes / failures);
}

/// A tail of the distribution whose cumulative hazard at the point is `hazard`.
template <class T> T log_hazard_tail(Tail tail, const Positive<T>& hazard) {
    if (tail == Tail::upper) {
        return -hazard.value;
    }
    return select(hazard.value == infinity, T(0),
                  select(hazard.log < -40, hazard.log, log1mexp(-hazard.value)));
}

/// The standard score that turns either tail of a symmetric family into a lower one.
template <class T> CREDENCE_INLINE T score_towards(Tail tail, const T& x, const T& location, const T& scale) {
    return (tail == Tail::lower ? 1 : -1) * (x - location) / scale;
}

namespace detail {

/// Hidden from the optimiser: clang 14 keeps numbers in AVX-512's registers while it looks up a thread's
/// variable, and the first look-up overwrites them.
template <class Function> [[gnu::noinline]] std::array<double, 2>& last_call() {
    thread_local std::array<double, 2> last{not_a_number, not_a_number};
    std::array<double, 2>* address = &last;
    asm volatile("" : "+r"(address));
    return *address;
}

} // namespace detail

/// A costly function of an argument that the rows often share. Each thread remembers its last result.
template <class Function> double once_for(double argument, Function function) {
    static_assert(std::is_empty_v<Function>, "its type must tell the function, as that of a lambda does");
    std::array<double, 2>& last = detail::last_call<Function>();
    if (argument != last[0]) {
        last = {argument, function(argument)};
    }
    return last[1];
}

/// The mode of counts whose probability rises with each step to a count below `peak`. A peak that is whole
/// but for rounding is a tie.
inline double mode_below(double peak) {
    return std::fmax(0, std::ceil(peak - std::fmin(1e-13 * peak, 1e-6)) - 1);
}

/// From two gamma variates, or from their logs where a small shape may round one to 0.
inline double draw_beta(Random& random, double alpha, double beta) {
    if (alpha >= 1 && beta >= 1) {
        const double first = random.gamma(alpha);
        return 1 / (1 + random.gamma(beta) / first);
    }
    const double first = random.log_gamma(alpha);
    return inv_logit(first - random.log_gamma(beta));
}

inline Argument trials_argument() {
    return {.name = "n", .range = range::count, .help = "The number of trials.", .fixed = true};
}

} // namespace credence
