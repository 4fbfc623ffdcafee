#include <credence/sdk/detail/particles/prior_path.hpp>

#include <credence/abilities.hpp>

#include <algorithm>
#include <numeric>

namespace credence {

bool gradient_pays(const Model& model, std::size_t dimension) {
    constexpr std::size_t fewest_dimensions = 8;
    return dimension >= fewest_dimensions && model.term_without_gradient() == nullptr &&
           std::ranges::all_of(model.terms(), [](const Term& term) { return term.jumps.empty(); });
}

const Term* undrawable_prior(const Model& model) {
    for (const Term& term : model.terms()) {
        if (term.role == Term::Role::prior &&
            (!term.proper || term.call.distribution->as<Draw>() == nullptr)) {
            return &term;
        }
    }
    return nullptr;
}

PriorPath::PriorPath(const Model& model)
    : terms_(model.terms()), evaluator_(model.evaluator()), values_(model.value_count()) {
    for (std::size_t index = 0; index < terms_.size(); ++index) {
        if (terms_[index].role == Term::Role::potential) {
            potentials_.push_back(index);
        }
    }
}

bool PriorPath::draw(Random& random, std::span<double> position) {
    evaluator_->draw_values(random, values_);
    evaluator_->unconstrain(values_, position);
    return std::all_of(position.begin(), position.end(), [](double number) { return std::isfinite(number); });
}

LogDensity PriorPath::regroup(std::span<const double> position, LogDensity density) {
    if (potentials_.empty() || !std::isfinite(density.total())) {
        return density;
    }
    evaluator_->constrain(position, values_);
    for (const std::size_t index : potentials_) {
        const auto rows = evaluator_->operands(index, values_)[0].values.first(terms_[index].rows);
        const double potential = std::accumulate(rows.begin(), rows.end(), 0.0);
        density = {density.prior - potential, density.likelihood + potential};
    }
    return density;
}

} // namespace credence
