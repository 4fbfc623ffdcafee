#pragma once

#include "base/data/columns.hpp"
#include "model/syntax/model_text.hpp"

namespace credence {

/// All that a model is compiled from.
struct ModelSource {
    Config config{};
    DataSources data{};
    std::shared_ptr<const Registry> registry{};
    /// `file("x")` is relative to it.
    std::filesystem::path folder{};
    bool rewrites = true;
    /// They hide the files of their names.
    std::vector<MemoryTable> tables{};
    /// As in Settings.
    std::string plugins_version{};
    Outcomes outcomes{};
    /// Those of them that come as level numbers, from 1.
    std::set<std::string> labelled{};
    /// The rows that were left out when those outcomes were made.
    DroppedRows dropped{};
    /// The outcomes whose gaps were then parameters.
    std::set<std::string> imputed{};
    /// If a front end wrote `config`: the model as the user wrote it, and the front end's warnings.
    Config unexpanded{};
    std::vector<std::string> warnings{};
    /// By outcome: the rows that its likelihood takes as missing.
    std::map<std::string, std::vector<std::size_t>> held_out{};
    /// The parameters whose priors a front end chose.
    std::vector<std::string> default_priors{};
    /// As in ExpandedModel.
    std::map<std::string, std::string> shown_names{};
    std::map<std::string, std::string> outcome_names{};
    std::map<std::string, std::string> linear_predictors{};
    /// `config`, once it is parsed.
    ModelText text{};
};

} // namespace credence
