#pragma once

#include "design/regressor.hpp"

#include <credence/sdk/algebra/sparse.hpp>

namespace credence::formula {

/// Least squares on all the columns of some regressors that have Cells, by sparse normal equations.
class Absorber {
public:
    /// They outlive it.
    explicit Absorber(std::vector<const Regressor*> blocks);

    /// Leaves of a vector by row only what they can't explain.
    void absorb(std::span<double> vector) const;

    /// The coefficient of a block that the data say least about.
    struct Worst {
        /// By row: its estimate is their sum with the outcome.
        std::vector<double> weights;
        /// Set if some column of the block is a combination of others.
        bool redundant;
    };
    [[nodiscard]] std::vector<Worst> worst() const;

private:
    /// Calls `visit(row, column, value)` for each number that is not 0, with columns of length 1.
    template <class Visit> void each_entry(Visit visit) const;
    [[nodiscard]] std::unique_ptr<algebra::SparseCholesky> factorized(double ridge) const;
    /// Each column's variance over what it would have alone, from a few fixed draws.
    [[nodiscard]] std::vector<double> inflations(const algebra::SparseCholesky& factor) const;

    std::vector<const Regressor*> blocks_;
    /// Each block's first column, and then the end.
    std::vector<std::uint32_t> firsts_{0};
    /// 1 over each column's length, or 0.
    std::vector<double> scales_;
    std::unique_ptr<algebra::SparseCholesky> factor_;
};

} // namespace credence::formula
