#pragma once

#include <credence/model.hpp>

namespace credence {

/// The log density at an inverse temperature: the prior's at 0, and the posterior's at 1.
inline double tempered(const LogDensity& density, double beta) {
    return density.likelihood > -infinity ? density.prior + beta * density.likelihood : -infinity;
}

/// Whether moves by the gradient would beat those without: it must exist, tell the whole story, and have
/// enough dimensions to repay its cost.
bool gradient_pays(const Model& model, std::size_t dimension);

/// The first prior that is improper or can't draw, if there is one.
const Term* undrawable_prior(const Model& model);

/// The path from a model's priors, which can all draw, to its posterior. One thread uses it at a time.
class PriorPath {
public:
    /// The model outlives it.
    explicit PriorPath(const Model& model);

    /// False if the draw has no position: it was rounded onto a bound, or a prior's argument was invalid.
    bool draw(Random& random, std::span<double> position);
    /// Counts the potentials with the likelihood, as the priors' draws know nothing of them.
    LogDensity regroup(std::span<const double> position, LogDensity density);
    [[nodiscard]] Evaluator& evaluator() { return *evaluator_; }

private:
    std::span<const Term> terms_;
    std::vector<std::size_t> potentials_;
    std::unique_ptr<Evaluator> evaluator_;
    std::vector<double> values_;
};

} // namespace credence
