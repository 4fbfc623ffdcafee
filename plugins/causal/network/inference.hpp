#pragma once

#include "network/junction_tree.hpp"

namespace credence::causal {

struct Finding {
    Node node;
    std::size_t state;
};
using Findings = std::vector<Finding>;

/// Reads `{name: state}`. Throws InputError.
Findings read_findings(const Network& network, const Config& map);
/// "a = yes, b = no".
std::string findings_text(const Network& network, const Findings& findings);

/// Exact answers, given what was seen and what was set. The methods throw InputError if the evidence is
/// impossible, or if they would need more than `memory` GiB. They report their progress, and so can be
/// interrupted.
class Inference {
public:
    struct Marginals {
        double log_evidence = 0;
        /// For each node that was asked for, and empty for the others.
        Tables of;
    };

    struct Explanation {
        double log_probability = 0;
        States states;
    };

    Inference(const Network& network, Findings given, Findings interventions, double memory,
              StepContext& context);

    [[nodiscard]] Marginals marginals(const Nodes& targets) const;
    /// The last target changes fastest.
    [[nodiscard]] std::vector<double> joint(const Nodes& targets) const;
    [[nodiscard]] Explanation most_probable() const;

private:
    struct Plan {
        Nodes targets;
        Scope scope;
        States states;
        Elimination order;
    };

    /// Leaves out the nodes that are no ancestors of a target or finding, and the states that can't occur.
    [[nodiscard]] Plan plan(const Nodes& targets, const Findings& given, bool together = false) const;
    /// One plan, or several if that is what it takes to fit in memory.
    void plan_parts(const Nodes& targets, std::vector<Plan>& plans) const;
    [[nodiscard]] JunctionTree tree_for(const Plan& plan) const;
    double require_possible(double log_probability) const;
    [[noreturn]] void refuse_evidence() const;

    const Network& network_;
    Findings given_;
    Findings interventions_;
    double memory_;
    Progress progress_;
};

} // namespace credence::causal
