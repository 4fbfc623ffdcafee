#include <credence/sdk/algebra/sparse.hpp>

#include "algebra/eigen.hpp"

#include <Eigen/SparseCholesky>

namespace credence::algebra {

using Sparse = Eigen::SparseMatrix<double>;

struct SparseCholesky::Factor : Eigen::SimplicialLLT<Sparse> {};

SparseCholesky::SparseCholesky(std::size_t size, std::span<const Entry> entries)
    : factor_(std::make_unique<Factor>()) {
    std::vector<Eigen::Triplet<double>> triplets;
    triplets.reserve(entries.size());
    for (const auto [row, column, value] : entries) {
        triplets.emplace_back(row, column, value);
    }
    Sparse matrix(static_cast<Eigen::Index>(size), static_cast<Eigen::Index>(size));
    matrix.setFromTriplets(triplets.begin(), triplets.end());
    factor_->compute(matrix);
}

SparseCholesky::~SparseCholesky() = default;

double SparseCholesky::log_determinant() const {
    if (factor_->info() != Eigen::Success) {
        return std::numeric_limits<double>::quiet_NaN();
    }
    const Sparse& lower = factor_->matrixL().nestedExpression();
    double total = 0;
    for (Eigen::Index column = 0; column < lower.cols(); ++column) {
        total += 2 * std::log(lower.valuePtr()[lower.outerIndexPtr()[column]]);
    }
    return total;
}

void SparseCholesky::solve(std::span<double> x) const {
    Eigen::Map<Eigen::VectorXd> vector(x.data(), std::ssize(x));
    vector = factor_->solve(Eigen::VectorXd(vector));
}

void SparseCholesky::correlate(std::span<double> normals) const {
    Eigen::Map<Eigen::VectorXd> vector(normals.data(), std::ssize(normals));
    Eigen::VectorXd own = vector;
    factor_->matrixU().solveInPlace(own);
    vector = factor_->permutationPinv() * own;
}

// Takahashi's recursion finds the inverse on the factor's pattern, from the last column back. A column's
// later rows are all among those of each column that it names.
std::vector<double> SparseCholesky::inverse_diagonal() const {
    const Sparse& lower = factor_->matrixL().nestedExpression();
    const int* starts = lower.outerIndexPtr();
    const int* rows = lower.innerIndexPtr();
    const double* values = lower.valuePtr();
    std::vector<double> inverse(lower.nonZeros());
    std::vector<double> diagonal(lower.cols());
    for (Eigen::Index column = lower.cols(); column-- > 0;) {
        const int first = starts[column];
        const int end = starts[column + 1];
        for (int own = first + 1; own < end; ++own) {
            int known = starts[rows[own]];
            inverse[own] += values[own] * inverse[known];
            for (int later = own + 1; later < end; ++later) {
                while (rows[known] < rows[later]) {
                    ++known;
                }
                inverse[later] += values[own] * inverse[known];
                inverse[own] += values[later] * inverse[known];
            }
        }
        double total = 1 / values[first];
        for (int own = first + 1; own < end; ++own) {
            total -= values[own] * (inverse[own] /= -values[first]);
        }
        diagonal[factor_->permutationPinv().indices()[column]] = inverse[first] = total / values[first];
    }
    return diagonal;
}

} // namespace credence::algebra
