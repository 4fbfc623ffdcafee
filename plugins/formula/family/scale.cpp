#include "family/scale.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <cmath>

namespace credence::formula {

namespace {

/// Over the finite numbers, as often as their rows count.
double weighted_mean(std::span<const double> numbers, const Outcome& outcome) {
    double total = 0;
    double count = 0;
    for (std::size_t row = 0; row < numbers.size(); ++row) {
        const double weight = std::isfinite(numbers[row]) ? outcome.weights[row] : 0;
        total += weight > 0 ? weight * numbers[row] : 0;
        count += std::max(weight, 0.0);
    }
    return count > 0 ? total / count : 0;
}

/// The mean and the sd.
std::pair<double, double> moments_of(const Family& family, const Outcome& outcome,
                                     std::span<const double> offset) {
    std::vector<double> values = outcome.numbers;
    for (std::size_t row = 0; row < values.size(); ++row) {
        values[row] = (family.outcome == OutcomeKind::logs ? std::log(values[row])
                                                           : values[row] / outcome.trials[row]) -
                      (family.link->is_identity() ? offset[row] : 0);
    }
    const double mean = weighted_mean(values, outcome);
    for (double& value : values) {
        value = (value - mean) * (value - mean);
    }
    const double sd = std::sqrt(weighted_mean(values, outcome));
    return {mean, sd > 1e-14 * std::abs(mean) ? sd : mean != 0 ? std::abs(mean) : 1};
}

/// On the link's scale. Half an event each way keeps the logs finite. An outcome outside its support is
/// refused later.
double level_of(const Family& family, const Outcome& outcome, std::span<const double> offset) {
    const auto count = static_cast<double>(outcome.numbers.size());
    const double mean = family.outcome == OutcomeKind::logs ? moments_of(family, outcome, offset).first
                                                            : weighted_mean(outcome.numbers, outcome);
    if (family.outcome == OutcomeKind::lifetimes) {
        return std::log((static_cast<double>(outcome.events.size()) + 0.5) / count / std::max(mean, 1e-150));
    }
    const bool counts =
        std::ranges::all_of(outcome.numbers, [](double number) { return number == std::floor(number); });
    const double half = counts || !(mean > 0) ? 0.5 / count : 0;
    const double events = std::max(mean, 0.0) + half;
    const double trials = weighted_mean(outcome.trials, outcome);
    const double others = std::max(trials - events + half, 1e-9 * events) + half;
    return family.link->apply(family.link->name == "log" ? events / std::max(trials, 1.0)
                                                         : events / (events + others));
}

/// More events bear more knots.
std::vector<double> knots_for(const Outcome& outcome) {
    std::vector<double> times = outcome.events.empty() ? outcome.numbers : outcome.events;
    std::ranges::sort(times);
    const auto pieces =
        static_cast<std::size_t>(std::clamp(std::cbrt(static_cast<double>(times.size())), 2.0, 12.0));
    std::vector<double> knots{0, std::max(std::ranges::max(outcome.numbers), 1e-150)};
    for (std::size_t piece = 1; piece < pieces; ++piece) {
        knots.push_back(std::max(times[piece * times.size() / pieces], 0.0));
    }
    return distinct(
        mapped(knots, [](double knot) { return parse_number(fmt::format("{:.4g}", knot)).value_or(knot); }));
}

} // namespace

Scale scale_of(const Family& family, const Outcome& outcome, std::span<const double> offset) {
    if (family.scale) {
        return *family.scale;
    }
    if (family.link->is_identity()) {
        const auto [mean, sd] = moments_of(family, outcome, offset);
        return scale_in_units(mean, sd);
    }
    const double unit = family.link->unit;
    const double level = family.outcome == OutcomeKind::labels || family.outcome == OutcomeKind::ranks
                             ? 0
                             : level_of(family, outcome, offset);
    return {(family.may_be_rate ? 0 : level) - weighted_mean(offset, outcome), unit, true,
            2 * breadth * unit + (family.may_be_rate ? std::abs(level) : 0)};
}

Scale scale_of(const Family::Parameter& parameter, double spread) {
    if (parameter.scale) {
        return *parameter.scale;
    }
    const Link& link = link_for(parameter.range);
    if (link.is_identity()) {
        return scale_in_units(0, parameter.prior.find("{reach}") != std::string::npos ? spread : 1);
    }
    // A probability that the data want at 0 would otherwise wander far along its logit.
    return {.typical = parameter.role == Role::error_sd ? std::log(spread) : 0,
            .reach = link.name == "logit"
                         ? breadth
                         : 2 * breadth + (parameter.prior == "{any_size}" ? std::abs(std::log(spread)) : 0)};
}

double spread_of(const Family& family, const Outcome& outcome, std::span<const double> offset) {
    return moments_of(family, outcome, offset).second;
}

std::map<std::string, std::string> facts_of(const Family& family, const Outcome& outcome, const Scale& scale,
                                            double spread) {
    const double orders = std::log(spread) / 2;
    std::map<std::string, std::string> facts{
        {"spread", digits(spread)},
        {"typical", rounded(scale.typical, scale.reach)},
        {"labels", std::to_string(outcome.labels.size())},
        {"reach", digits(breadth * (1 + std::hypot(weighted_mean(outcome.numbers, outcome), spread)))},
        {"any_size", fmt::format("lognormal({}, {})", rounded(orders, 2), digits(2 + std::abs(orders)))}};
    if (family.call.find("{knots}") != std::string::npos) {
        facts["knots"] = "[" + join(knots_for(outcome), ", ", number_text) + "]";
    }
    return facts;
}

} // namespace credence::formula
