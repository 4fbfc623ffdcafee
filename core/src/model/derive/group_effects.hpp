#pragma once

#include "model/compile/definitions.hpp"

namespace credence {

/// A parameter with an element for each group, whose distribution has parameters of its own.
struct GroupEffect {
    std::string name;
    /// The columns that label its elements, and those by which rows pick them.
    std::set<std::string> labels{};
    std::set<std::string> pickers{};
    /// Whether all groups have one distribution.
    bool exchangeable = false;
    bool normal = false;

    /// Whether those columns tell a row's group.
    [[nodiscard]] bool is_told_by(const std::set<std::string>& columns) const;
    [[nodiscard]] const std::set<std::string>& columns() const { return labels.empty() ? pickers : labels; }
};

/// Those that the outcomes and `let`s named depend on. `fitted` has compiled its priors and likelihoods.
std::vector<GroupEffect> group_effects(Definitions& fitted, std::span<const std::string> names);

/// Whether the column does nothing in them but pick effects that are exchangeable.
bool is_interchangeable(Definitions& fitted, std::span<const std::string> names, const std::string& column,
                        std::span<const GroupEffect> effects);

} // namespace credence
