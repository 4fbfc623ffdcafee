#include "model/compile/drawn_outcome.hpp"

#include <credence/abilities.hpp>
#include <fmt/core.h>

namespace credence {
namespace {

/// A truth value is a number that is spelled as a word.
std::optional<double> number_of_label(const std::string& label, const Column* column) {
    for (std::size_t row = 0; column != nullptr && column->numbers && row < column->labels.size(); ++row) {
        if (column->labels[row] == label) {
            return (*column->numbers)[row];
        }
    }
    return parse_number(label);
}

/// Nothing if it has no labels, or some are text.
std::vector<double> label_numbers(const Compiled& outcome) {
    std::vector<double> numbers;
    for (std::size_t level = 0; outcome.levels && level < outcome.levels->labels.size(); ++level) {
        const std::optional<double> number = number_of_label(outcome.levels->labels[level], outcome.column);
        if (!number) {
            return {};
        }
        numbers.push_back(*number);
    }
    return numbers;
}

} // namespace

bool has_observation_flags(const Recipe& recipe) {
    const auto is_raised = [&](const Given& given) {
        const auto declared = std::ranges::find(recipe.declaration->arguments, given.name, &Argument::name);
        // A flag is raised unless it is 0, and a limit unless it is missing.
        return declared->of_observation && given.values &&
               std::ranges::any_of(*given.values, [&](double value) {
                   return declared->range.holds(infinity) ? !std::isnan(value) : value != 0;
               });
    };
    return std::ranges::any_of(recipe.call.arguments, is_raised) ||
           std::ranges::any_of(recipe.inner, has_observation_flags);
}

void add_labels(Response& response, const Equation& fitted) {
    response.levels = fitted.subject.levels;
    response.level_numbers = label_numbers(fitted.subject);
    const auto* scalar =
        fitted.call.given.distribution ? fitted.call.given.distribution->as<Scalar>() : nullptr;
    if (const Range range = scalar != nullptr ? scalar->bounds().range : Range();
        !response.levels && range.whole && range.lower == 1 && range.upper < infinity &&
        fitted.call.recipe.any([](const DistributionDeclaration& one) {
            return one.labels != DistributionDeclaration::Labels::refused;
        })) {
        response.level_numbers = mapped(indices(static_cast<std::size_t>(range.upper)),
                                        [](std::size_t place) { return static_cast<double>(place + 1); });
        response.levels = std::make_shared<const Levels>(
            Levels{fitted.subject.name, mapped(response.level_numbers, number_text)});
    }

    response.nominal = response.levels && response.level_numbers.empty() &&
                       !fitted.call.recipe.takes(DistributionDeclaration::Labels::ordered);
    if (response.nominal && response.levels->labels.size() == 2) {
        response.level_numbers = {0, 1};
    }
}

Compiled as_used(Graph& graph, Compiled parameter) {
    if (parameter.levels) {
        parameter.node = graph.operate("-", {parameter.node, graph.constant(1.0)});
    }
    return parameter;
}

void require_whole_predictor(const Equation& fitted) {
    if (has_observation_flags(fitted.call.recipe)) {
        throw InputError(fitted.subject.position,
                         fmt::format("'{}' is censored, so other lines were fitted to its limits, and can't "
                                     "take its true values as they would be drawn",
                                     fitted.subject.name),
                         "give its values; or model it as it was recorded, without the censoring");
    }
}

Compiled as_predictor(Graph& graph, const Equation& fitted, const Compiled& observed, Compiled drawn) {
    const auto* scalar = fitted.call.given.distribution->as<Scalar>();
    if (scalar != nullptr && scalar->bounds().range.whole) {
        drawn.seen = as_labels(graph, observed.as_observed()).levels;
    }
    drawn.column = nullptr;
    drawn.levels = observed.levels;
    if (fitted.subject.levels && observed.levels) {
        drawn.node = graph.operate("-", {drawn.node, graph.constant(1.0)});
    } else if (fitted.subject.levels) {
        const std::vector<double> numbers = label_numbers(fitted.subject);
        NodeId sum = graph.constant(numbers.empty() ? not_a_number : 0.0);
        for (std::size_t level = 0; level < numbers.size(); ++level) {
            const NodeId match =
                graph.operate("==", {drawn.node, graph.constant(static_cast<double>(level + 1))});
            sum = graph.operate("+", {sum, graph.operate("*", {match, graph.constant(numbers[level])})});
        }
        drawn.node = sum;
    }
    return drawn;
}

} // namespace credence
