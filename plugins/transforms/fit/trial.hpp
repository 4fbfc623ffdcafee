#pragma once

#include "fit/planner.hpp"
#include "fit/sites.hpp"
#include "target/block_coordinates.hpp"

#include <credence/sdk/optimisers/objective.hpp>

namespace credence::blocks {

/// Tries a plan out: climbs to where the posterior is, and there fits the normals that stand in for what is
/// not normal. It takes a few hundred gradients, and no chain's draws, so every method can use the result.
class Trial {
public:
    /// The first three outlive it.
    Trial(const Structure& structure, const Selection& selection, Planner& planner, Aim aim);

    /// False if it finds no point with a density, or several modes.
    bool fit();

    /// These follow `fit`. About how much rounding moves the log density.
    [[nodiscard]] double rounding();
    /// The mean square by which the gradient in a coordinate differs from a standard normal's.
    [[nodiscard]] double misfit();
    /// Whether the user's coordinates have no funnel: each group is centred, and the data pin its effects
    /// down.
    [[nodiscard]] bool centring_serves();
    /// The centres of the parameters, with or without the group effects.
    [[nodiscard]] Origin origin(bool with_groups);
    /// Last of all. If the plan has sweeps: chooses how each block is held, and where the chains start.
    void prepare_sweeps();

private:
    bool start();
    /// Both give the gain.
    double step_to_centre();
    double climb(std::size_t most_steps);
    bool refit();
    /// Refits and climbs in turn, until there is little to gain.
    bool settle();
    /// Settles again from other starts, and keeps the mode that has the most mass. False if another has
    /// nearly as much, since these coordinates would hide it from every chain.
    bool choose_mode();
    void fit_stand_ins(std::span<const std::vector<double>> draws);
    void warm_sweeps();
    /// The present position, with the plan's own coordinates moved by one of a fixed set of normal draws.
    [[nodiscard]] Vector nearby(std::size_t draw) const;

    const Structure& structure_;
    const Selection& selection_;
    Planner& planner_;
    Aim aim_;
    /// Whether a climb is to the centre of the whitened effects, which costs many times as much as one to
    /// their mode.
    bool averages_;
    BlockCoordinates* coordinates_ = nullptr;
    std::shared_ptr<const Model> model_;
    std::unique_ptr<Evaluator> evaluator_;
    std::vector<Sites> sites_;
    Vector position_;
    /// Of the rows.
    std::vector<double> sds_;
};

} // namespace credence::blocks
