#pragma once

#include "graph/dag.hpp"

namespace credence::causal {

using Names = std::vector<std::string>;
/// A state's number for each node of a network.
using States = std::vector<std::size_t>;
/// For each node, a row for each combination of its parents' states, the last parent changing fastest.
using Tables = std::vector<std::vector<double>>;

/// A Bayesian network. A step yields the one object both as a network and as a graph.
///
/// A variable with no states is continuous, and has no discrete child. Its table has a row for each
/// combination of its discrete parents' states: an intercept, a coefficient for each continuous parent, and
/// the sd of its normal noise.
class CREDENCE_API Network : public Dag {
public:
    static constexpr const char* network_product = "network";

    Network() = default;
    /// Its tables are uniform. Throws InputError if they would be too large, or a continuous variable has a
    /// discrete child.
    Network(Dag dag, std::vector<Names> states);

    [[nodiscard]] const Names& states(Node node) const { return states_[node]; }
    [[nodiscard]] std::size_t state_count(Node node) const { return states_[node].size(); }
    /// A node's discrete parents, and its continuous ones.
    [[nodiscard]] const Nodes& switches(Node node) const { return switches_[node]; }
    [[nodiscard]] Nodes inputs(Node node) const { return without(parents(node), switches_[node]); }
    /// Of a row of its table.
    [[nodiscard]] std::size_t width(Node node) const {
        return continuous(node) ? 2 + parents(node).size() - switches_[node].size() : state_count(node);
    }
    [[nodiscard]] std::size_t row_count(Node node) const { return tables[node].size() / width(node); }
    [[nodiscard]] std::span<const double> row(Node node, std::size_t number) const {
        return std::span(tables[node]).subspan(number * width(node), width(node));
    }
    /// The state that a user names. Throws InputError, with a near match.
    [[nodiscard]] std::size_t state(Node node, const Config& name) const;
    /// The row of the node's table for these states of its parents.
    [[nodiscard]] std::size_t row_at(Node node, const States& states) const {
        std::size_t row = 0;
        for (const Node parent : switches_[node]) {
            row = row * state_count(parent) + states[parent];
        }
        return row;
    }
    /// The place in a discrete node's table for these states of it and its parents.
    [[nodiscard]] std::size_t cell(Node node, const States& states) const {
        return row_at(node, states) * state_count(node) + states[node];
    }
    /// The state of each discrete parent in that row.
    [[nodiscard]] States row_states(Node node, std::size_t row) const;
    /// "smoker = yes, covid = no".
    [[nodiscard]] std::string row_text(Node node, std::size_t row) const;
    /// How many of the tables' numbers are free.
    [[nodiscard]] std::size_t parameter_count() const;
    void exchange(State& state) override;

    Tables tables;

private:
    std::vector<Names> states_;
    std::vector<Nodes> switches_;
};

/// Finds a state by its spelling, or else as the one that is the same number: 1 for 1.0.
std::optional<std::size_t> find_state(const Names& states, const std::string& name);

Need network_need(bool optional = false);
/// The network that meets that need, or null if it is optional and unmet.
const Network* find_network(const StepContext& context);
/// What a step declares if it calls `yield_network`.
std::vector<Yield> network_products();
void yield_network(StepContext& context, const std::shared_ptr<const Network>& network);

} // namespace credence::causal
