#pragma once

// Figures across the runs of a sweep, chosen from the shape of a stacked table alone.

#include "runs.hpp"

namespace credence::report {

/// None, if the table has nothing that can be followed from run to run.
std::vector<Figure> figures_across(const Runs& runs, const Table& stacked);

} // namespace credence::report
