// The part of Definitions that reads the data.

#include "model/compile/definitions.hpp"
#include "model/series/lacking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace credence {
namespace {

/// Gives a column of numbers the levels at these places, from 1. False if some level is no number.
bool fill_with_levels(Column& column, const std::shared_ptr<const Levels>& levels,
                      std::vector<double> places) {
    std::vector<double> by_level;
    for (const std::string& label : levels->labels) {
        by_level.push_back(parse_number(label).value_or(not_a_number));
        if (const auto truth = truth_of(label)) {
            by_level.back() = *truth;
        }
    }
    column.labels.clear();
    for (double& place : places) {
        const bool missing = std::isnan(place);
        const auto level = static_cast<std::size_t>(missing ? 0 : place - 1);
        column.labels.push_back(missing ? "" : levels->labels.at(level));
        place = missing ? place : by_level[level];
    }
    column.levels = levels;
    column.numbers = share(std::move(places));
    return std::ranges::none_of(by_level, [](double number) { return std::isnan(number); });
}

} // namespace

Compiled compile_column(Graph& graph, const Column& column) {
    Compiled value{.shape = column.shape,
                   .name = column.name,
                   .column = &column,
                   .along = column.shape.rank() > 0 ? &column : nullptr};
    if (column.numbers) {
        value.node = graph.constant(column.numbers);
    } else {
        Coding coding = column.coding();
        value.node = graph.constant(share(std::move(coding.codes)));
        value.levels = coding.levels;
    }
    std::vector<Gap> gaps;
    for (std::size_t element = 0; element < column.shape.size(); ++element) {
        if (column.missing(element)) {
            gaps.resize(column.shape.size());
            gaps[element] = {&column, element};
        }
    }
    value.gaps = unless_complete(std::move(gaps));
    return value;
}

Compiled Definitions::from_data(const std::string& name, const Position& position) {
    if (const auto known = data_.find(name); known != data_.end()) {
        return known->second;
    }
    const Column* column = placing(position, [&] { return columns_->find(name); });
    if (const std::optional<double> constant = column == nullptr ? constant_named(name) : std::nullopt) {
        return {graph_.constant(*constant)};
    }
    if (column == nullptr) {
        std::vector<std::string> names = columns_->names();
        for (const Definition& definition : definitions_) {
            names.push_back(definition.name);
        }
        throw unknown_name(name, position, names);
    }
    Compiled value = compile_column(graph_, *column);
    replace_outcome(value, name);
    return data_.emplace(name, value).first->second;
}

void Definitions::replace_outcome(Compiled& value, const std::string& name) {
    const auto found = source_.outcomes.values.find(name);
    if (found == source_.outcomes.values.end()) {
        return;
    }
    std::vector<double> numbers = found->second;
    if (numbers.size() != value.shape.size()) {
        throw InputError(fmt::format("{} values can't replace '{}', which is {}", numbers.size(), name,
                                     value.shape.describe()));
    }
    if (value.gaps) {
        std::vector<Gap> gaps = *value.gaps;
        for (std::size_t element = 0; element < gaps.size(); ++element) {
            gaps[element] = std::isnan(numbers[element]) ? gaps[element] : Gap();
        }
        value.gaps = std::make_shared<const std::vector<Gap>>(std::move(gaps));
    }
    if (source_.labelled.contains(name) && !value.levels) {
        const std::shared_ptr<const Levels> levels = as_labels(graph_, value).levels;
        Column column = value.column != nullptr ? *value.column : Column{.name = name, .shape = value.shape};
        if (fill_with_levels(column, levels, numbers)) {
            value.column = &columns_->keep(std::move(column));
            value.node = graph_.constant(value.column->numbers);
            return;
        }
        value.levels = levels;
    }
    // New outcomes of a column of labels come as level numbers, from 1.
    for (double& number : numbers) {
        number -= value.levels ? 1 : 0;
    }
    value.column = value.levels ? value.column : nullptr;
    value.node = restated(graph_, value.node, std::move(numbers));
}

/// The rows' own table is asked first. Columns of one length from several sources are the same rows too.
std::optional<Compiled> Definitions::row_labels(const Levels& levels, const Compiled& by_row) {
    const std::string& name = levels.column;
    Syntax syntax{.kind = Syntax::Kind::name, .text = name, .position = by_row.position};
    Compiled labels;
    if (std::optional<Column> column = columns_->beside(*by_row.along, name)) {
        labels = compile_column(graph_, columns_->keep(std::move(*column)));
    } else if (computed_labels_.contains(name)) {
        labels = expressions_.compile(syntax = computed_labels_.at(name));
    } else if (is_data(name)) {
        labels = expressions_.compile(syntax);
    }
    if (labels.shape.rank() != 1 || is_by_label(labels) || labels.shape.size() != by_row.shape.axes[0].size) {
        return std::nullopt;
    }
    paired_.try_emplace(name, std::move(syntax));
    return labels;
}

std::optional<Syntax> Definitions::paired_by(const Levels& levels) const {
    const auto found = paired_.find(levels.column);
    return found != paired_.end() ? std::optional(found->second) : std::nullopt;
}

} // namespace credence
