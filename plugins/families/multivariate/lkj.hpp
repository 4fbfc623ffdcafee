#pragma once

#include "matrix_supports.hpp"
#include "vector_arguments.hpp"

#include <credence/likelihood.hpp>
#include <credence/sdk/by_row.hpp>
#include <credence/sdk/cholesky.hpp>
#include <credence/sdk/special.hpp>

#include <algorithm>
#include <numeric>

namespace credence::families {

/// Lewandowski, Kurowicka and Joe (2009): a density of det(R)^(eta - 1) over correlation matrices R.
class Lkj final : public Likelihood, public Prior, public Draw, public Moments {
public:
    Lkj(std::size_t eta, Axis axis)
        : eta_(eta), axis_(std::move(axis)), size_(axis_.size), area_(size_ * size_), support_(size_) {}

    [[nodiscard]] Shape event() const override { return {{axis_, axis_}}; }
    [[nodiscard]] const Support& support() const override { return support_; }

    double log_density(const Rows& rows, Scratch& scratch) const override {
        double total = 0;
        for (std::size_t row = 0; row < rows.count; ++row) {
            total += record(rows, row, log_density_of(row_of(rows.value, row, area_), rows, row, scratch));
        }
        return total;
    }

    /// Of one matrix, with the arguments and weight of a row. Its diagonal is fixed, and gets no gradient.
    double log_density_of(const Operand& matrix, const Rows& rows, std::size_t row, Scratch& scratch) const {
        const Operand& eta = rows.operands[eta_];
        Scratch::Frame frame(scratch);
        const auto factor = frame.take(area_);
        std::copy(matrix.values.begin(), matrix.values.end(), factor.begin());
        if (!range::positive.holds(eta.at(row)) || !has_unit_diagonal(factor, size_) ||
            !is_symmetric(factor, size_) || !factorize(factor, size_)) {
            return -infinity;
        }
        // Each pivot is 1 less a sum of squares, which log1p keeps however small the correlations are.
        double log_determinant = 0;
        for (std::size_t line = 1; line < size_; ++line) {
            const double* own = &factor[line * size_];
            const double explained = std::inner_product(own, own + line, own, 0.0);
            log_determinant += explained < 0.5 ? std::log1p(-explained) : 2 * std::log(own[line]);
        }
        const double weight = rows.with_gradient ? rows.weight(row) : 0;
        double result = (eta.at(row) - 1) * log_determinant;
        double by_eta = log_determinant;
        for (std::size_t column = 0; column + 1 < size_; ++column) {
            const auto below = static_cast<double>(size_ - 1 - column);
            const double shape = partial_shape(eta.at(row), column);
            result -= below * log_beta(0.5, shape);
            by_eta += eta.gradient.empty() ? 0 : below * (digamma(shape + 0.5) - digamma(shape));
        }
        if (weight != 0) {
            eta.add_gradient(row, weight * by_eta);
        }
        if (weight != 0 && !matrix.gradient.empty() && eta.at(row) != 1) {
            const auto inverse = frame.take(area_);
            fill_identity(inverse);
            solve_both_sides(factor, size_, inverse);
            for (std::size_t place = 0; place < area_; ++place) {
                matrix.gradient[place] +=
                    on_diagonal(place) ? 0 : weight * (eta.at(row) - 1) * inverse[place];
            }
        }
        return result;
    }

    void draw(Operands operands, Random& random, std::span<double> out, Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const auto free = frame.take(support_.free_size());
        for (std::size_t row = 0; row < out.size() / area_; ++row) {
            const double eta = operands[eta_].at(row);
            const auto matrix = row_of(out, row, area_);
            if (!range::positive.holds(eta)) {
                std::fill(matrix.begin(), matrix.end(), not_a_number);
                continue;
            }
            auto next = free.begin();
            for (std::size_t line = 1; line < size_; ++line) {
                for (std::size_t column = 0; column < line; ++column) {
                    const double first = random.log_gamma(partial_shape(eta, column));
                    *next++ = (first - random.log_gamma(partial_shape(eta, column))) / 2;
                }
            }
            support_.constrain(free, operands, matrix, scratch);
        }
    }

    void moments(Operands operands, std::span<double> mean, std::span<double> variance,
                 Scratch& /*scratch*/) const override {
        for (std::size_t index = 0; index < mean.size(); ++index) {
            const double eta = operands[eta_].at(index / area_);
            const double one = range::positive.holds(eta) ? 1 : not_a_number;
            const bool fixed = on_diagonal(index % area_);
            mean[index] = fixed ? one : 0 * one;
            variance[index] = (fixed ? 0 * one : one) / (2 * eta + static_cast<double>(size_) - 1);
        }
    }

    [[nodiscard]] std::optional<BadValue> check(const Rows& rows) const override {
        for (std::size_t index = 0; index < rows.value.values.size(); ++index) {
            if (on_diagonal(index % area_) && std::abs(rows.value.values[index] - 1) > 1e-8) {
                return BadValue{{}, index, "1, on the diagonal of a correlation matrix"};
            }
        }
        return check_covariances(rows.value.values, size_, {});
    }

    [[nodiscard]] bool on_diagonal(std::size_t place) const { return place % (size_ + 1) == 0; }

private:
    /// The partial correlations in a column are independent, each 2 beta(shape, shape) - 1.
    [[nodiscard]] double partial_shape(double eta, std::size_t column) const {
        return eta + static_cast<double>(size_ - 2 - column) / 2;
    }

    void fill_identity(std::span<double> matrix) const {
        for (std::size_t place = 0; place < area_; ++place) {
            matrix[place] = on_diagonal(place) ? 1 : 0;
        }
    }

    std::size_t eta_;
    Axis axis_;
    std::size_t size_;
    std::size_t area_;
    CorrelationSupport support_;
};

} // namespace credence::families
