#pragma once

#include "network/gaussian_part.hpp"
#include "network/junction_tree.hpp"

namespace credence::causal {

/// Exact answers, given what was seen and what was set. The methods throw InputError if the evidence is
/// impossible, or if they would need more than `memory` GiB. They report their progress, and so can be
/// interrupted.
class Inference {
public:
    struct Marginals {
        double log_evidence = 0;
        /// For each node that was asked for, and empty for the others. A continuous one has its mean and sd.
        Tables of;
    };

    struct Explanation {
        double log_probability = 0;
        States states;
    };

    Inference(const Network& network, Findings given, Findings interventions, double memory,
              StepContext& context);

    [[nodiscard]] Marginals marginals(const Nodes& targets) const;
    /// Of discrete targets. The last changes fastest.
    [[nodiscard]] std::vector<double> joint(const Nodes& targets) const;
    /// Of the discrete variables.
    [[nodiscard]] Explanation most_probable() const;
    /// A network with the same variables, whose joint distribution is the posterior.
    [[nodiscard]] Network conditioned() const;

private:
    struct Plan {
        Nodes targets;
        Scope scope;
        GaussianPart::Setting fixed;
        Findings given;
        std::vector<GaussianPart> parts{};
        Elimination order{};

        [[nodiscard]] double gaussian_work() const;
    };

    /// Leaves out the nodes that are no ancestors of a target or finding, and the states that can't occur.
    [[nodiscard]] Plan plan(const Nodes& targets, const Findings& given, bool together = false) const;
    /// One plan, or several if that is what it takes to fit in memory, or saves much work.
    void plan_parts(const Nodes& targets, std::vector<Plan>& plans) const;
    [[nodiscard]] bool fits(const Plan& plan) const;
    void require_fit(const Plan& plan) const;
    [[nodiscard]] JunctionTree tree_for(const Plan& plan) const;
    void add_marginals(const Plan& plan, Marginals& found) const;
    double require_possible(double log_probability) const;
    [[noreturn]] void refuse_evidence() const;

    const Network& network_;
    Findings given_;
    Findings interventions_;
    double memory_;
    Progress progress_;
};

} // namespace credence::causal
