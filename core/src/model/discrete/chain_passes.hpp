#pragma once

#include "model/discrete/circuit.hpp"
#include "model/discrete/reading.hpp"

namespace credence {

/// A discrete parameter that is a Markov chain along each series, and whose rows each read one state alone.
struct HiddenChain {
    std::size_t states = 0;
    std::size_t first_variable = 0;
    /// Its rows, series by series; and where each series begins, and then the end.
    Indices order{};
    Indices bounds{};
    /// As MarkovStep::Form has them, for all rows or for each.
    std::array<NodeId, 2> operands{};
    /// For each place in that order, and each state: the log density of what reads it.
    CellList cells{};
    /// Each series is a unit.
    std::size_t first_unit = 0;
};

/// Nothing unless that term is the prior of such a chain, as far as its own operands tell.
std::optional<HiddenChain> hidden_chain_of(const WrittenModel& model, Reading& reading, std::size_t term);

/// The forward and the backward pass. They work on scaled probabilities, and on logs where those could lose a
/// state that matters. One thread uses it at a time.
class ChainPasses {
public:
    /// The chain and the operands' numbers outlive it.
    ChainPasses(const HiddenChain& chain, Operand initial, Operand transitions);

    /// The log density of all series, given the circuit's cells.
    double forward(std::span<const double> cells);

    // These follow `forward`.
    [[nodiscard]] double of_series(std::size_t series) const { return totals_[series]; }
    /// Each state's probability, laid out as the chain's cells. Adds `weight` times the derivatives to the
    /// operands' gradients.
    std::span<const double> backward(double weight);
    /// Draws the states, from 0, by place; or without `random`, each one's likeliest given the next.
    [[nodiscard]] std::vector<std::size_t> choose(Random* random) const;

private:
    [[nodiscard]] std::size_t offset_in(const Operand& operand, std::size_t width, std::size_t place) const {
        return operand.values.size() == width ? 0 : chain_.order[place] * width;
    }
    struct Probabilities {
        bool valid = true;
        bool has_tiny = false;
        bool forbids_a_move = false;
    };
    [[nodiscard]] Probabilities look_at_probabilities() const;
    /// A `States` of 0 stands for any number.
    template <std::size_t States> void scale_emissions(std::span<const double> cells);
    template <class Numbers, std::size_t States> void run_forwards();
    template <class Numbers, std::size_t States> void run_backwards(double weight);
    template <class Numbers> std::vector<std::size_t> choose_with(Random* random) const;
    [[nodiscard]] bool may_have_lost_a_state(bool forbids_a_move) const;

    const HiddenChain& chain_;
    Operand initial_;
    Operand transitions_;
    bool in_logs_ = false;
    /// By place and state: the log densities less the row's highest; those as the passes take them; the
    /// forward variables; and the probabilities.
    std::vector<double> gaps_;
    std::vector<double> emissions_;
    std::vector<double> forwards_;
    std::vector<double> shares_;
    /// By place: the highest log density, and the factor that rescaled the forward variables.
    std::vector<double> peaks_;
    std::vector<double> factors_;
    std::vector<double> totals_;
    std::vector<double> room_;
};

} // namespace credence
