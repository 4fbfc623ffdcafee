#pragma once

#include <credence/plugin.hpp>

#include <pybind11/pybind11.h>

#include <atomic>
#include <functional>
#include <mutex>
#include <set>

namespace credence::python {

/// What the Python functions of one pipeline share with the thread that waits for it. All need the GIL.
class Calls {
public:
    /// The first exception that a function raised, which ends the run.
    std::exception_ptr failure;
    std::atomic<bool> interrupt = false;
    /// A function may keep state, and the GIL alone would let two calls interleave. It is taken before the
    /// GIL.
    std::mutex one_at_a_time;

    /// Also raises KeyboardInterrupt within each function that is running.
    void stop();
    /// Gives what the function gives. Throws std::runtime_error if it raises, or the run is ending.
    void enter(const std::function<void()>& action);

private:
    std::set<unsigned long> threads_;
};

/// Declares each `Use` of the package as a distribution.
std::function<void(Plugin&)> declare_likelihoods(const pybind11::list& likelihoods,
                                                 const std::shared_ptr<Calls>& calls);

} // namespace credence::python
