#pragma once

#include <credence/model.hpp>

#include <set>

namespace credence {

/// How one column of a model's quantities follows from others.
struct Recovery {
    std::size_t column = 0;
    double offset = 0;
    /// Columns, each with its factor.
    std::vector<std::pair<std::size_t, double>> terms{};

    void apply(std::span<double> row) const {
        row[column] = offset;
        for (const auto& [source, factor] : terms) {
            row[column] += factor * row[source];
        }
    }
};

/// For each element of the parameters that follows from those of the `known` kept quantities that are linear
/// in them. They are to be applied in this order.
CREDENCE_API std::vector<Recovery> recover_parameters(const Model& model, const std::set<std::string>& known);

} // namespace credence
