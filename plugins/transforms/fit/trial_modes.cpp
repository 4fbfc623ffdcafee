#include "fit/trial.hpp"

#include <credence/abilities.hpp>
#include <credence/detail/lists.hpp>
#include <credence/sdk/optimisers/ascent.hpp>
#include <credence/start.hpp>

#include <algorithm>

namespace credence::blocks {

namespace {

/// Where a trial has settled. Its height holds the whitening's Jacobian, so it is about the log of the mass.
struct Settled {
    std::vector<double> values;
    double height;
    Weights weights;
    std::vector<double> stand_ins;
    std::vector<double> sds;
};

/// Values of the parameters: first the priors' centre, and then draws from them, each with its mirror image.
std::vector<std::vector<double>> other_starts(const Model& model, std::size_t count) {
    constexpr std::size_t for_centre = 41;
    const auto evaluator = model.evaluator();
    Random random(1);
    std::vector<std::vector<double>> positions;
    std::vector<double> row(model.row_size());
    try {
        const bool draws = std::ranges::all_of(model.terms(), [](const Term& term) {
            return term.role != Term::Role::prior ||
                   (term.proper && term.call.distribution->as<Draw>() != nullptr);
        });
        while (positions.size() < (draws ? for_centre : count)) {
            if (draws) {
                evaluator->draw_values(random, std::span(row).first(model.value_count()));
                evaluator->unconstrain(row, positions.emplace_back(evaluator->dimension()));
            } else {
                positions.push_back(find_start(model, *evaluator, {}, false, random));
            }
        }
    } catch (const InputError&) {
        return {};
    }
    std::vector<double> centre(evaluator->dimension());
    for (std::size_t index = 0; index < centre.size(); ++index) {
        std::vector<double> column = mapped(positions, [&](const auto& position) {
            return std::isnan(position[index]) ? 0 : position[index];
        });
        std::ranges::sort(column);
        centre[index] = column[column.size() / 2];
    }
    positions.resize(count);
    positions[0] = centre;
    for (std::size_t mirror = 2; mirror < count; mirror += 2) {
        std::ranges::transform(positions[mirror - 1], centre, positions[mirror].begin(),
                               [](double own, double middle) { return 2 * middle - own; });
    }
    for (std::vector<double>& position : positions) {
        evaluator->constrain(position, row);
        position.assign(row.data(), row.data() + model.value_count());
    }
    return positions;
}

} // namespace

bool Trial::choose_mode() {
    constexpr std::size_t most_starts = 7;
    constexpr std::ptrdiff_t enough_alike = 4;
    // In log mass. A mode so much lower changes no estimate, even if its mass is misjudged.
    constexpr double negligible = 7;
    constexpr double deep_valley = 10;
    const auto height_at = [&](const Vector& position) { return evaluator_->evaluate(position, {}).total(); };
    std::vector<Settled> ends;
    const auto keep = [&] {
        std::vector<double> values(model_->value_count());
        evaluator_->constrain(position_, values);
        ends.push_back({std::move(values), height_at(position_), planner_.weights, planner_.stand_ins, sds_});
        std::ranges::stable_sort(ends, std::greater(), &Settled::height);
    };
    const auto return_to_best = [&] {
        planner_.weights = ends[0].weights;
        planner_.stand_ins = ends[0].stand_ins;
        planner_.reweigh();
        sds_ = ends[0].sds;
        evaluator_->unconstrain(ends[0].values, position_.numbers());
    };
    const auto matters = [&](const Settled& end) { return end.height > ends[0].height - negligible; };
    keep();
    for (const std::vector<double>& values : other_starts(structure_.model(), most_starts)) {
        evaluator_->unconstrain(values, position_.numbers());
        sds_.clear();
        if (height_at(position_) > -infinity && settle() && height_at(position_) > -infinity) {
            keep();
        }
        return_to_best();
        if (std::ranges::count_if(ends, matters) >= enough_alike) {
            break;
        }
    }
    return std::ranges::none_of(ends, [&](const Settled& end) {
        Vector there = position_;
        evaluator_->unconstrain(end.values, there.numbers());
        const Vector between = optimisers::moved(position_, 0.5, optimisers::moved(there, -1, position_));
        return matters(end) && height_at(between) < std::min(ends[0].height, height_at(there)) - deep_valley;
    });
}

} // namespace credence::blocks
