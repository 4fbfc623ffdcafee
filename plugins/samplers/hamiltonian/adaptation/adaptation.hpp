#pragma once

#include "hamiltonian/metric/metric_fit.hpp"
#include "hamiltonian/skewed_target.hpp"
#include "tuning/schedule.hpp"

#include <credence/sdk/hamiltonian/step_size.hpp>

namespace credence::samplers {

/// Fits the metric and the step size of one chain during its warm-up.
class Adaptation {
public:
    /// `setup.options` holds those of `hamiltonian_options`. `dynamics` are those of `target`, and both
    /// outlive this.
    /// Like `learn`, it may move a point that lies absurdly far out.
    Adaptation(const ChainSetup& setup, SkewedTarget& target, Dynamics& dynamics, Point& start);

    /// The step size for a trajectory from `start`, with jitter.
    double next_step_size(const Point& start, Random& random);
    [[nodiscard]] double step_size() const { return step_size_.value(); }
    /// Whether the metric is still so rough that long trajectories would be wasted on it.
    [[nodiscard]] bool early() const { return schedule_.early(learnt_); }
    /// Whether the metric is final.
    [[nodiscard]] bool closing() const { return learnt_ >= schedule_.closing(); }
    /// Whether trajectories often end in a region of no density.
    [[nodiscard]] bool meets_walls() const { return walls_ > 2 && 20 * walls_ > trajectories_; }
    /// Whether no trajectory has lately come near to diverging.
    [[nodiscard]] bool calm() const { return near_divergences_ == 0; }
    /// Takes in a transition of the warm-up, which ended at `point`.
    void learn(std::size_t iteration, Point& point, const Tally& tally);
    /// The target has changed, so its heights no longer tell whether the chain is still climbing.
    void forget_heights() { peak_ = infinity; }
    /// Passes the metric and the target too.
    void exchange(State& state);

private:
    void start_afresh(Point& point);
    void learn_step_size(std::size_t iteration, const Tally& tally);
    void learn_metric(std::size_t iteration, Point& point);
    [[nodiscard]] bool may_restart() const;
    [[nodiscard]] bool has_climbed(const Point& point) const;
    [[nodiscard]] Occasion occasion() const;
    void straighten(Point& point);
    void refit();
    void end_window();

    SkewedTarget& target_;
    Dynamics& dynamics_;
    std::size_t dimension_;
    MetricForm form_;
    Schedule schedule_;
    History history_;
    StepSize step_size_;

    bool searched_ = false;
    std::size_t learnt_ = 0;
    std::size_t window_draws_ = 0;
    std::size_t window_leapfrogs_ = 0;
    /// The highest log density so far, and as it stood when the window began.
    double peak_ = -infinity;
    double earlier_peak_ = -infinity;
    /// Whether the last window was cut short because the chain is still on its way in.
    bool climbing_ = true;
    /// Since the short windows ended.
    std::size_t trajectories_ = 0;
    std::size_t near_divergences_ = 0;
    /// Those of them that met a region of no density.
    std::size_t walls_ = 0;
};

} // namespace credence::samplers
