#include "csv/separator.hpp"
#include "csv/splitter.hpp"
#include "table/variables.hpp"

#include <credence/plugin.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace credence::readers {
namespace {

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

/// The start of a file, whose first lines need not follow its rules on quotes and separators.
struct Opening {
    Opening(std::string_view text, std::size_t header_line) : body(text) {
        for (std::size_t line = 1; !body.empty(); ++line) {
            const std::string_view content = body.substr(0, body.find_first_of("\r\n"));
            const bool is_comment = header_line == 0 && trimmed(content).starts_with('#');
            if (content.size() == body.size() ||
                (line >= header_line && !is_comment && !trimmed(content).empty())) {
                break;
            }
            const std::size_t length =
                content.size() + (body.substr(content.size()).starts_with("\r\n") ? 2 : 1);
            const bool is_balanced = std::ranges::count(content, '"') % 2 == 0;
            std::ranges::remove_copy(body.substr(0, length), std::back_inserter(head),
                                     is_balanced ? '\0' : '"');
            last_comment = is_comment ? text.substr(text.size() - body.size()) : last_comment;
            body.remove_prefix(length);
        }
    }

    /// Comments, and the lines above a given header, without the quotes that are never closed.
    std::string head;
    std::string_view body;
    /// From the last comment on.
    std::string_view last_comment;
};

class CsvReader final : public Reader {
public:
    explicit CsvReader(const Options& options)
        : options_(options), table_options_(options), separator_(separator_of(options)) {}

    [[nodiscard]] DataSet read(const std::filesystem::path& file) const override {
        return read_some(file, every_column);
    }

    [[nodiscard]] DataSet read_some(const std::filesystem::path& file, const Wanted& wanted) const override {
        return read_table({file.filename()}, table_options_, wanted,
                          [&](Table& table) { fill(file, table); });
    }

private:
    void fill(const std::filesystem::path& file, Table& table) const {
        std::optional<RecordSplitter> splitter;
        std::vector<std::string_view> names;
        const auto take = [&](Record record) {
            // Where spaces separate, the mark of a header that is a comment is a cell of its own.
            if (table.separator == ' ' && table.columns.empty() && record.cells.size() > 1 &&
                record.cells[0] == "#") {
                const std::string first = fmt::format("# {}", record.cells[1]);
                names.assign(record.cells.begin() + 1, record.cells.end());
                names[0] = first;
                record.cells = names;
                table.add(record);
            } else {
                table.add(record);
            }
        };
        read_text(file, options_, [&](std::string_view piece) {
            if (!splitter) {
                const Opening opening(piece, table_options_.header.value_or(0));
                table.separator = separator_ ? *separator_ : separator_in(opening);
                splitter.emplace(table.separator, take);
                splitter->feed(opening.head);
                splitter->feed(opening.body);
                for (Table::Column& column : table.columns) {
                    column.cells.expect(file_size(file) / std::max<std::size_t>(piece.size(), 1) * 9 / 8);
                }
            } else {
                splitter->feed(piece);
            }
        });
        if (splitter && !splitter->finish()) {
            table.refuse_open_quote(splitter->line());
        }
    }

    /// Rows of bare numbers need the comment above them to tell a decimal comma from a separator.
    static char separator_in(const Opening& opening) {
        const std::string_view first = opening.body.substr(0, opening.body.find_first_of("\r\n"));
        const bool is_numeric = first.find_first_not_of("0123456789+-.,eE") == std::string_view::npos;
        return find_separator(is_numeric && !opening.last_comment.empty() ? opening.last_comment
                                                                          : opening.body);
    }

    Options options_;
    TableOptions table_options_;
    std::optional<char> separator_;
};

} // namespace
} // namespace credence::readers

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    std::vector<Option> options = readers::TableOptions::options();
    options.insert(
        options.begin(),
        {{.name = "separator",
          .help = "What separates cells: one character, or comma, semicolon, tab or space. Found from the "
                  "file if absent."},
         readers::encoding_option()});
    plugin.add(ReaderDeclaration{
        .name = "csv",
        .help = "Reads a table of text, with a header. Each column becomes a variable.",
        .extensions = {".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".txt.gz"},
        .options = std::move(options),
        .make = [](const Options& given) { return std::make_unique<readers::CsvReader>(given); }});
}
