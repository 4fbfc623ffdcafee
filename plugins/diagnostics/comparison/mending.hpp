#pragma once

#include "score.hpp"

#include <credence/response.hpp>
#include <credence/step.hpp>

namespace credence::diagnostics {

/// A row that plain importance sampling can't leave out.
struct BadRow {
    /// Its places in the score, and among all the rows of that.
    std::size_t outcome = 0;
    std::size_t row = 0;
    std::size_t line = 0;
    double first_k = 0;
    /// Of its present estimate.
    std::string method = "psis";
};

/// The worst first.
std::vector<BadRow> bad_rows(const Score& score);

struct Mending {
    const Model& model;
    /// Those of the score, in its order.
    std::span<const std::shared_ptr<const Response>> outcomes;
    double efficiency;
    bool matches;
    std::size_t refits;
};

/// By moment matching, and then by fitting the model again without each.
void mend(std::span<BadRow> rows, Score& score, const Mending& mending, StepContext& context);

} // namespace credence::diagnostics
