#include "model/recursion/trajectory.hpp"

#include "model/recursion/pool.hpp"
#include "model/recursion/taped_rates.hpp"

#include <credence/detail/lists.hpp>
#include <credence/step.hpp>

#include <atomic>

namespace credence {
namespace {

/// After the states, its result has the point at each stop. Each leg's derivatives are by its own start and
/// inputs, so their number does not grow with the legs. The reverse pass chains them.
class Trajectory final : public Function {
public:
    Trajectory(Itinerary itinerary, const Tape& tape, std::vector<const SolverDeclaration*> solvers,
               const OdeSystem& system, std::vector<std::size_t> seeded, std::vector<std::size_t> varying)
        : itinerary_(std::move(itinerary)), tape_(tape), solvers_(std::move(solvers)), system_(system),
          seeded_(std::move(seeded)), varying_(std::move(varying)), jumps_(tape.jumping_inputs()),
          series_count_(itinerary_.first_legs.size() - 1),
          first_point_(OdeSystem::padded(system.states * itinerary_.times.size())) {}

    [[nodiscard]] std::size_t size() const {
        return first_point_ + itinerary_.times.size() * system_.point_size();
    }
    [[nodiscard]] std::size_t series_count() const override { return series_count_; }

    [[nodiscard]] Dependence dependence(std::size_t operand) const override {
        const std::size_t first = 2 * system_.states;
        return operand >= first && jumps_[operand - first] ? Dependence::stepwise : Dependence::continuous;
    }

    void forward(Operands operands, std::span<double> result, Scratch& scratch) const override {
        // A share must outweigh the start of a task. An exact solution takes under a microsecond.
        const std::size_t shares = std::clamp<std::size_t>(series_count_ / (system_.linear ? 64 : 4), 1, 32);
        const bool with_gradient =
            std::ranges::any_of(operands, [](const Operand& one) { return !one.gradient.empty(); });
        std::atomic<bool> failed = false;
        const auto solve_share = [&](std::size_t share) {
            workspaces_[with_gradient ? 1 : 0].with(
                [&] { return std::make_unique<Workspace>(*this, with_gradient); },
                [&](Workspace& work) {
                    for (std::size_t series = share * series_count_ / shares;
                         series < (share + 1) * series_count_ / shares; ++series) {
                        if (!solve_series(series, operands, result, work)) {
                            failed = true;
                        }
                    }
                });
        };
        shares == 1 ? solve_share(0) : parallel_for(shares, solve_share);
        scratch.failed_solves += failed ? 1 : 0;
    }

    void reverse(Operands operands, std::span<const double> result, std::span<const double> result_gradient,
                 Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const std::size_t states = system_.states;
        const std::span<double> at_end = frame.take(states);
        const std::span<double> slopes = frame.take(OdeSystem::padded(system_.directions));
        for (std::size_t series = 0; series < series_count_; ++series) {
            std::ranges::fill(at_end, 0);
            for (std::size_t leg = itinerary_.first_legs[series + 1];
                 leg-- > itinerary_.first_legs[series];) {
                pull_back_leg(itinerary_.legs[leg], result, result_gradient, at_end, slopes);
                const auto add = [&](const Operand& operand, double amount) {
                    operand.add_gradient(place_in(operand, series, leg), amount);
                };
                for (std::size_t direction = 0; direction < seeded_.size(); ++direction) {
                    const std::size_t state = seeded_[direction];
                    add(operands[(leg == itinerary_.first_legs[series] ? 0 : states) + state],
                        at_end[state] = slopes[direction]);
                }
                for (std::size_t place = 0; place < varying_.size(); ++place) {
                    add(operands[2 * states + varying_[place]], slopes[seeded_.size() + place]);
                }
            }
        }
    }

private:
    struct Workspace {
        Workspace(const Trajectory& owner, bool with_gradient)
            : system(without_directions(owner.system_, !with_gradient)),
              rates(owner.tape_, system,
                    std::span(owner.seeded_).first(with_gradient ? owner.seeded_.size() : 0),
                    std::span(owner.varying_).first(with_gradient ? owner.varying_.size() : 0)),
              solvers(owner.solvers_.size()), start(system.point_size()) {}

        static OdeSystem without_directions(OdeSystem system, bool without) {
            system.directions = without ? 0 : system.directions;
            return system;
        }

        OdeSystem system;
        TapedRates rates;
        /// Each is made when it is first needed.
        std::vector<std::unique_ptr<Solver>> solvers;
        std::vector<double> start;
        /// Of a stretch between switches.
        std::vector<double> times;
        std::vector<double> points;
    };

    [[nodiscard]] std::size_t place_in(const Operand& operand, std::size_t series, std::size_t leg) const {
        return operand.values.size() == 1 ? 0 : operand.values.size() == series_count_ ? series : leg;
    }

    bool solve_stretch(std::span<const double> times, std::span<double> points, Workspace& work) const {
        if (times.back() == 0) {
            for (std::size_t stop = 0; stop < times.size(); ++stop) {
                std::ranges::copy(work.start, &points[stop * work.start.size()]);
            }
            return true;
        }
        Solver::Outcome outcome = Solver::Outcome::declined;
        for (std::size_t place = 0; place < solvers_.size() && outcome == Solver::Outcome::declined;
             ++place) {
            if (!work.solvers[place]) {
                work.solvers[place] = solvers_[place]->make(work.system);
            }
            outcome = work.solvers[place]->solve(work.rates, work.start, times, points,
                                                 place + 1 == solvers_.size());
        }
        return outcome == Solver::Outcome::solved;
    }

    /// The solver starts afresh wherever a comparison of the time switches.
    bool solve_leg(std::span<const double> times, std::span<double> points, Workspace& work) const {
        const std::size_t width = work.start.size();
        double reached = 0;
        while (const std::optional<double> next = work.rates.next_switch()) {
            const std::size_t count = std::ranges::upper_bound(times, *next) - times.begin();
            work.times.assign(count + 1, *next - reached);
            std::ranges::transform(times.first(count), work.times.begin(),
                                   [&](double time) { return time - reached; });
            work.points.resize(work.times.size() * width);
            if (!solve_stretch(work.times, work.points, work)) {
                return false;
            }
            std::copy_n(work.points.begin(), count * width, points.begin());
            std::copy_n(&work.points[count * width], width, work.start.begin());
            work.rates.cross_switch(work.start);
            times = times.subspan(count);
            points = points.subspan(count * width);
            reached = *next;
        }
        if (reached > 0) {
            work.times.resize(times.size());
            std::ranges::transform(times, work.times.begin(), [&](double time) { return time - reached; });
            times = work.times;
        }
        return solve_stretch(times, points, work);
    }

    /// False if a solver has failed. From there on the states are NaN, as they are after an operand that is
    /// not finite.
    bool solve_series(std::size_t series, Operands operands, std::span<double> result,
                      Workspace& work) const {
        const std::size_t states = system_.states;
        const std::size_t width = work.start.size();
        bool failed = false;
        bool sound = true;
        std::fill_n(work.start.begin(), states, 0);
        work.rates.begin_series();
        for (std::size_t leg = itinerary_.first_legs[series]; leg < itinerary_.first_legs[series + 1];
             ++leg) {
            const auto [from, first, count] = itinerary_.legs[leg];
            const auto value = [&](std::size_t operand) {
                return operands[operand].values[place_in(operands[operand], series, leg)];
            };
            for (std::size_t state = 0; state < states; ++state) {
                work.start[state] += value((leg == itinerary_.first_legs[series] ? 0 : states) + state);
                sound = sound && std::isfinite(work.start[state]);
            }
            for (std::size_t input = 0; input < tape_.inputs.size(); ++input) {
                work.rates.set_input(input, value(2 * states + input));
            }
            const auto times = std::span(itinerary_.times).subspan(first, count);
            const std::span<double> points = result.subspan(first_point_ + first * width, count * width);
            work.rates.begin_leg(from, times, work.start);
            failed = failed || (sound && !solve_leg(times, points, work));
            if (sound = sound && !failed; !sound) {
                std::ranges::fill(points, not_a_number);
            }
            for (std::size_t stop = 0; stop < count; ++stop) {
                for (std::size_t state = 0; state < states; ++state) {
                    result[state * itinerary_.times.size() + first + stop] = points[stop * width + state];
                }
            }
            std::copy_n(&points[(count - 1) * width], states, work.start.begin());
        }
        return !failed;
    }

    /// Fills `slopes`, by direction, given the gradients of the rows and of the states at the leg's end.
    void pull_back_leg(const Itinerary::Leg& leg, std::span<const double> result,
                       std::span<const double> result_gradient, std::span<const double> at_end,
                       std::span<double> slopes) const {
        std::ranges::fill(slopes, 0);
        for (std::size_t stop = leg.first_stop; stop < leg.first_stop + leg.stops; ++stop) {

            for (std::size_t state = 0; state < system_.states; ++state) {
                const double weight = result_gradient[state * itinerary_.times.size() + stop] +
                                      (stop + 1 == leg.first_stop + leg.stops ? at_end[state] : 0);
                if (weight == 0) {
                    continue;
                }
                const double* derivatives = result.data() + first_point_ + stop * system_.point_size() +
                                            system_.first_derivative(state);
#pragma omp simd
                for (std::size_t direction = 0; direction < slopes.size(); ++direction) {
                    slopes[direction] += weight * derivatives[direction];
                }
            }
        }
    }

    Itinerary itinerary_;
    Tape tape_;
    std::vector<const SolverDeclaration*> solvers_;
    OdeSystem system_;
    std::vector<std::size_t> seeded_;
    std::vector<std::size_t> varying_;
    std::vector<bool> jumps_;

    std::size_t series_count_;
    std::size_t first_point_;
    /// Without derivatives, and with them.
    std::array<Pool<Workspace>, 2> workspaces_;
};

} // namespace

NodeId add_trajectory(Graph& graph, Itinerary itinerary, const Tape& tape, std::vector<NodeId> operands,
                      std::vector<const SolverDeclaration*> solvers, OdeSystem settings) {
    const std::size_t states = settings.states = tape.outputs.size();
    const std::size_t series = itinerary.first_legs.size() - 1;
    const auto is_fixed = [&](NodeId node) { return graph[node].fixed(); };
    std::vector<std::size_t> seeded = indices(std::ranges::all_of(operands, is_fixed) ? 0 : states);
    std::erase_if(seeded, [&](std::size_t state) {
        return itinerary.legs.size() == series && is_fixed(operands[state]);
    });
    std::vector<std::size_t> varying = indices(tape.inputs.size());
    std::erase_if(varying, [&](std::size_t input) { return is_fixed(operands[2 * states + input]); });
    settings.directions = seeded.size() + varying.size();
    const auto function = std::make_shared<Trajectory>(std::move(itinerary), tape, std::move(solvers),
                                                       settings, std::move(seeded), std::move(varying));
    return graph.add({.operation = Operation::other,
                      .size = function->size(),
                      .inputs = std::move(operands),
                      .function = function,
                      .variant = recursion_mark});
}

} // namespace credence
