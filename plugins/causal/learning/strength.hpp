#pragma once

#include "graph/dag.hpp"

namespace credence::causal {

/// How often the graphs of some resamples have each arrow.
class Strengths {
public:
    explicit Strengths(std::size_t variables) : ways_(variables, std::vector<double>(variables)) {}

    /// An arrow that the data can't orient counts half each way.
    void add(const std::vector<Nodes>& parents, const std::vector<Nodes>& compelled);
    [[nodiscard]] std::size_t graphs() const { return graphs_; }
    /// The share of the graphs that join the two.
    [[nodiscard]] double present(Node from, Node to) const;
    /// Adds the table `strength`, and gives a sentence on where the resamples disagree with the graph.
    std::string report(const Dag& dag, Results& results) const;

private:
    /// As [from][to].
    std::vector<std::vector<double>> ways_;
    std::size_t graphs_ = 0;
};

} // namespace credence::causal
