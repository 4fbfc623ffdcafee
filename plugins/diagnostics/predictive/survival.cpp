#include "survival.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/detail/outcomes/row_weights.hpp>
#include <credence/sdk/figure.hpp>
#include <credence/sdk/incomplete.hpp>
#include <credence/sdk/statistics/ranks.hpp>

#include <fmt/core.h>

#include <utility>

namespace credence::diagnostics {

namespace {

constexpr const char* curve_layers = R"({{
  "encoding": {{"x": {{"field": "time", "type": "quantitative", "title": {time}}}{colour}}},
  "layer": [
    {{"mark": {{"type": "area", "opacity": 0.2}}, "encoding": {{"y2": {{"field": "high"}},
      "y": {{"field": "low", "type": "quantitative", "title": "survival", "scale": {{"domain": [0, 1]}}}}}}}},
    {{"mark": "line", "encoding": {{"y": {{"field": "mean", "type": "quantitative"}}}}}}{observed}]}})";

std::string specification(const Response& response, bool observed) {
    return fmt::format(
        fmt::runtime(curve_layers), fmt::arg("time", json_text(response.term.name)),
        fmt::arg("colour", observed ? "" : R"(, "color": {"field": "row", "type": "nominal"})"),
        fmt::arg("observed",
                 observed ? R"(, {"mark": {"type": "line", "color": "black", "interpolate": "step-after"},
            "encoding": {"y": {"field": "observed", "type": "quantitative"}}})"
                          : ""));
}

/// Appends the mean and the interval of some draws, which it reorders.
void add_band(std::span<double> draws, double mass, std::vector<Value>& cells) {
    const bool defined = !any_nan(draws);
    cells.emplace_back(total_of(draws) / static_cast<double>(draws.size()));
    for (const double share : {(1 - mass) / 2, (1 + mass) / 2}) {
        cells.emplace_back(defined ? quantile(draws, share, false) : not_a_number);
    }
}

/// A time at which a row comes under observation, or leaves it.
struct Passage {
    enum class Kind { event, censoring, entry };

    double time;
    Kind kind;
    double weight;

    auto operator<=>(const Passage&) const = default;
};

/// The estimate just after each of the rising `times`.
std::vector<double> kaplan_meier(std::vector<Passage> passages, std::span<const double> times) {
    std::ranges::sort(passages);
    std::vector<double> curve;
    double survival = 1;
    double at_risk = 0;
    auto next = passages.begin();
    for (const double time : times) {
        for (; next != passages.end() && next->time <= time; ++next) {
            survival *= next->kind == Passage::Kind::event && at_risk > 0
                            ? std::max(1 - next->weight / at_risk, 0.0)
                            : 1;
            at_risk += next->kind == Passage::Kind::entry ? next->weight : -next->weight;
        }
        curve.push_back(survival);
    }
    return curve;
}

} // namespace

const Cumulative* tails_of(const Distribution* distribution) {
    const auto* incomplete = distribution != nullptr ? distribution->as<Incomplete>() : nullptr;
    distribution = incomplete != nullptr ? incomplete->uncensored() : distribution;
    return distribution != nullptr ? distribution->as<Cumulative>() : nullptr;
}

bool is_lifetime(const Response& outcome) {
    const Distribution* distribution = outcome.term.call.distribution.get();
    const auto* scalar = distribution != nullptr ? distribution->as<Scalar>() : nullptr;
    return scalar != nullptr && distribution->as<Incomplete>() != nullptr &&
           tails_of(distribution) != nullptr && scalar->bounds().range.lower >= 0 &&
           scalar->bounds().range.upper == infinity && !scalar->bounds().range.whole;
}

std::vector<double> usual_times(const Response& fitted, std::size_t count) {
    double last = 1e-150;
    for (const double time : fitted.term.outcome) {
        last = std::fmax(last, time);
    }
    const double decade = std::floor(std::log10(last / static_cast<double>(count)));
    const double ratio = last / static_cast<double>(count) / std::pow(10, decade);
    const int step = ratio < 1.5 ? 1 : ratio < 3.5 ? 2 : ratio < 7.5 ? 5 : 10;
    std::vector<double> times{0};
    for (int next = step; times.back() + step * std::pow(10, decade) <= last; next += step) {
        times.push_back(parse_number(fmt::format("{}e{}", next, decade)).value_or(last));
    }
    return times;
}

void add_survival_curves(const Response& response, const ValueDraws& draws, std::span<const double> times,
                         double mass, StepContext& context) {
    constexpr std::size_t most_numbers = std::size_t{1} << 22U;
    constexpr std::size_t most_drawn = 10;
    const std::size_t rows = response.term.rows;
    const std::size_t block =
        response.divisible ? std::max<std::size_t>(most_numbers / (times.size() * draws.size()), 1) : rows;
    const std::size_t blocks = (rows + block - 1) / block;
    Table& table =
        context.results().add_table(response.term.name + "_survival", {"row", "time", "mean", "low", "high"});
    table.rows.resize(rows * times.size());
    if (const auto* scalar = response.term.call.distribution->as<Scalar>();
        scalar != nullptr && !scalar->bounds().lower_operands.empty()) {
        context.results().notes.push_back(fmt::format(
            "each survival curve of '{}' is for those who have lasted until the row's lower bound",
            response.term.name));
    }
    Progress progress(context, blocks * draws.size());
    parallel_for(blocks, [&](std::size_t index) {
        const std::size_t first = index * block;
        const std::size_t count = std::min(block, rows - first);
        OutcomeRows part(response, first, count, false);
        Random noise = context.random((std::size_t{1} << 60U) + index);
        Scratch scratch;
        std::vector<double> logs(count);
        // As [row][time][draw].
        std::vector<double> chances(count * times.size() * draws.size());
        draws.for_each(0, draws.size(), [&](std::size_t draw, std::span<const double> values) {
            Random groups = context.random(draw);
            part.set(values, groups, noise);
            for (std::size_t time = 0; time < times.size(); ++time) {
                tails_of(part.distribution())
                    ->log_survival({count, {times.subspan(time, 1)}, part.operands(), {}, logs}, scratch);
                for (std::size_t row = 0; row < count; ++row) {
                    chances[(row * times.size() + time) * draws.size() + draw] = std::exp(logs[row]);
                }
            }
            progress.advance();
        });
        for (std::size_t line = 0; line < count * times.size(); ++line) {
            std::vector<Value>& cells = table.rows[first * times.size() + line] = {
                response.row_numbers[first + line / times.size()], times[line % times.size()]};
            add_band(std::span(chances).subspan(line * draws.size(), draws.size()), mass, cells);
        }
    });
    if (context.results().wants_figures && times.size() > 2) {
        Table shown = table;
        shown.rows.resize(std::min(rows, most_drawn) * times.size());
        context.results().figures.push_back(
            {"Survival curves of " + response.term.name,
             fmt::format("The chance that a new outcome exceeds each time, with its {:g}% interval.{}",
                         100 * mass,
                         rows > most_drawn ? fmt::format(" These are the first {} rows.", most_drawn) : ""),
             specification(response, false), std::move(shown)});
    }
}

void add_survival_check(const Response& outcome, const ValueDraws& draws, double mass, StepContext& context) {
    const std::size_t rows = outcome.term.rows;
    const std::vector<double> weights = row_weights(outcome, draws);
    // A row is drawn once for each case that it stands for, as far as time allows.
    const auto rounds = static_cast<std::size_t>(std::clamp(std::ceil(std::ranges::max(weights)), 1.0,
                                                            std::max(4e5 / static_cast<double>(rows), 1.0)));
    const std::size_t replicates =
        std::min(draws.size(), std::clamp<std::size_t>(4'000'000 / (rows * rounds), 40, 400));
    const std::vector<double> times = usual_times(outcome, 30);
    OutcomeRows all(outcome, 0, rows, false);
    Random random = context.random(std::size_t{1} << 60U);
    std::vector<double> drawn(rows);
    std::vector<double> observed;
    std::vector<double> curves(times.size() * replicates);
    bool is_on_the_right = true;
    // Each row is at risk from its lower bound on.
    std::vector<Passage> passages;
    const auto add_passages = [&](std::span<const double> values, bool censored, std::size_t round) {
        const std::vector<std::size_t> bounds = all.distribution()->as<Scalar>()->bounds().lower_operands;
        for (std::size_t row = 0; row < rows; ++row) {
            const double copies =
                censored ? 1 : std::min(std::ceil(weights[row]), static_cast<double>(rounds));
            if (static_cast<double>(round) >= copies || std::isnan(outcome.term.outcome[row]) ||
                std::isnan(values[row])) {
                continue;
            }
            const Range known = censored ? all.distribution()
                                               ->as<Incomplete>()
                                               ->known_range({rows, {values}, all.operands()}, row)
                                               .value_or(Range())
                                         : Range{values[row], values[row]};
            is_on_the_right = is_on_the_right && known.lower == values[row] &&
                              (known.upper == infinity || known.upper == known.lower);
            double entry = -infinity;
            for (const std::size_t bound : bounds) {
                entry = std::max(entry, all.operands()[bound].at(row));
            }
            if (entry < values[row]) {
                passages.insert(
                    passages.end(),
                    {{entry, Passage::Kind::entry, weights[row] / copies},
                     {values[row], known.upper == infinity ? Passage::Kind::censoring : Passage::Kind::event,
                      weights[row] / copies}});
            }
        }
    };
    for (std::size_t replicate = 0; replicate < replicates && is_on_the_right; ++replicate) {
        draws.for_each(replicate * draws.size() / replicates, 1,
                       [&](std::size_t /*draw*/, std::span<const double> values) {
                           all.set(values, random, random);
                           if (replicate == 0) {
                               add_passages(outcome.term.outcome, true, 0);
                               observed = kaplan_meier(std::exchange(passages, {}), times);
                           }
                           for (std::size_t round = 0; round < rounds; ++round) {
                               all.draw(random, drawn);
                               add_passages(drawn, false, round);
                           }
                           for (std::size_t time = 0;
                                const double chance : kaplan_meier(std::exchange(passages, {}), times)) {
                               curves[time++ * replicates + replicate] = chance;
                           }
                       });
        context.progress(1);
    }
    if (!is_on_the_right) {
        return;
    }
    Table& table = context.results().add_table(outcome.term.name + "_survival",
                                               {"time", "observed", "mean", "low", "high"});
    for (std::size_t time = 0; time < times.size(); ++time) {
        add_band(std::span(curves).subspan(time * replicates, replicates), mass,
                 table.rows.emplace_back(std::vector<Value>{times[time], observed[time]}));
    }
    if (context.results().wants_figures) {
        context.results().figures.push_back(
            {"Survival of " + outcome.term.name + " beside its replicates",
             fmt::format("Kaplan and Meier's estimate is black, and the band holds {:g}% of the replicates' "
                         "curves. Those are not censored, so the estimate may stray where few rows are left.",
                         100 * mass),
             specification(outcome, true), table});
    }
}

} // namespace credence::diagnostics
