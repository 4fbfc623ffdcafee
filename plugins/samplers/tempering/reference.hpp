#pragma once

#include <credence/sdk/detail/particles/prior_path.hpp>

namespace credence::samplers {

/// The hot end of a ladder, which can be drawn from exactly: the priors or, if one of them can't draw, a wide
/// normal that follows the cold chain during the warm-up.
class Reference {
public:
    explicit Reference(const ChainSetup& setup);

    /// The reference's log density as `prior`, and what the posterior adds to that as `likelihood`.
    /// `gradient`, unless it is empty, receives that of the density at the inverse temperature `beta`.
    LogDensity evaluate(std::span<const double> position, double beta = 1, std::span<double> gradient = {});
    /// False if the draw has no position.
    bool draw(Random& random, std::span<double> position);

    void note_cold_draw(std::span<const double> position);
    /// Fits the normal to the noted draws, and forgets those. True if `evaluate` has changed.
    bool refit();
    void exchange(State& state);

private:
    Target& target_;
    std::optional<PriorPath> priors_;
    std::vector<double> centres_;
    std::vector<double> spreads_;
    std::vector<double> own_gradient_;
    // Welford's moments.
    std::vector<double> means_;
    std::vector<double> squares_;
    double count_ = 0;
};

} // namespace credence::samplers
