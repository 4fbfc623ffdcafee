#include "loo_pit.hpp"

#include "calibration/uniformity.hpp"

#include <credence/detail/lists.hpp>
#include <credence/response_parts.hpp>
#include <credence/sdk/detail/outcomes/outcome_rows.hpp>
#include <credence/sdk/statistics/pareto_smoothing.hpp>
#include <credence/sdk/weighted.hpp>

namespace credence::diagnostics {

namespace {

constexpr std::size_t most_rows = 1000;
constexpr std::size_t most_draws = 1000;

struct Transformed {
    /// The chance of a smaller outcome, given the other rows. A tie is broken at random.
    double share = not_a_number;
    bool reliable = true;
};

void transform(const Response& outcome, std::span<const std::size_t> rows, const ValueDraws& draws,
               Random random, std::span<Transformed> out, Progress& progress) {
    const std::size_t count = std::min(draws.size(), most_draws);
    const auto some = rows_of(outcome, rows);
    OutcomeRows own(*some, 0, rows.size(), false, &progress);
    const std::vector<double> observed =
        mapped(rows, [&](std::size_t row) { return outcome.term.outcome[row]; });
    const std::vector<double> ties = mapped(rows, [&](std::size_t) { return random.uniform(); });
    std::vector weights(rows.size(), std::vector<double>(count));
    std::vector below = weights;
    std::vector<double> densities(rows.size());
    std::vector<double> drawn(rows.size());
    Scratch scratch;
    for (std::size_t place = 0; place < count; ++place) {
        draws.for_each(place * draws.size() / count, 1,
                       [&](std::size_t, std::span<const double> values) { own.set(values, random, random); });
        own.distribution()->log_density({rows.size(), {observed}, own.operands(), {}, densities}, scratch);
        own.draw(random, drawn);
        for (std::size_t row = 0; row < rows.size(); ++row) {
            weights[row][place] = -densities[row];
            below[row][place] = drawn[row] < observed[row] ? 1 : drawn[row] == observed[row] ? ties[row] : 0;
        }
        progress.poll();
    }
    for (std::size_t row = 0; row < rows.size(); ++row) {
        out[row] = {0, pareto_smooth(weights[row]) <= 0.7};
        const double total = log_sum_exp(weights[row]);
        for (std::size_t place = 0; place < count; ++place) {
            out[row].share +=
                below[row][place] > 0 ? below[row][place] * std::exp(weights[row][place] - total) : 0;
        }
        // So many draws can't tell a share from 0 or 1.
        out[row].share =
            (out[row].share * static_cast<double>(count) + ties[row]) / static_cast<double>(count + 1);
    }
}

Figure figure_of(const std::string& name, std::span<const double> shares) {
    const UniformityTest test(shares.size());
    const std::vector<UniformityTest::Limits> band = test.band(0.05);
    const std::vector<std::size_t> counts = test.counts(shares);
    Table table{"loo_pit", {"share", "difference", "low", "high"}};
    for (std::size_t point = 0; point < counts.size(); ++point) {
        const double share = static_cast<double>(point) / static_cast<double>(test.intervals());
        const auto excess = [&](std::size_t count) {
            return static_cast<double>(count) / static_cast<double>(shares.size()) - share;
        };
        table.rows.push_back(
            {share, excess(counts[point]), excess(band[point].low), excess(band[point].high)});
    }
    return {
        "Calibration of " + name,
        "Where each row falls in its prediction from the others (LOO-PIT). Uniform values stay in the band "
        "95% of the time. A line that is first "
        "above and then below 0 shows predictions that are too narrow, and the reverse too wide.",
        R"({"height": 160, "encoding": {"x": {"field": "share", "type": "quantitative", "title": "LOO-PIT"}}, "layer": [
                {"mark": {"type": "area", "opacity": 0.2}, "encoding": {"y": {"field": "low", "type": "quantitative", "title": "ECDF less uniform"}, "y2": {"field": "high"}}},
                {"mark": {"type": "line", "color": "black"}, "encoding": {"y": {"field": "difference", "type": "quantitative"}}}]})",
        std::move(table)};
}

} // namespace

void add_loo_pit(const Response& outcome, const ValueDraws& draws, StepContext& context) {
    constexpr std::size_t block_rows = 125;
    constexpr std::size_t fewest = 10;
    if (!outcome.divisible || outcome.incomplete || outcome.nominal || width_of(outcome) > 1 ||
        outcome.term.call.distribution->as<Weighted>() != nullptr || draws.size() < 100) {
        return;
    }
    const std::vector<std::size_t> all = series_of(outcome)[0].elements;
    const std::size_t count = std::min(all.size(), most_rows);
    const std::vector<std::size_t> rows =
        mapped(indices(count), [&](std::size_t place) { return all[place * all.size() / count]; });
    std::vector<Transformed> found(count);
    Progress progress(context, 1);
    parallel_for(count < fewest ? 0 : (count + block_rows - 1) / block_rows, [&](std::size_t block) {
        const std::size_t size = std::min(block_rows, count - block * block_rows);
        transform(outcome, std::span(rows).subspan(block * block_rows, size), draws,
                  context.random((std::size_t{1} << 59U) + block),
                  std::span(found).subspan(block * block_rows, size), progress);
    });
    const std::vector<double> shares = mapped(found, &Transformed::share);
    if (any_nan(shares)) {
        return;
    }
    Results& results = context.results();
    Table* table = find_by(results.tables, &Table::name, "loo_pit");
    table =
        table != nullptr
            ? table
            : &results.add_table("loo_pit", {"outcome", "rows", "within_50", "within_90", "unreliable_rows"});
    const auto within = [&](double mass) {
        return static_cast<double>(std::ranges::count_if(
                   shares, [&](double share) { return std::abs(share - 0.5) <= mass / 2; })) /
               static_cast<double>(count);
    };
    table->rows.push_back({outcome.term.name, count, within(0.5), within(0.9),
                           std::ranges::count(found, false, &Transformed::reliable)});
    if (results.wants_figures) {
        results.figures.push_back(figure_of(outcome.term.name, shares));
    }
}

} // namespace credence::diagnostics
