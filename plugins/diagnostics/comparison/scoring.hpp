#pragma once

// What the steps that score a fit row by row have in common.

#include "score.hpp"

#include <credence/response.hpp>
#include <credence/sdk/statistics/value_draws.hpp>
#include <credence/step.hpp>

namespace credence::diagnostics {

/// Finds each row's log likelihoods: in the draws, if another tool left them there, or else from the model.
class Scorer {
public:
    /// Takes one row's log likelihoods at all draws, which are finite. Several threads call it at once.
    using Rule = std::function<Score::Row(std::span<const double>)>;

    /// Whether rows that share a discrete parameter are scored together.
    enum class Units { whole, single_rows };

    static Option option();
    /// Throws InputError.
    explicit Scorer(const StepSetup& setup, Units units = Units::whole);

    [[nodiscard]] std::shared_ptr<const Score> score(const Draws& draws, const Rule& rule,
                                                     StepContext& context) const;
    /// From the model alone.
    [[nodiscard]] Score score(const ValueDraws& draws, const Rule& rule, StepContext& context) const;
    /// Those of the model that it scores, sorted by name.
    [[nodiscard]] std::span<const std::shared_ptr<const Response>> outcomes() const { return scored_.each; }
    /// Whether its score of those draws has a row for each observed one of `outcomes`.
    [[nodiscard]] bool scores_model_rows(const Draws& draws) const {
        return model_ != nullptr && stored_in(draws).empty() && scored_.notes.empty();
    }

private:
    /// Adds what the model knows of the rows.
    void describe(Score& score) const;
    [[nodiscard]] std::vector<const Quantity*> stored_in(const Draws& draws) const;

    const Model* model_;
    Config names_;
    std::vector<std::shared_ptr<const Response>> outcomes_;
    /// The same, with their discrete parameters summed out.
    Responses scored_;
};

/// The mean effective size of the parameters, over the number of draws. Warns if the chains are worth little.
double relative_efficiency(const Draws& draws, Results& results);

/// The log of the mean of the likelihoods.
double log_mean_likelihood(std::span<const double> log_likelihoods);

/// Sets `elpd`, `se` and `p_eff`, and adds the table `pointwise`.
void report_score(const Score& score, bool with_pareto_k, Results& results);

/// "2 of 21 rows (y row 21: 0.93, y row 4: 0.71)": the unreliable ones, those with the greatest `field`
/// first.
std::string describe_unreliable(const Score& score, double Score::Row::*field);

} // namespace credence::diagnostics
