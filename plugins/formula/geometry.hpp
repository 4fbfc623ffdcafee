#pragma once

#include "design.hpp"

namespace credence::formula {

/// How a regressor lies among the others.
struct Geometry {
    /// The root mean square of what the others leave unexplained. A least-squares coefficient is at most the
    /// outcome's over this, however the regressors are scaled or correlated.
    double spread = 1;
    /// Whether it is a combination of earlier ones, and of which. One that is always 0 needs none.
    bool redundant = false;
    std::vector<std::size_t> partners{};
};

/// Uses up the regressors' values.
std::vector<Geometry> measure(std::vector<Regressor>& regressors);

} // namespace credence::formula
