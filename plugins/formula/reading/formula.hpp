#pragma once

#include "reading/terms.hpp"

#include <credence/error.hpp>

#include <optional>
#include <set>

namespace credence::formula {

/// A column, or a call on columns.
struct Predictor {
    /// As typed.
    std::string name;
    /// In the language of models.
    std::string expression;
    Position position;
    /// Written as `factor(...)`, which `expression` leaves out.
    bool as_factor = false;
    /// Of a factor, if the formula chooses it.
    std::optional<std::string> baseline{};
    /// The names that it reads, also by way of a `let`.
    std::set<std::string> reads{};
};

struct Sum {
    bool intercept = true;
    /// Main effects first, then pairs, and so on.
    std::vector<Term> terms{};
};

/// `(effects | by)`, or with `||` if they are not correlated.
struct Grouped {
    Sum effects;
    Term by;
    bool correlated;
    Position position;
};

/// A term that is a whole function, such as `s(x, by=g)`.
struct Curve {
    enum class Kind { smooth, process, monotonic, autoregression, walk, map };

    Kind kind;
    /// Without its options.
    std::string name;
    Position position;
    /// Predictors.
    Term inputs{};
    std::optional<std::size_t> by{};
    std::optional<std::size_t> size{};
    /// Of a map: the two columns of neighbours.
    std::string neighbours{};
};

/// The left side of an outcome's formula.
struct Observation {
    Predictor value{};
    std::optional<Predictor> trials{};
    std::optional<Predictor> weights{};
    std::optional<Predictor> errors{};
    /// Whether the noise has an sd of its own beside those errors.
    bool more_noise = false;
    /// Tests.
    std::optional<Predictor> right{};
    std::optional<Predictor> left{};
    std::optional<Predictor> until{};
    std::optional<Predictor> lower{};
    std::optional<Predictor> upper{};
};

struct Formula {
    Observation outcome{};
    /// Of the outcome's table, if it has one.
    std::string key{};
    std::vector<Predictor> predictors{};
    Sum fixed{};
    std::vector<Grouped> groups{};
    std::vector<Curve> curves{};
    std::vector<Predictor> offsets{};
};

} // namespace credence::formula
