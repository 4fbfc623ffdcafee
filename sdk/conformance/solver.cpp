#include <credence/conformance/solver.hpp>

#include <credence/range.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace credence::conformance {
namespace {

using Pair = std::array<double, 2>;

/// Two states, whose rates have one parameter.
struct KnownSystem {
    const char* name;
    bool linear;
    double parameter;
    std::function<Pair(double time, Pair states, double parameter)> rates;
    /// Null if there is none up to the last time.
    std::function<Pair(double time, double parameter)> solution;
    bool stiff = false;
};

std::vector<KnownSystem> known_systems() {
    const auto compartments = [](double /*time*/, Pair y, double k) {
        return Pair{-k * y[0], k * y[0] - 0.2 * y[1] + 0.1};
    };
    const auto levels = [](double time, double k) {
        return Pair{std::exp(-k * time), k / (k - 0.2) * (std::exp(-0.2 * time) - std::exp(-k * time)) -
                                             0.5 * std::expm1(-0.2 * time)};
    };
    return {{"two compartments", true, 1.3, compartments, levels},
            {"an oscillator", true, 2,
             [](double, Pair y, double k) {
                 return Pair{-k * y[1], k * y[0]};
             },
             [](double time, double k) {
                 return Pair{std::cos(k * time), std::sin(k * time)};
             }},
            {"forced logistic growth", false, 0.9,
             [](double time, Pair y, double k) {
                 return Pair{k * y[0] * (1 - y[0] / 5), k * std::cos(time)};
             },
             [](double time, double k) {
                 return Pair{5 / (1 + 4 * std::exp(-k * time)), k * std::sin(time)};
             }},
            {"stiff compartments", true, 1e6, compartments, levels, true},
            {"an explosion", false, 1,
             [](double, Pair y, double k) {
                 return Pair{k * y[0] * y[0], 0};
             },
             nullptr},
            {"undefined rates", true, not_a_number, compartments, nullptr}};
}

/// Its one direction is the parameter's. The rates are at most quadratic, so central differences are exact.
class KnownRates final : public Rates {
public:
    KnownRates(const KnownSystem& known, const OdeSystem& system) : known_(known), system_(system) {}

    void evaluate(double time, std::span<const double> point, std::span<double> slope) override {
        const Pair states{point[0], point[1]};
        std::ranges::fill(slope, 0);
        std::ranges::copy(known_.rates(time, states, known_.parameter), slope.begin());
        std::array<double, 4> matrix{};
        jacobian(time, point, matrix);
        for (std::size_t state = 0; system_.directions > 0 && state < 2; ++state) {
            slope[system_.first_derivative(state)] =
                known_.rates(time, states, 1)[state] - known_.rates(time, states, 0)[state] +
                matrix[2 * state] * point[system_.first_derivative(0)] +
                matrix[2 * state + 1] * point[system_.first_derivative(1)];
        }
    }

    void jacobian(double time, std::span<const double> point, std::span<double> matrix) override {
        for (std::size_t place = 0; place < 4; ++place) {
            Pair above{known_.linear ? 0 : point[0], known_.linear ? 0 : point[1]};
            Pair below = above;
            above[place % 2] += 0.5;
            below[place % 2] -= 0.5;
            matrix[place] = known_.rates(time, above, known_.parameter)[place / 2] -
                            known_.rates(time, below, known_.parameter)[place / 2];
        }
    }

    void allowances(std::span<const double> point, std::span<double> errors) override {
        std::ranges::transform(point, errors.begin(),
                               [&](double one) { return system_.tolerance * (std::abs(one) + 1e-2); });
    }

private:
    const KnownSystem& known_;
    const OdeSystem& system_;
};

constexpr std::array asked_times{0.0, 0.01, 0.7, 0.7, 3.0, 3.1, 9.0};

struct Solution {
    Solver::Outcome outcome;
    std::vector<double> points;

    bool operator==(const Solution&) const = default;
};

Solution solve_known(Solver& solver, const KnownSystem& known, const OdeSystem& system, bool last_resort) {
    KnownRates rates(known, system);
    std::vector<double> start(system.point_size());
    start[0] = 1;
    std::vector<double> points(asked_times.size() * start.size());
    return {solver.solve(rates, start, asked_times, points, last_resort), std::move(points)};
}

/// The largest, in the states and their derivatives.
double error_of(const KnownSystem& known, const OdeSystem& system, std::span<const double> points) {
    double worst = 0;
    const double step = 1e-5 * known.parameter;
    for (std::size_t stop = 0; stop < asked_times.size(); ++stop) {
        const std::span<const double> point = points.subspan(stop * system.point_size());
        const auto at = [&](double change) {
            return known.solution(asked_times[stop], known.parameter + change);
        };
        for (std::size_t state = 0; state < 2; ++state) {
            const double slope = (at(step)[state] - at(-step)[state]) / (2 * step);
            const double error =
                std::abs(point[state] - at(0)[state]) +
                (system.directions > 0 ? std::abs(point[system.first_derivative(state)] - slope) / 10 : 0);
            worst = error <= worst ? worst : std::isnan(error) ? infinity : error;
        }
    }
    return worst;
}

std::optional<std::string> fault_in(const SolverDeclaration& declaration, const KnownSystem& known,
                                    const OdeSystem& system) {
    using Outcome = Solver::Outcome;
    // The errors of the steps add up.
    constexpr double most_tolerances = 500;
    const std::unique_ptr<Solver> solver = declaration.make(system);
    const Solution first = solve_known(*solver, known, system, true);
    if (first.outcome == Outcome::declined) {
        return "it declined as the last resort";
    }
    if (!known.solution) {
        return first.outcome == Outcome::solved ? std::optional("it claims a solution where there is none")
                                                : std::nullopt;
    }
    if (first.outcome == Outcome::failed) {
        return known.stiff ? std::nullopt : std::optional("it failed");
    }
    if (const double error = error_of(known, system, first.points);
        error > most_tolerances * system.tolerance) {
        return fmt::format("its error is {:.2g}", error);
    }
    KnownSystem other = known;
    other.parameter = not_a_number;
    solve_known(*solver, other, system, false);
    other.parameter = 3 * known.parameter;
    solve_known(*solver, other, system, false);
    return solve_known(*solver, known, system, true) == first
               ? std::nullopt
               : std::optional("its result depends on earlier solves");
}

} // namespace

std::vector<std::string> check_solver(const SolverDeclaration& declaration) {
    std::vector<std::string> findings;
    for (const KnownSystem& known : known_systems()) {
        for (const auto& [directions, tolerance] : {std::pair{0U, 1e-6}, {1U, 1e-6}, {1U, 1e-8}}) {
            const OdeSystem system{.states = 2,
                                   .directions = directions,
                                   .linear = known.linear,
                                   .tolerance = known.stiff ? 1e-6 : tolerance};
            if (const auto fault = known.linear || !declaration.linear_only
                                       ? fault_in(declaration, known, system)
                                       : std::nullopt) {
                findings.push_back(fmt::format("on {}, with {} directions and a tolerance of {}, {}",
                                               known.name, directions, tolerance, *fault));
            }
        }
    }
    return findings;
}

} // namespace credence::conformance
