#pragma once

#include <credence/affine.hpp>
#include <credence/scratch.hpp>

#include <functional>
#include <span>

namespace credence::families {

/// The sum over rows of (multiplier * (target - affine(coefficients)))^2, at a cost that does not depend on
/// the number of rows. It keeps the R of a QR decomposition, so columns may be zero, collinear or too many.
class LeastSquares {
public:
    struct Row {
        /// Its place in the affine map.
        std::size_t index;
        double multiplier;
        /// The target is the sum of these two.
        double target;
        double target_rest;
    };

    using Rows = std::function<Row(std::size_t number)>;

    LeastSquares(const Affine& affine, std::size_t count, const Rows& rows);

    /// Adds `slope` times the sum's derivatives to `gradient`, unless that is empty.
    double sum_of_squares(std::span<const double> coefficients, double slope, std::span<double> gradient,
                          Scratch& scratch) const;

private:
    void factor(const Affine& affine, std::size_t count, const Rows& rows);
    void move_centre_to_fit();

    std::size_t size_;
    /// `size_ + 1`, rounded up to whole Lanes.
    std::size_t stride_;
    /// Coefficients are measured from here, which keeps the digits of huge targets.
    std::vector<double> centre_;
    /// R of [design, residual at the centre].
    std::vector<double> by_rows_;
    std::vector<double> by_columns_;
};

} // namespace credence::families
