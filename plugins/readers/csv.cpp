#include "column.hpp"
#include "layout.hpp"
#include "records.hpp"
#include "text.hpp"

#include <credence/plugin.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

namespace credence::readers {
namespace {

using Wanted = std::function<bool(const std::string&)>;

/// Gathers a file's records into columns, and refuses those that don't fit the header.
class CellTable {
public:
    CellTable(std::string file_name, const Layout& layout, const Wanted& wanted)
        : file_name_(std::move(file_name)), layout_(layout), wanted_(wanted) {}

    void add(const Record& record) {
        if (record.line < layout_.header_line) {
            return;
        }
        if (record.has_stray_quote && record.spans_lines) {
            refuse_open_quote(record.line);
        }
        std::span<const std::string_view> cells = record.cells;
        // In a file of one column, "" is how a missing value is told from an empty line.
        const bool is_empty = std::all_of(cells.begin(), cells.end(), std::mem_fn(&std::string_view::empty));
        if (is_empty && (layout_.separator != no_separator || names.empty())) {
            return;
        }
        if (names.empty()) {
            read_header(record);
            return;
        }
        if (line_of(row_count) != record.line) {
            lines_[row_count] = record.line;
        }
        cells = cells.subspan(layout_.row_names ? 1 : 0);
        check_row(cells);
        for (std::size_t column = 0; column < names.size(); ++column) {
            if (kept[column]) {
                columns[column].add(cells[column]);
            }
        }
        ++row_count;
    }

    [[noreturn]] void refuse_open_quote(std::size_t line) const {
        throw InputError(
            fmt::format("{}, line {}: a quote opens in this row and is not closed", file_name_, line),
            "close it; a quote inside a quoted cell is written twice, as \"\"");
    }

    [[nodiscard]] std::string place(std::size_t row) const {
        return fmt::format("{}, line {} (row {})", file_name_, line_of(row), row + 1);
    }

    std::vector<std::string> names;
    /// One that is not kept stays empty.
    std::vector<Cells> columns;
    std::vector<bool> kept;
    std::size_t row_count = 0;

private:
    [[nodiscard]] std::size_t line_of(std::size_t row) const {
        const auto& [first_row, line] = *std::prev(lines_.upper_bound(row));
        return line + row - first_row;
    }

    void read_header(const Record& record) {
        names.assign(record.cells.begin(), record.cells.end());
        header_width_ = names.size();
        while (names.back().empty()) {
            names.pop_back();
        }
        if (std::all_of(names.begin(), names.end(), is_number)) {
            throw InputError(fmt::format("{}, line {}: the header holds numbers, not the columns' names",
                                         file_name_, record.line),
                             "add a first line that names each column");
        }
        // NumPy's savetxt writes its header as a comment.
        if (names.front().starts_with("# ")) {
            names.front().erase(0, 2);
        }
        columns.resize(names.size());
        for (const std::string& name : names) {
            // A row of totals shows in the first column.
            kept.push_back(kept.empty() || !is_utf8(name) || wanted_(name));
        }
    }

    void check_row(std::span<const std::string_view> cells) const {
        const auto beyond = cells.subspan(std::min(cells.size(), header_width_));
        if (cells.size() < names.size() ||
            !std::all_of(beyond.begin(), beyond.end(), std::mem_fn(&std::string_view::empty))) {
            throw InputError(
                fmt::format("{}: the row has {} cell{}, but the header on line {} names {} column{}",
                            place(row_count), cells.size(), cells.size() == 1 ? "" : "s", layout_.header_line,
                            names.size(), names.size() == 1 ? "" : "s"),
                cells.size() < names.size()
                    ? "give each column a cell, empty or NA if it is missing, and remove notes below the "
                      "table"
                    : "put a cell that holds the separator in double quotes, or set `separator`");
        }
        if (names.size() > 1 && std::equal(names.begin(), names.end(), cells.begin())) {
            throw InputError(fmt::format("{}: the header is repeated", place(row_count)), "remove this line");
        }
    }

    std::string file_name_;
    Layout layout_;
    const Wanted& wanted_;
    std::size_t header_width_ = 0;
    /// The line of each row that does not start on the line after the row before it.
    std::map<std::size_t, std::size_t> lines_{{0, 0}};
};

std::optional<char> separator_of(const Options& options) {
    if (!options.has("separator")) {
        return std::nullopt;
    }
    const std::string& text = options.text("separator");
    const std::map<std::string_view, char> named{
        {"comma", ','}, {"semicolon", ';'}, {"tab", '\t'}, {"\\t", '\t'}, {"space", ' '}};
    if (const auto found = named.find(text); found != named.end()) {
        return found->second;
    }
    if (text.size() != 1 || text.find_first_of("\"\r\n") != std::string::npos) {
        throw InputError(options.config("separator").position(),
                         fmt::format("{} can't separate cells", quote(text)),
                         "give one character in quotes, such as \";\", or comma, semicolon, tab or space");
    }
    return text[0];
}

class CsvReader final : public Reader {
public:
    explicit CsvReader(const Options& options)
        : options_(options), conventions_(options), separator_(separator_of(options)) {}

    [[nodiscard]] DataSet read(const std::filesystem::path& file) const override {
        return read_some(file, [](const std::string& /*name*/) { return true; });
    }

    [[nodiscard]] DataSet read_some(const std::filesystem::path& file, const Wanted& wanted) const override {
        const std::string file_name = file.filename();
        Layout layout;
        std::optional<CellTable> table;
        std::optional<RecordSplitter> splitter;
        read_text(file, options_, [&](std::string_view piece) {
            if (!table) {
                layout = find_layout(piece, separator_);
                table.emplace(file_name, layout, wanted);
                splitter.emplace(layout.separator, [&](const Record& record) { table->add(record); });
            }
            splitter->feed(piece);
        });
        if (splitter && !splitter->finish()) {
            table->refuse_open_quote(splitter->line());
        }
        if (!table || table->row_count == 0) {
            throw InputError(
                fmt::format("{} {}", file_name,
                            !table || table->names.empty() ? "is empty" : "has a header but no rows"),
                "a table has a line of column names, and then a line for each row");
        }
        refuse_comments(*table);
        refuse_totals(*table);
        const bool in_doubt =
            !options_.has("decimal") &&
            std::any_of(table->columns.begin(), table->columns.end(),
                        [&](const Cells& cells) { return needs_others(cells, layout.separator); });
        if (in_doubt && std::count(table->kept.begin(), table->kept.end(), false) > 0) {
            table.reset();
            return read(file);
        }
        const std::string corner(table->columns.front().last());
        DataSet data = variables_of(*table, decimal_marks(*table, layout.separator, in_doubt));
        refuse_unnamed_totals(*table, corner, data);
        refuse_repeated_names(data, fmt::format("{}, line {}", file_name, layout.header_line), "columns");
        return data;
    }

private:
    /// A row that was commented out still has all its cells.
    void refuse_comments(const CellTable& table) const {
        const Cells& cells = table.columns.front();
        if (cells.text().find("# ") == std::string_view::npos ||
            conventions_.holds_labels(table.names.front())) {
            return;
        }
        std::size_t row = 0;
        for (const std::string_view cell : cells) {
            if (cell.starts_with("# ")) {
                throw InputError(
                    fmt::format("{}: the row seems to be commented out", table.place(row)),
                    fmt::format("remove it; or add `labels: [{}]` to the source if it is an observation",
                                quote(table.names.front())));
            }
            ++row;
        }
    }

    /// A spreadsheet's last row would otherwise pass for one more observation.
    void refuse_totals(const CellTable& table) const {
        const std::string_view text = table.columns.front().text();
        const std::string_view last = table.columns.front().last();
        const bool is_total = equal_in_any_case(last, "total") || equal_in_any_case(last, "totals") ||
                              equal_in_any_case(last, "grand total") || equal_in_any_case(last, "sum");
        if (is_total && table.names.size() > 1 && text.data() + text.find(last) == last.data() &&
            !conventions_.holds_labels(table.names.front())) {
            throw InputError(
                fmt::format("{}: the last row, {}, seems to add up the others",
                            table.place(table.row_count - 1), quote(last)),
                fmt::format("remove it; or add `labels: [{}]` to the source if it is an observation",
                            quote(table.names.front())));
        }
    }

    /// An empty first cell, or `Average`, may well be an observation's, so there the numbers decide.
    void refuse_unnamed_totals(const CellTable& table, std::string_view corner, const DataSet& data) const {
        const bool is_mean = equal_in_any_case(corner, "average") || equal_in_any_case(corner, "mean");
        if ((!is_mean && !corner.empty()) || conventions_.holds_labels(table.names.front())) {
            return;
        }
        std::size_t matches = 0;
        for (const Variable& variable : data.variables) {
            if (variable.numbers.empty() || std::isnan(variable.numbers.back())) {
                continue;
            }
            double sum = 0;
            double count = 0;
            std::size_t positive = 0;
            for (const double number : std::span(variable.numbers).first(variable.numbers.size() - 1)) {
                sum += std::isnan(number) ? 0 : number;
                count += std::isnan(number) ? 0 : 1;
                positive += number > 0 ? 1 : 0;
            }
            const double expected = is_mean ? sum / count : sum;
            if (positive < 3 ||
                !(std::abs(variable.numbers.back() - expected) <= 0.005 * std::abs(expected))) {
                return;
            }
            ++matches;
        }
        if (matches > 0) {
            throw InputError(fmt::format("{}: the last row seems to {} the others",
                                         table.place(table.row_count - 1), is_mean ? "average" : "add up"),
                             fmt::format("remove it; or, if it is an observation, {}",
                                         is_mean ? "move it up" : "write NA in its first cell"));
        }
    }

    /// Whether it holds a number such as 1,234 and none that tells what that means.
    static bool needs_others(const Cells& cells, char separator) {
        const bool has_comma = cells.text().find(',') != std::string_view::npos;
        if ((!has_comma && (separator == ',' || cells.text().find('.') == std::string_view::npos)) ||
            decimal_mark_of(cells) != Decimal::unknown) {
            return false;
        }
        for (const std::string_view cell : cells) {
            if (cell.find_first_of(".,") != std::string_view::npos && is_number(cell)) {
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] bool is_numeric(const Cells& cells, Decimal mark) const {
        for (const std::string_view cell : cells) {
            if (!conventions_.is_missing(cell) && !read_number(cell, mark)) {
                return false;
            }
        }
        return true;
    }

    /// A column that leaves its decimal mark open takes that of the other columns of numbers, if they agree.
    [[nodiscard]] std::vector<Decimal> decimal_marks(const CellTable& table, char separator,
                                                     bool in_doubt) const {
        std::vector<Decimal> marks(table.columns.size());
        if (options_.has("decimal")) {
            std::fill(marks.begin(), marks.end(),
                      options_.text("decimal") == "point" ? Decimal::point : Decimal::comma);
            return marks;
        }
        bool points = false;
        bool commas = false;
        for (std::size_t column = 0; column < marks.size(); ++column) {
            marks[column] = decimal_mark_of(table.columns[column]);
            if (in_doubt && marks[column] != Decimal::unknown &&
                is_numeric(table.columns[column], marks[column])) {
                (marks[column] == Decimal::point ? points : commas) = true;
            }
        }
        for (std::size_t column = 0; column < marks.size(); ++column) {
            if (marks[column] != Decimal::unknown) {
                continue;
            }
            // 1.234 is in doubt only where semicolons suggest a country that groups thousands with points.
            const bool ordinary =
                separator != ';' && table.columns[column].text().find(',') == std::string_view::npos;
            if (points != commas && (points || separator != ',' || !ordinary)) {
                marks[column] = points ? Decimal::point : Decimal::comma;
            } else if (ordinary && (points || !commas)) {
                marks[column] = Decimal::point;
            }
        }
        return marks;
    }

    DataSet variables_of(CellTable& table, const std::vector<Decimal>& marks) const {
        DataSet data;
        for (std::size_t column = 0; column < table.names.size(); ++column) {
            const std::string& name = table.names[column];
            // Each column's text is freed as soon as it has been read.
            const Cells cells = std::move(table.columns[column]);
            if (name.empty()) {
                continue;
            }
            const auto locate = [&](std::size_t row) {
                return fmt::format("{}, column {}", table.place(row), quote(name));
            };
            data.variables.push_back(table.kept[column]
                                         ? read_column(name, cells, conventions_, marks[column], locate)
                                         : Variable{name, Shape::vector(table.row_count)});
        }
        return data;
    }

    Options options_;
    Conventions conventions_;
    std::optional<char> separator_;
};

} // namespace
} // namespace credence::readers

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    std::vector<Option> options = readers::Conventions::options();
    options.insert(
        options.begin(),
        {{.name = "separator",
          .help = "What separates cells: one character, or comma, semicolon, tab or space. Found from the "
                  "file if absent."},
         {.name = "decimal",
          .help = "The decimal mark. Needed only if no number in the file settles what 1,234 means.",
          .choices = {"point", "comma"}}});
    plugin.add(ReaderDeclaration{
        .name = "csv",
        .help = "Reads a table of text, with a header. Each column becomes a variable.",
        .extensions = {".csv", ".tsv", ".txt"},
        .options = std::move(options),
        .make = [](const Options& given) { return std::make_unique<readers::CsvReader>(given); }});
}
