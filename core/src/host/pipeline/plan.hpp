#pragma once

#include "host/pipeline/steps.hpp"
#include "host/store/provenance.hpp"

namespace credence {

/// One run: a pipeline without a sweep, or one combination of a sweep.
struct Plan {
    std::string title;
    std::uint64_t seed = 1;
    /// As in RunRecord.
    std::string place;
    /// The data and the plugins, with no model.
    ModelSource data;
    std::vector<NamedModel> models;
    std::vector<PlannedStep> steps;
    /// The pipeline with its overrides and defaults.
    Config resolved;
    Provenance provenance;
};

/// Compiles the models and plans the steps, on `data` as read for this config. Throws InputError.
std::shared_ptr<Plan> make_plan(Config config, const ModelSource& data);

/// Each variable's shape, each call with its arguments named, and what each step reads.
std::string describe(const Plan& plan);

} // namespace credence
