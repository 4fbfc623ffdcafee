#pragma once

#include "prediction.hpp"

namespace credence::diagnostics {

/// A step that predicts some responses from the draws, from an estimate, or with no parameters at all.
class PredictiveStep : public Step {
public:
    [[nodiscard]] std::vector<Need> needs() const final;
    void run(StepContext& context) final;

protected:
    /// It reads the options `prob` and `of`.
    explicit PredictiveStep(const StepSetup& setup);

    /// Throws InputError if they can't be predicted.
    void take(Responses responses, std::string_view step);
    /// Adds the tables and figures of one response.
    virtual void report(const PredictionTask& task, std::span<const Prediction> predictions,
                        StepContext& context) = 0;
    /// Comes after all are reported.
    virtual void finish(std::span<const PredictionTask> /*tasks*/, StepContext& /*context*/) {}
    [[nodiscard]] const Responses& responses() const { return responses_; }
    /// The response of that number, at the fitted rows.
    const Response& fitted(std::size_t number);

    const Model& model_;
    Config names_;
    bool splits_variance_ = true;
    /// See PredictionTask::mixed.
    std::vector<std::shared_ptr<const Response>> mixed_;

private:
    double mass_;
    Responses responses_;
    Responses fitted_;
};

inline bool lacks_lag(const Response& response, std::size_t row) {
    return std::ranges::binary_search(response.conditioned, row);
}

/// The axes that tell a row's lines of a table apart, or name them.
Shape labelling_axes(const Response& response);
std::string element_label(const Shape& labelling, std::size_t element);

/// Whether figures are wanted, and each row has one number to show.
bool has_figure(const Response& response, const Results& results);

} // namespace credence::diagnostics
