#include "support/catch.hpp"
#include "support/known_values.hpp"

#include <credence/detail/lists.hpp>

#include <numbers>

using namespace credence;
using namespace credence::testing;

namespace {

const std::string cases =
    "{x: [0, 1, 2, 5, 2], f: [a, a, a, b, b], g: [p, q, r, p, q], h: [q, r, p, r, p], n: [1, 2, 3, 4, 10], "
    "y: [0, 1, 1, 0, 1], k: [1, 2, 3, 1, 2]}";

double logistic(double value) {
    return 1 / (1 + std::exp(-value));
}

/// The mean of a function of a normal, by the midpoint rule.
double over_normal(double centre, double sd, const std::function<double(double)>& function) {
    double sum = 0;
    for (int node = -12'000; node < 12'000; ++node) {
        const double z = (node + 0.5) / 1000;
        sum += function(centre + sd * z) * std::exp(-z * z / 2) / 1000;
    }
    return sum / std::sqrt(2 * std::numbers::pi);
}

/// At b = 2.
Results plain(const std::string& line, const std::string& step) {
    return at_values(model_of(cases, "b: 'normal(0, 1)'", line), {2}, step, 20);
}

/// With that sd, and with the effects 1, 2 and 3.
Results grouped(const std::string& prior, const std::string& line, const std::string& step, double sd = 2) {
    return at_values(model_of(cases, "s: 'half_normal(1)', 'u[g]': '" + prior + "'", line), {sd, 1, 2, 3},
                     step, 200);
}

double mean_in(const Results& results, std::size_t row = 0, const std::string& table = "means") {
    return cell(results, row, "mean", table);
}

const std::string linear = "y: 'normal(b * x * (f == \"b\") + x^2, 1)'";

} // namespace

TEST_CASE("means average the rows as they are set, split and weighted") {
    CHECK(mean_in(plain(linear, "means")) == Approx((14 + 34) / 5.0));
    const Results set = plain(linear, "means: {set: f, contrasts: pairwise}");
    CHECK(mean_in(set, 0) == Approx(6.8));
    CHECK(mean_in(set, 0, "contrasts") == Approx(4));
    CHECK(set.table("contrasts").at(0, "second").text() == "b");
    CHECK(mean_in(plain(linear, "means: {by: f}"), 1) == Approx((14 + 29) / 2.0));
    CHECK(mean_in(plain(linear, "means: {by: n > 3, set: {x: [3]}}"), 1) == Approx(15));
    CHECK(mean_in(plain(linear, "means: {weights: n}")) == Approx((2 + 12 + 4 * 35 + 80) / 20.0));
    CHECK(mean_in(plain(linear, "means: {weights: equal}")) == Approx(2 + 4));
    CHECK(mean_in(plain(linear, "means: {at: {x: [1, 3], f: b, w: [3, 1]}, weights: w}")) ==
          Approx((3 * 3 + 15) / 4.0));
    CHECK(mean_in(plain(linear, "means: {slope: x, by: f}"), 1) == Approx(2 + 7));
    CHECK(mean_in(plain("y: 'weighted(normal(b * x, 1), n)'", "means")) == Approx(2 * 48 / 20.0));
    CHECK(mean_in(plain("y: 'binomial(n, inv_logit(b))'", "means")) == Approx(4 * logistic(2)));
    CHECK(mean_in(plain("y: 'binomial(n, inv_logit(b))'", "means: {weights: equal}")) == Approx(logistic(2)));
    CHECK(mean_in(plain("k: 'lognormal(x / b, 1)'", "means: {set: {x: [1]}}")) == Approx(std::exp(1)));
    CHECK(mean_in(plain("y: 'bernoulli(normal_cdf(b * x))'", "means: {scale: link}")) == Approx(4));
}

TEST_CASE("an outcome of labels has a probability for each") {
    const Results results =
        plain("k: 'ordered_logistic(b * x, [1, 3])'", "means: {set: {x: [0, 1]}, contrasts: baseline}");
    CHECK(results.table("means").at(4, "label").number() == 2);
    CHECK(mean_in(results, 4) == Approx(logistic(1) - logistic(-1)));
    CHECK(mean_in(results, 0, "contrasts") == Approx(logistic(-1) - logistic(1)));
}

TEST_CASE("a normal population is integrated out, however it is written") {
    const double sd = GENERATE(0.1, 2.0, 15.0);
    const auto [prior, effect] = GENERATE(table<std::string, std::string>(
        {{"normal(0, s)", "u[g]"}, {"noncentered(normal(0, s))", "u[g]"}, {"normal(0, 1)", "s * u[g]"}}));
    const Results results =
        grouped(prior, "y: 'bernoulli(inv_logit(x + " + effect + "))'", "means: {set: {x: [1]}}", sd);
    CHECK_THAT(mean_in(results), WithinAbs(over_normal(1, sd, logistic), 2e-5));
    CHECK(cell(results, 0, "sd", "means") == 0);
    CHECK_THAT(results.value("about").text(), ContainsSubstring("population"));
}

TEST_CASE("groups are their own where the question names them") {
    const std::string line = "y: 'poisson(exp(u[g]))'";
    CHECK_THAT(mean_in(grouped("normal(1, s)", line, "means")), WithinRel(std::exp(3), 1e-4));
    CHECK(mean_in(grouped("normal(1, s)", line, "means: {groups: typical}")) == Approx(std::exp(1)));
    CHECK(mean_in(grouped("normal(1, s)", line, "means: {groups: fitted, scale: link}")) == Approx(1.8));
    for (const std::string options : {"by: g", "set: g"}) {
        CHECK(mean_in(grouped("normal(1, s)", line, "means: {" + options + "}"), 2) == Approx(std::exp(3)));
    }
    CHECK(mean_in(grouped("normal(1, s)", line, "means: {at: {g: q}}")) == Approx(std::exp(2)));
    CHECK(mean_in(grouped("normal([1, 2, 6], s)", "y: 'normal(u[g], 1)'", "means")) == Approx(12 / 5.0));
}

TEST_CASE("other populations are drawn, and that error stays out of the sd") {
    const auto agrees = [](const Results& results, double exact) {
        CHECK_THAT(mean_in(results), WithinAbs(exact, 5 * results.value("integration_sd").number()));
        CHECK(cell(results, 0, "sd", "means") == 0);
    };
    agrees(grouped("gamma(3, s)", "y: 'poisson(u[g])'", "means"), 1.5);
    // A row reads two groups, which one variate for all would cancel.
    agrees(grouped("normal(0, s)", "y: 'bernoulli(inv_logit(1 + u[g] - u[h]))'", "means"),
           over_normal(1, std::sqrt(8), logistic));
    agrees(grouped("normal(0, s)", "y: 'normal(exp(u)[g] / exp(u)[h], 1)'", "means", 0.5), std::exp(0.25));
}

TEST_CASE("correlated slopes and a second grouping add their variances") {
    const std::string model = model_of(cases,
                                       "s: 'half_normal(1)', 'u[g, 2]': 'mv_normal([0, 0], s * [[1, 0.5], "
                                       "[0.5, 2]])', 'v[f]': 'normal(0, s)'",
                                       "y: 'bernoulli(inv_logit(1 + u[g, 1] + u[g, 2] * x + v[f]))'");
    const Results results = at_values(model, std::vector(9, 1.0), "means: {set: {x: [3]}}", 5);
    CHECK_THAT(mean_in(results), WithinAbs(over_normal(1, std::sqrt(1 + 3 + 18 + 1), logistic), 2e-5));
}

TEST_CASE("what has no answer is refused") {
    const auto refused = [](const std::string& line, const std::string& step) {
        return refusal(model_of(cases, "b: 'normal(0, 1)'", line) + "\nsteps: [nuts, " + step + "]");
    };
    CHECK_THAT(refused(linear, "means: {set: n}"), ContainsSubstring("not a column that 'y' depends on"));
    CHECK_THAT(refused(linear, "means: {set: {f: [c]}}"), ContainsSubstring("not a label"));
    CHECK_THAT(refused(linear, "means: {slope: f}"), ContainsSubstring("no slope"));
    CHECK_THAT(refused(linear, "means: {weights: x - 1}"), ContainsSubstring("from 0"));
    CHECK_THAT(refused(linear, "means: {contrasts: pairwise}"), ContainsSubstring("two combinations"));
    CHECK_THAT(refused(linear, "means: {at: {x: 1}}"), ContainsSubstring("lack 'f'"));
    CHECK_THAT(refused("y: 'normal(b * lag(y), 1)'", "means"), ContainsSubstring("follow from earlier"));
    CHECK_THAT(refused("y: 'poisson(n * exp(b * x))'", "means: {scale: link}"),
               ContainsSubstring("can't be told"));
    CHECK_THAT(
        refused(linear, "means: {set: {x: [" +
                            join(indices(200), ", ", [](std::size_t one) { return std::to_string(one); }) +
                            "]}, contrasts: pairwise}"),
        ContainsSubstring("limit of 10000"));
    CHECK_THROWS_WITH(plain("y: 'normal(b * (x > 2), 1)'", "means: {slope: x}"), ContainsSubstring("jumps"));
}

TEST_CASE("a summary of the rows is not averaged, and a link that is written out is not guessed") {
    CHECK_THAT(refusal("data: " + cases +
                       "\nmodel: {priors: {b: 'normal(0, 1)'}, let: {mu: b * x, gap: mu - mean(mu)}, "
                       "likelihood: {y: 'normal(mu, 1)'}}\nsteps: [nuts, means: {of: gap}]"),
               ContainsSubstring("summary of the rows"));
    CHECK_THROWS_WITH(plain("y: 'bernoulli(1 - exp(-exp(b * x)))'", "means: {scale: link}"),
                      ContainsSubstring("can't be told"));
}

TEST_CASE("a slope's step suits a wide column with zeros, and a column outside a process") {
    const Results wide = at_values(
        model_of("{x: [0, 100, 1e7], y: [0, 1, 2]}", "b: 'normal(0, 1)'", "y: 'normal(b * log1p(x), 1)'"),
        {2}, "means: {slope: x}", 20);
    CHECK(mean_in(wide) == Approx(2 * (1 + 1 / 101.0 + 1e-7) / 3));
    const Results beside =
        at_values(model_of("{t: [1, 2, 3], x: [0, 1, 1000], y: [0, 1, 2]}",
                           "b: 'normal(0, 1)', f: 'gp(t, rbf(1, 1))'", "y: 'normal(f + b * tanh(x), 1)'"),
                  {2, 0.1, 0.2, 0.3}, "means: {slope: x, set: {x: [0]}}", 20);
    CHECK(mean_in(beside) == Approx(2).epsilon(1e-6));
}

TEST_CASE("an effect between two groups is theirs, whatever is done with other groups") {
    const Results results = grouped("normal(0, s)", "y: 'normal(u[g], 1)'",
                                    "effect: {treatment: g, outcome: y, values: [p, r], groups: population}");
    CHECK(results.value("mean").number() == Approx(2));
}

TEST_CASE("a grid mixes the other factors, and rows may lack a grouping") {
    const Results results = plain(linear, "predict: {grid: {x: [1, 3]}}");
    CHECK(cell(results, 1, "x") == 3);
    CHECK(cell(results, 1, "mean") == Approx(12));
    CHECK(cell(results, 1, "aleatoric") == Approx(1 + 9));
    CHECK(cell(grouped("normal(7, s)", "y: 'normal(x + u[g], 1)'", "predict: {at: {x: 1}, groups: typical}"),
               0, "mean") == Approx(8));
    // 200 draws of 8 repeats.
    CHECK_THAT(cell(grouped("normal(7, s)", "y: 'normal(x + u[g], 1)'", "predict: {grid: {x: [1]}}"), 0,
                    "aleatoric"),
               WithinAbs(5, 5 * 4 * std::sqrt(2 / 1400.0)));
}

TEST_CASE("later steps read the draws of means and of predictions") {
    const RunReport report =
        run("prob: 0.5\n" + model_of(cases, "b: 'normal(0, 1)'", "y: 'normal(b * x, 1)'") + R"(
steps:
  - conjugate
  - means: {set: {x: [1, 3]}, contrasts: pairwise}
  - summary: {from: means, of: {ratio: 'means[3] / means[1]', gap: contrasts}}
  - predict: {at: {x: [100, 100]}, keep_draws: true}
  - summary: {id: drawn, from: predict, of: {gap: 'y[1] - y[2]'}}
  - summary: {id: fit, prob: 0.9}
)");
    const Table& summary = report.step("summary").results.table("summary");
    CHECK(summary.at("ratio", "mean").number() == Approx(3));
    CHECK(summary.at("gap[3 - 1]", "eti_low").number() ==
          Approx(cell(report.step("means").results, 0, "low", "contrasts")));
    CHECK_THAT(report.step("drawn").results.table("summary").at("gap", "sd").number(),
               WithinAbs(std::sqrt(2), noise));
    CHECK(report.step("fit").results.table("summary").at("b", "eti_low").number() <
          cell(report.step("means").results, 0, "low", "means"));
}

TEST_CASE("LOO-PIT finds predictions that are too narrow") {
    Random random(1);
    const std::string data =
        "{y: [" + join(indices(1000), ", ", [&](std::size_t) { return number_text(2 * random.normal()); }) +
        "]}";
    for (const auto& [sd, share] : {std::pair("2", 0.5), std::pair("1", 0.264)}) {
        const RunReport report =
            run(model_of(data, "b: 'normal(0, 1)'", std::string("y: 'normal(b, ") + sd + ")'") +
                "\nsteps: [conjugate, ppc]");
        CHECK_THAT(cell(report.step("ppc").results, 0, "within_50", "loo_pit"),
                   WithinAbs(share, 5 * 0.5 / std::sqrt(1000)));
    }
}
