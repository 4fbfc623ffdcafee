#pragma once

#include "host/pipeline/plan.hpp"
#include "host/run/cluster.hpp"
#include "host/store/run_folder.hpp"

#include <credence/pipeline.hpp>

namespace credence {

struct Manner {
    /// Otherwise steps run side by side.
    bool in_turn = false;
    /// As RunFolder::Beginning::aside.
    bool aside = false;
    /// The folder of a run that has ended, from which steps with the same key are copied; or empty.
    std::filesystem::path lender{};
};

/// Reuses what the folder holds, and runs the other steps. If the run works aside, it stays there. `cluster`
/// may be null. Throws Failure if the results can't be written.
std::vector<StepReport> run_plan(const Plan& plan, RunFolder& folder, const RunSettings& settings,
                                 Cluster* cluster, const Manner& manner);

} // namespace credence
