#include "remaining_life.hpp"

#include <credence/sdk/lanes.hpp>

#include <algorithm>
#include <array>

namespace credence::families {

RemainingLife::RemainingLife(const Baseline& baseline, const double* table, double from) : from_(from) {
    // Gauss and Legendre's rule of six points, on stretches that shrink towards the start, where a high risk
    // puts all the mass.
    constexpr std::array<std::pair<double, double>, 3> rule{{{0.2386191860831969, 0.4679139345726910},
                                                             {0.6612093864662645, 0.3607615730481386},
                                                             {0.9324695142031521, 0.1713244923791704}}};
    constexpr int shrinkings = 7;
    const double last = std::max(baseline.knots().back(), from);
    std::vector<double> ends{from};
    std::ranges::copy_if(baseline.knots(), std::back_inserter(ends),
                         [&](double knot) { return knot > from; });
    double stretch = ends[std::min<std::size_t>(2, ends.size() - 1)] - from;
    for (int shrinking = 0; shrinking < shrinkings && stretch > 0; ++shrinking) {
        ends.push_back(from + (stretch /= 3));
    }
    std::ranges::sort(ends);
    const double before = Baseline::integral(table, baseline.place_of(from));
    const std::size_t count = 2 * rule.size() * (ends.size() - 1);
    times_.resize(count);
    weights_.resize(count);
    integrals_.resize(count);
    for (std::size_t end = 1, node = 0; end < ends.size(); ++end) {
        const double reach = (ends[end] - ends[end - 1]) / 2;
        const Baseline::Place start = baseline.place_of(ends[end - 1]);
        for (const auto& [offset, weight] : rule) {
            for (const double step : {reach * (1 - offset), reach * (1 + offset)}) {
                times_[node] = ends[end - 1] - from + step;
                weights_[node] = weight * reach;
                integrals_[node++] = Baseline::integral(table, {start.first, start.since + step}) - before;
            }
        }
    }
    last_time_ = last - from;
    last_integral_ = Baseline::integral(table, baseline.place_of(last)) - before;
    first_hazard_ = Baseline::hazard(table, baseline.place_of(from));
    last_hazard_ = Baseline::hazard(table, baseline.place_of(last));
}

MeanAndVariance RemainingLife::moments(double risk) const {
    // Such a life ends within the first stretch, while the hazard is as at the start.
    if (const double wait = 1 / (risk * first_hazard_); !times_.empty() && wait < times_[0]) {
        return {from_ + wait, wait * wait};
    }
    Lanes first = 0;
    Lanes second = 0;
    for (std::size_t start = 0; start < times_.size(); start += Lanes::width) {
        const std::size_t filled = Lanes::filled(start, times_.size());
        const Lanes exponent = -risk * Lanes::load(&integrals_[start], filled, 0);
        const Lanes part =
            Lanes::load(&weights_[start], filled, 0) * exp(select(exponent < -600, -600, exponent));
        first += part;
        second += part * Lanes::load(&times_[start], filled, 0);
    }
    const double wait = 1 / (risk * last_hazard_);
    const double rest = wait * std::exp(-risk * last_integral_);
    const double mean = sum(first) + rest;
    return {from_ + mean, 2 * (sum(second) + rest * (last_time_ + wait)) - mean * mean};
}

} // namespace credence::families
