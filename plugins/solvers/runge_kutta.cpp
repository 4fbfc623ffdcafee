#include <credence/plugin.hpp>
#include <credence/range.hpp>
#include <credence/sdk/lanes.hpp>
#include <credence/solver.hpp>

#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>

#include <utility>

namespace credence::solvers {
namespace {

using Point = std::vector<Lanes>;

std::span<double> numbers_of(Point& point) {
    return {reinterpret_cast<double*>(point.data()), point.size() * Lanes::width};
}

std::span<const double> numbers_of(const Point& point) {
    return {reinterpret_cast<const double*>(point.data()), point.size() * Lanes::width};
}

/// Tells when the steps are held back by stability and not by accuracy (Hairer and Wanner, Solving Ordinary
/// Differential Equations II, section IV.2).
class StiffnessWatch {
public:
    /// `reach` is a step times the size of the Jacobian's largest eigenvalue. The method is stable up to 3.3.
    void note(double reach) {
        calm_ = reach > 2.5 ? 0 : calm_ + 1;
        strained_ = calm_ == 0 ? strained_ + 1 : calm_ >= 6 ? 0 : strained_;
    }
    [[nodiscard]] bool is_stiff() const { return strained_ >= 10; }

private:
    int strained_ = 0;
    int calm_ = 0;
};

class RungeKutta final : public Solver {
public:
    explicit RungeKutta(const OdeSystem& system)
        : system_(system), point_(system.point_size() / Lanes::width), slope_(point_), next_(point_),
          next_slope_(point_), error_(point_), allowed_(point_), between_(point_) {}

    Outcome solve(Rates& rates, std::span<const double> start, std::span<const double> times,
                  std::span<double> points, bool last_resort) override {
        // A solver of stiff systems takes about as long as this many steps.
        constexpr double worth_handing_over = 1500;
        const double end = times.back();
        std::ranges::copy(start, numbers_of(point_).begin());
        rates.evaluate(0, start, numbers_of(slope_));
        rates.allowances(start, numbers_of(allowed_));
        std::size_t steps_left = system_.steps + OdeSystem::steps_per_time * times.size();
        StiffnessWatch watch;
        double time = 0;
        double step = first_step(end);
        double most_growth = 5;
        for (std::size_t stop = 0; stop < times.size() && steps_left > 0; --steps_left) {
            // A jump in a rate is crossed by the least step, whatever its error.
            const double least = 1e-13 * std::max(time, 1e-6 * end);
            const double reached = time + 1.01 * step >= end ? end : time + std::max(step, least);
            step = reached - time;
            const double error = try_step(rates, time, step);
            if (!(error <= 1) && (step > 2 * least || !std::isfinite(error))) {
                if (step <= 2 * least) {
                    return Outcome::failed;
                }
                step *= std::isfinite(error) ? std::max(0.2, growth(error)) : 0.1;
                most_growth = 1;
                continue;
            }
            for (; stop < times.size() && times[stop] <= reached; ++stop) {
                stepper_.calc_state(times[stop], between_, point_, slope_, time, next_, next_slope_, reached);
                std::ranges::copy(numbers_of(times[stop] == reached ? next_ : between_),
                                  &points[stop * start.size()]);
            }
            if (stop == times.size()) {
                return Outcome::solved;
            }
            watch.note(step * largest_rate());
            if (!last_resort && watch.is_stiff() && end - reached > worth_handing_over * step) {
                return Outcome::declined;
            }
            std::swap(point_, next_);
            std::swap(slope_, next_slope_);
            rates.allowances(numbers_of(point_), numbers_of(allowed_));
            time = reached;
            step *= std::clamp(growth(error), 0.2, std::exchange(most_growth, 5));
        }
        return !last_resort && step * largest_rate() > 0.5 ? Outcome::declined : Outcome::failed;
    }

private:
    /// Single precision serves, and takes half the time.
    static double growth(double error) {
        return 0.9 * std::pow(static_cast<float>(std::clamp(error, 1e-10, 1e10)), -0.2F);
    }

    [[nodiscard]] double first_step(double end) const {
        double size = 0;
        double speed = 0;
        for (std::size_t state = 0; state < system_.states; ++state) {
            size = std::max(size, std::abs(numbers_of(point_)[state]));
            speed = std::max(speed, std::abs(numbers_of(slope_)[state]));
        }
        return size > 0 && speed > 0 && std::isfinite(speed) ? std::min(end, 0.1 * size / speed) : end / 100;
    }

    /// The largest error, over what is allowed. Not finite if the step is not.
    double try_step(Rates& rates, double time, double step) {
        const auto right_side = [&](const Point& point, Point& slope, double at) {
            rates.evaluate(at, numbers_of(point), numbers_of(slope));
            if (&point != &next_) {
                last_stage_ = {&point, &slope};
            }
        };
        stepper_.do_step(right_side, point_, slope_, time, next_, next_slope_, step, error_);
        Lanes worst = 0;
        Lanes total = 0;
        for (std::size_t part = 0; part < error_.size(); ++part) {
            const Lanes size = abs(next_[part]);
            const Lanes own = system_.tolerance * size;
            const Lanes share = abs(error_[part]) / select(own > allowed_[part], own, allowed_[part]);
            worst = select(share > worst, share, worst);
            total += share + size;
        }
        double most = 0;
        for (std::size_t lane = 0; lane < Lanes::width; ++lane) {
            most = std::max(most, worst[lane]);
        }
        return std::isfinite(sum(total)) ? most : infinity;
    }

    /// From the last two stages, which are both at the step's end.
    [[nodiscard]] double largest_rate() const {
        double apart = 0;
        double change = 0;
        for (std::size_t state = 0; state < system_.states; ++state) {
            apart += std::abs(numbers_of(next_)[state] - numbers_of(*last_stage_.first)[state]);
            change += std::abs(numbers_of(next_slope_)[state] - numbers_of(*last_stage_.second)[state]);
        }
        return apart > 0 ? change / apart : 0;
    }

    OdeSystem system_;
    boost::numeric::odeint::runge_kutta_dopri5<Point, double> stepper_;
    Point point_;
    Point slope_;
    Point next_;
    Point next_slope_;
    Point error_;
    Point allowed_;
    Point between_;
    /// Its point and its slope, in the stepper's buffers.
    std::pair<const Point*, const Point*> last_stage_{};
};

} // namespace
} // namespace credence::solvers

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(SolverDeclaration{
        .name = "runge_kutta",
        .help = "Dormand and Prince's explicit method of order 5, with error control and dense output. Under "
                "`auto` it hands a stiff system on.",
        .rank = 20,
        .make = [](const OdeSystem& system) { return std::make_unique<solvers::RungeKutta>(system); }});
}
