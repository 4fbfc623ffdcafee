#include "exponentials.hpp"
#include "squaring.hpp"

#include <credence/plugin.hpp>

namespace credence::solvers {
namespace {

template <std::size_t States> class Exact final : public Solver {
public:
    explicit Exact(const OdeSystem& system)
        : system_(system), rates_(system), exponentials_(rates_), squaring_(rates_) {}

    Outcome solve(Rates& rates, std::span<const double> start, std::span<const double> times,
                  std::span<double> points, bool last_resort) override {
        const double norm = rates_.read(rates);
        const std::size_t directions = std::max<std::size_t>(OdeSystem::padded(system_.directions), 1);
        double total = norm * times.back();
        for (std::size_t first = 0; first < directions && std::isfinite(total); first += Lanes::width) {
            rates_.choose_directions(first);
            std::optional<double> sum;
            if constexpr (States > 0) {
                sum = exponentials_.solve(norm, start, times, points);
            }
            sum = sum ? sum : squaring_.solve(norm * times.back(), system_.tolerance, start, times, points);
            if (!sum) {
                return last_resort ? Outcome::failed : Outcome::declined;
            }
            total += *sum;
        }
        return std::isfinite(total) ? Outcome::solved : Outcome::failed;
    }

private:
    OdeSystem system_;
    LinearRates<States> rates_;
    Exponentials<States> exponentials_;
    Squaring<States> squaring_;
};

std::unique_ptr<Solver> make_exact(const OdeSystem& system) {
    switch (system.states) {
    case 1:
        return std::make_unique<Exact<1>>(system);
    case 2:
        return std::make_unique<Exact<2>>(system);
    case 3:
        return std::make_unique<Exact<3>>(system);
    case 4:
        return std::make_unique<Exact<4>>(system);
    default:
        return std::make_unique<Exact<0>>(system);
    }
}

} // namespace
} // namespace credence::solvers

CREDENCE_PLUGIN(plugin) {
    plugin.add(
        credence::SolverDeclaration{.name = "exact",
                                    .help = "The matrix exponential, for rates that are linear in the states "
                                            "and don't change with time, as a drug's compartments are.",
                                    .rank = 10,
                                    .linear_only = true,
                                    .make = credence::solvers::make_exact});
}
