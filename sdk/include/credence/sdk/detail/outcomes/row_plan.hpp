#pragma once

// Choosing and making the rows at which a model is averaged or predicted.

#include <credence/options.hpp>
#include <credence/row_table.hpp>

namespace credence {

/// Rows as codes of the columns of a RowTable.
struct CodedRows {
    /// By column. One that is empty is lacking.
    std::vector<std::vector<std::uint32_t>> codes{};
    /// For each row: the group of rows that it is averaged with, and its weight there.
    std::vector<std::size_t> cells{};
    std::vector<double> weights{};

    [[nodiscard]] std::size_t size() const { return weights.size(); }
    /// Those rows, in that order.
    [[nodiscard]] CodedRows at(std::span<const std::size_t> rows) const;
    /// Each of these with each of the others, which give other columns. The others change fastest.
    [[nodiscard]] CodedRows crossed(const CodedRows& others) const;
    /// One for each cell and distinct row, in order of their first, with their total weight.
    [[nodiscard]] CodedRows merged() const;
    void append(const CodedRows& more);
    /// Only those columns.
    [[nodiscard]] CodedRows only(const std::function<bool(std::size_t column)>& keeps) const;
    [[nodiscard]] std::vector<Variable> variables(const RowTable& table) const;
};

/// All of a table's, in one cell and with weights of 1.
CodedRows all_rows(const RowTable& table);

/// The place of a column that the responses read. Throws InputError.
std::size_t column_named(const RowTable& table, const Config& name);

/// Each combination of the values of some columns, the last changing fastest.
struct Settings {
    std::vector<std::size_t> columns{};
    CodedRows rows{};
};

/// From a column, a list of them, or a map to their values or to `all`. Throws InputError.
Settings read_settings(RowTable& table, const Config& option);

/// Gives each column of groups one label for all rows, where no other would give another result or the rows
/// have none. Throws InputError if they lack one that matters.
void settle_groups(CodedRows& rows, const RowTable& table, const Pooling& pooling, const Position& position);

/// The reference grid of the columns that are not `fixed`: the levels of the factors crossed, and the numbers
/// at their means over `rows`. `words` receives a phrase for each.
CodedRows reference_grid(RowTable& table, const CodedRows& rows, const std::set<std::string>& fixed,
                         std::vector<std::string>& words);

/// The options `groups` and `by`.
Option groups_option(std::string preset, std::string help);
Groups groups_named(const std::string& name);

/// The combinations of some columns that occur, in order of their levels.
struct Subgroups {
    std::vector<std::string> names{};
    std::vector<std::vector<Value>> keys{{}};
    /// For each row.
    std::vector<std::size_t> cells{};
};
Subgroups subgroups_of(RowTable& table, const Config& by);

/// What the rows' group effects were, as the end of a sentence.
std::string words_on_groups(const PooledResponses& responses, Groups groups);
/// "a", "a and b", "a, b and c".
std::string in_words(const std::vector<std::string>& items);
/// Weights of 1, unless the outcome's rows count as several.
std::vector<double> fitted_weights(const Model& model, const Response& response);

} // namespace credence
