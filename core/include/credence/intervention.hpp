#pragma once

#include <credence/response.hpp>

namespace credence {

/// A model's fitted rows, with some of their variables set from outside.
struct Intervention {
    /// An outcome, parameter or `let` that the intervention moves.
    struct Moved {
        /// Its right side, as fitted and under the intervention. A process's prior stays as fitted in both.
        std::shared_ptr<const Response> fitted;
        std::shared_ptr<const Response> changed;
        /// Where `changed` of the later ones finds its numbers among the values. For a parameter, that is
        /// its usual place.
        std::size_t first_value = 0;
    };

    /// What carries it to the outcome, causes first.
    std::vector<Moved> mediators{};
    Moved outcome{};
    /// False if nothing carries it there.
    bool reaches_outcome = false;
    /// How many values the `changed` responses take: the parameters', and then those of the other mediators.
    std::size_t value_count = 0;
    /// The names that those equations use, and that stay as they were fitted.
    std::vector<std::string> held{};
    std::vector<std::string> warnings{};
};

/// Each setting names a variable of the data or a `let`, and gives a label or an expression of numbers and
/// data. `outcome` names an outcome or a `let`. Levels and reductions stay as they were fitted.
/// Throws InputError.
CREDENCE_API Intervention intervene(const Model& model, std::span<const Config::Entry> settings,
                                    const Config& outcome);

} // namespace credence
