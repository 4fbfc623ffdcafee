#pragma once

#include <credence/response.hpp>
#include <credence/sdk/detail/outcomes/pacing.hpp>
#include <credence/step.hpp>

namespace credence {

/// Some rows of a response: their means, variances and draws at given parameters. One thread uses it.
class OutcomeRows {
public:
    /// With `conditional`, the missing elements of a row follow those that were observed.
    OutcomeRows(const Response& response, std::size_t first_row, std::size_t row_count, bool conditional,
                Progress* progress = nullptr);

    /// Makes a function that the likelihood integrates out follow these outcomes, and not its prior.
    void follow(std::span<const double> observed);

    /// Numbers in these rows.
    [[nodiscard]] std::size_t size() const { return size_; }
    void set(std::span<const double> values, Random& groups, Random& noise);
    /// In place of `set`: operands of the same rows from elsewhere, which outlive their use.
    void use(Operands operands) {
        operands_ = operands;
        chances_.clear();
    }
    /// Labels come as their numbers from 1.
    void draw(Random& random, std::span<double> out);
    /// Replaces each observed outcome that is incomplete by a draw of its true value.
    void complete(Random& random, std::span<double> observed);
    /// Of the outcome as it is reported. If the distribution has no moments, one draw stands for the mean,
    /// with no variance.
    void moments(Random& random, std::span<double> mean, std::span<double> variance);
    [[nodiscard]] bool has_moments() const;
    /// Whether a centre has had to serve for some mean.
    [[nodiscard]] bool centred() const { return centred_; }
    /// Of the label with that place, from 0, in each row.
    void probabilities(std::size_t level, std::span<double> out);

    /// Null for a `let`.
    [[nodiscard]] const Distribution* distribution() const { return evaluator_->distribution(); }
    [[nodiscard]] Operands operands() const { return operands_; }

private:
    void moments_of_labels(std::span<double> mean, std::span<double> variance);
    /// Calls `work(operands, first, count)` for a few elements at a time.
    template <class Work> void in_slices(Work work);

    const Response& response_;
    Progress* progress_;
    RowSlices slices_;
    std::unique_ptr<RowEvaluator> evaluator_;
    std::size_t size_;
    /// What is conditioned on, if anything is.
    std::vector<double> given_;
    std::span<const double> followed_;
    Operands operands_;
    /// Of each label in turn, at those operands; empty until they are asked for.
    std::vector<double> chances_;
    bool centred_ = false;
    Scratch scratch_;
};

/// Numbers in one row.
std::size_t width_of(const Response& response);
/// Whether a row has both observed and missing elements.
bool is_partial(const Response& response, std::size_t row);
bool is_discrete(const Response& response);

/// Throws InputError unless the response is a `let` or its distribution can draw.
void require_predictable(const Response& response, std::string_view step);

/// The observed elements of an outcome of numbers, or of one column of an outcome of vectors. Labels come as
/// their numbers from 1.
struct Series {
    std::string name;
    std::vector<std::size_t> elements{};
    std::vector<double> observed{};
};
std::vector<Series> series_of(const Response& response);

/// The fitted outcomes that the option `of` names, or all. Throws InputError.
std::vector<std::shared_ptr<const Response>> observed_outcomes(const StepSetup& setup, std::string_view step);
Option outcomes_option();

/// The outcome's values, or none if the step's draws are from the prior.
std::span<const double> seen_by_draws(const Response& response, const StepContext& context);

/// Whether some parameter or outcome is a random function, whose rows must be drawn together.
bool has_process(const Model& model);
bool is_process(const Response& response);

/// Whether its labels are text, which has at most a rank.
bool has_text_labels(const Response& response);
/// Says that text labels count by their ranks.
std::string rank_note(const Response& response);
/// Says that a centre has served for the outcome's mean.
std::string centre_note(const std::string& outcome);

/// Calls `job` in parallel for runs of draws, whose number and lengths depend on `count` alone.
inline constexpr std::size_t draw_runs = 16;
void for_runs_of_draws(std::size_t count,
                       const std::function<void(std::size_t run, std::size_t first, std::size_t count)>& job);

} // namespace credence
