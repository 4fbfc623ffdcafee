// The No-U-Turn sampler (Hoffman and Gelman 2014), with multinomial sampling (Betancourt, arXiv 1701.02434).

#include "hamiltonian/adaptation/adaptation.hpp"
#include "hamiltonian/declaration.hpp"
#include "hamiltonian/swing.hpp"
#include "hamiltonian/trajectory_end.hpp"

#include <credence/model.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/doubt.hpp>

#include <fmt/core.h>

namespace credence::samplers {
namespace {

/// Longer trajectories would be wasted on the rough metrics of the short windows.
constexpr std::size_t early_max_depth = 6;

/// As much of a point on the trajectory as the U-turn test needs.
struct Mark {
    explicit Mark(std::size_t dimension) : position(dimension), momentum(dimension) {}

    void set(const Particle& particle) {
        position.each_pack([&](std::size_t at) {
            position.pack(at) = particle.point.position.pack(at);
            momentum.pack(at) = particle.momentum.pack(at);
        });
    }

    Vector position;
    Vector momentum;
};

/// Whether either end of a stretch is moving towards the other, as the metric measures distance.
/// `to` lies after `from` in time if `step_size` is positive, and before it otherwise.
bool turned(const Mark& from, const Mark& to, double step_size) {
    Pack at_from{};
    Pack at_to{};
    from.position.each_pack([&](std::size_t at) {
        const Pack gap = to.position.pack(at) - from.position.pack(at);
        at_from += gap * from.momentum.pack(at);
        at_to += gap * to.momentum.pack(at);
    });
    return !(step_size * sum(at_from) > 0 && step_size * sum(at_to) > 0);
}

/// The first and last points of a subtree.
struct Ends {
    const Mark& first;
    const Mark& last;
};

/// Tests two neighbouring subtrees as a whole, and each with the nearest point of the other: a whole
/// that has come full circle would pass the first test alone.
bool turned(Ends older, Ends newer, double step_size) {
    return turned(older.first, newer.last, step_size) || turned(older.first, newer.first, step_size) ||
           turned(older.last, newer.last, step_size);
}

/// A use of swings. Its correlation gives the draws about the ESS that trajectories alone have in many
/// dimensions, for means and for sds.
struct SwingUse {
    double correlation;
    double least_acceptance;
};

/// In one or two dimensions a trajectory turns before it has crossed the posterior, and a swing before it
/// makes that good.
constexpr SwingUse leading{-0.9, 0.6};
/// Where the posterior is very nearly normal, swings stand in for two of three trajectories. Those that
/// remain explore its tails, and show any divergence.
constexpr SwingUse standing_in{-0.5, 0.9};

bool transformed(const ChainSetup& setup) {
    return setup.model != nullptr && setup.model->substitution() != nullptr;
}

/// Swings are rejected in a long tail, where they would only hold the chain. The scales that a transform
/// leaves have such tails, and a warm-up can miss them.
double acceptance_to_stand_in(const ChainSetup& setup) {
    return transformed(setup) || setup.start.size() == 1
               ? 1
               : std::max(standing_in.least_acceptance, setup.options.number("target_accept"));
}

/// Where a transform has left one or two dimensions and swings don't pay, a transition takes several
/// trajectories, which cost less than drawing what was removed.
std::size_t trajectories_for(const ChainSetup& setup) {
    return transformed(setup) && setup.start.size() < 3 ? 4 - setup.start.size() : 1;
}

class Nuts final : public Sampler {
public:
    explicit Nuts(const ChainSetup& setup)
        : max_depth_(setup.options.count("max_depth")), warmup_(setup.warmup),
          trajectories_(trajectories_for(setup)), acceptance_to_stand_in_(acceptance_to_stand_in(setup)),
          target_(setup.target), dynamics_(target_), current_(dynamics_.point_at(setup.start)),
          candidate_(current_), adaptation_(setup, target_, dynamics_, current_), swing_(dynamics_, current_),
          launched_(setup.start.size()), ends_(2, TrajectoryEnd(dynamics_, launched_)),
          tips_(2, Mark(setup.start.size())), firsts_(max_depth_, tips_[0]), lasts_(max_depth_, tips_[0]) {}

    Transition transition(Random& random) override {
        const double acceptance = adapted_ < warmup_ ? 0 : swing_.acceptance();
        const bool normal = acceptance > acceptance_to_stand_in_ && adaptation_.calm() && !target_.bent();
        if (normal && ++turns_ % 3 != 0) {
            const double energy = swing_.move(current_, standing_in.correlation, random).energy;
            statistics_ = {adaptation_.step_size(), 0, 1, 0, energy};
        } else if (!normal && few_dimensions() && acceptance > leading.least_acceptance) {
            swing_.move(current_, leading.correlation, random);
            travel(1, random);
        } else {
            travel(adapted_ < warmup_ ? 1 : trajectories_, random);
        }
        const Transition reached = target_.on_target(current_);
        // The acceptance is that of the last trajectory, since `target_accept` steers it.
        return {reached.position, reached.log_density, tally_.acceptance(), statistics_};
    }

    void adapt(std::size_t iteration, Random& random) override {
        adapted_ = iteration + 1;
        adaptation_.learn(iteration, current_, tally_);
        if (adaptation_.closing() && (few_dimensions() || acceptance_to_stand_in_ < 1)) {
            swing_.learn(current_, (acceptance_to_stand_in_ < 1 ? standing_in : leading).correlation, random);
        }
        travelled_ = near_divergences_ = 0;
    }

    void retarget() override {
        current_ = dynamics_.point_at(current_.position);
        adaptation_.forget_heights();
    }

    void exchange(State& state) override {
        current_.exchange(state);
        adaptation_.exchange(state);
        swing_.exchange(state);
        tally_.exchange(state);
        state(adapted_);
        state(turns_);
        state(travelled_);
        state(near_divergences_);
    }

    void report(std::size_t chain, Results& results) const override {
        const double rate = static_cast<double>(near_divergences_) /
                            static_cast<double>(std::max<std::size_t>(travelled_, 1));
        const double earlier = chain == 0 ? 0 : results.value("near_divergence_rate").number();
        results.set("near_divergence_rate", earlier + (rate - earlier) / static_cast<double>(chain + 1));
    }

private:
    [[nodiscard]] bool few_dimensions() const { return current_.position.size() < 3; }

    void travel(std::size_t trajectories, Random& random) {
        statistics_ = {};
        Tally all;
        for (; trajectories > 0; --trajectories) {
            travel(random);
            all.join(tally_);
            ++travelled_;
            near_divergences_ += tally_.nearly_diverged() ? 1 : 0;
        }
        tally_ = all;
        statistics_[2] = static_cast<double>(tally_.leapfrogs);
        statistics_[3] = tally_.diverged() ? 1 : 0;
    }

    /// Follows one trajectory, and moves to a point on it.
    void travel(Random& random) {
        const double step_size = adaptation_.next_step_size(current_, random);
        dynamics_.launch(current_, random, launched_);
        for (std::size_t side = 0; side < 2; ++side) {
            // On the way in from a distant start a step is right to lose much energy, and at a wall none
            // helps.
            ends_[side].restart(!adaptation_.early() && !adaptation_.meets_walls());
            tips_[side].set(launched_);
        }
        tally_ = {};
        first_energy_ = launched_.energy;

        double energy = first_energy_;
        double weight = 1;
        const std::size_t max_depth =
            adaptation_.early() ? std::min(max_depth_, early_max_depth) : max_depth_;
        std::size_t depth = 0;
        for (bool ended = false; !ended && depth < max_depth; ++depth) {
            const std::size_t side = random() >> 63U;
            const double step = side == 0 ? step_size : -step_size;
            const double added_weight = grow(ends_[side], depth, step, random);
            if (added_weight == 0) {
                break;
            }
            // Favouring the new half moves further, and leaves the target invariant.
            if (random.uniform() * weight < added_weight) {
                std::swap(current_, candidate_);
                energy = candidate_energy_;
            }
            weight += added_weight;
            Mark& new_tip = depth == 0 ? firsts_[0] : lasts_[depth];
            ended = depth == 0 ? turned(tips_[1 - side], new_tip, step)
                               : turned({tips_[1 - side], tips_[side]}, {firsts_[0], new_tip}, step);
            std::swap(tips_[side], new_tip);
        }
        statistics_ = {step_size, std::max(statistics_[1], static_cast<double>(depth)), 0, 0, energy};
    }

    /// Takes 2^depth steps and draws `candidate_` from them by weight. Gives their total weight, relative
    /// to the trajectory's start, or 0 if they diverged or turned and so can't be used.
    double grow(TrajectoryEnd& end, std::size_t depth, double step_size, Random& random) {
        const Particle& particle = end.particle();
        double total_weight = 0;
        for (std::size_t leaf = 0; leaf < std::size_t{1} << depth; ++leaf) {
            const auto [coarse_energy, reversible] = end.advance(step_size);
            const double weight = tally_.add(particle.energy - first_energy_, coarse_energy - first_energy_);
            if (tally_.diverged() || !reversible) {
                return 0;
            }
            total_weight += weight;
            if (random.uniform() * total_weight < weight) {
                candidate_ = particle.point;
                candidate_energy_ = particle.energy;
            }
            if (completes_a_turn(particle, leaf, step_size)) {
                return 0;
            }
        }
        return total_weight;
    }

    /// Marks a leaf, and tests each subtree that ends with it: one for each trailing 1 bit of its number.
    /// An even leaf begins subtrees; no leaf inside them has as few bits set, so that count is its slot.
    /// An odd leaf's slot is the height of the tallest subtree that it ends.
    bool completes_a_turn(const Particle& particle, std::size_t leaf, double step_size) {
        const int bits = std::popcount(leaf);
        const int height = std::countr_one(leaf);
        Mark& mark = height == 0 ? firsts_[bits] : lasts_[height];
        mark.set(particle);
        if (height > 0 && turned(firsts_[bits - 1], mark, step_size)) {
            return true;
        }
        for (int level = 2; level <= height; ++level) {
            const Ends older{firsts_[bits - level], lasts_[level - 1]};
            if (turned(older, {firsts_[bits - level + 1], mark}, step_size)) {
                return true;
            }
        }
        return false;
    }

    std::size_t max_depth_;
    std::size_t warmup_;
    std::size_t trajectories_;
    double acceptance_to_stand_in_;
    std::size_t adapted_ = 0;
    /// Transitions since swings began. Thinning by 3 keeps the trajectories.
    std::size_t turns_ = 0;
    SkewedTarget target_;
    Dynamics dynamics_;
    Point current_;
    Point candidate_;
    Adaptation adaptation_;
    Swing swing_;
    Particle launched_;
    /// The forward and the backward end of the trajectory; `tips_` lag behind while a subtree grows.
    std::vector<TrajectoryEnd> ends_;
    std::vector<Mark> tips_;
    std::vector<Mark> firsts_;
    std::vector<Mark> lasts_;
    Tally tally_;
    double first_energy_ = 0;
    double candidate_energy_ = 0;
    std::array<double, 5> statistics_{};
    /// Trajectories, since the warm-up.
    std::size_t travelled_ = 0;
    std::size_t near_divergences_ = 0;
};

/// Smaller steps can end the divergences at a wall without letting the chain past it. The bar is empirical:
/// well-sampled multilevel models stay under it, and ridges with a missed tail pass it.
void review_near_divergences(const Draws& draws, double target_accept, Results& results) {
    constexpr double least_rate = 0.003;
    constexpr double fewest = 10;
    const double rate = results.value("near_divergence_rate").number();
    const auto total = static_cast<double>(draws.chains() * draws.length());
    if (results.value("divergences").number() == 0 &&
        rate > std::max({least_rate, fewest / total, (1 - target_accept) * (1 - target_accept)})) {
        cast_doubt(
            results,
            fmt::format(
                "{:.2g}% of transitions nearly diverged, which is many for steps this small: the "
                "draws may miss a narrow or curved tail. Raise `target_accept`, and see whether the sds grow",
                100 * rate));
    }
}

void review(const Draws& draws, const Options& options, Results& results) {
    review_hamiltonian(draws, options, results);
    review_near_divergences(draws, options.number("target_accept"), results);
}

SamplerDeclaration declaration() {
    return {.name = "nuts",
            .help = "Draws from the posterior with the No-U-Turn sampler, which follows the gradient and "
                    "tunes itself. The first choice for any model that has a gradient.",
            .options = hamiltonian_options(
                {.name = "max_depth",
                 .type = Option::Type::number,
                 .preset = "10",
                 .help = "A trajectory doubles at most this many times, so it costs less than "
                         "2^max_depth gradients. Raise it if a warning says that it was reached.",
                 .range = range::whole(1, 30)}),
            .needs_gradient = true,
            .warmup = 400,
            .statistics = {"stepsize__", "treedepth__", "n_leapfrog__", "divergent__", "energy__"},
            .make = [](const ChainSetup& setup) { return std::make_unique<Nuts>(setup); },
            .review = review,
            .modes = SamplerDeclaration::Modes::overlaid,
            .aim = Aim::chain};
}

} // namespace
} // namespace credence::samplers

CREDENCE_PLUGIN(plugin) {
    plugin.add(credence::samplers::declaration());
}
