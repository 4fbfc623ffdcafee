#include "scalar_density.hpp"

#include <algorithm>

namespace credence::detail {
namespace {

/// Rows of which some are wild are sorted out so many at a time.
constexpr std::size_t mixed_block = 256;

void set_tame_interval(Slot& slot, double limit) {
    constexpr double margin = 1e-50;
    const double largest = slot.linked ? 300 : 1 / margin;
    const Range& range = slot.range;
    const auto inside = [&](double end, bool included, double inward) {
        return range.whole && included ? end : std::nextafter(end + inward * margin, inward * infinity);
    };
    slot.lowest = std::max(-largest, inside(range.lower, range.includes_lower, 1));
    slot.highest = std::min({largest, limit, inside(range.upper, range.includes_upper, -1)});
}

} // namespace

bool Slot::all_tame(std::span<const double> values) const {
    if (values.size() == 1) {
        return tame(values[0]);
    }
    Lanes::Mask good = Lanes(0) == 0;
    for (std::size_t start = 0; start < values.size(); start += Lanes::width) {
        const Lanes some = Lanes::load(&values[start], Lanes::filled(start, values.size()), values[0]);
        good = good && some >= lowest && some <= highest;
        if (range.whole) {
            // Adding 2^52 rounds away a fraction.
            good = good && (abs(some) + 0x1p52) - 0x1p52 == abs(some);
        }
    }
    return !any(!good);
}

ScalarDensity::ScalarDensity(const ScalarCode& code, std::vector<Slot> slots)
    : code_(code), slots_(std::move(slots)), lower_(input_named(code.lower_bound)),
      upper_(input_named(code.upper_bound)), uses_terms_(code.log_density == nullptr || !code.terms.empty()) {
    for (std::size_t input = 0; input < slots_.size(); ++input) {
        double limit = infinity;
        for (const TermCode& term : code_.terms) {
            limit = (term.inputs >> input & 1U) != 0 ? std::min(limit, term.limit) : limit;
        }
        set_tame_interval(slots_[input], limit);
    }
    fold_constants();
}

void ScalarDensity::fold_constants() {
    unsigned varying = 1;
    for (std::size_t input = 1; input < slots_.size(); ++input) {
        const Slot& slot = slots_[input];
        if (slot.constant) {
            constants_[input] = *slot.constant;
            tame_constants_ = tame_constants_ && slot.tame(*slot.constant);
            uses_terms_ = uses_terms_ && tame_constants_;
        } else {
            varying_arguments_.push_back(input);
            varying |= 1U << input;
        }
    }
    for (const TermCode& term : code_.terms) {
        if ((term.inputs & varying) != 0) {
            live_terms_.push_back(term);
        } else if (uses_terms_) {
            Point unused{};
            folded_ += term.one(constants_.data(), unused.data());
        }
    }
}

std::size_t ScalarDensity::input_named(std::string_view name) const {
    for (std::size_t input = 1; input < slots_.size(); ++input) {
        if (code_.arguments[input - 1].name == name && slots_[input].operand != Slot::absent) {
            return input;
        }
    }
    return 0;
}

Inputs ScalarDensity::gather(const Operand& value, Operands operands) const {
    Inputs inputs;
    inputs[0] = value;
    for (std::size_t input = 1; input < slots_.size(); ++input) {
        const Slot& slot = slots_[input];
        inputs[input] = slot.constant ? Operand{{&constants_[input], 1}} : operands[slot.operand];
    }
    return inputs;
}

Point ScalarDensity::point(const Inputs& inputs, std::size_t row) const {
    Point result{};
    for (std::size_t input = 0; input < slots_.size(); ++input) {
        result[input] = inputs[input].values.empty() ? not_a_number : inputs[input].at(row);
    }
    return result;
}

bool ScalarDensity::valid_arguments(const Point& point) const {
    for (std::size_t input = 1; input < slots_.size(); ++input) {
        if (!slots_[input].range.holds(point[input])) {
            return false;
        }
    }
    return !bounds_cross(point);
}

bool ScalarDensity::bounds_cross(const Point& point) const {
    return lower_ != 0 && upper_ != 0 &&
           (code_.support.whole ? point[lower_] > point[upper_] : point[lower_] >= point[upper_]);
}

bool ScalarDensity::within_bounds(const Point& point) const {
    return (lower_ == 0 || point[0] >= point[lower_]) && (upper_ == 0 || point[0] <= point[upper_]) &&
           !bounds_cross(point);
}

double ScalarDensity::log_density_at(const Point& point, unsigned wanted, Point& partials) const {
    if (!code_.support.holds(point[0]) || !valid_arguments(point) || !within_bounds(point)) {
        return -infinity;
    }
    if (code_.log_density != nullptr) {
        return code_.log_density(point.data(), wanted, partials.data());
    }
    double total = 0;
    for (const TermCode& term : code_.terms) {
        total += term.one(point.data(), partials.data());
    }
    return total;
}

double ScalarDensity::log_density(const Rows& rows) const {
    if (rows.count == 1 && rows.weights.empty() && rows.each.empty()) {
        return one_row(rows);
    }
    if (rows.count == 0) {
        return 0;
    }
    std::fill(rows.each.begin(), rows.each.end(), 0);
    const Inputs inputs = gather(rows.value, rows.operands);
    return any_rows({inputs.data(), rows.count, rows.weights, rows.each, rows.with_gradient});
}

double ScalarDensity::one_row(const Rows& rows) const {
    Point point = constants_;
    point[0] = rows.value.values[0];
    bool tame = uses_terms_ && slots_[0].tame(point[0]);
    for (const std::size_t input : varying_arguments_) {
        point[input] = rows.operands[slots_[input].operand].values[0];
        tame = tame && slots_[input].tame(point[input]);
    }
    Point partials{};
    double result = folded_;
    if (tame && within_bounds(point)) [[likely]] {
        for (const TermCode& term : live_terms_) {
            result += term.one(point.data(), partials.data());
        }
    } else {
        result = log_density_at(point, rows.with_gradient ? ~0U : 0, partials);
    }
    if (rows.with_gradient && std::isfinite(result)) {
        rows.value.add_gradient(0, partials[0]);
        for (const std::size_t input : varying_arguments_) {
            rows.operands[slots_[input].operand].add_gradient(0, partials[input]);
        }
    }
    return result;
}

double ScalarDensity::any_rows(const Batch& batch) const {
    if (uses_terms_ && tame(batch)) {
        return tame_rows(batch);
    }
    if (!uses_terms_ || batch.count < 2 * Lanes::width) {
        return rows_one_by_one(batch);
    }
    double total = 0;
    for (std::size_t start = 0; start < batch.count; start += mixed_block) {
        Inputs inputs;
        total += mixed_rows(part_of(batch, start, std::min(mixed_block, batch.count - start), inputs));
    }
    return total;
}

Batch ScalarDensity::part_of(const Batch& batch, std::size_t start, std::size_t count, Inputs& inputs) const {
    const auto cut = [&](auto all) { return all.size() > 1 ? all.subspan(start, count) : all; };
    for (std::size_t input = 0; input < slots_.size(); ++input) {
        inputs[input] = {cut(batch.inputs[input].values), cut(batch.inputs[input].gradient)};
    }
    return {inputs.data(), count, cut(batch.weights), cut(batch.each), batch.with_gradient};
}

double ScalarDensity::rows_one_by_one(const Batch& batch) const {
    return sum_rows(batch, [this](const Point& point, unsigned wanted, Point& partials) {
        return log_density_at(point, wanted, partials);
    });
}

// In place of each wild row the terms see a tame one, with weight 0.
double ScalarDensity::mixed_rows(const Batch& batch) const {
    std::array<bool, mixed_block> wild{};
    for (std::size_t input = 0; input < slots_.size(); ++input) {
        const std::span<const double> values = batch.inputs[input].values;
        const bool all_tame = slots_[input].all_tame(values);
        if (!all_tame && values.size() == 1) {
            return rows_one_by_one(batch);
        }
        for (std::size_t row = 0; !all_tame && row < batch.count; ++row) {
            wild[row] = wild[row] || !slots_[input].tame(values[row]);
        }
    }
    std::array<double, mixed_block> weights{};
    for (std::size_t row = 0; row < batch.count; ++row) {
        const double value = batch.inputs[0].at(row);
        const double lower = lower_ == 0 ? -infinity : batch.inputs[lower_].at(row);
        const double upper = upper_ == 0 ? infinity : batch.inputs[upper_].at(row);
        wild[row] = wild[row] || value < lower || value > upper || lower >= upper;
        const double weight = batch.weights.empty() ? 1 : batch.weights[row];
        weights[row] = wild[row] ? 0 : weight;
    }
    const std::size_t stand_in = std::ranges::find(wild, false) - wild.begin();
    if (stand_in >= batch.count) {
        return rows_one_by_one(batch);
    }
    Inputs inputs;
    std::array<std::array<double, mixed_block>, most_inputs> copies;
    for (std::size_t input = 0; input < slots_.size(); ++input) {
        const std::span<const double> values = batch.inputs[input].values;
        for (std::size_t row = 0; row < values.size(); ++row) {
            copies[input][row] = values[values.size() > 1 && wild[row] ? stand_in : row];
        }
        inputs[input] = {{copies[input].data(), values.size()}, batch.inputs[input].gradient};
    }
    double total = tame_rows(
        {inputs.data(), batch.count, {weights.data(), batch.count}, batch.each, batch.with_gradient});
    for (std::size_t row = 0; row < batch.count; ++row) {
        if (wild[row]) {
            const Batch one = part_of(batch, row, 1, inputs);
            std::ranges::fill(one.each, 0);
            total += rows_one_by_one(one);
        }
    }
    return total;
}

bool ScalarDensity::tame_arguments(const Operand* inputs) const {
    return tame_constants_ && std::ranges::all_of(varying_arguments_, [&](std::size_t input) {
               return slots_[input].all_tame(inputs[input].values);
           });
}

bool ScalarDensity::tame(const Batch& batch) const {
    if (!slots_[0].all_tame(batch.inputs[0].values) || !tame_arguments(batch.inputs)) {
        return false;
    }
    if (lower_ == 0 && upper_ == 0) {
        return true;
    }
    const InputStream values(batch.inputs[0], false);
    const InputStream lowers(batch.inputs[lower_], false);
    const InputStream uppers(batch.inputs[upper_], false);
    Lanes::Mask good = Lanes(0) == 0;
    for (std::size_t start = 0; start < batch.count; start += Lanes::width) {
        const std::size_t count = Lanes::filled(start, batch.count);
        const Lanes value = values.read(start, count);
        const Lanes lower = lower_ == 0 ? -infinity : lowers.read(start, count);
        const Lanes upper = upper_ == 0 ? infinity : uppers.read(start, count);
        good = good && value >= lower && value <= upper && lower < upper;
    }
    return !any(!good);
}

double ScalarDensity::tame_rows(const Batch& batch) const {
    double total = folded_ == 0 ? 0 : spread(batch, folded_, {}, 0);
    for (const TermCode& term : live_terms_) {
        total += sum_term(term, batch);
    }
    return total;
}

bool ScalarDensity::shared(const Batch& batch, unsigned inputs) const {
    for (unsigned rest = inputs; rest != 0; rest &= rest - 1) {
        if (batch.inputs[std::countr_zero(rest)].values.size() != 1) {
            return false;
        }
    }
    return true;
}

double ScalarDensity::sum_term(const TermCode& term, const Batch& batch) const {
    if (!shared(batch, term.inputs)) {
        return term.many(batch);
    }
    Point point{};
    Point partials{};
    for (unsigned rest = term.inputs; rest != 0; rest &= rest - 1) {
        point[std::countr_zero(rest)] = batch.inputs[std::countr_zero(rest)].values[0];
    }
    const double result = term.one(point.data(), partials.data());
    return spread(batch, result, partials, batch.with_gradient ? term.inputs : 0);
}

double ScalarDensity::spread(const Batch& batch, double result, const Point& partials,
                             unsigned inputs) const {
    for (std::size_t start = 0; start < batch.each.size(); start += Lanes::width) {
        const std::size_t count = Lanes::filled(start, batch.each.size());
        (Lanes::load(&batch.each[start], count, 0) + result).store(&batch.each[start], count);
    }
    Lanes weights = 0;
    for (std::size_t start = 0; start < batch.weights.size(); start += Lanes::width) {
        weights += Lanes::load(&batch.weights[start], Lanes::filled(start, batch.weights.size()), 0);
    }
    const double weight = batch.weights.empty() ? static_cast<double>(batch.count) : sum(weights);
    if (weight == 0) {
        return 0;
    }
    for (unsigned rest = std::isfinite(result) ? inputs : 0; rest != 0; rest &= rest - 1) {
        batch.inputs[std::countr_zero(rest)].add_gradient(0, weight * partials[std::countr_zero(rest)]);
    }
    return weight * result;
}

} // namespace credence::detail
