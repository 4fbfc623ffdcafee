#pragma once

#include "linear_rates.hpp"

#include <bit>

namespace credence::solvers {

/// Solves any linear system, by scaling and squaring. The map over one short step is squared again and again.
/// A time is then reached by a Taylor series for a part of one step, and by some of those maps, so only
/// vectors are multiplied for each time.
template <std::size_t States> class Squaring {
public:
    /// The rates outlive it.
    explicit Squaring(const LinearRates<States>& rates)
        : rates_(rates), maps_((most_squarings + 1) * rates.map_size()),
          series_((terms + 1) * rates.states()), spare_(2 * rates.states()) {}

    /// `reach` is the norm of A times the last time. Gives the sum of all states, or nothing if rounding
    /// would exceed the tolerance.
    std::optional<double> solve(double reach, double tolerance, std::span<const double> start,
                                std::span<const double> times, std::span<double> points) {
        // Each squaring doubles the rounding error.
        const int squarings = reach > short_reach ? std::ilogb(reach / short_reach) + 1 : 0;
        if (squarings > most_squarings || std::ldexp(1e-15, squarings) > tolerance) {
            return std::nullopt;
        }
        const double step = std::ldexp(times.back(), -squarings);
        prepare(step, squarings);
        expand(start);
        double total = 0;
        for (std::size_t stop = 0; stop < times.size(); ++stop) {
            total += reach_time(times[stop], step, &points[stop * start.size()]);
        }
        return total;
    }

private:
    using Vector = typename LinearRates<States>::Vector;

    /// Over a step of this norm, so many terms leave an error of 2e-14.
    static constexpr double short_reach = 0.125;
    static constexpr std::size_t terms = 8;
    static constexpr int most_squarings = 40;

    [[nodiscard]] std::size_t states() const { return rates_.states(); }

    /// The maps over 1, 2, 4, ... steps. The first is found by Horner's rule.
    void prepare(double step, int squarings) {
        Vector vector(spare_.data());
        Vector image(&spare_[states()]);
        std::fill_n(maps_.begin(), rates_.map_size(), Sloped{0, 0});
        for (std::size_t term = terms + 1; term > 0; --term) {
            for (std::size_t column = 0; column <= states(); ++column) {
                rates_.copy(&maps_[column * states()], vector);
                rates_.apply(rates_.map(), column == states(), vector, image);
                for (std::size_t row = 0; row < states(); ++row) {
                    add_scaled(maps_[column * states() + row] = {row == column ? 1.0 : 0.0, 0},
                               step / static_cast<double>(term), image[row]);
                }
            }
        }
        for (Sloped* map = maps_.data(); squarings-- > 0; map += rates_.map_size()) {
            for (std::size_t column = 0; column <= states(); ++column) {
                rates_.copy(map + column * states(), vector);
                rates_.apply(map, column == states(), vector, image);
                rates_.copy(image, map + rates_.map_size() + column * states());
            }
        }
    }

    /// The Taylor series of the solution about its start.
    void expand(std::span<const double> start) {
        Vector vector(spare_.data());
        Vector slope(&spare_[states()]);
        for (std::size_t row = 0; row < states(); ++row) {
            series_[row] = vector[row] = rates_.load(start.data(), row);
        }
        for (std::size_t term = 1; term <= terms; ++term) {
            rates_.apply(rates_.map(), term == 1, vector, slope);
            for (std::size_t row = 0; row < states(); ++row) {
                add_scaled(vector[row] = {0, 0}, 1 / static_cast<double>(term), slope[row]);
            }
            rates_.copy(vector, &series_[term * states()]);
        }
    }

    double reach_time(double time, double step, double* point) {
        Vector vector(spare_.data());
        Vector image(&spare_[states()]);
        const auto steps = static_cast<std::uint64_t>(time / step);
        const double rest = time - static_cast<double>(steps) * step;
        rates_.copy(series_.data(), vector);
        double power = 1;
        for (std::size_t term = 1; term <= terms; ++term) {
            power *= rest;
            for (std::size_t row = 0; row < states(); ++row) {
                add_scaled(vector[row], power, series_[term * states() + row]);
            }
        }
        for (std::uint64_t left = steps; left > 0; left &= left - 1) {
            rates_.apply(&maps_[std::countr_zero(left) * rates_.map_size()], true, vector, image);
            rates_.copy(image, vector);
        }
        return rates_.store(vector, point);
    }

    const LinearRates<States>& rates_;
    std::vector<Sloped> maps_;
    std::vector<Sloped> series_;
    std::vector<Sloped> spare_;
};

} // namespace credence::solvers
