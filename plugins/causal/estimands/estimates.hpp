#pragma once

#include "estimands/formula.hpp"
#include "learning/cases.hpp"

namespace credence::causal {

/// The effect of one variable on another, in some complete cases.
struct EffectQuestion {
    const Dag& dag;
    const Cases& cases;
    Node treatment;
    Node outcome;
    const Formula& estimand;
    /// Whether the estimand is a back or front door, where a gap in the data does a bounded harm.
    bool is_bounded;
    /// If it is an adjustment, its set.
    Nodes controls;
    /// False if the graph has no causal path.
    bool has_effect;
};

struct Effects {
    struct Line {
        /// A state, or "slope".
        std::string treatment;
        /// A state, or "mean".
        std::string outcome;
        double interventional;
        double observational;
        double low;
        double high;
    };

    std::vector<Line> lines;
    /// From the first treatment.
    std::vector<Line> differences;
};

// Both take the step's options, add their warnings to its results, and throw InputError.

/// Evaluates the estimand at the frequencies of discrete cases.
Effects effects_by_frequencies(const EffectQuestion& question, const Options& options, StepContext& context);
/// Averages a regression on the treatment and an adjustment set over the cases.
Effects effects_by_regression(const EffectQuestion& question, const Options& options, StepContext& context);

} // namespace credence::causal
