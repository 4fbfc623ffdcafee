#pragma once

#include <credence/sdk/hamiltonian/dynamics.hpp>

namespace credence::samplers {

/// A Metropolis move to the far side of a Student's t that has the metric's shape: overrelaxation (Adler
/// 1981), corrected as in the t-preconditioned Crank-Nicolson method (Grumitt and others, arXiv 2407.07781).
/// It leaves the target invariant, and costs one gradient.
class Swing {
public:
    struct Outcome {
        double acceptance;
        /// Of the starting point, with the momentum that was drawn.
        double energy;
    };

    /// `dynamics` outlives it.
    Swing(hamiltonian::Dynamics& dynamics, const hamiltonian::Point& like);

    /// Once the metric is final: takes a point into the estimate of the centre, and tries a swing from it.
    void learn(hamiltonian::Point& point, double correlation, Random& random);
    /// The mean over those tries, or 0 if they are too few to tell.
    [[nodiscard]] double acceptance() const;
    /// A move that is accepted has that `correlation` with its start.
    Outcome move(hamiltonian::Point& point, double correlation, Random& random);
    void exchange(State& state);

private:
    [[nodiscard]] double squared_distance(const Vector& position);

    hamiltonian::Dynamics& dynamics_;
    Vector centre_;
    std::size_t points_ = 0;
    double acceptances_ = 0;
    hamiltonian::Point proposal_;
    Vector momentum_;
    Vector offset_;
};

} // namespace credence::samplers
