#include "learning/projection.hpp"

#include <credence/detail/lists.hpp>

#include <numeric>

namespace credence::causal {

double Projection::dot(const Column& first, const Column& second) const {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t row = 0; row < weights_.size(); ++row) {
        sum += weights_[row] * first[row] * second[row];
    }
    return sum;
}

std::vector<double> Projection::remove_from(Column& column) const {
    const double before = dot(column, column);
    std::vector<double> coordinates;
    for (const Column& unit : basis_) {
        const double length = coordinates.emplace_back(dot(unit, column));
        std::transform(column.begin(), column.end(), unit.begin(), column.begin(),
                       [length](double value, double part) { return value - length * part; });
    }
    if (dot(column, column) <= 1e-16 * before) {
        std::ranges::fill(column, 0);
    }
    return coordinates;
}

bool Projection::add(Column column) {
    std::vector<double> coordinates = remove_from(column);
    const double length = std::sqrt(dot(column, column));
    if (length > 0) {
        std::ranges::transform(column, column.begin(),
                               [scale = 1 / length](double value) { return value * scale; });
        basis_.push_back(std::move(column));
        triangle_.emplace_back(std::move(coordinates)).push_back(length);
    }
    return length > 0;
}

std::vector<double> Projection::fit(Column& column) const {
    std::vector<double> coefficients = remove_from(column);
    for (std::size_t place = size(); place-- > 0;) {
        coefficients[place] /= triangle_[place][place];
        for (std::size_t earlier = 0; earlier < place; ++earlier) {
            coefficients[earlier] -= coefficients[place] * triangle_[place][earlier];
        }
    }
    return coefficients;
}

Projection::Column Projection::leverages() const {
    Column sums(weights_.size());
    for (const Column& unit : basis_) {
        std::transform(sums.begin(), sums.end(), unit.begin(), sums.begin(),
                       [](double sum, double part) { return sum + part * part; });
    }
    return sums;
}

Projection::Column Projection::influence(std::vector<double> factors) const {
    Column sums(weights_.size());
    for (std::size_t place = 0; place < size(); ++place) {
        const std::vector<double>& coordinates = triangle_[place];
        factors[place] = (factors[place] - std::inner_product(coordinates.begin(), coordinates.end() - 1,
                                                              factors.begin(), 0.0)) /
                         coordinates.back();
        std::transform(sums.begin(), sums.end(), basis_[place].begin(), sums.begin(),
                       [factor = factors[place]](double sum, double part) { return sum + factor * part; });
    }
    return sums;
}

std::vector<Projection::Column> columns_of(const Cases& cases, Node variable,
                                           std::span<const std::uint32_t> rows) {
    std::vector<Projection::Column> columns;
    for (std::size_t state = 1; state < cases.states[variable].size(); ++state) {
        columns.push_back(mapped(
            rows, [&](std::uint32_t index) { return cases.columns[variable][index] == state ? 1.0 : 0.0; }));
    }
    if (cases.continuous(variable)) {
        const std::vector<double>& numbers = cases.numbers[variable];
        Projection::Column& values = columns.emplace_back(
            mapped(rows, [&](std::uint32_t index) { return numbers[index] - numbers[rows[0]]; }));
        const double mean = total_of(values) / static_cast<double>(rows.size());
        const double squares =
            std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(),
                                  [&](double value) { return (value - mean) * (value - mean); });
        const double scale = squares > 0 ? std::sqrt(static_cast<double>(rows.size()) / squares) : 0;
        std::ranges::transform(values, values.begin(), [&](double value) { return (value - mean) * scale; });
    }
    return columns;
}

Projection::Column times(Projection::Column first, const Projection::Column& second) {
    std::transform(first.begin(), first.end(), second.begin(), first.begin(), std::multiplies());
    return first;
}

} // namespace credence::causal
