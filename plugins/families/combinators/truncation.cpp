#include "truncation.hpp"

#include "curve.hpp"
#include "interval_mass.hpp"

#include <credence/sdk/by_row.hpp>
#include <credence/sdk/interval_support.hpp>
#include <credence/sdk/special.hpp>

#include <algorithm>

namespace credence::families {
namespace {

class Truncated final : public Likelihood,
                        public Prior,
                        public Scalar,
                        public Cumulative,
                        public Draw,
                        public Moments,
                        public Mode {
public:
    Truncated(Part part, const Kept& kept)
        : part_(std::move(part)), lower_(kept.lower), upper_(kept.upper), least_(kept.least),
          bounds_(narrowed_bounds()), support_(bounds_) {}

    [[nodiscard]] Bounds bounds() const override { return bounds_; }
    [[nodiscard]] const Support& support() const override { return support_; }

    double log_density(const Rows& rows, Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const Ends ends = ends_of(rows.operands, frame);
        Rows inner = rows;
        inner.each = frame.take(rows.count);
        part_.evaluate(Part::Function::density, inner, scratch);
        const Operand mass = divide_by_mass(ends, rows, frame, scratch);
        double total = 0;
        for (std::size_t row = 0; row < rows.count; ++row) {
            const bool possible = within(rows.value.at(row), rows.operands, row) && mass.at(row) > -infinity;
            total += record(rows, row, possible ? inner.each[row] - mass.at(row) : -infinity);
        }
        return total;
    }

    double log_cdf(const Rows& rows, Scratch& scratch) const override {
        return log_tail(rows, false, scratch);
    }
    double log_survival(const Rows& rows, Scratch& scratch) const override {
        return log_tail(rows, true, scratch);
    }

    void draw(Operands operands, Random& random, std::span<double> out, Scratch& scratch) const override {
        std::ranges::fill(out, not_a_number);
        part_.draw_within(lower_bound(operands), upper_bound(operands), operands, random, out, scratch);
        for (std::size_t row = 0; row < out.size(); ++row) {
            if (std::isnan(out[row])) {
                const OperandList own = row_operands(operands, row);
                const RowCurve curve(*this, view(own), scratch);
                const double share = random.uniform();
                out[row] = std::isnan(curve.log_tail(infinity, false))
                               ? not_a_number
                               : quantile(curve, range_at(bounds_, view(own)), std::log(share / (1 - share)));
            }
        }
    }

    void moments(Operands operands, std::span<double> mean, std::span<double> variance,
                 Scratch& scratch) const override {
        const auto* inner = part_.as<Moments>();
        std::ranges::fill(variance, not_a_number);
        if (inner != nullptr && cuts_only_zero(operands)) {
            moments_without_zero(operands, mean, variance, scratch);
        } else if (const auto* closed = part_.as<MomentsWithin>()) {
            closed->moments_within(operands, lower_bound(operands), upper_bound(operands), mean, variance,
                                   scratch);
        }
        MeanAndVariance found;
        for (std::size_t row = 0; row < mean.size(); ++row) {
            if (std::isfinite(variance[row])) {
                continue;
            }
            if (row == 0 || !shared(operands)) {
                const OperandList own = row_operands(operands, row);
                MeanAndVariance whole;
                if (inner != nullptr) {
                    inner->moments(view(own), {&whole.mean, 1}, {&whole.variance, 1}, scratch);
                }
                found = integrate_moments(RowCurve(*this, view(own), scratch), range_at(bounds_, view(own)),
                                          whole.mean);
            }
            mean[row] = found.mean;
            variance[row] = found.variance;
        }
    }

    void mode(Operands operands, std::span<double> out, Scratch& scratch) const override {
        for (std::size_t row = 0; row < out.size(); ++row) {
            const OperandList own = row_operands(operands, row);
            std::vector<double> peak{not_a_number};
            if (const auto* inner = part_.as<Mode>()) {
                inner->mode(view(own), peak, scratch);
            }
            out[row] = find_mode(RowCurve(*this, view(own), scratch), range_at(bounds_, view(own)), peak);
        }
    }

    [[nodiscard]] std::optional<BadValue> check(const Rows& rows) const override {
        const Range hull = part_.hull();
        for (std::size_t row = 0; row < rows.count; ++row) {
            const double lower = limit(lower_, rows.operands, row, least_);
            const double upper = limit(upper_, rows.operands, row, infinity);
            const auto fault = [&](std::optional<std::size_t> operand, const std::string& rule) {
                const bool by_row = !operand || rows.operands[*operand].values.size() > 1;
                return BadValue{operand, by_row ? row : 0, rule};
            };
            if (lower_ && !keeps_any(lower, hull.upper)) {
                return fault(lower_, "low enough to leave some of '" + part_.name() + "', which ends at " +
                                         number_text(hull.upper));
            }
            if (upper_ && !keeps_any(std::max(lower, hull.lower), upper)) {
                return fault(upper_, "high enough to leave some values, which start at " +
                                         number_text(std::max(lower, hull.lower)));
            }
            const double value = rows.value.values.empty() ? not_a_number : rows.value.at(row);
            if (value < lower) {
                return fault({}, "at least the lower bound, which is " + number_text(lower));
            }
            if (value > upper) {
                return fault({}, "at most the upper bound, which is " + number_text(upper));
            }
        }
        return part_.distribution().check(rows);
    }

private:
    /// The kept values are those above `from`, up to and with `to`.
    struct Ends {
        Operand from{};
        Operand to{};
    };

    [[nodiscard]] Parts needs(std::type_index ability) const override {
        return is_among<Likelihood, Prior>(ability) ? part_.alone() : Parts();
    }

    [[nodiscard]] Bounds narrowed_bounds() const {
        Bounds bounds = part_.as<Scalar>()->bounds();
        if (least_ > bounds.range.lower) {
            bounds.range.lower = least_;
            bounds.range.includes_lower = true;
        }
        if (lower_) {
            bounds.lower_operands.push_back(*lower_);
        }
        if (upper_) {
            bounds.upper_operands.push_back(*upper_);
        }
        return bounds;
    }

    static double limit(std::optional<std::size_t> bound, Operands operands, std::size_t row,
                        double otherwise) {
        return bound && !operands[*bound].values.empty() ? operands[*bound].at(row) : otherwise;
    }

    [[nodiscard]] bool within(double value, Operands operands, std::size_t row) const {
        return value >= limit(lower_, operands, row, least_) &&
               value <= limit(upper_, operands, row, infinity);
    }

    [[nodiscard]] bool keeps_any(double lower, double upper) const {
        return part_.discrete() ? std::ceil(lower) <= std::floor(upper) : lower < upper;
    }

    [[nodiscard]] bool shared(Operands operands) const {
        return part_.shared(operands) && (!lower_ || operands[*lower_].values.size() == 1) &&
               (!upper_ || operands[*upper_].values.size() == 1);
    }

    [[nodiscard]] OperandList row_operands(Operands operands, std::size_t row) const {
        OperandList own = part_.row_operands(operands, row);
        for (const auto& bound : {lower_, upper_}) {
            if (bound) {
                own[*bound] = row_of(own[*bound], row, 1);
            }
        }
        return own;
    }

    [[nodiscard]] bool cuts_only_zero(Operands operands) const {
        return is_count_ && !upper_ && (!lower_ || operands[*lower_].values.size() == 1) &&
               limit(lower_, operands, 0, least_) == 1;
    }

    /// A variance that is so small that it would cancel is NaN.
    void moments_without_zero(Operands operands, std::span<double> mean, std::span<double> variance,
                              Scratch& scratch) const {
        Scratch::Frame frame(scratch);
        const auto log_kept = frame.take(mean.size());
        log_mass_above_zero(part_, {.count = mean.size(), .operands = operands, .each = log_kept}, scratch);
        part_.as<Moments>()->moments(operands, mean, variance, scratch);
        for (std::size_t row = 0; row < mean.size(); ++row) {
            const double kept = std::exp(log_kept[row]);
            mean[row] /= kept;
            variance[row] = variance[row] / kept + square(mean[row]) * (kept - 1);
            variance[row] = variance[row] > 1e-4 ? variance[row] : not_a_number;
        }
    }

    [[nodiscard]] Operand lower_bound(Operands operands) const {
        return lower_ ? operands[*lower_] : Operand{{&least_, 1}};
    }
    [[nodiscard]] Operand upper_bound(Operands operands) const {
        return upper_ ? operands[*upper_] : Operand{{&infinity, 1}};
    }

    Ends ends_of(Operands operands, Scratch::Frame& frame) const {
        Ends ends{lower_ ? operands[*lower_] : Operand{}, upper_ ? operands[*upper_] : Operand{}};
        if (least_ > -infinity) {
            ends.from = {{&least_, 1}};
        }
        if (part_.discrete()) {
            const auto before = frame.take(ends.from.values.size());
            std::transform(ends.from.values.begin(), ends.from.values.end(), before.begin(),
                           [](double lower) { return std::ceil(lower) - 1; });
            ends = {{before}, {ends.to.values}};
        }
        return ends;
    }

    /// Gives the log of the kept mass, once if all rows share it, and subtracts its weighted derivatives.
    Operand divide_by_mass(const Ends& ends, const Rows& rows, Scratch::Frame& frame,
                           Scratch& scratch) const {
        const std::size_t count = shared(rows.operands) ? 1 : rows.count;
        const auto weights = frame.take(count);
        std::fill(weights.begin(), weights.end(), 0.0);
        for (std::size_t row = 0; row < rows.count; ++row) {
            weights[count == 1 ? 0 : row] -= rows.weight(row);
        }
        const Rows mass{count, {}, rows.operands, weights, frame.take(count), rows.with_gradient};
        if (cuts_only_zero(rows.operands)) {
            log_mass_above_zero(part_, mass, scratch);
        } else {
            log_interval_mass(part_, ends.from, ends.to, mass, scratch);
        }
        return {mass.each};
    }

    double log_tail(const Rows& rows, bool above, Scratch& scratch) const {
        // A hurdle asks this at every gradient, to learn whether the arguments are valid.
        if (!above && rows.value.values.size() == 1 && rows.value.at(0) == infinity &&
            cuts_only_zero(rows.operands)) {
            return part_.evaluate(Part::Function::cdf, rows, scratch);
        }
        Scratch::Frame frame(scratch);
        const Ends ends = ends_of(rows.operands, frame);
        const auto certain = [&](std::size_t row) {
            const double value = rows.value.at(row);
            return above ? value <= (ends.from.values.empty() ? -infinity : ends.from.at(row))
                         : value >= (upper_ ? ends.to.at(row) : infinity);
        };
        const auto weights = frame.take(rows.count);
        for (std::size_t row = 0; row < rows.count; ++row) {
            weights[row] = certain(row) ? 0 : rows.weight(row);
        }
        const Rows tail{rows.count, {}, rows.operands, weights, frame.take(rows.count), rows.with_gradient};
        log_interval_mass(part_, above ? rows.value : ends.from, above ? ends.to : rows.value, tail, scratch);
        const Operand mass = divide_by_mass(ends, tail, frame, scratch);
        double total = 0;
        for (std::size_t row = 0; row < rows.count; ++row) {
            const double share = certain(row) ? 0 : std::min(tail.each[row] - mass.at(row), 0.0);
            total += record_tail(rows, row, mass.at(row) > -infinity ? share : not_a_number);
        }
        return total;
    }

    Part part_;
    std::optional<std::size_t> lower_;
    std::optional<std::size_t> upper_;
    double least_;
    bool is_count_ = part_.discrete() && part_.hull().lower >= 0;
    Bounds bounds_;
    IntervalSupport support_;
};

} // namespace

std::unique_ptr<Distribution> truncate(Part part, const Kept& kept) {
    return std::make_unique<Truncated>(std::move(part), kept);
}

} // namespace credence::families
