#include "table_formats.hpp"

#include <credence/detail/lists.hpp>
#include <credence/error.hpp>
#include <credence/sdk/detail/cells.hpp>

#include <fmt/core.h>
#include <pugixml.hpp>
#include <xlsxwriter.h>
#include <zip.h>

#include <cmath>
#include <map>

namespace credence::exchange {

namespace {

bool is_number(const Value& value) {
    return std::holds_alternative<double>(value.content()) ||
           std::holds_alternative<std::int64_t>(value.content());
}

bool holds_numbers(const Table& table, std::size_t column) {
    return !table.rows.empty() &&
           std::ranges::all_of(table.rows, [&](const auto& row) { return is_number(row[column]); });
}

/// The digits before the point are all kept, and R-hat keeps those by which it is judged.
std::string rounded(const Value& value, const std::string& column, int digits) {
    const double number = value.number();
    if (!std::isfinite(number) || number == 0 || std::holds_alternative<std::int64_t>(value.content())) {
        return std::isnan(number) ? "" : text_of(value);
    }
    const int magnitude = static_cast<int>(std::floor(std::log10(std::abs(number))));
    return magnitude < -5 || magnitude > 14
               ? fmt::format("{:.{}e}", number, digits - 1)
               : fmt::format("{:.{}f}", number, column == "rhat" ? 3 : std::max(digits - 1 - magnitude, 0));
}

std::string markdown_text(std::string_view text) {
    std::string result;
    for (const char character : text) {
        result += std::string_view(R"(\`*_[]<>|~$&#^)").find(character) != std::string_view::npos ? "\\" : "";
        result += character == '\n' || character == '\r' ? ' ' : character;
    }
    return result;
}

std::string latex_text(std::string_view text) {
    static const std::map<char, std::string> commands{{'\\', "\\textbackslash{}"},
                                                      {'~', "\\textasciitilde{}"},
                                                      {'^', "\\textasciicircum{}"},
                                                      {'|', "\\textbar{}"},
                                                      {'<', "\\textless{}"},
                                                      {'>', "\\textgreater{}"},
                                                      {'[', "{[}"},
                                                      {']', "{]}"},
                                                      {'*', "{*}"},
                                                      {'\n', " "},
                                                      {'\r', " "}};
    std::string result;
    for (const char character : text) {
        result += std::string_view("&%$#_{}").find(character) != std::string_view::npos ? "\\" : "";
        result += commands.contains(character) ? commands.at(character) : std::string(1, character);
    }
    return result;
}

template <class Cell>
std::string lines_of(const Table& table, std::string_view start, std::string_view between,
                     std::string_view end, Cell cell) {
    std::string text;
    for (const std::vector<Value>& row : table.rows) {
        text.append(start)
            .append(join(indices(row.size()), between,
                         [&](std::size_t column) { return cell(row[column], table.columns[column]); }))
            .append(end);
    }
    return text;
}

/// libxlsxwriter builds each part in a temporary file, and does not notice if a write to that fails.
bool is_whole_workbook(const std::filesystem::path& file) {
    const std::unique_ptr<zip_t, decltype(&zip_discard)> archive(zip_open(file.c_str(), ZIP_RDONLY, nullptr),
                                                                 zip_discard);
    for (zip_int64_t index = 0; archive && index < zip_get_num_entries(archive.get(), 0); ++index) {
        zip_stat_t status;
        const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> part(
            zip_fopen_index(archive.get(), index, 0), zip_fclose);
        if (!part || zip_stat_index(archive.get(), index, 0, &status) != 0) {
            return false;
        }
        std::string text(status.size, '\0');
        if (zip_fread(part.get(), text.data(), text.size()) != std::ssize(text) ||
            !pugi::xml_document().load_buffer_inplace(text.data(), text.size())) {
            return false;
        }
    }
    return archive != nullptr;
}

} // namespace

std::string as_csv(const Table& table) {
    return join(table.columns, ",", csv_cell) + "\n" +
           lines_of(table, "", ",", "\n",
                    [](const Value& value, const std::string&) { return csv_cell(value); });
}

std::string as_markdown(const Table& table, int digits) {
    return fmt::format(
        "| {} |\n| {} |\n{}", join(table.columns, " | ", markdown_text),
        join(indices(table.columns.size()), " | ",
             [&](std::size_t column) { return holds_numbers(table, column) ? "---:" : "---"; }),
        lines_of(table, "| ", " | ", " |\n", [&](const Value& value, const std::string& column) {
            return is_number(value) ? rounded(value, column, digits) : markdown_text(text_of(value));
        }));
}

std::string as_latex(const Table& table, int digits) {
    const auto cell = [&](const Value& value, const std::string& column) {
        const std::string text =
            is_number(value) ? rounded(value, column, digits) : latex_text(text_of(value));
        return is_number(value) && text.starts_with('-') ? "$-$" + text.substr(1) : text;
    };
    return fmt::format("\\begin{{tabular}}{{{}}}\n\\hline\n{} \\\\\n\\hline\n{}\\hline\n\\end{{tabular}}\n",
                       join(indices(table.columns.size()), "",
                            [&](std::size_t column) { return holds_numbers(table, column) ? "r" : "l"; }),
                       join(table.columns, " & ", latex_text), lines_of(table, "", " & ", " \\\\\n", cell));
}

void write_workbook(const Table& table, const std::filesystem::path& file) {
    std::string folder = file.parent_path();
    lxw_workbook_options options{.tmpdir = folder.data()};
    lxw_workbook* workbook = workbook_new_opt(file.c_str(), &options);
    if (workbook == nullptr) {
        throw std::bad_alloc();
    }
    lxw_worksheet* sheet = workbook_add_worksheet(workbook, nullptr);
    lxw_format* bold = workbook_add_format(workbook);
    format_set_bold(bold);
    worksheet_freeze_panes(sheet, 1, 0);
    lxw_error error =
        table.columns.size() > LXW_COL_MAX ? LXW_ERROR_WORKSHEET_INDEX_OUT_OF_RANGE : LXW_NO_ERROR;
    for (lxw_col_t column = 0; error == LXW_NO_ERROR && column < table.columns.size(); ++column) {
        error = worksheet_write_string(sheet, 0, column, table.columns[column].c_str(), bold);
        for (lxw_row_t row = 0; error == LXW_NO_ERROR && row < table.rows.size(); ++row) {
            if (const Value& value = table.rows[row][column];
                is_number(value) && std::isfinite(value.number())) {
                error = worksheet_write_number(sheet, row + 1, column, value.number(), nullptr);
            } else if (!is_number(value) || !std::isnan(value.number())) {
                error = worksheet_write_string(sheet, row + 1, column, text_of(value).c_str(), nullptr);
            }
        }
    }
    const lxw_error closing = workbook_close(workbook);
    if (error != LXW_NO_ERROR) {
        throw InputError(
            fmt::format("the table '{}' does not fit a sheet: {}", table.name, lxw_strerror(error)),
            "write it as CSV");
    }
    if (const int cause = errno; closing != LXW_NO_ERROR || !is_whole_workbook(file)) {
        std::filesystem::remove(file);
        throw std::system_error(cause, std::generic_category(), "can't write '" + file.string() + "'");
    }
}

} // namespace credence::exchange
