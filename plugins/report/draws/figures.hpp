#pragma once

// The figures that any draws get, whichever step made them.

#include "draws/fit.hpp"

namespace credence::report {

/// For elements of Markov chains; at least one.
Figure trace_figure(const Fit& fit, std::span<const Element* const> elements);
/// Traces, densities, ranks, autocorrelations if asked for, pairs and energy.
std::vector<Figure> chain_figures(const Fit& fit, bool with_autocorrelation);
/// Up to `most` scatter plots, those that best locate the divergences first. None for a single element.
std::optional<Figure> pairs_figure(const Fit& fit, std::size_t most);
/// For those of the elements whose priors depend on no other parameter.
std::optional<Figure> prior_figure(const Fit& fit, std::span<const Element* const> elements);
/// Densities, the priors beside them, and a forest plot for each vector or matrix.
std::vector<Figure> posterior_figures(const Fit& fit);
/// Each outcome beside some replicates, unless its rows are censored, weighted or lagged.
std::vector<Figure> replicate_figures(const Fit& fit, StepContext& context);

/// The mean of each outcome against each of its predictors.
std::vector<Figure> predictor_figures(const Fit& fit, StepContext& context);

} // namespace credence::report
