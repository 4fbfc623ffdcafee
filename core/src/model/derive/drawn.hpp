#pragma once

#include "model/compile/equations.hpp"

#include <credence/abilities.hpp>
#include <credence/prior.hpp>

namespace credence {

/// The call's distribution, or the one inside it if the call only samples that on its standard scale.
inline std::shared_ptr<const Distribution> unwrapped(const DistributionCall& call) {
    const auto* prior = call.given.distribution->as<Prior>();
    for (const Given& given : call.given.inner) {
        const auto* inner = given.distribution ? given.distribution->as<Standardized>() : nullptr;
        if (prior != nullptr && inner != nullptr && &inner->standard_support() == &prior->support() &&
            !call.recipe.one_per_chain()) {
            return given.distribution;
        }
    }
    return call.given.distribution;
}

inline Standardized::Variate variate_of(const Distribution& distribution) {
    const auto* standardized = distribution.as<Standardized>();
    return standardized != nullptr ? standardized->variate() : Standardized::Variate::other;
}
inline bool has_standard_centre(const Distribution& distribution) {
    return variate_of(distribution) != Standardized::Variate::other;
}
inline bool is_normal(const Distribution& distribution) {
    return variate_of(distribution) == Standardized::Variate::normal;
}

/// A value that is drawn anew with each posterior draw.
struct Drawn {
    Equation equation{};
    /// True for what is averaged over, such as a single row's parameter or outcome; false for a parameter
    /// with unseen groups.
    bool noise = true;
    /// The equation's operands, and last the fitted parameter if some elements are known.
    std::vector<NodeId> inputs{};
    /// Where each element of the fitted parameter goes.
    Indices known{};
    /// Set if it is put at its centre, and not drawn.
    bool centred = false;
    /// Set if its random numbers follow from its name, so that several worlds share them.
    bool shared = false;
};

/// Fills the unknown that RowDraw takes its seed from.
Drawn drawn_seed();

} // namespace credence
