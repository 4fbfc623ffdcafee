#pragma once

// A model row by row: for pointwise likelihoods, replicated data and predictions.

#include <credence/data.hpp>
#include <credence/model.hpp>

namespace credence {

/// Evaluates some rows of a response. One thread uses it at a time.
class CREDENCE_API RowEvaluator {
public:
    virtual ~RowEvaluator();

    /// The operands of those rows at the parameters' values; valid until the next call. At new rows, the
    /// parameters of groups never seen are drawn from `groups`. Those of single rows, and any outcomes that
    /// serve as predictors but were not given, are drawn from `noise`.
    virtual Operands operands(std::span<const double> values, Random& groups, Random& noise) = 0;
    /// Null for a `let` or a custom likelihood, whose expression is operand 0.
    [[nodiscard]] virtual const Distribution* distribution() const = 0;

    struct Stretch {
        std::size_t first = 0;
        std::size_t count = 0;
    };
    /// Of one parameter's values, a stretch that holds all that these rows read.
    [[nodiscard]] virtual Stretch reads(Stretch parameter) const { return parameter; }
};

/// Where the rows of a response lie in a model's series.
struct SeriesRows {
    struct Row {
        /// Its place among `labels`.
        std::size_t series = 0;
        /// From 1. New rows that continue a series count from their first.
        std::size_t step = 0;
        /// Without a column of times, its position. Dates count the days since 1970-01-01.
        double time = 0;
        /// Of a date or a text.
        std::string time_label{};
    };

    /// The columns that `series` names, if any.
    std::string time{};
    std::string by{};
    bool has_dates = false;
    std::vector<std::string> labels{};
    std::vector<Row> rows{};
};

/// An outcome or a `let`, at the fitted rows or at new ones. Immutable: threads share it.
class CREDENCE_API Response {
public:
    virtual ~Response();

    /// It outlives the evaluator. Unless it is `divisible`, the rows must be all.
    [[nodiscard]] virtual std::unique_ptr<RowEvaluator> evaluator(std::size_t first_row,
                                                                  std::size_t row_count) const = 0;

    /// An outcome or a draw as results report it: a label's number from 1 becomes its `level_numbers`.
    [[nodiscard]] double reported(double value) const {
        if (level_numbers.empty()) {
            return value;
        }
        const bool known = value >= 1 && value <= static_cast<double>(level_numbers.size());
        return known ? level_numbers[static_cast<std::size_t>(value) - 1] : not_a_number;
    }

    /// An outcome that is not given is all NaN. A `let` has no outcome, and one row for each element.
    Term term{};
    bool is_let = false;
    /// Whether its rows can be evaluated apart.
    bool divisible = true;
    /// Whether its operands depend on draws from `noise`.
    bool noisy = false;
    /// Each row's number in its data source, from 1.
    std::vector<std::size_t> row_numbers{};
    /// For an outcome of labels, which count as 1 to K.
    std::shared_ptr<const Levels> levels{};
    /// The columns that it depends on and that run along its rows.
    std::vector<Variable> predictors{};
    /// What each of the `levels` is reported as: itself, if all are numbers; 0 and 1, if they are two names.
    /// Empty if they stay 1 to K.
    std::vector<double> level_numbers{};
    /// Whether its labels are text with no order, so that it has no mean.
    bool nominal = false;
    /// Whether some row was observed only in part, as a censored one is. See Argument::of_observation.
    bool incomplete = false;
    /// For each operand, how many numbers one row has of it; 0 if the rows share it.
    std::vector<std::size_t> operand_widths{};
    /// The rows, from 0, that lack a lag. They have no prediction, and their outcomes count as missing.
    std::vector<std::size_t> conditioned{};
    /// Set if the model has `series` or reads earlier rows, and these are its rows.
    std::shared_ptr<const SeriesRows> series{};
};

struct Responses {
    std::vector<std::shared_ptr<const Response>> each{};
    std::vector<std::string> warnings{};
    std::vector<std::string> notes{};
};

} // namespace credence
