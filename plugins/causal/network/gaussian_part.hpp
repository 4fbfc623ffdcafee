#pragma once

#include "network/finding.hpp"
#include "network/progress.hpp"

namespace credence::causal {

/// Continuous variables that their equations tie together, once the known ones are fixed. Under each
/// combination of the states of its switches, they are jointly normal.
class GaussianPart {
public:
    /// What is fixed, and which discrete nodes are not. Each has an entry for every node.
    struct Setting {
        States states;
        /// NaN where a value is unknown.
        std::vector<double> values;
        Flags free;
    };

    /// The parts of these nodes' equations, and of the uncertain findings on them. The network outlives them.
    static std::vector<GaussianPart> find(const Network& network, const Nodes& equations,
                                          const Findings& given, const Setting& setting);

    /// The floating-point operations of one pass over all combinations, roughly.
    [[nodiscard]] double work() const;
    /// For each combination, the last switch changing fastest, the log density of what is known.
    [[nodiscard]] std::vector<double> log_densities(States states, const Progress& progress) const;
    /// The mean and sd of each unknown, given the probability of each combination.
    [[nodiscard]] Tables moments(States states, std::span<const double> shares,
                                 const Progress& progress) const;
    /// The posterior of each unknown, as a network's table whose parents are the switches and the later
    /// unknowns.
    [[nodiscard]] Tables conditionals(States states, const Progress& progress) const;

    Nodes unknowns;
    /// The discrete parents that are not fixed.
    Nodes switches;

private:
    /// A variable in an equation: the unknown in that column, or else its value.
    struct Term {
        std::size_t column;
        double value;
    };
    struct Equation {
        Node node;
        Term own;
        std::vector<Term> inputs{};
        /// If it is a measurement, and not the node's own.
        std::vector<double> measured{};
    };
    struct Solution;

    explicit GaussianPart(const Network& network) : network_(&network) {}
    void add(Node node, const std::vector<double>& measured, const Setting& setting, const Nodes& columns);
    [[nodiscard]] double combinations() const;
    void solve(const States& states, Solution& solution) const;
    void each_solution(States states, const Progress& progress,
                       const std::function<void(Solution&)>& take) const;

    const Network* network_;
    std::vector<Equation> equations_;
};

} // namespace credence::causal
