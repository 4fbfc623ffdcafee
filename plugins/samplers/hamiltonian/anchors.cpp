#include "hamiltonian/anchors.hpp"

#include "hamiltonian/warp_fit.hpp"

#include <optional>

namespace credence::samplers {
namespace {

constexpr std::size_t fewest_for_warp = 100;
/// The fit holds several copies of the sample.
constexpr std::size_t most_dimensions = 5000;
constexpr std::size_t most_anchors = 3;
/// The misfit from which a coordinate is tried as an anchor.
constexpr double poor_fit = 0.3;
/// The most that may be left of the total misfit: by the first anchor, by each other one, and by them all.
/// A warp that gains less has mostly fitted noise, and brings divergences.
constexpr double left_by_first = 0.75;
constexpr double left_by_next = 0.88;
constexpr double left_by_all = 0.55;

/// position + inverse mass * gradient is constant if the posterior is the metric's normal. The misfit of a
/// coordinate is the variance of that, over its own: from 0 to about 2.
Vector misfits_of(const Sample& sample, Metric& metric) {
    Vectors residuals = sample.positions;
    centre(residuals);
    const Vector spreads = sums_of_squares(residuals);
    Vector step(spreads.size());
    for (std::size_t draw = 0; draw < sample.size(); ++draw) {
        metric.apply(sample.gradients[draw], step);
        residuals[draw].add(1, step);
    }
    centre(residuals);
    Vector misfits = sums_of_squares(residuals);
    for (std::size_t index = 0; index < misfits.size(); ++index) {
        misfits[index] = spreads[index] > 0 ? misfits[index] / spreads[index] : 0;
    }
    return misfits;
}

std::optional<std::size_t> next_anchor(Vector misfits, const std::vector<std::size_t>& anchors) {
    for (const std::size_t anchor : anchors) {
        misfits[anchor] = 0;
    }
    const std::span<double> numbers = misfits.numbers();
    const auto worst = std::max_element(numbers.begin(), numbers.end());
    return *worst > poor_fit ? std::optional<std::size_t>(worst - numbers.begin()) : std::nullopt;
}

} // namespace

bool seek_warp(Dynamics& dynamics, const History& history, const Occasion& occasion) {
    const std::size_t dimension = dynamics.metric().scales().size();
    if (history.kept() < fewest_for_warp || dimension > most_dimensions) {
        return false;
    }
    const Sample sample = history.sample();
    Vector misfits = misfits_of(sample, dynamics.metric());
    const double goal = left_by_all * misfits.total();
    std::vector<std::size_t> anchors;
    bool warped = false;
    while (anchors.size() < std::min(most_anchors, dimension / 2)) {
        const std::optional<std::size_t> anchor = next_anchor(misfits, anchors);
        if (!anchor) {
            break;
        }
        const double bar = (anchors.empty() ? left_by_first : left_by_next) * misfits.total();
        anchors.push_back(*anchor);
        FittedWarp fitted = fit_warp(sample, anchors, occasion);
        Metric metric(dimension);
        fit_metric(metric, MetricForm::automatic, History(fitted.straight), occasion);
        misfits = misfits_of(fitted.straight, metric);
        if (!(misfits.total() < bar)) {
            break;
        }
        if (misfits.total() < goal) {
            dynamics.metric() = std::move(metric);
            dynamics.set_warp(std::move(fitted.warp));
            warped = true;
        }
    }
    return warped;
}

} // namespace credence::samplers
