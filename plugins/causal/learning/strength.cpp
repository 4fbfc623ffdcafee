#include "learning/strength.hpp"

#include <credence/detail/lists.hpp>

namespace credence::causal {

void Strengths::add(const std::vector<Nodes>& parents, const std::vector<Nodes>& compelled) {
    ++graphs_;
    for (Node to = 0; to < parents.size(); ++to) {
        for (const Node from : parents[to]) {
            const double share = contains(compelled[to], from) ? 1 : 0.5;
            ways_[from][to] += share;
            ways_[to][from] += 1 - share;
        }
    }
}

double Strengths::present(Node from, Node to) const {
    return (ways_[from][to] + ways_[to][from]) / static_cast<double>(graphs_);
}

std::string Strengths::report(const Dag& dag, Results& results) const {
    Table& table = results.add_table("strength", {"from", "to", "present", "direction"});
    std::vector<std::string> weak;
    std::vector<std::string> absent;
    for (Node from = 0; from < dag.size(); ++from) {
        for (Node to = 0; to < dag.size(); ++to) {
            const double share = present(from, to);
            if (share > 0) {
                table.rows.push_back({dag.name(from), dag.name(to), share,
                                      ways_[from][to] / (ways_[from][to] + ways_[to][from])});
            }
            if (dag.has_edge(from, to) && share < 0.5) {
                weak.push_back(dag.name(from) + " -> " + dag.name(to));
            } else if (from < to && share > 0.5 && !dag.has_edge(from, to) && !dag.has_edge(to, from)) {
                absent.push_back(dag.name(from) + " and " + dag.name(to));
            }
        }
    }
    std::ranges::stable_sort(table.rows, std::greater(),
                             [](const std::vector<Value>& row) { return row[2].number(); });
    return (dag.edge_count() == 0 ? "The graph has no arrows."
            : weak.empty()        ? "Each arrow is in at least half of the resamples' graphs."
                                  : "Most resamples' graphs lack " + join(weak, ", ") + ".") +
           (absent.empty() ? "" : " Most of them also join " + join(absent, "; ") + ".");
}

} // namespace credence::causal
