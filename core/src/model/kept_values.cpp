#include "model/kept_values.hpp"

#include "model/rewrite/affine_form.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace credence {

void KeptValues::add(std::size_t number, std::size_t first_element, std::span<const double> values,
                     const Position& position) {
    const WrittenModel& written = model_.written();
    const Quantity& quantity = model_.quantities()[number];
    const AffineForm form =
        affine_form(written.graph, written.kept[number - written.parameter_count].node, Expansion::full);
    for (const LinearTerm& term : form.terms) {
        if (written.graph[term.source].operation != Operation::parameter) {
            throw InputError(position,
                             fmt::format("'{}' is computed from the parameters, so it takes no value here",
                                         quantity.name));
        }
    }
    for (std::size_t element = first_element; const double value : values) {
        const auto own = [&](const auto& items) { return items[items.size() == 1 ? 0 : element]; };
        Linear& linear = pending_.emplace_back(Linear{quantity.shape.element_name(quantity.name, element),
                                                      position,
                                                      value - own(form.offsets),
                                                      {},
                                                      quantity.first_column + element});
        for (const LinearTerm& term : form.terms) {
            const Node& source = written.graph[term.source];
            if (own(term.factors) != 0) {
                linear.factors[model_.quantities()[source.parameter].first_column + own(term.elements)] +=
                    own(term.factors);
            }
        }
        ++element;
    }
}

bool KeptValues::settle(const Linear& linear, std::span<double> values) {
    std::optional<std::size_t> unknown;
    double rest = linear.value;
    double size = std::abs(rest);
    for (const auto& [column, factor] : linear.factors) {
        if (!std::isnan(values[column])) {
            rest -= factor * values[column];
            size += std::abs(factor * values[column]);
        } else if (std::exchange(unknown, column)) {
            return false;
        }
    }
    if (unknown) {
        values[*unknown] = rest / linear.factors.at(*unknown);
    } else if (std::abs(rest) > 1e-9 * size) {
        throw InputError(linear.position,
                         fmt::format("this value of '{}' contradicts the others", linear.name));
    }
    return true;
}

/// One correlation also gives its mirror image, and their matrix has a diagonal of ones.
void KeptValues::complete_matrices(std::span<double> values) const {
    const auto evaluator = model_.evaluator();
    std::vector<double> position(evaluator->dimension());
    Random(0).fill_normal(position);
    std::vector<double> example(model_.row_size());
    evaluator->constrain(position, example);
    const std::vector<bool> fixed = model_.fixed_values();
    for (const Quantity& parameter : model_.quantities().first(model_.written().parameter_count)) {
        const std::vector<Axis>& axes = parameter.shape.axes;
        const std::size_t first = parameter.first_column;
        if (axes.size() != 2 || axes[0].size != axes[1].size ||
            std::ranges::all_of(values.subspan(first, parameter.shape.size()), is_nan)) {
            continue;
        }
        for (std::size_t element = 0, size = axes[0].size; element < size * size; ++element) {
            const std::size_t own = first + element;
            const std::size_t mirror = first + element % size * size + element / size;
            if (std::isnan(values[own])) {
                values[own] = fixed[own]                                         ? example[own]
                              : std::abs(example[own] - example[mirror]) < 1e-12 ? values[mirror]
                                                                                 : values[own];
            }
        }
    }
}

void KeptValues::solve(std::span<double> values) {
    if (pending_.empty()) {
        return;
    }
    while (std::erase_if(pending_, [&](const Linear& linear) { return settle(linear, values); }) > 0) {
    }
    if (!pending_.empty()) {
        throw InputError(
            pending_[0].position,
            fmt::format("'{}' depends on several parameters that have no value here", pending_[0].name),
            "give the others too, such as the slopes that go with an intercept");
    }
    complete_matrices(values);
}

std::vector<Recovery> KeptValues::recoveries() {
    std::vector<Recovery> found;
    std::vector<bool> known(model_.value_count());
    const auto is_unknown = [&](const auto& term) { return !known[term.first]; };
    const auto settles = [&](const Linear& linear) {
        const std::ptrdiff_t unknowns = std::ranges::count_if(linear.factors, is_unknown);
        if (unknowns != 1) {
            return unknowns == 0;
        }
        const auto [column, own] = *std::ranges::find_if(linear.factors, is_unknown);
        Recovery& recovery =
            found.emplace_back(Recovery{column, linear.value / own, {{linear.column, 1 / own}}});
        for (const auto& [other, factor] : linear.factors) {
            if (other != column) {
                recovery.terms.emplace_back(other, -factor / own);
            }
        }
        known[column] = true;
        return true;
    };
    while (std::erase_if(pending_, settles) > 0) {
    }
    return found;
}

std::vector<Recovery> recover_parameters(const Model& model, const std::set<std::string>& known) {
    KeptValues kept(compiled_model_of(model));
    for (std::size_t number = 0; number < model.quantities().size(); ++number) {
        const Quantity& quantity = model.quantities()[number];
        try {
            if (quantity.role == Quantity::Role::kept && known.contains(quantity.name)) {
                kept.add(number, 0, std::vector<double>(quantity.shape.size()), {});
            }
        } catch (const InputError&) {
            // It is not linear.
            continue;
        }
    }
    return kept.recoveries();
}

} // namespace credence
