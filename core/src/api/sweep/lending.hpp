#pragma once

#include "api/sweep/grid.hpp"
#include "host/pipeline/plan.hpp"

#include <optional>
#include <vector>

namespace credence {

/// Where a sweep varies a step that comes after a fit, its runs would all make that same fit. So one run
/// makes it, and the others wait for that run and copy its steps.
struct Lending {
    Lending(const Grid& grid, const Plan& plan);

    /// By run: the one that it copies from, if any.
    std::vector<std::optional<std::size_t>> lenders;
    /// The runs, in groups whose lenders are in earlier groups.
    std::vector<std::vector<std::size_t>> waves;
};

} // namespace credence
