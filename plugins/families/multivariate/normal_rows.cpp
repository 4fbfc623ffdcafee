#include "normal_rows.hpp"

#include <credence/detail/lists.hpp>
#include <credence/detail/pack.hpp>
#include <credence/sdk/algebra/dense.hpp>
#include <credence/sdk/by_row.hpp>
#include <credence/sdk/cholesky.hpp>
#include <credence/sdk/special.hpp>

#include <algorithm>
#include <numeric>
#include <optional>

namespace credence::families {
namespace {

/// So many rows stay in the cache.
constexpr std::size_t rows_in_block = 64;

/// Whitened by inverse(L), a row is standard normal, and its missing elements can move it along those columns
/// of inverse(L). To integrate them out is to project those directions away, which costs far less than a
/// factor for each pattern. Vectors are padded to whole Lanes.
class Gaps {
public:
    Gaps(std::span<const double> factor, std::size_t size, bool with_moment, Scratch::Frame& frame)
        : size_(size), stride_((size + Lanes::width - 1) / Lanes::width * Lanes::width),
          columns_(algebra::zeros(frame, size * stride_)), basis_(frame.take(size * stride_)),
          moment_(algebra::zeros(frame, with_moment ? size * stride_ : 0)),
          row_(algebra::zeros(frame, stride_)) {
        const auto inverse = algebra::zeros(frame, size * size);
        for (std::size_t index = 0; index < size; ++index) {
            inverse[index * (size + 1)] = 1;
        }
        solve_lower(factor, size, inverse);
        for (std::size_t row = 0; row < size; ++row) {
            for (std::size_t column = 0; column <= row; ++column) {
                columns_[column * stride_ + row] = inverse[row * size + column];
            }
        }
    }

    /// Projects a whitened row, whose elements lie `step` apart. Gives what its log density gains.
    double remove(std::span<const double> value, double weight, double* whitened, std::size_t step) {
        const auto alike = [](double one, double other) { return is_nan(one) == is_nan(other); };
        if (!std::ranges::equal(value, pattern_, alike)) {
            find_basis(value);
        }
        weight_ += weight;
        Lanes(0).store(&row_[stride_ - Lanes::width]);
        for (std::size_t index = 0; index < size_; ++index) {
            row_[index] = whitened[index * step];
        }
        project(row_.data());
        for (std::size_t index = 0; index < size_; ++index) {
            whitened[index * step] = row_[index];
        }
        return gain_;
    }

    /// What is missing has a variance of 1 along each of its directions, which belongs in the moment.
    void add_to(std::span<double> moment) {
        add_basis();
        for (std::size_t line = 0; line < size_; ++line) {
            for (std::size_t other = 0; other <= line; ++other) {
                moment[line * size_ + other] += moment_[line * stride_ + other];
            }
        }
    }

private:
    [[nodiscard]] double dot(const double* left, const double* right) const {
        Lanes total = 0;
        for (std::size_t start = 0; start < stride_; start += Lanes::width) {
            total += Lanes::load(left + start) * Lanes::load(right + start);
        }
        return sum(total);
    }

    static void add(double amount, const double* from, double* to, std::size_t count) {
        for (std::size_t start = 0; start < count; start += Lanes::width) {
            (Lanes::load(to + start) + amount * Lanes::load(from + start)).store(to + start);
        }
    }

    void project(double* vector) const {
        for (std::size_t index = 0; index < rank_; ++index) {
            add(-dot(&basis_[index * stride_], vector), &basis_[index * stride_], vector, stride_);
        }
    }

    /// By modified Gram-Schmidt, from the last column, which has the most zeros.
    void find_basis(std::span<const double> value) {
        add_basis();
        pattern_ = value;
        rank_ = 0;
        gain_ = 0;
        for (std::size_t index = size_; index-- > 0;) {
            if (is_nan(value[index])) {
                // With 1 on the diagonal, squares can't overflow whatever the units.
                const double diagonal = columns_[index * (stride_ + 1)];
                std::ranges::fill(row_, 0);
                add(1 / diagonal, &columns_[index * stride_], row_.data(), stride_);
                project(row_.data());
                const double length = std::sqrt(dot(row_.data(), row_.data()));
                for (std::size_t start = 0; start < stride_; start += Lanes::width) {
                    (Lanes::load(&row_[start]) * (1 / length)).store(&basis_[rank_ * stride_ + start]);
                }
                gain_ += log_sqrt_two_pi - std::log(diagonal * length);
                ++rank_;
            }
        }
    }

    void add_basis() {
        for (std::size_t line = 0; !moment_.empty() && weight_ != 0 && line < size_; ++line) {
            for (std::size_t start = 0; start <= line; start += Lanes::width) {
                Lanes total = 0;
                for (std::size_t index = 0; index < rank_; ++index) {
                    total += basis_[index * stride_ + line] * Lanes::load(&basis_[index * stride_ + start]);
                }
                double* place = &moment_[line * stride_ + start];
                (Lanes::load(place) + weight_ * total).store(place);
            }
        }
        weight_ = 0;
    }

    std::size_t size_;
    std::size_t stride_;
    std::span<double> columns_;
    std::span<double> basis_;
    std::span<double> moment_;
    std::span<double> row_;
    /// A row that misses what the basis stands for, and the weight of such rows that `moment_` lacks.
    std::span<const double> pattern_;
    std::size_t rank_ = 0;
    double weight_ = 0;
    double gain_ = 0;
};

/// Neighbouring rows. They are held an element to a line, so that the triangular solves run along the rows.
class Block {
public:
    Block(const NormalArguments& arguments, const Rows& rows, std::size_t first, Scratch& scratch)
        : arguments_(arguments), rows_(rows), first_(first),
          count_(std::min(rows_in_block, rows.count - first)), size_(arguments.size()), frame_(scratch),
          standard_(frame_.take(size_ * count_)), weights_(frame_.take(count_)) {}

    /// `gaps` is null if no row has any.
    double log_density(std::span<const double> factor, double constant, Gaps* gaps) {
        for (std::size_t row = 0; row < count_; ++row) {
            const auto value = row_of(rows_.value.values, first_ + row, size_);
            const Operand mean = arguments_.mean(rows_.operands, first_ + row);
            for (std::size_t index = 0; index < size_; ++index) {
                standard_[index * count_ + row] = is_nan(value[index]) ? 0 : value[index] - mean.at(index);
            }
        }
        solve_lower(factor, size_, standard_);
        double total = 0;
        for (std::size_t row = 0; row < count_; ++row) {
            const auto value = row_of(rows_.value.values, first_ + row, size_);
            weights_[row] = rows_.weight(first_ + row);
            const double gain = gaps != nullptr && std::ranges::any_of(value, is_nan)
                                    ? gaps->remove(value, weights_[row], &standard_[row], count_)
                                    : 0;
            double squares = 0;
            for (std::size_t index = 0; index < size_; ++index) {
                squares += square(standard_[index * count_ + row]);
            }
            total += record(rows_, first_ + row, constant + gain - squares / 2);
            for (std::size_t index = 0; index < size_ && !std::isfinite(squares); ++index) {
                standard_[index * count_ + row] = 0;
            }
        }
        return total;
    }

    /// After `log_density`. Adds to the lower triangle of `moment`, unless it is empty.
    void add_gradient(std::span<const double> factor, std::span<double> moment) {
        const auto weighted = frame_.take(standard_.size());
        for (std::size_t index = 0; index < size_; ++index) {
            for (std::size_t start = 0; start < count_; start += Lanes::width) {
                const std::size_t filled = Lanes::filled(start, count_);
                (Lanes::load(&weights_[start], filled, 0) *
                 Lanes::load(&standard_[index * count_ + start], filled, 0))
                    .store(&weighted[index * count_ + start], filled);
            }
        }
        const double weight = std::accumulate(weights_.begin(), weights_.end(), 0.0);
        for (std::size_t line = 0; line < size_ && !moment.empty(); ++line) {
            for (std::size_t other = 0; other <= line; other += 4) {
                const auto at = [&](std::size_t next) {
                    return &standard_[std::min(other + next, line) * count_];
                };
                const auto products = detail::dot_products({at(0), at(1), at(2), at(3)},
                                                           weighted.subspan(line * count_, count_));
                for (std::size_t next = 0; next < 4 && other + next <= line; ++next) {
                    moment[line * size_ + other + next] += products[next];
                }
            }
            moment[line * (size_ + 1)] -= weight;
        }
        solve_transposed(factor, size_, weighted);
        for (std::size_t row = 0; row < count_; ++row) {
            const Operand value = row_of(rows_.value, first_ + row, size_);
            const Operand mean = arguments_.mean(rows_.operands, first_ + row);
            for (std::size_t index = 0; index < size_; ++index) {
                const double pull = is_nan(value.values[index]) ? 0 : weighted[index * count_ + row];
                mean.add_gradient(index, pull);
                value.add_gradient(index, -pull);
            }
        }
    }

private:
    const NormalArguments& arguments_;
    const Rows& rows_;
    std::size_t first_;
    std::size_t count_;
    std::size_t size_;
    Scratch::Frame frame_;
    std::span<double> standard_;
    std::span<double> weights_;
};

} // namespace

double normal_log_density(const NormalArguments& arguments, const Rows& rows, Scratch& scratch) {
    const std::size_t size = arguments.size();
    Scratch::Frame frame(scratch);
    const auto factor = arguments.factor(rows.operands, frame);
    double total = 0;
    if (factor.empty()) {
        for (std::size_t row = 0; row < rows.count; ++row) {
            total += record(rows, row, -infinity);
        }
        return total;
    }
    const double constant = -static_cast<double>(size) * log_sqrt_two_pi - log_diagonal(factor, size);
    const auto moment = algebra::zeros(
        frame, wants_gradient(rows, rows.operands[arguments.matrix_operand()]) ? factor.size() : 0);
    std::optional<Gaps> gaps;
    if (std::ranges::any_of(rows.value.values, is_nan)) {
        gaps.emplace(factor, size, !moment.empty(), frame);
    }
    for (std::size_t first = 0; first < rows.count; first += rows_in_block) {
        Block block(arguments, rows, first, scratch);
        total += block.log_density(factor, constant, gaps ? &*gaps : nullptr);
        if (rows.with_gradient) {
            block.add_gradient(factor, moment);
        }
    }
    if (!moment.empty()) {
        if (gaps) {
            gaps->add_to(moment);
        }
        for (std::size_t line = 1; line < size; ++line) {
            for (std::size_t other = 0; other < line; ++other) {
                moment[other * size + line] = moment[line * size + other];
            }
        }
        arguments.add_matrix_gradient(rows.operands, factor, moment);
    }
    return total;
}

} // namespace credence::families
