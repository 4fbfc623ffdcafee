#pragma once

// The plan for summing a model's discrete parameters out, by variable elimination in log space.

#include "model/discrete/chain_passes.hpp"
#include "model/discrete/slices.hpp"

namespace credence {

/// The log of the sum, over all values of the discrete parameters, of the product of some terms' densities.
struct Sum {
    /// The turn of one variable. Given the states of its neighbours, its own has the shares of a log sum.
    struct Turn {
        std::size_t variable = 0;
        std::vector<std::size_t> neighbours{};
        /// For each setting of those, with the last one's state fastest.
        std::vector<Circuit::Shares> shares{};
        /// The earlier turns whose results it takes in.
        std::vector<std::size_t> children{};
    };

    /// Consecutive cells, each of which counts so many times.
    struct Run {
        Cell first;
        std::size_t length;
        double count;
    };

    std::vector<RowSlice> slices;
    Circuit circuit;
    std::vector<Turn> turns;
    /// Their variables have no turns.
    std::vector<HiddenChain> chains;
    /// For each variable: its unit. Each has a cell, but for the chains' series, which come last.
    std::vector<std::size_t> unit_of;
    CellList unit_cells;
    std::size_t units = 0;
    /// The result is the sum of these, and of the chains.
    std::vector<Run> total;

    /// The nodes that its slices and chains read.
    [[nodiscard]] std::vector<NodeId> roots() const;
};

struct Sums {
    std::vector<Summation::Element> variables;
    /// For each of the model's terms: whether it reads a discrete parameter.
    std::vector<bool> summed;
    /// For each row of such a term: a variable that it reads, or Summation::no_unit.
    std::vector<std::vector<std::size_t>> variable_of_row;
    Sum all;
    /// Of the priors and potentials alone, unless they plainly sum to 1.
    std::optional<Sum> priors;
};

/// Null if the model has no discrete parameter. Throws InputError.
std::shared_ptr<const Sums> plan_sums(WrittenModel& model, bool rewrites);

} // namespace credence
