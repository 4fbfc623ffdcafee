#pragma once

// Steps on a model whose parameters are known.

#include "support/made_draws.hpp"
#include "support/pipelines.hpp"

#include <cmath>

namespace credence::testing {

inline constexpr std::size_t draw_count = 4000;
/// Five Monte Carlo errors of a mean of unit variance.
inline const double noise = 5 / std::sqrt(draw_count);

/// Runs `step` on draws that all equal `values`, so that predictions have closed forms.
inline Results at_values(const std::string& model, const std::vector<double>& values, const std::string& step,
                         std::size_t draws = draw_count) {
    const auto compiled = compile(model);
    const std::vector<Quantity> quantities(compiled->quantities().begin(), compiled->quantities().end());
    return run(model + "\nsteps:\n  - made\n  - " + step,
               with_made_draws(quantities, 1, draws,
                               [&](std::size_t, std::size_t, std::size_t column) {
                                   return column < compiled->value_count() ? values.at(column) : 0;
                               }))
        .steps.back()
        .results;
}

inline std::string model_of(const std::string& data, const std::string& priors, const std::string& likelihood,
                            const std::string& let = "") {
    return "data: " + data + "\nmodel:\n  priors: {" + priors + "}\n  let: {" + let + "}\n  likelihood: {" +
           likelihood + "}";
}

inline double cell(const Results& results, std::size_t row, const std::string& column,
                   const std::string& table = "y") {
    return results.table(table).at(row, column).number();
}

inline std::string warnings_of(const Results& results) {
    std::string text;
    for (const std::string& warning : results.warnings) {
        text += warning + "\n";
    }
    return text;
}

} // namespace credence::testing
