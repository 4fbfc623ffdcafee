#include "estimands/estimates.hpp"
#include "estimands/plug_in.hpp"
#include "limits.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <map>

namespace credence::causal {
namespace {

/// The effect of one variable on another, in some cases. Its tables have a row for each treatment.
class Estimate {
public:
    Estimate(const Cases& cases, const Formula& estimand, Node treatment, Node outcome)
        : cases_(cases), estimand_(estimand), treatments_{treatment}, outcome_(outcome),
          width_(cases.states[outcome].size()),
          observational_(plug_in(cases.weights, PlugIn::Fill::zero)
                             .evaluate(probability({outcome}, treatments_), {treatment, outcome})) {
        scale_rows(observational_);
    }

    [[nodiscard]] const std::vector<double>& observational() const { return observational_; }

    /// It is NaN for a treatment that no case had.
    [[nodiscard]] std::vector<double> interventional(const std::vector<double>& weights) const {
        std::vector<double> cells = evaluate(weights, PlugIn::Fill::pooled);
        scale_rows(cells);
        for (std::size_t cell = 0; cell < cells.size(); ++cell) {
            cells[cell] = std::isnan(observational_[cell]) ? not_a_number : cells[cell];
        }
        return cells;
    }

    void warn_of_gaps(const Dag& dag, bool bounded, Results& results) const {
        const std::vector<double> known = evaluate(cases_.weights, PlugIn::Fill::zero);
        const std::vector<double> given = interventional(cases_.weights);
        const Node treatment = treatments_[0];
        double furthest = 0;
        for (std::size_t start = 0; start < known.size(); start += width_) {
            if (std::isnan(observational_[start])) {
                results.warnings.push_back(fmt::format("no row has {} = {}, so its effect is unknown",
                                                       dag.name(treatment),
                                                       cases_.states[treatment][start / width_]));
                continue;
            }
            double distance = 0;
            for (std::size_t cell = start; cell < start + width_; ++cell) {
                distance += std::isnan(given[cell]) ? 1 : std::abs(given[cell] - known[cell]);
            }
            furthest = std::max(furthest, distance);
        }
        if (furthest > 1e-12) {
            results.warnings.push_back(fmt::format(
                "a stratum lacks a treatment (no overlap, or positivity){}. The treatment's rows from all "
                "strata stand in there, so {}. Merge strata, or keep only those with every treatment",
                gaps_text(dag),
                bounded
                    ? fmt::format("a probability may be off by up to {:.2g} beyond its interval", furthest)
                    : "the effect may be far off"));
        }
    }

private:
    [[nodiscard]] PlugIn plug_in(const std::vector<double>& weights, PlugIn::Fill fill) const {
        return {cases_, weights, treatments_, fill};
    }

    [[nodiscard]] std::vector<double> evaluate(const std::vector<double>& weights, PlugIn::Fill fill) const {
        return plug_in(weights, fill).evaluate(estimand_, {treatments_[0], outcome_});
    }

    void scale_rows(std::vector<double>& cells) const {
        for (std::size_t start = 0; start < cells.size(); start += width_) {
            const std::span row(&cells[start], width_);
            const double sum = total_of(row);
            for (double& cell : row) {
                cell = sum > 0 ? cell / sum : not_a_number;
            }
        }
    }

    [[nodiscard]] std::string gaps_text(const Dag& dag) const {
        std::string text;
        for (const PlugIn::Gap& gap : plug_in(cases_.weights, PlugIn::Fill::zero).gaps(estimand_)) {
            text += text.empty() ? ": no row has " : "; none has ";
            for (std::size_t place = 0; place < gap.nodes.size(); ++place) {
                text += fmt::format("{}{} = {}", place == 0 ? "" : " and ", dag.name(gap.nodes[place]),
                                    cases_.states[gap.nodes[place]][gap.states[place]]);
            }
        }
        return text;
    }

    const Cases& cases_;
    const Formula& estimand_;
    Nodes treatments_;
    Node outcome_;
    std::size_t width_;
    std::vector<double> observational_;
};

/// Adds to each stratum a part of a case whose outcome is unknown, which is a last state of its own. A
/// treatment's parts have the length 1/2, and are in proportion to how many cases each case there stands for.
/// The bootstrap alone finds no variance in a stratum whose few cases agree, and the parts make up for that.
Cases with_unknown_outcomes(Cases cases, Node treatment, Node outcome) {
    using Stratum = std::vector<Cases::Code>;
    const auto untreated = [&](Stratum stratum) {
        stratum[treatment] = 0;
        return stratum;
    };
    std::map<Stratum, double> parts;
    std::map<Stratum, double> totals;
    for (std::size_t index = 0; index < cases.size(); ++index) {
        Stratum stratum;
        for (const std::vector<Cases::Code>& column : cases.columns) {
            stratum.push_back(column.empty() ? Cases::missing : column[index]);
        }
        stratum[outcome] = static_cast<Cases::Code>(cases.states[outcome].size());
        parts[stratum] += cases.weights[index];
        totals[untreated(stratum)] += cases.weights[index];
    }
    std::vector<double> lengths(cases.states[treatment].size());
    for (auto& [stratum, part] : parts) {
        part = totals[untreated(stratum)] / part;
        lengths[stratum[treatment]] = std::hypot(lengths[stratum[treatment]], part);
    }
    cases.states[outcome].emplace_back();
    for (const auto& [stratum, part] : parts) {
        for (std::size_t node = 0; node < stratum.size(); ++node) {
            if (!cases.columns[node].empty()) {
                cases.columns[node].push_back(stratum[node]);
            }
        }
        cases.total += cases.weights.emplace_back(part / lengths[stratum[treatment]] / 2);
    }
    return cases;
}

/// The equal-tailed interval of a value that lies between two ends at each draw, or NaNs.
template <class Ends> std::pair<double, double> interval(std::size_t count, double mass, Ends ends) {
    std::vector<double> lows(count);
    std::vector<double> highs(count);
    for (std::size_t draw = 0; draw < count; ++draw) {
        std::tie(lows[draw], highs[draw]) = ends(draw);
    }
    if (count == 0 || any_nan(lows)) {
        return {not_a_number, not_a_number};
    }
    std::ranges::sort(lows);
    std::ranges::sort(highs);
    const auto tail = static_cast<std::size_t>((1 - mass) / 2 * static_cast<double>(count));
    return {lows[tail], highs[count - 1 - tail]};
}

/// The Bayesian bootstrap (Rubin 1981): the cases' shares are Dirichlet in their counts. As [cell][draw].
Tables posterior(const Estimate& estimate, const Cases& cases, const Options& options, StepContext& context) {
    const std::size_t count = options.count("draws");
    if (estimate.observational().size() * count > limit::table_cells) {
        throw InputError(options.config("draws").position(),
                         fmt::format("{} draws of {} probabilities are more than the limit of {} numbers",
                                     count, estimate.observational().size(), limit::table_cells),
                         "group the values of the treatment and outcome, or lower `draws`");
    }
    Tables draws(estimate.observational().size(), std::vector<double>(count));
    std::atomic<std::size_t> done = 0;
    parallel_for(count, [&](std::size_t draw) {
        context.progress(static_cast<double>(done++) / static_cast<double>(count));
        Random random = context.random(draw);
        std::vector<double> weights = cases.weights;
        for (double& weight : weights) {
            weight = std::max(random.gamma(weight), 1e-100);
        }
        const std::vector<double> cells = estimate.interventional(weights);
        for (std::size_t cell = 0; cell < cells.size(); ++cell) {
            draws[cell][draw] = cells[cell];
        }
    });
    return draws;
}

} // namespace

// The draws have the unknown outcome too. Each end of an interval takes it as the worst for that end.
Effects effects_by_frequencies(const EffectQuestion& question, const Options& options, StepContext& context) {
    const Cases& cases = question.cases;
    const Formula& estimand = question.estimand;
    const Estimate estimate(cases, estimand, question.treatment, question.outcome);
    estimate.warn_of_gaps(question.dag, question.is_bounded, context.results());
    const Cases wider = with_unknown_outcomes(cases, question.treatment, question.outcome);
    const Tables draws =
        posterior(Estimate(wider, estimand, question.treatment, question.outcome), wider, options, context);
    const Names& outcomes = cases.states[question.outcome];
    const auto ends = [&](std::size_t cell, std::size_t draw) {
        const std::size_t first = cell / outcomes.size() * (outcomes.size() + 1);
        const double known = draws[first + cell % outcomes.size()][draw];
        return std::pair(known, std::min(known + draws[first + outcomes.size()][draw], 1.0));
    };
    const std::size_t count = options.count("draws");
    const std::vector<double> set = estimate.interventional(cases.weights);
    const std::vector<double>& seen = estimate.observational();
    Effects effects;
    for (std::size_t cell = 0; cell < set.size(); ++cell) {
        const std::string& treatment = cases.states[question.treatment][cell / outcomes.size()];
        const std::size_t base = cell % outcomes.size();
        const auto [low, high] =
            interval(count, options.number("prob"), [&](std::size_t draw) { return ends(cell, draw); });
        effects.lines.push_back({treatment, outcomes[base], set[cell], seen[cell], low, high});
        if (cell != base) {
            const auto [least, most] = interval(count, options.number("prob"), [&](std::size_t draw) {
                return std::pair(ends(cell, draw).first - ends(base, draw).second,
                                 ends(cell, draw).second - ends(base, draw).first);
            });
            effects.differences.push_back(
                {treatment, outcomes[base], set[cell] - set[base], seen[cell] - seen[base], least, most});
        }
    }
    return effects;
}

} // namespace credence::causal
