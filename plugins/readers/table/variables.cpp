#include "table/variables.hpp"

#include "table/totals.hpp"

#include <credence/detail/lists.hpp>

#include <credence/step.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <deque>

namespace credence::readers {
namespace {

/// With `change(cell, is_stored_number)` for each cell.
template <class Change> Cells changed(const Table::Column& column, Change change) {
    Cells cells;
    for (const std::string_view cell : column.cells) {
        cells.add(change(cell, column.stored[cells.count()] == Stored::number));
    }
    return cells;
}

/// What a column's own cells say of its decimal mark. A workbook's stored numbers say nothing of how the
/// text beside them was typed.
struct Evidence {
    Evidence(const Table::Column& column, char separator, const Conventions& conventions)
        : conventions_(conventions), cells_(&column.cells) {
        if (contains(column.stored, Stored::number)) {
            const bool any_typed = contains(column.stored, Stored::text);
            typed_ =
                any_typed
                    ? changed(column, [](std::string_view cell, bool stored) { return stored ? "" : cell; })
                    : Cells();
            cells_ = &typed_;
        }
        const std::string_view text = cells_->text();
        has_comma = text.find(',') != std::string_view::npos;
        mark = decimal_mark_of(*cells_);
        if (mark == Decimal::unknown &&
            (has_comma || (separator != ',' && text.find('.') != std::string_view::npos))) {
            for (const std::string_view cell : *cells_) {
                is_open = is_open || (cell.find_first_of(".,") != std::string_view::npos && is_number(cell));
            }
        }
    }
    Evidence(const Evidence&) = delete;
    Evidence& operator=(const Evidence&) = delete;
    ~Evidence() = default;

    [[nodiscard]] bool is_numeric() const {
        for (const std::string_view cell : *cells_) {
            if (!conventions_.is_missing(cell) && !read_amount(cell, mark)) {
                return false;
            }
        }
        return true;
    }

    Decimal mark = Decimal::unknown;
    bool has_comma = false;
    /// Whether it holds a number such as 1,234 and none that tells what that means.
    bool is_open = false;

private:
    const Conventions& conventions_;
    Cells typed_;
    const Cells* cells_;
};

/// A column that leaves its decimal mark open takes that of the other columns of numbers, if they agree.
/// Nothing, if that takes columns which were not kept.
std::optional<std::vector<Decimal>> decimal_marks(const Table& table, const TableOptions& options) {
    if (options.decimal) {
        return std::vector(table.columns.size(), *options.decimal);
    }
    std::deque<Evidence> all;
    for (const Table::Column& column : table.columns) {
        all.emplace_back(column, table.separator, options);
    }
    const bool in_doubt = std::ranges::any_of(all, &Evidence::is_open);
    if (in_doubt && !std::ranges::all_of(table.columns, &Table::Column::kept)) {
        return std::nullopt;
    }
    const auto some_has = [&](Decimal mark) {
        return in_doubt && std::ranges::any_of(all, [&](const Evidence& one) {
                   return one.mark == mark && one.is_numeric();
               });
    };
    const bool points = some_has(Decimal::point);
    const bool commas = some_has(Decimal::comma);
    return mapped(all, [&](const Evidence& own) {
        // 1.234 is in doubt only where semicolons suggest a country that groups thousands with points.
        const bool ordinary = table.separator != ';' && !own.has_comma;
        if (own.mark != Decimal::unknown) {
            return own.mark;
        }
        if (table.places.sheet && !own.is_open) {
            return Decimal::point;
        }
        if (points != commas && (points || table.separator != ',' || !ordinary)) {
            return points ? Decimal::point : Decimal::comma;
        }
        return ordinary && (points || !commas) ? Decimal::point : Decimal::unknown;
    });
}

Variable variable_of(const Table& table, Table::Column column, Decimal mark, const Conventions& conventions) {
    if (!column.kept) {
        return {column.name, Shape::vector(table.row_count)};
    }
    const auto locate = [&](std::size_t row) {
        return fmt::format("{}, column {}", table.places.cell(row, column.place), quote(column.name));
    };
    const auto uncomputed = std::ranges::find_if(column.stored, [&](Stored stored) {
        return stored == Stored::no_value || (stored == Stored::formula_zero && table.is_uncomputed);
    });
    if (uncomputed != column.stored.end()) {
        return {.name = column.name,
                .shape = Shape::vector(table.row_count),
                .fault = InputError(
                    locate(uncomputed - column.stored.begin()) + ": the formula was never computed",
                    "open the workbook in a spreadsheet program, have it recalculated, and save it")};
    }
    if (mark == Decimal::comma && !column.stored.empty()) {
        column.cells = changed(column, [](std::string_view cell, bool stored) {
            std::string text(cell);
            std::replace(text.begin(), stored ? text.end() : text.begin(), '.', ',');
            return text;
        });
    }
    return read_column(column.name, column.cells, conventions, mark, locate);
}

} // namespace

DataSet read_table(const Places& origin, const TableOptions& options, const Wanted& wanted,
                   const std::function<void(Table&)>& fill) {
    auto table = std::make_unique<Table>(origin, options, wanted);
    fill(*table);
    table->finish();
    refuse_marked_rows(*table, options);
    const std::optional<std::vector<Decimal>> marks = decimal_marks(*table, options);
    if (!marks) {
        table.reset();
        return read_table(origin, options, every_column, fill);
    }
    const std::string corner(table->columns.front().cells.last());
    const bool trusts_corner = options.holds_labels(table->columns.front().name);
    const auto places = std::make_shared<const Places>(table->places);
    DataSet data{.notes = table->notes};
    std::vector<std::size_t> named = indices(table->columns.size());
    std::erase_if(named, [&](std::size_t index) { return table->columns[index].name.empty(); });
    data.variables.resize(named.size());
    const auto convert = [&](std::size_t number) {
        Table::Column& column = table->columns[named[number]];
        const std::size_t place = column.place;
        // Each column's text is freed as soon as it has been read.
        data.variables[number] = variable_of(*table, std::move(column), (*marks)[named[number]], options);
        if (origin.sheet) {
            data.variables[number].place = [places, place, sheet = quote(*origin.sheet)](std::size_t row) {
                return fmt::format("sheet {}, cell {}", sheet,
                                   Places::cell_name(places->line_of(row), place));
            };
        }
    };
    // Starting threads takes longer than reading a small table.
    constexpr std::size_t many_rows = 20'000;
    if (table->row_count > many_rows) {
        parallel_for(named.size(), convert);
    } else {
        std::ranges::for_each(indices(named.size()), convert);
    }
    if (!trusts_corner) {
        refuse_unnamed_totals(*table, corner, data);
    }
    refuse_repeated_names(data, places->line(table->header_line), "columns");
    return data;
}

} // namespace credence::readers
