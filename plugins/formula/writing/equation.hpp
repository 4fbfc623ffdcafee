#pragma once

#include "regression.hpp"
#include "writing/predictor.hpp"

namespace credence::formula {

/// Writes the likelihood of one outcome, with all its predictors. Every method throws InputError.
class Equation {
public:
    static void want(const Regression& regression, Data& data);
    /// It names the outcome, so all are made before any is written. The arguments outlive it.
    Equation(const Regression& regression, Data& data, Sheet& sheet);

    void write();

private:
    void name_outcome();
    /// One for each label but the first, or just one.
    [[nodiscard]] std::vector<std::string> label_prefixes() const;
    void add_parameter(const Family::Parameter& parameter, const PredictorWriter& predictor);
    void add_vector(const Family::Parameter& parameter, const PredictorWriter& predictor);
    void add_linear(std::span<const PredictorWriter> predictors);
    void add_errors();
    [[nodiscard]] std::string as_observed(std::string call) const;

    const Regression& regression_;
    const Family& family_;
    const Observation& observation_;
    Data& data_;
    Sheet& sheet_;
    Outcome outcome_;
    /// On the left of the likelihood.
    std::string name_;
    /// What stands in braces in the family's call and priors.
    std::map<std::string, std::string> meanings_;
    /// Those of them that default priors may use.
    std::map<std::string, std::string> facts_;
};

} // namespace credence::formula
