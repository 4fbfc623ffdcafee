// A solver of differential equations: Bogacki and Shampine's explicit method of order 3, which steps to each
// time that is asked for. Put your own in its place.

#include <credence/plugin.hpp>
#include <credence/solver.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

using namespace credence;

// A point holds the states and their derivatives by the parameters. To a solver it is one plain vector.
class BogackiShampine : public Solver {
public:
    explicit BogackiShampine(const OdeSystem& system)
        : system_(system), point_(system.point_size()), next_(point_), allowed_(point_) {
        slopes_.fill(point_);
    }

    Outcome solve(Rates& rates, std::span<const double> start, std::span<const double> times,
                  std::span<double> points, bool /*last_resort*/) override {
        std::size_t steps_left = system_.steps + OdeSystem::steps_per_time * times.size();
        std::ranges::copy(start, point_.begin());
        double time = 0;
        double step = times.back() / 100;
        for (std::size_t stop = 0; stop < times.size(); ++stop) {
            while (time < times[stop]) {
                if (steps_left-- == 0) {
                    return Outcome::failed;
                }
                const double reached = std::min(time + step, times[stop]);
                const double error = try_step(rates, time, reached - time);
                step = (reached - time) *
                       (std::isfinite(error) ? std::clamp(0.9 / std::cbrt(error), 0.2, 5.0) : 0.2);
                if (error <= 1) {
                    time = reached;
                    point_.swap(next_);
                }
            }
            std::ranges::copy(point_, &points[stop * point_.size()]);
        }
        return Outcome::solved;
    }

private:
    // Fills `next_`. Gives its error as a share of what is allowed, which is NaN if a rate is.
    double try_step(Rates& rates, double time, double step) {
        constexpr std::array moments{0.0, 0.5, 0.75, 1.0};
        constexpr std::array<std::array<double, 3>, 4> weights{
            {{0, 0, 0}, {0.5, 0, 0}, {0, 0.75, 0}, {2.0 / 9, 1.0 / 3, 4.0 / 9}}};
        for (std::size_t stage = 0; stage < 4; ++stage) {
            next_ = point_;
            for (std::size_t earlier = 0; earlier < stage; ++earlier) {
                for (std::size_t at = 0; at < next_.size(); ++at) {
                    next_[at] += step * weights[stage][earlier] * slopes_[earlier][at];
                }
            }
            rates.evaluate(time + moments[stage] * step, next_, slopes_[stage]);
        }
        rates.allowances(point_, allowed_);
        double total = 0;
        for (std::size_t at = 0; at < next_.size(); ++at) {
            const double error =
                step * (-5 * slopes_[0][at] + 6 * slopes_[1][at] + 8 * slopes_[2][at] - 9 * slopes_[3][at]) /
                72;
            total += std::abs(error) / (allowed_[at] + system_.tolerance * std::abs(next_[at]));
        }
        return total;
    }

    OdeSystem system_;
    std::vector<double> point_;
    std::vector<double> next_;
    std::vector<double> allowed_;
    std::array<std::vector<double>, 4> slopes_;
};

// With no `rank`, it runs only where a model names it: `series: {solver: @NAME@}`.
CREDENCE_PLUGIN(plugin) {
    plugin.add(SolverDeclaration{
        .name = "@NAME@",
        .help = "An explicit Runge-Kutta method of order 3.",
        .make = [](const OdeSystem& system) { return std::make_unique<BogackiShampine>(system); }});
}
