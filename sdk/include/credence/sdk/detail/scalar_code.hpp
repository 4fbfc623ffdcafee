#pragma once

// What scalar_family.hpp compiles a family into. All else is in the SDK's library, and is compiled once.

#include <credence/abilities.hpp>
#include <credence/likelihood.hpp>
#include <credence/sdk/conjugacy.hpp>
#include <credence/sdk/detail/row_loop.hpp>
#include <credence/sdk/moments_within.hpp>
#include <credence/sdk/tails.hpp>

#include <array>

namespace credence {

struct Scaling;

namespace detail {

/// A family's inputs are its value, numbered 0, and then its arguments.
inline constexpr std::size_t most_inputs = 8;

struct TermCode {
    /// Bit i is set if it reads input i.
    unsigned inputs = 0;
    bool linear = false;
    double limit = infinity;
    double (*one)(const double* inputs, double* partials) = nullptr;
    double (*many)(const Batch& batch) = nullptr;
};

/// Adds to `partials` the derivatives by at least the inputs in the bit set `wanted`.
using RowFormula = double (*)(const double* inputs, unsigned wanted, double* partials);
using Statistic = double (*)(const double* arguments);

/// A function that is null is one that the family lacks.
struct ScalarCode {
    std::span<const Argument> arguments{};
    Range support{};
    Range outcomes{};
    std::string_view lower_bound{};
    std::string_view upper_bound{};
    RowFormula log_density = nullptr;
    std::span<const TermCode> terms{};
    double (*log_tail)(Tail tail, const double* inputs, unsigned wanted, double* partials) = nullptr;
    /// The lower and the upper tail of tame rows.
    std::array<double (*)(const Batch& batch), 2> tame_tails{};
    double (*draw)(Random& random, const double* arguments) = nullptr;
    Statistic mean = nullptr;
    Statistic variance = nullptr;
    Statistic mode = nullptr;
    Statistic centre = nullptr;
    MeanAndVariance (*moments_within)(double lower, double upper, const double* arguments) = nullptr;
    const Scaling* scaling = nullptr;
    Conjugacy (*conjugacy)() = nullptr;
    std::unique_ptr<Shortcut> (*bind)(const Observations& observations,
                                      std::span<const std::size_t> operands) = nullptr;
};

std::unique_ptr<Distribution> make_scalar(const ScalarCode& code, const Call& call);

} // namespace detail
} // namespace credence
