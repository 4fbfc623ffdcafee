// The part of Design that knows a factor's levels.

#include "design/design.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

namespace credence::formula {

bool Design::is_factor(std::size_t predictor) const {
    return values(predictor).levels != nullptr || has_both_truths_[predictor];
}

std::vector<std::size_t> Design::levels_of(std::size_t number) const {
    const Values& own = values(number);
    std::vector<bool> seen(own.levels ? own.levels->labels.size() : own.truths.size());
    for (const double code : own.numbers) {
        if (!std::isnan(code)) {
            seen[static_cast<std::size_t>(code)] = true;
        }
    }
    std::vector<std::size_t> codes = indices(seen.size());
    std::erase_if(codes, [&](std::size_t code) { return !seen[code]; });
    if (const std::optional<std::string>& baseline = predictor(number).baseline) {
        const auto label = [&](std::size_t code) { return label_of(number, code); };
        const auto first = std::ranges::find(codes, *baseline, label);
        if (first == codes.end()) {
            throw InputError(predictor(number).position, fmt::format("no row has the level '{}'", *baseline),
                             suggest(*baseline, mapped(codes, label)));
        }
        std::rotate(codes.begin(), first, first + 1);
    }
    return codes;
}

const std::string& Design::label_of(std::size_t predictor, std::size_t code) const {
    const Values& own = values(predictor);
    return (own.levels ? own.levels->labels : own.truths)[code];
}

std::string Design::labels_of(std::size_t number) {
    const std::string& expression = predictor(number).expression;
    return lets_.add(expression + "_level", "factor(" + expression + ")");
}

std::vector<Regressor> Design::levels_as_columns(std::size_t number, bool every_level) {
    const Predictor& own = predictor(number);
    const std::vector<std::size_t> levels = levels_of(number);
    if (levels.size() < 2) {
        throw InputError(
            own.position,
            fmt::format("the factor '{}' has only one level, '{}', so there is nothing to compare it with",
                        own.name, levels.empty() ? "" : label_of(number, levels[0])),
            "take it out of the formula");
    }
    // Labels that are drawn anew are compared as they are.
    const bool is_drawn = is_modelled(number);
    const std::string factor = is_drawn ? as_operand(own.expression) : labels_of(number);
    const auto test = [&](std::size_t code) {
        const std::string& label = label_of(number, code);
        return fmt::format("({} == {})", factor,
                           is_drawn && parse_number(label) ? label : quoted_label(label));
    };
    const std::vector<double> codes = outcome_.observed(values(number), own);
    std::vector<Regressor> columns;
    for (const std::size_t level : std::span(levels).subspan(every_level ? 0 : 1)) {
        const std::string other = test(levels[level == levels[0] ? 1 : 0]);
        const bool is_opposite = levels.size() == 2 && lets_.or_outcome(other) != other;
        columns.push_back(
            {own.name + "[" + label_of(number, level) + "]", own.name,
             is_opposite ? "(1 - " + lets_.or_outcome(other) + ")" : lets_.or_outcome(test(level)),
             own.position, mapped(codes, [&](double code) {
                 return std::isnan(code) ? code : code == static_cast<double>(level) ? 1.0 : 0.0;
             })});
    }
    return columns;
}

std::string Design::empty_cell(const Term& term) const {
    Term factors = term;
    std::erase_if(factors, [&](std::size_t predictor) { return !is_factor(predictor); });
    // Each row's cell, in which the first factor changes fastest.
    std::vector<double> cells(outcome_.rows.size());
    std::size_t count = 1;
    for (const std::size_t factor : factors) {
        const std::vector<std::size_t> levels = distinct(levels_of(factor));
        const std::vector<double> codes = outcome_.observed(values(factor), predictor(factor));
        for (std::size_t row = 0; row < cells.size(); ++row) {
            cells[row] +=
                std::isnan(codes[row])
                    ? codes[row]
                    : static_cast<double>(
                          count * (std::ranges::lower_bound(levels, static_cast<std::size_t>(codes[row])) -
                                   levels.begin()));
        }
        count *= levels.size();
    }
    std::vector<bool> occurs(count + 1);
    for (const double cell : cells) {
        occurs[std::isnan(cell) ? count : static_cast<std::size_t>(cell)] = true;
    }
    std::size_t empty = std::find(occurs.begin(), occurs.end(), false) - occurs.begin();
    std::string text;
    for (const std::size_t factor : empty < count ? factors : Term()) {
        const std::vector<std::size_t> levels = distinct(levels_of(factor));
        text += fmt::format("{}the level '{}' of '{}'", text.empty() ? "" : " together with ",
                            label_of(factor, levels[empty % levels.size()]), predictor(factor).name);
        empty /= levels.size();
    }
    return text;
}

Cells Design::cells_of(const Block& factors, const std::string& name) {
    // The first factor changes fastest.
    std::vector<std::uint32_t> cell_of_row(outcome_.row_count);
    std::size_t count = 1;
    std::vector<std::string> indexes;
    std::vector<std::string> tests;
    for (const auto& [number, every_level] : factors) {
        const std::vector<std::size_t> levels = levels_of(number);
        std::vector<std::uint32_t> places(std::ranges::max(levels) + 1, Cells::none);
        for (std::uint32_t place = 0;
             const std::size_t code : std::span(levels).subspan(every_level ? 0 : 1)) {
            places[code] = place++;
        }
        for (std::size_t row = 0; row < cell_of_row.size(); ++row) {
            const double code = values(number).numbers[row];
            const std::uint32_t place =
                std::isnan(code) ? Cells::none : places[static_cast<std::size_t>(code)];
            cell_of_row[row] = place == Cells::none || cell_of_row[row] == Cells::none
                                   ? Cells::none
                                   : cell_of_row[row] + count * place;
        }
        count *= column_count(number, every_level);
        indexes.push_back(labels_of(number));
        if (!every_level) {
            tests.push_back(indexes.back() + " != " + quoted_label(label_of(number, levels[0])));
        }
    }
    const std::string index =
        factors.size() == 1 ? indexes[0]
                            : lets_.add(join(indexes, "_"), "factor(cross(" + join(indexes, ", ") + "))");
    Cells cells{mapped(outcome_.rows, [&](std::size_t row) { return cell_of_row[row]; }), count, index,
                lets_.add(index + "s", fmt::format("levels_where({}{}{})", index, tests.empty() ? "" : ", ",
                                                   join(tests, " and "))),
                !tests.empty()};
    if (const std::string_view last = "[{#0}]"; factors.size() == 1 && name.ends_with(last)) {
        cells.whole_name = name.substr(0, name.size() - last.size());
        return cells;
    }
    std::map<std::uint32_t, std::size_t> first_rows;
    for (std::size_t row = 0; row < cell_of_row.size(); ++row) {
        first_rows.try_emplace(cell_of_row[row], row);
    }
    first_rows.erase(Cells::none);
    for (const auto& [cell, row] : first_rows) {
        std::map<std::string, std::string> slots;
        std::vector<std::string> labels;
        for (const auto& factor : factors) {
            labels.push_back(
                label_of(factor.first, static_cast<std::size_t>(values(factor.first).numbers[row])));
            slots[fmt::format("#{}", labels.size() - 1)] = labels.back();
        }
        cells.names.emplace_back(filled(name, slots), join(labels, ":"));
    }
    return cells;
}

} // namespace credence::formula
