#include "learning/dependence.hpp"

#include "learning/independence_test.hpp"

#include <credence/config.hpp>
#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace credence::causal {
namespace {

bool is_beyond_chance(double score, double level) {
    return std::erfc(score / std::sqrt(2.0)) < level;
}

/// Each case's number less their mean, or nothing if some state is not a number.
std::vector<double> centred_numbers(const Cases& cases, Node node) {
    const auto states = mapped(cases.states[node], [](const std::string& state) {
        return parse_number(state).value_or(not_a_number);
    });
    std::vector<double> numbers;
    double mean = 0;
    for (std::size_t index = 0; index < cases.size(); ++index) {
        mean += cases.weights[index] / cases.total * numbers.emplace_back(states[cases.columns[node][index]]);
    }
    for (double& number : numbers) {
        number -= mean;
    }
    return std::isfinite(mean) ? numbers : std::vector<double>();
}

double correlation_of(const Cases& cases, Node first, Node second) {
    const std::vector<double> left = centred_numbers(cases, first);
    const std::vector<double> right = centred_numbers(cases, second);
    const auto product = [&](const std::vector<double>& one, const std::vector<double>& other) {
        double sum = 0;
        for (std::size_t index = 0; index < std::min(one.size(), other.size()); ++index) {
            sum += cases.weights[index] * one[index] * other[index];
        }
        return sum;
    };
    return product(left, right) / std::sqrt(product(left, left) * product(right, right));
}

/// Pearson's chi-squared, as a normal score. Its variance is the exact one for the table's margins (Haldane
/// 1940), which allows for sparse cells, and a cube root takes out its skew (Wilson and Hilferty 1931).
double chi_squared_score(const Cases& cases, Node first, Node second) {
    std::map<std::pair<Cases::Code, Cases::Code>, double> cells;
    std::map<Cases::Code, double> rows;
    std::map<Cases::Code, double> columns;
    for (std::size_t index = 0; index < cases.size(); ++index) {
        const std::pair cell{cases.columns[first][index], cases.columns[second][index]};
        cells[cell] += cases.weights[index];
        rows[cell.first] += cases.weights[index];
        columns[cell.second] += cases.weights[index];
    }
    const double total = cases.total;
    double statistic = -total;
    for (const auto& [cell, count] : cells) {
        statistic += total * count * count / (rows[cell.first] * columns[cell.second]);
    }
    // Of a margin: its share of the variance, and how uneven its counts are.
    const auto traits = [&](const std::map<Cases::Code, double>& margin) {
        const auto size = static_cast<double>(margin.size());
        double inverses = 0;
        for (const auto& entry : margin) {
            inverses += 1 / entry.second;
        }
        return std::pair{(size - 1) * (total - size) / (total - 1),
                         (total * inverses - size * size) / (total - 2)};
    };
    const auto [row_share, row_unevenness] = traits(rows);
    const auto [column_share, column_unevenness] = traits(columns);
    const double mean = static_cast<double>((rows.size() - 1) * (columns.size() - 1)) * total / (total - 1);
    const double variance =
        2 * total / (total - 3) * (row_share - row_unevenness) * (column_share - column_unevenness) +
        total * total / (total - 1) * row_unevenness * column_unevenness;
    const double spread = variance / (9 * mean * mean);
    return spread > 1e-12 ? (std::cbrt(statistic / mean) - 1 + spread) / std::sqrt(spread) : 0;
}

} // namespace

std::string dependence_of(const Cases& cases, Node first, Node second, double level) {
    if (cases.continuous(first) || cases.continuous(second)) {
        return IndependenceTest(cases)(first, second, {}).p_value < level ? "correlated" : "";
    }
    const double correlation = correlation_of(cases, first, second);
    if (is_beyond_chance(std::abs(correlation) * std::sqrt(cases.total - 1), level)) {
        return fmt::format("correlated by {:.2f}", correlation);
    }
    return is_beyond_chance(chi_squared_score(cases, first, second), level)
               ? "dependent by a chi-squared test"
               : "";
}

} // namespace credence::causal
