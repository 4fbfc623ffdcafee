#include "model/repeats.hpp"

#include "model/compiled_model.hpp"
#include "model/transform/substituted_model.hpp"

#include <algorithm>

namespace credence {

std::map<std::size_t, Repeat> repeats_among(std::span<const Quantity> quantities, const Model& model) {
    const std::span<const Quantity> own = model.quantities();
    const auto same = [](const Quantity& one, const Quantity& other) {
        return one.name == other.name && one.first_column == other.first_column &&
               one.shape.size() == other.shape.size();
    };
    if (!std::ranges::equal(own, quantities.first(std::min(own.size(), quantities.size())), same)) {
        return {};
    }
    const WrittenModel& written = compiled_model_of(model).written();
    std::map<std::size_t, Repeat> repeats;
    for (std::size_t place = written.parameter_count; place < own.size(); ++place) {
        const Node& node = written.graph[written.kept[place - written.parameter_count].node];
        const bool gathers = node.operation == Operation::gather;
        const Node& source = gathers ? written.graph[node.inputs[0]] : node;
        if (node.size < 2 || source.operation != Operation::parameter ||
            source.parameter >= written.parameter_count) {
            continue;
        }
        const Indices elements = gathers ? node.indices : Indices{0, 1};
        const auto is_uneven = [&](std::uint32_t one, std::uint32_t next) {
            return next <= one || next - one != elements[1] - elements[0];
        };
        if (std::ranges::adjacent_find(elements, is_uneven) == elements.end()) {
            repeats[place] = {own[source.parameter].first_column + elements[0], elements[1] - elements[0]};
        }
    }
    return repeats;
}

} // namespace credence
