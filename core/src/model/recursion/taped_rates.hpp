#pragma once

#include "model/recursion/tape.hpp"

#include <credence/solver.hpp>

namespace credence {

/// A system's right side, from a tape whose holes are the states, the time, and the middle of the present
/// leg. One thread uses it at a time.
class TapedRates final : public Rates {
public:
    /// The directions are those of the `seeded` states at the start, and then of the `varying` inputs. All
    /// but the system outlive it.
    TapedRates(const Tape& tape, const OdeSystem& system, std::span<const std::size_t> seeded,
               std::span<const std::size_t> varying);

    /// Forgets how large the states have been.
    void begin_series() { std::ranges::fill(peaks_, 0); }
    void set_input(std::size_t input, double value) { runner_.value(tape_.inputs[input]) = value; }
    /// Follows the inputs. `start` has the states, and gains their derivatives.
    void begin_leg(double from, double duration, std::span<double> start);

    void evaluate(double time, std::span<const double> point, std::span<double> slope) override;
    void jacobian(double time, std::span<const double> point, std::span<double> matrix) override;
    void allowances(std::span<const double> point, std::span<double> errors) override;

private:
    /// Takes in a point's states. Gives the largest that any has been, or 1 if all have been 0.
    double raise_peaks(std::span<const double> point);

    const Tape& tape_;
    OdeSystem system_;
    std::span<const std::size_t> seeded_;
    std::span<const std::size_t> varying_;
    TapeRunner runner_;
    std::optional<TapeRunner> by_states_;
    double from_ = 0;
    std::vector<double> peaks_;
    /// For each direction, 1 over the size of what it changes.
    std::vector<double> per_unit_;
};

} // namespace credence
