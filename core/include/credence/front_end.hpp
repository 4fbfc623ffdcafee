#pragma once

#include <credence/distribution.hpp>
#include <credence/options.hpp>
#include <credence/regression.hpp>
#include <credence/shape.hpp>

#include <functional>

namespace credence {

/// What a front end may look at. Valid while its `make` runs.
class CREDENCE_API FrontEndSetup {
public:
    struct Values {
        Shape shape;
        /// NaN is missing. For labels, each one's level, from 0.
        std::vector<double> numbers;
        std::shared_ptr<const Levels> levels;
        /// For truth values, whose numbers are 0 and 1: how those two are spelled.
        std::vector<std::string> truths{};
        /// Set if the data source lists the levels in their order.
        std::shared_ptr<const Levels> order{};
    };

    virtual ~FrontEndSetup();

    [[nodiscard]] virtual const Options& options() const = 0;
    /// Of the data's variables, in the order of the sources. Below, the names under the option `let` serve
    /// too, and so do the options `functions` and `series`.
    [[nodiscard]] virtual std::vector<std::string> names() const = 0;
    /// Of one of those. Throws InputError if it can't be used.
    [[nodiscard]] virtual Shape shape(const std::string& name) const = 0;
    /// Evaluates expressions of the data, the outcomes first, as a model would see them: a row that lacks a
    /// predictor is dropped if its source says so, and is otherwise an InputError. A predictor is NaN where
    /// it lacks a lag, and where its gap is that of one of the outcomes.
    [[nodiscard]] virtual std::vector<Values> evaluate(std::span<const Config> outcomes,
                                                       std::span<const Config> predictors) const = 0;
    /// Of the levels of some labels, as in Call::times. Throws InputError.
    [[nodiscard]] virtual std::vector<double> times(const Config& labels) const = 0;
    [[nodiscard]] virtual std::vector<std::string> regression_names() const = 0;
    /// Null if none has that name or synonym.
    [[nodiscard]] virtual const RegressionDeclaration* regression(const std::string& name) const = 0;
    /// Null if no distribution has that name.
    [[nodiscard]] virtual const DistributionDeclaration* distribution(const std::string& name) const = 0;
};

struct ExpandedModel {
    /// With the sections of an ordinary model. An error in a part that has no position is shown at the value
    /// of the front end's key.
    Config model;
    std::vector<std::string> warnings{};
    /// The parameters whose priors the front end chose: see Term::by_default.
    std::vector<std::string> default_priors{};
    /// What messages and tables call each parameter whose name is hidden.
    std::map<std::string, std::string> shown_names{};
    /// Other names under which steps may ask for an outcome, each with the outcome's own.
    std::map<std::string, std::string> outcome_names{};
    /// By outcome: the `let` that holds its linear predictor.
    std::map<std::string, std::string> linear_predictors{};
};

/// Another way to write a model.
struct FrontEndDeclaration {
    /// The key that marks such a model.
    std::string name;
    std::string help{};
    /// All the model's keys, that one among them.
    std::vector<Option> options{};
    /// Throws InputError.
    std::function<ExpandedModel(const FrontEndSetup&)> make{};
};

} // namespace credence
