#pragma once

#include "learning/strata.hpp"
#include "limits.hpp"

#include <bitset>
#include <unordered_map>

namespace credence::causal {

/// Some of the variables of a graph that is learnt.
using Set = std::bitset<limit::learnt_variables>;
Nodes listed(const Set& set);
inline Set with(Set set, Node node) {
    return set.set(node);
}

/// BIC or BDeu. A graph's score is the sum of its variables' local scores, given their parents. One thread
/// uses it at a time.
class Score {
public:
    /// Without an equivalent sample size, it is BIC. The cases are complete, and outlive it.
    Score(const Cases& cases, std::optional<double> equivalent_sample_size);

    /// It is minus infinity if a continuous variable would have no noise under some states of its parents.
    [[nodiscard]] double local(Node node, const Set& parents);
    /// With each candidate in turn as one more parent.
    [[nodiscard]] std::vector<double> locals_with(Node node, const Set& parents, const Nodes& candidates);
    [[nodiscard]] double total(const std::vector<Set>& parents);

    /// A discrete variable's local score is the worth of its family's columns less that of its parents'. It
    /// takes the count of each combination seen, and the number that are possible.
    [[nodiscard]] double worth(std::span<const double> counts, double combinations) const;
    /// The local scores of some continuous variables, given the same parents: `inputs`, and those of the
    /// strata.
    [[nodiscard]] std::vector<double> fits(Strata& strata, double combinations, const Nodes& inputs,
                                           const Nodes& of) const;

    [[nodiscard]] const Cases& cases() const { return cases_; }
    [[nodiscard]] std::size_t variables() const { return cases_.columns.size(); }
    [[nodiscard]] double width(Node node) const { return static_cast<double>(cases_.states[node].size()); }
    /// A gain that rounding can't explain.
    [[nodiscard]] double least_gain() const {
        return (measured_.any() ? 1e-9 : 1e-11) * (cases_.total + 100);
    }

private:
    [[nodiscard]] double combinations(const Set& discrete) const;
    [[nodiscard]] double equation_penalty(double combinations, std::size_t inputs) const;
    void count_slots(std::span<const std::uint32_t> rows, double* counts, std::size_t stride) const;
    double worth_of(const Set& discrete);
    /// The worth with each discrete variable added.
    const std::vector<double>& worths_with(const Set& discrete);
    Strata& strata_of(const Set& discrete);

    const Cases& cases_;
    std::optional<double> prior_size_;
    /// BIC's, for one parameter.
    double penalty_;
    Nodes discrete_;
    Set measured_;
    /// n log n of small counts.
    std::vector<double> entropies_;
    /// Each state has a slot, the commonest of a variable first. A case lists the slots of its other states
    /// alone.
    std::vector<std::size_t> first_slots_{0};
    std::vector<std::uint16_t> slots_;
    std::vector<std::size_t> slot_starts_{0};
    std::vector<double> slot_totals_;
    std::unordered_map<Set, double> worths_;
    std::unordered_map<Set, std::vector<double>> additions_;
    std::unordered_map<Set, Strata> strata_;
    std::size_t strata_bytes_ = 0;
};

} // namespace credence::causal
