#include "model/series/calendar.hpp"

#include "model/compile/definitions.hpp"

#include <fmt/format.h>

#include <chrono>

namespace credence {
namespace {

namespace chrono = std::chrono;

chrono::year_month_day day_of(double time) {
    return chrono::sys_days(chrono::days(static_cast<int>(std::clamp(std::floor(time), -1e7, 1e7))));
}

/// That day of the month, or its last.
double time_in(chrono::year_month month, unsigned day) {
    const chrono::sys_days date = month / std::min(chrono::day(day), (month / chrono::last).day());
    return static_cast<double>(date.time_since_epoch().count());
}

chrono::year_month month_of(double time) {
    const chrono::year_month_day date = day_of(time);
    return date.year() / date.month();
}

} // namespace

Calendar::Calendar(std::span<const double> times, bool dates) : dates_(dates) {
    if (!dates) {
        return;
    }
    unsigned latest = 0;
    for (const double time : times) {
        latest = std::max(latest, static_cast<unsigned>(day_of(time).day()));
    }
    for (const unsigned day : {latest, 31U}) {
        if (std::ranges::all_of(times, [&](double time) { return time == time_in(month_of(time), day); })) {
            day_ = day;
        }
    }
}

double Calendar::place_of(double time) const {
    if (day_ == 0) {
        return time;
    }
    constexpr double days_per_month = 30.436875;
    const chrono::year_month month = month_of(time);
    return 12.0 * static_cast<int>(month.year()) + static_cast<unsigned>(month.month()) - 1 +
           (time - time_in(month, day_)) / days_per_month;
}

double Calendar::time_at(double place) const {
    if (day_ == 0) {
        return place;
    }
    return time_in(chrono::year(0) / chrono::January + chrono::months(std::lround(place)), day_);
}

std::string Calendar::text_of(double time) const {
    if (!dates_) {
        return number_text(time);
    }
    constexpr double seconds_per_day = 86400;
    const double days = std::floor(time + 0.5 / seconds_per_day);
    const long seconds = std::lround(std::max(time - days, 0.0) * seconds_per_day);
    const chrono::year_month_day date = day_of(days);
    return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                       static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day())) +
           (seconds == 0
                ? ""
                : fmt::format(" {:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60));
}

std::vector<double> times_along(Scope& scope, const Axis& axis) {
    std::vector<double> counted(axis.size);
    std::iota(counted.begin(), counted.end(), 1);
    if (!axis.levels) {
        return counted;
    }
    const Column* fitted = scope.fitted().columns()->found(axis.levels->column);
    std::unordered_map<std::string, double> known;
    for (const Column* column : {fitted, scope.new_column(axis.levels->column)}) {
        for (std::size_t row = 0;
             column != nullptr && column->numbers && !column->labels.empty() && row < column->shape.size();
             ++row) {
            known.try_emplace(column->labels[row], (*column->numbers)[row]);
        }
    }
    std::vector<double> times;
    for (const std::string& label : axis.levels->labels) {
        const auto found = known.find(label);
        times.push_back(found != known.end() ? found->second : value_of_text(label).value_or(not_a_number));
    }
    const auto old = std::span(times).first(axis.size - scope.unseen_labels(axis));
    if (any_nan(old)) {
        return counted;
    }
    if (const auto odd = std::ranges::find_if(times, is_nan); odd != times.end()) {
        throw InputError(fmt::format("the {} '{}' is no time, as the fitted ones are", axis.levels->column,
                                     axis.label(odd - times.begin())));
    }
    const Calendar calendar(old, date_of(axis.label(0)) || (fitted != nullptr && fitted->holds_dates()));
    return mapped(times, [&](double time) { return calendar.place_of(time); });
}

} // namespace credence
