// The part of SeriesCompiler that compiles a cycle of lags.

#include "model/compile/definitions.hpp"
#include "model/recursion/tracer.hpp"
#include "model/series/overlay.hpp"

#include <fmt/format.h>

namespace credence {
namespace {

/// One row of a recurrence, with holes for its lags.
class StepScope final : public Overlay {
public:
    StepScope(Scope& outer, const Reach::Calls& system, std::map<std::string, Compiled> holes)
        : Overlay(outer), system_(system) {
        holes_ = std::move(holes);
    }

private:
    bool affects(const Syntax& syntax) override { return Reach(outer_, syntax).meets(system_); }

    const Reach::Calls& system_;
};

} // namespace

Reach::Calls SeriesCompiler::cycle_of(const Syntax& call) {
    const Reach::Calls own{{key_of(call), &call}};
    Reach::Calls cycle;
    for (const Syntax& argument : call.children) {
        cycle.merge(Reach(scope_, argument).calls);
    }
    if (!cycle.contains(own.begin()->first)) {
        return {};
    }
    std::erase_if(cycle, [&](const auto& other) { return !Reach(scope_, *other.second).meets(own); });
    for (const auto& [key, member] : cycle) {
        const SeriesArguments arguments(*member);
        const auto is_in_cycle = [&](const Syntax* argument) {
            return argument != nullptr && Reach(scope_, *argument).meets(cycle);
        };
        if (arguments.kind == SeriesCall::integral || is_in_cycle(arguments.start) ||
            is_in_cycle(arguments.other)) {
            throw mixed_cycle(member->position);
        }
    }
    return cycle;
}

/// A state has the shape of its start, or else the one that it was fitted with.
Compiled SeriesCompiler::hole_like(const Syntax& call) {
    const Timeline& line = timeline({});
    Compiled hole = line.rows;
    hole.position = call.position;
    if (&scope_.base() != &scope_.fitted()) {
        const Compiled fitted = scope_.fitted().expressions().compile(call);
        hole.shape.axes.insert(hole.shape.axes.end(), fitted.shape.axes.begin() + 1, fitted.shape.axes.end());
        hole.levels = fitted.levels;
    } else if (const SeriesArguments arguments(call); arguments.start != nullptr) {
        hole.shape = state_shape(scope_.expressions().numbers(*arguments.start));
    } else if (arguments.kind == SeriesCall::lag) {
        throw InputError(call.position, "this lag is part of a cycle, so it needs a `start`",
                         "write lag(x, start=0), or whatever stands for the time before the first row");
    }
    return hole;
}

void SeriesCompiler::compile_recurrence(const Reach::Calls& system) {
    const Timeline& line = timeline({});
    Tracer tracer(graph_, line.order);
    std::map<std::string, Compiled> holes;
    for (const auto& [key, call] : system) {
        Compiled& hole = holes[key] = hole_like(*call);
        hole.node = tracer.add_hole(hole.shape.size() / line.size());
    }
    StepScope step(scope_, system, holes);
    Feedback feedback{line.bounds};
    std::vector<NodeId> operands;
    // By what is lagged: its first state, and its shape.
    std::map<std::string, std::pair<std::size_t, Compiled>> states;
    std::map<std::string, Lag> lags;
    const auto state_key = [](const Syntax& call) {
        const SeriesArguments arguments(call);
        return key_of(arguments.kind == SeriesCall::previous ? call : *arguments.value);
    };
    for (const auto& [key, call] : system) {
        const Compiled& hole = holes.at(key);
        const std::size_t width = hole.shape.size() / line.size();
        if (!states.contains(state_key(*call))) {
            const Compiled value = lagged_value(*call, step.expressions());
            require_whole(value, *call);
            states[state_key(*call)] = {feedback.states, value};
            placing(call->position,
                    [&] { tracer.add_outputs(value.node, value.shape.size() / line.size()); });
            feedback.states = tracer.tape.outputs.size();
        }
        const auto& [first_state, value] = states.at(state_key(*call));
        if (value.shape.size() != hole.shape.size()) {
            throw InputError(call->position,
                             fmt::format("this lags {}, and its `start` makes it {}", value.describe(),
                                         hole.shape.describe()),
                             "give `start` one value for each number in a row");
        }
        const Lag& lag = lags[key] = read_lag(*call, hole);
        if (lag.start) {
            require_whole(*lag.start, *call);
        }
        add_slots(lag, first_state, width, feedback, operands);
    }
    std::size_t stretch = feedback.states;
    const NodeId node =
        add_recurrence(graph_, std::move(feedback), tracer.tape, tracer.inputs, std::move(operands));
    std::map<std::string, Compiled> values;
    for (const auto& [key, state] : states) {
        values[key] = from_places(node, state.first, state.second);
    }
    for (const auto& [key, call] : system) {
        const Lag& lag = lags.at(key);
        values[key] =
            lag.start ? from_places(node, stretch, holes.at(key)) : shifted(values.at(state_key(*call)), lag);
        stretch += holes.at(key).shape.size() / line.size();
    }
    remember(system, std::move(values));
}

} // namespace credence
