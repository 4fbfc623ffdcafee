#pragma once

#include "design/data.hpp"

namespace credence::formula {

/// An outcome, at the rows that observe it.
struct Outcome {
    static void want(const Observation& observation, Data& data);
    /// Throws InputError.
    Outcome(const Observation& observation, RegressionDeclaration::Outcome kind, Data& data);

    /// One column of a predictor at those rows. Throws InputError if it runs along others.
    [[nodiscard]] std::vector<double> observed(const Values& values, const Predictor& predictor,
                                               std::size_t column = 0) const;

    std::size_t row_count = 0;
    std::vector<std::size_t> rows;
    /// Text counts from 0.
    std::vector<double> numbers;
    std::vector<double> trials;
    std::vector<double> weights;
    /// Those of the numbers that are not censored on the right.
    std::vector<double> events;
    bool is_text = false;
    /// Of text, or of any outcome whose family takes labels.
    std::vector<std::string> labels;
};

} // namespace credence::formula
