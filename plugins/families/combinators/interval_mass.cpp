#include "interval_mass.hpp"

#include <credence/sdk/detail/row_loop.hpp>
#include <credence/sdk/special.hpp>

#include <algorithm>

namespace credence::families {
namespace {

using Function = Part::Function;

/// Two tails whose logs are closer than this lose digits in their difference.
constexpr double narrow_gap = 1.0 / 64;

/// The mass of one narrow interval, as a sum over its whole numbers or by five-point Gauss-Legendre.
class NarrowInterval {
public:
    NarrowInterval(const Part& part, double from, double to, const Rows& rows, std::size_t row)
        : part_(part), from_(from), to_(to), operands_(part.row_operands(rows.operands, row)) {
        if (!part.discrete()) {
            constexpr std::array places{-0.9061798459386640, -0.5384693101056831, 0.0, 0.5384693101056831,
                                        0.9061798459386640};
            constexpr std::array weights{0.2369268850561891, 0.4786286704993665, 0.5688888888888889,
                                         0.4786286704993665, 0.2369268850561891};
            for (; count_ < places.size(); ++count_) {
                points_[count_] = from + (to - from) * (1 + places[count_]) / 2;
                shares_[count_] = (to - from) * weights[count_] / 2;
            }
        } else if (const double count = std::floor(to) - std::floor(from); count <= most_points) {
            for (; static_cast<double>(count_) < count; ++count_) {
                points_[count_] = std::floor(to) - static_cast<double>(count_);
                shares_[count_] = 1;
            }
        }
    }

    /// NaN if the interval holds too many whole numbers, or no density. Call it once.
    double log_mass(Scratch& scratch) {
        if (count_ == 0) {
            return not_a_number;
        }
        std::array<double, most_points> logs{};
        Rows rows = at_points();
        rows.each = std::span(logs).first(count_);
        part_.evaluate(Function::density, rows, scratch);
        const double largest = *std::max_element(rows.each.begin(), rows.each.end());
        double total = 0;
        for (std::size_t index = 0; index < count_; ++index) {
            total += shares_[index] *= std::exp(logs[index] - largest);
        }
        for (double& share : shares_) {
            share /= total;
        }
        return log_mass_ = largest + std::log(total);
    }

    void add_gradient(double weight, Scratch& scratch) {
        for (double& share : shares_) {
            share *= weight;
        }
        Rows rows = at_points();
        rows.weights = std::span(shares_).first(count_);
        rows.with_gradient = true;
        part_.evaluate(Function::density, rows, scratch);
    }

    /// The derivative by the upper end, or minus that by the lower one.
    [[nodiscard]] double slope_at_end(bool upper, Scratch& scratch) const {
        const Rows rows{.value = {{upper ? &to_ : &from_, 1}}, .operands = view(operands_)};
        return part_.discrete() ? 0 : std::exp(part_.evaluate(Function::density, rows, scratch) - log_mass_);
    }

private:
    static constexpr std::size_t most_points = 32;

    [[nodiscard]] Rows at_points() const {
        return {.count = count_, .value = {std::span(points_).first(count_)}, .operands = view(operands_)};
    }

    const Part& part_;
    double from_;
    double to_;
    OperandList operands_;
    std::size_t count_ = 0;
    std::array<double, most_points> points_{};
    std::array<double, most_points> shares_{};
    double log_mass_ = 0;
};

/// The log of one tail at one end, by row, and then the derivative of the weighted sum by it.
struct TailAtEnd {
    Function function;
    const Operand& end;
    std::span<double> logs;
    std::span<double> weights;
};

/// Replaces a difference that has lost digits by a direct sum. The difference still says roughly what the
/// sum must be, which exposes a corner or a gap within the interval; the difference then stays.
bool refine(const Part& part, const Operand& from, const Operand& to, const Rows& rows, std::size_t row,
            double larger, Scratch& scratch) {
    NarrowInterval interval(part, from.at(row), to.at(row), rows, row);
    const double direct = interval.log_mass(scratch);
    const double doubt = 1e-13 * (1 + std::abs(larger));
    if (!(std::abs(std::exp(direct - larger) - std::exp(rows.each[row] - larger)) <= doubt)) {
        return false;
    }
    rows.each[row] = direct;
    if (const double weight = rows.weight(row); rows.with_gradient && weight != 0) {
        interval.add_gradient(weight, scratch);
        from.add_gradient(row, -weight * interval.slope_at_end(false, scratch));
        to.add_gradient(row, weight * interval.slope_at_end(true, scratch));
    }
    return true;
}

} // namespace

void log_interval_mass(const Part& part, const Operand& from, const Operand& to, const Rows& rows,
                       Scratch& scratch) {
    if (from.values.empty() || to.values.empty()) {
        Rows tail = rows;
        tail.value = from.values.empty() ? to : from;
        part.evaluate(from.values.empty() ? Function::cdf : Function::survival, tail, scratch);
        return;
    }
    Scratch::Frame frame(scratch);
    const auto tail_at = [&](Function function, const Operand& end) {
        return TailAtEnd{function, end, frame.take(rows.count), frame.take(rows.count)};
    };
    std::array tails{tail_at(Function::cdf, from), tail_at(Function::cdf, to),
                     tail_at(Function::survival, from), tail_at(Function::survival, to)};
    auto& [below_from, below_to, above_from, above_to] = tails;

    // An interval that starts beyond the median is a difference of upper tails, and any other of lower ones.
    part.evaluate(Function::cdf, {rows.count, from, rows.operands, {}, below_from.logs}, scratch);
    for (std::size_t row = 0; row < rows.count; ++row) {
        above_from.weights[row] = above_to.weights[row] = below_from.logs[row] > -log_two ? 1 : 0;
        below_to.weights[row] = 1 - above_to.weights[row];
    }
    for (const TailAtEnd& tail : std::span(tails).subspan(1)) {
        part.evaluate_weighted(tail.function, {rows.count, tail.end, rows.operands, tail.weights, tail.logs},
                               scratch);
    }

    const detail::InputStream starts(from, false);
    const detail::InputStream ends(to, false);
    for (std::size_t start = 0; start < rows.count; start += Lanes::width) {
        const std::size_t filled = Lanes::filled(start, rows.count);
        const auto read = [&](std::span<const double> numbers) {
            return Lanes::load(&numbers[start], filled, numbers[start]);
        };
        const Lanes::Mask beyond = read(above_from.weights) != 0;
        const Lanes larger = select(beyond, read(above_from.logs), read(below_to.logs));
        const Lanes difference = larger - select(beyond, read(above_to.logs), read(below_from.logs));
        const Lanes gap = select(difference < 0, 0, difference);
        const Lanes::Mask empty =
            larger == -infinity || ends.read(start, filled) <= starts.read(start, filled);
        // Vector exp has a slow path for results that underflow.
        const Lanes::Mask whole = gap > 700;
        const auto rest = log1mexp(Dual<Lanes, 1>::input(select(whole, -1, -gap), 0));
        select(empty, -infinity, larger + select(whole, 0, rest.value)).store(&rows.each[start], filled);
        Lanes weight = select(empty || !(gap > 0), 0, rows.weights.empty() ? 1 : read(rows.weights));
        for (std::size_t lane = 0; any(gap < narrow_gap) && lane < filled; ++lane) {
            if (gap[lane] < narrow_gap && empty.bits[lane] == 0 &&
                refine(part, from, to, rows, start + lane, larger[lane], scratch)) {
                weight.pack[lane] = 0;
            }
        }
        const Lanes by_smaller = select(whole || weight == 0, 0, weight * rest.partials[0]);
        select(beyond, by_smaller, 0).store(&above_to.weights[start], filled);
        select(beyond, 0, by_smaller).store(&below_from.weights[start], filled);
        select(beyond, weight - by_smaller, 0).store(&above_from.weights[start], filled);
        select(beyond, 0, weight - by_smaller).store(&below_to.weights[start], filled);
    }
    if (rows.with_gradient) {
        for (const TailAtEnd& tail : tails) {
            part.evaluate_weighted(tail.function,
                                   {rows.count, tail.end, rows.operands, tail.weights, {}, true}, scratch);
        }
    }
}

// One minus the probability of 0 is much quicker than a tail, which serves where that would lose digits.
void log_mass_above_zero(const Part& part, const Rows& rows, Scratch& scratch) {
    static constexpr double zero = 0;
    Scratch::Frame frame(scratch);
    Rows at_zero{rows.count, {{&zero, 1}}, rows.operands, {}, rows.each};
    part.evaluate(Function::density, at_zero, scratch);
    const auto by_density = frame.take(rows.count);
    const auto by_tail = frame.take(rows.count);
    for (std::size_t start = 0; start < rows.count; start += Lanes::width) {
        const std::size_t filled = Lanes::filled(start, rows.count);
        const Lanes log_zero = Lanes::load(&rows.each[start], filled, -1);
        const Lanes::Mask exact = log_zero < -narrow_gap && log_zero > -infinity;
        const auto mass = log1mexp(Dual<Lanes, 1>::input(select(exact, log_zero, -1), 0));
        mass.value.store(&rows.each[start], filled);
        select(exact, mass.partials[0], 0).store(&by_density[start], filled);
        select(exact, 0, 1).store(&by_tail[start], filled);
    }
    at_zero.weights = by_tail;
    part.evaluate_weighted(Function::survival, at_zero, scratch);
    if (rows.with_gradient) {
        for (std::size_t row = 0; row < rows.count; ++row) {
            by_density[row] *= rows.weight(row);
            by_tail[row] *= rows.weight(row);
        }
        part.evaluate(Function::density, {rows.count, at_zero.value, rows.operands, by_density, {}, true},
                      scratch);
        part.evaluate_weighted(Function::survival,
                               {rows.count, at_zero.value, rows.operands, by_tail, {}, true}, scratch);
    }
}

} // namespace credence::families
