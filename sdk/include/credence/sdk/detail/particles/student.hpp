#pragma once

#include <credence/sdk/detail/particles/population.hpp>

namespace credence {

/// A multivariate Student's t, fitted to weighted particles, and a step that leaves it invariant.
class Student {
public:
    /// `weights` need not sum to 1. It has correlations only if the particles show more than chance would.
    Student(const Population& population, std::span<const double> weights);

    /// Where a coordinate lies, on a scale from -1 to 1 on which no outlier counts for much.
    [[nodiscard]] double squash(std::size_t index, double value) const;
    /// From a position to coordinates in which the distribution is standard, and back.
    void whiten(std::span<double> point) const;
    void colour(std::span<double> point) const;
    /// From a gradient by the position to one by the white point.
    void whiten_gradient(std::span<double> gradient) const;
    /// Up to a constant, at a white point.
    [[nodiscard]] double log_density(std::span<const double> white) const;
    /// A Crank-Nicolson step between white points, reversible for this distribution in any dimension.
    /// A `stride` of 1 all but forgets `from`.
    void step(std::span<const double> from, double stride, Random& random, std::span<double> to) const;

private:
    void fit(const Population& population, std::span<const double> weights, double total, bool correlated);

    double freedom_;
    std::vector<double> centres_;
    std::vector<double> scales_;
    /// The Cholesky factor of the correlations; empty if there are none.
    std::vector<double> factor_;
};

} // namespace credence
