#pragma once

#include "model/compile/inversion.hpp"

namespace credence {

/// Finds the summaries of the rows in a `let` that is asked about, such as `sum(p * weight) / sum(weight)`:
/// the parts that no equation uses, that are one number, and that reduce a parameter or an outcome. Their
/// reductions, and those of the `let`s that feed them, are computed anew for other rows. All others stay as
/// they were fitted. Every method throws InputError.
class Summaries {
public:
    Summaries(Definitions& fitted, std::span<const Inversion> inversions);

    /// What follows is about this name, until the next is asked about.
    void ask(const std::string& name);
    /// Whether this part of a definition's body is such a reduction.
    [[nodiscard]] bool computes_anew(const Syntax& syntax) const { return anew_.contains(&syntax); }
    [[nodiscard]] bool computes_any_anew() const { return !anew_.empty(); }
    /// Whether it is a `let` of numbers that no equation uses, so that its value may depend on what is asked.
    [[nodiscard]] bool is_free(const std::string& name) const;
    /// Whether an equation computes with the name or the index that stands there, other than to end a range.
    [[nodiscard]] bool is_in_equation(const Position& position) const {
        return in_equations_.contains({position.source.get(), position.offset});
    }
    [[nodiscard]] bool reads_data(const Syntax& syntax) const;
    /// For all that was asked about: each reduction that stays as fitted though it may not be meant to.
    [[nodiscard]] const std::set<std::string>& warnings() const { return warnings_; }

private:
    [[nodiscard]] std::optional<Compiled> reduction(const Syntax& syntax) const;
    [[nodiscard]] bool reads(const Syntax& syntax, const std::set<std::string>& names) const;
    [[nodiscard]] bool is_number(const Syntax& syntax) const;
    [[nodiscard]] bool is_summary(const Syntax& syntax, bool is_named) const;
    void search(const Syntax& syntax, const std::string& let);
    void renew(const Syntax& syntax, const std::string& feeder);

    const Graph& graph_;
    Definitions& fitted_;
    std::set<std::string> used_;
    std::set<std::pair<const Source*, std::size_t>> in_equations_;
    /// The outcomes, and the columns that change with them.
    std::set<std::string> drawn_;
    /// The columns that an equation centres or scales.
    std::set<std::string> scaled_;
    bool asks_for_curve_ = false;
    bool asks_for_data_ = false;
    std::set<std::string> searched_;
    std::set<std::string> renewed_;
    std::set<const Syntax*> anew_;
    std::set<std::string> warnings_;
};

} // namespace credence
