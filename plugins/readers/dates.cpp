#include "dates.hpp"

#include "text.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>

namespace credence::readers {
namespace {

constexpr double seconds_per_day = 86400;

/// Reads the start of `text`, and leaves the rest there.
bool scan(const char*& text, const char* format, std::tm& time) {
    std::tm scanned = time;
    const char* rest = strptime(text, format, &scanned);
    if (rest != nullptr) {
        text = rest;
        time = scanned;
    }
    return rest != nullptr;
}

/// What may follow a date: nothing, or a time and perhaps a zone. Gives the fraction of a second.
std::optional<double> scan_time(const char* text, std::tm& time) {
    double fraction = 0;
    if (*text == 'T' || *text == ' ') {
        ++text;
        if (!scan(text, "%I:%M:%S %p", time) && !scan(text, "%I:%M %p", time) &&
            !scan(text, "%H:%M:%S", time) && !scan(text, "%H:%M", time)) {
            return std::nullopt;
        }
        if (*text == '.') {
            for (double unit = 0.1; is_digit(*++text); unit /= 10) {
                fraction += unit * (*text - '0');
            }
        }
        static_cast<void>(scan(text, " UTC", time) || scan(text, "%z", time));
    }
    return *text == '\0' ? std::optional(fraction) : std::nullopt;
}

void replace(std::string& text, std::string_view part, std::string_view replacement) {
    if (const std::size_t place = text.find(part); place != std::string::npos) {
        text.replace(place, part.size(), replacement);
    }
}

} // namespace

std::optional<double> read_date(std::string_view cell, const std::string& format) {
    const std::string terminated(cell);
    const char* text = terminated.c_str();
    std::tm time{};
    time.tm_mday = 1;
    if (!scan(text, format.c_str(), time)) {
        return std::nullopt;
    }
    const std::optional<double> fraction = scan_time(text, time);
    const int year = 1900 + time.tm_year;
    const auto date = std::chrono::year(year) / (time.tm_mon + 1) / time.tm_mday;
    // %Y would take the 24 of 03/04/24 for the year 24.
    if (!fraction || !date.ok() || year < 1000) {
        return std::nullopt;
    }
    const double seconds =
        3600.0 * time.tm_hour + 60.0 * time.tm_min + time.tm_sec + *fraction - time.tm_gmtoff;
    return std::chrono::sys_days(date).time_since_epoch().count() + seconds / seconds_per_day;
}

std::optional<double> read_iso_date(std::string_view cell) {
    static const std::string format = "%Y-%m-%d";
    return cell.size() >= 8 && cell[4] == '-' ? read_date(cell, format) : std::nullopt;
}

std::string date_format_of(const Config& option) {
    std::string format = option.text();
    if (format.find('%') == std::string::npos) {
        std::transform(format.begin(), format.end(), format.begin(),
                       [](unsigned char letter) { return std::toupper(letter); });
        constexpr std::array<std::array<std::string_view, 2>, 8> fields{{{"YYYY", "%Y"},
                                                                         {"YY", "%y"},
                                                                         {"MMMM", "%b"},
                                                                         {"MMM", "%b"},
                                                                         {"MM", "%m"},
                                                                         {"M", "%m"},
                                                                         {"DD", "%d"},
                                                                         {"D", "%d"}}};
        for (const auto& [written, directive] : fields) {
            replace(format, written, directive);
        }
    }
    if (format.find("%Y") == std::string::npos && format.find("%y") == std::string::npos &&
        format.find("%F") == std::string::npos && format.find("%D") == std::string::npos) {
        throw InputError(option.position(), "the date format '" + option.text() + "' has no year",
                         "write it like DD/MM/YYYY, or like \"%d/%m/%Y\"");
    }
    return format;
}

std::size_t packed_width(std::string_view format) {
    std::size_t width = 0;
    for (; !format.empty(); format.remove_prefix(2)) {
        if (format.size() < 2 || format[0] != '%' || format.find_first_of("YymdHMS") != 1) {
            return 0;
        }
        width += format[1] == 'Y' ? 4 : 2;
    }
    // Nearly any number of four digits would fit a shorter one.
    return width >= 6 ? width : 0;
}

std::vector<std::string> possible_date_formats(std::string_view cell) {
    std::vector<std::string> formats;
    if (std::count_if(cell.begin(), cell.end(), is_digit) < 3) {
        return formats;
    }
    for (const char* format :
         {"%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d", "%d.%m.%Y", "%m.%d.%Y", "%Y.%m.%d", "%d-%m-%Y", "%m-%d-%Y",
          "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y", "%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%b-%y"}) {
        if (read_date(cell, format)) {
            formats.emplace_back(format);
        }
    }
    return formats;
}

} // namespace credence::readers
