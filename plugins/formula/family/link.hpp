#pragma once

#include "reading/names.hpp"

#include <credence/error.hpp>
#include <credence/range.hpp>

namespace credence::formula {

struct Link {
    std::string name;
    /// Of `{linear}`.
    std::string inverse;
    double (*apply)(double);
    /// How large an effect is on its scale, beside one on the logit's.
    double unit = 1;

    [[nodiscard]] bool is_identity() const { return name == "identity"; }
    [[nodiscard]] std::string undone(const std::string& linear) const {
        return filled(inverse, {{"linear", linear}});
    }
};

/// Throws InputError.
const Link& link_named(const std::string& name, const Position& position = {});
/// The one that a parameter's range suggests.
const Link& link_for(const Range& range);

/// Where a linear predictor lies, and how far it may stray.
struct Scale {
    double typical = 0;
    double unit = 1;
    /// Set if it has no units, as under a logit or log link.
    bool linked = true;
    /// The sd of its intercept's prior.
    double reach = 5;
};

/// A default prior's scale, over the largest value that the data's scale makes likely.
inline constexpr double breadth = 2.5;

inline Scale scale_in_units(double typical, double unit) {
    return {typical, unit, false, breadth * unit};
}

} // namespace credence::formula
