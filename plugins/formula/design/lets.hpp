#pragma once

#include "reading/names.hpp"

#include <algorithm>

namespace credence::formula {

/// The names that a model defines.
struct Lets {
    /// Gives its name, which is that of any earlier one with this expression.
    std::string add(const std::string& wish, const std::string& expression) {
        const auto known = std::ranges::find(lines, expression, &Line::second);
        return known != lines.end() ? spelled(known->first)
                                    : lines.emplace_back(namer.fresh(wish), expression).first;
    }

    /// The outcome that has this expression, or else the expression.
    [[nodiscard]] std::string or_outcome(const std::string& expression) const {
        const auto found = outcomes.find(without_spaces(unwrapped(expression)));
        return found != outcomes.end() ? found->second : expression;
    }

    using Line = std::pair<std::string, std::string>;

    Namer namer;
    std::vector<Line> lines{};
    /// By expression, without spaces.
    std::map<std::string, std::string> outcomes{};
    /// The columns that outcomes are made of. They change when outcomes are drawn.
    std::set<std::string> modelled{};
};

} // namespace credence::formula
