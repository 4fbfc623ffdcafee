#pragma once

#include "prediction.hpp"

namespace credence::diagnostics {

/// As OutcomeRows, but each row is an equal mixture of a run of the rows of `task.mixed`, if that is set.
class MixedRows {
public:
    MixedRows(const PredictionTask& task, std::size_t first_row, std::size_t row_count, Progress& progress)
        : run_(task.mixed != nullptr ? task.mixed->term.rows / task.response.term.rows : 1),
          width_(width_of(task.response)), parts_(task.mixed != nullptr ? *task.mixed : task.response,
                                                  first_row * run_, row_count * run_, true, &progress),
          means_(run_ > 1 ? parts_.size() : 0), variances_(means_.size()) {}

    [[nodiscard]] OutcomeRows& parts() { return parts_; }

    void moments(Random& random, std::span<double> mean, std::span<double> variance) {
        parts_.moments(random, run_ > 1 ? means_ : mean, run_ > 1 ? variances_ : variance);
        for (std::size_t element = 0; run_ > 1 && element < mean.size(); ++element) {
            mean[element] = average(means_, element);
            for (std::size_t part = 0; part < run_; ++part) {
                const double gap = means_[place(element, part)] - mean[element];
                variances_[place(element, part)] += gap * gap;
            }
            variance[element] = average(variances_, element);
        }
    }

    void draw(Random& random, std::span<double> out) {
        parts_.draw(random, run_ > 1 ? means_ : out);
        for (std::size_t element = 0, part = 0; run_ > 1 && element < out.size(); ++element) {
            part = element % width_ == 0 ? random() % run_ : part;
            out[element] = means_[place(element, part)];
        }
    }

    void probabilities(std::size_t level, std::span<double> out) {
        parts_.probabilities(level, run_ > 1 ? means_ : out);
        for (std::size_t element = 0; run_ > 1 && element < out.size(); ++element) {
            out[element] = average(means_, element);
        }
    }

private:
    [[nodiscard]] std::size_t place(std::size_t element, std::size_t part) const {
        return (element / width_ * run_ + part) * width_ + element % width_;
    }

    [[nodiscard]] double average(std::span<const double> numbers, std::size_t element) const {
        double total = 0;
        for (std::size_t part = 0; part < run_; ++part) {
            total += numbers[place(element, part)];
        }
        return total / static_cast<double>(run_);
    }

    std::size_t run_;
    std::size_t width_;
    OutcomeRows parts_;
    std::vector<double> means_;
    std::vector<double> variances_;
};

} // namespace credence::diagnostics
