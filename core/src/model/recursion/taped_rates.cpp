#include "model/recursion/taped_rates.hpp"

#include "model/graph/graph.hpp"

namespace credence {
namespace {

std::vector<Register> varying_registers(const Tape& tape, std::span<const std::size_t> inputs) {
    std::vector<Register> registers = all_indices(tape.outputs.size());
    for (const std::size_t input : inputs) {
        registers.push_back(tape.inputs[input]);
    }
    return registers;
}

/// The count is a multiple of OdeSystem::alignment, so whole vectors serve, with no call of memcpy.
void copy_padded(const double* from, double* to, std::size_t count) {
    for (std::size_t first = 0; first < count; first += detail::pack_width) {
        detail::Pack pack;
        std::memcpy(&pack, from + first, sizeof(pack));
        std::memcpy(to + first, &pack, sizeof(pack));
    }
}

} // namespace

TapedRates::TapedRates(const Tape& tape, const OdeSystem& system, std::span<const std::size_t> seeded,
                       std::span<const std::size_t> varying)
    : tape_(tape), system_(system), seeded_(seeded), varying_(varying),
      runner_(tape, system.directions, varying_registers(tape, varying)), peaks_(system.states),
      per_unit_(OdeSystem::padded(system.directions), 1) {
    for (std::size_t place = 0; place < varying.size(); ++place) {
        runner_.derivatives(tape.inputs[varying[place]])[seeded.size() + place] = 1;
    }
    const std::vector<int> degrees = tape.degrees(system.states + 1, system.states + 2, system.states);
    straight_ = std::ranges::all_of(tape.switches, [&](Register gap) { return degrees[gap] < 2; });
}

double TapedRates::raise_peaks(std::span<const double> point) {
    double largest = 0;
    for (std::size_t state = 0; state < system_.states; ++state) {
        largest = std::max(largest, peaks_[state] = std::max(peaks_[state], std::abs(point[state])));
    }
    return largest > 0 ? largest : 1;
}

void TapedRates::begin_leg(double from, std::span<const double> times, std::span<double> start) {
    leg_from_ = from_ = from;
    duration_ = times.back();
    if (!tape_.switches.empty()) {
        find_switches(times);
    }
    std::ranges::fill(start.subspan(system_.states), 0);
    const double largest = raise_peaks(start);
    for (std::size_t direction = 0; direction < seeded_.size(); ++direction) {
        const std::size_t state = seeded_[direction];
        start[system_.first_derivative(state) + direction] = 1;
        per_unit_[direction] = 1 / (peaks_[state] > 0 ? peaks_[state] : largest);
    }
    for (std::size_t place = 0; place < varying_.size(); ++place) {
        const double size = std::abs(runner_.value(tape_.inputs[varying_[place]]));
        per_unit_[seeded_.size() + place] = size > 1e-100 ? 1 / size : 1;
    }
}

void TapedRates::evaluate(double time, std::span<const double> point, std::span<double> slope) {
    const std::size_t stride = per_unit_.size();
    const std::size_t first = system_.first_derivative(0);
    for (Register state = 0; state < system_.states; ++state) {
        runner_.value(state) = point[state];
        copy_padded(point.data() + first + state * stride, runner_.derivatives(state), stride);
    }
    runner_.value(system_.states) = from_ + time;
    runner_.run();
    std::fill_n(&slope[first - OdeSystem::alignment], OdeSystem::alignment, 0);
    for (std::size_t state = 0; state < system_.states; ++state) {
        slope[state] = runner_.value(tape_.outputs[state]);
        copy_padded(runner_.derivatives(tape_.outputs[state]), slope.data() + first + state * stride, stride);
    }
}

void TapedRates::jacobian(double time, std::span<const double> point, std::span<double> matrix) {
    const std::size_t states = system_.states;
    TapeRunner& runner = by_states_ ? *by_states_ : by_states_.emplace(tape_, states, all_indices(states));
    for (Register state = 0; state < states; ++state) {
        runner.value(state) = point[state];
        runner.derivatives(state)[state] = 1;
    }
    runner.value(states) = from_ + time;
    runner.value(states + 1) = runner_.value(states + 1);
    for (const Register input : tape_.inputs) {
        runner.value(input) = runner_.value(input);
    }
    runner.run();
    for (std::size_t state = 0; state < states; ++state) {
        std::copy_n(runner.derivatives(tape_.outputs[state]), states, &matrix[state * states]);
    }
}

// The errors are relative, whatever the units, until a state has fallen far below its own peak and the
// others'. A gradient only steers a sampler, so the derivatives may be rougher.
void TapedRates::allowances(std::span<const double> point, std::span<double> errors) {
    constexpr double of_own_peak = 1e-6;
    constexpr double of_largest = 1e-8;
    constexpr double rougher = 10;
    const double largest = raise_peaks(point);
    std::fill(errors.data() + system_.states, errors.data() + system_.first_derivative(0), 1);
    for (std::size_t state = 0; state < system_.states; ++state) {
        const double size = std::abs(point[state]) + of_own_peak * peaks_[state] + of_largest * largest;
        errors[state] = system_.tolerance * size;
        const std::size_t first = system_.first_derivative(state);
#pragma omp simd
        for (std::size_t direction = 0; direction < per_unit_.size(); ++direction) {
            errors[first + direction] = rougher * system_.tolerance *
                                        (std::abs(point[first + direction]) + size * per_unit_[direction]);
        }
    }
}

} // namespace credence
