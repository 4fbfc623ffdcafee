#include "walk.hpp"

#include <credence/sdk/special.hpp>

namespace credence::families {
namespace {

/// A later value follows from those before it. Under a walk of order 1, one between two known values is a
/// bridge between them. A higher order takes even steps, through times that were not asked for.
class WalkAhead final : public Distribution, public Draw {
public:
    WalkAhead(Walk walk, std::span<const double> fitted) : walk_(std::move(walk)) {
        const bool is_plain = walk_.order == 1 && walk_.kind != Walk::Kind::seasonal;
        const double step = fitted.size() < 2 ? 1
                            : walk_.kind == Walk::Kind::seasonal
                                ? (fitted.back() - fitted.front()) / static_cast<double>(fitted.size() - 1)
                                : fitted.back() - fitted[fitted.size() - 2];
        for (std::size_t place = 0; place < walk_.length(); ++place) {
            const double time = walk_.times[place];
            const std::string label = walk_.shape.axes.back().label(walk_.places[place]);
            const bool is_new = !std::ranges::binary_search(fitted, time);
            if (is_new && (is_plain ? !walk_.rho && time < fitted.front() : time < fitted.back())) {
                throw InputError("it goes on only to later times, and " + label + " is not one",
                                 "add a row for it to the data, with an empty outcome, and fit again");
            }
            const double steps = is_new && !is_plain ? (time - times_.back()) / step : 1;
            if (std::abs(steps - std::round(steps)) > 0.15 || steps < 0.5 || steps > 1e6) {
                throw InputError("it goes on in the steps of the fitted times, which don't lead to " + label);
            }
            if (steps > 1.5 && times_.size() < walk_.order) {
                throw InputError("too few times were fitted to skip to " + label,
                                 "ask for the times before it too");
            }
            for (auto left = static_cast<int>(std::lround(steps)); left-- > 0;) {
                times_.push_back(time - left * step);
                places_.push_back(walk_.places[place]);
                asked_.push_back(left == 0);
            }
        }
        is_plain_ = is_plain;
    }

    [[nodiscard]] Shape event() const override { return walk_.shape; }
    double log_density(const Rows& /*rows*/, Scratch& /*scratch*/) const override { return not_a_number; }

    void draw(Operands operands, Random& random, std::span<double> out, Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const std::span<double> path = frame.take(times_.size());
        const std::span<double> firsts = frame.take(walk_.series() * walk_.started());
        std::ranges::fill(firsts, not_a_number);
        if (const Draw* start = walk_.start ? walk_.start->as<Draw>() : nullptr) {
            start->draw(operands, random, firsts, scratch);
        }
        std::ranges::copy(operands.back().values, out.begin());
        for (std::size_t series = 0; series < walk_.series(); ++series) {
            const std::size_t first = series * walk_.length();
            const auto mean_at = [&](std::size_t point) {
                return walk_.mean ? walk_.mean->at(operands, first + places_[point]) : 0;
            };
            for (std::size_t point = 0; point < path.size(); ++point) {
                path[point] = asked_[point] ? out[first + places_[point]] - mean_at(point) : not_a_number;
            }
            for (std::size_t point = 0; point < path.size(); ++point) {
                if (std::isnan(path[point])) {
                    path[point] = point < walk_.started() ? firsts[series * walk_.started() + point]
                                                          : next(operands, first, path, point, random);
                    out[first + places_[point]] = path[point] + mean_at(point);
                }
            }
        }
    }

private:
    double next(Operands operands, std::size_t first, std::span<const double> path, std::size_t point,
                Random& random) const {
        const Law law = walk_.law(operands, first + places_[point],
                                  point > 0 ? times_[point] - times_[point - 1] : infinity);
        double mean = law.shift;
        for (std::size_t back = point;
             const double weight : walk_.weights(std::span(times_).first(point + 1))) {
            mean += law.carry * weight * path[--back];
        }
        double variance = square(law.sd);
        const auto later = std::ranges::find_if_not(path.subspan(is_plain_ ? point : path.size()), is_nan);
        if (const std::size_t known = later - path.begin(); known < path.size()) {
            const Law onward = walk_.law(operands, first + places_[known], times_[known] - times_[point]);
            const double gain =
                variance * onward.carry / (variance * square(onward.carry) + square(onward.sd));
            mean += gain * (path[known] - onward.carry * mean - onward.shift);
            variance *= 1 - gain * onward.carry;
        }
        return mean + std::sqrt(variance) * random.normal();
    }

    Walk walk_;
    bool is_plain_ = true;
    /// For each point: its time, the place along the axis of the next that was asked for, and whether it is
    /// that.
    std::vector<double> times_;
    std::vector<std::size_t> places_;
    std::vector<bool> asked_;
};

} // namespace

std::unique_ptr<Distribution> walk_ahead(Walk walk, std::span<const double> fitted) {
    return std::make_unique<WalkAhead>(std::move(walk), fitted);
}

} // namespace credence::families
