#include "model/recursion/tracer.hpp"

#include "base/limits.hpp"
#include "model/discrete/pick.hpp"
#include "model/rewrite/rows.hpp"

#include <fmt/format.h>

namespace credence {
namespace {

InputError mixes_rows(const std::string& name = {}) {
    return InputError(
        name.empty() ? "within a cycle, a row may read other rows only through lag, lag_sum or integral"
                     : fmt::format("{} can't take a value that is part of the cycle", name),
        "use arithmetic, functions that work element by element, and sums or matrix products within a row");
}

bool are_alike(const Indices& indices) {
    return std::ranges::adjacent_find(indices, std::not_equal_to()) == indices.end();
}

template <class Change> Indices changed(const Indices& indices, Change change) {
    return mapped(indices, [&](std::uint32_t index) { return static_cast<std::uint32_t>(change(index)); });
}

} // namespace

using TapeKind = Tape::Step::Kind;

NodeId Tracer::add_hole(std::size_t width) {
    const NodeId node = graph_.parameter(SIZE_MAX, order_.size() * width);
    holes_[node] = tape.holes;
    tape.registers = tape.holes += width;
    return node;
}

void Tracer::add_outputs(NodeId node, std::size_t width) {
    for (std::size_t column = 0; column < width; ++column) {
        tape.outputs.push_back(
            trace(node, changed(order_, [&](std::size_t row) { return row * width + column; })));
    }
}

bool Tracer::depends(NodeId id) {
    if (id < holes_.begin()->first || graph_[id].fixed()) {
        return false;
    }
    if (const auto known = dependence_.find(id); known != dependence_.end()) {
        return known->second;
    }
    const bool found = holes_.contains(id) ||
                       std::ranges::any_of(graph_[id].inputs, [&](NodeId input) { return depends(input); });
    return dependence_[id] = found;
}

Register Tracer::emit(TapeKind kind, Register left, Register right, std::size_t width) {
    if (tape.registers > limit::cycle_steps) {
        throw InputError(
            fmt::format("one row of this cycle takes more than the limit of {} steps", limit::cycle_steps));
    }
    tape.steps.push_back({kind, static_cast<Register>(tape.registers), left, right});
    tape.registers += width;
    return tape.steps.back().result;
}

Register Tracer::trace(NodeId id, Indices elements) {
    if (graph_[id].size == 1) {
        std::ranges::fill(elements, 0);
    }
    const std::pair key{id, &*lists_.insert(std::move(elements)).first};
    const auto known = known_.find(key);
    return known != known_.end() ? known->second : known_[key] = work_out(id, *key.second);
}

Register Tracer::input(NodeId id, const Indices& elements) {
    const NodeId node =
        RowSelector(graph_, are_alike(elements) ? Indices{elements[0]} : elements).select({id});
    const auto [known, is_new] = input_registers_.try_emplace(node, tape.registers);
    if (is_new) {
        inputs.push_back(node);
        tape.inputs.push_back(tape.registers++);
    }
    return known->second;
}

Register Tracer::work_out(NodeId id, const Indices& elements) {
    const Node& node = graph_[id];
    if (!depends(id)) {
        return input(id, elements);
    }
    if (holes_.contains(id)) {
        return of_hole(id, elements);
    }
    if (node.elementwise) {
        return of_elementwise(id, elements);
    }
    switch (node.operation) {
    case Operation::gather:
        return trace(node.inputs[0], items_at(node.indices, elements));
    case Operation::collect:
        return of_collection(node, elements);
    case Operation::product:
        return of_product(node, elements);
    default:
        break;
    }
    if (const std::size_t width = picked_width(graph_, node); width > 0) {
        return of_whole_rows(id, {{0, 1}, width}, elements);
    }
    if (const auto* draw = dynamic_cast<const RowDraw*>(node.function.get())) {
        return of_whole_rows(id, draw->layout(), elements);
    }
    if (!forms_.contains(id)) {
        forms_[id] = sparse_form(graph_, node);
    }
    if (const std::optional<SparseForm>& form = forms_[id]) {
        return of_linear(node, *form, elements);
    }
    throw mixes_rows(node.name);
}

Register Tracer::of_hole(NodeId id, const Indices& elements) {
    const std::size_t width = graph_[id].size / order_.size();
    const std::size_t column = elements[0] % width;
    if (elements != changed(order_, [&](std::size_t row) { return row * width + column; })) {
        throw mixes_rows();
    }
    return holes_[id] + column;
}

std::optional<NodeId> Tracer::at_midpoint(NodeId id) {
    if (!depends(id) || holes_.contains(id)) {
        return !depends(id)                                              ? std::optional(id)
               : clock_ && (id == clock_->first || id == clock_->second) ? std::optional(clock_->second)
                                                                         : std::nullopt;
    }
    if (!at_midpoint_.contains(id)) {
        std::vector<NodeId> sources;
        for (const NodeId input : graph_[id].inputs) {
            const std::optional<NodeId> source = at_midpoint(input);
            if (!source) {
                return at_midpoint_[id] = std::nullopt;
            }
            sources.push_back(*source);
        }
        at_midpoint_[id] = graph_.repeat(id, std::move(sources));
    }
    return at_midpoint_[id];
}

Register Tracer::of_elementwise(NodeId id, const Indices& elements) {
    const Node& node = graph_[id];
    const bool compares =
        node.operation == Operation::other && (node.name.starts_with('<') || node.name.starts_with('>'));
    const std::optional<NodeId> timed = clock_ && compares ? at_midpoint(id) : std::nullopt;
    const auto operands =
        mapped(graph_[timed.value_or(id)].inputs, [&](NodeId source) { return trace(source, elements); });
    if (timed) {
        tape.switches.push_back(emit(TapeKind::subtract, operands[0], operands[1]));
    }
    static const std::map<Operation, TapeKind> arithmetic{{Operation::add, TapeKind::add},
                                                          {Operation::subtract, TapeKind::subtract},
                                                          {Operation::multiply, TapeKind::multiply},
                                                          {Operation::divide, TapeKind::divide},
                                                          {Operation::negate, TapeKind::negate}};
    if (const auto kind = arithmetic.find(node.operation); kind != arithmetic.end()) {
        return emit(kind->second, operands.front(), operands.back());
    }
    tape.calls.push_back({id, node.function, mapped(operands, [](Register one) {
                              return Tape::Stretch{one, 1};
                          })});
    tape.calls.back().switches = timed.has_value();
    return emit(TapeKind::call, tape.calls.size() - 1);
}

Register Tracer::of_collection(const Node& node, const Indices& elements) {
    const auto [least, most] = std::ranges::minmax(elements);
    std::size_t first = 0;
    for (const NodeId part : node.inputs) {
        if (least >= first && most < first + graph_[part].size) {
            return trace(part, changed(elements, [&](std::size_t element) { return element - first; }));
        }
        first += graph_[part].size;
    }
    throw mixes_rows();
}

Register Tracer::of_product(const Node& node, const Indices& elements) {
    const std::size_t inner = node.indices[1];
    const std::size_t columns = node.indices[2];
    Register total = 0;
    for (std::size_t step = 0; step < inner; ++step) {
        const Register left =
            trace(node.inputs[0],
                  changed(elements, [&](std::size_t element) { return element / columns * inner + step; }));
        const Register right =
            trace(node.inputs[1],
                  changed(elements, [&](std::size_t element) { return step * columns + element % columns; }));
        const Register term = emit(TapeKind::multiply, left, right);
        total = step == 0 ? term : emit(TapeKind::add, total, term);
    }
    return total;
}

Register Tracer::of_linear(const Node& node, const SparseForm& form, const Indices& elements) {
    const auto constant = [&](std::vector<double> numbers) {
        const bool alike = std::ranges::adjacent_find(numbers, std::not_equal_to()) == numbers.end();
        return trace(alike ? graph_.constant(numbers[0]) : graph_.constant(share(std::move(numbers))),
                     all_indices(elements.size()));
    };
    const std::vector<SparseForm::Entry>& first = form.entries[elements[0]];
    const auto is_like_first = [&](std::uint32_t element) {
        return std::ranges::equal(form.entries[element], first, {}, &SparseForm::Entry::input,
                                  &SparseForm::Entry::input);
    };
    if (!std::ranges::all_of(elements, is_like_first)) {
        throw mixes_rows();
    }
    Register total = constant(items_at(form.offsets, elements));
    for (std::size_t term = 0; term < first.size(); ++term) {
        const Register source = trace(
            node.inputs[first[term].input],
            changed(elements, [&](std::size_t element) { return form.entries[element][term].element; }));
        const Register factor = constant(
            mapped(elements, [&](std::size_t element) { return form.entries[element][term].factor; }));
        total = emit(TapeKind::add, total, emit(TapeKind::multiply, factor, source));
    }
    return total;
}

Register Tracer::of_whole_rows(NodeId id, const RowLayout& layout, const Indices& elements) {
    const Node& node = graph_[id];
    const Indices columns = changed(elements, [&](std::size_t element) { return element % layout.width; });
    if (!are_alike(columns)) {
        throw mixes_rows();
    }
    if (columns[0] > 0) {
        return trace(id, changed(elements, [&](std::size_t element) { return element - columns[0]; })) +
               columns[0];
    }
    Tape::Call call{id, node.function, {}, static_cast<std::uint32_t>(layout.width)};
    for (std::size_t operand = 0; operand < node.inputs.size(); ++operand) {
        const std::size_t width = layout.operand_widths[operand];
        const auto registers =
            mapped(indices(width > 0 ? width : graph_[node.inputs[operand]].size), [&](std::size_t column) {
                return trace(node.inputs[operand], changed(elements, [&](std::size_t element) {
                                 return element / layout.width * width + column;
                             }));
            });
        call.operands.push_back({registers.size() == 1 ? registers[0] : static_cast<Register>(tape.registers),
                                 static_cast<std::uint32_t>(registers.size())});
        for (std::size_t place = 0; registers.size() > 1 && place < registers.size(); ++place) {
            emit(TapeKind::copy, registers[place]);
        }
    }
    tape.calls.push_back(std::move(call));
    return emit(TapeKind::call, tape.calls.size() - 1, 0, layout.width);
}

} // namespace credence
