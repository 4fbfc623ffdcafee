#pragma once

#include <credence/export.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace credence {

/// Working memory of one chain. It allocates on first use only, so const plugin objects can be shared by
/// threads and still evaluate without allocating.
class CREDENCE_API Scratch {
public:
    /// Lends buffers until it goes out of scope. Frames nest.
    class Frame {
    public:
        explicit Frame(Scratch& scratch) : scratch_(scratch), mark_(scratch.lent_) {}
        Frame(const Frame&) = delete;
        Frame& operator=(const Frame&) = delete;
        ~Frame() { scratch_.lent_ = mark_; }

        /// The contents are unspecified.
        std::span<double> take(std::size_t size) { return scratch_.lend(size); }

    private:
        Scratch& scratch_;
        std::size_t mark_;
    };

    /// A function adds 1 where a solver has failed, and so has left it with NaN.
    std::size_t failed_solves = 0;

private:
    std::span<double> lend(std::size_t size);

    std::vector<std::vector<double>> buffers_;
    std::size_t lent_ = 0;
};

} // namespace credence
