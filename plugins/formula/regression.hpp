#pragma once

#include "family/family.hpp"

namespace credence::formula {

/// One outcome, with all its formulas.
struct Regression {
    Formula formula;
    Family family;
    /// Of its names in the results. The first outcome has none.
    std::string prefix;
    /// By the name of a parameter of the family.
    std::map<std::string, Formula> parts{};
};

/// Throws InputError.
std::vector<Regression> read_regressions(const FrontEndSetup& setup);

} // namespace credence::formula
