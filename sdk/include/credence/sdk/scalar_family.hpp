#pragma once

// Turns the formulas of a distribution of one number into a Likelihood and, if it is continuous, a Prior.
//
//     struct Gumbel {
//         static constexpr auto name = "gumbel";
//         static constexpr auto help = "The distribution of a maximum.";
//         static inline const std::array arguments{Argument{"loc", range::real, "The mode."},
//                                                  Argument{"scale", range::positive, "The spread."}};
//         static constexpr Range support = range::real;
//
//         template <class T> static T log_density(T x, T loc, T scale) {
//             const T z = (x - loc) / scale;
//             return -z - exp(-z) - log(scale);
//         }
//     };
//     CREDENCE_PLUGIN(plugin) { plugin.add(scalar_family<Gumbel>()); }
//
// T is a dual number (dual.hpp): `if` works, the gradient is derived, and `chain` gives it by hand instead.
// A formula sees only a value within the support and arguments within their ranges.
//
// These static members are optional. `...` stands for the arguments, in order.
//
//     double draw(Random&, double...)
//     double mean(double...), with variance(double...)
//     double mode(double...)
//     double centre(double...)      of a symmetric family: it serves where `mean` gives NaN
//     T log_tail(Tail, T x, T...)   log P(X <= x) or log P(X > x), for an x that leaves some support above it
//     bool tails_on_lanes = true    `log_tail` has no branch on a number, so it may run on Lanes
//     MeanAndVariance moments_within(double lower, double upper, double...)   see moments_within.hpp
//     Range outcomes                what data may hold, if less than the support
//     lower_bound, upper_bound      the name of an argument that bounds the value, itself included
//     Scaling scaling               for `noncentered`
//     using Link                    for an argument that is often exp(...) or inv_logit(...): see links.hpp
//     using Terms                   for speed: see TermOf
//     Conjugacy conjugacy()         for the step `conjugate`
//     bind(observations, operands)  a Shortcut or null; `operands` gives each argument's place
//     bind_linked                   the same, for the calls from which the host has taken the Link

#include <credence/plugin.hpp>
#include <credence/sdk/detail/scalar_code.hpp>

#include <algorithm>
#include <array>

namespace credence {

/// Names the arguments that only shift and stretch a family, so that `noncentered` can take them out.
/// Without a location, the family must lie on the positive numbers.
struct Scaling {
    std::string_view location{};
    std::string_view scale{};
    /// In place of a scale: its inverse.
    std::string_view rate{};
    /// What location + scale * (a standard normal variate) is, if anything.
    enum class Normal { nothing, value, log_of_value } normal = Normal::nothing;
};

/// A part of a log density that reads only the inputs numbered `Input...`: the value is 0, and the arguments
/// count from 1. A family lists its terms, which sum to its log density, as `using Terms = SumOf<A, B>`:
///
///     struct Normalizer : TermOf<2> {
///         template <class T> static T value(T scale) { return -log(scale); }
///     };
///
/// A term runs on Lanes, so it may not branch. It is evaluated once when all rows share its inputs, once for
/// each distinct set of data, and only once ever if it reads nothing but data.
///
/// If the family also has a `log_density`, terms see only tame inputs: within 1e50 in size (300 under a
/// link), and at least 1e-50 from an end of their range unless they are whole. Other rows go to
/// `log_density`.
template <std::size_t... Input> struct TermOf {
    using Inputs = std::index_sequence<Input...>;
    static constexpr unsigned reads = ((1U << Input) | ...);

    /// Set if it is a linear function of the value. Rows with the same arguments are then pooled.
    static constexpr bool linear = false;
    /// An input above this is not tame.
    static constexpr double limit = infinity;
};

template <class... Terms> struct SumOf {};

namespace detail {

template <class Family>
concept HasLink = requires {
    Family::Link::function;
};

/// `Linked` says that the host has taken the family's Link off its argument.
template <class Family, bool Linked = false,
          class Places = std::make_index_sequence<std::tuple_size_v<decltype(Family::arguments)>>>
struct ScalarCompiler;

template <class Family, bool Linked, std::size_t... Place>
struct ScalarCompiler<Family, Linked, std::index_sequence<Place...>> {
    static_assert(sizeof...(Place) < most_inputs, "a scalar family takes at most 7 arguments");
    using Number = Dual<double, sizeof...(Place) + 1>;
    static constexpr unsigned fixed = Family::support.whole ? 1 : 0;
    static constexpr bool has_terms = requires { typename Family::Terms; };

    /// An input as the formulas take it.
    template <std::size_t Input, bool Tame = false, class T> CREDENCE_INLINE static auto read(const T& x) {
        if constexpr (!requires { requires Family::Link::input == Input; }) {
            return x;
        } else if constexpr (!Linked) {
            return Family::Link::template Number<T>::of(x);
        } else {
            return Tame ? Family::Link::apply_tame(x) : Family::Link::apply(x);
        }
    }

    template <class Formula>
    CREDENCE_INLINE static double differentiate(Formula formula, const double* inputs, unsigned wanted,
                                                double* partials) {
        const Number result = formula(
            Number::input(inputs[0], 0, (wanted & ~fixed & 1U) != 0),
            read<Place + 1>(Number::input(inputs[Place + 1], Place + 1, (wanted >> Place & 2U) != 0))...);
        partials[0] += result.partials[0];
        ((partials[Place + 1] += result.partials[Place + 1]), ...);
        return result.value;
    }

    /// Without terms this is the hot path, so it is compiled for the two cases that matter.
    [[gnu::flatten]] static double log_density(const double* inputs, unsigned wanted, double* partials) {
        const auto formula = [](const auto&... numbers) { return Family::log_density(numbers...); };
        if (!has_terms && wanted == 0) {
            return differentiate(formula, inputs, 0, partials);
        }
        return differentiate(formula, inputs, ~0U, partials);
    }

    static double log_tail(Tail tail, const double* inputs, unsigned wanted, double* partials) {
        return differentiate([tail](const auto&... numbers) { return Family::log_tail(tail, numbers...); },
                             inputs, wanted, partials);
    }

    template <class Term, std::size_t... Input> struct Reading {
        template <class... T> static auto value(const T&... x) {
            return Term::value(read<Input, true>(x)...);
        }
    };

    template <Tail Which> struct TameTail {
        template <class T> static T value(const T& x, const auto&... arguments) {
            return Family::log_tail(Which, x, read<Place + 1>(arguments)...);
        }
    };
    template <Tail Which>
    using TailLoop = RowLoop<TameTail<Which>, fixed, std::index_sequence<0, Place + 1 ...>>;

    template <class Term, std::size_t... Input>
    static constexpr TermCode code_of(std::index_sequence<Input...>) {
        using Loop = RowLoop<Reading<Term, Input...>, fixed, typename Term::Inputs>;
        return {Term::reads, Term::linear, Term::limit, Loop::one, Loop::many};
    }

    template <class... Terms> static std::span<const TermCode> terms(SumOf<Terms...> /*terms*/) {
        static constexpr std::array<TermCode, sizeof...(Terms)> codes{
            code_of<Terms>(typename Terms::Inputs())...};
        return codes;
    }

    static void add_statistics(ScalarCode& code) {
        if constexpr (requires { Family::draw; }) {
            code.draw = [](Random& random, const double* given) -> double {
                return Family::draw(random, read<Place + 1>(given[Place])...);
            };
        }
        if constexpr (requires { Family::mean; }) {
            code.mean = [](const double* given) -> double {
                return Family::mean(read<Place + 1>(given[Place])...);
            };
            code.variance = [](const double* given) -> double {
                return Family::variance(read<Place + 1>(given[Place])...);
            };
        }
        if constexpr (requires { Family::moments_within; }) {
            code.moments_within = [](double lower, double upper, const double* given) -> MeanAndVariance {
                return Family::moments_within(lower, upper, read<Place + 1>(given[Place])...);
            };
        }
        if constexpr (requires { Family::centre; }) {
            code.centre = [](const double* given) -> double {
                return Family::centre(read<Place + 1>(given[Place])...);
            };
        }
        if constexpr (requires { Family::mode; }) {
            code.mode = [](const double* given) -> double {
                return Family::mode(read<Place + 1>(given[Place])...);
            };
        }
    }

    static ScalarCode compile() {
        ScalarCode code{Family::arguments, Family::support, Family::support};
        if constexpr (requires { Family::outcomes; }) {
            code.outcomes = Family::outcomes;
        }
        if constexpr (requires { Family::lower_bound; }) {
            code.lower_bound = Family::lower_bound;
        }
        if constexpr (requires { Family::upper_bound; }) {
            code.upper_bound = Family::upper_bound;
        }
        if constexpr (has_terms) {
            code.terms = terms(typename Family::Terms());
        }
        if constexpr (!has_terms || requires { Family::template log_density<Number>; }) {
            code.log_density = log_density;
        }
        if constexpr (requires { Family::template log_tail<Number>; }) {
            code.log_tail = log_tail;
        }
        if constexpr (requires { requires Family::tails_on_lanes; }) {
            code.tame_tails = {TailLoop<Tail::lower>::many, TailLoop<Tail::upper>::many};
        }
        if constexpr (requires { Family::scaling; }) {
            code.scaling = &Family::scaling;
        }
        if constexpr (requires { Family::conjugacy; }) {
            code.conjugacy = Family::conjugacy;
        }
        if constexpr (!Linked && requires { Family::bind; }) {
            code.bind = Family::bind;
        } else if constexpr (Linked && requires { Family::bind_linked; }) {
            code.bind = Family::bind_linked;
        }
        add_statistics(code);
        return code;
    }
};

} // namespace detail

/// One call of a family, for a declaration whose `make` chooses among several. An optional argument that the
/// call leaves out is 0, and bounds nothing. For a link that links.hpp lacks, list it in Argument::links:
/// `Linked` then serves the calls from which the host has taken it, and applies it itself.
template <class Family, class Linked = Family> std::unique_ptr<Distribution> make_scalar(const Call& call) {
    const bool linked =
        std::ranges::any_of(call.arguments, [](const Given& given) { return !given.link.empty(); });
    return detail::make_scalar(linked ? detail::ScalarCompiler<Linked, detail::HasLink<Linked>>::compile()
                                      : detail::ScalarCompiler<Family>::compile(),
                               call);
}

template <class Family, class Linked = Family> DistributionDeclaration scalar_family() {
    const detail::ScalarCode code = detail::ScalarCompiler<Family>::compile();
    DistributionDeclaration declaration{.name = Family::name,
                                        .help = Family::help,
                                        .arguments = {code.arguments.begin(), code.arguments.end()},
                                        .make = make_scalar<Family, Linked>,
                                        .unbounded_below = code.support.lower == -infinity &&
                                                           !code.support.whole && code.lower_bound.empty() &&
                                                           code.log_tail != nullptr,
                                        .lower_bound = std::string(code.lower_bound)};
    if (code.scaling != nullptr && !code.scaling->location.empty()) {
        declaration.location = code.scaling->location;
        declaration.scale = code.scaling->scale;
        declaration.of_log = code.scaling->normal == Scaling::Normal::log_of_value;
    }
    if constexpr (detail::HasLink<Family>) {
        declaration.arguments[Family::Link::input - 1].links = {Family::Link::function};
    }
    return declaration;
}

} // namespace credence
