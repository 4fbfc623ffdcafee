#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

namespace credence::mpi {

struct Letter {
    /// Where it goes, or where it came from.
    int rank = 0;
    int tag = 0;
    std::string content{};
};

/// Sends and receives for all the threads of a rank. It polls and sleeps, since a blocking MPI call would
/// spin on a core that a job needs.
class Post {
public:
    /// Any thread may call it.
    void send(Letter letter);
    /// Hands each letter that comes to `receive`, until `done` holds and all are sent. No other thread may
    /// call MPI meanwhile.
    void serve(const std::function<void(Letter)>& receive, const std::function<bool()>& done);

private:
    std::vector<Letter> outbox_;
    std::mutex mutex_;
    std::condition_variable posted_;
};

} // namespace credence::mpi
