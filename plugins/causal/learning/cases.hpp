#pragma once

#include "network/network.hpp"

namespace credence::causal {

/// The rows of some columns, each with how often it occurs. Equal rows are merged if all are discrete.
struct Cases {
    using Code = char16_t;
    static constexpr Code missing = 0xFFFF;
    static constexpr std::size_t unused = SIZE_MAX;

    struct Request {
        Names names{};
        /// What to do about an empty cell. Without it, such cells are kept.
        std::string missing_hint{};
        /// For each name, its states. Where there are none, the column's levels serve.
        std::vector<Names> states{};
        /// The names that are not read. Their columns stay empty.
        Flags skipped{};
        /// For each row, if they don't all count once.
        std::vector<double> weights{};
        /// Whether to refuse a row that is repeated.
        bool distinct = false;
        /// The names that are known to be continuous.
        Flags continuous{};
        /// Whether so is a column of many numbers that are not all whole, if nothing gives its states.
        bool finds_continuous = false;
    };

    /// Throws InputError.
    Cases(LabelledData& data, Request request, std::vector<std::string>& warnings);
    [[nodiscard]] std::size_t size() const { return weights.size(); }
    [[nodiscard]] bool continuous(Node variable) const { return !numbers[variable].empty(); }
    /// The discrete ones among some variables, and the continuous ones.
    [[nodiscard]] std::pair<Nodes, Nodes> by_kind(const Nodes& variables) const;
    /// As many cases, drawn from these with replacement.
    [[nodiscard]] Cases resampled(Random random) const;
    /// Throws InputError if a variable has too many states to learn from.
    void require_few_states(const Names& names) const;

    std::vector<Names> states;
    /// Both as [variable][case]. A continuous variable has only numbers.
    std::vector<std::vector<Code>> columns;
    std::vector<std::vector<double>> numbers;
    /// Each is above 0.
    std::vector<double> weights;
    double total = 0;
    /// For each row of the data, its case, or `unused`.
    std::vector<std::size_t> of_row;
    /// Of the rows that were dropped, if any.
    std::string note;
};

/// A column of numbers that are not negative. Throws InputError.
std::vector<double> read_amounts(LabelledData& data, const std::string& name);

/// Each is shaped like the network's tables. The cases are complete, with a column for each node. A
/// continuous one counts nothing.
Tables zero_counts(const Network& network);
Tables count_families(const Network& network, const Cases& cases);
/// A row that sums to zero becomes uniform.
Tables normalised(const Network& network, Tables counts, double pseudo_count);

} // namespace credence::causal
