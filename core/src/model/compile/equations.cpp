#include "model/compile/equations.hpp"

#include "base/limits.hpp"
#include "model/compile/definitions.hpp"
#include "model/discrete/states.hpp"
#include "model/series/lacking.hpp"

#include <credence/abilities.hpp>
#include <credence/prior.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace credence {
namespace {

constexpr std::string_view custom_name = "custom";

bool brings_own_data(const Registry& registry, const Syntax& syntax) {
    return syntax.kind == Syntax::Kind::call && registry.has("distribution", syntax.text) &&
           std::get<DistributionDeclaration>(registry.find("distribution", syntax.text, syntax.position))
               .own_data;
}

const Likelihood& likelihood_of(const DistributionCall& call) {
    if (const auto* likelihood = call.given.distribution->as<Likelihood>()) {
        return *likelihood;
    }
    throw InputError(call.given.position, fmt::format("{} can be a prior, but not a likelihood", call.text));
}

/// Those of a prior's probabilities, unless they only count from 1.
std::shared_ptr<const Levels> labels_of_categories(const DistributionCall& call) {
    if (!call.recipe.takes(DistributionDeclaration::Labels::unordered) ||
        call.operands[0].shape.rank() == 0) {
        return nullptr;
    }
    const Axis& axis = call.operands[0].shape.axes.back();
    const auto counts = [&](std::size_t place) { return axis.label(place) == std::to_string(place + 1); };
    return std::ranges::all_of(indices(axis.size), counts) ? nullptr : axis.levels;
}

/// As ratings from 0 to 4 have, for five categories. Those from 1 to 5 are the categories already.
bool has_a_number_for_each_label(const Scope& scope, const DistributionCall& call, const Compiled& outcome) {
    const Graph& graph = scope.graph();
    const auto* scalar = call.given.distribution->as<Scalar>();
    if (scalar == nullptr || !graph[outcome.node].fixed()) {
        return false;
    }
    const Range categories = scalar->bounds().range;
    std::vector<double> numbers = *graph[outcome.node].values;
    std::erase_if(numbers, is_nan);
    numbers = distinct(std::move(numbers));
    // One that stands apart may be a code for a gap, unless a front end has counted the categories from
    // these.
    const bool are_meant = scope.fitted().source().unexpanded.kind() == Config::Kind::map ||
                           (!numbers.empty() && numbers.back() - numbers.front() + 1 == categories.upper);
    return are_meant && static_cast<double>(numbers.size()) == categories.upper &&
           !std::ranges::all_of(numbers, [&](double one) { return categories.holds(one); });
}

/// The parameters of an outcome on the whole line share its unit, and every method squares them.
void require_moderate(const Graph& graph, const Compiled& outcome, const DistributionCall& call) {
    const auto* scalar = call.given.distribution->as<Scalar>();
    if ((scalar != nullptr && scalar->bounds().range.lower > -infinity) ||
        std::ranges::all_of(call.operands, [&](const Compiled& one) { return graph[one.node].fixed(); })) {
        return;
    }
    std::size_t sized = 0;
    std::size_t extreme = 0;
    std::size_t example = 0;
    const std::vector<double>& values = *graph[outcome.node].values;
    for (std::size_t element = 0; element < values.size(); ++element) {
        const double size = std::abs(values[element]);
        sized += size > 0 ? 1 : 0;
        if (size > limit::outcome_size || (size > 0 && size < 1 / limit::outcome_size)) {
            example = extreme++ == 0 ? element : example;
        }
    }
    if (2 * extreme > sized) {
        const double unit = std::floor(std::log10(std::abs(values[example])));
        throw InputError(
            outcome.position,
            fmt::format("the outcome is too {} to compute with: {} is {}", unit > 0 ? "large" : "small",
                        outcome.describe(example), number_text(values[example])),
            fmt::format("fit it in other units, with a `let` such as {} / 1e{}", outcome.name, unit));
    }
}

void require_whole_rows(const Compiled& outcome, std::size_t rows, const std::string& callee) {
    const std::size_t width = outcome.shape.size() / rows;
    for (std::size_t element = 0; outcome.gaps && element < outcome.shape.size(); ++element) {
        const std::size_t first = element - element % width;
        if (outcome.missing(element) != outcome.missing(first)) {
            throw InputError(outcome.position,
                             fmt::format("{} is missing, but {} needs a row whole or not at all",
                                         outcome.describe(outcome.missing(first) ? first : element), callee));
        }
    }
}

Equation compile_custom(Scope& scope, const Compiled& outcome, const Syntax& syntax) {
    if (syntax.children.size() != 1 || !syntax.children[0].argument_name.empty()) {
        throw InputError(syntax.position, "custom takes one expression: each row's log density");
    }
    Compiled density = scope.expressions().numbers(syntax.children[0]);
    scope.expressions().pairing().line_up(density, outcome);
    Shape rows = outcome.shape;
    rows.axes.resize(std::min(rows.rank(), std::max<std::size_t>(density.shape.rank(), 1)));
    if (density.shape.size() != rows.size() || !combine(density.shape, rows)) {
        throw InputError(density.position,
                         fmt::format("custom takes one log density for each row of {}, but this is {}",
                                     outcome.describe(), density.describe()),
                         "leave the sum to Credence; a term that belongs to no row goes under `potentials`");
    }
    const std::size_t width = outcome.shape.size() / rows.size();
    require_whole_rows(outcome, rows.size(), syntax.text);
    std::vector<Gap> needed;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        if (density.missing(row) && !outcome.missing(row * width)) {
            needed.push_back((*density.gaps)[row]);
        }
    }
    scope.note_gaps({.position = density.position, .gaps = unless_complete(std::move(needed))});
    return {.role = Term::Role::likelihood,
            .subject = outcome,
            .call = {.given = {.callee = syntax.text, .position = syntax.position},
                     .operands = {density},
                     .ranks = {0},
                     .text = fmt::format("custom({})", syntax.children[0].written)},
            .rows = rows.size()};
}

} // namespace

Compiled outcome_as_numbers(const Scope& scope, const DistributionCall& call, Compiled outcome) {
    Graph& graph = scope.graph();
    using Labels = DistributionDeclaration::Labels;
    if (!call.recipe.takes(Labels::unordered) && !call.recipe.takes(Labels::ordered)) {
        require_numbers(outcome);
        return outcome;
    }
    const bool order_is_given = outcome.column != nullptr && outcome.column->order_is_given;
    const bool indexes_argument =
        std::any_of(call.operands.begin(), call.operands.end(), [&](const Compiled& operand) {
            return operand.shape.rank() > 0 && operand.shape.axes.back().levels &&
                   operand.shape.axes.back().levels->column == outcome.name;
        });
    const bool renumbered =
        !outcome.levels && !order_is_given && has_a_number_for_each_label(scope, call, outcome);
    if (!outcome.levels && !order_is_given && !indexes_argument && !renumbered) {
        return outcome;
    }
    outcome = as_labels(graph, outcome);
    if (call.recipe.takes(Labels::ordered) && !order_is_given && !renumbered) {
        throw InputError(
            outcome.position,
            fmt::format("{} needs the order of the labels of '{}'", call.given.callee, outcome.name),
            fmt::format("give it with the data file: `levels: {{{}: [{}]}}`", outcome.name,
                        fmt::join(outcome.levels->labels, ", ")));
    }
    outcome.node = graph.operate("+", {outcome.node, graph.constant(1)});
    return outcome;
}

Equation compile_prior(Scope& scope, Compiled parameter, const std::optional<Shape>& shape,
                       const Syntax& syntax, std::size_t number) {
    if (syntax.kind == Syntax::Kind::call && syntax.text == custom_name) {
        throw InputError(
            syntax.position, "custom is a likelihood",
            "give the parameter any prior with the right support, and add a term under `potentials`");
    }
    DistributionCall call = compile_distribution(scope.expressions(), syntax, shape, true, parameter.along);
    if (!can_be_prior(*call.given.distribution)) {
        throw InputError(syntax.position,
                         fmt::format("{} can't be the prior of '{}'", call.text, parameter.name),
                         "a parameter is continuous, or has one whole number in each element; observed data "
                         "goes under `likelihood`");
    }
    parameter.levels = labels_of_categories(call);
    Equation prior = prior_with(scope, std::move(parameter), shape, std::move(call), number);
    condition_on_first_rows(scope, prior);
    return prior;
}

bool can_be_prior(const Distribution& distribution) {
    return is_discrete(distribution) || distribution.as<Prior>() != nullptr;
}

Equation prior_with(Scope& scope, Compiled parameter, const std::optional<Shape>& shape,
                    DistributionCall call, std::size_t number) {
    parameter.shape = shape.value_or(Shape());
    const Shape rows = match_rows(call, shape ? &parameter : nullptr);
    if (!shape) {
        const Shape event = call.given.distribution->event();
        parameter.shape = rows;
        parameter.shape.axes.insert(parameter.shape.axes.end(), event.axes.begin(), event.axes.end());
    }
    if (parameter.shape.rank() > limit::dimensions || parameter.shape.size() > limit::parameter_elements) {
        throw InputError(parameter.position,
                         fmt::format("{} is past the limit of {} dimensions and {} elements",
                                     parameter.describe(), limit::dimensions, limit::parameter_elements));
    }
    for (std::size_t index = 0; index < call.operands.size(); ++index) {
        const Compiled& operand = call.operands[index];
        const bool by_row = call.rows_of(index).rank() > 0 || call.ranks[index] == Argument::any_rank;
        if (by_row && parameter.along == nullptr && parameter.shape.rank() > 0 && !is_by_label(parameter) &&
            operand.shape.rank() > 0 && operand.shape.axes[0].size == parameter.shape.axes[0].size) {
            parameter.along = operand.along;
        }
    }
    check_data(scope.graph(), call, nullptr, rows.size());
    parameter.node = is_discrete(*call.given.distribution)
                         ? add_discrete_parameter(scope.graph(), call, parameter, number)
                         : scope.graph().parameter(number, parameter.shape.size());
    return {Term::Role::prior, std::move(parameter), true, std::move(call), rows.size()};
}

Equation compile_likelihood(Scope& scope, const Compiled& outcome, const Syntax& syntax) {
    Graph& graph = scope.graph();
    if (!graph[outcome.node].fixed()) {
        throw InputError(outcome.position,
                         fmt::format("the outcome '{}' depends on a parameter", outcome.name),
                         "an outcome is data, or a `let` of data alone");
    }
    // A NaN that arithmetic made must not pass for a missing outcome.
    outcome.require_finite(*graph[with_stand_ins(scope, outcome).node].values, "an outcome");
    if (syntax.kind == Syntax::Kind::call && syntax.text == custom_name) {
        Equation equation = compile_custom(scope, outcome, syntax);
        condition_on_first_rows(scope, equation);
        return equation;
    }
    DistributionCall call =
        compile_distribution(scope.expressions(), syntax, outcome.shape, false, outcome.along);
    const Likelihood& likelihood = likelihood_of(call);
    const Compiled numbers = outcome_as_numbers(scope, call, outcome);
    const std::size_t rows = match_rows(call, &numbers).size();
    if (likelihood.independent_rows() && !likelihood.takes_partial_rows()) {
        require_whole_rows(numbers, rows, call.given.callee);
    }
    Equation equation{Term::Role::likelihood, numbers, true, std::move(call), rows};
    condition_on_first_rows(scope, equation);
    check_data(graph, equation.call, &equation.subject, rows);
    require_moderate(graph, numbers, equation.call);
    return equation;
}

Equation compile_likelihood(Definitions& definitions, const Line& line) {
    if (brings_own_data(*definitions.source().registry, line.body)) {
        const Compiled label{.position = line.position, .name = line.name};
        DistributionCall call = compile_distribution(definitions.expressions(), line.body, std::nullopt);
        likelihood_of(call);
        match_rows(call, &label);
        check_data(definitions.graph(), call, nullptr, 1);
        return {Term::Role::likelihood, label, false, std::move(call), 1};
    }
    if (!definitions.knows(line.name) && line.name.find_first_of("([") != std::string::npos) {
        throw InputError(line.position,
                         fmt::format("an outcome is a name, not the expression '{}'", line.name),
                         "name the expression under `let`, and use that name here");
    }
    return compile_likelihood(definitions, definitions.as_outcome(line), line.body);
}

Equation equation_holding(Term::Role role, const Compiled& value) {
    Equation equation;
    equation.role = role;
    equation.subject = value;
    equation.has_node = false;
    equation.call.operands = {value};
    equation.call.ranks = {0};
    equation.rows = value.shape.size();
    return equation;
}

Equation equation_of_value(Scope& scope, Term::Role role, const Compiled& value) {
    require_numbers(value);
    scope.note_gaps(value);
    Equation equation = equation_holding(role, value);
    condition_on_first_rows(scope, equation);
    if (role != Term::Role::potential || equation.conditioned.empty()) {
        return equation;
    }
    Indices kept;
    std::ranges::set_difference(all_indices(equation.rows), equation.conditioned, std::back_inserter(kept));
    return equation_of_value(scope, role, gathered(scope.graph(), value, kept, Shape::vector(kept.size())));
}

} // namespace credence
