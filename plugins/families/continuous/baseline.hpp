#pragma once

#include <credence/call.hpp>

namespace credence::families {

/// A hazard that is a positive sum of cubic B-splines, and constant after the last knot.
class Baseline {
public:
    /// The knots rise from 0.
    explicit Baseline(std::vector<double> knots);

    /// Of a piece's table: four coefficients of the hazard in the time since the piece began, and its
    /// integral up to the piece.
    static constexpr std::size_t stride = 5;

    /// Where a time lies.
    struct Place {
        /// In the table.
        std::size_t first;
        double since;
    };

    [[nodiscard]] std::span<const double> knots() const { return knots_; }
    [[nodiscard]] std::size_t table_size() const { return stride * knots_.size(); }
    void tabulate(std::span<const double> log_rates, std::span<double> table) const;
    /// It uses up `slopes`, the derivatives by the table.
    void pull_back(const Operand& log_rates, std::span<double> slopes) const;

    /// For a time from 0 up.
    [[nodiscard]] Place place_of(double time) const {
        std::size_t piece = 0;
        for (const double knot : std::span(knots_).subspan(1)) {
            piece += knot <= time ? 1 : 0;
        }
        return {stride * piece, time - knots_[piece]};
    }

    static double hazard(const double* table, Place place) {
        const double* own = table + place.first;
        return own[0] + place.since * (own[1] + place.since * (own[2] + place.since * own[3]));
    }
    static double trend(const double* table, Place place) {
        const double* own = table + place.first;
        return own[1] + place.since * (2 * own[2] + place.since * 3 * own[3]);
    }
    static double integral(const double* table, Place place) {
        const double* own = table + place.first;
        const double since = place.since;
        return own[4] +
               since * (own[0] + since * (own[1] / 2 + since * (own[2] * (1.0 / 3) + since * own[3] / 4)));
    }
    /// Adds the derivatives by the table, given those by the hazard and the integral.
    static void add_slopes(double* slopes, Place place, double by_hazard, double by_integral) {
        double* own = slopes + place.first;
        const double since = place.since;
        own[0] += by_hazard + by_integral * since;
        own[1] += since * (by_hazard + by_integral * since / 2);
        own[2] += since * since * (by_hazard + by_integral * since * (1.0 / 3));
        own[3] += since * since * since * (by_hazard + by_integral * since / 4);
        own[4] += by_integral;
    }

    /// When the integral reaches that amount.
    [[nodiscard]] double time_of(const double* table, double amount) const;

private:
    std::vector<double> knots_;
    /// As [piece][each of the four splines that it has][power].
    std::vector<double> polynomials_;
};

} // namespace credence::families
