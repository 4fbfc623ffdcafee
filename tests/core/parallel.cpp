#include "support/catch.hpp"

#include <credence/step.hpp>

#include <atomic>
#include <thread>

using namespace credence;

TEST_CASE("an inner loop does all its jobs although another job of the outer loop throws") {
    const auto pause = [] { std::this_thread::sleep_for(std::chrono::milliseconds(1)); };
    std::atomic<int> started = 0;
    std::atomic<int> done = 0;
    const auto outer = [&](std::size_t /*job*/) {
        if (started++ > 0) {
            throw std::domain_error("the later job fails");
        }
        parallel_for(50, [&](std::size_t /*job*/) {
            pause();
            ++done;
        });
    };
    CHECK_THROWS_AS(parallel_for(2, outer), std::domain_error);
    CHECK(done == 50);
}
