#include "probabilities.hpp"

#include <credence/detail/lists.hpp>
#include <credence/discrete.hpp>
#include <credence/sdk/statistics/value_draws.hpp>

#include <algorithm>
#include <map>

namespace credence::diagnostics {
namespace {

Value whole_if_it_is(double number) {
    return range::whole(-1e15, 1e15).holds(number) ? Value(static_cast<std::int64_t>(number)) : Value(number);
}

/// A posterior's are means of exact conditional probabilities, which are far steadier than shares of draws.
std::vector<double> probabilities_of(Summation& summation, const ValueDraws& values, bool of_prior,
                                     StepContext& context) {
    std::size_t states = 0;
    for (const Summation::Element& element : summation.elements()) {
        states += element.states;
    }
    std::vector<double> sums(states);
    values.for_each(0, values.size(), [&](std::size_t draw, std::span<const double> at) {
        context.progress(static_cast<double>(draw) / static_cast<double>(values.size()));
        if (!of_prior) {
            summation.add_probabilities(at, sums);
            return;
        }
        for (std::size_t first = 0; const Summation::Element& element : summation.elements()) {
            ++sums.at(first + static_cast<std::size_t>(at[element.column] - element.lowest));
            first += element.states;
        }
    });
    for (double& sum : sums) {
        sum /= static_cast<double>(values.size());
    }
    return sums;
}

} // namespace

void add_probabilities(const Model& model, const Draws& draws, std::span<const Column> columns,
                       StepContext& context) {
    // A longer table leaves out the values that are all but impossible.
    constexpr std::size_t longest_whole = 10'000;
    constexpr double negligible = 1e-6;
    const std::unique_ptr<Summation> summation = Summation::of(model);
    if (!summation || !model.matches(draws)) {
        return;
    }
    std::map<std::size_t, const Column*> listed;
    for (const Column& column : columns) {
        listed.emplace(column.index, &column);
    }
    if (std::ranges::none_of(summation->elements(),
                             [&](const auto& one) { return listed.contains(one.column); })) {
        return;
    }
    const bool of_prior = context.inputs(Draws::posterior)[0].product == Draws::prior;
    const std::vector<double> all = probabilities_of(*summation, {model, &draws}, of_prior, context);
    bool is_ranked = false;
    Table& table = context.results().add_table("probabilities", {"name", "value", "probability"});
    for (std::size_t first = 0; const Summation::Element& element : summation->elements()) {
        std::vector<std::size_t> states = indices(listed.contains(element.column) ? element.states : 0);
        std::ranges::stable_sort(states, std::greater(),
                                 [&](std::size_t state) { return all[first + state]; });
        for (const std::size_t state : states) {
            const double number = element.lowest + static_cast<double>(state);
            Value value = whole_if_it_is(number);
            if (element.levels != nullptr && number <= static_cast<double>(element.levels->labels.size())) {
                const std::string& label = element.levels->labels[static_cast<std::size_t>(number) - 1];
                const std::optional<double> numeral = parse_number(label);
                value = numeral ? whole_if_it_is(*numeral) : Value(label);
                is_ranked = is_ranked || (numeral && *numeral != number);
            }
            if (all.size() <= longest_whole || all[first + state] >= negligible) {
                table.rows.push_back({listed.at(element.column)->name, value, all[first + state]});
            }
        }
        first += element.states;
    }
    if (is_ranked) {
        context.results().notes.emplace_back(
            "`summary` counts a parameter's labels as 1, 2 and so on, whatever numbers they are; "
            "`probabilities` has the labels themselves");
    }
}

} // namespace credence::diagnostics
