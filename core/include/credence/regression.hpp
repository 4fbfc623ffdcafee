#pragma once

#include <credence/range.hpp>

#include <map>
#include <string>
#include <vector>

namespace credence {

/// A family as a regression names it: an abbreviation for a call of any distributions.
///
///     plugin.add(RegressionDeclaration{.name = "gamma", .call = "gamma({shape}, {shape} / {linked})",
///                                      .link = "log", .parameters = {{"shape", "lognormal(1, 2)"}}});
struct RegressionDeclaration {
    struct Parameter {
        enum class Role {
            plain,
            error_sd,   ///< of the noise that is added to the predictor. Known errors may take its place
            thresholds, ///< a vector that the predictor is subtracted from, in place of an intercept
            intercepts, ///< a vector that the predictor is added to, in place of an intercept
        };

        std::string name;
        /// The default. `{spread}` is the outcome's sd, and `{typical}` its mean on the link's scale.
        std::string prior;
        /// It chooses the link, if the parameter gets a formula.
        Range range = range::positive;
        Role role = Role::plain;
        /// Of a vector: an expression, which may use `{labels}` and `{knots}`.
        std::string size{};
    };

    enum class Outcome {
        numbers,
        logs,      ///< numbers, whose logs the predictor is about
        lifetimes, ///< numbers, whose rate the predictor is about
        binary,    ///< 0 and 1, or two labels
        ranks,     ///< labels with an order
        labels,    ///< each but the first has a predictor, and `{linear}` is a matrix with a column for each
    };

    /// One that ends in `_` goes before another family's name, and has that family's call as `{inner}`.
    std::string name;
    std::string help{};
    /// In braces: its parameters; `{linear}`, the predictor; `{linked}`, that through the inverse link;
    /// `{trials}`; `{labels}`, how many the outcome has; `{knots}`, a vector that rises from 0 through
    /// quantiles of the outcome to its greatest value.
    std::string call{};
    /// The default: identity, log, logit, probit or cloglog. A call with `{linked}` takes any of them.
    std::string link = "identity";
    std::vector<Parameter> parameters{};
    Outcome outcome = Outcome::numbers;
    /// By link: the call that serves in place of `call`.
    std::map<std::string, std::string> calls_by_link{};
    /// What other tools call it.
    std::vector<std::string> synonyms{};
};

} // namespace credence
