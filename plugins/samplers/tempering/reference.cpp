#include "tempering/reference.hpp"

#include <credence/sdk/detail/saved.hpp>

#include <algorithm>

namespace credence::samplers {
namespace {

/// The normal's spread is this many times the cold chain's, and at least this.
constexpr double reach = 10;

} // namespace

Reference::Reference(const ChainSetup& setup)
    : target_(setup.target), centres_(setup.start.begin(), setup.start.end()),
      spreads_(centres_.size(), reach), own_gradient_(centres_.size()), means_(centres_.size()),
      squares_(centres_.size()) {
    if (setup.model != nullptr && undrawable_prior(*setup.model) == nullptr) {
        priors_.emplace(*setup.model);
    }
}

LogDensity Reference::evaluate(std::span<const double> position, double beta, std::span<double> gradient) {
    const LogDensity density = target_.evaluate(position, gradient);
    if (!gradient.empty() && beta < 1 && std::isfinite(density.total())) {
        const bool known = priors_ && target_.prior_gradient(position, own_gradient_);
        for (std::size_t index = 0; index < position.size(); ++index) {
            const double own = known
                                   ? own_gradient_[index]
                                   : (centres_[index] - position[index]) / spreads_[index] / spreads_[index];
            gradient[index] = beta * gradient[index] + (1 - beta) * own;
        }
    }
    if (priors_) {
        return priors_->regroup(position, density);
    }
    double normal = 0;
    for (std::size_t index = 0; index < position.size(); ++index) {
        normal -= std::pow((position[index] - centres_[index]) / spreads_[index], 2) / 2;
    }
    return std::isfinite(normal) ? LogDensity{normal, density.total() - normal} : LogDensity{0, -infinity};
}

bool Reference::draw(Random& random, std::span<double> position) {
    if (priors_) {
        return priors_->draw(random, position);
    }
    for (std::size_t index = 0; index < position.size(); ++index) {
        position[index] = centres_[index] + spreads_[index] * random.normal();
    }
    return true;
}

void Reference::note_cold_draw(std::span<const double> position) {
    count_ += 1;
    for (std::size_t index = 0; index < position.size(); ++index) {
        const double deviation = position[index] - means_[index];
        means_[index] += deviation / count_;
        squares_[index] += deviation * (position[index] - means_[index]);
    }
}

bool Reference::refit() {
    for (std::size_t index = 0; index < centres_.size(); ++index) {
        centres_[index] = means_[index];
        spreads_[index] = reach * std::clamp(std::sqrt(squares_[index] / count_), 1.0, 1e50);
        means_[index] = squares_[index] = 0;
    }
    count_ = 0;
    return !priors_;
}

void Reference::exchange(State& state) {
    for (auto* numbers : {&centres_, &spreads_, &means_, &squares_}) {
        exchange_each(state, *numbers);
    }
    state(count_);
}

} // namespace credence::samplers
