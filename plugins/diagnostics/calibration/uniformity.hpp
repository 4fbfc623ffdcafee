#pragma once

// Saeilynoja, Buerkner and Vehtari (2022), "Graphical test for discrete uniformity and its applications in
// goodness-of-fit evaluation and multiple sample comparison".

#include <span>
#include <vector>

namespace credence::diagnostics {

/// Tests whether a sample is uniform on (0, 1), by its ECDF at evenly spaced points all at once. The
/// statistic is the smallest binomial tail probability among the points, and its distribution is exact.
class UniformityTest {
public:
    /// Of a count at one point, both included.
    struct Limits {
        std::size_t low;
        std::size_t high;
    };

    /// For samples of this size, at least 2.
    explicit UniformityTest(std::size_t size);

    /// The points are 0, 1 / intervals, ..., 1.
    [[nodiscard]] std::size_t intervals() const { return tails_.size() - 1; }
    /// How many of the sample lie below each point.
    [[nodiscard]] std::vector<std::size_t> counts(std::span<const double> sample) const;
    [[nodiscard]] double p_value(std::span<const double> sample) const;
    /// For each point. A sample leaves them somewhere just if its p-value is at most `level`.
    [[nodiscard]] std::vector<Limits> band(double level) const;

private:
    /// The counts whose tail probabilities are above `least`. Where there is none, `low` is above `high`.
    [[nodiscard]] Limits limits(std::size_t point, double least) const;
    /// That a uniform sample leaves those limits at some point.
    [[nodiscard]] double chance_of_leaving(double least) const;
    [[nodiscard]] double log_poisson(std::size_t count, double mean) const;

    std::size_t size_;
    std::vector<double> log_factorials_;
    /// As [point][count]: the smaller of P(X <= count) and P(X >= count).
    std::vector<std::vector<double>> tails_;
};

} // namespace credence::diagnostics
