#pragma once

// What the units of a written call say about its parameters.

#include "reading/scanner.hpp"

#include <credence/front_end.hpp>

namespace credence::formula {

/// Where a name stands in a call of a distribution.
struct Usage {
    Token name;
    /// How large it must be for the call to match the data, roughly.
    double size = 1;
    /// Set if it is a whole argument, or is all that stands in that argument's `link`.
    const DistributionDeclaration* distribution = nullptr;
    const Argument* argument = nullptr;
    std::string link{};
};

struct Sizing {
    const FrontEndSetup& setup;
    /// The root mean square of the outcome.
    double outcome;
    std::function<bool(const std::string&)> is_free;
    /// The same of an expression of the data, if it has one.
    std::function<std::optional<double>(std::span<const Token>)> size_of_data;
};

/// The first usage of each free name. In `top * x / (half + x)`, top is like the outcome and half like x.
/// Throws InputError.
std::vector<Usage> find_usages(std::span<const Token> call, const Sizing& sizing);

} // namespace credence::formula
