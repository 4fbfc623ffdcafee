#include "mending.hpp"

#include "calibration/refits.hpp"
#include "held_out.hpp"
#include "moment_matching.hpp"

#include <credence/detail/lists.hpp>
#include <credence/discrete.hpp>
#include <credence/sdk/detail/outcomes/pointwise_likelihood.hpp>
#include <credence/sdk/statistics/columns.hpp>
#include <credence/sdk/statistics/pareto_smoothing.hpp>

#include <utility>

namespace credence::diagnostics {

namespace {

class Mender {
public:
    Mender(Score& score, const Mending& mending, StepContext& context)
        : score_(score), mending_(mending), context_(context) {
        for (const auto& outcome : mending.outcomes) {
            std::vector<std::size_t>& own = observed_.emplace_back(indices(outcome->term.rows));
            std::erase_if(own, [&](std::size_t row) { return !is_observed(*outcome, row); });
        }
    }

    void match(std::span<BadRow> rows) {
        // Each try evaluates the whole model at all draws, and a row takes several. In many dimensions few
        // succeed.
        constexpr double most_work = 2e8;
        constexpr double most_numbers = 2e7;
        const Model& model = mending_.model;
        const ValueDraws draws(model, &context_.draws());
        double work = static_cast<double>(draws.size() * model.value_count());
        if (work > most_numbers || Summation::of(model)) {
            return;
        }
        std::ranges::for_each(mending_.outcomes, [&](const auto& outcome) {
            work += static_cast<double>(draws.size() * outcome->term.outcome.size());
        });
        rows = rows.first(
            std::min(rows.size(), static_cast<std::size_t>(most_work / work) + mending_.refits + 1));
        Progress progress(context_, rows.size());
        const MomentMatcher matcher(model, draws, mending_.efficiency, progress);
        parallel_for(rows.size(), [&](std::size_t place) {
            BadRow& bad = rows[place];
            const Response& outcome = *mending_.outcomes[bad.outcome];
            const auto found = outcome.divisible ? matcher.leave_out(outcome, observed_[bad.outcome][bad.row],
                                                                     scored(bad).copies)
                                                 : MomentMatcher::Estimate();
            if (found.pareto_k <= pareto_threshold(draws.size()) && std::isfinite(found.elpd)) {
                enter(bad, found.elpd, found.pareto_k, "matched");
            }
            progress.advance();
        });
    }

    void refit(std::span<BadRow> rows) {
        constexpr double fewest_effective_draws = 10;
        std::size_t count = 0;
        for (BadRow& bad : rows) {
            if (scored(bad).reliable || scored(bad).copies > 1 || count++ >= mending_.refits) {
                continue;
            }
            const Response& outcome = *mending_.outcomes[bad.outcome];
            const std::vector held{observed_[bad.outcome][bad.row]};
            try {
                const StepReport fit = context_.fit(context_.inputs(Draws::posterior)[0].report->entry,
                                                    mending_.model.without_rows({{outcome.term.name, held}}));
                const Prediction found =
                    predict_held_out(outcome, held, held, ValueDraws(mending_.model, fit.draws.get()),
                                     [&](double) { context_.progress(1); })[0];
                FitNotes notes = FitNotes::of(fit);
                std::ranges::for_each(
                    mixing_of_columns(*fit.draws, notes.markov ? mending_.model.value_count() : 0),
                    [&](const Mixing& one) { notes.note(one); });
                // A fit that is no good leaves the row as unreliable as it was.
                if (found.effective_draws >= fewest_effective_draws && !notes.mixed_badly()) {
                    enter(bad, found.elpd, 0, "refitted");
                }
            } catch (const InputError&) {
                continue;
            }
        }
    }

private:
    Score::Row& scored(const BadRow& bad) { return score_.outcomes[bad.outcome].rows[bad.row]; }

    void enter(BadRow& bad, double elpd, double pareto_k, const char* method) {
        Score::Row& row = scored(bad);
        row.p_eff += std::exchange(row.elpd, elpd) - elpd;
        row.pareto_k = pareto_k;
        row.reliable = true;
        bad.method = method;
    }

    Score& score_;
    const Mending& mending_;
    StepContext& context_;
    /// For each row of the score, its place in its outcome.
    std::vector<std::vector<std::size_t>> observed_;
};

} // namespace

std::vector<BadRow> bad_rows(const Score& score) {
    std::vector<BadRow> rows;
    for (std::size_t outcome = 0, line = 0; outcome < score.outcomes.size(); ++outcome) {
        for (std::size_t row = 0; row < score.outcomes[outcome].rows.size(); ++row, ++line) {
            if (const Score::Row& one = score.outcomes[outcome].rows[row]; !one.reliable) {
                rows.push_back({outcome, row, line, one.pareto_k});
            }
        }
    }
    std::ranges::stable_sort(rows, std::greater(), &BadRow::first_k);
    return rows;
}

void mend(std::span<BadRow> rows, Score& score, const Mending& mending, StepContext& context) {
    Mender mender(score, mending, context);
    if (mending.matches) {
        mender.match(rows);
    }
    mender.refit(rows);
}

} // namespace credence::diagnostics
