#include "model/derive/response_rows.hpp"

#include "model/compile/indexing.hpp"
#include "model/derive/extension.hpp"
#include "model/series/series_compiler.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace credence {

void ResponseRows::keep_new_rows(PlannedResponse& response, const Equation& equation) const {
    const Compiled& subject = equation.subject;
    const std::size_t history = new_rows != nullptr ? new_rows->history() : 0;
    if (history == 0 || subject.shape.rank() == 0 || is_by_label(subject) ||
        subject.shape.axes[0].size != new_rows->columns().row_count()) {
        return;
    }
    if (!response.divisible) {
        throw InputError(subject.position, fmt::format("the rows of '{}' depend on each other, and it "
                                                       "reads earlier rows too, so it can't be continued",
                                                       subject.name));
    }
    response.plan.rows.erase(
        response.plan.rows.begin(),
        response.plan.rows.begin() +
            static_cast<std::ptrdiff_t>(history * equation.rows / subject.shape.axes[0].size));
    response.term.shape.axes[0].size -= history;
}

void ResponseRows::add_series(PlannedResponse& response, const Equation& equation) const {
    const Indices& rows = response.plan.rows;
    for (std::size_t row = 0; !equation.conditioned.empty() && row < rows.size(); ++row) {
        if (std::ranges::binary_search(equation.conditioned, rows[row])) {
            response.conditioned.push_back(row);
        }
    }
    const SeriesText& text = fitted.text().series;
    const auto is_lacking = [&](const std::optional<Syntax>& column) {
        return column && new_rows != nullptr && new_rows->columns().given(column->text) == nullptr;
    };
    if ((!text.is_given && !fitted.text().reads_history) || is_lacking(text.time) || is_lacking(text.by) ||
        response.term.shape.rank() == 0) {
        return;
    }
    const Timeline& line = (new_rows != nullptr ? new_rows->series() : fitted.series()).timeline({});
    const Axis& axis = response.term.shape.axes[0];
    const std::size_t skipped = new_rows != nullptr ? new_rows->history() : 0;
    if (axis.size + skipped == line.size() && (!axis.levels || is_by_label(line.rows))) {
        response.series = std::make_shared<const SeriesRows>(line.describe(skipped));
    }
}

void ResponseRows::choose_rows(PlannedResponse& response, const Equation& equation) const {
    const Compiled& subject = equation.subject;
    Shape& shape = response.term.shape;
    const Column* along = subject.along;
    const bool by_level = is_by_label(subject) && shape.axes[0].size == equation.rows;
    if (const Column* groups = new_rows != nullptr && by_level && response.divisible
                                   ? new_rows->columns().given(shape.axes[0].levels->column)
                                   : nullptr) {
        Compiled labels = compile_column(fitted.graph(), *groups);
        labels.position = groups->position;
        response.plan.rows = find_places(*new_rows, subject, shape.axes[0], labels);
        response.plan.rows.erase(response.plan.rows.begin(),
                                 response.plan.rows.begin() +
                                     static_cast<std::ptrdiff_t>(new_rows->history()));
        shape.axes[0] = {response.plan.rows.size()};
        along = groups;
    }
    response.term.rows = response.plan.rows.size();
    const std::size_t width = shape.size() / response.term.rows;
    const std::size_t lines = shape.rank() > 0 ? shape.axes[0].size : 1;
    const bool numbered = along != nullptr && along->shape.rank() > 0 && along->shape.axes[0].size == lines;
    for (std::size_t row = 0; row < response.term.rows; ++row) {
        const std::size_t line = row * width / (shape.size() / lines);
        response.row_numbers.push_back((numbered && !along->rows.empty() ? along->rows[line] : line) + 1);
        if (equation.has_node && equation.role == Term::Role::likelihood) {
            const double* first =
                fitted.graph()[subject.node].values->data() + response.plan.rows[row] * width;
            response.outcome.insert(response.outcome.end(), first, first + width);
        }
    }
    response.term.outcome = response.outcome;
}

void ResponseRows::add_predictors(Response& response, std::set<std::string> names) const {
    // A parameter that is a function brings its inputs.
    for (const std::string& name : std::set(names)) {
        if (fitted.is_parameter(name) && is_extensible(fitted.find(name)->equation)) {
            names.merge(fitted.names_used(fitted.find(name)->body));
        }
    }
    for (const std::string& name : names) {
        const Column* column = fitted.is_data(name) ? fitted.columns()->found(name) : nullptr;
        const bool was_by_row = column != nullptr && column->shape.rank() == 1;
        column = column != nullptr && new_rows != nullptr ? new_rows->columns().given(name) : column;
        if (column != nullptr && was_by_row && column->shape.rank() == 0) {
            const std::size_t rows = response.term.rows;
            response.predictors.push_back(
                {name, Shape::vector(rows),
                 std::vector(column->numbers ? rows : 0, column->numbers ? column->numbers->at(0) : 0),
                 column->labels.empty() ? column->labels : std::vector(rows, column->labels[0])});
        } else if (column != nullptr && column->shape.rank() > 0 &&
                   column->shape.axes[0].size == response.term.rows) {
            response.predictors.push_back({name, column->shape,
                                           column->numbers ? *column->numbers : std::vector<double>(),
                                           column->labels});
        }
    }
}

} // namespace credence
