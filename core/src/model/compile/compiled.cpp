#include "model/compile/compiled.hpp"

#include "base/limits.hpp"
#include "model/compile/scope.hpp"
#include "model/indexed/ranges.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace credence {
namespace {

bool labels_differ(const Axis& left, const Axis& right) {
    return left.levels && right.levels && left.levels != right.levels &&
           ((left.levels->column != right.levels->column && !is_range(*left.levels) &&
             !is_range(*right.levels)) ||
            left.levels->labels != right.levels->labels);
}

} // namespace

std::string Compiled::describe() const {
    return name.empty() ? shape.describe() : fmt::format("'{}' ({})", name, shape.describe());
}

void Compiled::require_finite(std::span<const double> numbers, std::string_view what) const {
    for (std::size_t element = 0; element < numbers.size(); ++element) {
        if (!std::isfinite(numbers[element]) && !missing(element)) {
            throw InputError(position, fmt::format("{} must be finite, but {} is {}", what, describe(element),
                                                   number_text(numbers[element])));
        }
    }
}

std::string Compiled::describe(std::size_t element) const {
    if (column != nullptr) {
        return column->describe(element);
    }
    std::string subject = name.empty() ? "it" : "'" + name + "'";
    if (shape.rank() == 0) {
        return subject;
    }
    if (along != nullptr && along->shape.size() == shape.size()) {
        return fmt::format("{} in row {}", subject, along->source_row(element) + 1);
    }
    return fmt::format("element {} of {}", shape.element_name("", element), subject);
}

std::vector<Gap> Compiled::open_gaps() const {
    std::vector<Gap> open = gaps ? *gaps : std::vector<Gap>();
    std::erase_if(open, [](const Gap& gap) { return gap.column == nullptr; });
    return open;
}

InputError Gap::refusal(const Position& use) const {
    const std::string& file = column->source->file;
    const std::string example = column->numbers ? "normal(centre, spread)" : "categorical(share)";
    return {use, column->describe(element) + " is missing",
            fmt::format(
                "a predictor needs it here, or a number of trials does. To have it estimated, give it a line "
                "under `likelihood`, such as `{0}: {1}`, or a formula, such as `{0} ~ 1`; or fill it in, or ",
                column->name, example) +
                (file.empty() ? "leave out the row"
                 : column->source->reader.empty()
                     ? "give its source the option `missing: drop`"
                     : "drop such rows with `data: {file: " + file + ", missing: drop}`")};
}

std::shared_ptr<const std::vector<Gap>> unless_complete(std::vector<Gap> gaps) {
    const bool any = std::ranges::any_of(gaps, [](const Gap& gap) { return gap.column != nullptr; });
    return any ? std::make_shared<const std::vector<Gap>>(std::move(gaps)) : nullptr;
}

std::vector<NodeId> nodes_of(std::span<const Compiled> values) {
    return mapped(values, &Compiled::node);
}

void require_numbers(const Compiled& value) {
    if (!value.levels) {
        return;
    }
    if (const Column* column = value.column) {
        for (std::size_t element = 0; element < column->shape.size(); ++element) {
            if (!column->missing(element) && !parse_number(column->label(element))) {
                throw InputError(
                    value.position,
                    fmt::format("numbers are needed here, but {} is '{}'", column->describe(element),
                                column->label(element)),
                    fmt::format("use labels as an index, a[{0}], or in a comparison, {0} == \"{1}\"",
                                column->name, column->label(element)));
            }
        }
    }
    throw InputError(value.position, "numbers are needed here, not labels");
}

Compiled as_labels(Graph& graph, const Compiled& value) {
    if (value.levels) {
        return value;
    }
    if (!graph[value.node].fixed()) {
        throw InputError(value.position,
                         "labels and indices come from the data, but this depends on a parameter");
    }
    const Column computed{.name = value.name, .shape = value.shape, .numbers = graph[value.node].values};
    Coding coding = (value.column != nullptr ? *value.column : computed).coding();
    for (std::size_t element = 0; element < coding.codes.size(); ++element) {
        if (std::isnan(coding.codes[element]) && !value.missing(element)) {
            throw InputError(value.position, value.describe(element) + " is not a number");
        }
    }
    Compiled labels = value;
    labels.levels = coding.levels;
    labels.node = graph.constant(share(std::move(coding.codes)));
    return labels;
}

void require_elements_within_limit(const Shape& shape, const Position& position) {
    double elements = 1;
    for (const Axis& axis : shape.axes) {
        elements *= static_cast<double>(axis.size);
    }
    if (elements > limit::elements) {
        throw InputError(position, fmt::format("this would be {}, past the limit of {} elements",
                                               shape.describe(), limit::elements));
    }
}

void require_within_limits(const Shape& shape, const Position& position) {
    if (shape.rank() > limit::dimensions) {
        throw InputError(position, fmt::format("this would be {}, past the limit of {} dimensions",
                                               shape.describe(), limit::dimensions));
    }
    require_elements_within_limit(shape, position);
}

Compiled gathered(Graph& graph, const Compiled& value, Indices elements, Shape shape) {
    Compiled result{.shape = std::move(shape),
                    .position = value.position,
                    .name = value.name,
                    .levels = value.levels,
                    .seen = value.seen};
    if (value.gaps) {
        result.gaps = std::make_shared<const std::vector<Gap>>(items_at(*value.gaps, elements));
    }
    result.node = graph.gather(value.node, std::move(elements));
    return result;
}

Compiled transposed(Graph& graph, const Compiled& value, const std::vector<std::size_t>& order) {
    if (std::ranges::is_sorted(order)) {
        return value;
    }
    const std::vector<Axis>& axes = value.shape.axes;
    Shape shape;
    Indices elements{0};
    for (const std::size_t axis : order) {
        const std::size_t stride =
            Shape{{axes.begin() + static_cast<std::ptrdiff_t>(axis) + 1, axes.end()}}.size();
        shape.axes.push_back(axes[axis]);
        Indices finer;
        for (const std::uint32_t start : elements) {
            for (std::size_t place = 0; place < axes[axis].size; ++place) {
                finer.push_back(start + place * stride);
            }
        }
        elements = std::move(finer);
    }
    return gathered(graph, value, std::move(elements), shape);
}

std::optional<Shape> combine(const Shape& left, const Shape& right) {
    if (left.rank() == 0 || right.rank() == 0) {
        return left.rank() == 0 ? right : left;
    }
    if (left.rank() != right.rank()) {
        return std::nullopt;
    }
    Shape result = left;
    for (std::size_t index = 0; index < left.rank(); ++index) {
        Axis& axis = result.axes[index];
        if (axis.size != right.axes[index].size || labels_differ(axis, right.axes[index])) {
            return std::nullopt;
        }
        axis.levels = axis.levels ? axis.levels : right.axes[index].levels;
    }
    return result;
}

InputError mismatch(const Compiled& left, const Compiled& right, const Position& position) {
    std::string hint = "the lengths must be the same";
    if (left.shape.rank() != right.shape.rank()) {
        hint = "to pair a vector with each row or column, write indices, as in `z[i in 1:N, k in 1:K]: X[i, "
               "k] * b[k]`; "
               "@ is the matrix product, and X[:, 1] a column";
    } else if (left.shape.rank() == 1 && (left.shape.axes[0].levels || right.shape.axes[0].levels)) {
        const Compiled& grouped = right.shape.axes[0].levels ? right : left;
        hint = fmt::format("for one value per row, index it by its column: {}[{}]",
                           grouped.name.empty() ? "a" : grouped.name, grouped.shape.axes[0].levels->column);
    }
    return {position, fmt::format("{} does not match {}", left.describe(), right.describe()), hint};
}

Compiled elementwise(Graph& graph, std::span<const Compiled> inputs, const Position& position,
                     const std::function<NodeId(std::size_t size)>& add) {
    Compiled result{.position = position};
    const Compiled* widest = inputs.data();
    bool incomplete = false;
    for (const Compiled& input : inputs) {
        const auto shape = combine(result.shape, input.shape);
        if (!shape) {
            throw mismatch(*widest, input, position);
        }
        widest = input.shape.rank() > result.shape.rank() ? &input : widest;
        result.shape = *shape;
        result.along = result.along != nullptr ? result.along : input.along;
        result.stands_for = result.stands_for ? result.stands_for : input.stands_for;
        result.cut_from = result.cut_from ? result.cut_from : input.cut_from;
        incomplete = incomplete || input.gaps;
    }
    result.node = add(result.shape.size());
    // In data, a gap that leaves no NaN, as in the branch that `where` did not take, is closed.
    const Numbers& values = graph[result.node].values;
    std::vector<Gap> gaps(incomplete ? result.shape.size() : 0);
    for (const Compiled& input : inputs) {
        for (std::size_t element = 0; input.gaps && element < gaps.size(); ++element) {
            if (gaps[element].column == nullptr && (!values || std::isnan((*values)[element]))) {
                gaps[element] = (*input.gaps)[input.gaps->size() == 1 ? 0 : element];
            }
        }
    }
    result.gaps = unless_complete(std::move(gaps));
    return result;
}

Compiled derived(Scope& scope, NodeId node, Shape shape, std::span<const Compiled> inputs,
                 const Position& position) {
    Compiled result{node, std::move(shape), position};
    std::vector<Gap> missing;
    std::size_t elements = 0;
    for (const Compiled& input : inputs) {
        elements += input.shape.size();
        std::ranges::copy(input.open_gaps(), std::back_inserter(missing));
        const bool same_rows = result.shape.rank() > 0 && input.shape.rank() > 0 &&
                               input.shape.axes[0].size == result.shape.axes[0].size;
        result.cut_from = same_rows && input.cut_from ? input.cut_from : result.cut_from;
        if (input.along != nullptr && same_rows) {
            result.along = input.along;
            result.stands_for = result.stands_for ? result.stands_for : input.stands_for;
        }
    }
    if (missing.empty()) {
        return result;
    }
    const Numbers& values = scope.graph()[node].values;
    std::vector<Gap> gaps(result.shape.size());
    std::size_t found = 0;
    for (std::size_t element = 0; values && element < gaps.size(); ++element) {
        if (std::isnan((*values)[element]) && found++ < missing.size()) {
            gaps[element] = missing[found - 1];
        }
    }
    if (found != missing.size() || elements != gaps.size()) {
        scope.require_complete({.node = node, .position = position, .gaps = unless_complete(missing)});
    }
    result.gaps = unless_complete(std::move(gaps));
    return result;
}

} // namespace credence
