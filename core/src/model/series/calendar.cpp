#include "model/series/calendar.hpp"

#include "model/compile/definitions.hpp"
#include "model/series/series_compiler.hpp"

#include <credence/config.hpp>
#include <fmt/format.h>

#include <chrono>
#include <regex>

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

/// The months, quarters, halves or ISO weeks since some fixed time.
std::optional<double> period_of(const std::string& label) {
    static const std::regex spelling(R"((\d{4})[-/_ ]?([MQHW]?)(\d\d?))", std::regex::icase);
    std::smatch parts;
    if (label.size() > 8 || !std::regex_match(label, parts, spelling)) {
        return std::nullopt;
    }
    const int year = std::stoi(parts[1]);
    const int number = std::stoi(parts[3]);
    const int letter =
        parts[2].length() > 0 ? std::toupper(static_cast<unsigned char>(*parts[2].first)) : 'M';
    const int count = letter == 'M' ? 12 : letter == 'Q' ? 4 : letter == 'H' ? 2 : 53;
    if (number < 1 || number > count) {
        return std::nullopt;
    }
    // The first week holds the 4th of January, and 1970 began on a Thursday.
    return number + (letter == 'W' ? std::floor((time_in(chrono::year(year) / chrono::January, 4) + 3) / 7)
                                   : year * count);
}

/// With one element for each row, it could follow neither the times nor the series.
void require_rows_in_order(Scope& scope, const Axis& axis) {
    if (!scope.fitted().text().series.is_given) {
        return;
    }
    const Timeline& line = scope.fitted().series().timeline({});
    if (axis.size == line.size() && (line.series_count() > 1 || !consecutive(line.order))) {
        throw InputError(
            "this prior runs along its own elements, and the rows are not one series in that order",
            "index it by the times, as in level[year], or level[shop, year] for several series");
    }
}

/// Text that has no order of its own must at least come in the order of its labels.
void require_labels_in_order(const Column& column) {
    const Coding coding = column.coding();
    if (column.order_is_given || sort_by_time(coding.levels->labels)) {
        return;
    }
    for (double next = 0; const double code : coding.codes) {
        if (code > next) {
            throw InputError(fmt::format("'{}' is text, such as '{}', so its order in time is unknown",
                                         column.name, coding.levels->labels[0]),
                             "give the order under the data's `levels`");
        }
        next += code == next ? 1 : 0;
    }
}

} // namespace

bool sort_by_time(std::span<const std::string> labels) {
    const auto pattern = [](std::string label) {
        std::ranges::replace_if(
            label, [](unsigned char byte) { return std::isdigit(byte) != 0; }, '0');
        return label;
    };
    // One number, or a year and then others.
    static const std::regex sortable("[^0]*(0+|0000([^0]+0+)+)[^0]*");
    constexpr std::size_t longest = 100;
    const std::string first = pattern(labels[0]);
    return first.size() < longest && std::regex_match(first, sortable) &&
           std::ranges::all_of(labels, [&](const std::string& label) { return pattern(label) == first; });
}

std::vector<double> times_of_labels(std::span<const std::string> labels) {
    std::vector<double> times =
        mapped(labels, [](const std::string& label) { return period_of(label).value_or(not_a_number); });
    // 2010-11 and 2011-12 are years, if all are like them.
    const auto spans_years = [](const std::string& label) {
        return label.size() == 7 && (std::stoi(label) + 1) % 100 == parse_number(label.substr(5));
    };
    if (any_nan(times) || std::ranges::all_of(labels, spans_years)) {
        std::iota(times.begin(), times.end(), 1);
    }
    return times;
}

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
    if (!axis.levels) {
        require_rows_in_order(scope, axis);
        std::vector<double> counted(axis.size);
        std::iota(counted.begin(), counted.end(), 1);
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
        if (fitted != nullptr) {
            require_labels_in_order(*fitted);
        }
        return times_of_labels(axis.levels->labels);
    }
    if (const auto odd = std::ranges::find_if(times, is_nan); odd != times.end()) {
        throw InputError(fmt::format("the {} '{}' is no time, as the fitted ones are", axis.levels->column,
                                     axis.label(odd - times.begin())));
    }
    const Calendar calendar(old, date_of(axis.label(0)) || (fitted != nullptr && fitted->holds_dates()));
    return mapped(times, [&](double time) { return calendar.place_of(time); });
}

} // namespace credence
