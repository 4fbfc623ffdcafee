#include "model/series/legs.hpp"

#include "model/rewrite/rows.hpp"

namespace credence {
namespace {

/// Whether an element is 0 whatever the parameters, as a dose of 0 times an unknown share is.
bool is_always_zero(const Graph& graph, NodeId id, std::size_t element, int depth = 0) {
    constexpr int deepest = 12;
    const Node& node = graph[id];
    element = node.size == 1 ? 0 : element;
    if (node.fixed() || depth == deepest) {
        return node.fixed() && node.numbers()[element] == 0;
    }
    const auto is_zero = [&](NodeId input) { return is_always_zero(graph, input, element, depth + 1); };
    switch (node.operation) {
    case Operation::gather:
        return is_always_zero(graph, node.inputs[0], node.indices[element], depth + 1);
    case Operation::multiply:
        return std::ranges::any_of(node.inputs, is_zero);
    case Operation::divide:
        return is_zero(node.inputs[0]);
    case Operation::negate:
    case Operation::add:
    case Operation::subtract:
        return std::ranges::all_of(node.inputs, is_zero);
    default:
        return false;
    }
}

} // namespace

Indices kinds_of_rows(const Graph& graph, std::span<const NodeId> nodes, std::size_t rows) {
    return group_rows(graph, mapped(nodes, [](NodeId node) { return RowSource{node}; }), rows).group_of_row;
}

Legs::Legs(const Graph& graph, const Timeline& line, std::span<const NodeId> doses,
           std::span<const NodeId> inputs) {
    const Indices kinds = kinds_of_rows(graph, inputs, line.size());
    const auto begin_leg = [&](double from, std::size_t input, std::size_t dose) {
        itinerary.legs.push_back({from, itinerary.times.size()});
        input_places.push_back(input);
        dose_places.push_back(dose);
    };
    for (std::size_t series = 0; series < line.series_count(); ++series) {
        itinerary.first_legs.push_back(itinerary.legs.size());
        begin_leg(line.origins[series], line.bounds[series], line.size());
        for (std::uint32_t place = line.bounds[series]; place < line.bounds[series + 1]; ++place) {
            const std::size_t holding = input_places.back();
            const double time = line.times[place];
            itinerary.times.push_back(time - itinerary.legs.back().from);
            ++itinerary.legs.back().stops;
            const bool dosed =
                std::ranges::any_of(doses, [&](NodeId dose) { return !is_always_zero(graph, dose, place); });
            if (place + 1 < line.bounds[series + 1] && (dosed || kinds[place] != kinds[holding])) {
                begin_leg(time, place, place);
            }
        }
    }
    itinerary.first_legs.push_back(itinerary.legs.size());
}

} // namespace credence
