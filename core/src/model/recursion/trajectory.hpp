#pragma once

#include "model/graph/graph.hpp"
#include "model/recursion/tape.hpp"

#include <credence/solver.hpp>

namespace credence {

/// The stretches of time over which a system is solved, in the order of the series.
struct Itinerary {

    /// No dose is given within it, and no input changes.
    struct Leg {
        double from;
        std::size_t first_stop;
        std::size_t stops = 0;
    };

    std::vector<Leg> legs;
    /// Each series' first leg, and then the end.
    Indices first_legs;
    /// For each row, which is a stop: the time since its leg began.
    std::vector<double> times;
};

/// Adds the node that solves a system, whose tape is as for TapedRates. The node begins with each state over
/// all rows, before the row's own dose.
///
/// `operands` are the states at the start; what is added to each as a leg begins; and the tape's inputs. Each
/// has one number, one for each series or one for each leg. The `solvers` are tried in turn. Of `settings`,
/// only the tolerance and the steps count.
NodeId add_trajectory(Graph& graph, Itinerary itinerary, const Tape& tape, std::vector<NodeId> operands,
                      std::vector<const SolverDeclaration*> solvers, OdeSystem settings);

} // namespace credence
