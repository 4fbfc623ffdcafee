#include "normal_arguments.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/algebra/dense.hpp>
#include <credence/sdk/algebra/vectors.hpp>
#include <credence/sdk/cholesky.hpp>
#include <credence/sdk/special.hpp>

#include <algorithm>

namespace credence::families {
namespace {

bool is_lower_factor(std::span<const double> matrix, std::size_t size) {
    for (std::size_t row = 0; row < size; ++row) {
        for (std::size_t column = 0; column < size; ++column) {
            const double element = matrix[row * size + column];
            if (!std::isfinite(element) || (column > row && element != 0) ||
                (column == row && element <= 0)) {
                return false;
            }
        }
    }
    return true;
}

/// With its rows and columns reversed, a precision factorises as U U' for an upper U, and L is inverse(U').
std::span<const double> factor_of_inverse(std::span<const double> precision, std::size_t size,
                                          Scratch::Frame& frame) {
    const auto root = frame.take(precision.size());
    std::ranges::reverse_copy(precision, root.begin());
    if (!is_symmetric(precision, size) || !factorize(root, size)) {
        return {};
    }
    std::ranges::reverse(root);
    algebra::transpose({root.data(), size, size});
    const auto factor = algebra::zeros(frame, root.size());
    for (std::size_t place = 0; place < factor.size(); place += size + 1) {
        factor[place] = 1;
    }
    solve_lower(root, size, factor);
    return factor.first(is_lower_factor(factor, size) ? factor.size() : 0);
}

} // namespace

NormalArguments::NormalArguments(const Given& mean, const Given& matrix, Kind kind)
    : mean_(mean.operand), matrix_(matrix.operand), size_(matrix.shape.axes.back().size), kind_(kind) {
    if (matrix.values) {
        Scratch scratch;
        Scratch::Frame frame(scratch);
        const auto found = factor(*matrix.values, frame);
        fixed_factor_.assign(found.begin(), found.end());
    }
}

std::span<const double> NormalArguments::factor(std::span<const double> matrix, Scratch::Frame& frame) const {
    if (kind_ == Kind::precision) {
        return factor_of_inverse(matrix, size_, frame);
    }
    if (is_factor()) {
        return matrix.first(is_lower_factor(matrix, size_) ? matrix.size() : 0);
    }
    const auto result = frame.take(matrix.size());
    std::copy(matrix.begin(), matrix.end(), result.begin());
    return result.first(is_symmetric(matrix, size_) && factorize(result, size_) ? result.size() : 0);
}

std::span<const double> NormalArguments::factor(Operands operands, Scratch::Frame& frame) const {
    return fixed_factor_.empty() ? factor(operands[matrix_].values, frame) : fixed_factor_;
}

void NormalArguments::add_matrix_gradient(Operands operands, std::span<const double> factor,
                                          std::span<double> moment) const {
    // By the factor: the lower triangle of inverse(L') M. By the covariance: inverse(L') M inverse(L) / 2.
    // By the precision: -L M L' / 2.
    if (kind_ == Kind::precision) {
        multiply_lower(factor, size_, moment);
        algebra::transpose({moment.data(), size_, size_});
        multiply_lower(factor, size_, moment);
    } else {
        (is_factor() ? solve_transposed : solve_both_sides)(factor, size_, moment);
    }
    const double share = is_factor() ? 1 : kind_ == Kind::covariance ? 0.5 : -0.5;
    const auto gradient = operands[matrix_].gradient;
    for (std::size_t row = 0; row < size_; ++row) {
        for (std::size_t column = 0; column < (is_factor() ? row + 1 : size_); ++column) {
            gradient[row * size_ + column] += moment[row * size_ + column] * share;
        }
    }
}

} // namespace credence::families
