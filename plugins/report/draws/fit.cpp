#include "draws/fit.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace credence::report {
namespace {

/// The draws of several models need not all hold each name.
std::set<std::size_t> wanted_columns(const Draws& draws, const Config& variables) {
    std::set<std::size_t> wanted;
    const auto add = [&](const Config& names) {
        for (const Column& column : select_columns(draws.quantities(), names)) {
            wanted.insert(column.index);
        }
    };
    for (const Config& variable : variables.items()) {
        try {
            add(variable);
        } catch (const InputError&) {
            continue;
        }
    }
    if (wanted.empty()) {
        add(Config());
    }
    return wanted;
}

double divergent_shift(const RankedDraws& ranked, std::span<const double> values,
                       std::span<const std::size_t> divergent) {
    constexpr int parts = 20;
    double sum = 0;
    for (int part = 0; part < parts; ++part) {
        const double cut = ranked.quantile((part + 0.5) / parts);
        for (const std::size_t place : divergent) {
            sum += values[place] > cut ? 1 : values[place] < cut ? -1 : 0;
        }
    }
    return divergent.empty() ? 0 : std::abs(sum) / (parts * static_cast<double>(divergent.size()));
}

/// Gives no health for draws that are not judged.
Health measure(Element& element, const Chains& chains, const Fit& fit, const NormalScores& scores) {
    const std::span<const double> values = chains.values;
    element.finite = !values.empty() && all_finite(values);
    if (!element.finite) {
        return {};
    }
    const RankedDraws ranked(chains);
    element.constant = is_constant(values);
    element.mean = mean(values);
    element.sd = std::sqrt(variance(values));
    element.median = ranked.quantile(0.5);
    element.half = ranked.highest_density(0.5);
    element.interval = ranked.highest_density(fit.settings.mass);
    if (!fit.markov || chains.length() < shortest_chain) {
        return {};
    }
    element.mixing = ranked.mixing(scores);
    element.divergent_shift = divergent_shift(ranked, values, fit.divergent);
    const double least_ess = least_ess_per_chain * static_cast<double>(chains.count);
    element.trouble = std::fmax(
        0, std::fmax((element.mixing.rhat - 1) / (highest_rhat - 1), least_ess / element.mixing.least_ess()));
    return Health::of(element.name, chains, element.mixing);
}

/// A kept value that only copies a hidden parameter, as a formula's coefficient does, takes its place.
void merge_copies(std::vector<Element>& elements) {
    std::map<std::array<double, 3>, Element*> hidden;
    std::set<std::size_t> replaced;
    for (Element& element : elements) {
        if (!element.finite || element.constant || std::isnan(element.sd)) {
            continue;
        }
        const std::array key{element.mean, element.sd, element.median};
        if (element.is_parameter() && !element.quantity->shown()) {
            hidden.emplace(key, &element);
        } else if (const auto found = hidden.find(key); found != hidden.end() && !element.is_parameter()) {
            const Element& original = *found->second;
            element.parameter = original.parameter;
            element.parameter_column = original.column;
            element.stuck = original.stuck;
            element.trouble = original.trouble;
            replaced.insert(original.column);
        }
    }
    std::erase_if(elements, [&](const Element& one) { return replaced.contains(one.column) && !one.wanted; });
}

} // namespace

Fit::Fit(const StepReport& source, const Model* its_model, bool prior, FitSettings chosen,
         StepContext& context)
    : step(source), draws(*source.draws), model(its_model), of_prior(prior),
      markov(!prior && draws.kind() == Draws::Kind::chains), settings(std::move(chosen)) {
    const std::vector<double> flagged = draws.read_statistic("divergent__");
    for (std::size_t place = 0; place < flagged.size(); ++place) {
        if (flagged[place] > 0) {
            divergent.push_back(place);
        }
    }
    const std::set<std::size_t> wanted = wanted_columns(draws, settings.variables);
    std::vector<Column> columns;
    for (const Quantity& quantity : draws.quantities()) {
        const bool judged = quantity.shown() || quantity.role == Quantity::Role::parameter;
        for (std::size_t index = 0; index < quantity.shape.size(); ++index) {
            if (const std::size_t column = quantity.first_column + index; judged || wanted.contains(column)) {
                columns.push_back({quantity.shape.element_name(quantity.name, index), column});
                elements.push_back({columns.back().name, column, &quantity, wanted.contains(column),
                                    quantity.role == Quantity::Role::parameter ? &quantity : nullptr,
                                    column});
            }
        }
    }
    const NormalScores scores(draws.chains(), draws.length());
    std::vector<Health> health(columns.size());
    for_each_column(draws, columns, context, [&](std::size_t place, const Chains& chains) {
        health[place] = measure(elements[place], chains, *this, scores);
    });
    const bool modelled = model != nullptr && model->matches(draws);
    excuse_constants(health, columns, draws, modelled ? model : nullptr);
    for (std::size_t place = 0; place < health.size(); ++place) {
        // Without a model to ask, only a matrix is taken to have fixed elements.
        const bool fixed = health[place].excused && (modelled || elements[place].quantity->shape.rank() == 2);
        if (health[place].stuck && !fixed && elements[place].is_parameter()) {
            elements[place].stuck = true;
            elements[place].trouble = infinity;
        }
    }
    merge_copies(elements);
    for (Element& element : elements) {
        element.name =
            model != nullptr && !element.wanted ? model->with_shown_names(element.name) : element.name;
    }
}

std::vector<const Element*> Fit::worst(std::size_t count) const {
    std::vector<const Element*> all;
    for (const Element& element : elements) {
        if (element.drawable() && (element.wanted || element.trouble > 1)) {
            all.push_back(&element);
        }
    }
    std::ranges::stable_sort(all, std::greater(), &Element::trouble);
    std::map<const Quantity*, std::size_t> seen;
    std::vector<std::pair<std::size_t, std::size_t>> turns;
    for (std::size_t place = 0; place < all.size(); ++place) {
        const std::size_t turn = ++seen[all[place]->quantity];
        turns.emplace_back(2 * place < count && all[place]->trouble > 1 ? 0 : turn, place);
    }
    std::sort(turns.begin(), turns.end());
    std::vector<const Element*> chosen;
    for (std::size_t place = 0; place < std::min(count, turns.size()); ++place) {
        chosen.push_back(all[turns[place].second]);
    }
    std::ranges::stable_sort(chosen, std::greater(), &Element::trouble);
    return chosen;
}

std::vector<double> Fit::values(const Element& element) const {
    return draws.read_columns(element.column, 1);
}

} // namespace credence::report
