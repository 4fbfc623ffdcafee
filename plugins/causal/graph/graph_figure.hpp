#pragma once

#include "graph/paths.hpp"

namespace credence::causal {

/// What to point out in a picture of a graph.
struct Marks {
    struct Group {
        /// Its name in the legend.
        std::string role;
        Nodes nodes;
    };

    /// In the colours of a treatment, an outcome and the controls.
    Group first{};
    Group second{};
    Group given{};
    /// Open paths that are not causal, or that make two variables dependent.
    std::vector<Path> open{};
    std::vector<Path> causal{};
    /// Arrows that might as well point the other way.
    std::vector<Path> unoriented{};
    /// If given, each arrow's strength from 0 to 1, by its two ends, which its width shows.
    std::map<std::pair<Node, Node>, double> strengths{};
};

/// Adds a picture in layers, causes above effects, if figures are wanted and the graph is small enough to
/// read.
void add_graph_figure(Results& results, const Dag& dag, const Marks& marks, std::string title,
                      std::string caption);

} // namespace credence::causal
