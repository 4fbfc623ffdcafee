#pragma once

#include <credence/export.hpp>

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace credence {

/// Carries jobs from the process that leads a run to the others that a launcher started, and their answers
/// back. Both are bytes, which only the host reads. Destroying the leader's executor dismisses the others.
class CREDENCE_API Executor {
public:
    virtual ~Executor();

    /// True in exactly one process.
    [[nodiscard]] virtual bool leads() const = 0;
    /// How many jobs this process runs at once.
    [[nodiscard]] virtual std::size_t threads() const = 0;
    /// In the leader: how many jobs all the others run at once.
    [[nodiscard]] virtual std::size_t slots() const = 0;
    /// In the leader: has a job run, and waits for its answer. Any thread may call it, one for each slot.
    virtual std::string run(std::size_t slot, std::string job) = 0;
    /// In the others: answers jobs, each on a thread of its own, until dismissed. `work` does not throw.
    virtual void serve(const std::function<std::string(std::string)>& work) = 0;
};

struct ExecutorSetup {
    /// As the user gave it. For 0, the processes of one machine share its cores.
    std::size_t threads = 0;
    /// Once it is set in the leader, the executor sets it in the others. Outlives the executor.
    std::atomic<bool>& interrupt;
};

struct ExecutorDeclaration {
    std::string name;
    std::string help{};
    /// It is used if one of these environment variables is set.
    std::vector<std::string> variables{};
    std::function<std::unique_ptr<Executor>(const ExecutorSetup&)> make{};
};

} // namespace credence
