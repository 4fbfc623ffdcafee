#include "post.hpp"

#include <mpi.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <list>
#include <optional>
#include <unistd.h>
#include <utility>

namespace credence::mpi {
namespace {

/// Its letter lives until the request is complete.
struct Sending {
    Letter letter;
    MPI_Request request = MPI_REQUEST_NULL;

    void start() {
        if (letter.content.size() > INT_MAX) {
            std::fputs("error: a job's answer is larger than MPI's limit of 2 GiB\n", stderr);
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
        // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): MPI_Test completes it
        MPI_Isend(letter.content.data(), static_cast<int>(letter.content.size()), MPI_BYTE, letter.rank,
                  letter.tag, MPI_COMM_WORLD, &request);
    }

    bool complete() {
        int flag = 0;
        MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
        return flag != 0;
    }
};

std::optional<Letter> next_letter() {
    int found = 0;
    MPI_Status status;
    // Open MPI moves messages along after it has looked, so one probe may miss a letter that has come.
    for (int probe = 0; probe < 2 && found == 0; ++probe) {
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &status);
    }
    if (found == 0) {
        return std::nullopt;
    }
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    Letter letter{status.MPI_SOURCE, status.MPI_TAG, std::string(static_cast<std::size_t>(size), '\0')};
    MPI_Recv(letter.content.data(), size, MPI_BYTE, letter.rank, letter.tag, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    return letter;
}

} // namespace

void Post::send(Letter letter) {
    const std::lock_guard lock(mutex_);
    outbox_.push_back(std::move(letter));
    posted_.notify_one();
}

void Post::serve(const std::function<void(Letter)>& receive, const std::function<bool()>& done) {
    using Clock = std::chrono::steady_clock;
    const pid_t launcher = getppid();
    std::list<Sending> sending;
    for (auto last_letter = Clock::now();;) {
        // A rank whose launcher was killed would go on writing to the run folder.
        if (getppid() != launcher) {
            std::_Exit(1);
        }
        while (std::optional<Letter> letter = next_letter()) {
            receive(std::move(*letter));
            last_letter = Clock::now();
        }
        sending.remove_if(std::mem_fn(&Sending::complete));
        const bool ending = done();
        std::unique_lock lock(mutex_);
        if (ending && outbox_.empty() && sending.empty()) {
            return;
        }
        // A letter waits for a small share of the time since the last.
        const auto pause = std::clamp<Clock::duration>(
            (Clock::now() - last_letter) / 32, std::chrono::microseconds(100), std::chrono::milliseconds(5));
        posted_.wait_for(lock, pause, [&] { return !outbox_.empty(); });
        for (Letter& letter : std::exchange(outbox_, {})) {
            sending.emplace_back(Sending{std::move(letter)}).start();
            last_letter = Clock::now();
        }
    }
}

} // namespace credence::mpi
