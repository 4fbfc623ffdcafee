#pragma once

#include "model/compiled_model.hpp"

#include <credence/recovery.hpp>

namespace credence {

/// Values for kept quantities, or their elements, which are then solved for the parameters. Throws
/// InputError.
class KeptValues {
public:
    explicit KeptValues(const CompiledModel& model) : model_(model) {}

    /// `number` counts among all the model's quantities.
    void add(std::size_t number, std::size_t first_element, std::span<const double> values,
             const Position& position);
    /// Fills in elements of `values` that are NaN.
    void solve(std::span<double> values);
    /// In place of `solve`, where all values were given as 0.
    std::vector<Recovery> recoveries();

private:
    /// value = the sum of the factors times those columns.
    struct Linear {
        std::string name;
        Position position;
        double value;
        std::map<std::size_t, double> factors;
        /// The kept element's own.
        std::size_t column;
    };

    /// False if it has several unknowns.
    static bool settle(const Linear& linear, std::span<double> values);
    void complete_matrices(std::span<double> values) const;

    const CompiledModel& model_;
    std::vector<Linear> pending_;
};

} // namespace credence
