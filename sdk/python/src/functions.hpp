#pragma once

#include <credence/plugin.hpp>

#include <pybind11/pybind11.h>

#include <atomic>
#include <functional>
#include <set>

namespace credence::python {

/// What the Python functions of one pipeline share with the thread that waits for it. All need the GIL.
class Calls {
public:
    /// The first exception that a function raised, which ends the run.
    std::exception_ptr failure;
    std::atomic<bool> interrupt = false;

    /// Also raises KeyboardInterrupt within each function that is running.
    void stop();
    /// Gives what the function gives. Throws std::runtime_error if it raises, or the run is ending.
    void enter(const std::function<void()>& action);

private:
    std::set<unsigned long> threads_;
};

/// Declares each `Likelihood` of the package as a distribution.
std::function<void(Plugin&)> declare_likelihoods(const pybind11::list& likelihoods,
                                                 const std::shared_ptr<Calls>& calls);

} // namespace credence::python
