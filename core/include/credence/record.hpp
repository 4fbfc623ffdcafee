#pragma once

#include <credence/model.hpp>

namespace credence {

struct StepReport {
    enum class Status { done, failed, skipped, interrupted };

    std::string id{};
    std::string plugin{};
    /// The name of its model under `models`, if it has one.
    std::string model{};
    Status status = Status::skipped;
    /// Why it failed or was skipped.
    std::string error{};
    double seconds = 0;
    /// Summed over its chains or jobs, also those parts that an earlier run did. Otherwise `seconds`.
    double work_seconds = 0;
    /// Whether an earlier run into the same folder did it. The times are then that run's.
    bool reused = false;
    /// What became of stored work: that it was resumed, or found damaged.
    std::vector<std::string> notes{};
    /// As under `steps`, with its defaults.
    Config entry{};
    /// The ids of the steps whose products it read.
    std::vector<std::string> sources{};
    Results results{};
    /// The draws that it yielded, if any. They are read from the run folder.
    std::shared_ptr<const Draws> draws{};
};

/// A run so far, for a step that reports on it. Valid while that step runs.
struct RunRecord {
    struct Entry {
        /// Empty for the one under `model`.
        std::string name;
        /// As YAML.
        std::string text;
        const Model* model = nullptr;
    };

    std::string title{};
    std::uint64_t seed = 1;
    std::string version{};
    /// The pipeline with its overrides and defaults, as YAML.
    std::string resolved{};
    std::vector<Entry> models{};
    std::vector<const StepReport*> steps{};
    /// Set if this is the record of a whole sweep, as RunReport::runs. Its steps' tables are then stacked.
    const Table* runs = nullptr;
    /// For one run of a sweep: "Run 3 of 12: seed = 2". Its folder is two below the sweep's.
    std::string place{};
};

} // namespace credence
