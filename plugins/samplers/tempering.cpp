// Non-reversible parallel tempering (Syed, Bouchard-Cote, Deligiannidis and Doucet, arXiv 1905.02939).

#include "tempering/glide.hpp"
#include "tempering/ladder.hpp"
#include "tempering/reference.hpp"
#include "tuning/slice_walk.hpp"
#include "tuning/statistics.hpp"

#include <credence/plugin.hpp>
#include <credence/sdk/detail/saved.hpp>
#include <credence/sdk/doubt.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <variant>

namespace credence::samplers {
namespace {

constexpr std::size_t first_rungs = 8;

/// What swaps carry up and down the ladder.
struct Replica {
    std::vector<double> position;
    LogDensity density;
    /// Whether it has been at the hot end since it was last at the cold one.
    bool fresh = false;
};

struct Rung {
    double beta;
    std::variant<SliceWalk, Glide> mover;
    Replica replica;
    /// The summed probabilities of a swap with the next rung.
    double swaps = 0;
};

class Tempering final : public Sampler {
public:
    explicit Tempering(const ChainSetup& setup)
        : reference_(setup), slope_(reference_, setup.start.size()), dynamics_(slope_),
          schedule_(setup.warmup, SliceWalk::plan), drawn_(setup.start.begin(), setup.start.end()) {
        if (setup.options.has("temperatures")) {
            fixed_rungs_ = setup.options.count("temperatures");
        }
        const Replica start{drawn_, reference_.evaluate(drawn_)};
        using Mover = decltype(Rung::mover);
        const bool glides = setup.model != nullptr && gradient_pays(*setup.model, drawn_.size());
        for (const double beta : first_ladder(fixed_rungs_.value_or(first_rungs))) {
            rungs_.push_back(
                {beta, glides ? Mover(Glide(drawn_.size())) : Mover(SliceWalk(drawn_.size())), start});
        }
    }

    Transition transition(Random& random) override {
        for (Rung& rung : std::span(rungs_).first(rungs_.size() - 1)) {
            explore(rung, random);
        }
        redraw(rungs_.back().replica, random);
        const double acceptance = swap_neighbours(random);
        Replica& cold = rungs_[0].replica;
        round_trips_ += std::exchange(cold.fresh, false) ? 1 : 0;
        return {cold.position, cold.density.total(), acceptance};
    }

    void adapt(std::size_t iteration, Random& /*random*/) override {
        adapted_ = iteration + 1;
        reference_.note_cold_draw(rungs_[0].replica.position);
        for (Rung& rung : std::span(rungs_).first(rungs_.size() - 1)) {
            if (auto* walk = std::get_if<SliceWalk>(&rung.mover)) {
                walk->learn(schedule_, iteration);
            }
        }
        if (schedule_.ends_window(iteration)) {
            rebuild();
        }
        if (schedule_.ends_window(iteration) || adapted_ == schedule_.warmup()) {
            for (Rung& rung : rungs_) {
                rung.swaps = 0;
            }
            scans_ = round_trips_ = 0;
        }
    }

    void exchange(State& state) override {
        const std::size_t size = state.length(rungs_.size());
        require_sound(size >= 2);
        for (std::size_t* count : {&adapted_, &scans_, &round_trips_}) {
            state(*count);
        }
        rungs_.resize(size, Rung(rungs_[0]));
        for (Rung& rung : rungs_) {
            std::visit([&](auto& mover) { mover.exchange(state); }, rung.mover);
            exchange_each(state, rung.replica.position);
            state(rung.replica.fresh);
            for (double* number :
                 {&rung.beta, &rung.swaps, &rung.replica.density.prior, &rung.replica.density.likelihood}) {
                state(*number);
            }
        }
        reference_.exchange(state);
    }

    void report(std::size_t chain, Results& results) const override {
        shared_table(results, "chains", {"chain", "temperatures", "round_trips"})
            .rows.push_back({chain + 1, rungs_.size(), round_trips_});
        Table& ladder = shared_table(results, "ladder", {"chain", "rung", "beta", "swap_rate"});
        for (std::size_t rung = 0; rung + 1 < rungs_.size(); ++rung) {
            ladder.rows.push_back({chain + 1, rung + 1, rungs_[rung].beta, swap_rate(rung)});
        }
    }

private:
    [[nodiscard]] double swap_rate(std::size_t rung) const {
        return rungs_[rung].swaps / static_cast<double>(scans_);
    }

    void explore(Rung& rung, Random& random) {
        if (auto* glide = std::get_if<Glide>(&rung.mover)) {
            slope_.beta = rung.beta;
            glide->move(slope_, dynamics_, rung.replica.position, rung.replica.density, schedule_, adapted_,
                        random);
            return;
        }
        const auto density = [this, &rung](std::span<const double> position) {
            rung.replica.density = reference_.evaluate(position);
            return tempered(rung.replica.density, rung.beta);
        };
        std::get<SliceWalk>(rung.mover)
            .sweep(density, rung.replica.position, tempered(rung.replica.density, rung.beta), schedule_,
                   adapted_, random);
    }

    /// The hottest rung holds the reference where the posterior is not zero: an independent proposal from
    /// the reference is always accepted there.
    void redraw(Replica& replica, Random& random) {
        constexpr int attempts = 20;
        for (int attempt = 0; attempt < attempts; ++attempt) {
            const LogDensity density =
                reference_.draw(random, drawn_) ? reference_.evaluate(drawn_) : LogDensity{-infinity};
            if (std::isfinite(density.total())) {
                replica.position.swap(drawn_);
                replica.density = density;
                replica.fresh = true;
                return;
            }
        }
    }

    /// Even and odd pairs take turns, so a replica keeps its direction until a swap fails. Gives the mean
    /// probability over all pairs.
    double swap_neighbours(Random& random) {
        const auto probability = [&](std::size_t pair) {
            const Rung& cold = rungs_[pair];
            const Rung& hot = rungs_[pair + 1];
            const double gain = hot.replica.density.likelihood - cold.replica.density.likelihood;
            return std::exp(std::min((cold.beta - hot.beta) * gain, 0.0));
        };
        double total = 0;
        for (std::size_t pair = 0; pair + 1 < rungs_.size(); ++pair) {
            const double own = probability(pair);
            rungs_[pair].swaps += own;
            total += own;
        }
        for (std::size_t pair = scans_++ % 2; pair + 1 < rungs_.size(); pair += 2) {
            if (random.uniform() >= probability(pair)) {
                continue;
            }
            Rung& cold = rungs_[pair];
            Rung& hot = rungs_[pair + 1];
            if (adapted_ < schedule_.closing() && std::holds_alternative<SliceWalk>(cold.mover)) {
                std::get<SliceWalk>(cold.mover).note_jump(cold.replica.position, hot.replica.position);
                std::get<SliceWalk>(hot.mover).note_jump(hot.replica.position, cold.replica.position);
            }
            std::swap(cold.replica, hot.replica);
        }
        return total / static_cast<double>(rungs_.size() - 1);
    }

    /// Each new rung starts as a copy of the nearest old one that moves.
    void rebuild() {
        std::vector<double> betas;
        std::vector<double> rates;
        const bool changed = reference_.refit();
        for (Rung& rung : rungs_) {
            rates.push_back(swap_rate(betas.size()));
            betas.push_back(rung.beta);
            rung.replica.density =
                changed ? reference_.evaluate(rung.replica.position) : rung.replica.density;
        }
        rates.pop_back();
        std::vector<Rung> rebuilt;
        std::size_t nearest = 0;
        for (const double beta : even_ladder(betas, rates, fixed_rungs_)) {
            while (nearest + 2 < betas.size() &&
                   std::sqrt(betas[nearest]) * std::sqrt(betas[nearest + 1]) > beta) {
                ++nearest;
            }
            rebuilt.push_back(rungs_[nearest]);
            rebuilt.back().beta = beta;
        }
        rungs_ = std::move(rebuilt);
    }

    Reference reference_;
    Slope slope_;
    Dynamics dynamics_;
    Schedule schedule_;
    std::optional<std::size_t> fixed_rungs_;
    std::vector<double> drawn_;
    /// From the coldest.
    std::vector<Rung> rungs_;
    std::size_t adapted_ = 0;
    /// Since the ladder last changed, or the warm-up ended.
    std::size_t scans_ = 0;
    std::size_t round_trips_ = 0;
};

void review(const Draws& draws, const Options& /*options*/, Results& results) {
    constexpr double least_swap_rate = 0.1;
    constexpr double fewest_trips_per_chain = 10;
    const Table& ladder = results.table("ladder");
    const Table& chains = results.table("chains");
    double lowest = 1;
    for (std::size_t row = 0; row < ladder.rows.size(); ++row) {
        lowest = std::min(lowest, ladder.at(row, "swap_rate").number());
    }
    double trips = 0;
    for (std::size_t row = 0; row < chains.rows.size(); ++row) {
        trips += chains.at(row, "round_trips").number();
    }
    results.set("lowest_swap_rate", lowest);
    results.set("round_trips", static_cast<std::size_t>(trips));
    if (lowest < least_swap_rate) {
        cast_doubt(
            results,
            fmt::format("two neighbouring temperatures swap at a rate of only {:.2g}, which cuts the ladder: "
                        "raise 'temperatures' or 'warmup', or make very wide priors narrower",
                        lowest));
    }
    if (trips < fewest_trips_per_chain * static_cast<double>(draws.chains())) {
        cast_doubt(
            results,
            fmt::format("only {} round trips were made between the hottest rung and the posterior, so modes "
                        "may be missed or wrongly weighed: raise 'draws'",
                        trips));
    }
    if (results.wants_figures) {
        results.figures.push_back(ladder_figure(ladder));
    }
}

SamplerDeclaration declaration() {
    return {.name = "tempering",
            .help =
                "Draws from a posterior that may have several modes, by parallel tempering: each chain is "
                "a ladder of densities from the prior to the posterior, whose neighbours swap places. It "
                "uses a gradient but needs none.",
            .options = {{.name = "temperatures",
                         .type = Option::Type::number,
                         .help = "The rungs of each ladder, both ends included. If absent, the warm-up takes "
                                 "enough for neighbours to swap about half the time, up to 64.",
                         .range = range::whole(2, 1000)}},
            .make = [](const ChainSetup& setup) { return std::make_unique<Tempering>(setup); },
            .review = review,
            .modes = SamplerDeclaration::Modes::crossed,
            .aim = Aim::draws};
}

} // namespace
} // namespace credence::samplers

CREDENCE_PLUGIN(plugin) {
    plugin.add(credence::samplers::declaration());
}
