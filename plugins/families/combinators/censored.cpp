#include "curve.hpp"
#include "interval_mass.hpp"
#include "row_subset.hpp"

#include <credence/plugin.hpp>
#include <credence/sdk/by_row.hpp>
#include <credence/sdk/centred.hpp>
#include <credence/sdk/incomplete.hpp>
#include <credence/sdk/mean_operand.hpp>
#include <credence/sdk/special.hpp>

#include <algorithm>
#include <cmath>

namespace credence::families {
namespace {

using Function = Part::Function;

/// Where a row's true value lies, given its outcome.
enum class Kind { exact, at_most, at_least, between };

class Censored final : public Likelihood, public Incomplete {
public:
    explicit Censored(const Call& call)
        : part_(call["distribution"], "censored"), left_(operand_of(call, "left_censored")),
          right_(operand_of(call, "right_censored")), until_(operand_of(call, "until")) {
        part_.require_cumulative();
        if (!left_ && !right_ && !until_) {
            throw InputError("'censored' is not told which rows are censored",
                             "give left_censored= or right_censored=, each a column of 0 and 1, or until=, a "
                             "column of upper ends");
        }
    }

    double log_density(const Rows& rows, Scratch& scratch) const override {
        if (rows.each.empty()) {
            const double total = add_kinds(rows, scratch);
            return std::isnan(total) ? -infinity : total;
        }
        add_kinds({rows.count, rows.value, rows.operands, {}, rows.each}, scratch);
        if (rows.with_gradient) {
            add_kinds({rows.count, rows.value, rows.operands, rows.weights, {}, true}, scratch);
        }
        double total = 0;
        for (std::size_t row = 0; row < rows.count; ++row) {
            total += record(rows, row, rows.each[row]);
        }
        return total;
    }

    [[nodiscard]] std::unique_ptr<Shortcut> bind(const Observations& observations) const override {
        const Rows& rows = observations.rows;
        for (std::size_t row = 0; row < rows.count; ++row) {
            if (kind(rows, row) == Kind::between) {
                return nullptr;
            }
        }
        auto shortcut = std::make_unique<SubsetsShortcut>();
        const auto add = [&](Kind wanted, Function function, double shift) {
            shortcut->subsets
                .emplace_back(
                    observations, part_.slots(), [&](std::size_t row) { return kind(rows, row) == wanted; },
                    shift)
                .take(part_, function);
        };
        add(Kind::exact, Function::density, 0);
        add(Kind::at_most, Function::cdf, 0);
        add(Kind::at_least, Function::survival, part_.discrete() ? -1 : 0);
        return shortcut;
    }

    void complete(Operands operands, Random& random, std::span<double> values,
                  Scratch& scratch) const override {
        const Rows rows{values.size(), {values}, operands};
        Scratch::Frame frame(scratch);
        const auto lower = frame.take(rows.count);
        const auto upper = frame.take(rows.count);
        const auto drawn = frame.take(rows.count);
        for (std::size_t row = 0; row < rows.count; ++row) {
            const Range known = range_of(rows, row);
            lower[row] = known.lower;
            upper[row] = known.upper;
            drawn[row] = std::isnan(values[row]) || known.lower == known.upper ? 0 : not_a_number;
        }
        part_.draw_within({lower}, {upper}, operands, random, drawn, scratch);
        for (std::size_t row = 0; row < rows.count; ++row) {
            if (!std::isnan(values[row]) && lower[row] != upper[row]) {
                values[row] = !std::isnan(drawn[row])
                                  ? drawn[row]
                                  : draw_between(lower[row], upper[row],
                                                 view(part_.row_operands(operands, row)), random, scratch);
            }
        }
    }

    [[nodiscard]] const Distribution* uncensored() const override { return &part_.distribution(); }
    [[nodiscard]] std::optional<Range> known_range(const Rows& rows, std::size_t row) const override {
        return range_of(rows, row);
    }

    [[nodiscard]] std::optional<BadValue> check(const Rows& rows) const override {
        const Range hull = part_.hull();
        std::vector<double> values(rows.value.values.empty() ? 0 : rows.count);
        for (std::size_t row = 0; row < values.size(); ++row) {
            values[row] = rows.value.at(row);
            const bool left = flagged(left_, rows, row);
            const bool right = flagged(right_, rows, row);
            if (left && right && !std::isnan(values[row])) {
                return BadValue{right_, rows.operands[*right_].values.size() > 1 ? row : 0,
                                "0 in a row that is left-censored"};
            }
            if (auto fault = check_until(rows, row, hull)) {
                return fault;
            }
            if (part_.discrete()) {
                continue;
            }
            const bool between = kind(rows, row) == Kind::between;
            if (left && values[row] <= hull.lower) {
                return BadValue{
                    {}, row, "above " + number_text(hull.lower) + " in a row that is left-censored"};
            }
            if ((right || between) && values[row] >= hull.upper) {
                return BadValue{{},
                                row,
                                "below " + number_text(hull.upper) + " in a row that is " +
                                    (right ? "right-censored" : "an interval")};
            }
            // A limit may lie at an end that values never reach, as for a subject who left at time 0.
            if (between || (right && values[row] == hull.lower) || (left && values[row] == hull.upper)) {
                values[row] = not_a_number;
            }
        }
        return part_.distribution().check({rows.count, {values}, rows.operands});
    }

private:
    [[nodiscard]] Parts needs(std::type_index ability) const override {
        return is_among<Likelihood>(ability) ? part_.alone() : Parts();
    }
    /// Predictions are uncensored. Any other ability might take a limit for the true value.
    [[nodiscard]] const Distribution* lender(std::type_index ability) const override {
        return is_among<Scalar, Draw, Moments, MeanOperand, Mode, Centred>(ability) ? &part_.distribution()
                                                                                    : nullptr;
    }

    static bool flagged(std::optional<std::size_t> flags, const Rows& rows, std::size_t row) {
        return flags && rows.operands[*flags].at(row) != 0;
    }

    [[nodiscard]] double until(const Rows& rows, std::size_t row) const {
        return until_ ? rows.operands[*until_].at(row) : not_a_number;
    }

    [[nodiscard]] Kind kind(const Rows& rows, std::size_t row) const {
        if (flagged(left_, rows, row)) {
            return Kind::at_most;
        }
        const double end = until(rows, row);
        if (flagged(right_, rows, row) || end == infinity) {
            return Kind::at_least;
        }
        return std::isnan(end) || end == rows.value.at(row) ? Kind::exact : Kind::between;
    }

    [[nodiscard]] Range range_of(const Rows& rows, std::size_t row) const {
        const Kind known = kind(rows, row);
        const double value = rows.value.at(row);
        return {known == Kind::at_most ? -infinity : value,
                known == Kind::at_least  ? infinity
                : known == Kind::between ? until(rows, row)
                                         : value,
                true, true};
    }

    [[nodiscard]] std::optional<BadValue> check_until(const Rows& rows, std::size_t row,
                                                      const Range& hull) const {
        const double start = rows.value.at(row);
        const double end = until(rows, row);
        if (std::isnan(start) || std::isnan(end)) {
            return {};
        }
        const auto fault = [&](const std::string& rule) {
            return BadValue{until_, rows.operands[*until_].values.size() > 1 ? row : 0, rule};
        };
        if (flagged(left_, rows, row) || flagged(right_, rows, row)) {
            return fault("missing in a row that is left-censored or right-censored");
        }
        if (end < start) {
            return fault("at least the outcome, which is " + number_text(start));
        }
        if (end > start && end <= hull.lower && !part_.discrete()) {
            return fault("above " + number_text(hull.lower));
        }
        return {};
    }

    /// By inversion. Both ends are included.
    double draw_between(double lower, double upper, Operands operands, Random& random,
                        Scratch& scratch) const {

        const RowCurve curve(part_.distribution(), operands, scratch);
        const double before = part_.discrete() ? lower - 1 : lower;
        // A uniform draw between the tails at the two ends, on the side where they keep their digits.
        const bool above = curve.log_tail(before, false) > -log_two;
        const double share = random.uniform();
        const double log_tail = log_sum_exp(curve.log_tail(before, above) + std::log(share),
                                            curve.log_tail(upper, above) + std::log1p(-share));
        const double log_odds = log_tail - log1mexp(log_tail);
        Range range = range_at(as<Scalar>()->bounds(), operands);
        range.lower = std::max(range.lower, lower);
        range.upper = std::min(range.upper, part_.discrete() ? std::floor(upper) : upper);
        return std::isfinite(log_odds) && range.lower <= range.upper
                   ? quantile(curve, range, above ? -log_odds : log_odds)
                   : not_a_number;
    }

    double add_kinds(const Rows& rows, Scratch& scratch) const {
        Scratch::Frame frame(scratch);
        const auto weights = frame.take(rows.count);
        const auto only = [&](Kind wanted, const Operand& value) {
            for (std::size_t row = 0; row < rows.count; ++row) {
                weights[row] = kind(rows, row) == wanted ? rows.weight(row) : 0;
            }
            return Rows{rows.count, value, rows.operands, weights, rows.each, rows.with_gradient};
        };
        Operand start = rows.value;
        if (part_.discrete()) {
            // A count may be its lower limit itself.
            const auto before = frame.take(start.values.size());
            std::ranges::transform(start.values, before.begin(), [](double limit) { return limit - 1; });
            start = {before};
        }
        double total = part_.evaluate_weighted(Function::density, only(Kind::exact, rows.value), scratch);
        if (left_) {
            total += part_.evaluate_weighted(Function::cdf, only(Kind::at_most, rows.value), scratch);
        }
        total += part_.evaluate_weighted(Function::survival, only(Kind::at_least, start), scratch);
        if (until_) {
            const auto work = [&](const Rows& chosen) { return add_intervals(chosen, scratch); };
            total += part_.on_weighted_rows(only(Kind::between, start), until_, scratch, std::cref(work));
        }
        return total;
    }

    double add_intervals(Rows rows, Scratch& scratch) const {
        Scratch::Frame frame(scratch);
        rows.each = rows.each.empty() ? frame.take(rows.count) : rows.each;
        log_interval_mass(part_, rows.value, rows.operands[*until_], rows, scratch);
        double total = 0;
        for (std::size_t row = 0; row < rows.count; ++row) {
            total += record(rows, row, rows.each[row]);
        }
        return total;
    }

    Part part_;
    std::optional<std::size_t> left_;
    std::optional<std::size_t> right_;
    std::optional<std::size_t> until_;
};

Argument flag_argument(std::string name, const std::string& side) {
    return {.name = std::move(name),
            .range = range::whole(0, 1),
            .help = "1 in each row whose true value is the outcome or " + side + ", and 0 elsewhere.",
            .optional = true,
            .by_name = true,
            .fixed = true,
            .of_observation = true};
}

} // namespace
} // namespace credence::families

CREDENCE_PLUGIN(plugin) {
    using namespace credence::families;
    plugin.add(credence::DistributionDeclaration{
        .name = "censored",
        .help = "Outcomes of which some are known only to lie beyond a limit, which the outcome then holds, "
                "or between the outcome and `until`. Predictions are uncensored.",
        .arguments = {distribution_argument("distribution", "A family of one number that has a CDF."),
                      flag_argument("left_censored", "less"),
                      flag_argument("right_censored", "more"),
                      {.name = "until",
                       .range = credence::range::extended_real,
                       .help = "The upper end of an interval that starts at the outcome and holds the true "
                               "value. It is missing in the other rows.",
                       .optional = true,
                       .by_name = true,
                       .fixed = true,
                       .of_observation = true}},
        .make = [](const credence::Call& call) { return std::make_unique<Censored>(call); }});
}
