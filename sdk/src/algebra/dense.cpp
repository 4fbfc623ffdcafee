#include "eigen.hpp"
#include "engine.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>

#include <algorithm>

namespace credence::algebra {

std::span<double> zeros(Scratch::Frame& frame, std::size_t size) {
    const std::span<double> numbers = frame.take(size);
    std::fill(numbers.begin(), numbers.end(), 0);
    return numbers;
}

Matrix zeros(Scratch::Frame& frame, std::size_t rows, std::size_t columns) {
    return {zeros(frame, rows * columns).data(), rows, columns};
}

Matrix copy_of(Matrix matrix, Scratch::Frame& frame) {
    const Matrix copy = Matrix::take(frame, matrix.rows, matrix.columns);
    std::copy_n(matrix.data, matrix.rows * matrix.columns, copy.data);
    return copy;
}

void mirror(Matrix square) {
    view(square).triangularView<Eigen::StrictlyUpper>() = view(square).transpose();
}

void transpose(Matrix square) {
    view(square).transposeInPlace();
}

bool cholesky(Matrix matrix) {
    [[maybe_unused]] const FlushToZero flush;
    bool definite = true;
    if (matrix.rows <= small::most_rows) {
        small::cholesky(matrix);
    } else {
        definite = engine::cholesky(matrix);
    }
    return definite && view(matrix).diagonal().allFinite();
}

void invert_product(Matrix factor) {
    [[maybe_unused]] const FlushToZero flush;
    factor.rows <= small::most_rows ? small::invert_product(factor) : engine::invert_product(factor);
}

void multiply_by_factor(Matrix factor, Side side, Matrix matrix) {
    if (matrix.columns == 1 && factor.rows <= small::most_rows) {
        small::multiply_by_factor(factor, side, matrix.all());
    } else if (!matrix.all().empty()) {
        engine::multiply_by_factor(factor, side, matrix);
    }
}

// It is the symmetric part of inverse(L') P inverse(L), where P is the lower triangle of (L' g) z' with its
// diagonal halved. P inverse(L) is a running sum down each column of inverse(L).
Matrix through_factor(Matrix factor, std::span<const double> pull, std::span<const double> free,
                      Scratch::Frame& frame) {
    const std::size_t size = factor.rows;
    if (size <= small::most_rows) {
        [[maybe_unused]] const FlushToZero flush;
        const Matrix slopes = Matrix::take(frame, size, size);
        small::through_factor(factor, pull, free, slopes);
        return slopes;
    }
    invert_factor(factor);
    const Matrix slopes = zeros(frame, size, size);
    for (std::size_t column = 0; column < size; ++column) {
        double sum = 0;
        for (std::size_t row = column; row < size; ++row) {
            const double term = free[row] * factor(row, column);
            slopes(row, column) = pull[row] * (sum + term / 2);
            sum += term;
        }
    }
    multiply_by_factor(factor, Side::transposed, slopes);
    view(slopes).triangularView<Eigen::StrictlyLower>() = (view(slopes) + view(slopes).transpose()) / 2;
    return slopes;
}

// HouseholderQR would add its blocked form, which takes seconds to compile and is for hundreds of columns.
void triangularize(Matrix matrix) {
    auto numbers = view(matrix);
    Eigen::VectorXd weights(numbers.diagonalSize());
    Eigen::internal::householder_qr_inplace_unblocked(numbers, weights);
    numbers.triangularView<Eigen::StrictlyLower>().setZero();
}

std::optional<std::vector<double>> diagonalize(Matrix matrix) {
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(view(matrix));
    if (solver.info() != Eigen::Success || !solver.eigenvalues().allFinite()) {
        return std::nullopt;
    }
    view(matrix) = solver.eigenvectors();
    return std::vector(solver.eigenvalues().begin(), solver.eigenvalues().end());
}

} // namespace credence::algebra
