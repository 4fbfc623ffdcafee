#pragma once

// Runs a formula of a few numbers over many rows. The helpers for families and functions are built on it.

#include <credence/call.hpp>
#include <credence/sdk/dual.hpp>

namespace credence::detail {

/// Each input holds one number for all rows, or one for each.
struct Batch {
    const Operand* inputs = nullptr;
    std::size_t count = 1;
    /// Empty means all 1. A row of weight 0 adds nothing to the sum or the gradients, even if it is NaN.
    std::span<const double> weights{};
    /// If not empty, each row's result is added here, unweighted.
    std::span<double> each{};
    bool with_gradient = false;
};

/// Reads an input and adds to its gradient, one pack of rows at a time.
class InputStream {
public:
    CREDENCE_INLINE InputStream(const Operand& input, bool with_gradient)
        : values_(input.values.data()),
          gradient_(with_gradient && !input.gradient.empty() ? input.gradient.data() : nullptr),
          shared_(input.values.size() == 1) {}

    /// Spare lanes repeat a real row, which keeps vector math off its slow paths.
    [[nodiscard]] CREDENCE_INLINE Lanes read(std::size_t start, std::size_t count) const {
        return shared_ ? Lanes(*values_) : Lanes::load(values_ + start, count, values_[start]);
    }
    CREDENCE_INLINE void add(std::size_t start, std::size_t count, Lanes amount) {
        if (gradient_ == nullptr) {
            return;
        }
        if (shared_) {
            total_ += amount;
        } else {
            (Lanes::load(gradient_ + start, count, 0) + amount).store(gradient_ + start, count);
        }
    }
    CREDENCE_INLINE void finish() const {
        if (gradient_ != nullptr && shared_) {
            *gradient_ += sum(total_);
        }
    }

private:
    Lanes total_ = 0;
    const double* values_;
    double* gradient_;
    bool shared_;
};

/// `Formula::value` of the inputs numbered `Input...`. Those in the bit set `Fixed` have no derivative.
template <class Formula, unsigned Fixed, class Inputs,
          class Places = std::make_index_sequence<Inputs::size()>>
struct RowLoop;

template <class Formula, unsigned Fixed, std::size_t... Input, std::size_t... Place>
struct RowLoop<Formula, Fixed, std::index_sequence<Input...>, std::index_sequence<Place...>> {
    template <class T> using Number = Dual<T, sizeof...(Input)>;
    template <std::size_t Index> static constexpr bool varying = (Fixed >> Index & 1U) == 0;

    /// One row. Adds its derivatives to `partials`, which is numbered like `inputs`.
    [[gnu::flatten]] static double one(const double* inputs, double* partials) {
        const Number<double> result =
            Formula::value(Number<double>::input(inputs[Input], Place, varying<Input>)...);
        ((partials[Input] += result.partials[Place]), ...);
        return result.value;
    }

    /// The weighted sum over the rows, on Lanes.
    [[gnu::flatten]] static double many(const Batch& batch) {
        InputStream streams[] = {InputStream(batch.inputs[Input], varying<Input> && batch.with_gradient)...};
        const std::size_t rows = batch.count;
        const double* weights = batch.weights.empty() ? nullptr : batch.weights.data();
        double* each = batch.each.empty() ? nullptr : batch.each.data();
        Lanes total = 0;
        for (std::size_t start = 0; start < rows; start += Lanes::width) {
            const std::size_t count = Lanes::filled(start, rows);
            const Number<Lanes> result = Formula::value(
                Number<Lanes>::input(streams[Place].read(start, count), Place, varying<Input>)...);
            if (each != nullptr) {
                (Lanes::load(each + start, count, 0) + result.value).store(each + start, count);
            }
            const Lanes weight =
                weights == nullptr ? Lanes::leading(count) : Lanes::load(weights + start, count, 0);
            const Lanes::Mask counts = weight != 0;
            total += select(counts, weight * result.value, 0);
            (streams[Place].add(start, count, select(counts, weight * result.partials[Place], 0)), ...);
        }
        (streams[Place].finish(), ...);
        return sum(total);
    }
};

} // namespace credence::detail
