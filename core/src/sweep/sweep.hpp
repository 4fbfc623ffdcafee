#pragma once

#include "run/cluster.hpp"
#include "store/run_folder.hpp"
#include "sweep/runs.hpp"

namespace credence {

/// Does every run, and stacks their results in the folder. `cluster` may be null.
RunReport run_sweep(const Pipeline::Runs& runs, RunFolder& folder, const RunSettings& settings,
                    Cluster* cluster);

/// Does one run in its folder under `top`, and gives its results as bytes.
std::string run_one(const Pipeline::Runs& runs, std::size_t run, const std::filesystem::path& top,
                    const std::atomic<bool>* interrupt);

} // namespace credence
