#include "sampling/kept_chain.hpp"

#include "store/sealed.hpp"

#include <algorithm>
#include <utility>

namespace credence {
namespace {

/// Between checkpoints.
std::chrono::nanoseconds interval() {
    const char* given = std::getenv("CREDENCE_CHECKPOINT_SECONDS");
    const std::optional<double> seconds = given != nullptr ? parse_number(given) : 1.0;
    if (!seconds || *seconds < 0) {
        throw InputError("CREDENCE_CHECKPOINT_SECONDS must be a number, 0 or more");
    }
    return std::chrono::nanoseconds(static_cast<std::int64_t>(std::min(*seconds, 1e9) * 1e9));
}

} // namespace

KeptChain::KeptChain(const Chain::Plan& plan, Random random, ChainFile draws,
                     std::filesystem::path checkpoint)
    : chain(plan, random), file(std::move(draws)), checkpoint_(std::move(checkpoint)) {}

void KeptChain::resume() {
    std::optional<std::string> bytes = checkpoint_.empty() ? std::nullopt : read_sealed(checkpoint_);
    if (!bytes) {
        return;
    }
    try {
        State state(std::move(*bytes));
        state(file);
        state(chain);
    } catch (const std::out_of_range&) {
        throw Damaged(checkpoint_);
    }
    saved_transitions_ = chain.transitions();
}

void KeptChain::count_time() {
    const auto now = Clock::now();
    chain.seconds += std::chrono::duration<double>(now - counted_).count();
    counted_ = now;
}

void KeptChain::save() {
    if (checkpoint_.empty() || chain.transitions() == saved_transitions_) {
        return;
    }
    State state;
    state(file);
    state(chain);
    write_sealed(checkpoint_, state.saved());
    saved_transitions_ = chain.transitions();
}

bool KeptChain::look_up() {
    const auto now = Clock::now();
    if (ending_ && now > deadline_) {
        std::rethrow_exception(ending_);
    }
    if (!ending_) {
        try {
            progress_(chain.transitions());
        } catch (...) {
            // A launcher follows SIGTERM with SIGKILL after a second, so a long transition is given up.
            ending_ = std::current_exception();
            deadline_ = now + std::chrono::milliseconds(500);
        }
    }
    return ending_ || now >= next_save_;
}

void KeptChain::pause() {
    count_time();
    save();
    if (ending_) {
        std::rethrow_exception(ending_);
    }
    // Saving takes about a fortieth of the time at most. One stall of the disk does not put off the next.
    const auto now = Clock::now();
    const Clock::duration cost = std::min(now - counted_, std::exchange(last_cost_, now - counted_));
    next_save_ = now + std::max<Clock::duration>(interval(), 40 * cost);
}

void KeptChain::extend(std::size_t length, Progress progress) {
    progress_ = std::move(progress);
    counted_ = Clock::now();
    next_save_ = counted_ + interval();
    chain.extend(length, file, *this);
    count_time();
}

} // namespace credence
