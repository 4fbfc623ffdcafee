#pragma once

#include "verdict.hpp"

namespace credence::report {

/// Where the runs of a sweep stand in a figure: along the path that has the most values, and coloured by the
/// other paths. Runs that differ only in their seed are repeats of one setting.
struct Runs {
    struct Run {
        /// Its value of the main path: a number if all are, or else text.
        Value setting;
        /// Its values of the other paths.
        std::string series{};
        /// Among the runs of its setting, from 0.
        std::size_t place = 0;
    };

    /// Takes RunRecord::runs.
    explicit Runs(const Table& table);

    /// How many columns of a stacked table come before its own.
    std::size_t lead = 0;
    /// In order, from run 1.
    std::vector<Run> each;
    std::string path;
    std::string other_paths;
    bool numeric = true;
    std::size_t settings = 0;
    std::size_t series = 0;
};

/// A sweep's record has no draws, so its verdict rests on the runs' failures, their warnings, and the
/// verdicts that the step `id` gave them.
Verdict judge_sweep(const RunRecord& record, std::string_view id);

/// The table of the runs, and why those failed that did. `page` is the name of each run's own report.
std::string runs_html(const RunRecord& record, const std::string& id);

} // namespace credence::report
