#pragma once

#include "family/link.hpp"
#include "reading/formula.hpp"

#include <credence/front_end.hpp>

namespace credence::formula {

using Role = RegressionDeclaration::Parameter::Role;
using OutcomeKind = RegressionDeclaration::Outcome;

/// A family as one outcome uses it.
struct Family {
    struct Parameter : RegressionDeclaration::Parameter {
        /// Of its predictor, if that does not follow from its range and role.
        std::optional<Scale> scale{};
    };

    std::string name;
    /// As in RegressionDeclaration.
    std::string call;
    const Link* link = &link_named("identity");
    OutcomeKind outcome = OutcomeKind::numbers;
    std::vector<Parameter> parameters{};
    /// Of the predictor, if that does not follow from the link.
    std::optional<Scale> scale{};
    /// The data that a written call reads.
    std::vector<Predictor> inputs{};
    Position position{};
    /// Set if the predictor may be about the inverse of the outcome, for all that is known.
    bool may_be_rate = false;

    [[nodiscard]] bool takes_trials() const { return call.find("{trials}") != std::string::npos; }
    /// The parameter that takes the place of an intercept, if any.
    [[nodiscard]] const Parameter* intercepts() const;
};

/// From a name, which may have prefixes, or from a call. `link` may be null. Throws InputError.
Family family_of(const Config& text, const Config* link, const Formula& formula, const FrontEndSetup& setup);

/// A distribution whose first free argument of any sign, or else its first, is the predictor. Throws
/// InputError.
Family family_of_distribution(const DistributionDeclaration& distribution);
/// A call that has `linear` in it. Throws InputError.
Family written_family(const Config& text, const Formula& formula, const FrontEndSetup& setup);

} // namespace credence::formula
