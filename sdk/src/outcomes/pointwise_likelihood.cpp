#include "row_densities.hpp"

#include <credence/sdk/detail/outcomes/outcome_rows.hpp>
#include <credence/sdk/detail/outcomes/pointwise_likelihood.hpp>

#include <credence/response_parts.hpp>
#include <credence/sdk/detail/outcomes/row_weights.hpp>
#include <credence/step.hpp>

#include <algorithm>
#include <atomic>

namespace credence {
namespace {

/// In numbers: what a thread holds of rows that can be evaluated apart, and what all hold of other rows.
constexpr std::size_t usual_block = std::size_t{1} << 18U;
constexpr std::size_t largest_block = std::size_t{1} << 22U;
constexpr std::size_t largest_shared_block = std::size_t{1} << 24U;

struct Run {
    std::size_t first;
    std::size_t count;
};

/// Fills those draws of `block`, which holds the `kept` ones of the evaluated rows as [row][draw].
void fill(RowDensities& densities, Run kept, const ValueDraws& draws, Run wanted, double* block,
          const std::function<void(std::size_t draws)>& advance) {
    // A few draws are gathered before they are spread over the rows, so that each write fills a cache line.
    constexpr std::size_t tile_draws = 8;
    const std::size_t size = densities.size();
    std::vector<double> tile(tile_draws * size);
    std::size_t held = 0;
    draws.for_each(wanted.first, wanted.count, [&](std::size_t draw, std::span<const double> values) {
        densities.evaluate(values, std::span(tile).subspan(held * size, size));
        if (++held < tile_draws && draw + 1 < wanted.first + wanted.count) {
            return;
        }
        for (std::size_t row = 0; row < kept.count; ++row) {
            double* out = block + row * draws.size() + draw + 1 - held;
            const double* in = &tile[kept.first + row];
            if (held == tile_draws) {
#pragma GCC unroll 8
                for (std::size_t index = 0; index < tile_draws; ++index) {
                    out[index] = in[index * size];
                }
                continue;
            }
            for (std::size_t index = 0; index < held; ++index) {
                out[index] = in[index * size];
            }
        }
        advance(held);
        held = 0;
    });
}

/// Each thread takes its own rows through all draws.
void by_rows(const Response& outcome, const ValueDraws& draws, const PointwiseVisit& visit,
             const std::function<void(double)>& progress, std::span<const std::size_t> wanted) {
    // Every block copies every parameter of every draw, so a wide model wants tall blocks.
    std::size_t width = 0;
    draws.for_each(0, 1,
                   [&](std::size_t /*draw*/, std::span<const double> values) { width = values.size(); });
    // So does one whose blocks must each compute all rows, as with a recurrence.
    const std::size_t overhead = overhead_of(outcome);
    const std::size_t numbers =
        std::clamp(std::max({width, overhead, std::size_t{64}}) * draws.size(), usual_block,
                   overhead > width ? largest_shared_block : largest_block);
    const std::size_t height = std::max<std::size_t>(numbers / draws.size() / 8 * 8, 1);
    const std::size_t rows = outcome.term.rows;
    std::atomic<std::size_t> done = 0;
    parallel_for((rows + height - 1) / height, [&](std::size_t number) {
        const std::size_t first = number * height;
        const std::size_t count = std::min(height, rows - first);
        const auto next = std::lower_bound(wanted.begin(), wanted.end(), first);
        if (!wanted.empty() && (next == wanted.end() || *next >= first + count)) {
            return;
        }
        const auto report = [&] { progress(static_cast<double>(done) / static_cast<double>(rows)); };
        RowDensities densities(outcome, first, count);
        const auto block = std::make_unique_for_overwrite<double[]>(count * draws.size());
        std::size_t tiles = 0;
        fill(densities, {0, count}, draws, {0, draws.size()}, block.get(), [&](std::size_t /*draws*/) {
            if (++tiles % 32 == 0) {
                report();
            }
        });
        visit({first, count, {block.get(), count * draws.size()}});
        done += count;
        report();
    });
}

/// Each thread takes all rows through its own draws; if they are too many to hold, several times over.
void by_draws(const Response& outcome, const ValueDraws& draws, const PointwiseVisit& visit,
              const std::function<void(double)>& progress) {
    constexpr std::size_t rows_per_visit = 64;
    const std::size_t rows = outcome.term.rows;
    const std::size_t height = std::clamp<std::size_t>(largest_shared_block / draws.size(), 1, rows);
    const std::size_t passes = (rows + height - 1) / height;
    std::vector<double> block(height * draws.size());
    std::atomic<std::size_t> done = 0;
    for (std::size_t first = 0; first < rows; first += height) {
        const std::size_t count = std::min(height, rows - first);
        for_runs_of_draws(draws.size(), [&](std::size_t /*run*/, std::size_t start, std::size_t length) {
            RowDensities densities(outcome, 0, rows);
            fill(densities, {first, count}, draws, {start, length}, block.data(), [&](std::size_t more) {
                progress(static_cast<double>(done += more) / static_cast<double>(passes * draws.size()));
            });
        });
        parallel_for((count + rows_per_visit - 1) / rows_per_visit, [&](std::size_t part) {
            const std::size_t start = part * rows_per_visit;
            const std::size_t some = std::min(rows_per_visit, count - start);
            visit({first + start, some, std::span(block).subspan(start * draws.size(), some * draws.size())});
        });
    }
}

} // namespace

std::optional<InputError> pointwise_obstacle(const Response& outcome) {
    const Term& term = outcome.term;
    if (outcome.is_let) {
        return InputError(term.position, "'" + term.name + "' is not an outcome");
    }
    if (term.outcome.empty()) {
        return InputError(term.call.position,
                          term.call.callee + " brings its own data, so '" + term.name +
                              "' has a total log likelihood but none by row",
                          "compare models by their evidence, with `bridge`");
    }
    const Distribution* distribution = term.call.distribution.get();
    if (has_dependent_rows(distribution) && distribution->as<LeaveOneOut>() == nullptr) {
        return InputError(term.call.position,
                          "the rows of '" + term.name + "' depend on each other, and " + term.call.callee +
                              " does not give the density of one row given the others",
                          "compare models by their evidence, with `bridge`");
    }
    return {};
}

bool is_observed(const Response& outcome, std::size_t row) {
    const std::size_t width = outcome.term.outcome.size() / outcome.term.rows;
    const auto values = outcome.term.outcome.subspan(row * width, width);
    return std::any_of(values.begin(), values.end(), [](double value) { return !std::isnan(value); });
}

std::vector<double> scored_copies(const Response& outcome, const ValueDraws& draws) {
    std::vector<double> copies = row_weights(outcome, draws);
    std::ranges::replace_if(
        copies, [](double weight) { return weight > 0 && weight < 1; }, 1);
    return copies;
}

void for_each_pointwise_block(const Response& outcome, const ValueDraws& draws, const PointwiseVisit& visit,
                              const std::function<void(double)>& progress,
                              std::span<const std::size_t> wanted) {
    if (const std::optional<InputError> obstacle = pointwise_obstacle(outcome)) {
        throw InputError(*obstacle);
    }
    if (outcome.divisible) {
        by_rows(outcome, draws, visit, progress, wanted);
    } else {
        by_draws(outcome, draws, visit, progress);
    }
}

} // namespace credence
