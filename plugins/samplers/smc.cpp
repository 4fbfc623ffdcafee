// Sequential Monte Carlo from the prior to the posterior (Del Moral, Doucet and Jasra 2006).

#include "smc/conclusion.hpp"

#include <credence/plugin.hpp>
#include <credence/sdk/model_evidence.hpp>
#include <credence/transform.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace credence::samplers {
namespace {

constexpr std::size_t most_numbers = 100'000'000;
constexpr std::size_t most_stages = 2000;
constexpr std::size_t fewest_survivors = 10;

/// The log evidence, as it builds up, and its error.
struct Integral {
    double log_value = 0;
    /// What its variance would be if the moves made the particles independent.
    double least_variance = 0;
    std::size_t stages = 0;
    double families = 0;

    void add(const Weights& weights, const Population& population) {
        log_value += weights.log_mean;
        least_variance +=
            std::max(0.0, 1 / weights.effective_size - 1 / static_cast<double>(population.size()));
        families = weights.families(population);
        ++stages;
    }

    /// Pairs of particles with different founders give an unbiased estimate of the squared evidence, however
    /// badly the moves mix (Lee and Whiteley 2018). The variance is the log of the two estimates' ratio.
    [[nodiscard]] double standard_error(std::size_t particles) const {
        const double variance =
            static_cast<double>(stages) * std::log1p(-1 / static_cast<double>(particles)) -
            std::log1p(-std::min(1 / families, 1.0));
        return std::sqrt(std::max(variance, least_variance));
    }
};

class Smc final : public Step {
public:
    explicit Smc(const StepSetup& setup)
        : model_(*setup.model()), options_(setup.options()), particles_(options_.count("particles")),
          draws_(options_.count("draws")), dimension_(model_.evaluator()->dimension()) {
        if (dimension_ == 0) {
            throw model_.value_count() == 0
                ? InputError("smc has nothing to sample: the model has no parameters")
                : InputError("smc has nothing to sample: all the parameters are discrete",
                             "`quadrature` gives exact draws of those, and the evidence");
        }
        if (const Term* term = undrawable_prior(model_)) {
            throw InputError(
                term->position,
                fmt::format("smc starts from draws of the priors, and that of '{}' {}", term->name,
                            term->proper ? "can't draw" : "is improper, so there is no evidence"),
                "give it a proper prior, such as normal(0, 10), or use `tempering`");
        }
        if (std::max(particles_, draws_) * dimension_ > most_numbers) {
            throw InputError(
                fmt::format("{} particles of {} free parameters are more than the limit of {} numbers",
                            std::max(particles_, draws_), dimension_, most_numbers),
                "lower `particles` and `draws`, or use `nuts` and `bridge`");
        }
    }

    void run(StepContext& context) override {
        Results& results = context.results();
        eased_ = easiest(model_, options_, Aim::draws, results);
        Random random = context.random(0);
        Mover mover(*eased_, context, options_.count("max_moves"));
        Population population = mover.draw(particles_, eased_->evaluator()->dimension());
        Table& table = results.add_table("stages", {"stage", "beta", "ess", "moves", "acceptance"});
        Integral integral;
        std::size_t unmixed = 0;
        Mover::Renewal renewal;
        for (double beta = 0; beta < 1;) {
            if (integral.stages == most_stages) {
                throw InputError(
                    fmt::format("smc has not reached the posterior after {} stages", most_stages),
                    "make very wide priors narrower, lower `target_ess`, or use `nuts` and `bridge`");
            }
            const double power =
                largest_power(population, 1 - beta, options_.number("target_ess") * survivors(population));
            beta = power < 1 - beta ? beta + power : 1;
            const Weights weights(population, power);
            integral.add(weights, population);
            // The moves are tuned and judged on the population, so it never shrinks to a handful.
            const std::size_t count =
                beta < 1 ? particles_ : std::max({particles_, draws_, std::size_t{500}});
            renewal = mover.renew(population, weights, count, beta, random);
            renewal = beta < 1 ? renewal : mover.settle(population, 1, renewal);
            unmixed += renewal.memory > 0.5 ? 1 : 0;
            table.rows.push_back(
                {integral.stages, beta, weights.effective_size, renewal.moves, renewal.acceptance});
        }
        const Estimated path{integral.log_value, integral.standard_error(particles_)};
        Estimated best = cross_checked(*eased_, path, population, renewal, context);
        add_fitting_mode(*eased_, mover, best, population, random, context);
        yield_evidence(*eased_, best.log_value, best.standard_error, context);
        results.set("evaluations", mover.evaluations());
        warn(integral, best.bridged ? 0 : unmixed, renewal, mover.lost(), results);
        context.yield(Draws::posterior, write(population, random, context));
    }

private:
    static double survivors(const Population& population) {
        const std::size_t count =
            std::count_if(population.densities.begin(), population.densities.end(),
                          [](const LogDensity& density) { return density.likelihood > -infinity; });
        if (count < fewest_survivors) {
            throw InputError(fmt::format("the likelihood is zero at all but {} of {} draws from the priors",
                                         count, population.size()),
                             "choose priors that allow the data, or raise `particles`");
        }
        return static_cast<double>(count);
    }

    void warn(const Integral& integral, std::size_t unmixed, const Mover::Renewal& last, std::size_t lost,
              Results& results) const {
        constexpr double fewest_families = 10;
        if (!last.steady) {
            distrust(*eased_, "the particles were still drifting when their moves ran out", results);
        }
        if (unmixed > 0 || last.stuck()) {
            distrust(*eased_,
                     fmt::format("in {} of {} stages the particles stayed close to their parents",
                                 std::max<std::size_t>(unmixed, 1), integral.stages),
                     results);
        }
        if (integral.families < fewest_families) {
            const std::string clause =
                fmt::format("the particles descend from about {:.0f} draws of the prior", integral.families);
            if (last.forgot && last.steady) {
                results.warnings.push_back(
                    clause + ", so if the posterior has separate modes, some may be lost: raise `particles`");
            } else {
                distrust(*eased_, clause, results);
            }
        }
        if (100 * lost > particles_) {
            results.warnings.push_back(fmt::format(
                "{} of {} draws from the priors fell on a bound or had an invalid argument, and count as "
                "having no likelihood: avoid shapes near 0, as in gamma(0.001, 0.001), and keep scales "
                "positive",
                lost, particles_));
        }
    }

    std::shared_ptr<const Draws> write(const Population& population, Random& random,
                                       StepContext& context) const {
        std::vector<Quantity> quantities(eased_->quantities().begin(), eased_->quantities().end());
        quantities.push_back({"lp__", {}, Quantity::Role::statistic, eased_->row_size()});
        const auto writer = context.write_draws(std::move(quantities), 1, Draws::Kind::resampled);
        const auto evaluator = eased_->evaluator();
        std::vector<double> row(eased_->row_size() + 1);
        for (std::size_t draw = 0; draw < draws_; ++draw) {
            const std::size_t particle = draw * population.size() / draws_;
            row.back() =
                evaluator->realise(population.position(particle), population.densities[particle].total(),
                                   random, std::span(row).first(eased_->row_size()));
            writer->append(0, row);
            context.progress(1);
        }
        return writer->finish();
    }

    const Model& model_;
    std::shared_ptr<const Model> eased_;
    Options options_;
    std::size_t particles_;
    std::size_t draws_;
    std::size_t dimension_;
};

StepDeclaration declaration() {
    using Type = Option::Type;
    return {
        .name = "smc",
        .help = "Carries draws from the prior to the posterior by sequential Monte Carlo, and finds the log "
                "evidence with its error. It weighs separate modes, uses a gradient but needs none, and "
                "needs proper priors.",
        .options = {{"particles", Type::number, "4000",
                     "How many to carry. Four times as many halve the evidence's error.",
                     range::whole(50, 1e7)},
                    {"draws", Type::number, "4000", "How many draws to store.", range::whole(1, 1e7)},
                    {"target_ess",
                     Type::number,
                     "0.5",
                     "The effective share of the particles that each stage keeps. Higher means more, "
                     "gentler stages.",
                     {0.1, 0.99, true, true}},
                    {"max_moves", Type::number, "200",
                     "The most moves of each particle in a stage. They stop sooner, once the particles have "
                     "forgotten their parents. Each gradient counts as a move.",
                     range::whole(1, 1e6)},
                    transform_option()},
        .needs_model = true,
        .yields = {Draws::posterior, Yield::saved<Evidence>()},
        .make = [](const StepSetup& setup) { return std::make_unique<Smc>(setup); }};
}

} // namespace
} // namespace credence::samplers

CREDENCE_PLUGIN(plugin) {
    plugin.add(credence::samplers::declaration());
}
