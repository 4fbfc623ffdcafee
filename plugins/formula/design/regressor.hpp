#pragma once

#include <credence/error.hpp>

#include <cstdint>
#include <optional>
#include <vector>

namespace credence::formula {

/// The columns of a factor with many levels, or of a product of factors. Each row is in at most one.
struct Cells {
    static constexpr std::uint32_t none = UINT32_MAX;

    std::vector<std::uint32_t> of_row;
    std::size_t count;
    /// `let`s: each row's label, and the labels that have a coefficient.
    std::string index;
    std::string dimension;
    bool has_baseline;
    /// In the results: the name of the whole vector if it has one, or else each coefficient's with its label.
    std::string whole_name{};
    std::vector<std::pair<std::string, std::string>> names{};
};

/// One column of a design matrix; or, with `cells`, its product with each of those.
struct Regressor {
    /// Of its coefficient, and of its term: `x:colour[red]` and `x:colour`.
    std::string name{};
    std::string term{};
    /// Empty for 1.
    std::string expression{};
    Position position{};
    /// At the rows that have an outcome.
    std::vector<double> values{};
    /// If a level of its term, or a combination of levels, has no outcome: "the level 'ash' of 'wood'".
    std::string empty_cell{};
    std::optional<Cells> cells{};
    /// If it has gaps or is drawn anew with an outcome, so that its mean is written as a number: that number.
    std::optional<std::string> centre{};
    /// Set if it is left out where the others span it.
    bool optional = false;

    [[nodiscard]] bool is_intercept() const { return expression.empty() && !cells; }
};

Regressor times(Regressor left, const Regressor& right);
/// Fills gaps with the mean of the rest, and sets `centre`.
void settle_centre(Regressor& regressor);

} // namespace credence::formula
