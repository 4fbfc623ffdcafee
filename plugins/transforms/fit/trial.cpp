#include "fit/trial.hpp"

#include "fit/substitution.hpp"

#include <credence/abilities.hpp>
#include <credence/sdk/algebra/vectors.hpp>
#include <credence/sdk/detail/averaged.hpp>
#include <credence/sdk/optimisers/ascent.hpp>
#include <credence/start.hpp>

#include <algorithm>

namespace credence::blocks {
namespace {

/// They give each row's sd to a quarter, which changes its mean curvature far less.
constexpr std::size_t trial_draws = 8;
constexpr std::size_t longest_climb = 60;

} // namespace

Trial::Trial(const Structure& structure, const Selection& selection, Planner& planner, Aim aim)
    : structure_(structure), selection_(selection), planner_(planner), aim_(aim), averages_(is_mode(aim)),
      position_(0) {
    Substitution substitution = substitution_of(selection, planner.plan());
    substitution.make = [this] {
        auto made = std::make_unique<BlockCoordinates>(planner_.plan());
        coordinates_ = made.get();
        return made;
    };
    model_ = structure.apply(std::move(substitution));
    evaluator_ = model_->evaluator();
    position_ = Vector(evaluator_->dimension());
    for (const Use& use : selection.uses()) {
        if (!use.normal) {
            sites_.emplace_back(structure, selection, use);
        }
    }
}

bool Trial::start() {
    Random random(0);
    std::ranges::transform(starting_ranges(*model_, *evaluator_, random), position_.numbers().begin(),
                           [](const Range& range) { return (range.lower + range.upper) / 2; });
    if (evaluator_->evaluate(position_, {}).total() > -infinity) {
        return true;
    }
    try {
        // An argument may have a narrower range than its linear predictor, which the plain model can look
        // for.
        const auto written = structure_.model().evaluator();
        std::vector<double> row(model_->row_size());
        written->constrain(find_start(structure_.model(), *written, {}, true, random), row);
        evaluator_->unconstrain(row, position_.numbers());
    } catch (const InputError&) {
        return false;
    }
    return evaluator_->evaluate(position_, {}).total() > -infinity;
}

double Trial::climb(std::size_t most_steps) {
    using namespace optimisers;
    constexpr std::size_t memory = 8;
    constexpr double tolerance = 1e-3;
    std::optional<Averaged> averaged;
    if (averages_) {
        averaged.emplace(*model_, *evaluator_, aim_);
    }
    const Objective objective = [&](const Vector& position, Vector* gradient) {
        const std::span<double> slopes = gradient != nullptr ? gradient->numbers() : std::span<double>();
        const double height =
            (averaged ? averaged->evaluate(position, slopes) : evaluator_->evaluate(position, slopes))
                .total();
        return gradient == nullptr || is_finite(*gradient) ? height : -infinity;
    };
    const Point from(objective, position_);
    if (from.height == -infinity) {
        return -infinity;
    }
    Ascent ascent(objective, from, memory, Ascent::Scales::learnt);
    for (std::size_t step = 0; step < most_steps && ascent.step(tolerance);) {
        ++step;
    }
    position_ = ascent.point().position;
    return ascent.point().height - from.height;
}

// Newton's step, halved until it gains.
double Trial::step_to_centre() {
    constexpr int most_halvings = 30;
    const double height = evaluator_->evaluate(position_, {}).total();
    for (int halvings = 0; halvings < most_halvings; ++halvings) {
        Vector tried = position_;
        const std::span<double> own = tried.numbers().last(planner_.plan()->own.size());
        const double length = std::ldexp(algebra::dot(own, own), -halvings);
        algebra::scale(1 - std::ldexp(1, -halvings), own);
        if (const double gain = evaluator_->evaluate(tried, {}).total() - height; gain > 0) {
            position_ = std::move(tried);
            return gain;
        }
        if (length < 1) {
            break;
        }
    }
    return 0;
}

Vector Trial::nearby(std::size_t draw) const {
    Vector position = position_;
    Random random(draw);
    for (double& coordinate : position.numbers().last(planner_.plan()->own.size())) {
        coordinate += random.normal();
    }
    return position;
}

// The weight that least squares would give: minus the mean of slope times deviation, over its mean square.
void Trial::fit_stand_ins(std::span<const std::vector<double>> draws) {
    Scratch scratch;
    for (const Block& block : selection_.blocks()) {
        if (block.prior != Block::Prior::other || block.form) {
            continue;
        }
        const auto form = evaluator_->distribution(block.term)->as<LocationScale>()->location_and_scale();
        std::vector<double> pulls(block.rows);
        std::vector<double> squares(block.rows);
        for (const std::vector<double>& draw : draws) {
            const auto values =
                std::span(draw).subspan(model_->quantities()[block.term].first_column, block.rows);
            const Operands operands = evaluator_->operands(block.term, draw);
            std::vector<double> slopes(block.rows);
            evaluator_->distribution(block.term)
                ->log_density({.count = block.rows,
                               .value = {values, slopes},
                               .operands = operands,
                               .with_gradient = true},
                              scratch);
            for (std::size_t row = 0; row < block.rows; ++row) {
                const double deviation = values[row] - operands[form.location].at(row);
                pulls[row] -= slopes[row] * deviation;
                squares[row] += std::pow(deviation / operands[form.scale].at(row), 2);
            }
        }
        for (std::size_t row = 0; row < block.rows; ++row) {
            if (const double weight = pulls[row] / squares[row]; range::positive.holds(weight)) {
                planner_.stand_ins[block.first_column + row] = weight;
            }
        }
    }
}

bool Trial::refit() {
    const Plan& plan = *planner_.plan();
    const auto row_values = [&] {
        std::vector<double> columns(plan.shift.size());
        std::ranges::transform(coordinates_->latent(), plan.shift, columns.begin(), std::minus());
        return sites_.empty() ? std::vector<double>()
                              : planner_.rows().values(coordinates_->monomials(), columns);
    };
    std::vector<double> values(model_->value_count());
    evaluator_->constrain(position_, values);
    const std::vector<double> centres = row_values();
    std::vector<double> variances(centres.size());
    std::vector<std::vector<double>> draws;
    for (std::size_t draw = 0; draw < trial_draws; ++draw) {
        evaluator_->constrain(nearby(draw), draws.emplace_back(values.size()));
        const std::vector<double> moved = row_values();
        for (std::size_t row = 0; row < moved.size(); ++row) {
            variances[row] += std::pow(moved[row] - centres[row], 2) / trial_draws;
        }
    }
    fit_stand_ins(draws);
    // A wide sd finds a great curvature, which then makes it narrow. Half steps end that swing.
    sds_.resize(centres.size());
    std::ranges::transform(sds_, variances, sds_.begin(), [](double before, double variance) {
        return before > 0 ? std::sqrt(before * std::sqrt(variance)) : std::sqrt(variance);
    });
    Weights weights;
    for (std::size_t row = 0; row < planner_.normal_rows(); ++row) {
        weights.add(1);
    }
    for (Sites& sites : sites_) {
        const std::size_t first = weights.pulls.size();
        if (!sites.add_to(weights, values, std::span(centres).subspan(first, sites.size()),
                          std::span(sds_).subspan(first, sites.size()))) {
            return false;
        }
    }
    planner_.weights = std::move(weights);
    planner_.reweigh();
    evaluator_->unconstrain(values, position_.numbers());
    return true;
}

// Stochastic EM.
void Trial::warm_sweeps() {
    constexpr int rounds = 12;
    constexpr std::size_t steps = 8;
    Random random(0);
    for (int round = 0; round < rounds; ++round) {
        evaluator_->sweep(position_, random);
        climb(steps);
    }
}

// Held effects pin their scale down less than the data do, unless the data say little about each. Their
// scores then do so less (Papaspiliopoulos, Roberts and Sköld 2007).
void Trial::prepare_sweeps() {
    Plan& plan = *planner_.plan();
    if (plan.systems.size() == 1) {
        return;
    }
    std::vector<double> row(model_->value_count());
    evaluator_->constrain(position_, row);
    const std::span<const double> monomials = coordinates_->monomials();
    const std::vector<double> precisions = coordinates_->held_precisions();
    for (const Block& block : selection_.blocks()) {
        if (!block.scale || plan.systems[0].frees(block.first_column)) {
            continue;
        }
        const std::span<const Amount> spreads =
            std::span(planner_.spreads()).subspan(block.first_column, block.columns);
        double from_prior = 0;
        for (std::size_t column = 0; column < block.columns; ++column) {
            const double sd = spreads[column].factor * monomials[spreads[column].monomial];
            from_prior += 1 / (sd * sd * precisions[block.first_column + column]);
        }
        if (from_prior > static_cast<double>(block.columns) / 2) {
            std::ranges::transform(spreads, &plan.units[block.first_column], &Amount::monomial);
        }
    }
    for (std::size_t column = 0; column < plan.start.size(); ++column) {
        plan.start[column] =
            (coordinates_->latent()[column] - plan.shift[column]) / monomials[plan.units[column]];
    }
    planner_.reweigh();
}

bool Trial::settle() {
    constexpr int most_rounds = 40;
    const int most_climbs = averages_ ? 20 : 8;
    const double least_gain = averages_ ? 0.003 : 0.2;
    for (int round = 0, climbs = 0; round < most_rounds && climbs < most_climbs; ++round) {
        if (!refit()) {
            return false;
        }
        // Far from their centre the blocks make every other direction steep, so they go first.
        if (step_to_centre() > static_cast<double>(selection_.columns()) / 4 && round % 8 < 7) {
            continue;
        }
        const double gain = climb(longest_climb);
        if (gain == -infinity || (++climbs > 1 && gain < least_gain)) {
            return gain > -infinity;
        }
    }
    return true;
}

bool Trial::fit() {
    // Beyond this the effects are so skewed that their mode is far from their centre.
    constexpr double slight_misfit = 0.1;
    if (!start()) {
        return false;
    }
    if (planner_.plan()->systems.size() > 1) {
        warm_sweeps();
        return true;
    }
    if (sites_.empty() && climb(longest_climb) == -infinity) {
        return false;
    }
    if (sites_.empty() && std::ranges::count(selection_.blocks(), Block::Prior::other, &Block::prior) == 0) {
        return true;
    }
    if (!settle() || (!std::ranges::all_of(sites_, &Sites::concave) && !choose_mode())) {
        return false;
    }
    if (averages_ || misfit() < slight_misfit) {
        return true;
    }
    averages_ = true;
    return settle();
}

double Trial::rounding() {
    evaluator_->evaluate(position_, {});
    return coordinates_->rounding();
}

double Trial::misfit() {
    const std::size_t own = planner_.plan()->own.size();
    Vector gradient(position_.size());
    std::vector<double> misfits;
    for (std::size_t draw = 0; draw < trial_draws && own > 0; ++draw) {
        const Vector position = nearby(trial_draws + draw);
        double total = evaluator_->evaluate(position, gradient.numbers()).total() > -infinity ? 0 : infinity;
        for (std::size_t index = position.size() - own; index < position.size() && total < infinity;
             ++index) {
            total += std::pow(gradient[index] + position[index] - position_[index], 2);
        }
        misfits.push_back(total / static_cast<double>(own));
    }
    std::ranges::sort(misfits);
    return misfits.empty() ? 0 : misfits[misfits.size() / 2];
}

bool Trial::centring_serves() {
    // With fewer groups, their scale may come near 0 however well each is known.
    constexpr std::size_t fewest_groups = 12;
    // Of the prior's variance, in the posterior.
    constexpr double most_share = 0.15;
    std::vector<double> centre(model_->value_count());
    std::vector<double> moved(centre.size());
    evaluator_->constrain(position_, centre);
    evaluator_->constrain(nearby(0), moved);
    return std::ranges::all_of(selection_.blocks(), [&](const Block& block) {
        const Distribution& prior = *evaluator_->distribution(block.term);
        if (!block.grouped || !block.scale || structure_.node(*block.scale).fixed() || block.of_log ||
            block.rows < fewest_groups || prior.as<Standardized>() == nullptr) {
            return !block.grouped;
        }
        const Operand scale =
            evaluator_->operands(block.term, centre)[prior.as<LocationScale>()->location_and_scale().scale];
        double total = 0;
        for (std::size_t row = 0, first = model_->quantities()[block.term].first_column; row < block.rows;
             ++row) {
            total += std::pow((moved[first + row] - centre[first + row]) / scale.at(row), 2);
        }
        return total < most_share * static_cast<double>(block.rows);
    });
}

Origin Trial::origin(bool with_groups) {
    std::vector<double> row(model_->value_count());
    evaluator_->constrain(position_, row);
    std::vector<double> centres(selection_.columns());
    for (const Block& block : selection_.blocks()) {
        if (with_groups || !block.grouped) {
            std::copy_n(&coordinates_->latent()[block.first_column], block.columns,
                        &centres[block.first_column]);
        }
    }
    return {std::move(centres), planner_.plan()->monomials.elements(coordinates_->monomials())};
}

} // namespace credence::blocks
