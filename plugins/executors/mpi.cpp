#include "post.hpp"

#include <credence/error.hpp>
#include <credence/executor.hpp>
#include <credence/plugin.hpp>

#include <mpi.h>

#include <algorithm>
#include <cstdlib>
#include <future>
#include <map>
#include <sched.h>
#include <thread>
#include <utility>

namespace credence::mpi {
namespace {

/// A job and its answer have the tag `first_lane` plus the number of the rank's thread.
enum Tag { dismissal, interruption, first_lane };

/// Its share of the machine's cores, within those that it is bound to.
int own_threads() {
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    int neighbours = 1;
    MPI_Comm_size(machine, &neighbours);
    cpu_set_t own{};
    cpu_set_t all{};
    sched_getaffinity(0, sizeof own, &own);
    MPI_Allreduce(&own, &all, sizeof own, MPI_BYTE, MPI_BOR, machine);
    MPI_Comm_free(&machine);
    return std::max(1, std::min(CPU_COUNT(&own), CPU_COUNT(&all) / neighbours));
}

class MpiExecutor : public Executor {
public:
    explicit MpiExecutor(const ExecutorSetup& setup) : interrupt_(setup.interrupt) {
        int provided = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
        if (provided < MPI_THREAD_SERIALIZED) {
            throw std::runtime_error("this MPI can't be used from threads");
        }
        MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
        constexpr std::size_t most_lanes = 1024;
        const int share = own_threads();
        threads_ = setup.threads > 0 ? static_cast<int>(std::min(setup.threads, most_lanes)) : share;
        std::vector<int> lanes(static_cast<std::size_t>(ranks_));
        MPI_Gather(&threads_, 1, MPI_INT, lanes.data(), 1, MPI_INT, 0, MPI_COMM_WORLD);
        if (rank_ == 0) {
            lead(lanes);
        }
    }

    MpiExecutor(const MpiExecutor&) = delete;
    MpiExecutor& operator=(const MpiExecutor&) = delete;

    ~MpiExecutor() override {
        if (courier_.joinable()) {
            closing_ = true;
            courier_.join();
        }
        MPI_Finalize();
    }

    [[nodiscard]] bool leads() const override { return rank_ == 0; }
    [[nodiscard]] std::size_t threads() const override { return static_cast<std::size_t>(threads_); }
    [[nodiscard]] std::size_t slots() const override { return slots_.size(); }

    std::string run(std::size_t slot, std::string job) override {
        std::unique_lock lock(mutex_);
        std::future<std::string> answer = (awaited_[slots_.at(slot)] = {}).get_future();
        lock.unlock();
        post_.send({slots_[slot].first, slots_[slot].second, std::move(job)});
        return answer.get();
    }

    void serve(const std::function<std::string(std::string)>& work) override {
        std::map<int, std::jthread> lanes;
        bool dismissed = false;
        post_.serve(
            [&](Letter letter) {
                if (letter.tag == dismissal) {
                    dismissed = true;
                } else if (letter.tag == interruption) {
                    interrupt_ = true;
                } else {
                    std::jthread& lane = lanes[letter.tag];
                    lane = std::jthread([&, job = std::move(letter)] {
                        post_.send({job.rank, job.tag, work(job.content)});
                    });
                }
            },
            [&] { return dismissed; });
    }

private:
    /// A rank and a tag.
    using Slot = std::pair<int, int>;

    void lead(const std::vector<int>& lanes) {
        // The first slots are on different ranks.
        for (int lane = 0; lane < *std::max_element(lanes.begin(), lanes.end()); ++lane) {
            for (int rank = 1; rank < ranks_; ++rank) {
                if (lane < lanes[static_cast<std::size_t>(rank)]) {
                    slots_.emplace_back(rank, first_lane + lane);
                }
            }
        }
        courier_ = std::thread([this] {
            post_.serve(
                [this](Letter letter) {
                    const std::lock_guard lock(mutex_);
                    awaited_.extract({letter.rank, letter.tag}).mapped().set_value(std::move(letter.content));
                },
                [this] {
                    tell_once(interrupt_, interruption, told_interruption_);
                    tell_once(closing_, dismissal, told_dismissal_);
                    return told_dismissal_;
                });
        });
    }

    void tell_once(bool now, Tag tag, bool& told) {
        if (now && !told_dismissal_ && !std::exchange(told, true)) {
            for (int rank = 1; rank < ranks_; ++rank) {
                post_.send({rank, tag});
            }
        }
    }

    std::atomic<bool>& interrupt_;
    int rank_ = 0;
    int ranks_ = 1;
    int threads_ = 1;
    std::vector<Slot> slots_;
    Post post_;
    std::thread courier_;
    std::atomic<bool> closing_ = false;
    bool told_interruption_ = false;
    bool told_dismissal_ = false;
    std::map<Slot, std::promise<std::string>> awaited_;
    std::mutex mutex_;
};

/// Under the older interface PMI, Open MPI would take each process for the only one.
std::unique_ptr<Executor> join(const ExecutorSetup& setup) {
    if (std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr || std::getenv("PMIX_RANK") != nullptr) {
        return std::make_unique<MpiExecutor>(setup);
    }
    if (const char* size = std::getenv("PMI_SIZE"); size != nullptr && std::string_view(size) != "1") {
        throw InputError("this launcher is not supported: it is MPICH's, Intel MPI's or `srun --mpi=pmi2`",
                         "use Open MPI's `mpirun`, or `srun --mpi=pmix`; for independent runs, each with its "
                         "own --out, set CREDENCE_EXECUTOR=none");
    }
    return nullptr;
}

} // namespace
} // namespace credence::mpi

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(ExecutorDeclaration{
        .name = "mpi",
        .help = "Spreads chains, folds, replications and a sweep's runs over the ranks of mpirun or srun. "
                "All ranks must see the run folder.",
        .variables = {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_SIZE"},
        .make = mpi::join});
}
