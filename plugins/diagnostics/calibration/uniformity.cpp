#include "uniformity.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace credence::diagnostics {
namespace {

constexpr std::size_t most_intervals = 100;
/// Tails that mirror each other are equal but for rounding.
constexpr double rounding = 1 + 1e-8;

} // namespace

UniformityTest::UniformityTest(std::size_t size)
    : size_(size), log_factorials_(size + 1),
      tails_(std::min(size, most_intervals) + 1, std::vector<double>(size + 1)) {
    for (std::size_t count = 2; count <= size; ++count) {
        log_factorials_[count] = log_factorials_[count - 1] + std::log(static_cast<double>(count));
    }
    tails_.front().front() = tails_.back().back() = 1;
    const auto total = static_cast<double>(size);
    std::vector<double> masses(size + 1);
    for (std::size_t point = 1; point < intervals(); ++point) {
        const double expected = total * static_cast<double>(point) / static_cast<double>(intervals());
        for (std::size_t count = 0; count <= size; ++count) {
            masses[count] = std::exp(log_poisson(count, expected) +
                                     log_poisson(size - count, total - expected) - log_poisson(size, total));
        }
        std::vector<double>& tails = tails_[point];
        std::partial_sum(masses.begin(), masses.end(), tails.begin());
        std::partial_sum(masses.rbegin(), masses.rend(), masses.rbegin());
        std::transform(tails.begin(), tails.end(), masses.begin(), tails.begin(),
                       [](double below, double above) { return std::min(below, above); });
    }
}

double UniformityTest::log_poisson(std::size_t count, double mean) const {
    return static_cast<double>(count) * std::log(mean) - mean - log_factorials_[count];
}

std::vector<std::size_t> UniformityTest::counts(std::span<const double> sample) const {
    std::vector<std::size_t> below(intervals() + 1);
    for (const double value : sample) {
        ++below[std::min(static_cast<std::size_t>(value * static_cast<double>(intervals())) + 1,
                         intervals())];
    }
    std::partial_sum(below.begin(), below.end(), below.begin());
    return below;
}

UniformityTest::Limits UniformityTest::limits(std::size_t point, double least) const {
    const std::vector<double>& tails = tails_[point];
    const auto inside = [&](double tail) { return tail > least * rounding; };
    const auto first = std::find_if(tails.begin(), tails.end(), inside);
    if (first == tails.end()) {
        return {1, 0};
    }
    return {static_cast<std::size_t>(first - tails.begin()),
            static_cast<std::size_t>(std::find_if_not(first, tails.end(), inside) - tails.begin() - 1)};
}

/// A uniform sample is a Poisson process given its total, so the count grows by independent steps. Summing
/// the paths as they leave, not those that stay, keeps a small chance accurate.
double UniformityTest::chance_of_leaving(double least) const {
    const auto total = static_cast<double>(size_);
    const double each = total / static_cast<double>(intervals());
    std::vector<double> steps;
    while (steps.size() <= size_ && (static_cast<double>(steps.size()) <= each || steps.back() > 1e-30)) {
        steps.push_back(std::exp(log_poisson(steps.size(), each)));
    }
    std::vector<double> paths(size_ + 1);
    std::vector<double> next(size_ + 1);
    paths[0] = 1;
    double chance = 0;
    for (std::size_t point = 1; point < intervals(); ++point) {
        std::fill(next.begin(), next.end(), 0);
        for (std::size_t count = 0; count <= size_; ++count) {
            const std::size_t reach = paths[count] > 0 ? std::min(steps.size(), size_ + 1 - count) : 0;
            for (std::size_t step = 0; step < reach; ++step) {
                next[count + step] += paths[count] * steps[step];
            }
        }
        const auto [low, high] = limits(point, least);
        const double remaining = each * static_cast<double>(intervals() - point);
        for (std::size_t count = 0; count <= size_; ++count) {
            if (next[count] > 0 && (count < low || count > high)) {
                chance +=
                    next[count] * std::exp(log_poisson(size_ - count, remaining) - log_poisson(size_, total));
                next[count] = 0;
            }
        }
        paths.swap(next);
    }
    // Steps too long to have been counted matter only far in the tail, where one point gives a bound.
    return std::clamp(chance, least, 1.0);
}

double UniformityTest::p_value(std::span<const double> sample) const {
    const std::vector<std::size_t> below = counts(sample);
    double least = 1;
    for (std::size_t point = 1; point < intervals(); ++point) {
        least = std::min(least, tails_[point][below[point]]);
    }
    return chance_of_leaving(least);
}

std::vector<UniformityTest::Limits> UniformityTest::band(double level) const {
    // By Bonferroni's inequality, each tail's share lies between these.
    double safe = level / static_cast<double>(2 * intervals());
    double unsafe = level;
    for (int halving = 0; halving < 24; ++halving) {
        const double middle = std::sqrt(safe * unsafe);
        (chance_of_leaving(middle) <= level ? safe : unsafe) = middle;
    }
    std::vector<Limits> all(tails_.size());
    for (std::size_t point = 0; point < all.size(); ++point) {
        all[point] = limits(point, safe);
    }
    return all;
}

} // namespace credence::diagnostics
