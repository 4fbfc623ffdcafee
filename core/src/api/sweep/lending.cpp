#include "api/sweep/lending.hpp"

#include <algorithm>

namespace credence {
namespace {

/// The paths that lead into a step after the first fit, those of the latest step first; and `prob`, which no
/// fit reads.
std::vector<std::size_t> late_paths(const Grid& grid, const Plan& plan) {
    const std::vector<std::string> paths = grid.paths();
    const std::size_t first_fit = std::ranges::find_if(plan.steps, &PlannedStep::fits) - plan.steps.begin();
    std::vector<std::size_t> late;
    if (const auto prob = std::ranges::find(paths, "prob"); prob != paths.end()) {
        late.push_back(prob - paths.begin());
    }
    for (std::size_t place = plan.steps.size(); place-- > first_fit + 1;) {
        for (std::size_t path = 0; path < paths.size(); ++path) {
            for (const std::string& name : {plan.steps[place].id, std::to_string(place + 1)}) {
                if ((paths[path] + ".").starts_with("steps." + name + ".")) {
                    late.push_back(path);
                }
            }
        }
    }
    return late;
}

} // namespace

Lending::Lending(const Grid& grid, const Plan& plan) : lenders(grid.size()) {
    const std::vector<std::size_t> late = late_paths(grid, plan);
    std::vector<std::size_t> wave_of(grid.size());
    for (std::size_t run = 0; run < grid.size(); ++run) {
        const auto path = std::ranges::find_if(
            late, [&](std::size_t one) { return grid.with_first_value(run, one) != run; });
        if (path != late.end()) {
            const std::size_t lender = grid.with_first_value(run, *path);
            lenders[run] = lender;
            wave_of[run] = wave_of[lender] + 1;
        }
        waves.resize(std::max(waves.size(), wave_of[run] + 1));
        waves[wave_of[run]].push_back(run);
    }
}

} // namespace credence
