#include "held_out.hpp"

#include <credence/detail/lists.hpp>
#include <credence/likelihood.hpp>
#include <credence/sdk/detail/outcomes/pointwise_likelihood.hpp>
#include <credence/sdk/leave_one_out.hpp>
#include <credence/sdk/smoother.hpp>

#include <algorithm>
#include <numbers>

namespace credence::diagnostics {
namespace {

/// Sums likelihoods and their squares, as multiples of the greatest so far.
class Average {
public:
    void add(double log_likelihood) {
        ++count_;
        if (log_likelihood > top_) {
            const double shrink = std::exp(top_ - log_likelihood);
            sum_ = sum_ * shrink + 1;
            squares_ = squares_ * shrink * shrink + 1;
            top_ = log_likelihood;
        } else if (log_likelihood > -infinity) {
            const double share = std::exp(log_likelihood - top_);
            sum_ += share;
            squares_ += share * share;
        }
    }

    [[nodiscard]] Prediction prediction() const {
        return sum_ > 0 ? Prediction{top_ + std::log(sum_ / count_), sum_ * sum_ / squares_} : Prediction();
    }

private:
    double top_ = -infinity;
    double sum_ = 0;
    double squares_ = 0;
    double count_ = 0;
};

/// The held rows of an outcome whose rows depend on each other.
class GivenTheRest {
public:
    GivenTheRest(const Response& outcome, std::span<const std::size_t> held,
                 std::span<const std::size_t> hidden)
        : term_(outcome.term), held_(held), evaluator_(outcome.evaluator(0, term_.rows)),
          seen_(term_.outcome.begin(), term_.outcome.end()) {
        for (const std::size_t row : hidden) {
            hide(row);
        }
    }

    void add(std::span<const double> values, std::span<Average> averages) {
        const Operands operands = evaluator_->operands(values, unused_, unused_);
        const Distribution& distribution = *evaluator_->distribution();
        Scratch::Frame frame(scratch_);
        if (const auto* smoother = distribution.as<Smoother>()) {
            const std::span<double> mean = frame.take(term_.rows);
            const std::span<double> variance = frame.take(term_.rows);
            smoother->total_moments(operands, seen_, mean, variance, scratch_);
            for (std::size_t place = 0; place < held_.size(); ++place) {
                const std::size_t row = held_[place];
                averages[place].add(-(std::pow(term_.outcome[row] - mean[row], 2) / variance[row] +
                                      std::log(2 * std::numbers::pi * variance[row])) /
                                    2);
            }
            return;
        }
        const Rows rows{
            .count = term_.rows, .value = {seen_}, .operands = operands, .each = frame.take(term_.rows)};
        for (std::size_t place = 0; place < held_.size(); ++place) {
            const std::size_t row = held_[place];
            std::copy_n(&term_.outcome[row * width_], width_, &seen_[row * width_]);
            distribution.as<LeaveOneOut>()->log_density_given_others(rows, scratch_);
            averages[place].add(rows.each[row]);
            hide(row);
        }
    }

private:
    void hide(std::size_t row) { std::fill_n(&seen_[row * width_], width_, not_a_number); }

    const Term& term_;
    std::size_t width_ = term_.outcome.size() / term_.rows;
    std::span<const std::size_t> held_;
    std::unique_ptr<RowEvaluator> evaluator_;
    std::vector<double> seen_;
    Scratch scratch_;
    Random unused_{0};
};

/// Each draw has its own path through the hidden rows.
void add_forecasts(const Response& outcome, std::span<const std::size_t> held, const ValueDraws& draws,
                   std::span<Average> averages) {
    const Term& term = outcome.term;
    const auto evaluator = outcome.evaluator(0, term.rows);
    const std::vector<double> copies = scored_copies(outcome, draws);
    std::vector<double> each(term.rows);
    Scratch scratch;
    Random noise(0, "paths");
    draws.for_each(0, draws.size(), [&](std::size_t /*draw*/, std::span<const double> values) {
        const Operands operands = evaluator->operands(values, noise, noise);
        evaluator->distribution()->log_density(
            {.count = term.rows, .value = {term.outcome}, .operands = operands, .each = each}, scratch);
        for (std::size_t place = 0; place < held.size(); ++place) {
            averages[place].add(each[held[place]] / std::max(copies[held[place]], 1.0));
        }
    });
}

} // namespace

std::vector<Prediction> predict_held_out(const Response& outcome, std::span<const std::size_t> held,
                                         std::span<const std::size_t> hidden, const ValueDraws& draws,
                                         const std::function<void(double)>& progress) {
    if (held.empty()) {
        return {};
    }
    std::vector<Average> averages(held.size());
    const Distribution* distribution = outcome.term.call.distribution.get();
    if (distribution != nullptr && !distribution->as<Likelihood>()->independent_rows()) {
        GivenTheRest rows(outcome, held, hidden);
        draws.for_each(0, draws.size(), [&](std::size_t draw, std::span<const double> values) {
            rows.add(values, averages);
            progress(static_cast<double>(draw) / static_cast<double>(draws.size()));
        });
    } else if (outcome.noisy) {
        add_forecasts(outcome, held, draws, averages);
    } else {
        const std::vector<double> copies = scored_copies(outcome, draws);
        const auto visit = [&](const PointwiseBlock& block) {
            for (auto row = std::lower_bound(held.begin(), held.end(), block.first_row);
                 row != held.end() && *row < block.first_row + block.row_count; ++row) {
                for (const double log_likelihood : block.row(*row - block.first_row)) {
                    averages[row - held.begin()].add(log_likelihood / std::max(copies[*row], 1.0));
                }
            }
        };
        for_each_pointwise_block(outcome, draws, visit, progress, held);
    }
    return mapped(averages, &Average::prediction);
}

} // namespace credence::diagnostics
