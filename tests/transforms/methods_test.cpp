// Each method finds the same posterior in the transformed model.

#include "support/catch.hpp"
#include "transforms/designs.hpp"

#include <credence/transform.hpp>

#include <numbers>

namespace credence::testing {
namespace {

/// Six studies with known errors, whose posterior has a neck at tau = 0.
struct Studies {
    static constexpr std::array y{0.9, -0.3, 0.5, 1.6, 0.1, 0.7};
    static constexpr std::array se{0.5, 0.6, 0.4, 0.9, 0.3, 0.7};
    static constexpr double prior_sd = 2;

    static std::string pipeline() {
        return "data: {y: " + list_of({y.begin(), y.end()}) + ", se: " + list_of({se.begin(), se.end()}) +
               "}\n" +
               model_text("mu: normal(0, 2); tau: exponential(1); effect[6]: normal(mu, tau)",
                          "y: normal(effect, se)");
    }

    /// By the midpoint rule over tau. Given that, all else is conjugate.
    Studies() {
        constexpr double width = 1e-3;
        for (int step = 0; step < 30000; ++step) {
            const double at = (step + 0.5) * width;
            double precision = 1 / (prior_sd * prior_sd);
            double pull = 0;
            double log_density = -at - std::log(prior_sd);
            for (std::size_t study = 0; study < y.size(); ++study) {
                const double variance = se[study] * se[study] + at * at;
                precision += 1 / variance;
                pull += y[study] / variance;
                log_density -=
                    (y[study] * y[study] / variance + std::log(2 * std::numbers::pi * variance)) / 2;
            }
            const double mass =
                width * std::exp(log_density + pull * pull / precision / 2) / std::sqrt(precision);
            const double shrink = se[0] * se[0] / (se[0] * se[0] + at * at);
            evidence += mass;
            tau += mass * at;
            first_effect += mass * std::lerp(y[0], pull / precision, shrink);
        }
        tau /= evidence;
        first_effect /= evidence;
    }

    double evidence = 0;
    double tau = 0;
    double first_effect = 0;
};

double cell_of(const RunReport& report, const std::string& step, const std::string& name,
               const std::string& column) {
    return report.step(step).results.table("summary").at(name, column).number();
}

/// The means and sds of two summaries agree within five Monte Carlo errors.
void check_agreement(const RunReport& report, const std::string& first, const std::string& second,
                     std::size_t most) {
    const Table& table = report.step(first).results.table("summary");
    for (std::size_t row = 0; row < std::min(most, table.rows.size()); ++row) {
        const std::string name = table.rows[row][0].text();
        for (const std::string moment : {"mean", "sd"}) {
            CAPTURE(name, moment);
            const double error = std::hypot(cell_of(report, first, name, "mcse_" + moment),
                                            cell_of(report, second, name, "mcse_" + moment));
            CHECK_THAT(cell_of(report, first, name, moment),
                       WithinAbs(cell_of(report, second, name, moment), 5 * error));
        }
    }
}

/// Its factor fills in.
std::string large_crossed() {
    return grouped_data(7, 4000, 260, 240) + "model: {formula: y ~ x + (1 | g) + (1 | h)}\n";
}

} // namespace

TEST_CASE("every sampler reaches the neck of a centred funnel") {
    const std::string sampler =
        GENERATE("nuts", "hmc", "slice", "metropolis: {draws: 10000}", "ensemble", "tempering");
    CAPTURE(sampler);
    const Studies exact;
    const RunReport report = run(Studies::pipeline() + "steps: [" + sampler + ", summary]");
    CHECK_THAT(report.steps[0].results.value("transform").text(),
               ContainsSubstring("integrated out mu, effect"));
    for (const auto& [name, mean] :
         {std::pair{"tau", exact.tau}, std::pair{"effect[1]", exact.first_effect}}) {
        CHECK_THAT(cell_of(report, "summary", name, "mean"),
                   WithinAbs(mean, 5 * cell_of(report, "summary", name, "mcse_mean")));
    }
}

TEST_CASE("the evidence is that of the written model") {
    const Studies exact;
    const RunReport report = run(Studies::pipeline() + "steps: [nuts, bridge, smc]");
    for (const char* step : {"bridge", "smc"}) {
        const Results& results = report.step(step).results;
        CHECK(results.warnings.empty());
        CHECK_THAT(results.value("log_evidence").number(),
                   WithinAbs(std::log(exact.evidence), 5 * results.value("log_evidence_se").number()));
    }
}

TEST_CASE("whitening changes neither the posterior nor the evidence") {
    const std::string likelihood =
        GENERATE("count: poisson(exp(u[g] + b * x))", "y: student_t(5, u[g] + b * x, 1)");
    const RunReport report = run(
        grouped_data(2, 60, 8, 3) +
        model_text("mu: normal(0, 1); b: cauchy(0, 1); tau: gamma(4, 6); u[g]: noncentered(normal(mu, tau))",
                   likelihood) +
        "steps: [nuts: {id: off, transform: false}, summary: {id: plain}, bridge: {transform: false},"
        " nuts, summary, smc]");
    check_agreement(report, "summary", "plain", 20);
    const auto value = [&](const char* step, const char* name) {
        return report.step(step).results.value(name).number();
    };
    CHECK_THAT(value("smc", "log_evidence"), WithinAbs(value("bridge", "log_evidence"),
                                                       5 * std::hypot(value("smc", "log_evidence_se"),
                                                                      value("bridge", "log_evidence_se"))));
    CHECK_THROWS_AS(report.step("off").results.value("transform"), std::out_of_range);
}

TEST_CASE("lp__ is the written model's log density at each draw") {
    const std::string step =
        GENERATE("nuts: {chains: 1, draws: 5}", "laplace: {draws: 5}", "smc: {draws: 5}");
    const auto model = compile(Studies::pipeline());
    const auto evaluator = model->evaluator();
    const RunReport report = run(Studies::pipeline() + "steps: [" + step + "]");
    const Draws& draws = *report.steps[0].draws;
    const auto values = model->some_values(draws, 5);
    std::vector<double> position(evaluator->dimension());
    for (std::size_t draw = 0; draw < values.size(); ++draw) {
        evaluator->unconstrain(values[draw], position);
        CHECK_THAT(draws.read_statistic("lp__")[draw],
                   WithinAbs(evaluator->evaluate(position, {}).total(), 1e-9));
    }
}

TEST_CASE("approximations fit a multilevel model") {
    const std::string step = GENERATE("laplace", "advi: {family: full_rank}", "pathfinder");
    const std::string model =
        GENERATE("{formula: y ~ x + (1 | g)}", "{formula: count ~ x + (1 | g), family: poisson}");
    CAPTURE(step, model);
    const RunReport report = run(grouped_data(3, 600, 40, 3) + "model: " + model +
                                 "\nsteps: [nuts, summary: {id: exact}, " + step + ", summary]");
    for (const char* name : {"x", "sd(Intercept|g)", "Intercept|g[1]"}) {
        const double sd = cell_of(report, "exact", name, "sd");
        CHECK_THAT(cell_of(report, "summary", name, "mean"),
                   WithinAbs(cell_of(report, "exact", name, "mean"), 0.3 * sd));
        CHECK_THAT(cell_of(report, "summary", name, "sd"), WithinRel(sd, 0.15));
    }
}

TEST_CASE("map without priors gives the maximum likelihood fit of a balanced design") {
    // Three groups of four. The squares within them sum to 24, and those of the means about 6 to 32.
    const RunReport report =
        run("data: {g: [1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3], y: [0, 2, 2, 4, 4, 6, 6, 8, 8, 10, 10, 12]}\n"
            "model: {formula: y ~ (1 | g)}\nsteps: [map: {prior: false}]");
    const Results& results = report.step("map").results;
    const auto estimate = [&](const char* name) {
        return results.table("estimate").at(name, "value").number();
    };
    const double within = 24.0 / 9;
    const double between = 32.0 / 3 - within / 4;
    CHECK(results.warnings.empty());
    CHECK_THAT(estimate("Intercept"), WithinAbs(6, 1e-5));
    CHECK_THAT(estimate("sigma"), WithinAbs(std::sqrt(within), 1e-5));
    CHECK_THAT(estimate("sd(Intercept|g)"), WithinAbs(std::sqrt(between), 1e-5));
    CHECK_THAT(estimate("Intercept|g[3]"), WithinAbs(4 * between / (32.0 / 3), 1e-5));
    CHECK_THAT(
        results.value("log_likelihood").number(),
        WithinAbs(
            -(12 * (1 + std::log(2 * std::numbers::pi)) + 9 * std::log(within) + 3 * std::log(128.0 / 3)) / 2,
            1e-8));
}

TEST_CASE("map without priors comes near the exact marginal likelihood of counts, whatever the priors") {
    const std::vector<double> counts{0, 1, 1, 2, 3, 3, 4, 6, 7, 9, 14, 21, 2, 5, 0, 11};
    const auto exact = [&](double mu, double tau) {
        double total = 0;
        for (const double count : counts) {
            double integral = 0;
            for (int step = -800; step < 800; ++step) {
                const double score = step / 100.0;
                const double linear = mu + tau * score;
                integral +=
                    std::exp(count * linear - std::exp(linear) - std::lgamma(count + 1) - score * score / 2) /
                    100;
            }
            total += std::log(integral / std::sqrt(2 * std::numbers::pi));
        }
        return total;
    };
    const std::string priors =
        GENERATE("mu: normal(0, 5); tau: half_normal(2)", "mu: normal(-5, 0.1); tau: half_normal(0.05)");
    const Results results = run("data: {y: " + list_of(counts) + "}\n" +
                                model_text(priors + "; u[16]: normal(mu, tau)", "y: poisson(exp(u))") +
                                "steps: [map: {prior: false}]")
                                .steps[0]
                                .results;
    const double mu = results.table("estimate").at("mu", "value").number();
    const double tau = results.table("estimate").at("tau", "value").number();
    CHECK_THAT(results.value("log_likelihood").number(), WithinAbs(exact(mu, tau), 0.2));
    for (const double step : {-0.06, 0.06}) {
        CHECK(exact(mu + step, tau) < exact(mu, tau));
        CHECK(exact(mu, tau + step) < exact(mu, tau));
    }
}

TEST_CASE("several trajectories in a transition keep the posterior, though many diverge") {
    const Studies exact;
    std::string pipeline = Studies::pipeline();
    pipeline.replace(pipeline.find("exponential(1)"), 14, "laplace(0, 1)");
    const RunReport report = run(pipeline + "steps: [nuts: {draws: 5000}, summary]");
    CHECK(report.step("nuts").results.value("divergences").number() > 100);
    CHECK_THAT(cell_of(report, "summary", "tau", "mean"),
               WithinAbs(exact.tau, 5 * cell_of(report, "summary", "tau", "mcse_mean")));
}

TEST_CASE("sweeps hold a block in the way that suits its data, however it is written") {
    const auto [priors, effect] = GENERATE(table<std::string, std::string>({
        {"b[h]: normal(0, nu)", "b[h]"},
        {"b[h]: normal(0, 1)", "nu * b[h]"},
    }));
    // The second has no effects at all.
    const std::string outcome = GENERATE("y", "x");
    CAPTURE(effect, outcome);
    const RunReport report =
        run(grouped_data(7, 4000, 260, 240) +
            model_text("nu: half_normal(1); tau: half_normal(1); sigma: half_normal(1); mu: normal(0, 1); "
                       "a[g]: normal(mu, tau); " +
                           priors,
                       outcome + ": normal(a[g] + " + effect + ", sigma)") +
            "steps: [nuts: {id: off, transform: false}, summary: {id: plain}, nuts, summary]");
    CHECK_THAT(report.step("nuts").results.value("transform").text(), ContainsSubstring("Gibbs"));
    CHECK(cell_of(report, "summary", "nu", "ess_bulk") > 200);
    check_agreement(report, "summary", "plain", 1);
}

TEST_CASE("sweeps over a large crossed design give the posterior of the written model") {
    const RunReport report = run(
        large_crossed() + "steps: [nuts: {id: off, transform: false}, summary: {id: plain}, nuts, summary]");
    CHECK_THAT(report.step("nuts").results.value("transform").text(), ContainsSubstring("Gibbs"));
    check_agreement(report, "summary", "plain", 12);
}

TEST_CASE("a swept chain goes on from its checkpoint to the same draws") {
    const auto last_draws = [](const std::filesystem::path& out, int draws) {
        const RunReport report =
            Pipeline::from_text(large_crossed() + "steps: [nuts: {chains: 1, warmup: 50, draws: " +
                                std::to_string(draws) + "}]")
                .run({.out = out});
        return report.steps[0].draws->read_columns(0, 20);
    };
    const std::filesystem::path resumed = fresh_folder();
    last_draws(resumed, 10);
    CHECK(last_draws(resumed, 30) == last_draws(fresh_folder(), 30));
}

} // namespace credence::testing
