#pragma once

#include <credence/node.hpp>

namespace credence::blocks {

/// The symbolic work for a Factor: an order of elimination, and where each number of the factor lies.
///
/// The first columns are `sparse`: each has a few links to later sparse ones. The last are `dense`, and all
/// columns keep a number for each of those. The very last stands for the constant 1.
struct Pattern {
    using Pair = std::pair<std::uint32_t, std::uint32_t>;

    /// Of `size` columns, which the pairs join. The `trailing` ones are eliminated last. Nothing if a
    /// factorisation and its derivative would take more than `budget`.
    static std::optional<Pattern> of(std::size_t size, std::vector<Pair> pairs, const Indices& trailing,
                                     double budget);

    /// Of the element at two places, among a factor's numbers.
    [[nodiscard]] std::uint32_t slot(std::uint32_t first, std::uint32_t second) const;

    /// The numbers begin with the sparse columns' diagonal. Then come their rows among the dense columns,
    /// the dense columns themselves, and the links.
    [[nodiscard]] std::size_t first_dense() const { return stride * (1 + dense); }
    [[nodiscard]] std::size_t first_link() const { return first_dense() + dense * dense_stride; }
    [[nodiscard]] std::size_t numbers() const { return first_link() + rows.size(); }
    /// The sparse columns' places begin at 0, and the dense ones' at `stride`.
    [[nodiscard]] std::size_t places() const { return stride + dense_stride; }
    [[nodiscard]] std::uint32_t constant_place() const { return stride + dense - 1; }

    /// Of each column.
    Indices place;
    std::size_t sparse = 0;
    std::size_t dense = 0;
    /// Both, padded to whole vectors.
    std::size_t stride = 0;
    std::size_t dense_stride = 0;
    /// A sparse column that has links. One that is `wide` stands for as many as fill Lanes. Their links go to
    /// consecutive rows beyond them all, and lie side by side.
    struct Linked {
        std::uint32_t column;
        std::uint32_t first_link;
        std::uint32_t end_of_links;
        bool wide;
    };
    std::vector<Linked> linked;
    /// Where the links of each sparse column lie, and each link's row.
    struct Run {
        std::uint32_t first;
        std::uint32_t step;
        std::uint32_t count;
    };
    std::vector<Run> runs;
    Indices rows;
    /// For each pair of links of one column, in order: the link that joins their rows.
    Indices targets;
    /// Rough nanoseconds for a factorisation and its derivative. It is counted and never timed, so that a
    /// seed always gives the same draws.
    double cost = 0;
};

} // namespace credence::blocks
