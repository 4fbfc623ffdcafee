#include "estimands/estimates.hpp"
#include "learning/projection.hpp"
#include "limits.hpp"

#include <credence/detail/lists.hpp>

#include <boost/math/distributions/students_t.hpp>
#include <fmt/core.h>

#include <numeric>

namespace credence::causal {
namespace {

using Column = Projection::Column;

/// A regression whose columns are each a term of the controls times a term of the treatment. The first term
/// of each is 1.
class Regression {
public:
    struct Form {
        /// The highest power of a control.
        std::size_t degree;
        /// With the products of pairs of controls.
        bool paired;
        /// With the treatment times each term of the controls.
        bool crossed;
    };

    /// An average over the cases, and by how much one case of each row moves it.
    struct Average {
        double value = 0;
        Column influence{};
        /// Its variance, if the noise has variance 1 and the controls are fixed.
        double unit_variance = 0;
    };

    Regression(const EffectQuestion& question, const Nodes& controls, Form form)
        : cases_(question.cases), treatment_(question.treatment), rows_(cases_.size()),
          projection_(cases_.weights) {
        std::iota(rows_.begin(), rows_.end(), 0U);
        const bool is_plain = form.degree == 1 && !form.crossed;
        const double room =
            std::min(is_plain ? cases_.total - 1 : std::min(most_columns, cases_.total / cases_per_column),
                     static_cast<double>(limit::table_cells) / static_cast<double>(rows_.size()));
        doses_ = question.has_effect ? with_powers(treatment_, 1) : std::vector<Column>();
        const std::size_t crossed = form.crossed ? doses_.size() : 0;
        const auto has_room = [&] {
            return static_cast<double>(terms_.size() * (1 + crossed) + doses_.size() - crossed) <= room;
        };
        add_term(Column(rows_.size(), 1));
        for (std::size_t place = 0; place < controls.size() && has_room(); ++place) {
            std::ranges::for_each(with_powers(controls[place], form.degree),
                                  [&](const Column& term) { add_term(term); });
            for (const Node earlier : std::span(controls).first(form.paired ? place : 0)) {
                for (const Column& first : with_powers(earlier, 1)) {
                    for (const Column& second :
                         has_room() ? with_powers(controls[place], 1) : std::vector<Column>()) {
                        add_term(times(first, second));
                    }
                }
            }
        }
        fits = has_room();
        for (std::size_t dose = 0; dose < doses_.size() && fits; ++dose) {
            for (std::size_t term = 0; term < (dose < crossed ? terms_.size() : 1); ++term) {
                overlaps = overlaps && projection_.add(times(terms_[term], doses_[dose]));
                products_.emplace_back(term, dose + 1);
            }
        }
    }

    [[nodiscard]] double degrees() const { return cases_.total - static_cast<double>(projection_.size()); }

    /// Akaike's, summed over the outcomes.
    [[nodiscard]] double criterion(std::vector<Column> outcomes) const {
        double sum = 0;
        for (Column& outcome : outcomes) {
            projection_.fit(outcome);
            sum += cases_.total * std::log(projection_.dot(outcome, outcome)) +
                   2 * static_cast<double>(projection_.size());
        }
        return sum;
    }

    /// Of the outcome under each state of the treatment, or of its slope.
    [[nodiscard]] std::vector<Average> averages(Column outcome) const {
        const std::vector<double> coefficients = projection_.fit(outcome);
        // A case draws the fit towards itself, which this undoes (MacKinnon and White 1985).
        const Column errors = times(outcome, mapped(projection_.leverages(), [](double leverage) {
                                        return 1 / std::max(1 - leverage, 1e-3);
                                    }));
        std::vector<Average> all;
        for (std::size_t state = 0; state < std::max<std::size_t>(cases_.states[treatment_].size(), 1);
             ++state) {
            Column fitted(rows_.size());
            std::vector<double> means;
            for (const auto& [term, dose] : products_) {
                const double factor = dose_at(dose, state);
                std::transform(fitted.begin(), fitted.end(), terms_[term].begin(), fitted.begin(),
                               [slope = factor * coefficients[means.size()]](double sum, double value) {
                                   return sum + slope * value;
                               });
                means.push_back(factor * projection_.dot(terms_[term], terms_[0]) / cases_.total);
            }
            Average& average = all.emplace_back(
                Average{projection_.dot(fitted, terms_[0]) / cases_.total, projection_.influence(means)});
            average.unit_variance = projection_.dot(average.influence, average.influence);
            for (std::size_t row = 0; row < fitted.size(); ++row) {
                average.influence[row] =
                    average.influence[row] * errors[row] + (fitted[row] - average.value) / cases_.total;
            }
        }
        return all;
    }

    /// Whether there are cases enough for its columns, and whether they tell the treatment's apart from the
    /// others.
    bool fits = false;
    bool overlaps = true;

private:
    static constexpr double most_columns = 200;
    static constexpr double cases_per_column = 10;

    [[nodiscard]] std::vector<Column> with_powers(Node variable, std::size_t degree) const {
        std::vector<Column> columns = columns_of(cases_, variable, rows_);
        while (cases_.continuous(variable) && columns.size() < degree) {
            columns.push_back(times(columns.back(), columns[0]));
        }
        return columns;
    }

    void add_term(const Column& term) {
        if (projection_.add(term)) {
            products_.emplace_back(terms_.size(), 0);
            terms_.push_back(term);
        }
    }

    /// A term of the treatment if all had that state, or its derivative by a continuous treatment.
    [[nodiscard]] double dose_at(std::size_t dose, std::size_t state) const {
        if (!cases_.continuous(treatment_)) {
            return dose == 0 || dose == state ? 1 : 0;
        }
        if (dose == 0) {
            return 0;
        }
        const auto [least, most] = std::ranges::minmax(cases_.numbers[treatment_]);
        const auto [lowest, highest] = std::ranges::minmax(doses_[0]);
        return (highest - lowest) / (most - least);
    }

    const Cases& cases_;
    Node treatment_;
    std::vector<std::uint32_t> rows_;
    Projection projection_;
    std::vector<Column> terms_;
    /// Without the first.
    std::vector<Column> doses_;
    std::vector<std::pair<std::size_t, std::size_t>> products_;
};

/// The form with the treatment crossed where the cases allow, and curved if that fits better.
Regression choose_regression(const EffectQuestion& question, const std::vector<Column>& outcomes,
                             Results& results) {
    const std::string& treatment = question.dag.name(question.treatment);
    const std::string controls = question.dag.in_words(question.controls);
    const Regression plain(question, question.controls, {1, false, false});
    if (!plain.fits || !plain.overlaps) {
        throw InputError(plain.fits
                             ? fmt::format("the data can't show the effect of '{}': given {}, it does not "
                                           "vary, or has a state with no row",
                                           treatment, controls)
                             : fmt::format("a regression on '{}' and {} has too many columns for {} cases",
                                           treatment, controls, number_text(question.cases.total)),
                         plain.fits ? "" : "list columns of measurements under `continuous`");
    }
    Regression::Form best{1, false, !question.controls.empty()};
    const Regression crossed(question, question.controls, best);
    if (crossed.fits && !crossed.overlaps) {
        results.warnings.push_back(
            fmt::format("a stratum of {} lacks a treatment (no overlap, or positivity), so the effect there "
                        "is taken to be that elsewhere",
                        controls));
    }
    best.crossed = best.crossed && crossed.fits && crossed.overlaps;
    double lowest = (best.crossed ? crossed : plain).criterion(outcomes);
    const bool may_cross = best.crossed;
    bool tried_curves = false;
    for (const auto& [degree, paired] : {std::pair{2U, false}, {3U, false}, {3U, true}}) {
        for (const bool is_crossed : may_cross ? std::vector{true, false} : std::vector{false}) {
            if (const Regression curved(question, question.controls, {degree, paired, is_crossed});
                curved.fits && curved.overlaps) {
                tried_curves = true;
                if (const double criterion = curved.criterion(outcomes); criterion < lowest) {
                    lowest = criterion;
                    best = {degree, paired, is_crossed};
                }
                break;
            }
        }
    }
    if (!tried_curves && !question.cases.by_kind(question.controls).second.empty()) {
        results.warnings.push_back(fmt::format("there are too few cases to try curves in {}, so a confounder "
                                               "that does not act linearly would bias the effect",
                                               controls));
    }
    results.set("regression",
                question.controls.empty()
                    ? "with no controls"
                    : fmt::format("{} in {}{}{}", std::array{"linear", "quadratic", "cubic"}[best.degree - 1],
                                  controls, best.paired ? ", with their products" : "",
                                  best.crossed ? "; the effect may vary with the controls" : ""));
    return {question, question.controls, best};
}

} // namespace

Effects effects_by_regression(const EffectQuestion& question, const Options& options, StepContext& context) {
    constexpr double most_inflation = 10;
    const Cases& cases = question.cases;
    const Names treatments =
        cases.continuous(question.treatment) ? Names{"slope"} : cases.states[question.treatment];
    const Names names = cases.continuous(question.outcome) ? Names{"mean"} : cases.states[question.outcome];
    // A large offset would make the noise look like rounding.
    const double offset = cases.continuous(question.outcome) ? cases.numbers[question.outcome][0] : 0;
    const std::vector<Column> outcomes = mapped(indices(names.size()), [&](std::size_t state) {
        return cases.continuous(question.outcome)
                   ? mapped(cases.numbers[question.outcome], [&](double value) { return value - offset; })
                   : mapped(cases.columns[question.outcome],
                            [&](Cases::Code code) { return code == state ? 1.0 : 0.0; });
    });
    const double level = cases.continuous(question.treatment) ? 0 : offset;
    const Regression adjusted = choose_regression(
        question, {outcomes.begin() + (outcomes.size() > 1 ? 1 : 0), outcomes.end()}, context.results());
    EffectQuestion unadjusted = question;
    unadjusted.has_effect = true;
    const Regression plain(unadjusted, {}, {1, false, false});
    if (!plain.overlaps) {
        throw InputError(fmt::format("'{}' does not vary, or has a state with no row",
                                     question.dag.name(question.treatment)));
    }
    const double reach =
        quantile(boost::math::students_t(adjusted.degrees()), (1 + options.number("prob")) / 2);
    const Projection sums(cases.weights);
    Effects effects;
    effects.lines.resize(treatments.size() * names.size());
    effects.differences.resize(effects.lines.size() - names.size());
    double inflation = 0;
    for (std::size_t outcome = 0; outcome < names.size(); ++outcome) {
        context.progress(static_cast<double>(outcome) / static_cast<double>(names.size()));
        const auto set = adjusted.averages(outcomes[outcome]);
        const auto seen = plain.averages(outcomes[outcome]);
        for (std::size_t state = 0; state < treatments.size(); ++state) {
            const auto line = [&](double value, double observed, const Column& influence) {
                const double margin = reach * std::sqrt(sums.dot(influence, influence));
                return Effects::Line{treatments[state], names[outcome], value,
                                     observed,          value - margin, value + margin};
            };
            effects.lines[state * names.size() + outcome] =
                line(level + set[state].value, level + seen[state].value, set[state].influence);
            if (state > 0) {
                Column gap = set[state].influence;
                std::transform(gap.begin(), gap.end(), set[0].influence.begin(), gap.begin(), std::minus());
                effects.differences[(state - 1) * names.size() + outcome] =
                    line(set[state].value - set[0].value, seen[state].value - seen[0].value, gap);
            }
            inflation = std::max(inflation, set[state].unit_variance / seen[state].unit_variance);
        }
    }
    if (inflation > most_inflation) {
        context.results().warnings.push_back(
            fmt::format("the treatment all but follows from {} (little overlap), so the effect rests on the "
                        "regression's form beyond the data",
                        question.dag.in_words(question.controls)));
    }
    return effects;
}

} // namespace credence::causal
