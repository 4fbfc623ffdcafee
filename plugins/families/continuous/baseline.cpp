#include "baseline.hpp"

#include <credence/sdk/splines.hpp>

#include <cmath>

namespace credence::families {

Baseline::Baseline(std::vector<double> knots)
    : knots_(std::move(knots)), polynomials_(16 * (knots_.size() - 1)) {
    const BSplines splines(knots_, 3);
    std::vector<double> derivatives(splines.size());
    for (std::size_t piece = 0; piece + 1 < knots_.size(); ++piece) {
        for (std::size_t power = 0; power < 4; ++power) {
            splines.evaluate(knots_[piece], power, derivatives);
            for (std::size_t spline = 0; spline < 4; ++spline) {
                polynomials_[16 * piece + 4 * spline + power] =
                    derivatives[piece + spline] / std::tgamma(static_cast<double>(power + 1));
            }
        }
    }
}

void Baseline::tabulate(std::span<const double> log_rates, std::span<double> table) const {
    std::ranges::fill(table, 0);
    const std::size_t pieces = knots_.size() - 1;
    for (std::size_t spline = 0; spline < log_rates.size(); ++spline) {
        const double rate = table[stride * pieces] = std::exp(log_rates[spline]);
        for (std::size_t piece = std::max<std::size_t>(spline, 3) - 3; piece <= spline && piece < pieces;
             ++piece) {
            for (std::size_t power = 0; power < 4; ++power) {
                table[stride * piece + power] +=
                    rate * polynomials_[16 * piece + 4 * (spline - piece) + power];
            }
        }
    }
    for (std::size_t piece = 0; piece < pieces; ++piece) {
        table[stride * (piece + 1) + 4] =
            integral(table.data(), {stride * piece, knots_[piece + 1] - knots_[piece]});
    }
}

void Baseline::pull_back(const Operand& log_rates, std::span<double> slopes) const {
    const std::size_t pieces = knots_.size() - 1;
    for (std::size_t piece = pieces; piece-- > 0;) {
        add_slopes(slopes.data(), {stride * piece, knots_[piece + 1] - knots_[piece]}, 0,
                   slopes[stride * (piece + 1) + 4]);
    }
    for (std::size_t spline = 0; spline < log_rates.gradient.size(); ++spline) {
        double total = spline + 1 == log_rates.gradient.size() ? slopes[stride * pieces] : 0;
        for (std::size_t piece = std::max<std::size_t>(spline, 3) - 3; piece <= spline && piece < pieces;
             ++piece) {
            for (std::size_t power = 0; power < 4; ++power) {
                total +=
                    slopes[stride * piece + power] * polynomials_[16 * piece + 4 * (spline - piece) + power];
            }
        }
        log_rates.gradient[spline] += total == 0 ? 0 : total * std::exp(log_rates.values[spline]);
    }
}

// By Newton's method, with bisection where a step would leave the bracket.
double Baseline::time_of(const double* table, double amount) const {
    constexpr int most_steps = 60;
    std::size_t piece = 0;
    while (piece + 1 < knots_.size() && table[stride * (piece + 1) + 4] <= amount) {
        ++piece;
    }
    double early = 0;
    double late = piece + 1 < knots_.size() ? knots_[piece + 1] - knots_[piece] : infinity;
    Place place{stride * piece, 0};
    for (int step = 0; step < most_steps; ++step) {
        const double excess = integral(table, place) - amount;
        if (!(std::abs(excess) > 1e-12 * amount)) {
            return knots_[piece] + (std::isfinite(excess) ? place.since : -excess);
        }
        (excess < 0 ? early : late) = place.since;
        const double next = place.since - excess / hazard(table, place);
        place.since = next > early && next < late ? next : (early + late) / 2;
    }
    return knots_[piece] + place.since;
}

} // namespace credence::families
