#include "draws/figures.hpp"

#include <credence/abilities.hpp>
#include <credence/detail/lists.hpp>
#include <credence/sdk/detail/outcomes/replicates.hpp>
#include <credence/sdk/statistics/value_draws.hpp>
#include <credence/sdk/weighted.hpp>

namespace credence::report {

namespace {

Figure replicated(const Fit& fit, const Response& outcome, StepContext& context) {
    const ValueDraws draws(*fit.model, &fit.draws);
    Replicated found{series_of(outcome)[0]};
    const std::size_t count = std::clamp<std::size_t>(1'000'000 / outcome.term.rows, 4, 32);
    Progress progress(context, count);
    OutcomeRows rows(outcome, 0, outcome.term.rows, false, &progress);
    rows.follow(outcome.term.outcome);
    Random random = context.random(0);
    std::vector<double> drawn(rows.size());
    for (std::size_t example = 0; example < count; ++example) {
        draws.for_each(example * draws.size() / count, 1, [&](std::size_t, std::span<const double> values) {
            rows.set(values, random, random);
        });
        rows.draw(random, drawn);
        if (std::vector<double> own =
                mapped(found.series.elements, [&](std::size_t element) { return drawn[element]; });
            !any_nan(own)) {
            found.examples.push_back(std::move(own));
        }
        progress.advance();
    }
    return replicates_figure(found, is_discrete(outcome), outcome.levels.get());
}

} // namespace

std::vector<Figure> replicate_figures(const Fit& fit, StepContext& context) {
    constexpr std::size_t most_figures = 4;
    constexpr std::size_t fewest_rows = 10;
    std::vector<Figure> figures;
    if (fit.model == nullptr || fit.of_prior || std::ranges::any_of(fit.model->terms(), &Term::in_turn)) {
        return figures;
    }
    try {
        for (const auto& outcome : fit.model->responses({}, nullptr).each) {
            const Distribution* distribution = outcome->term.call.distribution.get();
            if (distribution != nullptr && distribution->as<Draw>() != nullptr &&
                distribution->as<Weighted>() == nullptr && !outcome->incomplete &&
                distribution->event().rank() == 0 && figures.size() < most_figures &&
                std::ranges::count_if(outcome->term.outcome, std::not_fn(is_nan)) >=
                    std::ptrdiff_t{fewest_rows}) {
                figures.push_back(replicated(fit, *outcome, context));
            }
        }
    } catch (const InputError&) {
        // Draws from another tool may lack the model's parameters.
        return {};
    }
    return figures;
}

} // namespace credence::report
