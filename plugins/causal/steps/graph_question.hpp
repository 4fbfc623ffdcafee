#pragma once

#include "graph/question.hpp"

namespace credence::causal {

/// A step that asks about some variables of an earlier graph.
class GraphQuestion : public Step {
public:
    /// `parts` are the options that name the variables, as for `require_distinct`.
    GraphQuestion(const StepSetup& setup, const std::vector<std::string>& parts) : options_(setup.options()) {
        require_distinct(options_, parts);
    }

    [[nodiscard]] std::vector<Need> needs() const override { return {graph_need()}; }

protected:
    [[nodiscard]] const Options& options() const { return options_; }

private:
    Options options_;
};

} // namespace credence::causal
