#pragma once

// The processor's vector register. The host's loops, the samplers' vectors and the SDK's Lanes all stand on
// it.

#include <array>
#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>

namespace credence::detail {

#if defined(__AVX512F__)
constexpr std::size_t pack_width = 8;
#elif defined(__AVX__)
constexpr std::size_t pack_width = 4;
#else
constexpr std::size_t pack_width = 2;
#endif

/// Sums in these stay in registers, where GCC keeps those of a wider type, or of `omp simd`, in memory.
using Pack = double __attribute__((vector_size(pack_width * sizeof(double))));

/// Of 2, 4 or 8 doubles.
template <class Doubles, class = std::enable_if_t<!std::is_class_v<Doubles>>>
[[gnu::always_inline]] inline double sum(Doubles pack) {
    if constexpr (sizeof(pack) == 8 * sizeof(double)) {
        using Four = double __attribute__((vector_size(4 * sizeof(double))));
        return sum(Four{pack[0], pack[1], pack[2], pack[3]} + Four{pack[4], pack[5], pack[6], pack[7]});
    } else if constexpr (sizeof(pack) == 4 * sizeof(double)) {
        using Two = double __attribute__((vector_size(2 * sizeof(double))));
        return sum(Two{pack[0], pack[1]} + Two{pack[2], pack[3]});
    } else {
        return pack[0] + pack[1];
    }
}

/// Four dot products at once, of vectors that lie anywhere and may repeat. Four of Eigen's take 1.6 times as
/// long on AVX2, at 100 or 2000 numbers.
inline std::array<double, 4> dot_products(const std::array<const double*, 4>& vectors,
                                          std::span<const double> other) {
    const auto load = [](const double* from) {
        Pack pack;
        std::memcpy(&pack, from, sizeof(pack));
        return pack;
    };
    std::array<Pack, 4> packs{};
    const std::size_t packed = other.size() / pack_width * pack_width;
    for (std::size_t index = 0; index < packed; index += pack_width) {
#pragma GCC unroll 4
        for (std::size_t vector = 0; vector < 4; ++vector) {
            packs[vector] += load(vectors[vector] + index) * load(&other[index]);
        }
    }
    std::array sums{sum(packs[0]), sum(packs[1]), sum(packs[2]), sum(packs[3])};
    for (std::size_t index = packed; index < other.size(); ++index) {
        for (std::size_t vector = 0; vector < 4; ++vector) {
            sums[vector] += vectors[vector][index] * other[index];
        }
    }
    return sums;
}

} // namespace credence::detail
