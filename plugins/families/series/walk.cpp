#include "walk.hpp"

#include <credence/sdk/special.hpp>

namespace credence::families {
namespace {

bool are_alike(std::span<const Axis> left, std::span<const Axis> right) {
    return std::ranges::equal(left, right, [](const Axis& one, const Axis& other) {
        return one.size == other.size &&
               (!one.levels || !other.levels || one.levels->labels == other.levels->labels);
    });
}

Spread spread_of(const Given& given, const Shape& subject) {
    const std::span<const Axis> axes = subject.axes;
    if (given.shape.rank() > 0 && are_alike(given.shape.axes, axes.first(axes.size() - 1))) {
        return {given.operand, axes.back().size, given.shape.size()};
    }
    if (given.shape.rank() > 0 && !are_alike(given.shape.axes, axes) &&
        !are_alike(given.shape.axes, axes.last(1))) {
        throw InputError(given.position,
                         "the " + given.name + " is " + given.shape.describe() + ", which does not match " +
                             subject.describe(),
                         "give one number, or one for each series, time or element");
    }
    return {given.operand, 1, given.shape.size()};
}

bool is_text(const Axis& axis) {
    return axis.levels &&
           std::ranges::none_of(axis.levels->labels[0], [](char byte) { return byte >= '0' && byte <= '9'; });
}

void require_start(const Given& start, std::size_t count) {
    const auto* scalar = start.distribution->as<Scalar>();
    const Bounds bounds = scalar != nullptr ? scalar->bounds() : Bounds{range::count};
    if (bounds.range.lower > -infinity || bounds.range.upper < infinity || !bounds.lower_operands.empty() ||
        !bounds.upper_operands.empty()) {
        throw InputError(start.position, "the start must be a distribution on the whole line, such as normal",
                         "for a walk that stays above 0, take the exp of one");
    }
    for (const Given& argument : start.inner) {
        if (argument.distribution || (argument.shape.size() != 1 && argument.shape.size() != count)) {
            throw InputError(argument.position,
                             "each argument of the start is one number, or one for each of the " +
                                 std::to_string(count) + " elements that it gives");
        }
    }
}

/// rho to the power of a gap.
double carried(double rho, double gap) {
    return gap == 1 ? rho : gap == infinity ? 0 : std::pow(rho, gap);
}

} // namespace

Walk::Walk(Kind which, const Call& call) : kind(which), shape(call.subject.value_or(Shape())) {
    if (call.times.empty() || !call.is_prior) {
        throw InputError("this is the prior of a parameter with a dimension of times",
                         "declare it as level[year], or for several series as level[shop, year]");
    }
    if (is_text(shape.axes.back()) && !std::ranges::all_of(shape.axes, is_text) && shape.axes[0].levels) {
        throw InputError("time runs along the last dimension, and '" + shape.axes.back().levels->column +
                             "' is text",
                         "put the time last, as in level[shop, year]");
    }
    places = indices(call.times.size());
    std::ranges::stable_sort(places, {}, [&](std::size_t place) { return call.times[place]; });
    times = mapped(places, [&](std::size_t place) { return call.times[place]; });
    if (const auto twin = std::ranges::adjacent_find(times); twin != times.end()) {
        throw InputError("two labels stand for the time " +
                             shape.axes.back().label(places[twin - times.begin()]),
                         "spell them alike");
    }
    const auto spread = [&](std::string_view name) {
        return call.find(name) != nullptr ? std::optional(spread_of(call[name], shape)) : std::nullopt;
    };
    sd = spread_of(call["sd"], shape);
    rho = spread("rho");
    drift = spread("drift");
    mean = spread("mean");
    if (mean && mean->divisor > 1) {
        throw InputError(call["mean"].position, "the mean is one number, or one for each time or element",
                         "add each series' own mean where the parameter is used");
    }
    if (const Given* given = call.find(kind == Kind::seasonal ? "period" : "order")) {
        const std::span<const double> values = given->values.value_or(std::span<const double>());
        if (values.size() != 1) {
            throw InputError(given->position, "the " + given->name + " is one number");
        }
        order = static_cast<std::size_t>(values[0]) - (kind == Kind::seasonal ? 1 : 0);
    }
    if (const Given* given = call.find("start")) {
        start = given->distribution;
        require_start(*given, series() * started());
    }
}

void Walk::require_even_steps() const {
    double least = infinity;
    for (std::size_t step = 1; step < length(); ++step) {
        least = std::min(least, times[step] - times[step - 1]);
    }
    // Times that were rounded, as 1990.08 and 1990.17 are, may differ by a little.
    for (std::size_t step = 1; step < length(); ++step) {
        if (const Axis& axis = shape.axes.back(); times[step] - times[step - 1] > 1.13 * least) {
            throw InputError("a season needs evenly spaced times, but these jump from " +
                                 axis.label(places[step - 1]) + " to " + axis.label(places[step]),
                             "add a row for each missing time, with an empty outcome");
        }
    }
}

Law Walk::law(Operands operands, std::size_t element, double gap) const {
    Law result{1, drift ? drift->at(operands, element) * gap : 0, sd.at(operands, element)};
    if (rho) {
        const double own = rho->at(operands, element);
        result.carry = carried(own, gap);
        result.sd *=
            std::abs(own) < 1 ? std::sqrt((1 - square(result.carry)) / (1 - square(own))) : not_a_number;
    } else if (kind == Kind::random_walk) {
        result.sd *= std::sqrt(gap);
    }
    result.sd = range::positive.holds(result.sd) && std::isfinite(result.shift) ? result.sd : not_a_number;
    return result;
}

void Walk::pull_back(Operands operands, std::size_t element, double gap, const Law& slopes) const {
    const Law own = law(operands, element, gap);
    sd.add_gradient(operands, element, slopes.sd * own.sd / sd.at(operands, element));
    if (drift) {
        drift->add_gradient(operands, element, slopes.shift * gap);
    }
    if (rho) {
        const double value = rho->at(operands, element);
        const double of_carry = gap == infinity ? 0 : gap * std::pow(value, gap - 1);
        const double of_log_sd = value / (1 - square(value)) - own.carry * of_carry / (1 - square(own.carry));
        rho->add_gradient(operands, element, slopes.carry * of_carry + slopes.sd * own.sd * of_log_sd);
    }
}

/// A walk of order 2 goes on along its last slope.
std::vector<double> Walk::weights(std::span<const double> up_to) const {
    if (kind == Kind::seasonal) {
        return std::vector(order, -1.0);
    }
    if (order == 1) {
        return std::vector(up_to.size() > 1 ? 1 : 0, 1.0);
    }
    const std::span<const double> last = up_to.last(3);
    const double ratio = (last[2] - last[1]) / (last[1] - last[0]);
    return {1 + ratio, -ratio};
}

} // namespace credence::families
