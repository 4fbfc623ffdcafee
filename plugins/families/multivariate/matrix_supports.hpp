#pragma once

// The supports of priors whose rows are symmetric and positive definite matrices.

#include <credence/sdk/interval_support.hpp>

namespace credence::families {

/// Correlation matrices, from the tanh of their partial correlations (Lewandowski, Kurowicka and Joe 2009),
/// which run along the rows below the diagonal. The Jacobian is that of the elements there.
class CorrelationSupport final : public Support {
public:
    explicit CorrelationSupport(std::size_t size) : size_(size) {}

    [[nodiscard]] std::size_t free_size() const override { return size_ * (size_ - 1) / 2; }
    double constrain(std::span<const double> free, Operands operands, std::span<double> value,
                     Scratch& scratch) const override;
    void pull_back(const Operand& free, Operands operands, std::span<const double> value,
                   std::span<const double> value_gradient, Scratch& scratch) const override;
    void unconstrain(std::span<const double> value, Operands operands, std::span<double> free,
                     Scratch& scratch) const override;

private:
    std::size_t size_;
};

/// Covariance matrices, from their standard deviations and then their correlations. The Jacobian is that of
/// the elements on and below the diagonal.
class CovarianceSupport final : public Support {
public:
    /// The bounds are those of the standard deviations. An operand among them holds one number or `size`.
    explicit CovarianceSupport(std::size_t size, Bounds sd_bounds = {range::positive})
        : size_(size), sds_(std::move(sd_bounds)), correlations_(size) {}

    [[nodiscard]] std::size_t free_size() const override { return size_ * (size_ + 1) / 2; }
    double constrain(std::span<const double> free, Operands operands, std::span<double> value,
                     Scratch& scratch) const override;
    void pull_back(const Operand& free, Operands operands, std::span<const double> value,
                   std::span<const double> value_gradient, Scratch& scratch) const override;
    void unconstrain(std::span<const double> value, Operands operands, std::span<double> free,
                     Scratch& scratch) const override;

private:
    std::size_t size_;
    IntervalSupport sds_;
    CorrelationSupport correlations_;
};

/// To rounding.
bool has_unit_diagonal(std::span<const double> matrix, std::size_t size);
/// Gives a covariance matrix's standard deviations and correlation matrix.
void split_covariance(std::span<const double> covariance, std::span<double> sds,
                      std::span<double> correlation);
/// Turns a correlation matrix into the covariance matrix with these standard deviations.
void scale_correlation(std::span<const double> sds, std::span<double> matrix);
/// The log Jacobian of that: size log 2 + size sum(log sd).
double log_scaling_jacobian(std::span<const double> sds);

} // namespace credence::families
