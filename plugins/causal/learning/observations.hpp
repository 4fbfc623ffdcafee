#pragma once

#include "learning/cases.hpp"

namespace credence::causal {

/// The data of a step that learns or tests: the rows of an earlier `sample_network`, or else the pipeline's.
class Observations {
public:
    static Option counts_option();
    static Option continuous_option();

    /// Throws InputError. `measures` says that the step takes continuous columns, and has that option.
    Observations(const StepSetup& setup, bool measures);

    /// The pipeline's data, or null if the rows are yet to be sampled.
    [[nodiscard]] LabelledData* given() const { return is_sampled_ ? nullptr : own_.get(); }
    /// The column that the step names, or else that from which the graph was learnt. Empty if there is none.
    [[nodiscard]] std::string counts_name(const Dag& graph = {}) const;
    /// With the step's own.
    [[nodiscard]] std::vector<Need> needs(std::vector<Need> others) const;
    /// Valid while the context is. One thread calls it at a time.
    [[nodiscard]] LabelledData& table(const StepContext& context) const;
    /// Adds the counts and the kinds of variable to the request. Throws InputError.
    [[nodiscard]] Cases read(const Dag& graph, Cases::Request request, const StepContext& context,
                             Results& results) const;
    /// Marks as latent what the data lacks, unless it is `required`, and gives a warning that says so.
    [[nodiscard]] std::string hide_absent(Dag& dag, const Nodes& required, const StepContext& context) const;

private:
    Options options_;
    bool measures_;
    bool is_sampled_;
    std::unique_ptr<LabelledData> own_;
    mutable std::unique_ptr<LabelledData> sampled_;
    std::vector<double> counts_;
};

/// The states of the graph's variables if it is a network, and otherwise none for each.
std::vector<Names> known_states(const Dag& graph);

} // namespace credence::causal
