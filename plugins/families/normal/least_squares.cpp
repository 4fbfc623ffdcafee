#include "least_squares.hpp"

#include <credence/sdk/algebra/dense.hpp>
#include <credence/sdk/lanes.hpp>

#include <algorithm>

namespace credence::families {

LeastSquares::LeastSquares(const Affine& affine, std::size_t count, const Rows& rows)
    : size_(affine.coefficient_count), stride_((size_ / Lanes::width + 1) * Lanes::width), centre_(size_) {
    factor(affine, count, rows);
    double explained = 0;
    for (std::size_t row = 0; row < size_; ++row) {
        explained = std::max(explained, std::abs(by_rows_[row * stride_ + size_]));
    }
    if (explained > 1e3 * std::abs(by_rows_[size_ * stride_ + size_])) {
        move_centre_to_fit();
        factor(affine, count, rows);
    }
}

void LeastSquares::factor(const Affine& affine, std::size_t count, const Rows& rows) {
    // Each block of rows goes below the R of the earlier ones. Shorter blocks would redo R more often.
    const std::size_t block_rows = std::min<std::size_t>(1024, count);
    std::vector<double> numbers((size_ + 1 + block_rows) * (size_ + 1));
    const algebra::Matrix stack{numbers.data(), size_ + 1 + block_rows, size_ + 1};
    for (std::size_t start = 0; start < count; start += block_rows) {
        for (std::size_t place = 0; place < std::min(block_rows, count - start); ++place) {
            const Row row = rows(start + place);
            long double residual = static_cast<long double>(row.target) - affine.offset(row.index);
            for (const Affine::Term& term : affine.terms) {
                const std::size_t column = term.column(row.index);
                stack(size_ + 1 + place, column) += row.multiplier * term.factor(row.index);
                if (centre_[column] != 0) {
                    residual -= static_cast<long double>(centre_[column]) * term.factor(row.index);
                }
            }
            stack(size_ + 1 + place, size_) =
                row.multiplier * (static_cast<double>(residual) + row.target_rest);
        }
        triangularize(stack);
    }
    by_rows_.resize((size_ + 1) * stride_);
    by_columns_.resize(by_rows_.size());
    for (std::size_t row = 0; row <= size_; ++row) {
        for (std::size_t column = row; column <= size_; ++column) {
            by_columns_[column * stride_ + row] = by_rows_[row * stride_ + column] = stack(row, column);
        }
    }
}

/// Any centre is valid, so a column that nearly repeats earlier ones is left at 0.
void LeastSquares::move_centre_to_fit() {
    for (std::size_t column = size_; column-- > 0;) {
        const double* row = &by_rows_[column * stride_];
        double largest = 0;
        for (std::size_t above = 0; above < column; ++above) {
            largest = std::max(largest, std::abs(by_rows_[above * stride_ + column]));
        }
        if (std::abs(row[column]) > 1e-5 * largest) {
            double rest = row[size_];
            for (std::size_t later = column + 1; later < size_; ++later) {
                rest -= row[later] * centre_[later];
            }
            centre_[column] = rest / row[column];
        }
    }
}

// With R padded and kept both ways, 25 coefficients take 130 ns on AVX2, and 310 by
// algebra::multiply_by_factor.
double LeastSquares::sum_of_squares(std::span<const double> coefficients, double slope,
                                    std::span<double> gradient, Scratch& scratch) const {
    Scratch::Frame frame(scratch);
    double* residuals = frame.take(stride_).data();
    Lanes squares = 0;
    for (std::size_t start = 0; start < stride_; start += Lanes::width) {
        Lanes residual = Lanes::load(&by_columns_[size_ * stride_ + start]);
        for (std::size_t column = start; column < size_; ++column) {
            residual -= Lanes::load(&by_columns_[column * stride_ + start]) *
                        (coefficients[column] - centre_[column]);
        }
        residual.store(residuals + start);
        squares += residual * residual;
    }
    for (std::size_t start = 0; start < gradient.size(); start += Lanes::width) {
        const std::size_t count = Lanes::filled(start, size_);
        Lanes total = 0;
        for (std::size_t row = 0; row < start + count; ++row) {
            total += Lanes::load(&by_rows_[row * stride_ + start]) * residuals[row];
        }
        (Lanes::load(&gradient[start], count, 0) - 2 * slope * total).store(&gradient[start], count);
    }
    return sum(squares);
}

} // namespace credence::families
