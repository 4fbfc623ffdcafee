#include "model/derive/simulating.hpp"

#include "model/compile/drawn_outcome.hpp"
#include "model/recursion/row_draw.hpp"
#include "model/recursion/tape.hpp"
#include "model/series/reach.hpp"

#include <fmt/format.h>

namespace credence {

const Definition* Simulating::drawn_line(const std::string& name) {
    const Definition* line = fitted_.is_parameter(name) ? fitted_.find(name) : fitted_.outcome(name);
    return line != nullptr && fitted_.text().reads_history && is_drawn(*line) ? line : nullptr;
}

const Inversion* Simulating::carrier_of(const std::string& name) {
    const auto found = std::ranges::find_if(inversions_, [&](const Inversion& inversion) {
        return inversion.total() == nullptr && inversion.reaches(name) &&
               drawn_line(inversion.let()) != nullptr;
    });
    return found != inversions_.end() ? &*found : nullptr;
}

const Syntax* Simulating::body_of(const std::string& name) {
    if (const Definition* line = drawn_line(name)) {
        return &line->body;
    }
    if (const Inversion* carrier = carrier_of(name)) {
        return &names_.try_emplace(carrier->let(), Syntax{.kind = Syntax::Kind::name, .text = carrier->let()})
                    .first->second;
    }
    return Derived::body_of(name);
}

Compiled Simulating::compile_body(const std::string& name, Expressions& expressions) {
    if (const Definition* line = drawn_line(name)) {
        Compiled drawn = draw(*line, expressions);
        drawn = line->parameter
                    ? as_used(graph_, drawn)
                    : as_predictor(graph_, line->equation, fitted_.look_up(name, line->position), drawn);
        drawn.seen = nullptr;
        return drawn;
    }
    if (const Inversion* carrier = carrier_of(name)) {
        return carrier->solve(name, expressions.scope().look_up(carrier->let(), {}), expressions);
    }
    return Derived::compile_body(name, expressions);
}

/// A reduction stays as it was fitted, and so does one row of an outcome, such as the y[1] of a `start`.
bool Simulating::is_frozen(const Syntax& syntax) {
    if (fitted_.turns().empty() || syntax.is_open() ||
        (syntax.kind != Syntax::Kind::call && syntax.kind != Syntax::Kind::index)) {
        return false;
    }
    const auto [entry, is_new] = frozen_.try_emplace(key_of(syntax));
    const auto is_in_turn = [&](const std::string& name) {
        return fitted_.turns().contains(name) || carrier_of(name) != nullptr;
    };
    if (is_new && std::ranges::any_of(fitted_.names_used(syntax), is_in_turn)) {
        entry->second = syntax.kind == Syntax::Kind::index
                            ? fitted_.expressions().compile(syntax).shape.rank() == 0
                            : fitted_reduction(fitted_.expressions(), syntax).has_value();
    }
    return entry->second;
}

std::optional<Compiled> Simulating::intercept(const Syntax& call) {
    return call.kind == Syntax::Kind::index && is_frozen(call) ? fitted_.expressions().compile(call)
                                                               : Derived::intercept(call);
}

Compiled Simulating::draw(const Definition& definition, Expressions& expressions) {
    const std::string& name = definition.name;
    for (const Inversion& inversion : inversions_) {
        for (const std::string& column :
             inversion.let() == name ? inversion.read_by(definition.body) : std::set<std::string>()) {
            if (inversion.total() != nullptr || !inversion.reaches(column)) {
                throw InputError(
                    definition.body_position,
                    fmt::format(
                        "'{}' can't be drawn row by row, as its equation reads '{}', which is made from it",
                        name, column),
                    "write the equation for that column itself, or give its trials a column of their own");
            }
        }
    }
    const DistributionCall& fitted = definition.equation.call;
    const Distribution* distribution = fitted.given.distribution.get();
    if (distribution == nullptr || distribution->as<Draw>() == nullptr || !definition.equation.has_node ||
        fitted.ties_rows() || !fitted.knows_its_rows() || fitted.recipe.one_per_chain()) {
        throw InputError(
            definition.body_position,
            fmt::format("'{}' must be drawn row by row, and {} can't do that", name, fitted.given.callee),
            "give it a distribution that can draw each row from its arguments alone");
    }
    Compiled subject = known(definition);
    const DistributionCall call =
        compile_distribution(expressions, definition.body, subject.shape, fitted.is_prior, subject.along);
    const std::size_t rows = match_rows(call, &subject).size();
    const Indices numbers = all_indices(rows);
    std::vector<NodeId> inputs = nodes_of(call.operands);
    inputs.insert(inputs.end(),
                  {subject.node, seed(), graph_.constant(share({numbers.begin(), numbers.end()}))});
    subject.node = graph_.add(
        {.operation = Operation::other,
         .size = subject.shape.size(),
         .inputs = std::move(inputs),
         .function = std::make_shared<RowDraw>(
             call.given.distribution, RowLayout{call.row_widths(rows), subject.shape.size() / rows}, name),
         .variant = recursion_mark});
    subject.levels = definition.equation.subject.levels;
    return subject;
}

NodeId Simulating::fitted_subject(const Definition& definition) const {
    const Equation& equation = definition.equation;
    const NodeId observed = equation.observed.value_or(equation.subject.node);
    if (!fitted_.imputed().contains(definition.name)) {
        return observed;
    }
    Indices places = all_indices(equation.subject.shape.size());
    for (std::uint32_t next = places.size(); std::uint32_t & place : places) {
        place = equation.subject.missing(place) ? next++ : place;
    }
    return graph_.gather(graph_.collect({observed, fitted_.gaps_of(definition.name).subject.node}),
                         std::move(places));
}

} // namespace credence
