#pragma once

#include "network/network.hpp"
#include "network/progress.hpp"
#include "network/walk.hpp"

#include <credence/detail/elimination.hpp>

namespace credence::causal {

/// A sum over the states of some nodes, of a product of some of a network's tables.
struct Scope {
    /// The nodes whose tables are multiplied. Every free node is among them.
    Nodes families;
    /// For each node, the states that the sum runs over: at least two, or none if the node is fixed.
    std::vector<States> free;
    /// Free nodes that must share a clique, as a factor joins them or their joint distribution is wanted.
    std::vector<Nodes> groups{};

    /// An order for the free nodes. It allocates no table.
    [[nodiscard]] Elimination plan(const Network& network, const Progress& progress = {}) const;
};

/// A further term of the product: its log at all states of some free nodes, the last changing fastest.
struct LogFactor {
    Nodes nodes;
    std::vector<double> logs;
};

/// The memory that a tree on this order needs.
double gibibytes(const Elimination& order);
/// Throws InputError, with the size and the variables at fault, if the order needs more than `memory` GiB.
void require_room(const Network& network, const Elimination& order, double memory, std::string hint);

/// A junction tree with one clique for each free node. A calculation does not change it, so threads may share
/// it, and it serves any tables and any states of the fixed nodes. In those `states`, a free node's entry is
/// 0.
class JunctionTree {
public:
    /// The numbers of one calculation.
    struct Work {
        /// If set, called between passes over a clique.
        Progress progress{};
        std::vector<double> cells{};
        std::vector<double> message{};
    };

    JunctionTree(const Network& network, const Scope& scope, const Elimination& order,
                 std::vector<LogFactor> factors = {});

    /// The log of the sum: that is, of the probability of the fixed states.
    double collect(const Tables& tables, const States& states, Work& work) const;
    /// After a `collect` that is finite: the posterior of a free node given some others, as those parents and
    /// a network's table. The arrows from all such parents form no cycle.
    [[nodiscard]] std::pair<Nodes, std::vector<double>> conditional(Node node, const Work& work) const;
    /// After a `collect` that is finite, leaves in each clique its posterior, for the next three.
    void distribute(Work& work) const;
    /// Of a free node, for each of its states in the network.
    [[nodiscard]] std::vector<double> marginal(Node node, const Work& work) const;
    /// Of one of the scope's groups, for all their states, the last changing fastest.
    [[nodiscard]] std::vector<double> joint(const Nodes& nodes, const Work& work) const;
    /// Adds each family's posterior, times `weight`.
    void count(const States& states, double weight, const Work& work, Tables& counts) const;

    /// The log of the largest term of the sum. Sets the free nodes to its states, if it is finite.
    double maximise(States& states, Work& work) const;

private:
    static constexpr std::size_t none = SIZE_MAX;

    struct Family {
        Node node;
        /// From the clique's cells to those of the node's table.
        Walk walk;
    };

    struct Factor {
        /// The largest is 0.
        std::vector<double> logs;
        Walk walk;
    };

    /// Its own node changes slowest, so summing that out adds whole blocks.
    struct Clique {
        Nodes nodes;
        /// Those of the own node.
        States states;
        std::size_t start = 0;
        /// The cells for one of those states.
        std::size_t block = 1;
        std::vector<Family> families{};
        std::vector<Factor> factors{};
        std::size_t parent = none;
        /// From the parent's cells to those of a block.
        Walk from_parent{};
    };

    /// The clique of whichever goes first, which holds them all if they share any clique.
    [[nodiscard]] std::size_t home(const Nodes& nodes) const;
    [[nodiscard]] const Clique& clique_of(Node node) const { return cliques_[home({node})]; }
    /// To a table of all the states of `nodes`, or only of those that are summed over.
    [[nodiscard]] Walk walk(const Clique& clique, const Nodes& nodes, bool all_states) const;
    [[nodiscard]] double log_constant(const Tables& tables, const States& states) const;
    /// The way up is the first half of the work, and the way down the second.
    void report(const Work& work, std::size_t cells_passed) const;
    template <class Algebra> double upwards(const Tables& tables, const States& states, Work& work) const;

    const Network& network_;
    std::vector<Clique> cliques_;
    /// Each free node with its clique, sorted.
    std::vector<std::pair<Node, std::size_t>> turns_;
    /// The families that have no free node.
    Nodes constants_;
    /// What was taken out of the factors.
    double log_scale_ = 0;
    std::size_t cells_ = 0;
    std::size_t longest_block_ = 0;
};

} // namespace credence::causal
