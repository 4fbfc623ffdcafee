#include "model/compile/written_model.hpp"

#include "model/compile/description.hpp"
#include "model/compile/inversion.hpp"
#include "model/compile/kept.hpp"
#include "model/derive/replicated.hpp"
#include "model/series/series_compiler.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace credence {
namespace {

void hold_out(Graph& graph, Equation& equation, std::span<const std::size_t> rows) {
    if (!equation.has_node) {
        throw InputError(equation.subject.position,
                         fmt::format("the likelihood of '{}' brings its own data, so no row can be held out",
                                     equation.subject.name));
    }
    std::vector<double> values = *graph[equation.subject.node].values;
    const std::size_t width = values.size() / equation.rows;
    for (const std::size_t row : rows) {
        if (row >= equation.rows) {
            throw std::out_of_range(fmt::format("'{}' has no row {}", equation.subject.name, row + 1));
        }
        std::fill_n(&values[row * width], width, not_a_number);
    }
    equation.subject.node = graph.constant(share(std::move(values)));
}

/// An outcome that decides a column is a parent of the equations that read the column.
void link_through_columns(WrittenModel& model, Definitions& definitions) {
    const std::vector<Line>& likelihoods = definitions.text().likelihoods;
    for (const Inversion& inversion : (likelihoods.size() < 2 ? totals_of : inversions_of)(definitions)) {
        if (inversion.total() != nullptr && !inversion.reached().empty()) {
            model.carriers.insert(inversion.let());
        }
        for (const Line& line : likelihoods) {
            if (line.name != inversion.let() && !inversion.read_by(line.body).empty()) {
                model.carriers.insert(inversion.let());
            }
        }
        for (Equation& equation : model.equations) {
            if (model.carriers.contains(inversion.let()) && equation.subject.name != inversion.let() &&
                std::ranges::any_of(equation.uses,
                                    [&](const std::string& name) { return inversion.decides(name); })) {
                equation.uses.insert(inversion.let());
            }
        }
    }
}

void add_likelihood(WrittenModel& model, Definitions& definitions, const Line& line) {
    const ModelSource& source = definitions.source();
    Equation& equation = model.equations.emplace_back(definitions.likelihood(line));
    if (equation.has_node && std::ranges::all_of(*definitions.graph()[equation.subject.node].values,
                                                 [](double value) { return std::isnan(value); })) {
        model.warnings.push_back(fmt::format(
            "every value of the outcome '{}' is missing, so it adds nothing to the fit", line.name));
    }
    if (const auto rows = source.held_out.find(line.name); rows != source.held_out.end()) {
        hold_out(definitions.graph(), equation, rows->second);
    }
    if (source.outcomes.values.contains(line.name) && definitions.reads_unheld(line.body, line.name)) {
        model.warnings.push_back(
            fmt::format("the likelihood of '{0}' uses '{0}' itself, so replacing it changed the "
                        "arguments too, and this is not the model that drew it; give what should stay "
                        "fixed a column of its own",
                        line.name));
    }
}

Equation compile_potential(Definitions& definitions, const Line& line) {
    Equation equation =
        equation_of_value(definitions, Term::Role::potential, definitions.expressions().compile(line.body));
    equation.subject.name = line.name;
    equation.subject.position = line.position;
    equation.call.operands = {equation.subject};
    equation.call.given.position = line.body.position;
    equation.uses = definitions.names_used(line.body);
    return equation;
}

WrittenModel compile_lines(const ModelSource& source, Survey& survey) {
    Definitions definitions(source, &survey, source.rewrites);
    WrittenModel model{.columns = definitions.columns(), .equations = definitions.priors()};
    model.parameter_count = model.equations.size();
    if (source.text.series.is_given) {
        definitions.series().timeline(source.config.position());
    }
    model.imputed = definitions.imputed();
    for (const Line& line : source.text.likelihoods) {
        add_likelihood(model, definitions, line);
    }
    for (const Line& line : source.text.potentials) {
        model.equations.push_back(compile_potential(definitions, line));
    }
    if (model.equations.empty()) {
        throw InputError(source.config.position(), "the model is empty",
                         "give it `priors` and a `likelihood`");
    }
    link_through_columns(model, definitions);
    model.kept = compile_kept(definitions);
    add_paths(definitions, std::span(model.equations).first(model.parameter_count));
    for (const auto& warnings : {source.warnings, definitions.warnings(), model.columns->warnings()}) {
        model.warnings.insert(model.warnings.end(), warnings.begin(), warnings.end());
    }
    model.description = describe_model(model, definitions);
    model.graph = std::move(definitions.graph());
    return model;
}

} // namespace

WrittenModel compile_model(const ModelSource& source) {
    Survey survey({.dropped = source.dropped, .imputed = source.imputed});
    return survey.settle([&] { return compile_lines(source, survey); });
}

} // namespace credence
