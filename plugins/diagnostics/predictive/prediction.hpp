#pragma once

#include <credence/sdk/detail/outcomes/outcome_rows.hpp>
#include <credence/sdk/statistics/value_draws.hpp>

namespace credence::diagnostics {

/// The predictive distribution of one element of a response.
struct Prediction {
    double mean = 0;
    /// The variance of the mean over the parameters, and the mean of the variance.
    double epistemic = 0;
    double aleatoric = 0;
    double low = 0;
    double high = 0;
    /// The ends of the middle half, unless the variance is split.
    std::array<double, 2> quartiles{not_a_number, not_a_number};
    /// Of each label, for an outcome of labels.
    std::vector<double> probabilities{};
    /// Whether some draw's arguments were outside their ranges.
    bool undefined = false;
    /// Whether a centre has served for the mean, in its block of rows.
    bool centred = false;
};

struct PredictionTask {
    const Response& response;
    const ValueDraws& draws;
    /// False if the model has no parameters, or they are fixed at an estimate.
    bool uncertain;
    double mass;
    /// Tells apart the random streams of a step's responses.
    std::size_t number;
    /// What a function that the likelihood integrates out is to follow. Empty for draws from the prior.
    std::span<const double> observed;
    /// Whether some parameter is a whole function, which is costly to read and to extend to new rows.
    bool follows_process;
    /// If not, only the sum of the two variances holds, and noise is drawn once for each draw.
    bool splits_variance = true;
    /// If set, each row of the response is an equal mixture of a run of this one's.
    const Response* mixed = nullptr;
};

/// One for each element. Works through blocks of rows, in parallel and in bounded memory.
std::vector<Prediction> predict(const PredictionTask& task, StepContext& context);

/// Yields one joint draw of all the responses for each draw of the parameters.
void yield_predictive_draws(const Model& model, std::span<const PredictionTask> tasks,
                            std::span<const std::size_t> row_numbers, StepContext& context);

/// For a response that continues the series of `fitted`.
Figure fan_figure(const PredictionTask& task, const Response& fitted,
                  std::span<const Prediction> predictions);

/// `fitted` is the same response at the fitted rows.
Figure prediction_figure(const PredictionTask& task, const Response& fitted,
                         std::span<const Prediction> predictions, StepContext& context);

} // namespace credence::diagnostics
