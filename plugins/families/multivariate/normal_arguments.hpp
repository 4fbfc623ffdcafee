#pragma once

#include <credence/sdk/by_row.hpp>

namespace credence::families {

/// The arguments of a multivariate normal.
class NormalArguments {
public:
    /// What the matrix is: the covariance, its lower Cholesky factor or its inverse.
    enum class Kind { covariance, factor, precision };

    NormalArguments(const Given& mean, const Given& matrix, Kind kind);

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t matrix_operand() const { return matrix_; }
    [[nodiscard]] Kind kind() const { return kind_; }
    [[nodiscard]] bool is_factor() const { return kind_ == Kind::factor; }
    /// One number may serve all elements.
    [[nodiscard]] Operand mean(Operands operands, std::size_t row) const {
        return row_of(operands[mean_], row, size_);
    }
    [[nodiscard]] std::size_t mean_operand() const { return mean_; }

    /// The covariance's lower Cholesky factor, from the matrix as given; nothing if that is not valid.
    std::span<const double> factor(std::span<const double> matrix, Scratch::Frame& frame) const;
    /// The same during an evaluation. A matrix of data is factorised only once.
    std::span<const double> factor(Operands operands, Scratch::Frame& frame) const;

    /// Adds to the matrix's gradient. With z = inverse(L) (value - mean), `moment` is the weighted sum of
    /// z z' - I, or whatever stands in for it; it is overwritten.
    void add_matrix_gradient(Operands operands, std::span<const double> factor,
                             std::span<double> moment) const;

private:
    std::size_t mean_;
    std::size_t matrix_;
    std::size_t size_;
    Kind kind_;
    std::vector<double> fixed_factor_;
};

} // namespace credence::families
