#pragma once

#include <credence/sdk/detail/outcomes/outcome_rows.hpp>

namespace credence {

/// One statistic of the observed data and of each replicated set.
struct Check {
    std::string statistic;
    double observed = 0;
    std::vector<double> replicated{};
    /// If some rows were observed only in part: the statistic of the data as each draw completes them.
    /// `observed` is then their mean.
    std::vector<double> completed{};
};

/// A series beside its replicates.
struct Replicated {
    Series series;
    std::vector<Check> checks{};
    /// A few whole sets, for the figure.
    std::vector<std::vector<double>> examples{};
    /// Whether the series holds one draw's completion of the data.
    bool completed = false;
};

/// `levels` is null unless the outcome is labels.
Figure replicates_figure(const Replicated& replicated, bool discrete, const Levels* levels);
Figure statistics_figure(const Replicated& replicated);

} // namespace credence
