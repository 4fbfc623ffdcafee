#include "part.hpp"

#include <credence/sdk/by_row.hpp>
#include <credence/sdk/centred.hpp>
#include <credence/sdk/circular.hpp>
#include <credence/sdk/weighted.hpp>

#include <algorithm>
#include <utility>

namespace credence::families {
namespace {

/// Calls `visit(place among all rows, place among the chosen ones)` for each number of a row of some weight.
template <class Visit> void for_chosen(std::span<const double> weights, std::size_t width, Visit visit) {
    std::size_t next = 0;
    for (std::size_t row = 0; row < weights.size(); ++row) {
        for (std::size_t index = 0; index < (weights[row] != 0 ? width : 0); ++index) {
            visit(row * width + index, next++);
        }
    }
}

Operand gather(const Operand& operand, std::size_t width, const Rows& rows, std::size_t chosen,
               Scratch::Frame& frame) {
    if (operand.values.size() <= width) {
        return operand;
    }
    const auto values = frame.take(chosen * width);
    for_chosen(rows.weights, width,
               [&](std::size_t from, std::size_t to) { values[to] = operand.values[from]; });
    const auto gradient = frame.take(wants_gradient(rows, operand) ? chosen * width : 0);
    std::fill(gradient.begin(), gradient.end(), 0.0);
    return {values, gradient};
}

void scatter(const Operand& gathered, const Operand& operand, std::size_t width, const Rows& rows) {
    if (operand.values.size() > width && !gathered.gradient.empty()) {
        for_chosen(rows.weights, width, [&](std::size_t to, std::size_t from) {
            operand.gradient[to] += gathered.gradient[from];
        });
    }
}

} // namespace

Part::Part(const Given& given, std::string outer)
    : distribution_(given.distribution), name_(given.callee), outer_(std::move(outer)),
      position_(given.position) {
    add_slots(given, false);
    if (const auto* likelihood = as<Likelihood>(); likelihood != nullptr && !likelihood->independent_rows()) {
        throw InputError(position_,
                         "'" + outer_ + "' works row by row, but the rows of '" + name_ +
                             "' depend on each other",
                         "make it the prior of a parameter, and use that parameter here");
    }
    if (!lacks<Weighted>()) {
        throw InputError(position_, "'" + name_ + "' can't stand inside '" + outer_ + "'",
                         "weights belong to whole rows, so put it once around all the rest");
    }
}

Part Part::wrapped_in(std::shared_ptr<const Distribution> wrapper) const {
    Part part(std::move(wrapper));
    part.slots_ = slots_;
    part.name_ = name_;
    part.outer_ = outer_;
    part.position_ = position_;
    return part;
}

void Part::add_slots(const Given& given, bool taken_whole) {
    for (const Given& argument : given.inner) {
        if (argument.distribution) {
            add_slots(argument, taken_whole || argument.rank == Argument::any_rank);
        } else if (argument.text.empty()) {
            const std::size_t width = (taken_whole ? argument.shape : row_shape(argument)).size();
            const auto values = argument.values.value_or(std::span<const double>{});
            slots_.push_back(
                {argument.operand, width, argument.shape.size() > width, {values.begin(), values.end()}});
        }
    }
}

void Part::centre(Operands operands, std::span<double> out, Scratch& scratch) const {
    Scratch::Frame frame(scratch);
    const std::span<double> variance = frame.take(out.size());
    as<Moments>()->moments(operands, out, variance, scratch);
    centre_for_mean(*distribution_, operands, out, variance, scratch);
}

void Part::require_scalar() const {
    if (scalar_ == nullptr) {
        throw InputError(position_,
                         "'" + outer_ +
                             "' needs a discrete or continuous distribution of one number, and this '" +
                             name_ + "' is not one",
                         "use a family such as normal or poisson; a plugin's family must implement Scalar");
    }
}

void Part::require_line() const {
    require_scalar();
    if (!lacks<Circular>()) {
        throw InputError(position_,
                         "'" + outer_ + "' needs values that lie in order, and '" + name_ +
                             "' gives angles on a circle",
                         "for angles within a short arc, use a family on the line, such as normal");
    }
}

void Part::require_cumulative() const {
    require_line();
    if (cumulative_ == nullptr) {
        throw InputError(position_,
                         "'" + outer_ + "' needs a cumulative distribution function, and this '" + name_ +
                             "' has none",
                         "use a family that has one, such as normal; a plugin's family needs `log_tail`");
    }
}

void Part::require_continuous() const {
    require_line();
    if (discrete_) {
        throw InputError(position_,
                         "'" + outer_ + "' needs a continuous distribution, and '" + name_ + "' is discrete",
                         "use a family such as normal or gamma");
    }
}

Bounds Part::widened(bool keep_shared) const {
    const Bounds own = scalar_->bounds();
    Bounds bounds{own.range};
    Range& range = bounds.range;
    for (const Slot& slot : slots_) {
        const bool lower = std::count(own.lower_operands.begin(), own.lower_operands.end(), slot.operand) > 0;
        const bool upper = std::count(own.upper_operands.begin(), own.upper_operands.end(), slot.operand) > 0;
        if (slot.fixed.empty()) {
            if (keep_shared && !slot.varies && (lower || upper)) {
                (lower ? bounds.lower_operands : bounds.upper_operands).push_back(slot.operand);
            }
            continue;
        }
        const auto [least, most] = std::minmax_element(slot.fixed.begin(), slot.fixed.end());
        if (lower && *least > range.lower) {
            range.lower = *least;
            range.includes_lower = true;
        }
        if (upper && *most < range.upper) {
            range.upper = *most;
            range.includes_upper = true;
        }
    }
    return bounds;
}

Range Part::hull() const {
    return widened(false).range;
}

Bounds Part::shared_bounds() const {
    return widened(true);
}

bool Part::shared(Operands operands) const {
    return std::all_of(slots_.begin(), slots_.end(),
                       [&](const Slot& slot) { return operands[slot.operand].values.size() <= slot.width; });
}

void Part::select_row(OperandList& operands, std::size_t row) const {
    for (const Slot& slot : slots_) {
        operands[slot.operand] = row_of(operands[slot.operand], row, slot.width);
    }
}

OperandList Part::row_operands(Operands operands, std::size_t row) const {
    OperandList own(operands.begin(), operands.end());
    select_row(own, row);
    return own;
}

void Part::draw_within(const Operand& lower, const Operand& upper, Operands operands, Random& random,
                       std::span<double> out, Scratch& scratch) const {
    // An inversion costs as much as 400 draws, and a round of tries as much as 6 more than it makes.
    const auto is_worthwhile = [](std::size_t attempt, std::size_t rows) {
        return attempt * (rows + 6) < 400 * rows;
    };
    boost::container::small_vector<std::uint32_t, 512> waiting(out.size(), boost::container::default_init);
    std::size_t count = 0;
    for (std::uint32_t row = 0; row < out.size(); ++row) {
        waiting[count] = row;
        count += std::isnan(out[row]) ? 1 : 0;
    }
    OperandList own(operands.begin(), operands.end());
    for (std::size_t attempt = 0; draw_ != nullptr && is_worthwhile(attempt, count); ++attempt) {
        Scratch::Frame frame(scratch);
        for (const Slot& slot : slots_) {
            if (const auto all = operands[slot.operand].values;
                all.size() > slot.width && count < out.size()) {
                const auto chosen = frame.take(count * slot.width);
                for (std::size_t index = 0; index < slot.width; ++index) {
                    for (std::size_t place = 0; place < count; ++place) {
                        chosen[place * slot.width + index] = all[waiting[place] * slot.width + index];
                    }
                }
                own[slot.operand] = {chosen};
            }
        }
        const auto drawn = frame.take(std::exchange(count, 0));
        draw_->draw(view(own), random, drawn, scratch);
        for (std::size_t place = 0; place < drawn.size(); ++place) {
            const std::uint32_t row = waiting[count] = waiting[place];
            out[row] = drawn[place];
            count += 1 - static_cast<std::size_t>(drawn[place] >= lower.at(row)) *
                             static_cast<std::size_t>(drawn[place] <= upper.at(row));
        }
    }
    for (std::size_t place = 0; place < count; ++place) {
        out[waiting[place]] = not_a_number;
    }
}

bool Part::valid(Operands operands, std::size_t row, Scratch& scratch) const {
    const OperandList own = row_operands(operands, row);
    Scratch::Frame frame(scratch);
    const auto probe = frame.take(width_);
    probe[0] = infinity;
    if (cumulative_ != nullptr) {
        probe[0] = cumulative_->log_cdf({.value = {probe}, .operands = view(own)}, scratch);
    } else if (draw_ != nullptr) {
        Random random(0);
        draw_->draw(view(own), random, probe, scratch);
    }
    return !std::isnan(probe[0]);
}

double Part::evaluate(Function function, const Rows& rows, Scratch& scratch) const {
    if (function == Function::density) {
        return distribution_->log_density(rows, scratch);
    }
    return function == Function::cdf ? cumulative_->log_cdf(rows, scratch)
                                     : cumulative_->log_survival(rows, scratch);
}

double Part::evaluate_weighted(Function function, const Rows& rows, Scratch& scratch) const {
    const auto work = [&](const Rows& chosen) { return evaluate(function, chosen, scratch); };
    return on_weighted_rows(rows, {}, scratch, std::cref(work));
}

double Part::on_weighted_rows(const Rows& rows, std::optional<std::size_t> other, Scratch& scratch,
                              const std::function<double(const Rows&)>& work) const {
    const std::size_t chosen = rows.count - std::count(rows.weights.begin(), rows.weights.end(), 0.0);
    if (chosen == 0) {
        return 0;
    }
    if (chosen == rows.count) {
        return work(rows);
    }
    Scratch::Frame frame(scratch);
    OperandList operands(rows.operands.begin(), rows.operands.end());
    for (const Slot& slot : slots_) {
        operands[slot.operand] = gather(operands[slot.operand], slot.width, rows, chosen, frame);
    }
    if (other) {
        operands[*other] = gather({operands[*other].values}, 1, rows, chosen, frame);
    }
    const Rows packed{.count = chosen,
                      .value = gather(rows.value, width_, rows, chosen, frame),
                      .operands = view(operands),
                      .weights = gather({rows.weights}, 1, rows, chosen, frame).values,
                      .each = frame.take(rows.each.empty() ? 0 : chosen),
                      .with_gradient = rows.with_gradient};
    const double sum = work(packed);
    if (!rows.each.empty()) {
        for_chosen(rows.weights, 1,
                   [&](std::size_t to, std::size_t from) { rows.each[to] = packed.each[from]; });
    }
    scatter(packed.value, rows.value, width_, rows);
    for (const Slot& slot : slots_) {
        scatter(operands[slot.operand], rows.operands[slot.operand], slot.width, rows);
    }
    return sum;
}

Argument distribution_argument(std::string name, std::string help, int rank) {
    return {
        .name = std::move(name), .help = std::move(help), .kind = Argument::Kind::distribution, .rank = rank};
}

} // namespace credence::families
