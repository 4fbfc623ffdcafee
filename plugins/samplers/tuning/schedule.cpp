#include "tuning/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace credence::samplers {

Schedule::Schedule(std::size_t warmup, const Plan& plan) : warmup_(warmup), plan_(plan) {
    restart(0);
}

void Schedule::restart(std::size_t origin) {
    constexpr std::size_t most_short_windows = 200;
    const auto closing_length = std::ceil(plan_.closing_share * static_cast<double>(warmup_));
    const std::size_t last = warmup_ - static_cast<std::size_t>(closing_length);
    const std::size_t early_limit = std::max(warmup_ * 3 / 10, origin + (warmup_ - origin) / 8);
    bounds_ = {origin};
    while (closing() + plan_.short_window <= early_limit && bounds_.size() <= most_short_windows) {
        bounds_.push_back(closing() + plan_.short_window);
    }
    early_end_ = closing();
    // A warm-up too short for the plan still gets several windows.
    std::size_t length = std::clamp((warmup_ - origin) / 5, plan_.short_window, plan_.first_long_window);
    for (; closing() < last; length += length / 2) {
        const bool room_for_another = closing() + 2 * length <= last;
        bounds_.push_back(room_for_another ? closing() + length : last);
    }
}

std::size_t Schedule::window_length(std::size_t iteration) const {
    const auto end = std::upper_bound(bounds_.begin() + 1, bounds_.end(), iteration);
    return end == bounds_.end() ? 0 : *end - *(end - 1);
}

bool Schedule::ends_window(std::size_t iteration) const {
    return std::binary_search(bounds_.begin(), bounds_.end(), iteration + 1);
}

} // namespace credence::samplers
