#pragma once

#include "part.hpp"

#include <credence/likelihood.hpp>

#include <deque>

namespace credence::families {

/// Some rows of fixed observations, for a Shortcut that treats each kind of row in its own way.
class RowSubset {
public:
    /// `slots` are the operands that it reads. `shift` is added to each outcome.
    RowSubset(const Observations& observations, std::span<const Part::Slot> slots,
              const std::function<bool(std::size_t row)>& is_chosen, double shift = 0);

    /// The weighted sum of a function of a part over these rows. The part outlives it.
    void take(const Part& part, Part::Function function);
    /// The same of any `work`.
    void take(std::function<double(const Rows&, Scratch&)> work) { work_ = std::move(work); }

    double evaluate(Operands operands, bool with_gradient, Scratch& scratch) const;

private:
    /// An operand that differs by row: its elements in these rows, and their values if they are data.
    struct Gathered {
        std::size_t operand;
        std::vector<std::uint32_t> elements;
        std::vector<double> fixed;
    };

    std::vector<double> values_;
    std::vector<double> weights_;
    std::vector<Gathered> gathered_;
    /// As in Observations, while a shortcut is being made.
    std::vector<Operand> known_;
    std::vector<std::size_t> sizes_;
    std::function<double(const Rows&, Scratch&)> work_;
};

/// The sum of some subsets.
class SubsetsShortcut final : public Shortcut {
public:
    double log_likelihood(Operands operands, bool with_gradient, Scratch& scratch) const override;

    std::deque<RowSubset> subsets;
};

} // namespace credence::families
