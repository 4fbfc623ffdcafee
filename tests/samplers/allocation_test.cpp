#include "chains.hpp"
#include "support/catch.hpp"

#include <cstdlib>
#include <new>

using namespace credence::testing;

namespace {

thread_local std::size_t allocations = 0;

void* allocate(std::size_t size, std::size_t alignment) {
    ++allocations;
    void* memory = nullptr;
    if (posix_memalign(&memory, std::max(alignment, alignof(std::max_align_t)), size) != 0) {
        throw std::bad_alloc();
    }
    return memory;
}

} // namespace

// These serve the whole process, plugins included.
#pragma GCC visibility push(default)
void* operator new(std::size_t size) {
    return allocate(size, 1);
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    ++allocations;
    return std::malloc(size);
}
void* operator new(std::size_t size, std::align_val_t alignment) {
    return allocate(size, static_cast<std::size_t>(alignment));
}
void operator delete(void* memory) noexcept {
    std::free(memory);
}
void operator delete(void* memory, std::size_t /*size*/) noexcept {
    std::free(memory);
}
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
    std::free(memory);
}
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
    std::free(memory);
}
#pragma GCC visibility pop

TEST_CASE("a transition allocates nothing") {
    const std::size_t dimension = GENERATE(3, 50);
    auto target = normal_target(Numbers(dimension, 0), Numbers(dimension, 1), 0.9);
    const std::size_t at_start = allocations;
    Chain chain(GENERATE("nuts", "hmc", "metropolis", "slice", "ensemble", "tempering"), target, 100);
    chain.warm_up();
    const std::size_t after_warmup = allocations;
    for (int draw = 0; draw < 100; ++draw) {
        chain.advance();
    }
    const std::size_t at_end = allocations;
    CHECK(after_warmup > at_start);
    CHECK(at_end == after_warmup);
}
