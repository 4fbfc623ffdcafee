#pragma once

#include "learning/cases.hpp"

namespace credence::causal {

/// Weighted least squares on columns that are added one by one, by Gram and Schmidt's method.
class Projection {
public:
    using Column = std::vector<double>;

    explicit Projection(Column weights) : weights_(std::move(weights)) {}

    /// False, and it is left out, if the earlier columns explain it.
    bool add(Column column);
    [[nodiscard]] std::size_t size() const { return basis_.size(); }
    /// Replaces a column by its residuals, all 0 if rounding explains them, and gives the coefficients.
    std::vector<double> fit(Column& column) const;
    /// Of one case of each row.
    [[nodiscard]] Column leverages() const;
    /// By how much a sum of the coefficients, with these factors, moves with one case of each row.
    [[nodiscard]] Column influence(std::vector<double> factors) const;
    [[nodiscard]] double dot(const Column& first, const Column& second) const;

private:
    /// Gives its coordinates in the basis.
    std::vector<double> remove_from(Column& column) const;

    Column weights_;
    /// Orthonormal under the weights.
    std::vector<Column> basis_;
    /// The coordinates of each column that was added.
    std::vector<std::vector<double>> triangle_;
};

/// A variable in some cases, as columns for a regression: its standard scores, or an indicator of each state
/// but the first.
std::vector<Projection::Column> columns_of(const Cases& cases, Node variable,
                                           std::span<const std::uint32_t> rows);
Projection::Column times(Projection::Column first, const Projection::Column& second);

} // namespace credence::causal
