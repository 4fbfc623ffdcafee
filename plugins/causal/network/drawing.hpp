#pragma once

#include "network/network.hpp"

namespace credence::causal {

/// Some rows of a network's variables, as [variable][row]. A continuous one has numbers, and a discrete one
/// codes.
struct DrawnRows {
    std::size_t count = 0;
    std::vector<std::vector<std::uint16_t>> codes{};
    std::vector<std::vector<double>> numbers{};

    /// Adds to each state's count, or to a continuous variable's sum.
    void tally(Tables& sums) const;
};

/// Draws independent rows, each variable after its parents. Threads may share it.
class Drawing {
public:
    /// The network outlives it.
    explicit Drawing(const Network& network);

    void draw(std::size_t count, Random random, DrawnRows& rows) const;

private:
    /// A table for inverting a discrete node's distribution function (Chen and Asau 1974).
    struct Guide {
        /// The running sums of each row. They end at exactly 1, so a state with no chance is never drawn.
        std::vector<double> bounds{};
        /// The first bits of a uniform number.
        unsigned bits = 0;
        /// For each row and value of those bits, the state, or `undecided` if it takes more bits.
        std::vector<std::uint16_t> states{};
    };
    static constexpr std::uint16_t undecided = 0xFFFF;

    [[nodiscard]] Guide guide_for(Node node) const;
    void draw_states(Node node, std::span<std::uint32_t> table_rows, Random& random,
                     std::span<std::uint16_t> codes) const;
    void draw_numbers(Node node, std::span<const std::uint32_t> table_rows, Random& random,
                      DrawnRows& rows) const;

    const Network& network_;
    std::vector<Guide> guides_;
};

} // namespace credence::causal
