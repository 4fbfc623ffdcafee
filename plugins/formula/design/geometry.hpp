#pragma once

#include "design/regressor.hpp"

namespace credence::formula {

/// How a regressor lies among the others.
struct Geometry {
    /// The root mean square of what the others leave unexplained. A least-squares coefficient is at most the
    /// outcome's over this, however the regressors are scaled or correlated. With Cells, it is the least of
    /// theirs.
    double spread = 1;
    /// Its coefficient when the regressors are fitted to a constant 1, if they can match that: 1 for each
    /// level of `0 + colour`. Set only under a link, and if there are levels or mostly zeros among the
    /// regressors.
    std::optional<double> share_of_constant{};
    /// Whether it is a combination of earlier ones, and of which. One that is always 0 needs none.
    bool redundant = false;
    std::vector<std::size_t> partners{};
    /// Of an intercept beside Cells: its spread where the plain regressors are at their means.
    double centred_spread = 1;
};

/// Uses up the regressors' values. Under a link, a level's effect is no larger for being rare, so `linked`
/// takes rarity out of the spreads.
std::vector<Geometry> measure(std::vector<Regressor>& regressors, bool linked);

} // namespace credence::formula
