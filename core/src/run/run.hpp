#pragma once

#include "pipeline/plan.hpp"
#include "run/cluster.hpp"
#include "store/run_folder.hpp"

#include <credence/pipeline.hpp>

namespace credence {

/// Reuses what the folder holds, and runs the other steps: side by side, or `in_turn`. `cluster` may be null.
/// Throws Failure if the results can't be written.
std::vector<StepReport> run_plan(const Plan& plan, RunFolder& folder, const RunSettings& settings,
                                 Cluster* cluster, bool in_turn);

} // namespace credence
