#include "model/compile/description.hpp"
#include "model/discrete/states.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace credence {
namespace {

/// The type of a column, and its range or its levels.
std::string describe_contents(const Compiled& value, const Graph& graph) {
    const Column* column = value.column;
    const bool is_group =
        column != nullptr && column->remarks && column->remarks->groups.contains(column->name);
    if (const auto levels = is_group ? column->remarks->groups.at(column->name) : value.levels) {
        constexpr std::size_t most_shown = 8;
        const std::span labels = levels->labels;
        return fmt::format(", with {} labels: {}{}", labels.size(),
                           fmt::join(labels.first(std::min(labels.size(), most_shown)), ", "),
                           labels.size() > most_shown ? ", ..." : "");
    }
    if (column == nullptr) {
        return "";
    }
    const std::span<const double> numbers = graph[value.node].numbers();
    double lowest = infinity;
    double highest = -infinity;
    for (const double number : numbers) {
        lowest = std::min(lowest, number);
        highest = std::max(highest, number);
    }
    const std::size_t least = std::ranges::find(numbers, lowest) - numbers.begin();
    if (least == numbers.size() || value.shape.rank() == 0) {
        return "";
    }
    const std::string first = column->label(least);
    if (truth_of(first)) {
        return ", true or false";
    }
    const std::string number = number_text(numbers[least]);
    return column->holds_dates()
               ? fmt::format(", dates from {} to {}", first,
                             column->label(std::ranges::find(numbers, highest) - numbers.begin()))
               : fmt::format(", numbers from {} to {}", number, number_text(highest));
}

} // namespace

std::string describe_model(const WrittenModel& model, Definitions& definitions) {
    std::string text;
    std::string_view heading;
    const auto line = [&](std::string_view part, const Compiled& value, const std::string& rest) {
        text += fmt::format("{}  {}: {}{}\n", part == heading ? "" : std::string(part) + "\n", value.name,
                            value.shape.describe(), rest);
        heading = part;
    };
    const auto remarks = [&](const Compiled& value) {
        const std::size_t missing = value.open_gaps().size();
        return describe_contents(value, definitions.graph()) +
               (missing > 0 ? fmt::format(", {} missing", missing) : "");
    };
    for (const auto& [name, value] : definitions.data()) {
        line("data", value, remarks(value));
    }
    for (const Equation& equation : std::span(model.equations).first(model.parameter_count)) {
        line("priors", equation.subject,
             " ~ " + equation.call.text +
                 (model.imputed.contains(equation.subject.name) ? ", for the gaps" : "") +
                 (discrete_prior_of(definitions.graph()[equation.subject.node]) != nullptr ? ", summed out"
                                                                                           : ""));
    }
    for (const Compiled& value : definitions.lets()) {
        line("let", value, remarks(value));
    }
    for (const Equation& equation : std::span(model.equations).subspan(model.parameter_count)) {
        const bool potential = equation.role == Term::Role::potential;
        line(potential ? "potentials" : "likelihood", equation.subject,
             potential
                 ? ""
                 : " ~ " + equation.call.text +
                       (equation.conditioned.empty() ? ""
                                                     : fmt::format(", given the {} rows that lack a lag",
                                                                   equation.conditioned.size())));
    }
    return text;
}

} // namespace credence
