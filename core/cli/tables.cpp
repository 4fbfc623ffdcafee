#include "tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace credence::cli {
namespace {

constexpr std::size_t most_rows = 40;

/// Four digits, or as many more as it takes to show two digits of `resolution`.
std::string rounded(double number, double resolution) {
    const double size = std::abs(number);
    if (!std::isfinite(number) || size == 0) {
        return fmt::format("{}", std::isnan(number) ? std::abs(number) : number + 0.0);
    }
    const int magnitude = static_cast<int>(std::floor(std::log10(size)));
    const int digits = std::clamp(resolution > 0 && resolution < size
                                      ? magnitude - static_cast<int>(std::floor(std::log10(resolution))) + 2
                                      : 0,
                                  4, 15);
    return magnitude < -4 || magnitude > 14
               ? fmt::format("{:.{}e}", number, digits - 1)
               : fmt::format("{:.{}f}", number, std::max(0, digits - 1 - magnitude));
}

std::string cell_text(const Value& value, double resolution) {
    if (const auto* number = std::get_if<double>(&value.content())) {
        return rounded(*number, resolution);
    }
    return std::visit(
        [&]<class Content>(const Content& content) {
            if constexpr (std::is_same_v<Content, Value::List>) {
                std::vector<std::string> items;
                for (const Value& item : content.items) {
                    items.push_back(cell_text(item, resolution));
                }
                return fmt::format("[{}]", fmt::join(items, ", "));
            } else {
                return printable(fmt::format("{}", content));
            }
        },
        value.content());
}

std::size_t width_of(const std::string& text) {
    return std::count_if(text.begin(), text.end(),
                         [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

std::string table_text(const Table& table) {
    // A mean of 1e9 with an sd of 0.1 needs more digits than usual.
    const std::size_t spread =
        std::find(table.columns.begin(), table.columns.end(), "sd") - table.columns.begin();
    std::vector<std::vector<std::string>> lines{table.columns};
    for (std::size_t row = 0; row < std::min(table.rows.size(), most_rows); ++row) {
        const std::vector<Value>& cells = table.rows[row];
        const double* resolution =
            spread < cells.size() ? std::get_if<double>(&cells[spread].content()) : nullptr;
        const double* centre =
            spread > 0 && resolution != nullptr ? std::get_if<double>(&cells[spread - 1].content()) : nullptr;
        lines.emplace_back();
        for (const Value& cell : cells) {
            const double* number = std::get_if<double>(&cell.content());
            const bool near_centre =
                centre != nullptr && number != nullptr && std::abs(*number - *centre) < 10 * *resolution;
            // What comes before the mean tells the rows apart, as a time does.
            const bool is_key = centre != nullptr && number != nullptr && &cell < &cells[spread - 1];
            lines.back().push_back(is_key ? fmt::format("{:.7g}", *number)
                                          : cell_text(cell, near_centre ? *resolution : 0));
        }
    }
    std::vector<std::size_t> widths(table.columns.size());
    for (const auto& line : lines) {
        std::transform(
            line.begin(), line.end(), widths.begin(), widths.begin(),
            [](const std::string& cell, std::size_t width) { return std::max(width, width_of(cell)); });
    }
    std::string text;
    for (const auto& line : lines) {
        for (std::size_t column = 0; column < line.size(); ++column) {
            const bool words =
                !table.rows.empty() && std::holds_alternative<std::string>(table.rows[0][column].content());
            const std::string padding(widths[column] - width_of(line[column]), ' ');
            text += "  " + (words ? line[column] + padding : padding + line[column]);
        }
        text += '\n';
    }
    if (table.rows.size() > most_rows) {
        text += fmt::format("  ... and {} more rows in results.json\n", table.rows.size() - most_rows);
    }
    return text;
}

} // namespace

std::string results_text(const Results& results) {
    std::string text;
    for (const auto& [name, value] : results.values) {
        text += fmt::format("  {}: {}\n", printable(name), cell_text(value, 0.01));
    }
    for (const Table& table : results.tables) {
        text +=
            results.tables.size() > 1 || !results.values.empty() ? "  " + printable(table.name) + ":\n" : "";
        text += table_text(table);
    }
    return text;
}

std::string printable(std::string text) {
    std::replace_if(
        text.begin(), text.end(),
        [](unsigned char byte) { return (byte < ' ' && byte != '\n') || byte == 0x7F; }, '?');
    return text;
}

} // namespace credence::cli
