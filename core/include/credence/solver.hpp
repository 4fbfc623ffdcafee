#pragma once

// Solvers of the differential equations that `integral` writes.

#include <credence/export.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace credence {

/// A system y' = f(t, y), together with the derivatives of y in some directions, its "sensitivities".
///
/// A point holds them all: first the states, and then each state's derivatives, with zeros between. Those
/// follow differential equations too, so a solver may treat a point as one plain vector.
struct OdeSystem {
    /// Each part of a point begins at a multiple of this.
    static constexpr std::size_t alignment = 8;

    std::size_t states = 0;
    std::size_t directions = 0;
    /// Set if f is a constant matrix times y, plus a constant.
    bool linear = false;
    /// The relative error that one step may add.
    double tolerance = 1e-6;
    /// One solve may take so many steps, and `steps_per_time` more for each time that is asked for.
    std::size_t steps = 10'000;
    static constexpr std::size_t steps_per_time = 200;

    static std::size_t padded(std::size_t count) { return (count + alignment - 1) / alignment * alignment; }
    /// Where a state's derivatives begin in a point.
    [[nodiscard]] std::size_t first_derivative(std::size_t state) const {
        return padded(states) + state * padded(directions);
    }
    [[nodiscard]] std::size_t point_size() const { return first_derivative(states); }
};

/// The right side, over a stretch of time in which no dose is given and no input changes. Time starts at 0.
class CREDENCE_API Rates {
public:
    virtual ~Rates() = default;

    /// Fills `slope`, which is laid out as a point is. It may give NaN.
    virtual void evaluate(double time, std::span<const double> point, std::span<double> slope) = 0;
    /// The derivatives of f by the states, with a row for each element of f.
    virtual void jacobian(double time, std::span<const double> point, std::span<double> matrix) = 0;
    /// The error that a step from an accepted point may add to each of its numbers. All are above 0.
    virtual void allowances(std::span<const double> point, std::span<double> errors) = 0;
};

/// One thread uses it at a time. Its results must not depend on its earlier solves.
class CREDENCE_API Solver {
public:
    enum class Outcome {
        solved,
        declined, ///< another solver would do better, as on a stiff system
        failed,   ///< it ran out of steps, or the solution is not finite
    };

    virtual ~Solver() = default;

    /// From the point `start` at time 0, fills `points` with one point for each of `times`. Those never fall,
    /// and the last is above 0. It may decline only if it is not the `last_resort`. It does not throw.
    virtual Outcome solve(Rates& rates, std::span<const double> start, std::span<const double> times,
                          std::span<double> points, bool last_resort) = 0;
};

struct SolverDeclaration {
    std::string name;
    std::string help{};
    /// `solver: auto` tries those that have a rank, from the lowest. The bundled ones have 10, 20 and 30.
    std::optional<int> rank{};
    /// Set if it takes only linear systems.
    bool linear_only = false;
    std::function<std::unique_ptr<Solver>(const OdeSystem&)> make{};
};

} // namespace credence
