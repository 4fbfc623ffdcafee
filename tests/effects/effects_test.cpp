#include "support/catch.hpp"
#include "support/known_values.hpp"

#include <numbers>

#include <credence/detail/lists.hpp>

using namespace credence;
using namespace credence::testing;

namespace {

const std::string trial = "{t: [0, 1, 0, 1], z: [-1, 0, 2, 1], m: [0.5, 2, -1, 3], y: [1, 4, 0, 6], "
                          "k: [0, 1, 1, 1], arm: [old, new, old, new], g: [a, a, b, b]}";
const std::string slope = "b: 'normal(0, 1)'";

double logistic(double value) {
    return 1 / (1 + std::exp(-value));
}

/// The effect of `t` on `y` at b = 2.
Results effect(const std::string& likelihood, const std::string& let = "",
               const std::string& options = "treatment: t, outcome: y") {
    return at_values(model_of(trial, slope, likelihood, let), {2}, "effect: {" + options + "}");
}

Results counterfactual(const std::string& likelihood, const std::string& settings,
                       const std::string& let = "", const std::string& outcome = "y") {
    return at_values(model_of(trial, slope, likelihood, let), {2},
                     "counterfactual: {do: {" + settings + "}, outcome: " + outcome + "}");
}

std::string refused(const std::string& likelihood, const std::string& step) {
    return refusal(model_of(trial, slope, likelihood) + "\nsteps: [nuts, " + step + "]");
}

double mean(const Results& results) {
    return results.value("mean").number();
}

} // namespace

TEST_CASE("an effect is averaged over the rows, on the outcome's own scale") {
    double expected = 0;
    for (const double z : {-1, 0, 2, 1}) {
        expected += (logistic(2 + z) - logistic(z)) / 4;
    }
    CHECK_THAT(mean(effect("k: 'bernoulli(inv_logit(b * t + z))'", "", "treatment: t, outcome: k")),
               WithinRel(expected, 1e-12));
    CHECK_THAT(mean(effect("y: 'normal(b * t * z, 1)'")), WithinRel(1.0, 1e-12));
}

TEST_CASE("a treatment may be labels, an index, a let, or shifted from its own values") {
    CHECK(mean(effect("y: 'normal(b * (arm == \"new\"), 1)'", "",
                      "treatment: arm, outcome: y, values: [old, new]")) == 2);
    CHECK(mean(effect("y: 'normal(b * u, 1)'", "u: 3 * t", "treatment: u, outcome: y")) == 2);
    CHECK(mean(effect("y: 'normal(b * z^2, 1)'", "", "treatment: z, outcome: y, values: [z, z + 1]")) == 4);
    CHECK(mean(effect("y: 'normal(b * t, 1)'", "", "treatment: t, outcome: y, values: [FALSE, true]")) == 2);
    const std::string by_arm = model_of(trial, "'a[arm]': 'normal(0, 1)'", "y: 'normal(a[arm], 1)'");
    CHECK(mean(at_values(by_arm, {5, 1}, "effect: {treatment: arm, outcome: y, values: [old, new]}")) == 4);
}

TEST_CASE("reductions of the treatment stay as they were fitted, in priors too") {
    const double sd = std::sqrt(1.0 / 3);
    CHECK_THAT(mean(effect("y: 'normal(b * standardize(t), 1)'")), WithinRel(2 / sd, 1e-12));
    const Results frozen = effect("y: 'normal(b * mean(t), 1)'");
    CHECK(mean(frozen) == 0);
    CHECK_THAT(warnings_of(frozen), ContainsSubstring("no effect"));
    const std::string scaled = model_of(trial, "b: 'normal(0, 1 / sd(t))'", "y: 'normal(b * t, 1)'");
    CHECK(mean(at_values(scaled, {2}, "effect: {treatment: t, outcome: y}")) == 2);
}

TEST_CASE("a mediator carries the effect, and its noise is integrated out") {
    const std::string mediator = "m: 'normal(b * t, 0.5)', ";
    CHECK_THAT(mean(effect(mediator + "y: 'normal(t + 3 * m, 1)'")), WithinRel(7.0, 1e-12));
    CHECK(mean(effect(mediator + "y: 'normal(t + 3 * m, 1)'", "", "treatment: m, outcome: y")) == 3);

    const Results curved = effect(mediator + "y: 'normal(exp(m), 1)'");
    CHECK_THAT(mean(curved), WithinRel((std::exp(2) - 1) * std::exp(0.125), 1e-6));
    CHECK(curved.warnings.empty());

    // Draws of a skewed mediator add nothing to a posterior that has no spread.
    const Results drawn = effect("m: 'skew_normal(b * t, 1, 3)', y: 'normal(m^2, 1)'");
    CHECK_THAT(mean(drawn), WithinAbs(4 + 4 * 3 / std::sqrt(10) * std::sqrt(2 / std::numbers::pi),
                                      5 * drawn.value("integration_sd").number()));
    CHECK(drawn.value("sd").number() == 0);
}

TEST_CASE("a discrete mediator may serve as an index") {
    const std::string model =
        model_of(trial, "'a[k]': 'normal(0, 1)'", "k: 'bernoulli(0.2 + 0.5 * t)', y: 'normal(a[k], 1)'");
    const Results results = at_values(model, {1, 11}, "effect: {treatment: t, outcome: y}");
    CHECK_THAT(mean(results), WithinAbs(5, 5 * results.value("integration_sd").number()));

    const std::string labelled = model_of(trial, "'a[g]': 'normal(0, 1)'",
                                          "g: 'categorical(softmax(columns(0 * t, 40 * t - 20)))', "
                                          "y: 'normal(a[g] + (g == \"b\"), 1)'");
    CHECK_THAT(mean(at_values(labelled, {1, 11}, "effect: {treatment: t, outcome: y}")), WithinAbs(11, 1e-3));
}

TEST_CASE("a parameter whose prior holds the treatment is a mediator") {
    const std::string model = model_of(trial, "u: 'normal(2 * t, 1)'", "y: 'normal(3 * u, 1)'");
    const std::vector<double> latent{0.5, 1, 0, 3};
    CHECK_THAT(mean(at_values(model, latent, "effect: {treatment: t, outcome: y}")), WithinRel(6.0, 1e-12));
    const Results own = at_values(model, latent, "counterfactual: {do: {t: 1}, outcome: y}");
    CHECK_THAT(cell(own, 0, "mean"), WithinAbs(7, 1e-9));
    CHECK(cell(own, 1, "mean") == 4);
}

TEST_CASE("the noise left in an effect is a small share of its posterior spread") {
    const std::string model = model_of(trial, "b: 'normal(0, 1)'",
                                       "k: 'bernoulli(0.2 + 0.5 * t)', "
                                       "y: 'normal(b * t + k, 1)'");
    const Results results =
        run(model + "\nsteps: [prior, effect: {treatment: t, outcome: y}]").steps[1].results;
    CHECK_THAT(mean(results), WithinAbs(0.5, noise));
    CHECK_THAT(results.value("sd").number(), WithinAbs(1, noise));
    CHECK(results.value("integration_sd").number() < 0.15);
    CHECK(results.warnings.empty());
}

TEST_CASE("a counterfactual keeps each row's noise in every equation") {
    const std::string equations = "m: 'normal(b * t, 0.5)', y: 'student_t(4, t + 3 * m, exp(t))'";
    const Results results = counterfactual(equations, "t: 1");
    CHECK_THAT(cell(results, 0, "mean"), WithinAbs(1 + 3 * 2.5 + (1 - 1.5) * std::exp(1), 1e-8));
    CHECK(cell(results, 0, "observed") == 1);
    CHECK(cell(results, 1, "mean") == 4);
    CHECK(cell(results, 1, "low") == 4);
    CHECK_THAT(cell(counterfactual(equations, "t: 1", "twice: 2 * m", "twice"), 0, "mean", "twice"),
               WithinAbs(5, 1e-9));
}

TEST_CASE("a row keeps its rank where more than a location and a scale change") {
    // A Weibull variate is scale * e^(1 / shape), with e exponential.
    const Results weibull = counterfactual("v: 'weibull(1 + t, b)'", "t: 1", "v: y + 0.25", "v");
    CHECK_THAT(cell(weibull, 0, "mean", "v"), WithinRel(2 * std::sqrt(1.25 / 2), 1e-9));
    CHECK_THAT(cell(weibull, 2, "mean", "v"), WithinRel(2 * std::sqrt(0.25 / 2), 1e-9));
    CHECK_THAT(cell(counterfactual("y: 'cauchy(b * t, 1)'", "t: 1"), 2, "mean"), WithinAbs(2, 1e-8));
    CHECK_THAT(cell(counterfactual("y: 'normal(b * t, 0.05)'", "t: 1"), 0, "mean"), WithinAbs(3, 1e-9));
}

TEST_CASE("a discrete counterfactual follows the monotone coupling, and says so") {
    const Results results = counterfactual("k: 'bernoulli(0.2 + 0.5 * t + 0 * b)'", "t: 1", "", "k");
    CHECK_THAT(cell(results, 0, "mean", "k"), WithinAbs(0.5 / 0.8, noise / 2));
    CHECK(cell(results, 1, "mean", "k") == 1);
    CHECK(cell(results, 2, "mean", "k") == 1);
    CHECK_THAT(warnings_of(results), ContainsSubstring("keeps its rank"));
}

TEST_CASE("a model without parameters needs no draws, and a missing outcome gets fresh noise") {
    const RunReport report =
        run("data: {t: [0, 1, 0], y: [1, 2, NA]}\nmodel: {likelihood: {y: 'normal(3 * t, 1)'}}\n"
            "steps: [effect: {treatment: t, outcome: y}, "
            "counterfactual: {do: {t: 1}, outcome: y}]");
    CHECK(mean(report.steps[0].results) == 3);
    CHECK(report.steps[0].results.value("sd").number() == 0);
    CHECK_THAT(cell(report.steps[1].results, 0, "high"), WithinAbs(4, 1e-9));
    CHECK_THAT(cell(report.steps[1].results, 2, "mean"), WithinAbs(3, noise));
    CHECK_THAT(cell(report.steps[1].results, 2, "high"), WithinAbs(4.645, 2.2 * noise));
}

TEST_CASE("a mediator that is a let of a column carries the effect to that column") {
    const std::string let =
        GENERATE("log(m + 2)", "log10(3 * m + 4)", "sqrt(m + 1)", "logit((m + 2) / 6)", "standardize(m)",
                 "center(-m)", "(m - mean(m)) / sd(m)", "1 - 2 / (m + 5)", "((m + 2)^0.5 - 1) / 0.5", "2^m",
                 "exp(m)", "m - z", "standardize(inner)");
    CAPTURE(let);
    // The outcome reads the column, through the same expression.
    const std::string equations =
        "w: 'normal(0.5 + 0.1 * b * t + 0 * z, 0.01)', y: 'normal(3 * (" + let + "), 1)'";
    const std::string lets = "inner: abs(m), w: '" + let + "'";
    CHECK_THAT(mean(effect(equations, lets)), WithinRel(0.6, 1e-9));
}

TEST_CASE("a column follows a let of it on its own scale") {
    const std::string equations = "w: 'normal(b * t, 0.5)', y: 'normal(m, 1)'";
    const Results results = effect(equations, "w: log(m + 2)");
    CHECK_THAT(mean(results), WithinRel((std::exp(2) - 1) * std::exp(0.125), 1e-6));
    CHECK_THAT(cell(counterfactual(equations, "t: 1", "w: log(m + 2)"), 0, "mean"),
               WithinAbs(1 + 2.5 * (std::exp(2) - 1), 1e-7));
    CHECK(mean(effect("y: 'normal(u + b * m, 1)'", "u: 4 * m", "treatment: u, outcome: y")) == 1.5);
    CHECK(mean(effect("y: 'normal(b * t, 1)'", "all: mean(b * t * z)", "treatment: t, outcome: all")) == 1);
}

TEST_CASE("a let that can't be inverted is refused, if its column is used elsewhere") {
    const auto with_let = [](const std::string& let, const std::string& used, const std::string& step) {
        return model_of(trial, slope, "w: 'normal(b * t, 1)', y: 'normal(" + used + ", 1)'", "w: " + let) +
               "\nsteps: [" + step + "]";
    };
    const std::string step = "nuts, effect: {treatment: t, outcome: y}";
    CHECK_THAT(refusal(with_let(GENERATE("abs(m)", "m^2", "m * m", "m > 0"), "m", step)),
               ContainsSubstring("can't be inverted"));
    CHECK_THAT(refusal(with_let("m - z", "m", step)), ContainsSubstring("which of 'm', 'z'"));
    CHECK(refusal(with_let("abs(m)", "w + mean(m)", step)) == "accepted");
    CHECK_THROWS_WITH(run(with_let("abs(m)", "m", "simulate")), ContainsSubstring("can't be inverted"));
}

TEST_CASE("simulate carries a let's draw to the other uses of its column") {
    const RunReport report =
        run(model_of(trial, slope, "y: 'normal(m, 1e-9)', w: 'normal(b, 1e-9)'", "w: log(m + 2)") +
            "\nsteps: [simulate: {at: {b: 1}}, prior, predict: {of: y}, ppc: {of: y}]");
    CHECK_THAT(cell(report.step("predict").results, 0, "mean"), WithinAbs(std::exp(1) - 2, 1e-6));
    CHECK_THAT(cell(report.step("ppc").results, 0, "observed", "checks"), WithinAbs(std::exp(1) - 2, 1e-6));
}

TEST_CASE("an effect on labels is on their numbers, or on the probability of the second name") {
    const auto table = write_file(fresh_folder() / "grades.csv", "t,y,g\n0,0,a\n1,10,b\n1,50,c\n");
    const std::string model =
        model_of("{file: " + table.string() + ", levels: {y: [0, 10, 50]}}", slope,
                 "y: 'ordered_logistic(b * t, [-50, 50])', g: 'categorical([0.2, 0.3, 0.5])'");
    CHECK(mean(at_values(model, {100}, "effect: {treatment: t, outcome: y}")) == Approx(40));
    const Results own = at_values(model, {100}, "counterfactual: {do: {t: 0}, outcome: y}", 10);
    CHECK(cell(own, 2, "observed") == 50);
    CHECK(cell(own, 2, "mean") == 10);
    CHECK_THAT(refusal(model + "\nsteps: [nuts, effect: {treatment: t, outcome: g}]"),
               ContainsSubstring("no order"));
    const Results two =
        effect("g: 'categorical(softmax(columns(0, b * t)))'", "", "treatment: t, outcome: g");
    CHECK(cell(two, 1, "mean", "outcomes") == Approx(logistic(2)));
}

TEST_CASE("an intervention warns of a path that it can't follow, and of extrapolation") {
    CHECK_THAT(warnings_of(effect("y: 'normal(b * u + m + z, 1)'", "u: m * z", "treatment: u, outcome: y")),
               ContainsSubstring("also enters by another way"));
    CHECK_THAT(warnings_of(effect("y: 'normal(b * t, 1)'", "", "treatment: t, outcome: y, values: [0, 5]")),
               ContainsSubstring("outside the 0 to 1"));
}

TEST_CASE("a bad intervention is refused before sampling") {
    const std::string plain = "y: 'normal(b * t + (arm == \"new\"), 1)'";
    CHECK_THAT(refused(plain, "effect: {treatment: amr, outcome: y}"),
               ContainsSubstring("did you mean 'arm'"));
    CHECK_THAT(refused(plain, "effect: {treatment: arm, outcome: y}"), ContainsSubstring("not a label"));
    CHECK_THAT(refused(plain, "effect: {treatment: b, outcome: y}"), ContainsSubstring("is a parameter"));
    CHECK_THAT(refused(plain, "effect: {treatment: y, outcome: y}"), ContainsSubstring("itself set"));
    CHECK_THAT(refused(plain, "effect: {treatment: t, outcome: z}"), ContainsSubstring("not an outcome"));
    CHECK_THAT(refused(plain, "effect: {treatment: t, outcome: y, values: 1}"),
               ContainsSubstring("two values"));
    CHECK_THAT(refused("m: 'normal(b * t + y, 1)', y: 'normal(m, 1)'", "effect: {treatment: t, outcome: y}"),
               ContainsSubstring("no cycle"));
    CHECK_THAT(refused("m: 'censored(normal(b * t, 1), right_censored=k)', y: 'normal(m, 1)'",
                       "effect: {treatment: t, outcome: y}"),
               ContainsSubstring("'m' is censored"));
}

TEST_CASE("given a graph, an effect warns of each equation that adjusts wrongly") {
    const auto warnings = [](const std::string& edges, const std::string& likelihood) {
        return warnings_of(at_values(model_of(trial, slope, likelihood), {2},
                                     "dag: {edges: [" + edges + "]}\n  - effect: {treatment: t, outcome: y}",
                                     40));
    };
    const std::string confounded = "z -> t, z -> y, t -> y";
    CHECK_THAT(warnings(confounded, "y: 'normal(b * t + z, 1)'"), !ContainsSubstring("graph"));
    CHECK_THAT(warnings(confounded, "y: 'normal(b * t, 1)'"),
               ContainsSubstring("t <- z -> y") && ContainsSubstring("Adjust for just z"));

    const std::string mediated = "t -> m, m -> y, t -> y";
    const std::string mediator = "m: 'normal(b * t, 1)', ";
    CHECK_THAT(warnings(mediated, "y: 'normal(b * t + m, 1)'"), ContainsSubstring("no valid adjustment set"));
    CHECK_THAT(warnings(mediated, mediator + "y: 'normal(b * t + m, 1)'"), !ContainsSubstring("graph"));
    CHECK_THAT(warnings(mediated, mediator + "y: 'normal(m, 1)'"), ContainsSubstring("m <- t -> y"));
    CHECK_THAT(warnings(mediated + ", z -> m, z -> y", "m: 'normal(b * t + z, 1)', y: 'normal(t + m, 1)'"),
               ContainsSubstring("m <- z -> y"));
    CHECK_THAT(warnings("z -> y", "y: 'normal(b * t, 1)'"), ContainsSubstring("no variable 't'"));
}

TEST_CASE("an effect lists the predictors that its graph lacks") {
    const Results results = at_values(model_of(trial, slope, "y: 'normal(b * t + z, 1)'"), {2},
                                      "dag: {edges: [t -> y]}\n  - effect: {treatment: t, outcome: y}");
    const auto& names = std::get<Value::List>(results.value("not_in_graph").content()).items;
    REQUIRE(names.size() == 1);
    CHECK(names[0].text() == "z");
}

TEST_CASE("the failures follow the successes within their total") {
    const std::string total = GENERATE("up + down", "all");
    const auto model = [&](const std::string& more = "") {
        return model_of("{t: [0, 1], up: [3, 5], down: [7, 5], lost: [0, 0], y: [8, 6]}", slope,
                        "up: 'binomial(" + total + more + ", inv_logit(b * t))', y: 'normal(down, 0.001)'",
                        "all: up + down, rate: up / (up + down)");
    };
    const double gain = logistic(2) - 0.5;
    const auto effect_on = [&](const std::string& options) {
        return mean(at_values(model(), {2}, "effect: {" + options + "}", 400));
    };
    CHECK_THAT(effect_on("treatment: t, outcome: rate"), WithinAbs(gain, 0.1 * noise));
    CHECK_THAT(effect_on("treatment: t, outcome: y"), WithinAbs(-10 * gain, noise));
    CHECK(effect_on("treatment: up, outcome: y, values: [1, 4]") == Approx(-3));
    const auto changed = [&](const std::string& outcome) {
        return cell(at_values(model(), {2}, "counterfactual: {do: {t: 1}, outcome: " + outcome + "}"), 0,
                    "mean", outcome);
    };
    CHECK_THAT(changed("y"), WithinAbs(11 - changed("up"), 2 * noise));

    const RunReport simulated =
        run(model() + "\nsteps: [simulate: {at: {b: 50}}, simulate: {id: again, at: {b: -50}}, "
                      "prior, predict: {of: [rate, all, y]}]");
    CHECK(cell(simulated.steps[3].results, 1, "mean", "rate") == 0);
    CHECK(cell(simulated.steps[3].results, 1, "mean", "all") == 10);
    CHECK(cell(simulated.steps[3].results, 1, "mean") == 10);

    CHECK_THAT(refusal(model(" + lost") + "\nsteps: [nuts, effect: {treatment: t, outcome: y}]"),
               ContainsSubstring("does not tell what becomes"));
    CHECK_THAT(refusal(model() + "\nsteps: [nuts, effect: {treatment: up, outcome: y, values: [0, 11]}]"),
               ContainsSubstring("above its total"));
    CHECK_THAT(refusal(model() + "\nsteps: [nuts, predict: {at: {t: 1}}]"),
               ContainsSubstring("give `up: 0, down: 40`"));
    const auto warnings_for = [&](const std::string& name) {
        return warnings_of(
            at_values(model(), {2}, "predict: {of: " + name + ", at: {t: 1, up: 0, down: 40}}", 10));
    };
    CHECK(warnings_for("up").empty());
    CHECK_THAT(warnings_for("rate"), ContainsSubstring("as the new rows give them"));
    if (total == "all") {
        CHECK_THAT(cell(at_values(model(), {2}, "predict: {of: y, at: {t: 1, all: 40}}"), 0, "mean"),
                   WithinAbs(40 * logistic(-2), 2 * noise));
    }
}

TEST_CASE("a summary of an outcome follows the intervention") {
    CHECK(mean(effect("y: 'normal(b * t, 1)'", "s: sum(y * k) / sum(k)", "treatment: t, outcome: s")) ==
          Approx(2));
}

TEST_CASE("an effect that a mediator's tails leave no mean is refused") {
    const auto through = [](const std::string& family) {
        return at_values(model_of(trial, slope, "z: '" + family + "', y: 'normal(exp(z), 1)'"), {1},
                         "effect: {treatment: t, outcome: y}", 1000);
    };
    CHECK_THROWS_WITH(through("student_t(5, b * t, 0.7)"), ContainsSubstring("no mean that draws can find"));
    const Results light = through("normal(b * t, 1)");
    CHECK_THAT(mean(light), WithinAbs(std::exp(1.5) - std::exp(0.5), noise / 2));
    CHECK_THAT(warnings_of(light), !ContainsSubstring("heavy"));
}

TEST_CASE("an effect is among some rows, by subgroup, and counts the rows' weights") {
    const std::string line = "y: 'normal(b * t * z, 1)'";
    CHECK(mean(effect(line, "", "treatment: t, outcome: y, among: k == 1")) == Approx(2));
    const Results split = effect(line, "", "treatment: t, outcome: y, by: g");
    CHECK(split.table("effects").at("a", "mean").number() == Approx(-1));
    CHECK(split.table("effects").at("b", "mean").number() == Approx(3));
    CHECK(mean(effect("y: 'weighted(normal(b * t * z, 1), z + 1)'")) == Approx(2 * (2 * 3 + 1 * 2) / 6.0));
    CHECK_THAT(refused(line, "effect: {treatment: t, outcome: y, among: z}"),
               ContainsSubstring("true or false"));
}

TEST_CASE("natural effects hold the mediator as under the first value, on any scale") {
    const std::string options = "treatment: t, outcome: y, through: m";
    const Table parts =
        effect("m: 'normal(1 + b * t, 0.5)', y: 'normal(t * m + m^2, 1)'", "", options).table("mediation");
    CHECK(parts.at("direct", "mean").number() == Approx(1));
    CHECK(parts.at("indirect", "mean").number() == Approx(2 + 8));
    CHECK(parts.at("total", "mean").number() == Approx(11));
    const Table logs =
        effect("w: 'normal(b * t, 0.5)', y: 'normal(t + w, 1)'", "w: log(m + 2)", options).table("mediation");
    CHECK(logs.at("direct", "mean").number() == Approx(1));
    CHECK_THAT(refused("y: 'normal(b * t + m, 1)'", "effect: {" + options + "}"),
               ContainsSubstring("no mediator"));
}

TEST_CASE("an effect through a process has the spread of the difference") {
    // One row, at t = 0, with noise 1: given it, f(1) - f(0) has the mean (c - 1) y / 2.
    const double near = std::exp(-0.5);
    const Results results = at_values("data: {t: [0], y: [3]}\nmodel: {priors: {b: 'normal(0, 1)'}, "
                                      "likelihood: {y: 'gp(t, rbf(1, 1), noise=1)'}}",
                                      {0}, "effect: {treatment: t, outcome: y}");
    const double sd = std::sqrt(2 - 2 * near - (near - 1) * (near - 1) / 2);
    CHECK_THAT(mean(results), WithinAbs(1.5 * (near - 1), noise * sd));
    CHECK_THAT(results.value("sd").number(), WithinAbs(sd, noise * sd));
}

TEST_CASE("a censored row's counterfactual starts from beyond its limit") {
    const Results results = counterfactual("y: 'censored(normal(b * t, 1), right_censored=z == 2)'", "t: 1");
    CHECK(cell(results, 0, "mean") == Approx(3));
    CHECK_THAT(cell(results, 2, "mean"), WithinAbs(2 + std::sqrt(2 / std::numbers::pi), noise));
}

TEST_CASE("a counterfactual of many rows carries each row's mediators, wherever in the table they are") {
    constexpr std::size_t rows = 1500;
    const auto column = [](auto value) {
        return "[" +
               join(indices(rows), ", ",
                    [&](std::size_t row) { return number_text(value(static_cast<double>(row))); }) +
               "]";
    };
    const auto dose = [](double row) { return std::fmod(row, 7); };
    const std::string data = "{t: " + column(dose) +
                             ", m: " + column([](double row) { return std::sin(row); }) +
                             ", w: " + column([](double row) { return 2 + std::cos(row); }) +
                             ", y: " + column([](double row) { return row; }) +
                             ", far: " + column([](double row) { return rows - row; }) + "}";
    const bool mirrored = GENERATE(false, true);
    const Results results = at_values(
        model_of(data, slope,
                 std::string("m: 'student_t(3, b * t, 1)', w: 'lognormal(m / 10, 1)', y: 'normal(log(") +
                     (mirrored ? "w[far]" : "w") + "), 1)'"),
        {2}, "counterfactual: {do: {t: 3}, outcome: y}");
    for (const double row : {0, 523, 524, 1100, 1499}) {
        CHECK_THAT(cell(results, static_cast<std::size_t>(row), "mean"),
                   WithinAbs(row + (3 - dose(mirrored ? rows - 1 - row : row)) / 5, 1e-9));
    }
}

TEST_CASE("a treatment may enter a process of basis functions, whose basis stays as fitted") {
    const std::string model =
        model_of(trial, "f: 'hsgp(z, rbf(1, 2), basis=12, boundary=4)'", "y: 'normal(f, 0.3)'");
    const RunReport report =
        run(model + "\nsteps: [nuts, effect: {treatment: z, outcome: y, values: [0, 1]}, summary]");
    const Table& summary = report.step("summary").results.table("summary");
    CHECK_THAT(mean(report.step("effect").results),
               WithinAbs(summary.at("f[4]", "mean").number() - summary.at("f[2]", "mean").number(), 1e-3));
    CHECK_THAT(refusal(model + "\nsteps: [nuts, counterfactual: {do: {z: 1}, outcome: y}]"),
               ContainsSubstring("ties the rows"));
}
