#pragma once

#include "world.hpp"

namespace credence::testing {

/// A small random network of binary variables v0, v1, ... and then continuous ones, which answers from the
/// joint normal distribution under each setting of the former.
struct MixedWorld {
    /// A measurement of a continuous variable, which is exact if its sd is 0.
    struct Reading {
        std::size_t variable;
        double value;
        double sd = 0;
    };
    struct Answer {
        double evidence = 0;
        /// Of each variable. A binary one counts as 0 or 1.
        std::vector<double> means;
        std::vector<double> variances;
    };

    MixedWorld(Random& random, std::size_t binary, std::size_t continuous, double density = 0.5);

    [[nodiscard]] std::size_t size() const { return parents.size(); }
    /// A line of a pipeline's `steps`.
    [[nodiscard]] std::string network_step() const;
    [[nodiscard]] Answer answer(const Setting& given, const std::vector<Reading>& readings,
                                const std::vector<Reading>& set) const;
    /// As [row][variable].
    [[nodiscard]] std::vector<std::vector<double>> draw(std::size_t rows, Random& random) const;

    World discrete;
    std::vector<Numbers> parents;
    /// For a continuous variable, and each setting of its binary parents: a coefficient for every variable,
    /// the intercept and the sd.
    std::vector<std::map<Setting, std::vector<double>>> equations;

private:
    [[nodiscard]] const std::vector<double>& equation(std::size_t variable, const Setting& all) const;
};

/// A `data` entry whose columns are v0, v1, ...
std::string data_of(const std::vector<std::vector<double>>& rows);
/// The number of a variable that a result names.
std::size_t number_of(const Value& name);

} // namespace credence::testing
