#include <credence/sdk/detail/outcomes/row_plan.hpp>

#include <credence/detail/lists.hpp>
#include <credence/sdk/algebra/vectors.hpp>
#include <credence/sdk/detail/outcomes/row_weights.hpp>
#include <fmt/core.h>

#include <unordered_map>

namespace credence {

namespace {

using Use = CodedColumn::Use;

CodedRows one_row(std::size_t columns) {
    return {std::vector<std::vector<std::uint32_t>>(columns), {0}, {1}};
}

CodedRows rows_with(std::size_t columns, std::size_t column, std::vector<std::uint32_t> codes) {
    CodedRows rows{std::vector<std::vector<std::uint32_t>>(columns), std::vector<std::size_t>(codes.size()),
                   std::vector(codes.size(), 1.0)};
    rows.codes[column] = std::move(codes);
    return rows;
}

std::vector<std::uint32_t> fitted_codes(const CodedColumn& column) {
    return mapped(indices(column.fitted_count),
                  [](std::size_t code) { return static_cast<std::uint32_t>(code); });
}

bool is_missing(const CodedColumn& column, std::uint32_t code) {
    return column.values.numbers.empty() ? column.values.labels[code].empty()
                                         : std::isnan(column.values.numbers[code]);
}

/// Of the rows that have it.
std::vector<double> mean_of(const CodedColumn& column, std::span<const std::uint32_t> codes,
                            std::span<const double> weights) {
    const std::size_t width = column.values.shape.size() / column.size();
    std::vector<double> mean(width);
    double total = 0;
    for (std::size_t row = 0; row < codes.size(); ++row) {
        if (const auto own = std::span(column.values.numbers).subspan(codes[row] * width, width);
            !any_nan(own)) {
            algebra::add_multiple(weights[row], own, mean);
            total += weights[row];
        }
    }
    algebra::scale(1 / total, mean);
    return mean;
}

} // namespace

CodedRows CodedRows::at(std::span<const std::size_t> rows) const {
    const auto pick = [&](const auto& all) {
        return all.empty() ? all : mapped(rows, [&](std::size_t row) { return all[row]; });
    };
    return {mapped(codes, pick), pick(cells), pick(weights)};
}

CodedRows CodedRows::crossed(const CodedRows& others) const {
    constexpr std::size_t most_rows = 10'000'000;
    if (size() * others.size() > most_rows) {
        throw InputError(fmt::format("the combinations make more than the limit of {} rows", most_rows),
                         "give fewer values, or fewer columns");
    }
    const std::vector<std::size_t> all = indices(size() * others.size());
    CodedRows result = at(mapped(all, [&](std::size_t row) { return row / others.size(); }));
    CodedRows more = others.at(mapped(all, [&](std::size_t row) { return row % others.size(); }));
    for (std::size_t column = 0; column < codes.size(); ++column) {
        if (!more.codes[column].empty()) {
            result.codes[column] = std::move(more.codes[column]);
        }
    }
    std::ranges::transform(result.cells, more.cells, result.cells.begin(), std::plus());
    std::ranges::transform(result.weights, more.weights, result.weights.begin(), std::multiplies());
    return result;
}

CodedRows CodedRows::merged() const {
    std::vector<std::uint64_t> groups(cells.begin(), cells.end());
    for (const std::vector<std::uint32_t>& column : codes) {
        std::unordered_map<std::uint64_t, std::uint64_t> numbers;
        numbers.reserve(column.size());
        for (std::size_t row = 0; row < column.size(); ++row) {
            groups[row] = numbers.try_emplace(groups[row] << 32U | column[row], numbers.size()).first->second;
        }
        if (numbers.size() == size()) {
            return *this;
        }
    }
    std::unordered_map<std::uint64_t, std::size_t> places;
    std::vector<std::size_t> firsts;
    std::vector<double> totals;
    for (std::size_t row = 0; row < size(); ++row) {
        const auto [place, is_new] = places.try_emplace(groups[row], firsts.size());
        if (is_new) {
            firsts.push_back(row);
            totals.push_back(0);
        }
        totals[place->second] += weights[row];
    }
    CodedRows fewer = at(firsts);
    fewer.weights = std::move(totals);
    return fewer;
}

void CodedRows::append(const CodedRows& more) {
    for (std::size_t column = 0; column < codes.size(); ++column) {
        std::ranges::copy(more.codes[column], std::back_inserter(codes[column]));
    }
    std::ranges::copy(more.cells, std::back_inserter(cells));
    std::ranges::copy(more.weights, std::back_inserter(weights));
}

CodedRows CodedRows::only(const std::function<bool(std::size_t)>& keeps) const {
    return {mapped(indices(codes.size()),
                   [&](std::size_t column) {
                       return keeps(column) ? codes[column] : std::vector<std::uint32_t>();
                   }),
            cells, weights};
}

std::vector<Variable> CodedRows::variables(const RowTable& table) const {
    std::vector<Variable> all;
    for (std::size_t column = 0; column < codes.size(); ++column) {
        if (!codes[column].empty()) {
            all.push_back(table.columns[column].at(codes[column]));
        }
    }
    return all;
}

CodedRows all_rows(const RowTable& table) {
    const std::size_t count = table.row_numbers.size();
    return {mapped(table.columns, &CodedColumn::codes), std::vector<std::size_t>(count),
            std::vector(count, 1.0)};
}

std::size_t column_named(const RowTable& table, const Config& name) {
    const std::string& text = name.text();
    const std::string plain = text.size() > 2 && text.starts_with('`') && text.ends_with('`')
                                  ? text.substr(1, text.size() - 2)
                                  : text;
    const auto found = std::ranges::find(table.columns, normalised(plain), &CodedColumn::name);
    if (found == table.columns.end() || found->values.shape.rank() > 1) {
        // With no rows, this refuses a model whose rows can't be changed.
        if (table.columns.empty()) {
            std::ignore = table.at({}, {}, false);
        }
        throw InputError(
            name.position(),
            fmt::format("'{}' is not a column that '{}' depends on", plain, table.fitted.each[0]->term.name),
            suggest(plain, mapped(table.columns, &CodedColumn::name)));
    }
    return found - table.columns.begin();
}

Settings read_settings(RowTable& table, const Config& option) {
    constexpr std::size_t most_numbers_unasked = 50;
    const bool is_map = option.kind() == Config::Kind::map;
    const std::vector<Config::Entry> entries =
        is_map ? std::vector(option.entries().begin(), option.entries().end())
               : mapped(option.items(), [](const Config& name) {
                     return Config::Entry{name, Config()};
                 });
    Settings settings{.rows = one_row(table.columns.size())};
    for (const auto& [name, values] : entries) {
        const std::size_t place = column_named(table, name);
        CodedColumn& column = table.columns[place];
        if (contains(settings.columns, place)) {
            throw InputError(name.position(), fmt::format("'{}' is repeated", column.name()));
        }
        const bool takes_all =
            values.items().empty() || (values.kind() == Config::Kind::scalar && values.text() == "all");
        if (takes_all && !is_map && column.use == Use::number && column.fitted_count > most_numbers_unasked) {
            throw InputError(name.position(),
                             fmt::format("'{}' has {} distinct numbers", column.name(), column.fitted_count),
                             fmt::format("give some, as in `{{{}: [{}, {}]}}`, or ask for its `slope`",
                                         column.name(), number_text(column.values.numbers[0]),
                                         number_text(column.values.numbers[column.fitted_count - 1])));
        }
        auto codes = takes_all
                         ? fitted_codes(column)
                         : mapped(values.items(), [&](const Config& value) { return column.code_of(value); });
        settings.columns.push_back(place);
        settings.rows = settings.rows.crossed(rows_with(table.columns.size(), place, std::move(codes)));
    }
    return settings;
}

void settle_groups(CodedRows& rows, const RowTable& table, const Pooling& pooling, const Position& position) {
    for (std::size_t place = 0; place < table.columns.size(); ++place) {
        const CodedColumn& column = table.columns[place];
        if (column.use != Use::group || pooling.known.contains(column.name())) {
            continue;
        }
        const bool is_lacking = rows.codes[place].empty();
        if (is_lacking && (pooling.groups == Groups::fitted || !column.interchangeable)) {
            throw InputError(
                position, fmt::format("the new rows lack '{}', which the model needs", column.name()),
                column.interchangeable ? "give it, or say `groups: population` or `groups: typical`"
                                       : "its groups differ by more than chance, so give each row's");
        }
        // Where groups are drawn, more of them leave less noise.
        if (is_lacking || (column.interchangeable && pooling.groups != Groups::fitted &&
                           (column.normal || pooling.groups == Groups::typical))) {
            rows.codes[place].assign(rows.size(), column.usual);
        }
    }
}

CodedRows reference_grid(RowTable& table, const CodedRows& rows, const std::set<std::string>& fixed,
                         std::vector<std::string>& words) {
    const std::size_t count = table.columns.size();
    const auto is_free = [&](std::size_t place) {
        return !fixed.contains(table.columns[place].name()) && !rows.codes[place].empty();
    };
    // Groups may be nested, so only their combinations that occur are taken.
    CodedRows grid = rows.only(
        [&](std::size_t place) { return is_free(place) && table.columns[place].use == Use::group; });
    std::ranges::fill(grid.cells, 0);
    grid = grid.merged();
    std::ranges::fill(grid.weights, 1);
    std::vector<std::string> factors;
    for (std::size_t place = 0; place < count; ++place) {
        CodedColumn& column = table.columns[place];
        if (!is_free(place) || column.use == Use::group) {
            continue;
        }
        std::vector<std::uint32_t> codes;
        if (column.use == Use::label) {
            codes = distinct(rows.codes[place]);
            std::erase_if(codes, [&](std::uint32_t code) { return is_missing(column, code); });
            factors.push_back(column.name());
        } else {
            const bool is_outcome = column.name() == table.fitted.each[0]->term.name;
            const std::vector<double> value = column.use == Use::count
                                                  ? std::vector{is_outcome ? 0.0 : 1.0}
                                                  : mean_of(column, rows.codes[place], rows.weights);
            codes = {column.add(value)};
            words.push_back(value.size() > 1 ? column.name() + " at its means"
                                             : fmt::format("{} at {:.4g}", column.name(), value[0]));
        }
        grid = grid.crossed(rows_with(count, place, std::move(codes)));
    }
    if (!factors.empty()) {
        words.insert(words.begin(), "equal weights for the levels of " + in_words(factors));
    }
    return grid;
}

Option groups_option(std::string preset, std::string help) {
    return {.name = "groups",
            .preset = std::move(preset),
            .help = std::move(help),
            .choices = {"population", "typical", "fitted"}};
}

Groups groups_named(const std::string& name) {
    return name == "fitted" ? Groups::fitted : name == "typical" ? Groups::typical : Groups::population;
}

Subgroups subgroups_of(RowTable& table, const Config& by) {
    Subgroups found{.cells = std::vector<std::size_t>(table.row_numbers.size())};
    for (const Config& name : by.items()) {
        const CodedColumn column = table.column(name);
        if (contains(found.names, column.name())) {
            throw InputError(name.position(), fmt::format("'{}' is repeated", column.name()));
        }
        found.names.push_back(column.name());
        for (std::size_t row = 0; row < found.cells.size(); ++row) {
            found.cells[row] = found.cells[row] * column.size() + column.codes[row];
        }
        const std::vector<std::size_t> seen = distinct(found.cells);
        found.keys = mapped(seen, [&](std::size_t cell) {
            std::vector<Value> key = found.keys[cell / column.size()];
            key.push_back(column.shown(cell % column.size()));
            return key;
        });
        std::ranges::for_each(found.cells, [&](std::size_t& cell) {
            cell = std::ranges::lower_bound(seen, cell) - seen.begin();
        });
    }
    return found;
}

std::string words_on_groups(const PooledResponses& responses, Groups groups) {
    const std::string pooled = in_words({responses.pooled.begin(), responses.pooled.end()});
    std::string words = pooled.empty()              ? ""
                        : groups == Groups::typical ? " It is for a typical " + pooled + "."
                                                    : " It is about the population from which each " +
                                                          pooled + " comes, not only those seen.";
    if (!responses.own.empty()) {
        words += " It is about each " + in_words({responses.own.begin(), responses.own.end()}) +
                 " as seen, not their population.";
    }
    return words;
}

std::string in_words(const std::vector<std::string>& items) {
    return items.size() < 2 ? join(items, "")
                            : join(std::span(items).first(items.size() - 1), ", ") + " and " + items.back();
}

std::vector<double> fitted_weights(const Model& model, const Response& response) {
    Estimate any;
    any.values.assign(model.value_count(), 1);
    return row_weights(response, ValueDraws(any, 1));
}

} // namespace credence
