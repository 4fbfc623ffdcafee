#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace credence {

/// Workspaces for a function that chains share. Each is used by one thread at a time.
template <class Workspace> class Pool {
public:
    /// Calls `work` with an idle one, or with a new one from `make`.
    template <class Make, class Work> void with(const Make& make, const Work& work) const {
        std::unique_ptr<Workspace> own;
        if (const std::lock_guard lock(mutex_); !idle_.empty()) {
            own = std::move(idle_.back());
            idle_.pop_back();
        }
        own = own ? std::move(own) : make();
        work(*own);
        const std::lock_guard lock(mutex_);
        idle_.push_back(std::move(own));
    }

private:
    mutable std::mutex mutex_;
    mutable std::vector<std::unique_ptr<Workspace>> idle_;
};

} // namespace credence
