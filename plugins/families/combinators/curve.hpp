#pragma once

// Quantiles, moments and modes that have no closed form, from a density and its CDF.

#include "part.hpp"

#include <credence/sdk/moments_within.hpp>

namespace credence::families {

/// A distribution of one number, with all its arguments set.
class Curve {
public:
    virtual ~Curve() = default;

    virtual void log_densities(std::span<const double> values, std::span<double> out) const = 0;
    /// log P(X > value) if `above`, and otherwise log P(X <= value).
    [[nodiscard]] virtual double log_tail(double value, bool above) const = 0;

    [[nodiscard]] double log_density(double value) const;
};

/// One row of a distribution that is Cumulative. It keeps references to its arguments.
class RowCurve final : public Curve {
public:
    RowCurve(const Distribution& distribution, Operands operands, Scratch& scratch)
        : distribution_(distribution), cumulative_(*distribution.as<Cumulative>()), operands_(operands),
          scratch_(scratch) {}

    void log_densities(std::span<const double> values, std::span<double> out) const override;
    [[nodiscard]] double log_tail(double value, bool above) const override;

private:
    const Distribution& distribution_;
    const Cumulative& cumulative_;
    Operands operands_;
    Scratch& scratch_;
};

/// The ends of the bounds, for operands that hold a single row.
Range range_at(const Bounds& bounds, Operands operands);

// Below, `range` holds all of the curve's values, and says whether they are whole. All give NaN if the
// curve does, and all end after a bounded number of evaluations.

/// The smallest value whose CDF reaches inv_logit(log_odds).
double quantile(const Curve& curve, const Range& range, double log_odds);

/// `guess` is a value within the bulk, or NaN.
MeanAndVariance integrate_moments(const Curve& curve, const Range& range, double guess = not_a_number);

/// The lowest of the highest points. Peaks are sought around the candidates and a grid of quantiles.
double find_mode(const Curve& curve, const Range& range, std::vector<double> candidates);

} // namespace credence::families
