#pragma once

#include <credence/response.hpp>
#include <credence/step.hpp>

namespace credence::diagnostics {

/// The observed rows of some outcomes, dealt at random into folds of as equal a number of rows, or of
/// groups, as can be. Rows of one number or group share a fold, in all outcomes. With the option `ahead`, the
/// folds are the last stretches of time in turn.
struct Folds {
    static std::vector<Option> options();
    /// Throws InputError.
    Folds(const StepSetup& setup, std::span<const std::shared_ptr<const Response>> outcomes);

    /// Those of one outcome in one fold, all counted from 0.
    [[nodiscard]] std::vector<std::size_t> rows(std::size_t outcome, std::size_t fold) const;

    /// The same, and with `ahead` all later ones: those that the fold's fit may not see.
    [[nodiscard]] std::vector<std::size_t> hidden_rows(std::size_t outcome, std::size_t fold) const;

    std::size_t count = 0;
    bool in_time = false;
    /// As [outcome][row]: the row's group, or else its number.
    std::vector<std::vector<std::size_t>> unit_of_row;
    /// As [outcome][row]. A row that is missing, or comes before the first fold, has `count`.
    std::vector<std::vector<std::size_t>> of_row;
};

} // namespace credence::diagnostics
