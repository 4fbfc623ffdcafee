#include "density_figures.hpp"

#include <credence/discrete.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/circular.hpp>
#include <credence/sdk/detail/steps.hpp>
#include <credence/sdk/model_evidence.hpp>
#include <credence/sdk/statistics/columns.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

namespace credence::quadrature {
namespace {

constexpr std::size_t chains = 4;
/// By dimension.
constexpr std::array<double, most_dimensions + 1> usual_tolerance{0, 1e-10, 1e-7, 1e-4};
constexpr std::array<std::size_t, most_dimensions + 1> usual_budget{0, 50'000, 1'000'000, 10'000'000};
/// Relative errors that call for a warning, and that leave no result worth giving.
constexpr double doubtful_error = 1e-5;
constexpr double useless_error = 0.1;

InputError unbounded_mass() {
    return InputError("the posterior seems to be improper: its density does not fall off in every direction",
                      "give a proper prior to each parameter that the data alone don't pin down");
}

class Quadrature final : public Step {
public:
    explicit Quadrature(const StepSetup& setup)
        : model_(*setup.model()), dimension_(model_.evaluator()->dimension()),
          count_(setup.options().count("draws")) {
        if (dimension_ > most_dimensions) {
            throw InputError(fmt::format("quadrature takes up to {} parameters, and the model has {}",
                                         most_dimensions, dimension_),
                             "use `nuts`, and for the evidence `bridge` after it");
        }
        const Options& options = setup.options();
        tolerance_ = options.has("tolerance") ? options.number("tolerance") : usual_tolerance[dimension_];
        budget_ =
            options.has("max_evaluations") ? options.count("max_evaluations") : usual_budget[dimension_];
    }

    void run(StepContext& context) override {
        if (dimension_ == 0) {
            run_without_parameters(context);
            return;
        }
        const auto tick = [&](std::size_t count) {
            const auto spent = static_cast<double>(evaluations_ += count);
            context.progress(spent / (spent + static_cast<double>(budget_) / 30));
        };
        PeakSearch search(model_, [&] { tick(1); });
        search.survey();
        constexpr int most_restarts = 8;
        for (int restarts = 0;; ++restarts) {
            const Integrand integrand(usable(search.peaks()));
            Cubature cubature(model_, integrand, tick);
            // Rounding in a large log density sets a floor under the error.
            const double tolerance = std::max(tolerance_, 2e-15 * std::abs(integrand.log_unit()));
            const std::optional<Point> higher = cubature.refine(tolerance, budget_, restarts < most_restarts);
            if (!higher) {
                report(integrand, cubature, context);
                return;
            }
            search.climb_from(*higher);
        }
    }

private:
    static std::vector<Peak> usable(std::vector<Peak> peaks) {
        if (peaks.empty()) {
            throw InputError(
                "the posterior density is zero at every point tried",
                "the step `log_density` shows whether the priors or the likelihood rule a point out");
        }
        if (std::any_of(peaks.begin(), peaks.end(), [](const Peak& peak) { return peak.endless; })) {
            throw unbounded_mass();
        }
        return peaks;
    }

    /// Such a model is a point hypothesis, whose evidence is its likelihood.
    void run_without_parameters(StepContext& context) const {
        const double log_density = model_.evaluator()->evaluate({}, {}).total();
        if (!std::isfinite(log_density)) {
            throw InputError("the data are impossible under this model");
        }
        yield_evidence(model_, log_density, std::nullopt, context);
        write_draws([](Random& /*random*/, Evaluator& /*evaluator*/) { return Point{}; }, context);
    }

    void report(const Integrand& integrand, const Cubature& cubature, StepContext& context) const {
        Results& results = context.results();
        if (cubature.mass().diverges()) {
            throw unbounded_mass();
        }
        const double error = cubature.error();
        const char* const remedy =
            "raise `max_evaluations`, centre and scale the data, or use `nuts` and `bridge`";
        if (!(error < useless_error)) {
            throw InputError(fmt::format("the integral did not settle in {} evaluations; the posterior may "
                                         "be improper, or lie along a thin curve",
                                         evaluations_.load()),
                             remedy);
        }
        const Staircase staircase(integrand, cubature);
        check_extremes(staircase, results);
        if (error > std::max(doubtful_error, tolerance_) ||
            cubature.moment_error() > std::max(0.01, 10 * tolerance_)) {
            results.warnings.push_back(
                fmt::format("the integrals did not reach their tolerance: they may be off by {:.2g}%, or by "
                            "far more if the posterior lies along a thin curve; {}",
                            100 * std::max(error, cubature.moment_error()), remedy));
        }
        if (integrand.peaks().size() >= 12) {
            results.warnings.push_back(
                fmt::format("the posterior has at least {} modes, so some may have been missed; narrow the "
                            "priors, or check the result with `smc`",
                            integrand.peaks().size()));
        }
        yield_evidence(model_, integrand.log_unit() + std::log(cubature.mass().value), std::nullopt, context);
        results.set("relative_error", error);
        results.set("evaluations", evaluations_.load());

        const std::vector<Column> elements = shown_elements();
        Table& table = results.add_table("posterior", {"name", "mean", "sd", "variance"});
        for (const Column& element : elements) {
            const auto [mean, variance] = cubature.moments(element.index);
            table.rows.push_back(
                {model_.with_shown_names(element.name), mean, std::sqrt(variance), variance});
            if (std::isinf(variance)) {
                results.warnings.push_back(fmt::format("the tails of '{}' are too heavy for it to have a {}; "
                                                       "use the median and intervals of `summary`",
                                                       element.name,
                                                       std::isnan(mean) ? "mean or a variance" : "variance"));
            }
        }
        write_draws([&](Random& random, Evaluator& evaluator) { return staircase.draw(random, evaluator); },
                    context);
        if (results.wants_figures) {
            results.figures = density_figures(model_, elements, staircase, [&] { context.progress(1); });
        }
    }

    /// Where doubles run out the density seems to end, so that even an improper posterior has an integral.
    void check_extremes(const Staircase& staircase, Results& results) const {
        constexpr std::size_t probes = 4000;
        const auto evaluator = model_.evaluator();
        Random random(1);
        std::vector<double> values(model_.value_count());
        std::size_t huge = 0;
        std::size_t rounded = 0;
        for (std::size_t probe = 0; probe < probes; ++probe) {
            const Point position =
                staircase.position(staircase.spot((static_cast<double>(probe) + 0.5) / probes, random));
            Point again{};
            evaluator->constrain(std::span(position).first(dimension_), values);
            evaluator->unconstrain(values, std::span(again).first(dimension_));
            // An angle does not tell its free numbers.
            for (const Term& term : model_.terms()) {
                if (term.coordinates > 0 && term.call.distribution->as<Circular>() != nullptr) {
                    std::copy_n(&position[term.first_coordinate], term.coordinates,
                                &again[term.first_coordinate]);
                }
            }
            huge += std::any_of(values.begin(), values.end(),
                                [](double value) { return !(std::abs(value) < 1e100); })
                        ? 1
                        : 0;
            const auto alike = [](double one, double other) {
                return std::abs(one - other) < 1e-3 + 1e-9 * std::abs(one);
            };
            const bool tiny = std::any_of(values.begin(), values.end(), [](double value) {
                return value != 0 && std::abs(value) < 1e-150;
            });
            rounded += tiny || !std::equal(position.begin(), position.end(), again.begin(), alike) ? 1 : 0;
        }
        if (huge + rounded > probes / 100 && evidence_obstacle(model_)) {
            throw unbounded_mass();
        }
        if (huge + rounded > 1) {
            results.warnings.emplace_back(
                "part of the posterior lies nearer to a bound, or further out, than numbers can tell, and is "
                "left out of these results; use a prior with less mass there, or `conjugate`");
        }
    }

    [[nodiscard]] std::vector<Column> shown_elements() const {
        // If a model hides all its parameters, as a formula does, there is nothing else to list.
        const bool all_hidden =
            std::none_of(model_.quantities().begin(), model_.quantities().end(), [](const Quantity& one) {
                return one.role == Quantity::Role::parameter && one.shown();
            });
        return columns_where(model_.quantities(), [&](const Quantity& one) {
            return is_continuous(model_, one) && (all_hidden || one.shown());
        });
    }

    void write_draws(const std::function<Point(Random&, Evaluator&)>& draw, StepContext& context) const {
        const auto fill = [&](Evaluator& evaluator, Random& random, Scratch&, std::span<double> row) {
            const Point position = draw(random, evaluator);
            evaluator.realise(std::span(position).first(dimension_), 0, random, row);
        };
        context.yield(Draws::posterior, write_independent(model_, count_, chains, context, fill));
    }

    const Model& model_;
    std::size_t dimension_;
    std::size_t count_;
    double tolerance_ = 0;
    std::size_t budget_ = 0;
    std::atomic<std::size_t> evaluations_ = 0;
};

} // namespace
} // namespace credence::quadrature

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(StepDeclaration{
        .name = "quadrature",
        .help = "The evidence, the posterior's means and variances, and independent draws, by adaptive "
                "numerical integration over up to 3 parameters. It needs no gradient.",
        .options =
            {draws_option(),
             {.name = "tolerance",
              .type = Option::Type::number,
              .help =
                  "The relative error to aim for. By default 1e-10, 1e-7 or 1e-4, for 1, 2 or 3 parameters.",
              .range = {1e-14, 0.01, true, true}},
             {.name = "max_evaluations",
              .type = Option::Type::number,
              .help = "Refining stops after about this many. By default 50,000, 1 million or 10 million, for "
                      "1, 2 or 3 parameters.",
              .range = range::whole(1000, 1e8)}},
        .needs_model = true,
        .yields = {Draws::posterior, Yield::saved<Evidence>()},
        .make = [](const StepSetup& setup) { return std::make_unique<quadrature::Quadrature>(setup); }});
}
