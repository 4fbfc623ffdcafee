#include "blend.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/by_row.hpp>
#include <credence/sdk/lanes.hpp>
#include <credence/sdk/tame_math.hpp>

namespace credence::families {
namespace {

using Function = Part::Function;

/// A row of numbers for each part.
struct ByPart {
    std::span<double> numbers;
    std::size_t count;

    [[nodiscard]] double* at(std::size_t part, std::size_t row) const { return &numbers[part * count + row]; }
    [[nodiscard]] std::span<double> of(std::size_t part) const { return {at(part, 0), count}; }
};

/// A density of 0 leaves a row to the other parts, unless it is owed to a bad argument: that spoils the row.
void mark_invalid(const Part& part, Operands operands, std::span<double> logs, Scratch& scratch) {
    const bool shared = part.shared(operands);
    if (shared && part.valid(operands, 0, scratch)) {
        return;
    }
    // A CDF tells of all rows in one call.
    Scratch::Frame frame(scratch);
    const auto tails = frame.take(shared || part.lacks<Cumulative>() ? 0 : logs.size());
    if (!tails.empty()) {
        part.evaluate(Function::cdf, {logs.size(), {{&infinity, 1}}, operands, {}, tails}, scratch);
    }
    const auto is_valid = [&](std::size_t row) {
        return tails.empty() ? part.valid(operands, row, scratch) : !std::isnan(tails[row]);
    };
    for (std::size_t row = 0; row < logs.size(); ++row) {
        if (logs[row] == -infinity && (shared || !is_valid(row))) {
            logs[row] = not_a_number;
        }
    }
}

/// For a power of at most 0. NaN stays.
CREDENCE_INLINE Lanes exp_or_zero(Lanes power) {
    return select(power >= -700 && power <= 0, tame_exp(power), select(power < 0, 0, power));
}

/// Fills `results`, and `shares` with each part's share of a row times the row's weight, and gives the
/// weighted sum. A pair of parts needs only one exp, as the larger share is exp(0).
template <bool Pair>
double combine(const Probabilities::Table& table, const Rows& rows, ByPart logs, ByPart shares,
               std::span<double> results) {
    const std::size_t parts = Pair ? 2 : table.size;
    std::array<double, Lanes::width> ones{};
    ones.fill(1);
    Lanes total = 0;
    for (std::size_t start = 0; start < rows.count; start += Lanes::width) {
        const std::size_t filled = Lanes::filled(start, rows.count);
        const auto term = [&](std::size_t part) {
            const double* log_weight = &table.logs[table.place(start, part)];
            return Lanes::load(logs.at(part, start), filled, 0) +
                   (table.rows == 1 ? Lanes(*log_weight) : Lanes::load(log_weight, filled, 0));
        };
        const Lanes first = term(0);
        Lanes top = first;
        Lanes all = 0;
        if constexpr (Pair) {
            const Lanes second = term(1);
            top = select(second <= first, first, second + select(first <= infinity, 0, first));
            const Lanes smaller = exp_or_zero(select(first == second, 0, -abs(first - second)));
            select(first == top, 1, smaller).store(shares.at(0, start), filled);
            select(first == top, smaller, 1).store(shares.at(1, start), filled);
            all = 1 + smaller;
        } else {
            for (std::size_t part = 1; part < parts; ++part) {
                top = select(term(part) > top, term(part), top);
            }
            for (std::size_t part = 0; part < parts; ++part) {
                const Lanes share = exp_or_zero(term(part) - select(abs(top) < infinity, top, 0));
                share.store(shares.at(part, start), filled);
                all += share;
            }
        }
        const Lanes result =
            top + select(all >= 1 && all < infinity, tame_log1p(all - 1), select(all == 0, 0, all));
        result.store(&results[start], filled);
        const Lanes weight =
            Lanes::load(rows.weights.empty() ? ones.data() : &rows.weights[start], filled, 0);
        total += select(weight == 0, 0, weight * result);
        const Lanes scale = weight / all;
        for (std::size_t part = 0; part < parts; ++part) {
            select(abs(result) < infinity, Lanes::load(shares.at(part, start), filled, 0) * scale, 0)
                .store(shares.at(part, start), filled);
        }
    }
    return sum(total);
}

void add_weight_gradient(const Probabilities& weights, const Probabilities::Table& table, const Rows& rows,
                         ByPart logs, ByPart shares, std::span<const double> results, Scratch::Frame& frame) {
    const auto by_log = table.rows == 1 ? frame.take(table.size) : shares.numbers;
    for (std::size_t part = 0; part < table.size && table.rows == 1; ++part) {
        Lanes total = 0;
        for (std::size_t start = 0; start < rows.count; start += Lanes::width) {
            total += Lanes::load(shares.at(part, start), Lanes::filled(start, rows.count), 0);
        }
        by_log[part] = sum(total);
    }
    weights.pull_back(rows.operands, table, by_log);
    // A weight of 0 has no log, but still has a derivative.
    if (!contains(table.logs, -infinity)) {
        return;
    }
    for (std::size_t part = 0; part < table.size; ++part) {
        for (std::size_t row = 0; row < rows.count; ++row) {
            if (table.logs[table.place(row, part)] == -infinity && rows.weight(row) != 0) {
                weights.add_plain_gradient(rows.operands, row, part,
                                           rows.weight(row) * std::exp(*logs.at(part, row) - results[row]));
            }
        }
    }
}

} // namespace

double Blend::evaluate(Function function, const Rows& rows, Scratch& scratch) const {
    Scratch::Frame frame(scratch);
    const Probabilities::Table table = weights.evaluate(rows.operands, frame);
    const ByPart logs{frame.take(parts.size() * rows.count), rows.count};
    const ByPart shares{frame.take(parts.size() * rows.count), rows.count};
    const auto results = rows.each.empty() ? frame.take(rows.count) : rows.each;
    const bool density = function == Function::density;

    for (std::size_t part = 0; part < parts.size(); ++part) {
        const double total = parts[part].evaluate(
            function, {rows.count, rows.value, rows.operands, {}, logs.of(part)}, scratch);
        if (density && !(total > -infinity)) {
            mark_invalid(parts[part], rows.operands, logs.of(part), scratch);
        }
    }
    for (std::size_t row = 0; density && point_beside_density && row < rows.count; ++row) {
        if (rows.value.at(row) == 0 && !std::isnan(*logs.at(1, row))) {
            *logs.at(1, row) = -infinity;
        }
    }
    double total = parts.size() == 2 ? combine<true>(table, rows, logs, shares, results)
                                     : combine<false>(table, rows, logs, shares, results);
    if (rows.with_gradient) {
        for (std::size_t part = 0; part < parts.size(); ++part) {
            parts[part].evaluate(function, {rows.count, rows.value, rows.operands, shares.of(part), {}, true},
                                 scratch);
        }
        if (weights.wants_gradient(rows)) {
            add_weight_gradient(weights, table, rows, logs, shares, results, frame);
        }
    }
    if (density && (std::isnan(total) || !rows.each.empty())) {
        total = 0;
        for (std::size_t row = 0; row < rows.count; ++row) {
            total += record(rows, row, results[row]);
        }
    }
    return total;
}

} // namespace credence::families
