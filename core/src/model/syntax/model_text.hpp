#pragma once

#include "model/syntax/desugar.hpp"
#include "model/syntax/series_text.hpp"

#include <functional>

namespace credence {

/// One entry of `priors`, `let`, `likelihood` or `potentials`.
struct Line {
    /// The key, without its backticks or its dimensions.
    std::string name;
    Position position;
    std::vector<Syntax> dimensions;
    Syntax body;
    /// Of the whole right side.
    Position body_position;
    /// Of a likelihood with subscripts, until `settle_outcomes`: the elements that it observes, and a name
    /// for them.
    std::optional<Syntax> part{};
    std::string part_name{};
};

/// A model, parsed once. Every scope and pass reads these lines, and none reads the config.
struct ModelText {
    std::vector<Line> priors{};
    std::vector<Line> lets{};
    std::vector<Line> likelihoods{};
    std::vector<Line> potentials{};
    Config keep{};
    UserFunctions functions{};
    SeriesText series{};
    /// Whether some line has a call that reads earlier rows.
    bool reads_history = false;

    /// Any other expression, such as a step's option, which may use the functions. Throws InputError.
    [[nodiscard]] Syntax expression(const Config& value) const;
    /// The names that its lines use and none defines, so that the data must.
    [[nodiscard]] std::set<std::string> undefined_names() const;
    void rename(const std::string& from, const std::string& to);
};

/// The keys of a model.
const std::vector<std::string>& model_sections();

/// What a model's text alone does not tell.
struct Vocabulary {
    std::function<bool(const std::string&)> is_distribution;
    std::function<bool(const std::string&)> is_data;
    std::function<bool(const std::string&)> is_function;
    /// Of a distribution: the argument that the host fills with the previous state, or nothing.
    std::function<std::string(const Syntax& call)> previous_argument;
};

/// Throws InputError.
ModelText parse_model(const Config& model, const Vocabulary& vocabulary);

/// Whether a key that may be any text, as a potential's may, is a name with indices.
bool names_an_index(const Config& key);

/// A name as a key or an option gives it, without its backticks.
std::string plain_name(const Config& key);

} // namespace credence
