#pragma once

#include <credence/call.hpp>
#include <credence/scratch.hpp>
#include <credence/sdk/tails.hpp>

namespace credence {

struct MeanAndVariance {
    double mean = not_a_number;
    double variance = not_a_number;
};

/// An ability of a distribution of one number, which spares `truncated` a numerical integral.
class CREDENCE_API MomentsWithin {
public:
    virtual ~MomentsWithin() = default;

    /// Of each row, given that it lies between two bounds, which are included and may be infinite. Both are
    /// NaN where the closed form has too few digits.
    virtual void moments_within(Operands operands, const Operand& lower, const Operand& upper,
                                std::span<double> mean, std::span<double> variance,
                                Scratch& scratch) const = 0;
};

/// The log of what lies above `from` and up to `to`, given `log_tail(tail, x)` for finite x.
template <class LogTail> double log_between(double from, double to, LogTail log_tail) {
    const double above = from > -infinity ? log_tail(Tail::upper, from) : 0;
    if (to == infinity) {
        return above;
    }
    const double below = log_tail(Tail::lower, to);
    const double larger = std::min(above, below);
    const double gap =
        from > -infinity ? (above < below ? log_tail(Tail::upper, to) : log_tail(Tail::lower, from)) - larger
                         : -infinity;
    return gap < -0.01 ? larger + log1mexp(gap) : not_a_number;
}

/// NaN if the difference would lose too many digits.
inline MeanAndVariance from_raw_moments(double first, double second) {
    const double variance = second - first * first;
    return variance > 1e-3 * second ? MeanAndVariance{first, variance} : MeanAndVariance();
}

/// For a positive family, which its density times x^power turns into a related one. `log_tail(tail, x,
/// power)` is that one's, and the two moments are those of the whole.
template <class LogTail>
MeanAndVariance by_size_bias(double lower, double upper, double mean, double variance, LogTail log_tail) {
    const auto log_mass = [&](double power) {
        return log_between(lower > 0 ? lower : -infinity, upper,
                           [&](Tail tail, double x) { return log_tail(tail, x, power); });
    };
    const double whole = log_mass(0);
    return whole > -200 ? from_raw_moments(mean * exp(log_mass(1) - whole),
                                           (variance + mean * mean) * exp(log_mass(2) - whole))
                        : MeanAndVariance();
}

/// For counts whose probability times the count is that of a related family at one less. `log_tail(tail,
/// count, shift)` is that of the family after so many such steps, and the two moments are those of the whole.
template <class LogTail>
MeanAndVariance by_shifted_counts(double lower, double upper, double mean, double variance,
                                  LogTail log_tail) {
    const auto log_mass = [&](double shift) {
        const double from = std::ceil(lower) - 1 - shift;
        const double to = std::floor(upper) - shift;
        return to < 0 ? -infinity
                      : log_between(from < 0 ? -infinity : from, to,
                                    [&](Tail tail, double count) { return log_tail(tail, count, shift); });
    };
    const double whole = log_mass(0);
    const double first = mean * exp(log_mass(1) - whole);
    const double pairs = (mean * mean + (variance - mean)) * exp(log_mass(2) - whole);
    return whole > -200 ? from_raw_moments(first, pairs + first) : MeanAndVariance();
}

} // namespace credence
