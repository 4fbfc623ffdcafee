#include <credence/sdk/detail/cells.hpp>

#include <credence/config.hpp>
#include <credence/detail/lists.hpp>
#include <credence/range.hpp>

#include <cmath>
#include <fstream>

namespace credence {

std::string text_of(const Value& value) {
    if (const auto* list = std::get_if<Value::List>(&value.content())) {
        return "[" + join(list->items, ", ", text_of) + "]";
    }
    if (const auto* truth = std::get_if<bool>(&value.content())) {
        return *truth ? "true" : "false";
    }
    return std::holds_alternative<std::string>(value.content()) ? value.text() : number_text(value.number());
}

std::string quoted_cell(std::string_view text) {
    std::string cell =
        text.find_first_of("=+-@\t\r") == 0 && !std::isfinite(parse_number(text).value_or(infinity)) ? "\"'"
                                                                                                     : "\"";
    for (const char character : text) {
        cell.append(character == '"' ? 2 : 1, character);
    }
    return cell + '"';
}

std::string csv_cell(const Value& value) {
    if (const auto* number = std::get_if<double>(&value.content())) {
        return std::isnan(*number) ? "" : number_text(*number);
    }
    const std::string text = text_of(value);
    const bool is_plain =
        std::holds_alternative<std::int64_t>(value.content()) ||
        (text.find_first_of(",;\"\t\r\n") == std::string::npos && text.find_first_of("=+-@ ") != 0);
    return is_plain ? text : quoted_cell(text);
}

void write_whole(const std::filesystem::path& file, std::string_view content) {
    std::ofstream stream(file, std::ios::binary);
    stream << content;
    stream.close();
    if (!stream) {
        throw std::system_error(errno, std::generic_category(), "can't write '" + file.string() + "'");
    }
}

} // namespace credence
