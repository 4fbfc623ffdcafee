#include "algebra/factor.hpp"

#include <credence/sdk/lanes.hpp>

#include <array>
#include <numbers>

namespace credence::blocks {
namespace {

constexpr std::size_t width = Lanes::width;

/// Vectors that lie `stride` apart, each with a weight.
struct Combination {
    const double* vectors;
    std::size_t stride;
    const double* weights;
    std::size_t count;
};

template <std::size_t Packs>
CREDENCE_INLINE void subtract_packs(const Combination& terms, std::size_t start, double* out) {
    std::array<Lanes, Packs> sums;
    for (std::size_t pack = 0; pack < Packs; ++pack) {
        sums[pack] = Lanes::load(out + start + pack * width);
    }
    for (std::size_t term = 0; term < terms.count; ++term) {
        const double* vector = terms.vectors + term * terms.stride + start;
        for (std::size_t pack = 0; pack < Packs; ++pack) {
            sums[pack] -= terms.weights[term] * Lanes::load(vector + pack * width);
        }
    }
    for (std::size_t pack = 0; pack < Packs; ++pack) {
        sums[pack].store(out + start + pack * width);
    }
}

/// In the whole Lanes that hold the elements from `first` to `end`.
CREDENCE_INLINE void subtract(const Combination& terms, std::size_t first, std::size_t end, double* out) {
    std::size_t start = first / width * width;
    for (; start + 7 * width < end; start += 8 * width) {
        subtract_packs<8>(terms, start, out);
    }
    if (start + 3 * width < end) {
        subtract_packs<4>(terms, start, out);
        start += 4 * width;
    }
    if (start + width < end) {
        subtract_packs<2>(terms, start, out);
        start += 2 * width;
    }
    if (start < end) {
        subtract_packs<1>(terms, start, out);
    }
}

/// So many sparse columns, with all their dense rows, stay in the first-level cache.
constexpr std::size_t tile = 64;

template <class Number> CREDENCE_INLINE auto is_pivot(Number number) {
    return number > 1e-300 && number < 1e300;
}

CREDENCE_INLINE Lanes lanes_at(const Vector& vector, std::size_t start) {
    return Lanes::load(vector.numbers().data() + start);
}

/// One number of a sparse column, or the Lanes of a wide one.
template <class Number> struct Cells {
    static constexpr std::size_t double_bytes = sizeof(double);
    /// From one of a column's links to the next.
    static constexpr std::size_t step = sizeof(Number) / double_bytes;

    CREDENCE_INLINE Number operator()(const double& cell) const {
        if constexpr (std::is_same_v<Number, double>) {
            return cell;
        } else {
            return Lanes::load(&cell);
        }
    }
    CREDENCE_INLINE void set(double& cell, Number value) const {
        if constexpr (std::is_same_v<Number, double>) {
            cell = value;
        } else {
            value.store(&cell);
        }
    }
    CREDENCE_INLINE void subtract(double& cell, Number amount) const { set(cell, (*this)(cell)-amount); }
};

/// Calls `visit` with the Cells, the column, its first link and the end of its links.
template <class Visit> CREDENCE_INLINE void each_linked(const Pattern& pattern, bool backwards, Visit visit) {
    for (std::size_t step = 0, count = pattern.linked.size(); step < count; ++step) {
        const auto [column, first, end, wide] = pattern.linked[backwards ? count - 1 - step : step];
        wide ? visit(Cells<Lanes>(), column, first, end) : visit(Cells<double>(), column, first, end);
    }
}

} // namespace

Factor::Factor(const Pattern& pattern)
    : pattern_(pattern), numbers_(pattern.numbers()), inverse_(pattern.places(), 1),
      below_(pattern.stride * pattern.dense), slopes_(pattern.numbers()), weights_(pattern.dense) {}

double* Factor::clear() {
    double* numbers = numbers_.numbers().data();
    std::fill_n(numbers, numbers_.size(), 0);
    std::fill(numbers + pattern_.sparse, numbers + pattern_.stride, 1);
    return numbers;
}

void Factor::eliminate_links() {
    const std::size_t stride = pattern_.stride;
    double* numbers = numbers_.numbers().data();
    double* links = numbers + pattern_.first_link();
    const std::uint32_t* target = pattern_.targets.data();
    const std::size_t last_line = pattern_.first_dense();
    each_linked(pattern_, false, [&](auto at, std::size_t column, std::size_t first, std::size_t end) {
        const auto inverse = 1 / at(numbers[column]);
        for (std::size_t link = first; link < end; link += at.step) {
            const auto ratio = at(links[link]) * inverse;
            const std::size_t row = pattern_.rows[link];
            at.subtract(numbers[row], ratio * at(links[link]));
            for (std::size_t other = link + at.step; other < end; other += at.step) {
                at.subtract(links[*target++], ratio * at(links[other]));
            }
            for (std::size_t line = stride; line < last_line; line += stride) {
                at.subtract(numbers[line + row], ratio * at(numbers[line + column]));
            }
        }
    });
}

bool Factor::factorize() {
    eliminate_links();
    const std::size_t stride = pattern_.stride;
    const std::size_t dense = pattern_.dense;
    double* numbers = numbers_.numbers().data();
    double* tail = numbers + pattern_.first_dense();
    Lanes faults = 0;
    for (std::size_t start = 0; start < stride; start += width) {
        const Lanes pivot = Lanes::load(numbers + start);
        const Lanes inverse = 1 / pivot;
        faults += select(is_pivot(pivot), 0, 1);
        inverse.store(&inverse_[start]);
        for (std::size_t row = 0; row < dense; ++row) {
            (Lanes::load(numbers + (1 + row) * stride + start) * inverse)
                .store(&below_[row * stride + start]);
        }
    }
    for (std::size_t first = 0; first < dense && stride > 0; first += 4) {
        const std::size_t end = std::min(first + 4, dense);
        const auto line = [&](std::size_t step) { return &below_[std::min(first + step, end - 1) * stride]; };
        for (std::size_t row = first; row < dense; ++row) {
            const auto products = detail::dot_products({line(0), line(1), line(2), line(3)},
                                                       {numbers + (1 + row) * stride, stride});
            for (std::size_t column = first; column < end; ++column) {
                tail[column * pattern_.dense_stride + row] -= products[column - first];
            }
        }
    }
    bool definite = sum(faults) == 0;
    for (std::size_t column = 0; column < dense; ++column) {
        for (std::size_t earlier = 0; earlier < column; ++earlier) {
            weights_[earlier] = tail[earlier * pattern_.dense_stride + column] * inverse_[stride + earlier];
        }
        double* own = tail + column * pattern_.dense_stride;
        subtract({tail, pattern_.dense_stride, &weights_[0], column}, column, dense, own);
        if (column + 1 < dense) {
            definite = definite && is_pivot(own[column]);
            inverse_[stride + column] = 1 / own[column];
        }
    }
    return definite;
}

// The exponents are summed apart, so that one log serves for all.
double Factor::log_determinant() const {
    constexpr std::int64_t fraction = (std::int64_t{1} << 52) - 1;
    constexpr std::int64_t bias = 1023;
    Lanes product = 1;
    Lanes::Bits exponents{};
    for (std::size_t start = 0; start < pattern_.places(); start += width) {
        const auto bits = reinterpret_cast<Lanes::Bits>((product * lanes_at(inverse_, start)).pack);
        exponents += (bits >> 52) - bias;
        product = Lanes(reinterpret_cast<Lanes::Pack>((bits & fraction) | bias << 52));
    }
    double whole = 1;
    std::int64_t exponent = 0;
    for (std::size_t lane = 0; lane < width; ++lane) {
        whole *= product[lane];
        exponent += exponents[lane];
    }
    return -std::log(whole) - std::numbers::ln2 * static_cast<double>(exponent);
}

double Factor::least_value() const {
    return diagonal(pattern_.constant_place());
}

void Factor::solve(const Vector& roots, std::size_t first, Vector& x) const {
    const std::size_t stride = pattern_.stride;
    const double* numbers = numbers_.numbers().data();
    x[pattern_.constant_place()] = 1;
    for (std::size_t place = pattern_.constant_place(); place-- > std::max(first, stride);) {
        const double* column = numbers + pattern_.first_dense() + (place - stride) * pattern_.dense_stride;
        double total = 0;
        for (std::size_t row = pattern_.dense; --row > place - stride;) {
            total += column[row] * x[stride + row];
        }
        x[place] = roots[place] * std::sqrt(inverse_[place]) - total * inverse_[place];
    }
    if (first > 0) {
        return;
    }
    for (std::size_t start = 0; start < stride; start += width) {
        (lanes_at(roots, start) * sqrt(lanes_at(inverse_, start))).store(&x[start]);
    }
    subtract({below_.numbers().data(), stride, &x[stride], pattern_.dense}, 0, stride, &x[0]);
    const double* links = numbers + pattern_.first_link();
    each_linked(pattern_, true, [&](auto at, std::size_t column, std::size_t first_link, std::size_t end) {
        for (std::size_t link = first_link; link < end; link += at.step) {
            at.subtract(x[column],
                        at(links[link]) * at(x[pattern_.rows[link]]) * at(inverse_.numbers()[column]));
        }
    });
}

void Factor::roots_of(const Vector& x, std::size_t first, Vector& roots) const {
    for (std::size_t place = first; place < pattern_.constant_place(); ++place) {
        double total = 0;
        for (std::size_t row = std::max(place + 1, pattern_.stride); row <= pattern_.constant_place();
             ++row) {
            total += numbers_[pattern_.slot(place, row)] * x[row];
        }
        if (place < pattern_.sparse) {
            const Pattern::Run run = pattern_.runs[place];
            for (std::size_t link = run.first; link < run.first + run.count * run.step; link += run.step) {
                total += numbers_[pattern_.first_link() + link] * x[pattern_.rows[link]];
            }
        }
        roots[place] = (x[place] + total * inverse_[place]) / std::sqrt(inverse_[place]);
    }
}

/// Replaces `pull` by inverse(L) pull.
void Factor::carry_forward(std::size_t first, Vector& pull) const {
    const std::size_t stride = pattern_.stride;
    const std::size_t variables = pattern_.dense - 1;
    if (first == 0) {
        const double* links = numbers_.numbers().data() + pattern_.first_link();
        each_linked(pattern_, false,
                    [&](auto at, std::size_t column, std::size_t first_link, std::size_t end) {
                        const auto amount = at(pull[column]) * at(inverse_.numbers()[column]);
                        for (std::size_t link = first_link; link < end; link += at.step) {
                            at.subtract(pull[pattern_.rows[link]], amount * at(links[link]));
                        }
                    });
        for (std::size_t row = 0; row < variables; ++row) {
            Lanes total = 0;
            for (std::size_t start = 0; start < stride; start += width) {
                total += lanes_at(below_, row * stride + start) * lanes_at(pull, start);
            }
            pull[stride + row] -= sum(total);
        }
    }
    for (std::size_t column = std::max(first, stride) - stride; column < variables; ++column) {
        const double amount = pull[stride + column] * inverse_[stride + column];
        for (std::size_t row = column + 1; row < variables; ++row) {
            pull[stride + row] -=
                amount * numbers_[pattern_.first_dense() + column * pattern_.dense_stride + row];
        }
    }
}

// Column j took l l' d off the later ones. With S their derivatives, whose diagonal is doubled, and v the
// carried pull, its own are s = -x v / d - S l below the diagonal, and -((1 + v x_j) / d + l' s) / 2 on it.
// Without a pull that is Takahashi's recursion for the elements of the inverse.
const double* Factor::reverse(const Vector& x, std::size_t first, double weight, Vector& pull) {
    carry_forward(first, pull);
    reverse_dense(x, pull, weight);
    reverse_sparse(x, pull);
    reverse_links(x, pull);
    for (std::size_t column = 0; column < pattern_.dense; ++column) {
        slopes_[pattern_.first_dense() + column * (pattern_.dense_stride + 1)] /= 2;
    }
    for (std::size_t start = first / width * width; start < pattern_.constant_place(); start += width) {
        (lanes_at(pull, start) * sqrt(lanes_at(inverse_, start))).store(&pull[start]);
    }
    return slopes_.numbers().data();
}

/// Leaves S whole, with its diagonal doubled.
void Factor::reverse_dense(const Vector& x, const Vector& pull, double weight) {
    const std::size_t dense = pattern_.dense;
    const std::size_t step = pattern_.dense_stride;
    double* slopes = &slopes_[pattern_.first_dense()];
    slopes[(dense - 1) * (step + 1)] = -weight;
    for (std::size_t column = dense - 1; column-- > 0;) {
        const std::size_t place = pattern_.stride + column;
        const double* own = &numbers_[pattern_.first_dense() + column * step];
        double* out = slopes + column * step;
        const std::size_t next = column + 1;
        for (std::size_t start = next / width * width; start < dense; start += width) {
            (lanes_at(x, pattern_.stride + start) * -pull[place]).store(out + start);
        }
        subtract({slopes + next * step, step, own + next, dense - next}, next, dense, out);
        double total = 0;
        for (std::size_t row = next; row < dense; ++row) {
            total += own[row] * (slopes[row * step + column] = out[row] *= inverse_[place]);
        }
        out[column] = -inverse_[place] * (1 + pull[place] * x[place] + total);
    }
}

void Factor::reverse_sparse(const Vector& x, const Vector& pull) {
    const std::size_t stride = pattern_.stride;
    const double* below = below_.numbers().data();
    for (std::size_t first = 0; first < stride; first += tile) {
        const std::size_t end = std::min(first + tile, stride);
        std::array<Lanes, tile / width> amounts;
        std::array<Lanes, tile / width> totals;
        for (std::size_t start = first, pack = 0; start < end; start += width, ++pack) {
            amounts[pack] = lanes_at(pull, start) * lanes_at(inverse_, start);
            totals[pack] = lanes_at(inverse_, start) + amounts[pack] * lanes_at(x, start);
        }
        for (std::size_t row = 0; row < pattern_.dense; ++row) {
            double* out = &slopes_[(1 + row) * stride];
            for (std::size_t start = first, pack = 0; start < end; start += width, ++pack) {
                (amounts[pack] * -x[stride + row]).store(out + start);
            }
            subtract({below, stride, &slopes_[pattern_.first_dense() + row * pattern_.dense_stride],
                      pattern_.dense},
                     first, end, out);
            for (std::size_t start = first, pack = 0; start < end; start += width, ++pack) {
                totals[pack] += Lanes::load(out + start) * Lanes::load(below + row * stride + start);
            }
        }
        for (std::size_t start = first, pack = 0; start < end; start += width, ++pack) {
            (totals[pack] * -0.5).store(&slopes_[start]);
        }
    }
}

/// Adds what the links do to that which `reverse_sparse` found.
void Factor::reverse_links(const Vector& x, const Vector& pull) {
    const std::size_t stride = pattern_.stride;
    double* slopes = slopes_.numbers().data();
    const double* links = numbers_.numbers().data() + pattern_.first_link();
    double* link_slopes = slopes + pattern_.first_link();
    const std::uint32_t* target = pattern_.targets.data() + pattern_.targets.size();
    const std::span<const double> below = below_.numbers();
    each_linked(pattern_, true, [&](auto at, std::size_t column, std::size_t first, std::size_t end) {
        const auto inverse = at(inverse_[column]);
        decltype(at(0.0)) total = 0;
        for (std::size_t link = end; link > first;) {
            link -= at.step;
            const std::size_t row = pattern_.rows[link];
            const auto ratio = at(links[link]) * inverse;
            decltype(total) through_dense = 0;
            for (std::size_t line = 0; line < below.size(); line += stride) {
                const auto slope = at(slopes[stride + line + row]);
                through_dense += slope * at(below[line + column]);
                at.subtract(slopes[stride + line + column], slope * ratio);
            }
            auto slope = -at(x.numbers()[row]) * at(pull.numbers()[column]) * inverse - through_dense -
                         2 * at(slopes[row]) * ratio;
            for (std::size_t other = end - at.step; other > link; other -= at.step) {
                const auto joint = at(link_slopes[*--target]);
                slope -= joint * at(links[other]) * inverse;
                at.subtract(link_slopes[other], joint * ratio);
                total -= joint * ratio * at(links[other]) * inverse;
            }
            at.set(link_slopes[link], slope);
            total += ratio * (slope - through_dense);
        }
        at.subtract(slopes[column], total * 0.5);
    });
}

} // namespace credence::blocks
