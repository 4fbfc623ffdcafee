#pragma once

// An engine defines the routines of dense.hpp that are mostly matrix products: add_product, add_square,
// solve, invert_factor, and the three below. The SDK holds Eigen's. A plugin that links `credence_lapack`
// gets OpenBLAS's in its place, which on AVX2 factors 100 to 1000 rows 1.4 to 1.5 times as fast.

#include <credence/sdk/algebra/dense.hpp>
#include <credence/sdk/lanes.hpp>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace credence::algebra {

namespace engine {

bool cholesky(Matrix matrix);
void invert_product(Matrix factor);
void multiply_by_factor(Matrix factor, Side side, Matrix matrix);

} // namespace engine

// For a few dozen rows an engine's time goes to packing and to its own inner calls, so these work in
// registers. At 20 rows on AVX2 they take 0.5, 0.06 and 1.3 microseconds. OpenBLAS takes 1.0, 0.18 and 2.4,
// and Eigen 1.3 and 0.12 for the first two. At 16 Lanes to a column the lead is gone.
namespace small {

constexpr std::size_t most_rows = 16 * Lanes::width;

/// A pivot that is not positive leaves a diagonal that is not finite.
void cholesky(Matrix matrix);
void invert_product(Matrix factor);
void multiply_by_factor(Matrix factor, Side side, std::span<double> vector);
void through_factor(Matrix factor, std::span<const double> pull, std::span<const double> free, Matrix out);

} // namespace small

/// While it lives, subnormal numbers count as 0. The far corners of a factor are full of them, and they are
/// slow.
class FlushToZero {
#ifdef __x86_64__
public:
    FlushToZero() {
        _mm_setcsr(saved_ | 0x8040U);
    }
    FlushToZero(const FlushToZero&) = delete;
    FlushToZero& operator=(const FlushToZero&) = delete;
    ~FlushToZero() {
        _mm_setcsr(saved_);
    }

private:
    unsigned saved_ = _mm_getcsr();
#endif
};

} // namespace credence::algebra
