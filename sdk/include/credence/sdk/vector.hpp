#pragma once

#include <credence/detail/pack.hpp>
#include <credence/sampler.hpp>

#include <algorithm>
#include <numeric>

namespace credence {

using credence::detail::Pack;
using credence::detail::sum;

/// Numbers padded with zeros to whole packs. Loops over packs have no remainder, and add in an order that
/// doesn't depend on addresses, as a restored chain needs. Assigning one of equal size doesn't allocate.
class Vector {
public:
    explicit Vector(std::size_t size, double value = 0)
        : size_(size), lines_(size / 8 + (size % 8 == 0 ? 0 : 1)) {
        std::fill_n(data(), size, value);
    }
    explicit Vector(std::span<const double> numbers) : Vector(numbers.size()) {
        std::copy(numbers.begin(), numbers.end(), data());
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    double& operator[](std::size_t index) { return data()[index]; }
    double operator[](std::size_t index) const { return numbers()[index]; }
    [[nodiscard]] std::span<double> numbers() { return {data(), size_}; }
    [[nodiscard]] std::span<const double> numbers() const {
        return {reinterpret_cast<const double*>(lines_.data()), size_};
    }
    operator std::span<const double>() const { return numbers(); }
    [[nodiscard]] std::span<const double> padded() const { return {numbers().data(), lines_.size() * 8}; }

    [[gnu::always_inline]] Pack& pack(std::size_t index) {
        return reinterpret_cast<Pack*>(lines_.data())[index];
    }
    [[nodiscard, gnu::always_inline]] const Pack& pack(std::size_t index) const {
        return reinterpret_cast<const Pack*>(lines_.data())[index];
    }
    /// Calls `visit` with the index of each pack.
    template <class Visit> [[gnu::always_inline]] void each_pack(Visit visit) const {
        for (std::size_t index = 0, count = (size_ + width - 1) / width; index < count; ++index) {
            visit(index);
        }
    }

    /// Inline for the usual few numbers: 8 take 1.7 ns on AVX2, and 3.4 by algebra::dot.
    [[nodiscard]] double dot(const Vector& other) const {
        Pack total{};
        each_pack([&](std::size_t at) { total += pack(at) * other.pack(at); });
        return sum(total);
    }
    void add(double factor, const Vector& other) {
        each_pack([&](std::size_t at) { pack(at) += factor * other.pack(at); });
    }
    void multiply(double factor) {
        each_pack([&](std::size_t at) { pack(at) *= factor; });
    }
    void set_product(const Vector& left, const Vector& right) {
        each_pack([&](std::size_t at) { pack(at) = left.pack(at) * right.pack(at); });
    }
    [[nodiscard]] double total() const { return std::accumulate(numbers().begin(), numbers().end(), 0.0); }

    void exchange(State& state) {
        for (double& number : numbers()) {
            state(number);
        }
    }

private:
    static constexpr std::size_t width = sizeof(Pack) / sizeof(double);
    /// As wide as the widest pack, so that a plugin built with other flags than the SDK sees the same layout.
    struct alignas(64) Line {
        Pack packs[8 / width];
    };

    double* data() { return reinterpret_cast<double*>(lines_.data()); }

    std::size_t size_;
    std::vector<Line> lines_;
};

using Vectors = std::vector<Vector>;

/// One pack of the weighted sum of the vectors.
inline Pack combination_at(const Vectors& vectors, std::span<const double> weights, std::size_t at) {
    Pack total{};
    for (std::size_t index = 0; index < weights.size(); ++index) {
        total += weights[index] * vectors[index].pack(at);
    }
    return total;
}

void dot_each(const Vectors& vectors, const Vector& other, std::span<double> products);
void add_combination(const Vectors& vectors, std::span<const double> weights, Vector& total);
/// Each vector's dot products with the basis.
Vectors project(const Vectors& vectors, const Vectors& basis);
/// Exchanges a list whose length varies; each of its vectors has `size` numbers.
void exchange_all(State& state, Vectors& vectors, std::size_t size);

} // namespace credence
