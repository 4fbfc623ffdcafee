#pragma once

#include "api/sweep/grid.hpp"
#include "host/pipeline/plan.hpp"

#include <credence/pipeline.hpp>

namespace credence {

/// A pipeline as read: one run, or the many of a sweep, which are planned as they are needed.
struct Pipeline::Runs {
    /// Throws InputError, unless it is a sweep of which some run can be planned.
    Runs(Config written, const Settings& settings, const std::filesystem::path& folder);

    /// As for Pipeline::then.
    Runs(const Runs& earlier, const Config& steps, std::vector<MemoryTable> tables);

    [[nodiscard]] bool is_sweep() const { return !grid.paths().empty(); }
    /// Throws InputError.
    [[nodiscard]] std::shared_ptr<const Plan> plan(std::size_t run) const;
    /// Has every file that some run may read.
    [[nodiscard]] Provenance inputs() const;
    /// Of a sweep: as its own resolved.yaml holds it.
    [[nodiscard]] Config resolved() const;
    /// Equal in two processes that have read the same sweep.
    [[nodiscard]] std::string key() const;

    /// The plugins, and the data that all runs share.
    ModelSource shared;
    /// With its overrides.
    Config config;
    Grid grid;
    /// The first that can be made.
    std::shared_ptr<const Plan> first;

private:
    void plan_first();
};

} // namespace credence
