#include "model/discrete/pick.hpp"

#include "model/compile/definitions.hpp"
#include "model/discrete/states.hpp"

#include <fmt/core.h>

namespace credence {
namespace {

NodeId add_place(Graph& graph, const Compiled& target, const Axis& axis, const Compiled& index) {
    std::map<std::string, double> by_label;
    std::map<double, double> places;
    for (std::size_t place = 0; (axis.levels || index.levels) && place < axis.size; ++place) {
        by_label.emplace(axis.label(place), place);
        if (const std::optional<double> number =
                index.levels ? std::nullopt : value_of_text(axis.label(place))) {
            places.emplace(*number, place);
        }
    }
    for (std::size_t level = 0; index.levels && level < index.levels->labels.size(); ++level) {
        if (const auto found = by_label.find(index.levels->labels[level]); found != by_label.end()) {
            places.emplace(level, found->second);
        }
    }
    const auto refusal = [name = target.describe(), position = index.position, levels = index.levels,
                          first = axis.label(0), last = axis.label(axis.size - 1)](double value) {
        return InputError(
            position,
            fmt::format("this index can be {}, and {} has no such element",
                        levels ? levels->labels.at(static_cast<std::size_t>(value)) : number_text(value),
                        name),
            fmt::format("its labels run from {} to {}; an index of 0 or 1 needs `+ 1`", first, last));
    };
    const std::size_t counted = axis.levels || index.levels ? 0 : axis.size;
    return graph.add({.operation = Operation::other,
                      .size = graph[index.node].size,
                      .inputs = {index.node},
                      .function = std::make_shared<Place>(std::move(places), counted, refusal),
                      .elementwise = true});
}

/// Indexes the places of a value's elements, with data in place of the unknown subscripts.
class Probe {
public:
    Probe(Scope& scope, const Compiled& target, std::span<const Subscript> subscripts, Position position)
        : scope_(scope), places_(target), subscripts_(subscripts.begin(), subscripts.end()),
          position_(std::move(position)) {
        const Indices all = all_indices(target.shape.size());
        places_.node = scope.graph().constant(share({all.begin(), all.end()}));
        places_.column = nullptr;
        places_.levels = nullptr;
        places_.gaps = nullptr;
    }

    /// Each element of that subscript takes the place that `place_of` gives it.
    void set(std::size_t which, const std::function<std::size_t(std::size_t)>& place_of) {
        Compiled& index = *subscripts_[which].labels;
        const Axis& axis = places_.shape.axes[which];
        index.levels = std::make_shared<const Levels>(
            Levels{"", mapped(indices(axis.size), [&](std::size_t place) { return axis.label(place); })});
        index.column = nullptr;
        index.node =
            scope_.graph().constant(share(mapped(indices(index.shape.size()), [&](std::size_t element) {
                return static_cast<double>(place_of(element));
            })));
    }

    [[nodiscard]] Compiled run() const { return index_by_label(scope_, places_, subscripts_, position_); }

private:
    Scope& scope_;
    Compiled places_;
    std::vector<Subscript> subscripts_;
    Position position_;
};

std::size_t first_place(std::size_t /*element*/) {
    return 0;
}

/// For each element of the result, the element of a subscript that it follows. The probe tells it digit by
/// digit.
Indices elements_followed(Probe probe, Graph& graph, std::size_t which, std::size_t size, std::size_t radix,
                          std::size_t stride, std::span<const double> base) {
    if (size == base.size()) {
        return all_indices(size);
    }
    Indices elements(base.size());
    for (std::size_t unit = 1; radix > 1 && unit < size; unit *= radix) {
        probe.set(which, [&](std::size_t element) { return element / unit % radix; });
        const std::span<const double> moved = graph[probe.run().node].numbers();
        for (std::size_t element = 0; element < base.size(); ++element) {
            elements[element] += static_cast<std::size_t>(moved[element] - base[element]) / stride * unit;
        }
    }
    return elements;
}

} // namespace

double Place::of(double value) const {
    if (places_.empty()) {
        return range::whole(1, size_).holds(value) ? value - 1 : not_a_number;
    }
    const auto found = std::isnan(value) ? places_.end() : places_.find(value);
    return found != places_.end() ? found->second : not_a_number;
}

void Place::forward(Operands operands, std::span<double> result, Scratch& /*scratch*/) const {
    for (std::size_t element = 0; element < result.size(); ++element) {
        result[element] = of(operands[0].at(element));
    }
}

void Pick::forward(Operands operands, std::span<double> result, Scratch& /*scratch*/) const {
    const std::size_t width = result.size() / operands[1].values.size();
    for (std::size_t element = 0; const double place : operands[1].values) {
        for (std::size_t step = 0; step < width; ++step) {
            result[element++] =
                std::isnan(place) ? place : operands[0].values[static_cast<std::size_t>(place) + step];
        }
    }
}

void Pick::reverse(Operands operands, std::span<const double> /*result*/,
                   std::span<const double> result_gradient, Scratch& /*scratch*/) const {
    const std::size_t width = result_gradient.size() / operands[1].values.size();
    for (std::size_t element = 0; element < result_gradient.size(); ++element) {
        if (const double place = operands[1].values[element / width]; !std::isnan(place)) {
            operands[0].add_gradient(static_cast<std::size_t>(place) + element % width,
                                     result_gradient[element]);
        }
    }
}

std::size_t picked_width(const Graph& graph, const Node& node) {
    return dynamic_cast<const Pick*>(node.function.get()) != nullptr ? node.size / graph[node.inputs[1]].size
                                                                     : 0;
}

// Other scopes have their own nodes for what the fitted one has checked, and run only forwards.
bool is_unknown_whole(Scope& scope, const Compiled& value) {
    return &scope.base() == &scope.fitted()
               ? follows_discrete_alone(scope.graph(), value.node)
               : !scope.graph()[value.node].fixed() &&
                     (scope.fitted().has_discrete() || scope.fitted().text().reads_history);
}

std::optional<Compiled> index_by_unknown(Scope& scope, const Compiled& target,
                                         std::span<const Subscript> subscripts, const Position& position) {
    std::vector<std::size_t> unknown = indices(std::min(subscripts.size(), target.shape.rank()));
    std::erase_if(unknown, [&](std::size_t which) {
        return !subscripts[which].labels || !is_unknown_whole(scope, *subscripts[which].labels);
    });
    if (unknown.empty()) {
        return std::nullopt;
    }
    scope.note_gaps(target);
    Graph& graph = scope.graph();
    // The last axes, if they are taken whole, are one run. Its first element stands for it in the probe.
    const auto is_whole = [](const Subscript& one) { return !one.labels && !one.first && !one.last; };
    while (subscripts.size() <= target.shape.rank() && is_whole(subscripts.back())) {
        subscripts = subscripts.first(subscripts.size() - 1);
    }
    const auto split = target.shape.axes.begin() +
                       static_cast<std::ptrdiff_t>(std::min(subscripts.size(), target.shape.rank()));
    const Shape run{{split, target.shape.axes.end()}};
    Compiled runs = target;
    runs.shape = {{target.shape.axes.begin(), split}};
    Probe probe(scope, runs, subscripts, position);
    for (const std::size_t which : unknown) {
        probe.set(which, first_place);
    }
    Compiled result = probe.run();
    const std::span<const double> base = graph[result.node].numbers();
    for (const std::size_t which : unknown) {
        const Compiled& index =
            *subscripts[which].labels; // NOLINT(bugprone-unchecked-optional-access): it is unknown
        const std::vector<Axis>& axes = runs.shape.axes;
        const std::size_t stride =
            Shape{{axes.begin() + static_cast<std::ptrdiff_t>(which) + 1, axes.end()}}.size();
        const NodeId places = graph.gather(
            add_place(graph, target, axes[which], index),
            elements_followed(probe, graph, which, index.shape.size(), axes[which].size, stride, base));
        result.node = graph.operate(
            "+", {result.node, graph.operate("*", {places, graph.constant(static_cast<double>(stride))})});
    }
    std::ranges::copy(run.axes, std::back_inserter(result.shape.axes));
    require_within_limits(result.shape, position);
    const NodeId starts =
        run.size() == 1 ? result.node
                        : graph.operate("*", {result.node, graph.constant(static_cast<double>(run.size()))});
    result.node = graph.add({.operation = Operation::other,
                             .size = result.shape.size(),
                             .inputs = {target.node, starts},
                             .function = std::make_shared<Pick>()});
    result.levels = target.levels;
    return result;
}

} // namespace credence
