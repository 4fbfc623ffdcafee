#include "model/derive/coded_column.hpp"

#include "base/data/source.hpp"
#include "model/graph/graph.hpp"

#include <credence/detail/lists.hpp>
#include <fmt/core.h>

#include <cmath>

namespace credence {

namespace {

std::size_t width_of(const Variable& values) {
    return values.shape.rank() > 1 ? values.shape.axes[1].size : 1;
}

std::uint32_t add_label(CodedColumn& column, const std::string& label, double number) {
    column.values.labels.push_back(label);
    if (!column.values.numbers.empty()) {
        column.values.numbers.push_back(number);
    }
    return column.values.shape.axes[0].size++;
}

CodedColumn coded_labels(const Column& column) {
    const Coding coding = column.coding();
    const std::vector<std::string>& labels = coding.levels->labels;
    std::vector<double> seen = coding.codes;
    std::erase_if(seen, is_nan);
    seen = distinct(std::move(seen));
    CodedColumn result{.values = {column.name, Shape::vector(seen.size())}, .use = CodedColumn::Use::label};
    result.values.labels =
        mapped(seen, [&](double level) { return labels[static_cast<std::size_t>(level)]; });
    result.values.numbers.resize(column.numbers ? seen.size() : 0);
    const std::uint32_t gap = any_nan(coding.codes) ? add_label(result, "", not_a_number) : 0;
    for (std::size_t row = 0; row < coding.codes.size(); ++row) {
        const std::uint32_t code = result.codes.emplace_back(
            column.missing(row) ? gap : std::ranges::lower_bound(seen, coding.codes[row]) - seen.begin());
        if (column.numbers) {
            result.values.numbers[code] = (*column.numbers)[row];
        }
    }
    result.fitted_count = seen.size();
    return result;
}

} // namespace

CodedColumn coded(const Column& column, bool as_labels) {
    if (column.shape.rank() > 1) {
        return {.values = {column.name,
                           {{{column.shape.axes[0].size}, column.shape.axes[1]}},
                           column.numbers ? *column.numbers : std::vector<double>(),
                           column.labels},
                .codes = all_indices(column.shape.axes[0].size)};
    }
    if (as_labels || !column.numbers || !column.labels.empty()) {
        CodedColumn result = coded_labels(column);
        const bool is_truth = !result.values.labels.empty() && truth_of(result.values.labels[0]);
        result.use =
            as_labels || !column.numbers || is_truth ? CodedColumn::Use::label : CodedColumn::Use::number;
        return result;
    }
    std::vector<double> numbers = *column.numbers;
    std::erase_if(numbers, is_nan);
    numbers = distinct(std::move(numbers));
    CodedColumn result{.values = {column.name, Shape::vector(numbers.size()), numbers},
                       .fitted_count = numbers.size()};
    const std::uint32_t gap = any_nan(*column.numbers) ? result.add({&not_a_number, 1}) : 0;
    result.codes = mapped(*column.numbers, [&](double number) -> std::uint32_t {
        return std::isnan(number) ? gap : std::ranges::lower_bound(numbers, number) - numbers.begin();
    });
    return result;
}

void recode(CodedColumn& column, const Column& fitted, Column given, std::size_t rows) {
    if (given.shape.rank() + 1 == fitted.shape.rank()) {
        given.shape.axes.insert(given.shape.axes.begin(), Axis{1});
    }
    if (given.shape.rank() != fitted.shape.rank() ||
        given.shape.size() / given.shape.axes[0].size != width_of(column.values) ||
        (given.shape.axes[0].size != rows && given.shape.axes[0].size != 1)) {
        throw InputError(given.position, fmt::format("'{}' is {}, which does not give it for each of {} rows",
                                                     given.name, given.shape.describe(), rows));
    }
    if (column.use == CodedColumn::Use::number && !given.numbers) {
        throw InputError(given.position,
                         fmt::format("'{}' was fitted as numbers, and here it is text", given.name));
    }
    given.spell_like(fitted.order_is_given ? column_of_labels(fitted.levels->labels) : fitted);
    given.levels = nullptr;
    const CodedColumn own =
        coded(given, column.use != CodedColumn::Use::number && column.use != CodedColumn::Use::count);
    std::unordered_map<std::string, std::uint32_t> known;
    for (std::uint32_t code = 0; code < column.values.labels.size(); ++code) {
        known.emplace(column.values.labels[code], code);
    }
    const std::size_t width = width_of(column.values);
    const auto places = mapped(indices(own.size()), [&](std::size_t code) {
        if (own.values.labels.empty() || known.empty() || width > 1) {
            return column.add(std::span(own.values.numbers).subspan(code * width, width));
        }
        const auto found = known.find(own.values.labels[code]);
        return found != known.end()
                   ? found->second
                   : add_label(column, own.values.labels[code],
                               own.values.numbers.empty() ? not_a_number : own.values.numbers[code]);
    });
    column.codes = items_at(items_at(places, own.codes), all_indices(rows));
}

Value CodedColumn::shown(std::uint32_t code) const {
    if (values.numbers.empty() || (!values.labels.empty() && !values.labels[code].empty() &&
                                   parse_number(values.labels[code]) != values.numbers[code])) {
        return values.labels[code];
    }
    const double number = values.numbers[code];
    if (!values.labels.empty() && use != Use::number && values.labels[code] != number_text(number)) {
        return values.labels[code];
    }
    return number == std::floor(number) && std::abs(number) < 1e15 ? Value(static_cast<std::int64_t>(number))
                                                                   : Value(number);
}

std::uint32_t CodedColumn::code_of(const Config& value) {
    const std::string text = normalised(value.text());
    const std::optional<double> number = values.numbers.empty() ? std::nullopt : value_of_text(text);
    std::size_t code = std::ranges::find(values.labels, text) - values.labels.begin();
    code = code < values.labels.size() ? code
           : number                    ? std::ranges::find(values.numbers, *number) - values.numbers.begin()
                                       : size();
    if (code < size()) {
        return code;
    }
    if (use == Use::group && (number || values.numbers.empty())) {
        return add_label(*this, text, number.value_or(0));
    }
    if (use == Use::label || use == Use::group) {
        throw InputError(value.position(), fmt::format("'{}' is not a label of '{}'", text, name()),
                         suggest(text, values.labels));
    }
    if (!number || !std::isfinite(*number)) {
        throw InputError(value.position(),
                         fmt::format("'{}' holds numbers, and '{}' is not one", name(), text));
    }
    const std::uint32_t added = add({&*number, 1});
    if (!values.labels.empty()) {
        values.labels.back() = text;
    }
    return added;
}

std::uint32_t CodedColumn::add(std::span<const double> numbers) {
    for (const double number : numbers) {
        values.numbers.push_back(number);
        if (!values.labels.empty()) {
            values.labels.push_back(std::isnan(number) ? "" : number_text(number));
        }
    }
    return values.shape.axes[0].size++;
}

Variable CodedColumn::at(std::span<const std::uint32_t> chosen) const {
    const Indices elements = elements_of_rows({chosen.begin(), chosen.end()}, width_of(values));
    Variable rows{values.name, values.shape};
    rows.shape.axes[0] = {chosen.size()};
    rows.numbers = values.numbers.empty() ? values.numbers : items_at(values.numbers, elements);
    const bool is_spelled = use == Use::label || use == Use::group || values.numbers.empty();
    rows.labels = is_spelled ? items_at(values.labels, elements) : std::vector<std::string>();
    return rows;
}

} // namespace credence
