// The part of SeriesCompiler that compiles a system of differential equations.

#include "model/compile/definitions.hpp"
#include "model/compile/frozen_call.hpp"
#include "model/recursion/tracer.hpp"
#include "model/rewrite/rows.hpp"
#include "model/series/legs.hpp"
#include "model/series/overlay.hpp"

#include <fmt/format.h>

#include <utility>

namespace credence {
namespace {

using Through = Reach::Through;

/// Compiles what a system takes by row.
Compiled apart_from(Scope& scope, const Reach::Calls& system, const Syntax& syntax) {
    if (Reach(scope, syntax).meets(system)) {
        throw mixed_cycle(syntax.position);
    }
    return scope.expressions().compile(syntax);
}

/// An instant of a system, with holes for its states and the time.
class RateScope final : public Overlay {
public:
    RateScope(Scope& outer, const Reach::Calls& system, std::map<std::string, Compiled> holes,
              const Compiled& time)
        : Overlay(outer), system_(system), time_(time.name) {
        holes_ = std::move(holes);
        replaced_[time_] = time;
    }

private:
    /// As an index, and in a reduction, the time is its column.
    bool affects(const Syntax& syntax) override {
        const Reach reach(outer_, syntax, Through::present);
        if (reach.meets(system_) || !reach.names.contains(time_)) {
            return reach.meets(system_);
        }
        if (syntax.kind == Syntax::Kind::index) {
            return affects(syntax.children[0]) && fitted_.expressions().compile(syntax).shape.rank() > 0;
        }
        return !fitted_reduction(fitted_.expressions(), syntax);
    }

    Compiled leave_to_outer(const Syntax& syntax) override { return apart_from(outer_, system_, syntax); }

    const Reach::Calls& system_;
    std::string time_;
};

std::vector<const SolverDeclaration*> choose_solvers(const Registry& registry, const Config& choice,
                                                     bool linear) {
    const auto find = [&](const std::string& name) {
        return &std::get<SolverDeclaration>(registry.find("solver", name, choice.position()));
    };
    if (choice.text() != "auto") {
        const SolverDeclaration* solver = find(choice.text());
        if (solver->linear_only && !linear) {
            throw InputError(choice.position(),
                             fmt::format("the solver {} takes only rates that are linear in the states, and "
                                         "don't change with time",
                                         solver->name),
                             "leave the choice to `auto`");
        }
        return {solver};
    }
    auto solvers = mapped(registry.names("solver"), find);
    std::erase_if(solvers, [&](const SolverDeclaration* solver) {
        return !solver->rank || (solver->linear_only && !linear);
    });
    std::ranges::stable_sort(solvers, {}, &SolverDeclaration::rank);
    if (solvers.empty()) {
        throw InputError("no solver of differential equations is installed");
    }
    return solvers;
}

void require_clock(const Timeline& line, const Position& position) {
    if (!line.time || line.time->levels) {
        throw InputError(position, "integral needs the rows' times, as numbers or dates",
                         "name their column, as in `series: {time: hour}`");
    }
    for (std::size_t series = 0; series < line.series_count(); ++series) {
        if (!(line.origins[series] <= line.times[line.bounds[series]]) ||
            !std::isfinite(line.origins[series])) {
            throw InputError(position,
                             fmt::format("the {} {}{} comes before the start, at {}", line.time->name,
                                         line.time_text(line.bounds[series]), line.of_series(series),
                                         line.calendar.text_of(line.origins[series])),
                             "give an earlier `from` under `series`");
        }
    }
}

} // namespace

/// All the integrals that are joined to it by a rate which reads another.
Reach::Calls SeriesCompiler::system_of(const Syntax& call) {
    Reach::Calls all = Reach(scope_, call).calls;
    for (const std::string& name : scope_.fitted().let_names()) {
        all.merge(Reach(scope_, {.kind = Syntax::Kind::name, .text = name}).calls);
    }
    const auto keep_integrals = [](Reach::Calls& calls) {
        std::erase_if(calls, [](const auto& one) {
            return series_call_named(one.second->text) != SeriesCall::integral;
        });
    };
    keep_integrals(all);
    Reach::Calls system{{key_of(call), &call}};
    for (std::size_t count = 0; std::exchange(count, system.size()) < system.size();) {
        for (const auto& [key, other] : all) {
            if (Reach rate(scope_, *SeriesArguments(*other).value, Through::present);
                system.contains(key) || rate.meets(system)) {
                keep_integrals(rate.calls);
                system.merge(rate.calls);
                system.emplace(key, other);
            }
        }
    }
    return system;
}

void SeriesCompiler::compile_integrals(const Reach::Calls& system, const Syntax& asked) {
    const Timeline& line = timeline({});
    require_clock(line, asked.position);
    Tracer tracer(graph_, line.order);
    const Indices first_places(line.bounds.begin(), line.bounds.end() - 1);
    std::map<std::string, Compiled> holes;
    std::map<std::string, Compiled> added;
    std::vector<NodeId> operands;
    std::vector<NodeId> doses;
    for (const auto& [key, call] : system) {
        const SeriesArguments arguments(*call);
        const auto numbers = [&, &own = *call](const Syntax* syntax) {
            const Compiled value =
                syntax != nullptr ? apart_from(scope_, system, *syntax) : Compiled{graph_.constant(0.0)};
            require_numbers(value);
            require_whole(value, own);
            return value;
        };
        const Compiled written = numbers(arguments.start);
        Compiled& hole = holes[key] = &scope_.base() == &scope_.fitted() ? line.rows : hole_like(*call);
        hole.shape = &scope_.base() == &scope_.fitted() ? state_shape(written) : hole.shape;
        hole.node = tracer.add_hole(hole.shape.size() / line.size());
        const Compiled start = start_for(written, hole.shape, *call);
        const Compiled dose = start_for(numbers(arguments.other), hole.shape, *call);
        if (arguments.other != nullptr) {
            added[key] = dose;
        }
        for (std::size_t column = 0; column < hole.shape.size() / line.size(); ++column) {
            operands.push_back(RowSelector(graph_, first_places).select({by_place(start, column)}));
            doses.push_back(by_place(dose, column));
        }
    }
    const std::size_t states = operands.size();
    Compiled time = line.rows;
    time.name = scope_.fitted().text().series.time.value_or(Syntax()).text;
    time.node = tracer.add_hole(1);
    tracer.set_clock(time.node, tracer.add_hole(1));
    RateScope instant(scope_, system, holes, time);
    for (const auto& [key, call] : system) {
        const Shape& shape = holes.at(key).shape;
        const Compiled rate =
            start_for(instant.expressions().numbers(*SeriesArguments(*call).value), shape, *call);
        require_whole(rate, *call);
        placing(call->position, [&] { tracer.add_outputs(rate.node, shape.size() / line.size()); });
    }

    Legs legs(graph_, line, doses, tracer.inputs);
    if (line.has_lost_rows && (!added.empty() || legs.itinerary.legs.size() > line.series_count())) {
        throw InputError(asked.position,
                         "`missing: drop` would drop rows together with their doses and inputs",
                         "fill in the missing predictors; a row may lack its outcome");
    }
    for (const NodeId dose : doses) {
        const NodeId by_place = graph_[dose].size == 1 ? graph_.gather(dose, Indices(line.size())) : dose;
        operands.push_back(graph_.gather(graph_.collect({by_place, graph_.constant(0.0)}), legs.dose_places));
    }
    for (const NodeId input : tracer.inputs) {
        const Indices kinds = kinds_of_rows(graph_, {&input, 1}, line.size());
        const bool by_series = std::ranges::all_of(indices(line.series_count()), [&](std::size_t series) {
            return std::all_of(&kinds[line.bounds[series]], kinds.data() + line.bounds[series + 1],
                               [&](std::uint32_t kind) { return kind == kinds[line.bounds[series]]; });
        });
        operands.push_back(RowSelector(graph_, by_series ? first_places : legs.input_places).select({input}));
    }
    const SeriesText& text = scope_.fitted().text().series;
    OdeSystem settings = text.settings;
    settings.linear = tracer.tape.is_linear(states, states + 1);
    auto solvers = choose_solvers(scope_.expressions().registry(), text.solver, settings.linear);
    const NodeId node = add_trajectory(graph_, std::move(legs.itinerary), tracer.tape, std::move(operands),
                                       std::move(solvers), settings);

    std::map<std::string, Compiled> values;
    std::size_t stretch = 0;
    for (const auto& [key, hole] : holes) {
        Compiled& value = values[key] = from_places(node, stretch, hole);
        value.node = added.contains(key) ? graph_.operate("+", {value.node, added.at(key).node}) : value.node;
        stretch += hole.shape.size() / line.size();
    }
    remember(system, std::move(values));
}

} // namespace credence
