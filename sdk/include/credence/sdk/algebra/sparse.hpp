#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace credence::algebra {

/// The Cholesky factor of a sparse symmetric matrix, in an order that keeps it sparse. Threads may share it.
class SparseCholesky {
public:
    /// Of the lower triangle. Those at one place add up.
    struct Entry {
        std::uint32_t row;
        std::uint32_t column;
        double value;
    };

    SparseCholesky(std::size_t size, std::span<const Entry> entries);
    SparseCholesky(const SparseCholesky&) = delete;
    SparseCholesky& operator=(const SparseCholesky&) = delete;
    ~SparseCholesky();

    /// NaN if the matrix is not positive definite. The other methods need it to be.
    [[nodiscard]] double log_determinant() const;
    /// Replaces x by inverse(matrix) x.
    void solve(std::span<double> x) const;
    /// Turns standard normals into normals whose precision is the matrix.
    void correlate(std::span<double> normals) const;
    [[nodiscard]] std::vector<double> inverse_diagonal() const;

private:
    struct Factor;
    std::unique_ptr<Factor> factor_;
};

} // namespace credence::algebra
