#pragma once

#include "model/recursion/tape.hpp"

#include <credence/solver.hpp>

namespace credence {

/// A system's right side, from a tape whose holes are the states, the time, and the middle of the present
/// stretch between switches. One thread uses it at a time.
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
    void begin_leg(double from, std::span<const double> times, std::span<double> start);
    /// The time within the leg at which a comparison of the time next switches, if one does.
    [[nodiscard]] std::optional<double> next_switch() const {
        return crossed_ < switches_.size() ? std::optional(switches_[crossed_].time) : std::nullopt;
    }
    /// Makes that the new time 0. The point's derivatives gain the effect of moving the switch.
    void cross_switch(std::span<double> point);

    void evaluate(double time, std::span<const double> point, std::span<double> slope) override;
    void jacobian(double time, std::span<const double> point, std::span<double> matrix) override;
    void allowances(std::span<const double> point, std::span<double> errors) override;

private:
    struct Switch {
        double time;
        /// The difference of the two sides, and its derivative by the time.
        Register gap;
        double slope;
    };

    /// At a time within the leg.
    void run_switches(double time);
    void find_switches(std::span<const double> times);
    void add_switch(Register gap, double early, double late);
    void begin_stretch();

    /// Takes in a point's states. Gives the largest that any has been, or 1 if all have been 0.
    double raise_peaks(std::span<const double> point);

    const Tape& tape_;
    OdeSystem system_;
    std::span<const std::size_t> seeded_;
    std::span<const std::size_t> varying_;
    TapeRunner runner_;
    std::optional<TapeRunner> by_states_;
    /// When the leg and the stretch began.
    double leg_from_ = 0;
    double from_ = 0;
    double duration_ = 0;
    /// Whether all the gaps are affine in the time.
    bool straight_ = true;
    std::vector<Switch> switches_;
    std::size_t crossed_ = 0;
    std::vector<double> gaps_;
    std::vector<double> slopes_;
    std::vector<double> peaks_;
    /// For each direction, 1 over the size of what it changes.
    std::vector<double> per_unit_;
};

} // namespace credence
