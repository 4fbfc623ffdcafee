#include "design/data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace credence::formula {

namespace {

std::string text_of(const Predictor& predictor) {
    return predictor.as_factor ? "factor(" + predictor.expression + ")" : predictor.expression;
}

} // namespace

void Data::want(const Predictor& predictor, bool is_outcome) {
    const auto [place, is_new] = places_.try_emplace(text_of(predictor), wanted_.size());
    Wanted& wanted = is_new ? wanted_.emplace_back(Wanted{Config::of_text(place->first, predictor.position)})
                            : wanted_[place->second];
    wanted.is_outcome = wanted.is_outcome || is_outcome;
    wanted.is_predictor = wanted.is_predictor || !is_outcome;
    ++wanted.uses;
}

void Data::evaluate(const FrontEndSetup& setup) {
    std::vector<Config> outcomes;
    std::vector<Config> predictors;
    for (const Wanted& one : wanted_) {
        (one.is_outcome ? outcomes : predictors).push_back(one.text);
    }
    // Its gaps may drop rows.
    for (const Wanted& one : wanted_) {
        if (one.is_outcome && one.is_predictor) {
            predictors.push_back(one.text);
        }
    }
    std::vector<Values> all = setup.evaluate(outcomes, predictors);
    std::size_t next_outcome = 0;
    std::size_t next_predictor = outcomes.size();
    for (Wanted& one : wanted_) {
        one.values = std::make_shared<const Values>(
            std::move(all[(one.is_outcome ? next_outcome : next_predictor)++]));
    }
}

std::shared_ptr<const Values> Data::take(const Predictor& predictor) {
    Wanted& wanted = wanted_[places_.at(text_of(predictor))];
    return --wanted.uses > 0 ? wanted.values : std::move(wanted.values);
}

void require_squarable(std::span<const double> numbers, const std::string& name, const Position& position) {
    constexpr double most = 1e150;
    double largest = 0;
    for (const double number : numbers) {
        largest = std::max(largest, std::abs(number));
    }
    if (largest > most || (largest > 0 && largest < 1 / most)) {
        throw InputError(position,
                         fmt::format("'{}' is too {} to compute with: its largest size is {}", name,
                                     largest > 1 ? "large" : "small", number_text(largest)),
                         fmt::format("give it in other units, as in I(x / 1e{})",
                                     std::floor(std::log10(std::min(largest, 1e308)))));
    }
}

} // namespace credence::formula
