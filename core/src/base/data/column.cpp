#include "base/data/column.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <unordered_map>

#include <credence/detail/lists.hpp>

namespace credence {

bool Column::missing(std::size_t element) const {
    return numbers ? std::isnan((*numbers)[element]) : labels[element].empty();
}

std::string Column::label(std::size_t element) const {
    return labels.empty() ? number_text((*numbers)[element]) : labels[element];
}

// A date is told from an amount by the year in its spelling.
bool Column::holds_dates() const {
    constexpr std::size_t most_tried = 8;
    std::size_t tried = 0;
    for (std::size_t element = 0; numbers && element < labels.size() && tried < most_tried; ++element) {
        if (missing(element)) {
            continue;
        }
        const std::chrono::sys_days day(
            std::chrono::days(static_cast<int>(std::floor(std::clamp((*numbers)[element], -1e6, 1e6)))));
        const int year = static_cast<int>(std::chrono::year_month_day(day).year());
        if (labels[element].find(fmt::format("{:02}", year % 100)) == std::string::npos || is_code(element) ||
            labels[element].ends_with('%')) {
            return false;
        }
        ++tried;
    }
    return tried > 0;
}

std::size_t Column::source_row(std::size_t element) const {
    const std::size_t row = shape.rank() == 0 ? 0 : element / (shape.size() / shape.axes[0].size);
    return rows.empty() ? row : rows[row];
}

void Column::keep_rows(const std::vector<std::size_t>& kept) {
    const auto pick = [&]<class Item>(const std::vector<Item>& items) {
        const std::size_t width = items.size() / shape.axes[0].size;
        std::vector<Item> picked;
        for (const std::size_t row : kept) {
            picked.insert(picked.end(), items.begin() + row * width, items.begin() + (row + 1) * width);
        }
        return picked;
    };
    numbers = numbers ? share(pick(*numbers)) : nullptr;
    labels = pick(labels);
    zeros = pick(zeros);
    rows = rows.empty() ? kept : pick(rows);
    shape.axes[0].size = kept.size();
}

std::string Column::describe(std::size_t element) const {
    std::string text = "'" + name + "'";
    if (shape.rank() > 0) {
        text += fmt::format(" in row {}", source_row(element) + 1);
    }
    if (shape.rank() == 2) {
        text += fmt::format(", column {}", element % shape.axes[1].size + 1);
    } else if (shape.rank() > 2) {
        text += ", element " + shape.element_name("", element);
    }
    text += source != nullptr && !source->file.empty() ? " of " + source->file : "";
    return place && shape.rank() == 1 ? fmt::format("{} ({})", text, place(source_row(element))) : text;
}

std::string Column::typed(std::size_t element) const {
    const std::string text = label(element);
    const bool padded = labels.empty() && !zeros.empty() && text.find('e') == std::string::npos &&
                        text.find('.') != std::string::npos;
    return padded ? text + std::string(zeros[element], '0') : text;
}

bool Column::has_twins() const {
    std::unordered_map<double, std::uint8_t> seen;
    for (std::size_t element = 0; labels.empty() && element < zeros.size(); ++element) {
        const double number = (*numbers)[element];
        if (!std::isnan(number) && number != std::floor(number) &&
            seen.try_emplace(number, zeros[element]).first->second != zeros[element]) {
            return true;
        }
    }
    return false;
}

bool Column::is_code(std::size_t element) const {
    return !labels.empty() && labels[element].find_first_not_of("0123456789") == std::string::npos &&
           parse_number(labels[element]) == (*numbers)[element];
}

void Column::spell_like(const Column& model) {
    if (!numbers || !model.numbers) {
        return;
    }
    const bool by_zeros = model.has_twins();
    if (!by_zeros && labels.empty() && model.labels.empty()) {
        return;
    }
    std::unordered_map<double, std::set<std::string>> known;
    for (std::size_t element = 0; element < model.shape.size(); ++element) {
        if (!model.missing(element) && !model.is_code(element)) {
            known[(*model.numbers)[element]].insert(by_zeros ? model.typed(element) : model.label(element));
        }
    }
    std::vector<std::string> spelled(shape.size());
    for (std::size_t element = 0; element < spelled.size(); ++element) {
        if (!missing(element)) {
            const auto found = is_code(element) ? known.end() : known.find((*numbers)[element]);
            spelled[element] = found == known.end()        ? label(element)
                               : found->second.size() == 1 ? *found->second.begin()
                                                           : typed(element);
        }
    }
    labels = std::move(spelled);
}

void Column::warn_of_near_labels(const std::vector<std::size_t>& distinct, const Levels& sorted) const {
    std::unordered_map<std::string, std::size_t> first;
    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    for (std::size_t level = 0; level < distinct.size(); ++level) {
        std::string plain = !numbers                   ? folded(sorted.labels[level])
                            : is_code(distinct[level]) ? sorted.labels[level]
                                                       : number_text((*numbers)[distinct[level]]);
        if (plain.ends_with('.')) {
            plain.pop_back();
        }
        if (const auto [found, is_new] = first.try_emplace(plain, level); !is_new) {
            pairs.emplace_back(found->second, level);
        }
    }
    constexpr std::size_t most_named = 3;
    for (const auto& [one, other] : std::span(pairs).first(std::min(pairs.size(), most_named))) {
        remarks->warnings.insert(fmt::format(
            "'{}' and '{}' count as two groups ({}){}: if they are one, spell them alike; if not, list the "
            "column's labels under `levels`",
            sorted.labels[one], sorted.labels[other], describe(distinct[other]),
            pairs.size() > most_named ? fmt::format(", one of {} such pairs", pairs.size()) : ""));
    }
}

Column column_of_labels(const std::vector<std::string>& labels) {
    Column column{.shape = Shape::vector(labels.size()), .labels = labels};
    if (std::ranges::all_of(labels,
                            [](const std::string& text) { return value_of_text(text).has_value(); })) {
        column.numbers =
            share(mapped(labels, [](const std::string& text) { return value_of_text(text).value_or(0); }));
    }
    return column;
}

Coding Column::coding() const {
    if (has_twins()) {
        Column spelled = *this;
        spelled.spell_like(*this);
        return spelled.coding();
    }
    // Each distinct label, by the first element that has it.
    std::unordered_map<std::string, std::size_t> first;
    std::vector<std::size_t> distinct;
    std::vector<std::size_t> alike(shape.size());
    for (std::size_t element = 0; element < alike.size(); ++element) {
        alike[element] =
            missing(element) ? element : first.try_emplace(label(element), element).first->second;
        if (alike[element] == element && !missing(element)) {
            distinct.push_back(element);
        }
    }
    Coding result{levels, std::vector<double>(alike.size(), not_a_number)};
    if (!levels) {
        std::sort(distinct.begin(), distinct.end(), [&](std::size_t left, std::size_t right) {
            return numbers && (*numbers)[left] != (*numbers)[right] ? (*numbers)[left] < (*numbers)[right]
                                                                    : label(left) < label(right);
        });
        Levels sorted{name, mapped(distinct, [&](std::size_t element) { return label(element); })};
        if (remarks && !labels.empty()) {
            warn_of_near_labels(distinct, sorted);
        }
        result.levels = std::make_shared<const Levels>(std::move(sorted));
    }
    if (remarks) {
        remarks->groups.try_emplace(name, result.levels);
    }
    const std::vector<std::string>& known = result.levels->labels;
    for (std::size_t level = 0; level < known.size(); ++level) {
        if (const auto found = first.find(known[level]); found != first.end()) {
            result.codes[found->second] = static_cast<double>(level);
        }
    }
    for (std::size_t element = 0; element < alike.size(); ++element) {
        result.codes[element] = result.codes[alike[element]];
        if (std::isnan(result.codes[element]) && !missing(element)) {
            throw InputError(position,
                             fmt::format("{} is '{}', which is not among the levels that {} gives",
                                         describe(element), label(element),
                                         order_is_given ? "`levels`" : "the key"),
                             suggest(label(element), known));
        }
    }
    return result;
}

} // namespace credence
