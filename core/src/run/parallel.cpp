#include <credence/step.hpp>

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace credence {

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& job) {
    // Isolation keeps a waiting thread from taking up another step's long job.
    tbb::this_task_arena::isolate(
        [&] { tbb::parallel_for(std::size_t{0}, count, std::cref(job), tbb::simple_partitioner()); });
}

} // namespace credence
