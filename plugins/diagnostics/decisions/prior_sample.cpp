#include "prior_sample.hpp"

#include <credence/abilities.hpp>
#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <numeric>

namespace credence::diagnostics {
namespace {

constexpr std::size_t numbers_in_all = 4'000'000;
constexpr std::size_t numbers_per_batch = 1'000'000;
constexpr double least_effective_draws = 100;

/// Sums of weights, each over exp(log_scale).
struct Tally {
    double log_scale = -infinity;
    double all = 0;
    double squares = 0;
    /// For each element, of the draws in which it holds and of those in which it fails.
    std::vector<std::array<double, 2>> sides{};
};

Tally tally_of(const Expression::Values& flags, std::span<const double> log_weights) {
    Tally tally{*std::max_element(log_weights.begin(), log_weights.end())};
    tally.sides.resize(flags.shape.size());
    for (std::size_t draw = 0; draw < log_weights.size(); ++draw) {
        if (log_weights[draw] == -infinity) {
            continue;
        }
        const double weight = std::exp(log_weights[draw] - tally.log_scale);
        tally.all += weight;
        tally.squares += weight * weight;
        for (std::size_t element = 0; element < tally.sides.size(); ++element) {
            const double flag = flags.numbers[element * log_weights.size() + draw];
            if (flag != 0 && flag != 1) {
                throw InputError("the test is undefined at some draws from the prior",
                                 "guard it with where(condition, a, b), or narrow the priors");
            }
            tally.sides[element][flag == 1 ? 0 : 1] += weight;
        }
    }
    return tally;
}

} // namespace

HeldDraws::HeldDraws(std::vector<Quantity> quantities, std::size_t length, double value)
    : log_weights(length), quantities_(std::move(quantities)), length_(length) {
    std::size_t columns = 0;
    for (Quantity& quantity : quantities_) {
        quantity.first_column = columns;
        columns += quantity.shape.size();
    }
    numbers.assign(columns * length, value);
}

void HeldDraws::read(std::size_t /*chain*/, const Block& block, std::span<double> out) const {
    reads.push_back(block.first_column);
    for (std::size_t column = 0; column < block.column_count; ++column) {
        std::copy_n(&numbers[(block.first_column + column) * length_ + block.first_draw], block.draw_count,
                    &out[column * block.draw_count]);
    }
}

PriorSample::PriorSample(const Model& model, const Expression& test) : model_(model), test_(test) {
    std::vector<Quantity> parameters(model.quantities().begin(), model.quantities().end());
    std::erase_if(parameters,
                  [](const Quantity& quantity) { return quantity.role != Quantity::Role::parameter; });
    const HeldDraws witness(parameters, 1, 0.37);
    try {
        probe_ = test.over(witness);
    } catch (const InputError&) {
        throw InputError("the test depends on something that the model does not define",
                         "write it in the model's parameters");
    }
    for (const Quantity& parameter : witness.quantities()) {
        if (contains(witness.reads, parameter.first_column)) {
            require(parameter.name);
        }
    }
    for (const Term& term : model.terms()) {
        if (term.role == Term::Role::potential) {
            potentials_.push_back(&term - model.terms().data());
            for (const std::string& parent : term.parents) {
                require(parent);
            }
        }
    }
    std::size_t width = probe_.shape.size();
    for (const std::size_t term : order_) {
        width += model.terms()[term].shape.size();
    }
    batch_length_ = std::clamp<std::size_t>(numbers_per_batch / width, 16, 25'000);
    batches_ = (std::clamp<std::size_t>(numbers_in_all / width, 4000, 200'000) - 1) / batch_length_ + 1;
}

void PriorSample::require(const std::string& name) {
    const std::span<const Term> terms = model_.terms();
    const auto term = std::find_if(terms.begin(), terms.end(), [&](const Term& candidate) {
        return candidate.role == Term::Role::prior && candidate.name == name;
    });
    if (term == terms.end() || contains(order_, term - terms.begin())) {
        return;
    }
    if (!term->proper || term->call.distribution->as<Draw>() == nullptr) {
        throw InputError(
            fmt::format("the prior of '{}' {}", name, term->proper ? "can't draw" : "is improper"),
            "give it a proper prior, such as normal(0, 10)");
    }
    for (const std::string& parent : term->parents) {
        require(parent);
    }
    order_.push_back(term - terms.begin());
}

HeldDraws PriorSample::batch(Random random) const {
    const auto drawn = mapped(order_, [&](std::size_t term) { return model_.quantities()[term]; });
    HeldDraws draws(drawn, batch_length_, 0);
    const auto evaluator = model_.evaluator();
    std::vector<double> values(model_.value_count());
    Scratch scratch;
    for (std::size_t draw = 0; draw < batch_length_; ++draw) {
        std::size_t column = 0;
        for (const std::size_t term : order_) {
            const Quantity& quantity = model_.quantities()[term];
            const auto own = std::span(values).subspan(quantity.first_column, quantity.shape.size());
            if (model_.terms()[term].in_turn) {
                evaluator->draw_some({&term, 1}, random, values);
            } else {
                evaluator->distribution(term)->as<Draw>()->draw(evaluator->operands(term, values), random,
                                                                own, scratch);
            }
            for (const double value : own) {
                draws.numbers[column++ * batch_length_ + draw] = value;
            }
        }
        double log_weight = 0;
        for (const std::size_t term : potentials_) {
            const std::span<const double> parts = evaluator->operands(term, values)[0].values;
            log_weight = std::accumulate(parts.begin(), parts.end(), log_weight);
        }
        draws.log_weights[draw] = std::isnan(log_weight) ? -infinity : log_weight;
    }
    return draws;
}

std::vector<Share> PriorSample::shares(StepContext& context) const {
    std::vector<Tally> tallies(batches_);
    std::atomic<std::size_t> done = 0;
    parallel_for(batches_, [&](std::size_t number) {
        const HeldDraws draws = batch(context.random(number));
        tallies[number] = tally_of(test_.over(draws), draws.log_weights);
        context.progress(static_cast<double>(++done) / static_cast<double>(batches_));
    });
    Tally total;
    total.sides.resize(probe_.shape.size());
    for (const Tally& tally : tallies) {
        total.log_scale = std::max(total.log_scale, tally.log_scale);
    }
    for (const Tally& tally : tallies) {
        const double factor = std::exp(tally.log_scale - total.log_scale);
        total.all += factor * tally.all;
        total.squares += factor * factor * tally.squares;
        for (std::size_t element = 0; element < total.sides.size(); ++element) {
            total.sides[element][0] += factor * tally.sides[element][0];
            total.sides[element][1] += factor * tally.sides[element][1];
        }
    }
    const double effective = total.all * total.all / total.squares;
    if (!(effective >= least_effective_draws)) {
        throw InputError("the potentials leave too few of the priors' draws with any weight",
                         "run `hypothesis` on the model without its likelihood, for the prior odds");
    }
    return mapped(total.sides, [&](const std::array<double, 2>& side) {
        return Share{side[0] / (side[0] + side[1]), effective, effective};
    });
}

} // namespace credence::diagnostics
