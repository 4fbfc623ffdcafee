#pragma once

#include "target/direct_density.hpp"
#include "target/system.hpp"
#include "target/value_map.hpp"

namespace credence::blocks {

/// All that the threads share. The absorbed terms' log density is that of `direct`, less half the systems'
/// form if the plan `integrates`.
struct Plan {
    [[nodiscard]] bool keeps_coordinates(const Block& block) const {
        return !integrates || block.prior != Block::Prior::normal;
    }

    const Model* model = nullptr;
    /// The blocks that keep coordinates, and their columns.
    std::vector<Block> whitened{};
    Indices own{};
    /// If not, all blocks are whitened, and the form only approximates their posterior.
    bool integrates = false;
    /// Whether the draws form a Markov chain.
    bool in_chain = false;
    RunningSums running_sums{};
    Monomials monomials{};
    DirectDensity direct{};
    /// The first gives the target. Any others are for sweeps: each frees some columns that the first holds.
    std::vector<System> systems{};
    /// The systems' columns are the latent numbers less these.
    std::vector<double> shift{};
    /// A column that the first system holds stays fixed in these units, and sweeps begin at so many of them.
    std::vector<Monomial> units{};
    std::vector<double> start{};
    ValueMap whitened_values{};
    ValueMap removed_values{};
};

} // namespace credence::blocks
