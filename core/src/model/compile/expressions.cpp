#include "model/compile/expressions.hpp"

#include "base/limits.hpp"
#include "model/compile/indexing.hpp"
#include "model/compile/scope.hpp"
#include "model/indexed/ranges.hpp"
#include "model/indexed/tabulator.hpp"
#include "model/series/lacking.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace credence {

using Kind = Syntax::Kind;

namespace {

void require_shallow(std::size_t depth) {
    if (depth > limit::depth) {
        throw InputError(
            fmt::format("definitions and operations are nested deeper than the limit of {}", limit::depth));
    }
}

} // namespace

Expressions::Level::Level(std::size_t& depth) : depth_(depth) {
    require_shallow(depth_ + 1);
    ++depth_;
}

Compiled Expressions::compile(const Syntax& syntax) {
    return nested(syntax, [&] {
        Compiled result = dispatch(syntax);
        require_shallow(graph_[result.node].depth);
        return result;
    });
}

Compiled Expressions::numbers(const Syntax& syntax) {
    Compiled result = compile(syntax);
    require_numbers(result);
    return result;
}

Compiled Expressions::dispatch(const Syntax& syntax) {
    switch (syntax.kind) {
    case Kind::number:
        return {graph_.constant(syntax.number), {}, syntax.position};
    case Kind::name:
        return scope_.look_up(syntax.text, syntax.position);
    case Kind::label:
        return labels({syntax.text}, {}, syntax.position);
    case Kind::operation:
        return syntax.text == "@" ? matrix_product(syntax) : operation(syntax);
    case Kind::call:
        return call(syntax);
    case Kind::index:
        return index(syntax);
    case Kind::list:
        return list(syntax);
    case Kind::range:
        return compile_range(*this, syntax);
    case Kind::generator:
    case Kind::table:
        return tabulate(*this, syntax);
    case Kind::compiled:
        return *syntax.value;
    default:
        throw InputError(syntax.position, "only a range within an index may lack an end");
    }
}

Compiled Expressions::labels(const std::vector<std::string>& texts, Shape shape, const Position& position) {
    const Indices codes = all_indices(texts.size());
    return {.node = graph_.constant(share({codes.begin(), codes.end()})),
            .shape = std::move(shape),
            .position = position,
            .levels = std::make_shared<const Levels>(Levels{"", mapped(texts, normalised)})};
}

Compiled Expressions::list(const Syntax& syntax) {
    const std::vector<Syntax>& children = syntax.children;
    if (std::all_of(children.begin(), children.end(),
                    [](const Syntax& item) { return item.kind == Kind::label; })) {
        return labels(mapped(children, &Syntax::text), Shape::vector(children.size()), syntax.position);
    }
    std::vector<Compiled> items;
    Shape shape;
    for (const Syntax& child : children) {
        const Compiled& item = items.emplace_back(numbers(child));
        const auto combined = combine(shape, item.shape);
        if (item.shape.rank() != items[0].shape.rank() || !combined) {
            throw InputError(
                item.position,
                fmt::format("a list holds numbers, or rows of one length, but this is {}", item.describe()),
                "concat(a, b) joins vectors end to end");
        }
        shape = *combined;
    }
    shape.axes.insert(shape.axes.begin(), Axis{items.size()});
    require_within_limits(shape, syntax.position);
    return derived(scope_, graph_.collect(nodes_of(items)), shape, items, syntax.position);
}

Subscript Expressions::subscript(const Syntax& syntax) {
    const auto unless_open = [&](const Syntax& end) {
        return end.kind == Kind::open_end ? std::nullopt : std::optional(compile(end));
    };
    return syntax.kind == Kind::range
               ? Subscript{syntax.position, std::nullopt, unless_open(syntax.children[0]),
                           unless_open(syntax.children[1])}
               : Subscript{syntax.position, compile(syntax)};
}

Compiled Expressions::index(const Syntax& syntax) {
    if (auto result = scope_.intercept(syntax)) {
        return *result;
    }
    const Compiled target = compile(syntax.children[0]);
    auto subscripts =
        mapped(std::span(syntax.children).subspan(1), [&](const Syntax& child) { return subscript(child); });
    if (subscripts.size() == 2 && subscripts[0].labels && subscripts[1].labels &&
        is_by_label(*subscripts[0].labels) != is_by_label(*subscripts[1].labels)) {
        const bool first_by_label = is_by_label(*subscripts[0].labels);
        Compiled& by_label = *subscripts[first_by_label ? 0 : 1].labels;
        if (Compiled labels = as_labels(graph_, by_label);
            pairing().line_up(labels, *subscripts[first_by_label ? 1 : 0].labels)) {
            by_label = labels;
        }
    }
    std::vector<Compiled> labels;
    for (Subscript& one : subscripts) {
        if (one.labels) {
            one.labels = with_stand_ins(scope_, labels.emplace_back(*one.labels));
        }
    }
    return lacking_with(scope_, index_by_label(scope_, target, subscripts, syntax.position), labels);
}

/// Recodes the right side by the levels of the left, so that equal labels are equal numbers.
void Expressions::match_labels(Compiled& left, Compiled& right) {
    if (!graph_[right.node].fixed() ||
        (left.shape.rank() == 0 && left.column == nullptr && graph_[left.node].fixed())) {
        std::swap(left, right);
    }
    if (!graph_[right.node].fixed()) {
        throw InputError(right.position, "one side of a comparison of labels must be data");
    }
    for (Compiled* side : {&left, &right}) {
        const NodeId written = side->node;
        *side = as_labels(graph_, with_stand_ins(scope_, *side));
        side->node =
            graph_[side->node].fixed() ? restated(graph_, written, *graph_[side->node].values) : side->node;
    }
    const std::vector<std::string>& known = left.levels->labels;
    std::unordered_map<std::string_view, double> by_label;
    for (const std::string& label : known) {
        by_label.emplace(label, &label - known.data());
    }
    std::vector<double> codes = *graph_[right.node].values;
    for (double& code : codes) {
        if (std::isnan(code)) {
            continue;
        }
        const std::string& label = right.levels->labels[static_cast<std::size_t>(code)];
        const auto found = by_label.find(label);
        if (found == by_label.end() && right.shape.rank() == 0 && left.shape.rank() > 0) {
            throw InputError(right.position,
                             fmt::format("'{}' is not a label of '{}'", label, left.levels->column),
                             suggest(label, known));
        }
        code = found == by_label.end() ? -1 : found->second;
    }
    right.node = restated(graph_, right.node, std::move(codes));
}

Compiled Expressions::operation(const Syntax& syntax) {
    auto inputs = mapped(syntax.children, [&](const Syntax& child) { return compile(child); });
    // Beside truth values or dates, "true" and "2024-03-01" are such values.
    for (std::size_t side = 0; inputs.size() == 2 && side < 2; ++side) {
        const Syntax& quoted = syntax.children[side];
        const auto value = truth_of(quoted.text) ? truth_of(quoted.text) : date_of(quoted.text);
        if (quoted.kind == Kind::label && value && !inputs[1 - side].levels) {
            inputs[side] = {graph_.constant(*value), {}, quoted.position};
        }
    }
    if ((syntax.text == "==" || syntax.text == "!=") && (inputs[0].levels || inputs[1].levels)) {
        match_labels(inputs[0], inputs[1]);
    } else {
        std::for_each(inputs.begin(), inputs.end(), require_numbers);
    }
    pairing().meet(inputs);
    return elementwise(graph_, inputs, syntax.position, [&](std::size_t /*size*/) {
        scope_.pair_up(inputs.front(), inputs.back());
        return graph_.operate(syntax.text, nodes_of(inputs));
    });
}

Shape product_shape(const Compiled& left, const Compiled& right, const Position& position) {
    const std::string cannot = fmt::format("can't multiply {} by {}", left.describe(), right.describe());
    if (std::max(left.shape.rank(), right.shape.rank()) > 2) {
        throw InputError(position, cannot,
                         "@ takes vectors and matrices: take one with an index, as in x[i, :, :]");
    }
    if (left.shape.rank() == 0 || right.shape.rank() == 0 ||
        !combine({{left.shape.axes.back()}}, {{right.shape.axes.front()}})) {
        throw InputError(
            position, cannot,
            "the columns on the left of @ must match the rows on its right; * works element by element");
    }
    Shape shape = left.shape;
    shape.axes.pop_back();
    shape.axes.insert(shape.axes.end(), right.shape.axes.begin() + 1, right.shape.axes.end());
    return shape;
}

Compiled Expressions::matrix_product(const Syntax& syntax) {
    if (auto result = scope_.intercept(syntax)) {
        return *result;
    }
    std::vector inputs{numbers(syntax.children[0]), numbers(syntax.children[1])};
    pairing().multiply(inputs[0], inputs[1]);
    const Compiled& left = inputs[0];
    const Compiled& right = inputs[1];
    const Shape shape = product_shape(left, right, syntax.position);
    scope_.note_gaps(left);
    scope_.note_gaps(right);
    // The rewrites look for data on the left, and a dot product is the same either way.
    const bool swap = shape.rank() == 0 && graph_[right.node].fixed();
    const NodeId node =
        graph_.product(inputs[swap ? 1 : 0].node, inputs[swap ? 0 : 1].node, right.shape.axes[0].size);
    return derived(scope_, node, shape, inputs, syntax.position);
}

} // namespace credence
