// The part of TapedRates that finds where a comparison of the time switches.

#include "model/recursion/taped_rates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

namespace credence {

void TapedRates::run_switches(double time) {
    runner_.value(system_.states + 1) = leg_from_ + time;
    runner_.run();
}

/// By false position, which is exact at once for an affine gap, in turn with bisection.
void TapedRates::add_switch(Register gap, double early, double late) {
    constexpr int most_steps = 100;
    const auto gap_at = [&](double time) {
        run_switches(time);
        return runner_.value(gap);
    };
    double before = gap_at(early);
    double after = gap_at(late);
    const double narrow = 1e-9 * (late - early);
    const double reach = 1e-3 * (late - early);
    const auto root = [&] { return std::lerp(early, late, before / (before - after)); };
    for (int step = 0; !straight_ && step < most_steps && late - early > narrow; ++step) {
        const double time = step % 2 == 0 ? std::midpoint(early, late)
                                          : std::clamp(root(), early + narrow / 2, late - narrow / 2);
        const double found = gap_at(time);
        const bool is_early = (found < 0) == (before < 0);
        (is_early ? early : late) = time;
        (is_early ? before : after) = found;
    }
    if (const double time = root(); time > 0 && time < duration_) {
        switches_.push_back({time, gap,
                             straight_ ? (after - before) / (late - early)
                                       : (gap_at(time + reach) - gap_at(time - reach)) / (2 * reach)});
    }
}

void TapedRates::find_switches(std::span<const double> times) {
    // A gap that is not affine is looked at so many times from each row to the next.
    const int looks = straight_ ? 1 : 256;
    switches_.clear();
    crossed_ = 0;
    gaps_.resize(tape_.switches.size());
    std::vector<std::tuple<Register, double, double>> brackets;
    double last = 0;
    const auto look = [&](double time) {
        run_switches(time);
        for (std::size_t place = 0; place < gaps_.size(); ++place) {
            const double gap = runner_.value(tape_.switches[place]);
            if ((std::exchange(gaps_[place], gap) < 0) != (gap < 0) && time > last) {
                brackets.emplace_back(tape_.switches[place], last, time);
            }
        }
        last = time;
    };
    look(0);
    for (const double time : straight_ ? times.last(1) : times) {
        const double from = last;
        for (int step = 1; step <= looks && time > from; ++step) {
            look(std::lerp(from, time, static_cast<double>(step) / looks));
        }
    }
    for (const auto& [gap, early, late] : brackets) {
        add_switch(gap, early, late);
    }
    std::ranges::sort(switches_, {}, &Switch::time);
    const auto twins =
        std::unique(switches_.begin(), switches_.end(), [&](const Switch& one, const Switch& other) {
            return other.time - one.time < 1e-12 * duration_;
        });
    switches_.erase(twins, switches_.end());
    begin_stretch();
}

void TapedRates::begin_stretch() {
    const double start = crossed_ > 0 ? switches_[crossed_ - 1].time : 0;
    from_ = leg_from_ + start;
    runner_.value(system_.states + 1) = leg_from_ + std::midpoint(start, next_switch().value_or(duration_));
}

// A switch that comes later leaves the earlier rate in force for longer.
void TapedRates::cross_switch(std::span<double> point) {
    const Switch crossing = switches_[crossed_];
    slopes_.resize(2 * point.size());
    const std::span<double> before = std::span(slopes_).first(point.size());
    const std::span<double> after = std::span(slopes_).last(point.size());
    evaluate(leg_from_ + crossing.time - from_, point, before);
    ++crossed_;
    begin_stretch();
    evaluate(0, point, after);
    run_switches(crossing.time);
    for (std::size_t state = 0; state < system_.states; ++state) {
        for (std::size_t direction = 0; direction < system_.directions; ++direction) {
            point[system_.first_derivative(state) + direction] -=
                (before[state] - after[state]) * runner_.derivatives(crossing.gap)[direction] /
                crossing.slope;
        }
    }
    begin_stretch();
}

} // namespace credence
