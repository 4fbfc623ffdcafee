#include "estimator.hpp"
#include "proposal.hpp"
#include "value_draws.hpp"

#include <credence/diagnostic.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/model_evidence.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

namespace credence::bridge {
namespace {

constexpr std::size_t fewest_draws = 100;
constexpr std::size_t shortest_chain = 2 * diagnostics::shortest_chain;
/// Draws are thinned to this many numbers.
constexpr std::size_t most_held = std::size_t{1} << 24U;

bool is_finite(double value) {
    return std::isfinite(value);
}

class Bridge final : public Diagnostic {
public:
    explicit Bridge(const StepSetup& setup)
        : model_(*setup.model()), dimension_(model_.evaluator()->dimension()) {
        if (const std::optional<InputError> obstacle = evidence_obstacle(model_)) {
            throw InputError(obstacle->position(),
                             fmt::format("bridge finds no evidence, as {}", obstacle->what()),
                             obstacle->hint());
        }
    }

    void diagnose(const Draws& draws, StepContext& context) override {
        if (dimension_ == 0) {
            yield_evidence(model_, model_.evaluator()->evaluate({}, {}).total(), 0, context);
            return;
        }
        const std::size_t chains = draws.chains();
        if (draws.length() < shortest_chain || chains * draws.length() < fewest_draws) {
            throw InputError(fmt::format("bridge needs at least {} draws, and {} in each chain", fewest_draws,
                                         shortest_chain),
                             "ask for some thousands");
        }
        const Positions all = free_positions(draws, context);
        // Draws that shaped the proposal would seem too close to it, so each chain gives a half to each use.
        const std::size_t length = all.count / chains;
        const Positions early = all.part(chains, 0, length / 2);
        check_mixing(all, early, chains, context.results());
        const Proposal proposal(early, chains, [&] { context.progress(0); });
        const Positions late = all.part(chains, length / 2, length - length / 2);
        total_ = late.count + all.count;

        const std::vector<double> at_posterior =
            log_ratios(proposal, late.count, true, context,
                       [&](std::size_t first, std::size_t count) { return late.part(1, first, count); });
        const std::vector<double> at_proposal =
            log_ratios(proposal, all.count, false, context, [&](std::size_t first, std::size_t count) {
                Positions points{dimension_, count};
                context.random(first).fill_normal(points.coordinates);
                proposal.place(points);
                return points;
            });
        const Bridged bridged = std::any_of(at_proposal.begin(), at_proposal.end(), is_finite)
                                    ? solve_bridge({at_posterior, chains}, at_proposal)
                                    : Bridged{not_a_number, not_a_number, 0, 0};
        if (!std::isfinite(bridged.standard_error)) {
            throw InputError("the posterior is too far from a normal distribution for bridge to span the gap",
                             "check the draws with `convergence`; ask for many more, or use `smc`");
        }
        yield_evidence(model_, bridged.log_integral, bridged.standard_error, context);
        warn(bridged, context.results().warnings);
    }

private:
    [[nodiscard]] Positions free_positions(const Draws& draws, StepContext& context) const {
        const diagnostics::ValueDraws values(model_, &draws);
        const std::size_t stride =
            std::min(values.size() * dimension_ / most_held + 1, draws.length() / shortest_chain);
        const std::size_t length = draws.length() / stride;
        Positions positions{dimension_, draws.chains() * length};
        parallel_for(draws.chains(), [&](std::size_t chain) {
            const auto evaluator = model_.evaluator();
            std::vector<double> position(dimension_);
            const std::size_t first = chain * draws.length();
            values.for_each(first, length * stride, [&](std::size_t draw, std::span<const double> row) {
                if ((draw - first) % stride != 0) {
                    return;
                }
                evaluator->unconstrain(row, position);
                for (std::size_t axis = 0; axis < dimension_; ++axis) {
                    positions.along(axis)[chain * length + (draw - first) / stride] = position[axis];
                }
                context.progress(0);
            });
        });
        if (!std::all_of(positions.coordinates.begin(), positions.coordinates.end(), is_finite)) {
            throw InputError("some draws lie on or outside the bounds of their priors",
                             "check that they belong to this model; if they were read from a file, save them "
                             "with more digits");
        }
        return positions;
    }

    void check_mixing(const Positions& all, const Positions& early, std::size_t chains,
                      Results& results) const {
        double worst = 0;
        for (std::size_t axis = 0; axis < dimension_; ++axis) {
            const double rhat =
                diagnostics::rhat({diagnostics::split({all.along(axis), chains}), 2 * chains});
            if (std::isnan(rhat) || diagnostics::is_constant(early.along(axis))) {
                throw InputError("the chains do not move, so they don't show the posterior",
                                 "see what `convergence` advises");
            }
            worst = std::max(worst, rhat);
        }
        if (worst > 1.1) {
            results.warnings.push_back(fmt::format("the chains disagree (R-hat {:.2f}), so the evidence may "
                                                   "be far off; see what `convergence` advises, or use `smc`",
                                                   worst));
        }
    }

    /// The log of the posterior over the proposal. The posterior is first averaged with its mirror image in
    /// the proposal's centre, which keeps its integral and takes away its skew: Meng and Schilling (2002).
    std::vector<double>
    log_ratios(const Proposal& proposal, std::size_t count, bool drawn, StepContext& context,
               const std::function<Positions(std::size_t first, std::size_t count)>& source) {
        constexpr std::size_t block = 256;
        std::vector<double> ratios(count);
        parallel_for((count + block - 1) / block, [&](std::size_t number) {
            const std::size_t first = number * block;
            const Positions points = source(first, std::min(block, count - first));
            const std::vector<double> proposed = proposal.log_densities(points);
            const auto evaluator = model_.evaluator();
            std::vector<double> position(dimension_);
            std::vector<double> mirrored(dimension_);
            for (std::size_t point = 0; point < points.count; ++point) {
                for (std::size_t axis = 0; axis < dimension_; ++axis) {
                    position[axis] = points.along(axis)[point];
                    mirrored[axis] = 2 * proposal.centre()[axis] - position[axis];
                }
                const double here = evaluator->evaluate(position, {}).total();
                if (drawn && !std::isfinite(here)) {
                    throw InputError("the posterior density is zero at some of the draws",
                                     "check that they belong to this model and data, or use `nuts` in place "
                                     "of an approximation");
                }
                const double there = evaluator->evaluate(mirrored, {}).total();
                const double top = std::max(here, there);
                ratios[first + point] =
                    std::isfinite(top)
                        ? top + std::log((1 + std::exp(-std::abs(here - there))) / 2) - proposed[point]
                        : top;
                context.progress(static_cast<double>(++done_) / static_cast<double>(total_));
            }
        });
        return ratios;
    }

    static void warn(const Bridged& bridged, std::vector<std::string>& warnings) {
        if (bridged.standard_error > 0.25) {
            warnings.emplace_back(
                "the draws and a normal distribution fitted to them barely overlap, so the error may be much "
                "larger than stated; ask for ten times the draws, or use `smc`");
        } else if (bridged.effective_draws < 50) {
            warnings.push_back(fmt::format("the draws used are worth only about {:.0f} independent ones, too "
                                           "few to judge the error; run longer chains",
                                           bridged.effective_draws));
        } else if (std::abs(bridged.misfit) > 4) {
            warnings.emplace_back("the draws don't follow this model's posterior, so the evidence is biased "
                                  "beyond its stated error; take them from a sampler such as `nuts`, not "
                                  "from an approximation, and check `convergence`");
        }
    }

    const Model& model_;
    std::size_t dimension_;
    std::size_t total_ = 0;
    std::atomic<std::size_t> done_ = 0;
};

} // namespace
} // namespace credence::bridge

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(DiagnosticDeclaration{
        .name = "bridge",
        .help = "The evidence and its Monte Carlo error, by bridge sampling from any sampler's draws. The "
                "priors must be proper. It needs no gradient.",
        .needs_model = true,
        .takes_prior_draws = false,
        .yields = {Yield::saved<Evidence>()},
        .make = [](const StepSetup& setup) { return std::make_unique<bridge::Bridge>(setup); }});
}
