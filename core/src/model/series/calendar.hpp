#pragma once

#include "model/compile/scope.hpp"

namespace credence {

/// The scale on which some times are evenly spaced: their own, or for dates that share a day of the month,
/// months.
class Calendar {
public:
    Calendar() = default;
    /// Dates count the days since 1970-01-01.
    Calendar(std::span<const double> times, bool dates);

    [[nodiscard]] bool has_dates() const { return dates_; }
    [[nodiscard]] double place_of(double time) const;
    /// The reverse, for a place that is a whole number of months from the others.
    [[nodiscard]] double time_at(double place) const;
    /// A number, or a date as 2024-03-01.
    [[nodiscard]] std::string text_of(double time) const;

private:
    bool dates_ = false;
    /// Of the month; 31 is its last. 0 if the scale is not months.
    unsigned day_ = 0;
};

/// Whether labels of text sort by time, as 2024-03 and week07 do.
bool sort_by_time(std::span<const std::string> labels);
/// Labels such as 2024-03, 2024Q1 or 2024W07 count in those periods, and any others by their order.
std::vector<double> times_of_labels(std::span<const std::string> labels);

/// For Call::times. Throws InputError.
std::vector<double> times_along(Scope& scope, const Axis& axis);

} // namespace credence
