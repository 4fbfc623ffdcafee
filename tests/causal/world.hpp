#pragma once

#include "support/pipelines.hpp"

#include <credence/random.hpp>

#include <map>

namespace credence::testing {

using Numbers = std::vector<std::size_t>;
/// Some variables, each with a state.
using Setting = std::map<std::size_t, std::size_t>;

/// A small random network that answers by brute force. Variable 3 is named v3, and its states s0, s1, ...
struct World {
    struct Recipe {
        std::size_t observed = 5;
        /// These come last. Each has two or three children, and perhaps a parent.
        std::size_t latent = 0;
        double density = 0.4;
        std::size_t most_states = 2;
        /// The chance that a cell is 0.
        double zeros = 0;
    };

    World(Random& random, const Recipe& recipe);

    [[nodiscard]] std::size_t size() const { return sizes.size(); }
    [[nodiscard]] bool has_edge(std::size_t from, std::size_t to) const;
    /// With the variables themselves.
    [[nodiscard]] Numbers ancestors(Numbers variables) const;
    /// d-separation, by the moral graph of the ancestors.
    [[nodiscard]] bool separates(std::size_t first, std::size_t second, const Numbers& given) const;
    /// Every combination of states of these variables, the last changing fastest.
    [[nodiscard]] std::vector<Setting> settings(const Numbers& variables) const;
    /// The probability of a state of every variable, if those in `set` were forced.
    [[nodiscard]] double weight(const Setting& all, const Setting& set = {}) const;
    /// P(event | do(set)), by summing over everything.
    [[nodiscard]] double probability(const Setting& event, const Setting& set = {}) const;

    /// Lines of a pipeline's `steps`.
    [[nodiscard]] std::string dag_step() const;
    [[nodiscard]] std::string network_step() const;
    /// CSV with every combination of the observed variables, and a column of its expected count.
    [[nodiscard]] std::string exact_table(const std::string& column, double cases) const;
    /// That as a `data` entry, with the column `n`.
    [[nodiscard]] std::string exact_data(double cases) const;

    std::size_t observed;
    Numbers sizes;
    std::vector<Numbers> parents;
    std::vector<std::vector<double>> tables;
};

std::string variable_name(std::size_t variable);
/// "[v0, v2]" and "{v0: s1}".
std::string yaml(const Numbers& variables);
std::string yaml(const Setting& setting);
Numbers first_numbers(std::size_t count);
Numbers shuffled(std::size_t count, Random& random);
/// Those whose place is a set bit.
Numbers subset(const Numbers& all, std::size_t bits);
Setting merged(Setting first, const Setting& second);

/// A run in which steps may fail.
RunReport attempt(const std::string& pipeline);
/// The error of the pipeline or of its first step that fails, or "accepted".
std::string failure(const std::string& pipeline);
/// All of a step's warnings.
std::string warnings_of(const StepReport& step);
bool truth(const Value& value);

} // namespace credence::testing
