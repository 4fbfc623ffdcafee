#include "matrix_supports.hpp"

#include <credence/sdk/by_row.hpp>
#include <credence/sdk/cholesky.hpp>

#include <algorithm>
#include <numbers>

namespace credence::families {
namespace {

/// Fills the Cholesky factor, whose rows have length 1, and gives the log Jacobian of the correlations.
double correlation_factor(std::span<const double> free, std::size_t size, std::span<double> factor) {
    std::fill(factor.begin(), factor.end(), 0.0);
    double log_jacobian = 0;
    auto next = free.begin();
    for (std::size_t row = 0; row < size; ++row) {
        double rest = 1;
        for (std::size_t column = 0; column < row; ++column, ++next) {
            const double sech = 1 / std::cosh(*next);
            factor[row * size + column] = rest * std::tanh(*next);
            rest *= sech;
            log_jacobian += static_cast<double>(size - column) * std::log(sech);
        }
        factor[row * (size + 1)] = rest;
    }
    return log_jacobian;
}

} // namespace

double CorrelationSupport::constrain(std::span<const double> free, Operands /*operands*/,
                                     std::span<double> value, Scratch& scratch) const {
    const std::size_t area = size_ * size_;
    Scratch::Frame frame(scratch);
    const auto factor = frame.take(area);
    double log_jacobian = 0;
    for (std::size_t index = 0; index < value.size() / area; ++index) {
        const auto matrix = row_of(value, index, area);
        log_jacobian += correlation_factor(row_of(free, index, free_size()), size_, factor);
        multiply_by_transpose(factor, size_, matrix);
        for (std::size_t row = 0; row < size_; ++row) {
            matrix[row * (size_ + 1)] = 1;
        }
    }
    return log_jacobian;
}

void CorrelationSupport::pull_back(const Operand& free, Operands /*operands*/, std::span<const double> value,
                                   std::span<const double> value_gradient, Scratch& scratch) const {
    const std::size_t area = size_ * size_;
    Scratch::Frame frame(scratch);
    const auto factor = frame.take(area);
    for (std::size_t index = 0; index < value.size() / area && !free.gradient.empty(); ++index) {
        const Operand own = row_of(free, index, free_size());
        const auto gradient = row_of(value_gradient, index, area);
        correlation_factor(own.values, size_, factor);
        const auto by_factor = [&](std::size_t row, std::size_t column) {
            double sum = 0;
            for (std::size_t other = column; other < size_; ++other) {
                if (other != row) {
                    sum += (gradient[row * size_ + other] + gradient[other * size_ + row]) *
                           factor[other * size_ + column];
                }
            }
            return sum;
        };
        for (std::size_t row = 1; row < size_; ++row) {
            // A partial correlation sets its own element of the factor, and shrinks all to the right of it.
            double rest = factor[row * (size_ + 1)];
            double through_later = by_factor(row, row) * rest;
            for (std::size_t column = row; column-- > 0;) {
                const std::size_t place = row * (row - 1) / 2 + column;
                const double cosh = std::cosh(own.values[place]);
                const double by_element = by_factor(row, column);
                own.gradient[place] +=
                    by_element * rest / cosh -
                    std::tanh(own.values[place]) * (through_later + static_cast<double>(size_ - column));
                through_later += by_element * factor[row * size_ + column];
                rest *= cosh;
            }
        }
    }
}

void CorrelationSupport::unconstrain(std::span<const double> value, Operands /*operands*/,
                                     std::span<double> free, Scratch& scratch) const {
    const std::size_t area = size_ * size_;
    Scratch::Frame frame(scratch);
    const auto factor = frame.take(area);
    for (std::size_t index = 0; index < value.size() / area; ++index) {
        const auto matrix = row_of(value, index, area);
        const auto out = row_of(free, index, free_size());
        std::copy(matrix.begin(), matrix.end(), factor.begin());
        if (!has_unit_diagonal(matrix, size_) || !is_symmetric(matrix, size_) || !factorize(factor, size_)) {
            std::fill(out.begin(), out.end(), not_a_number);
            continue;
        }
        for (std::size_t row = 1; row < size_; ++row) {
            double rest = factor[row * (size_ + 1)];
            for (std::size_t column = row; column-- > 0;) {
                out[row * (row - 1) / 2 + column] = std::asinh(factor[row * size_ + column] / rest);
                rest = std::hypot(rest, factor[row * size_ + column]);
            }
        }
    }
}

double CovarianceSupport::constrain(std::span<const double> free, Operands operands, std::span<double> value,
                                    Scratch& scratch) const {
    const std::size_t area = size_ * size_;
    Scratch::Frame frame(scratch);
    const auto sds = frame.take(size_);
    double log_jacobian = 0;
    for (std::size_t index = 0; index < value.size() / area; ++index) {
        const auto own = row_of(free, index, free_size());
        const auto matrix = row_of(value, index, area);
        log_jacobian += sds_.constrain(own.first(size_), operands, sds, scratch);
        log_jacobian += correlations_.constrain(own.subspan(size_), operands, matrix, scratch);
        log_jacobian += log_scaling_jacobian(sds);
        scale_correlation(sds, matrix);
    }
    return std::isnan(log_jacobian) ? -infinity : log_jacobian;
}

void CovarianceSupport::pull_back(const Operand& free, Operands operands, std::span<const double> value,
                                  std::span<const double> value_gradient, Scratch& scratch) const {
    const std::size_t area = size_ * size_;
    Scratch::Frame frame(scratch);
    const auto sds = frame.take(size_);
    const auto by_sd = frame.take(size_);
    const auto correlation = frame.take(area);
    const auto by_correlation = frame.take(area);
    for (std::size_t index = 0; index < value.size() / area; ++index) {
        const Operand own = row_of(free, index, free_size());
        const auto gradient = row_of(value_gradient, index, area);
        split_covariance(row_of(value, index, area), sds, correlation);
        for (std::size_t row = 0; row < size_; ++row) {
            by_sd[row] = static_cast<double>(size_) / sds[row];
            for (std::size_t column = 0; column < size_; ++column) {
                const std::size_t place = row * size_ + column;
                by_sd[row] +=
                    (gradient[place] + gradient[column * size_ + row]) * correlation[place] * sds[column];
                by_correlation[place] = gradient[place] * sds[row] * sds[column];
            }
        }
        const std::size_t split = std::min(size_, own.gradient.size());
        sds_.pull_back({own.values.first(size_), own.gradient.first(split)}, operands, sds, by_sd, scratch);
        correlations_.pull_back({own.values.subspan(size_), own.gradient.subspan(split)}, operands,
                                correlation, by_correlation, scratch);
    }
}

void CovarianceSupport::unconstrain(std::span<const double> value, Operands operands, std::span<double> free,
                                    Scratch& scratch) const {
    const std::size_t area = size_ * size_;
    Scratch::Frame frame(scratch);
    const auto sds = frame.take(size_);
    const auto correlation = frame.take(area);
    for (std::size_t index = 0; index < value.size() / area; ++index) {
        const auto out = row_of(free, index, free_size());
        split_covariance(row_of(value, index, area), sds, correlation);
        sds_.unconstrain(sds, operands, out.first(size_), scratch);
        correlations_.unconstrain(correlation, operands, out.subspan(size_), scratch);
    }
}

bool has_unit_diagonal(std::span<const double> matrix, std::size_t size) {
    for (std::size_t row = 0; row < size; ++row) {
        if (!(std::abs(matrix[row * (size + 1)] - 1) <= 1e-8)) {
            return false;
        }
    }
    return true;
}

void split_covariance(std::span<const double> covariance, std::span<double> sds,
                      std::span<double> correlation) {
    const std::size_t size = sds.size();
    for (std::size_t row = 0; row < size; ++row) {
        sds[row] = std::sqrt(covariance[row * (size + 1)]);
    }
    for (std::size_t place = 0; place < covariance.size(); ++place) {
        correlation[place] = covariance[place] / (sds[place / size] * sds[place % size]);
    }
}

void scale_correlation(std::span<const double> sds, std::span<double> matrix) {
    for (std::size_t place = 0; place < matrix.size(); ++place) {
        matrix[place] *= sds[place / sds.size()] * sds[place % sds.size()];
    }
}

double log_scaling_jacobian(std::span<const double> sds) {
    double sum = std::numbers::ln2;
    for (const double sd : sds) {
        sum += std::log(sd);
    }
    return static_cast<double>(sds.size()) * sum;
}

} // namespace credence::families
