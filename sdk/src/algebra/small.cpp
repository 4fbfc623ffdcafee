#include "engine.hpp"

#include <credence/sdk/lanes.hpp>

#include <algorithm>
#include <array>

namespace credence::algebra::small {
namespace {

constexpr std::size_t width = Lanes::width;
/// So many columns take their far terms together.
constexpr std::size_t panel = 4;

constexpr std::size_t padded(std::size_t rows) {
    return (rows + width - 1) / width * width;
}

/// Rows `start` and on of a column, with zeros above row `top` and past the end.
CREDENCE_INLINE Lanes load_below(std::span<const double> column, std::size_t start, std::size_t top) {
    const Lanes values = Lanes::load(&column[start], Lanes::filled(start, column.size()), 0);
    return start < top ? select(Lanes::leading(top - start) > 0, 0, values) : values;
}

/// A square matrix whose columns are padded to whole Lanes. It starts with no values.
class Aligned {
public:
    explicit Aligned(std::size_t rows) : stride_(padded(rows)) {}

    double& operator()(std::size_t row, std::size_t column) { return numbers_[column * stride_ + row]; }

    /// Other columns, from `first`, and the weight of each.
    struct Terms {
        std::size_t first;
        std::size_t count;
        const double* weights;
        std::size_t weight_stride;
        /// From the weights for one column to those for the next.
        std::size_t column_stride = 0;
    };

    /// column = (column - the terms) * factor, in the Lanes that hold the rows from `top` to `end`. With more
    /// `Columns`, the next ones go along, and each term is read once for them all.
    template <std::size_t Columns = 1>
    void eliminate(std::size_t column, std::size_t top, std::size_t end, const Terms& terms, double factor) {
        // Two multiplications can begin in each cycle, and each takes four.
        constexpr std::size_t most = Columns == 1 ? 8 : 12 / Columns;
        std::size_t start = top / width * width;
        for (; start + most * width < end; start += most * width) {
            eliminate_in<Columns, most>(column, start, terms, factor);
        }
        [&]<std::size_t... Less>(std::index_sequence<Less...>) {
            ((padded(end) == start + (Less + 1) * width
                  ? eliminate_in<Columns, Less + 1>(column, start, terms, factor)
                  : void()),
             ...);
        }
        (std::make_index_sequence<most>());
    }

    [[nodiscard]] std::size_t stride() const { return stride_; }

private:
    template <std::size_t Columns, std::size_t Count>
    void eliminate_in(std::size_t column, std::size_t start, const Terms& terms, double factor) {
        const auto place = [&](std::size_t sum) {
            return &(*this)(start + sum % Count * width, column + sum / Count);
        };
        std::array<Lanes, Columns * Count> sums;
        for (std::size_t sum = 0; sum < sums.size(); ++sum) {
            sums[sum] = Lanes::load(place(sum));
        }
        // The column that was finished last comes last, so that the others need not wait for it.
        for (std::size_t step = 0; step < terms.count; ++step) {
            const std::size_t term = terms.first > column ? terms.count - 1 - step : step;
            const double* other = &(*this)(start, terms.first + term);
            const double* weights = terms.weights + term * terms.weight_stride;
            for (std::size_t sum = 0; sum < sums.size(); ++sum) {
                sums[sum] -=
                    weights[sum / Count * terms.column_stride] * Lanes::load(other + sum % Count * width);
            }
        }
        for (std::size_t sum = 0; sum < sums.size(); ++sum) {
            (sums[sum] * factor).store(place(sum));
        }
    }

    alignas(Lanes) std::array<double, most_rows * most_rows> numbers_;
    std::size_t stride_;
};

/// matrix = matrix inverse(L), or only the upper triangle of that.
void solve_from_right(Matrix factor, Aligned& matrix, bool upper_only) {
    const std::size_t rows = factor.rows;
    for (std::size_t column = rows; column-- > 0;) {
        const std::size_t end = upper_only ? column + 1 : rows;
        const std::size_t first = column / panel * panel;
        const std::size_t far = std::min(first + panel, rows);
        if (column + 1 == far && far < rows) {
            matrix.eliminate<panel>(first, 0, end, {far, rows - far, &factor(far, first), 1, rows}, 1);
        }
        const double* diagonal = &factor(column, column);
        matrix.eliminate(column, 0, end, {column + 1, far - column - 1, diagonal + 1, 1}, 1 / *diagonal);
    }
}

} // namespace

void cholesky(Matrix matrix) {
    const std::size_t rows = matrix.rows;
    Aligned lower(rows);
    for (std::size_t column = 0; column < rows; ++column) {
        for (std::size_t start = column / width * width; start < rows; start += width) {
            load_below(matrix.column(column), start, column).store(&lower(start, column));
        }
    }
    for (std::size_t column = 0; column < rows; ++column) {
        const std::size_t top = column / width * width;
        const std::size_t near = column / panel * panel + panel <= rows ? column / panel * panel : 0;
        if (column == near && near > 0) {
            lower.eliminate<panel>(column, column, rows, {0, column, &lower(column, 0), lower.stride(), 1},
                                   1);
        }
        lower.eliminate(column, column, rows, {near, column - near, &lower(column, near), lower.stride()}, 1);
        const double pivot = lower(column, column);
        const Lanes factor = std::sqrt(pivot) * (1 / pivot);
        for (std::size_t start = top; start < rows; start += width) {
            const Lanes values = Lanes::load(&lower(start, column)) * factor;
            values.store(&lower(start, column));
            values.store(&matrix(start, column), Lanes::filled(start, rows));
        }
    }
}

// The inverse S has S L = inverse(L'), which is upper triangular. That gives each column from those after it.
void invert_product(Matrix factor) {
    const std::size_t rows = factor.rows;
    Aligned inverse(rows);
    std::fill_n(&inverse(0, 0), rows * inverse.stride(), 0);
    for (std::size_t column = rows; column-- > 0;) {
        const std::span<double> own = factor.column(column);
        const double scale = 1 / own[column];
        inverse.eliminate(column, column + 1, rows,
                          {column + 1, rows - column - 1, own.data() + column + 1, 1}, scale);
        Lanes product = 0;
        for (std::size_t start = (column + 1) / width * width; start < rows; start += width) {
            const Lanes found = Lanes::load(&inverse(start, column));
            product += found * load_below(own, start, column + 1);
            found.store(&own[start], Lanes::filled(start, rows));
        }
        own[column] = (scale - sum(product)) * scale;
        for (std::size_t other = column; other < rows; ++other) {
            inverse(column, other) = own[other];
        }
    }
}

void multiply_by_factor(Matrix factor, Side side, std::span<double> vector) {
    const std::size_t rows = factor.rows;
    alignas(Lanes) std::array<double, most_rows> given;
    std::fill(std::copy(vector.begin(), vector.end(), given.begin()), given.begin() + padded(rows), 0);
    if (side == Side::plain) {
        for (std::size_t start = 0; start < rows; start += width) {
            Lanes total = 0;
            for (std::size_t column = 0; column < std::min(start + width, rows); ++column) {
                total += given[column] * load_below(factor.column(column), start, column);
            }
            total.store(&vector[start], Lanes::filled(start, rows));
        }
        return;
    }
    for (std::size_t column = 0; column < rows; ++column) {
        Lanes total = 0;
        for (std::size_t start = column / width * width; start < rows; start += width) {
            total += Lanes::load(&given[start]) * load_below(factor.column(column), start, column);
        }
        vector[column] = sum(total);
    }
}

void through_factor(Matrix factor, std::span<const double> pull, std::span<const double> free, Matrix out) {
    const std::size_t rows = factor.rows;
    Aligned work(rows);
    for (std::size_t column = 0; column < rows; ++column) {
        for (std::size_t start = 0; start < rows; start += width) {
            const Lanes::Mask above = Lanes::leading(std::clamp(column, start, start + width) - start) > 0;
            const Lanes products = select(above, load_below(free, start, 0) * pull[column],
                                          load_below(pull, start, 0) * free[column]);
            (products * 0.5).store(&work(start, column));
        }
    }
    solve_from_right(factor, work, false);
    for (std::size_t first = 0; first < rows; ++first) {
        for (std::size_t second = first + 1; second < rows; ++second) {
            work(first, second) = work(second, first);
        }
    }
    solve_from_right(factor, work, true);
    for (std::size_t first = 0; first < rows; ++first) {
        for (std::size_t second = first; second < rows; ++second) {
            out(second, first) = work(first, second);
        }
    }
}

} // namespace credence::algebra::small
