#include "alignment.hpp"

#include "draws_file.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace credence::exchange {
namespace {

/// Whether its labels only count, from 1 as in Stan or from 0 as in Python.
bool only_counts(const Axis& axis) {
    const std::size_t first = axis.label(0) == "0" ? 0 : 1;
    for (std::size_t index = 0; index < axis.size; ++index) {
        if (axis.label(index) != std::to_string(first + index)) {
            return false;
        }
    }
    return true;
}

/// Where each of the model's elements is along the file's axis.
std::vector<std::size_t> places_along(const Axis& found, const Axis& wanted, const std::string& name,
                                      Alignment& result) {
    std::vector<std::size_t> places = indices(wanted.size);
    std::map<std::string, std::size_t> by_label;
    for (const std::size_t place : places) {
        by_label.emplace(found.label(place), place);
    }
    if (std::ranges::all_of(places,
                            [&](std::size_t place) { return found.label(place) == wanted.label(place); })) {
        return places;
    }
    const bool same_labels = std::ranges::all_of(
        places, [&](std::size_t place) { return by_label.contains(wanted.label(place)); });
    const bool named = found.levels && !is_anonymous(found.levels->column);
    if (only_counts(found) ? !(named && same_labels) : !wanted.levels && !same_labels) {
        const std::string pairing = fmt::format(
            "the elements of '{0}' take the model's labels by position: the file's {0}[{1}] is {0}[{2}], and "
            "its {0}[{3}] is {0}[{4}]",
            name, found.label(0), wanted.label(0), found.label(found.size - 1), wanted.label(found.size - 1));
        if (same_labels) {
            result.warnings.push_back(
                pairing +
                "; if the file's numbers are the labels themselves, put the data's `levels` in their order");
        } else if (wanted.levels || !only_counts(found)) {
            result.notes.push_back(pairing);
        }
        return places;
    }
    for (std::size_t& place : places) {
        const std::string label = wanted.label(place);
        if (!by_label.contains(label)) {
            throw InputError(
                fmt::format("the model's '{}' has the label '{}', which the draws lack", name, label),
                suggest(label, found.levels->labels));
        }
        place = by_label[label];
    }
    return places;
}

std::vector<std::size_t> columns_for(const Quantity& found, const Quantity& wanted, Alignment& result) {
    std::vector<std::size_t> columns{0};
    if (found.shape.size() != 1 || wanted.shape.size() != 1) {
        const std::vector<Axis>& axes = found.shape.axes;
        if (!std::equal(axes.begin(), axes.end(), wanted.shape.axes.begin(), wanted.shape.axes.end(),
                        [](const Axis& left, const Axis& right) { return left.size == right.size; })) {
            throw InputError(fmt::format("'{}' is {} in the draws, but {} in the model", found.name,
                                         found.shape.describe(), wanted.shape.describe()),
                             "the draws must come from the same model and data");
        }
        for (std::size_t axis = 0; axis < axes.size(); ++axis) {
            const std::vector<std::size_t> places =
                places_along(axes[axis], wanted.shape.axes[axis], found.name, result);
            for (const std::size_t outer : std::exchange(columns, {})) {
                for (const std::size_t place : places) {
                    columns.push_back(outer * places.size() + place);
                }
            }
        }
    }
    return columns;
}

/// If some parameters are lacking, and the kept values give them all: those, and any other that they give. A
/// hidden one of the same name may have been centred otherwise.
std::vector<Recovery> recoveries_for(std::span<const Quantity> found, const Model& model) {
    const std::vector<std::string> names = mapped(found, &Quantity::name);
    const std::set<std::string> known(names.begin(), names.end());
    std::vector<bool> lacking(model.value_count());
    for (const Quantity& quantity : model.quantities()) {
        if (quantity.role == Quantity::Role::parameter && !known.contains(quantity.name)) {
            std::fill_n(lacking.begin() + static_cast<std::ptrdiff_t>(quantity.first_column),
                        quantity.shape.size(), true);
        }
    }
    if (!contains(lacking, true)) {
        return {};
    }
    std::vector<Recovery> recoveries = recover_parameters(model, known);
    for (const Recovery& recovery : recoveries) {
        lacking[recovery.column] = false;
    }
    return contains(lacking, true) ? std::vector<Recovery>() : recoveries;
}

} // namespace

Alignment align(std::span<const Quantity> found, const Model* model) {
    Alignment result{.recoveries =
                         model != nullptr ? recoveries_for(found, *model) : std::vector<Recovery>()};
    std::vector<bool> placed(found.size());
    // For each of the model's columns, the result's.
    std::vector<std::size_t> places;
    for (const Quantity& wanted : model != nullptr ? model->quantities() : std::span<const Quantity>()) {
        const auto match = std::ranges::find(found, wanted.name, &Quantity::name);
        for (std::size_t element = 0; element < wanted.shape.size(); ++element) {
            places.push_back(result.sources.size() + element);
        }
        if (match == found.end() && wanted.role == Quantity::Role::parameter && !result.recoveries.empty()) {
            result.sources.resize(append(result.quantities, wanted) + wanted.shape.size());
        } else if (match != found.end()) {
            placed[match - found.begin()] = true;
            append(result.quantities, wanted);
            for (const std::size_t column : columns_for(*match, wanted, result)) {
                result.sources.push_back(match->first_column + column);
            }
        }
    }
    for (Recovery& recovery : result.recoveries) {
        for (auto& [source, factor] : recovery.terms) {
            source = places[source];
        }
    }
    for (const bool statistics : {false, true}) {
        for (std::size_t index = 0; index < found.size(); ++index) {
            if (!placed[index] && (found[index].role == Quantity::Role::statistic) == statistics) {
                const std::size_t first = append(result.quantities, found[index]);
                result.sources.resize(first + found[index].shape.size());
                std::iota(&result.sources[first], result.sources.data() + result.sources.size(),
                          found[index].first_column);
            }
        }
    }
    return result;
}

} // namespace credence::exchange
