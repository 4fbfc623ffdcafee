#include "learning/independence_test.hpp"

#include "learning/projection.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/algebra/dense.hpp>
#include <credence/sdk/tails.hpp>

#include <numbers>
#include <numeric>
#include <utility>

namespace credence::causal {
namespace {

using Column = Projection::Column;

double chi_squared_tail(double statistic, double degrees) {
    return statistic > 0 && degrees > 0 ? std::exp(log_gamma_tail<double>(
                                              Tail::upper, degrees / 2, Positive<double>::of(statistic / 2)))
                                        : 1;
}

/// A cell's part of G².
double deviance(double count, double expected) {
    return 2 * ((count > 0 ? count * std::log(count / expected) : 0) - count + expected);
}

/// Its mean under independence, given the margins, where the count is hypergeometric.
double mean_deviance(double row, double column, double total) {
    constexpr double large = 30;
    const double expected = row * column / total;
    const double share = (1 - row / total) * (1 - column / total);
    if (expected * share > large) {
        return share;
    }
    const double least = std::max({0.0, row + column - total, std::floor(expected - 2 * large)});
    const double most = std::min({row, column, expected + 2 * large});
    double chance = 1e-200;
    double chances = 0;
    double sum = 0;
    for (int step = 0; least + step <= most; ++step) {
        const double count = least + step;
        chances += chance;
        sum += chance * deviance(count, expected);
        chance *= (row - count) * (column - count) / ((count + 1) * (total - row - column + count + 1));
    }
    return sum / chances;
}

/// The likelihood ratio test in each stratum's table, without its empty rows and columns.
Verdict likelihood_ratio(const Cases& cases, Node first, Node second, const Strata& strata) {
    // Cochran's rule: a fifth of the cells may expect fewer than five cases.
    constexpr double few = 5;
    const std::size_t width = cases.states[second].size();
    std::vector<double> cells(cases.states[first].size() * width);
    std::vector<double> rows(cases.states[first].size());
    std::vector<double> columns(width);
    std::vector<std::array<double, 3>> margins;
    double thin_cells = 0;
    Verdict verdict{"G2"};
    for (std::size_t stratum = 0; stratum < strata.size(); ++stratum) {
        States seen_rows;
        States seen_columns;
        for (const std::uint32_t index : strata[stratum]) {
            const auto add = [&](std::vector<double>& sums, States& seen, std::size_t state) {
                if (std::exchange(sums[state], sums[state] + cases.weights[index]) == 0) {
                    seen.push_back(state);
                }
            };
            add(rows, seen_rows, cases.columns[first][index]);
            add(columns, seen_columns, cases.columns[second][index]);
            cells[cases.columns[first][index] * width + cases.columns[second][index]] += cases.weights[index];
        }
        const std::size_t degrees = (seen_rows.size() - 1) * (seen_columns.size() - 1);
        verdict.degrees += static_cast<double>(degrees);
        for (const std::size_t row : seen_rows) {
            for (const std::size_t column : seen_columns) {
                const double count = std::exchange(cells[row * width + column], 0);
                if (degrees > 0) {
                    const double expected = rows[row] * columns[column] / strata.weight(stratum);
                    verdict.statistic += deviance(count, expected);
                    thin_cells += expected < few ? 1 : 0;
                    margins.push_back({rows[row], columns[column], strata.weight(stratum)});
                }
            }
        }
        std::ranges::fill(rows, 0);
        std::ranges::fill(columns, 0);
    }
    verdict.p_value = verdict.cautious_p_value = chi_squared_tail(verdict.statistic, verdict.degrees);
    verdict.thin = few * thin_cells > static_cast<double>(margins.size());
    if (verdict.thin) {
        // Small cells can raise the statistic's mean above its degrees of freedom, and so reject a true
        // graph.
        const double mean = total_of(
            mapped(margins, [](const auto& sums) { return mean_deviance(sums[0], sums[1], sums[2]); }));
        verdict.cautious_p_value =
            chi_squared_tail(verdict.statistic * std::min(1.0, verdict.degrees / mean), verdict.degrees);
    }
    return verdict;
}

/// On the given variables, with their squares and cubes if there are ten cases for each column.
Projection cubic_regression(const Cases& cases, std::span<const std::uint32_t> rows, const Nodes& given) {
    Projection projection(mapped(rows, [&](std::uint32_t index) { return cases.weights[index]; }));
    projection.add(Column(rows.size(), 1));
    for (const Node variable : given) {
        const Column values = columns_of(cases, variable, rows)[0];
        projection.add(values);
        if (rows.size() >= 30 * given.size()) {
            projection.add(times(values, values));
            projection.add(times(times(values, values), values));
        }
    }
    return projection;
}

/// The residuals of a variable, in its own units, or those of its states' indicators.
std::vector<Column> residuals_of(const Cases& cases, Node variable, std::span<const std::uint32_t> rows,
                                 const Projection& projection) {
    const std::vector<double>& numbers = cases.numbers[variable];
    std::vector<Column> columns =
        cases.continuous(variable)
            ? std::vector<Column>{mapped(
                  rows, [&](std::uint32_t index) { return numbers[index] - numbers[rows[0]]; })}
            : columns_of(cases, variable, rows);
    for (Column& column : columns) {
        projection.fit(column);
    }
    return columns;
}

/// Sums of the products of residuals, with their covariance.
struct Products {
    explicit Products(std::size_t size) : sums(size), covariance(size) {}

    /// Adds their chi-squared.
    void add_to(Verdict& verdict) && {
        const std::vector<double> variances =
            algebra::diagonalize(covariance).value_or(std::vector<double>());
        for (std::size_t axis = 0; axis < variances.size(); ++axis) {
            if (variances[axis] > 1e-10 * variances.back()) {
                verdict.statistic +=
                    std::pow(std::inner_product(sums.begin(), sums.end(), &covariance(0, axis), 0.0), 2) /
                    variances[axis];
                ++verdict.degrees;
            }
        }
    }

    std::vector<double> sums;
    algebra::Square covariance;
};

/// Whether the products of the two variables' residuals have a mean of 0 (Shah and Peters 2020). A large
/// stratum is tested apart, since a dependence may have opposite signs in two. The others are pooled.
Verdict residual_products(const Cases& cases, Node first, Node second, const Strata& strata,
                          const Nodes& given) {
    constexpr std::size_t most_degrees = 400;
    constexpr double cases_per_degree = 10;
    const auto width = [&](Node variable) {
        return cases.continuous(variable) ? 1 : cases.states[variable].size() - 1;
    };
    const std::size_t size = width(first) * width(second);
    Verdict verdict{"residuals"};
    if (size == 0 || size > most_degrees) {
        return verdict;
    }
    Products pooled(size);
    double informative = 0;
    for (std::size_t stratum = 0; stratum < strata.size(); ++stratum) {
        const auto rows = strata[stratum];
        const Projection projection = cubic_regression(cases, rows, given);
        const Column spread =
            mapped(projection.leverages(), [](double leverage) { return 1 / std::max(1 - leverage, 1e-6); });
        const std::vector<Column> seconds = residuals_of(cases, second, rows, projection);
        std::vector<Column> products;
        for (const Column& one : residuals_of(cases, first, rows, projection)) {
            std::ranges::transform(seconds, std::back_inserter(products),
                                   [&](const Column& other) { return times(one, other); });
        }
        const Column ones(rows.size(), 1);
        Products apart(size);
        auto& [sums, covariance] =
            strata.weight(stratum) >= 10 * cases_per_degree * static_cast<double>(size) ? apart : pooled;
        double variance = 0;
        for (std::size_t row = 0; row < size; ++row) {
            sums[row] += projection.dot(products[row], ones);
            const Column weighed = times(products[row], spread);
            variance += projection.dot(weighed, products[row]);
            for (std::size_t column = 0; column <= row; ++column) {
                covariance(row, column) += projection.dot(weighed, products[column]);
            }
        }
        informative += variance > 0 ? strata.weight(stratum) - static_cast<double>(projection.size()) : 0;
        if (&sums == &apart.sums) {
            std::move(apart).add_to(verdict);
        }
    }
    std::move(pooled).add_to(verdict);
    verdict.p_value = verdict.cautious_p_value = chi_squared_tail(verdict.statistic, verdict.degrees);
    verdict.thin = informative < cases_per_degree * verdict.degrees;
    return verdict;
}

} // namespace

Verdict IndependenceTest::partial_correlation(Node first, Node second, const Nodes& given) const {
    constexpr double few_degrees = 10;
    const std::scoped_lock lock(mutex_);
    Residuals residuals(all_, given, {first, second});
    residuals.load(0);
    const double degrees = cases_.total - static_cast<double>(residuals.rank()) - 3;
    if (degrees <= 0 || residuals.squares(0) == 0 || residuals.squares(1) == 0) {
        return {"Fisher's z"};
    }
    const double correlation =
        residuals.product(0, 1) / std::sqrt(residuals.squares(0)) / std::sqrt(residuals.squares(1));
    const double score = std::sqrt(degrees) * std::atanh(std::clamp(correlation, -1 + 1e-16, 1 - 1e-16));
    const double p_value = std::erfc(std::abs(score) / std::numbers::sqrt2);
    return {"Fisher's z", score, degrees, p_value, degrees < few_degrees, p_value};
}

Verdict IndependenceTest::operator()(Node first, Node second, const Nodes& given) const {
    const auto [discrete, continuous] = cases_.by_kind(given);
    if (cases_.continuous(first) && cases_.continuous(second) && discrete.empty()) {
        return partial_correlation(first, second, given);
    }
    const Strata strata{Partition(cases_, discrete)};
    return cases_.continuous(first) || cases_.continuous(second) || !continuous.empty()
               ? residual_products(cases_, first, second, strata, continuous)
               : likelihood_ratio(cases_, first, second, strata);
}

} // namespace credence::causal
