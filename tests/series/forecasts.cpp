#include "densities.hpp"

#include <credence/series.hpp>

using namespace credence;
using namespace credence::testing;

namespace {

const std::string shops = "{g: [b, a, a, b, a], t: [2024-02-29, 2024-01-31, 2023-12-31, 2024-01-31, "
                          "2024-02-29], x: [1, 0, 2, 1, 3], size: [5, 1, 1, 5, 1], y: [4, 1, 3, 2, 8]}";
const std::string one_rate = "r: 'normal(0, 1)'";

std::string by_shop(const std::string& likelihood, const std::string& priors = one_rate,
                    const std::string& let = "") {
    return series_model("time: t, by: g", shops, priors, likelihood, let);
}

void check_moments(const Results& results, std::size_t row, double mean, double variance,
                   const std::string& table = "y") {
    CAPTURE(row);
    CHECK_THAT(cell(results, row, "mean", table), WithinAbs(mean, noise * std::sqrt(variance) + 1e-9));
    CHECK_THAT(std::pow(cell(results, row, "sd", table), 2),
               WithinAbs(variance, 2 * noise * variance + 1e-9));
}

} // namespace

TEST_CASE("a forecast continues each series from its last rows") {
    const Results results =
        at_values(by_shop("y: 'normal(size + r * lag(y), 1)'"), {0.5}, "forecast: {steps: 2}");
    CHECK(results.table("y").columns ==
          std::vector<std::string>{"step", "t", "g", "mean", "sd", "low", "high"});
    CHECK(results.table("y").at(3, "t").text() == "2024-04-30");
    CHECK(results.table("y").at(3, "g").text() == "b");
    CHECK(cell(results, 3, "step") == 2);
    check_moments(results, 0, 5, 1);
    check_moments(results, 1, 3.5, 1.25);
    check_moments(results, 3, 8.5, 1.25);
    CHECK(warnings_of(results).empty());
}

TEST_CASE("a forecast takes future predictors, and carries a recurrence on") {
    const std::string model =
        by_shop("y: 'normal(stock, 1)'", one_rate, "stock: 'x + r * lag(stock, start=0)'");
    const Results results = at_values(model, {0.5}, "forecast: {at: {g: a, x: [1, 0]}, of: [y, stock]}");
    check_moments(results, 1, 1.375, 1);
    check_moments(results, 1, 1.375, 0, "stock");
    CHECK_THAT(refusal(model + "\nsteps: [nuts, {forecast: {steps: 2}}]"), ContainsSubstring("lack 'x'"));
    CHECK_THAT(refusal(model + "\nsteps: [nuts, {forecast: {at: {g: a, x: 1, t: 2024-02-29}}}]"),
               ContainsSubstring("does not come after"));
}

TEST_CASE("a forecast draws latent values, errors and counts in turn") {
    const std::string data = "{N: 3, t: [1, 2, 3], y: [1, 2, 4]}";
    const auto ahead = [&](const std::string& priors, const std::string& likelihood, const std::string& let,
                           const std::vector<double>& values) {
        return at_values(series_model("time: t", data, priors, likelihood, let), values,
                         "forecast: {steps: 2}");
    };
    check_moments(ahead("'h[N]': 'normal(lag(h, start=0) / 2, 1)'", "y: 'normal(h, 1)'", "", {1, 2, 8}), 1, 2,
                  2.25);
    check_moments(ahead("'h[t]': 'normal(lag(h, start=0) / 2, 1)'", "y: 'normal(h[t], 1)'", "", {1, 2, 8}), 1,
                  2, 2.25);
    check_moments(ahead("'z[N]': 'normal(0, 1)'", "y: 'normal(h, 1)'", "h: 'z + lag(h, start=0)'", {1, 2, 8}),
                  1, 11, 3);
    check_moments(ahead("'h[N]': 'ar1(0.5, 1)'", "y: 'normal(h + 0 * position(), 1)'", "", {1, 2, 8}), 1, 2,
                  2.25);
    const Results moving = ahead(one_rate, "y: 'normal(m, 1)'", "m: 'r * lag(y - m, start=0)'", {0.5});
    check_moments(moving, 0, 1.625, 1);
    check_moments(moving, 1, 0, 1.25);
    check_moments(ahead(one_rate, "y: 'poisson(1 + r * lag(y))'", "", {0.5}), 1, 2.5, 3.25);
    check_moments(ahead("state: 'markov([1, 0], [[0.8, 0.2], [0, 1]])'", "y: 'normal([0, 1][state], 1)'", "",
                        {1, 1, 1}),
                  1, 0.36, 1 + 0.36 * 0.64);
    check_moments(ahead(one_rate, "ly: 'normal(r * log(lag(y)), 1)'", "ly: 'log(y)'", {0.5}), 1,
                  std::log(4) / 4, 1.25, "ly");
    check_moments(ahead(one_rate, "y: 'normal(m, 1)'", "m: 'integral(-r * m, start=1)'", {0.5}), 1,
                  std::exp(-2), 1);
}

TEST_CASE("a forecast starts from the estimate of a missing last outcome") {
    check_moments(at_values(model_of("{y: [1, NA, NA]}", one_rate, "y: 'normal(r * lag(y), 1)'"), {0.5, 2, 6},
                            "forecast: {steps: 1}"),
                  0, 3, 1);
}

TEST_CASE("two outcomes may lag each other") {
    const std::string model = model_of("{x: [1, 2], y: [3, 4]}", one_rate,
                                       "x: 'normal(lag(y), 1)', y: 'normal(r * lag(x) + x, 1)'");
    const Results results = at_values(model, {0.5}, "forecast: {steps: 2}");
    check_moments(results, 1, 5, 3, "x");
    check_moments(results, 1, 7, 5.25);
}

TEST_CASE("predict looks one step ahead, and knows where a series began") {
    const std::string model = by_shop("y: 'normal(r * lag(y), 1)'");
    const Results fitted = at_values(model, {0.5}, "predict");
    CHECK(fitted.table("y").rows.size() == 3);
    check_moments(fitted, 0, 1, 1);
    const Results later =
        at_values(model, {0.5}, "predict: {at: {g: a, t: [2024-03-31, 2024-04-30], y: [20, 0]}}");
    check_moments(later, 0, 4, 1);
    check_moments(later, 1, 10, 1);
    const std::string decay = series_model("time: t", "{t: [10, 12, 14], y: [1, 2, 4]}", one_rate,
                                           "y: 'normal(m, 1)'", "m: 'integral(-r * m, start=1)'");
    check_moments(at_values(decay, {0.5}, "predict: {at: {t: [13]}}"), 0, std::exp(-1.5), 1);
    CHECK_THAT(refusal(by_shop("y: 'normal(r * lag(x, start=0), 1)'") +
                       "\nsteps: [nuts, {predict: {at: {g: a, x: 1, t: [2024-01-31]}}}]"),
               ContainsSubstring("from its start"));
}

TEST_CASE("a replicate runs from the start of its series") {
    const auto model = compile(model_of("{y: [8, 0, NA, 0]}", one_rate, "y: 'normal(r * lag(y), 1)'"));
    const Responses paths = replicate(*model, std::vector<std::string>{"y"});
    const auto evaluator = paths.each[0]->evaluator(0, 4);
    Random random(1);
    double mean = 0;
    double square = 0;
    for (std::size_t draw = 0; draw < draw_count; ++draw) {
        const std::span<const double> path =
            evaluator->operands(std::vector{0.5, 100.0}, random, random)[0].values;
        mean += path[3] / draw_count;
        square += std::pow(path[3] - 1, 2) / draw_count;
    }
    CHECK_THAT(mean, WithinAbs(1, noise * 1.15));
    CHECK_THAT(square, WithinRel(1.3125, noise * std::sqrt(2)));
    const Results checks = at_values(model_of("{y: [8, 0, 0, 0]}", one_rate, "y: 'normal(r * lag(y), 1)'"),
                                     {0.5}, "ppc: {statistics: mean}");
    CHECK_THAT(cell(checks, 0, "replicated", "checks"), WithinAbs(7.0 / 3, noise));
}

TEST_CASE("simulate draws a series that the model recovers") {
    const std::string priors = GENERATE("r: 'normal(0, 1)', h: 'normal(0 * lag(h, start=0), 0.01)'",
                                        "r: 'normal(0, 1)', h: 'normal(0, 0.01)'");
    std::vector<double> outcomes(400, 1);
    const RunReport report =
        run(model_of("{y: " + list_of(outcomes) + "}", priors, "y: 'normal(h + r * lag(y), 1)'") +
            "\nsteps: [{simulate: {at: {r: 0.7}}}, {nuts: {chains: 2, draws: 300}}, summary]");
    const Results& summary = report.steps[2].results;
    CHECK_THAT(cell(summary, 0, "mean", "summary"), WithinAbs(0.7, 5 * cell(summary, 0, "sd", "summary")));
    CHECK(cell(summary, 0, "sd", "summary") < 0.06);
}

TEST_CASE("an effect follows a recurrence or a system, and refuses a lagged outcome") {
    const std::string step = "effect: {treatment: x, values: [0, 1], outcome: y}";
    const std::string data = "{t: [0, 1, 2], x: [0, 1, 0], y: [1, 2, 4]}";
    const auto effect = [&](const std::string& mean, const std::string& let) {
        return at_values(series_model("time: t", data, one_rate, "y: 'normal(" + mean + ", 1)'", let), {0.5},
                         step, 100)
            .value("mean")
            .number();
    };
    CHECK_THAT(effect("m", "m: 'x + r * lag(m, start=0)'"), WithinAbs((1 + 1.5 + 1.75) / 3, 1e-9));
    CHECK_THAT(effect("r * lag(x)", ""), WithinAbs(0.5, 1e-9));
    CHECK_THAT(effect("0 * a + b", "a: 'integral(x, start=0)', b: 'integral(r * a, start=0)'"),
               WithinAbs((0.25 + 1) / 3, 1e-9));
    CHECK_THAT(refusal(model_of(data, one_rate, "y: 'normal(x + r * lag(y), 1)'") + "\nsteps: [nuts, {" +
                       step + "}]"),
               ContainsSubstring("row to row"));
}

TEST_CASE("kfold can leave out the future, as loo advises") {
    const RunReport report = run(model_of("{y: [1, 2, 1, 3, 2, 4]}", one_rate, "y: 'normal(r * lag(y), 1)'") +
                                 "\nsteps: [nuts, loo, {kfold: {ahead: 1, folds: 2}}]");
    CHECK_THAT(all_warnings(report.steps[1].results), ContainsSubstring("leaving out the future"));
    const Results& results = report.steps[2].results;
    REQUIRE(results.table("pointwise").rows.size() == 2);
    // Given the rows before the fifth, r is normal(1, sqrt(1 / 7)).
    const double variance = 1 + 9.0 / 7;
    CHECK_THAT(cell(results, 0, "elpd", "pointwise"),
               WithinAbs(-(1 / variance + std::log(2 * std::numbers::pi * variance)) / 2, 2 * noise));
}

TEST_CASE("kfold forecasts a whole fold from its start") {
    const RunReport report =
        run(model_of("{y: [0, 1, 2, 1, 3, 2, 4]}", "r: 'normal(1, 1e-6)'", "y: 'normal(r * lag(y), 1)'") +
            "\nsteps: [nuts, {kfold: {ahead: 2, folds: 2}}]");
    // Two steps on from 3, y is normal(3, sqrt(2)).
    CHECK_THAT(cell(report.steps[1].results, 3, "elpd", "pointwise"),
               WithinAbs(-(0.5 + std::log(4 * std::numbers::pi)) / 2, 2 * noise));
}

TEST_CASE("a forecast takes a planned value of another outcome") {
    const std::string model = series_model("time: t", "{t: [1, 2, 3], x: [1, 2, 3], y: [1, 2, 3]}", one_rate,
                                           "x: 'normal(lag(x), 1)', y: 'normal(r * x, 1)'");
    check_moments(at_values(model, {2}, "forecast: {of: y, at: {t: [4, 5], x: 100}}"), 1, 200, 1);
    const Results tested = at_values(model, {2}, "forecast: {at: {t: [4, 5], x: 100, y: 7}}");
    check_moments(tested, 1, 6, 9);
    CHECK_THAT(tested.notes.at(0), ContainsSubstring("'x' are not used"));
}

TEST_CASE("a standardized outcome is forecast on its fitted scale") {
    const std::string model = series_model("time: t", "{t: [1, 2, 3], y: [10, 20, 30]}", one_rate,
                                           "z: 'normal(r * lag(z), 1)'", "z: standardize(y)");
    check_moments(at_values(model, {0.5}, "forecast: {steps: 2}"), 1, 0.25, 1.25, "z");
}

TEST_CASE("a prediction at another dose starts its series anew") {
    const std::string model =
        series_model("time: t, from: 0", "{t: [1, 2], dose: [4, 4], y: [4, 3]}", one_rate,
                     "y: 'normal(x, 1)'", "x: 'integral(-r * x, start=dose)'");
    check_moments(at_values(model, {0.1}, "predict: {at: {t: [30], dose: 100}}"), 0, 100 * std::exp(-3), 1);
}

TEST_CASE("times that would be misread are refused") {
    const std::string lagged = "y: 'normal(r * lag(y), 1)'";
    const auto [model, step, words] = GENERATE_COPY(table<std::string, std::string, std::string>(
        {{series_model("time: t", "{t: [2023-01, 2023-02, 2023-07], y: [1, 2, 3]}", one_rate, lagged),
          "prior", "jumps from 2023-02 to 2023-07"},
         {series_model("time: t", "{t: [2023Q3, 2023Q4, 2024Q1], y: [1, 2, 3]}", one_rate, lagged),
          "forecast: {at: {t: [2019Q1]}}", "does not come after"},
         {model_of("{t: [Jan, Feb, Mar], y: [1, 2, 3]}", "'u[t]': 'random_walk(1, normal(0, 1))'",
                   "y: 'normal(u[t], 1)'"),
          "prior", "order in time is unknown"},
         {series_model("time: t", "{t: [3, 1, 2], y: [1, 2, 3]}", "'u[3]': 'random_walk(1, normal(0, 1))'",
                       "y: 'normal(u, 1)'"),
          "prior", "not one series in that order"},
         {series_model("time: t", "{t: [1, 2, 3], y: [1, 2, 3]}", "'u[3]': 'random_walk(1, normal(0, 1))'",
                       "y: 'normal(u, 1)'"),
          "forecast: {steps: 3}", "no values for the future rows"},
         {series_model("time: t", "{t: [1, 2, 3], y: [1, 2, 3]}",
                       "s: 'markov([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]])'", "y: 'normal(s, 1)'"),
          "forecast: {at: {t: [1000]}}", "evenly spaced"},
         {model_of("{t: [1, 2, 3], y: [1, 2, 3]}", "'u[t]': 'seasonal(12, 1, normal(0, 1))'",
                   "y: 'normal(u[t], 1)'"),
          "predict: {at: {t: [9]}}", "too few times"}}));
    CHECK_THAT(refusal(model + "\nsteps: [nuts, {" + step + (step == "prior" ? ": {}" : "") + "}]"),
               ContainsSubstring(words));
}
