#pragma once

#include "linear_rates.hpp"

#include <utility>

namespace credence::solvers {

/// Solves a small linear system as a sum of exponentials, by Sylvester's formula. It takes those in which at
/// most two states feed each other, as a drug's usual compartments do, since their eigenvalues have a closed
/// form. A constant counts as one more eigenvalue, of 0.
template <std::size_t States> class Exponentials {
public:
    /// The rates outlive it.
    explicit Exponentials(const LinearRates<States>& rates) : rates_(rates) {}

    /// Gives the sum of all states; or nothing, unless the eigenvalues are real and well apart.
    std::optional<double> solve(double norm, std::span<const double> start, std::span<const double> times,
                                std::span<double> points) {
        if (!find_eigenvalues() || !split(start, std::max(norm, 1 / times.back()))) {
            return std::nullopt;
        }
        double total = 0;
        for (std::size_t first = 0; first < times.size(); first += Lanes::width) {
            const std::size_t count = Lanes::filled(first, times.size());
            std::array<std::array<double, Lanes::width>, States> growths;
            for (std::size_t mode = 0; mode < States; ++mode) {
                exp(eigenvalues_[mode].value * Lanes::load(&times[first], count, 0))
                    .store(growths[mode].data());
            }
            for (std::size_t stop = first; stop < first + count; ++stop) {
                // At the start the terms would cancel only to rounding.
                const bool moved = times[stop] > 0;
                Vector vector;
                for (std::size_t row = 0; row < States; ++row) {
                    vector[row] = !moved            ? rates_.load(start.data(), row)
                                  : modes_ > States ? parts_[States][row]
                                                    : Sloped{0, 0};
                }
                for (std::size_t mode = 0; moved && mode < States; ++mode) {
                    const double growth = growths[mode][stop - first];
                    const Sloped factor{growth, growth * times[stop] * eigenvalues_[mode].slopes};
                    for (std::size_t row = 0; row < States; ++row) {
                        add_product(vector[row], factor, parts_[mode][row]);
                    }
                }
                total += rates_.store(vector, &points[stop * start.size()]);
            }
        }
        return total;
    }

private:
    using Vector = typename LinearRates<States>::Vector;

    static bool is_zero(const Sloped& number) { return number.value == 0 && !any(number.slopes != 0); }

    static Sloped product(const Sloped& left, const Sloped& right) {
        Sloped total{0, 0};
        add_product(total, left, right);
        return total;
    }

    static Sloped inverse(const Sloped& number) {
        const double value = 1 / number.value;
        return {value, -value * value * number.slopes};
    }

    bool find_eigenvalues() {
        // By state, a bit for each that feeds it, directly or not.
        std::array<unsigned, States> fed_by{};
        modes_ = States;
        for (std::size_t row = 0; row < States; ++row) {
            for (std::size_t column = 0; column < States; ++column) {
                fed_by[row] |= row != column && !is_zero(rates_(row, column)) ? 1U << column : 0;
            }
            modes_ = is_zero(rates_(row, States)) ? modes_ : States + 1;
            eigenvalues_[row] = rates_(row, row);
        }
        eigenvalues_[States] = {0, 0};
        for (std::size_t through = 0; through < States; ++through) {
            for (unsigned& feeders : fed_by) {
                feeders |= (feeders >> through & 1U) != 0 ? fed_by[through] : 0;
            }
        }
        for (std::size_t one = 0; one < States; ++one) {
            bool paired = false;
            for (std::size_t other = one + 1; other < States; ++other) {
                if ((fed_by[one] >> other & fed_by[other] >> one & 1U) != 0 &&
                    (std::exchange(paired, true) || !solve_pair(one, other))) {
                    return false;
                }
            }
        }
        return true;
    }

    /// The larger root comes first, and the smaller from their product, so that it keeps its digits.
    bool solve_pair(std::size_t one, std::size_t other) {
        Sloped half_gap{0, 0};
        add_scaled(half_gap, 0.5, rates_(one, one));
        add_scaled(half_gap, -0.5, rates_(other, other));
        const Sloped across = product(rates_(one, other), rates_(other, one));
        Sloped square = across;
        add_product(square, half_gap, half_gap);
        if (!(square.value > 0)) {
            return false;
        }
        Sloped larger = rates_(other, other);
        add_scaled(larger, 1, half_gap);
        const double root = std::copysign(std::sqrt(square.value), larger.value);
        add_scaled(larger, 1, {root, square.slopes * (0.5 / root)});
        Sloped determinant = product(rates_(one, one), rates_(other, other));
        add_scaled(determinant, -1, across);
        eigenvalues_[one] = larger;
        eigenvalues_[other] = product(determinant, inverse(larger));
        return true;
    }

    /// Each mode's part of the start is what is left once all others are taken out.
    bool split(std::span<const double> start, double scale) {
        // Rounding grows by this factor in the states, and by its square in their derivatives.
        constexpr double most_growth = 1e4;
        for (std::size_t mode = 0; mode < modes_; ++mode) {
            Vector vector;
            for (std::size_t row = 0; row < States; ++row) {
                vector[row] = rates_.load(start.data(), row);
            }
            double growth = 1;
            // The constant's own mode goes first, and takes the constant out.
            for (std::size_t other = modes_; other-- > 0;) {
                if (other == mode) {
                    continue;
                }
                Sloped gap = eigenvalues_[mode];
                add_scaled(gap, -1, eigenvalues_[other]);
                const Sloped share = inverse(gap);
                growth *= std::max(1.0, scale * std::abs(share.value));
                Vector image;
                rates_.apply(rates_.map(), other == States || mode == States, vector, image);
                for (std::size_t row = 0; row < States; ++row) {
                    add_scaled(image[row], -1, product(eigenvalues_[other], vector[row]));
                    vector[row] = product(share, image[row]);
                }
            }
            if (!(growth < most_growth)) {
                return false;
            }
            rates_.copy(vector, parts_[mode]);
        }
        return true;
    }

    const LinearRates<States>& rates_;
    std::size_t modes_ = 0;
    std::array<Sloped, States + 1> eigenvalues_{};
    std::array<std::array<Sloped, States>, States + 1> parts_{};
};

} // namespace credence::solvers
