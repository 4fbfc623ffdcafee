#pragma once

#include <credence/sdk/hamiltonian/dynamics.hpp>

namespace credence::samplers {

/// A Metropolis move to the far side of a normal that has the metric's shape: overrelaxation (Adler 1981),
/// corrected as in the preconditioned Crank-Nicolson method. It leaves the target invariant.
///
/// In one or two dimensions a trajectory turns before it has crossed the posterior, and a draw is worth a
/// third of an independent one. A swing costs one gradient and makes that good, if the posterior is nearly
/// normal.
class Swing {
public:
    /// `dynamics` outlives it.
    Swing(hamiltonian::Dynamics& dynamics, const hamiltonian::Point& like);

    /// Once the metric is final: takes a point into the estimate of the centre, and tries a swing from it.
    void learn(hamiltonian::Point& point, Random& random);
    /// Whether enough of those tries were accepted.
    [[nodiscard]] bool pays() const;
    /// Gives the probability with which it has moved the point.
    double move(hamiltonian::Point& point, Random& random);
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
