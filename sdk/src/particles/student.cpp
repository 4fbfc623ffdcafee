#include <credence/sdk/detail/particles/student.hpp>

#include <credence/sdk/algebra/vectors.hpp>
#include <credence/sdk/cholesky.hpp>

#include <algorithm>
#include <numeric>

namespace credence {
namespace {

constexpr std::size_t most_correlated = 200;

double square_of(std::span<const double> numbers) {
    return std::inner_product(numbers.begin(), numbers.end(), numbers.begin(), 0.0);
}

} // namespace

Student::Student(const Population& population, std::span<const double> weights)
    : freedom_(std::max(5.0, static_cast<double>(population.dimension))), centres_(population.dimension),
      scales_(population.dimension) {
    const auto dimension = static_cast<double>(population.dimension);
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    const double effective_size = total * total / square_of(weights);
    fit(population, weights, total,
        population.dimension <= most_correlated && effective_size > 3 * dimension);
    // By chance, each pair takes about 1 / effective_size from the log determinant of the correlations.
    const double by_chance = dimension * (dimension - 1) / 2 / effective_size;
    if (!factor_.empty() && -2 * log_diagonal(factor_, population.dimension) < 1.5 * by_chance) {
        factor_.clear();
    }
    const bool correlated = !factor_.empty();
    // Rounds of expectation-maximisation discount the outliers of a heavy tail.
    std::vector<double> discounted(weights.size());
    std::vector<double> point(population.dimension);
    for (int round = 0; round < 2; ++round) {
        for (std::size_t particle = 0; particle < weights.size(); ++particle) {
            if (weights[particle] > 0) {
                std::copy_n(population.position(particle).begin(), point.size(), point.begin());
                whiten(point);
                discounted[particle] =
                    weights[particle] * (freedom_ + dimension) / (freedom_ + square_of(point));
            }
        }
        fit(population, discounted, total, correlated);
    }
}

void Student::fit(const Population& population, std::span<const double> weights, double total,
                  bool correlated) {
    const std::size_t size = population.dimension;
    const double own_total = std::accumulate(weights.begin(), weights.end(), 0.0);
    std::fill(centres_.begin(), centres_.end(), 0);
    for (std::size_t particle = 0; particle < weights.size(); ++particle) {
        for (std::size_t index = 0; weights[particle] > 0 && index < size; ++index) {
            centres_[index] += weights[particle] / own_total * population.position(particle)[index];
        }
    }
    std::fill(scales_.begin(), scales_.end(), 0);
    factor_.assign(correlated ? size * size : 0, 0);
    std::vector<double> deviations(size);
    for (std::size_t particle = 0; particle < weights.size(); ++particle) {
        for (std::size_t row = 0; weights[particle] > 0 && row < size; ++row) {
            deviations[row] = population.position(particle)[row] - centres_[row];
            const double weighted = weights[particle] / total * deviations[row];
            scales_[row] += weighted * deviations[row];
            for (std::size_t column = 0; correlated && column <= row; ++column) {
                factor_[row * size + column] += weighted * deviations[column];
            }
        }
    }
    for (std::size_t row = 0; row < size; ++row) {
        scales_[row] = std::clamp(std::sqrt(scales_[row]), 1e-150, 1e150);
        for (std::size_t column = 0; correlated && column <= row; ++column) {
            factor_[column * size + row] = factor_[row * size + column] /= scales_[row] * scales_[column];
        }
    }
    if (correlated && !factorize(factor_, size)) {
        factor_.clear();
    }
}

double Student::squash(std::size_t index, double value) const {
    const double deviation = value - centres_[index];
    return deviation / (2 * scales_[index] + std::abs(deviation));
}

void Student::whiten(std::span<double> point) const {
    for (std::size_t index = 0; index < point.size(); ++index) {
        point[index] = (point[index] - centres_[index]) / scales_[index];
    }
    if (!factor_.empty()) {
        solve_lower(factor_, point.size(), point);
    }
}

void Student::colour(std::span<double> point) const {
    if (!factor_.empty()) {
        multiply_lower(factor_, point.size(), point);
    }
    for (std::size_t index = 0; index < point.size(); ++index) {
        point[index] = centres_[index] + scales_[index] * point[index];
    }
}

void Student::whiten_gradient(std::span<double> gradient) const {
    const std::size_t size = gradient.size();
    for (std::size_t index = 0; index < size; ++index) {
        const double pull = gradient[index] * scales_[index];
        gradient[index] = factor_.empty() ? pull : 0;
        if (!factor_.empty()) {
            algebra::add_multiple(pull, std::span(factor_).subspan(index * size, index + 1),
                                  gradient.first(index + 1));
        }
    }
}

double Student::log_density(std::span<const double> white) const {
    return -(freedom_ + static_cast<double>(white.size())) / 2 * std::log(freedom_ + square_of(white));
}

// A t is a normal with a random variance: draw that variance given the point, then step within the normal.
void Student::step(std::span<const double> from, double stride, Random& random, std::span<double> to) const {
    const double variance =
        (freedom_ + square_of(from)) / 2 / random.gamma((freedom_ + static_cast<double>(from.size())) / 2);
    const double kept = std::sqrt(1 - stride * stride);
    const double noise = stride * std::sqrt(variance);
    random.fill_normal(to);
    for (std::size_t index = 0; index < to.size(); ++index) {
        to[index] = kept * from[index] + noise * to[index];
    }
}

} // namespace credence
