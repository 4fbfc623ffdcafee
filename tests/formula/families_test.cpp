#include "formula/rows.hpp"

#include <credence/plugin.hpp>
#include <credence/regression.hpp>

using namespace credence;
using namespace credence::testing;
using namespace credence::testing::formulas;

namespace {

/// The call, with each name in angle brackets replaced by its value in the results.
std::string at_point(const Point& point, std::string call) {
    for (std::size_t open = 0; (open = call.find("<<")) != std::string::npos;) {
        const std::size_t close = call.find(">>", open);
        call.replace(open, close + 2 - open, point.text(call.substr(open + 2, close - open - 2)));
    }
    return call;
}

} // namespace

TEST_CASE("each family is its distribution, on the scale of the names in the results") {
    const std::string eta = "(<<Intercept>> + <<x>> * x)";
    const auto [left, family, outcome, call] =
        GENERATE_COPY(table<std::string, std::string, std::string, std::string>(
            {{"y", "gaussian", "y", "normal(" + eta + ", <<sigma>>)"},
             {"y", "gaussian(link=log)", "y", "normal(exp" + eta + ", <<sigma>>)"},
             {"y", "lognormal", "y", "lognormal(" + eta + ", <<sigma>>)"},
             {"y", "gamma", "y", "gamma(<<shape>>, <<shape>> / exp" + eta + ")"},
             {"y", "exponential", "y", "exponential(1 / exp" + eta + ")"},
             {"I(y / 7)", "beta", "y / 7",
              "beta(<<precision>> * inv_logit" + eta + ", <<precision>> * inv_logit(-" + eta + "))"},
             {"k | trials(6)", "beta_binomial", "k",
              "beta_binomial(6, <<precision>> * inv_logit" + eta + ", <<precision>> * inv_logit(-" + eta +
                  "))"},
             {"on", "bernoulli\n  link: cloglog", "on", "bernoulli(1 - exp(-exp" + eta + "))"},
             {"size[\"l\"]", "bernoulli(\"probit\")", "size == \"l\"", "bernoulli(normal_cdf" + eta + ")"},
             {"k", "zero_inflated_negbinomial", "k",
              "zero_inflated(<<zero>>, negative_binomial(exp" + eta + ", <<shape>>))"},
             {"k", "hurdle_poisson", "k", "hurdle(<<zero>>, poisson(exp" + eta + "))"},
             {"dose", "cumulative", "dose == 10", "bernoulli(inv_logit(<<x>> * x - <<cutpoints[1]>>))"},
             {"size", "categorical", "size == \"s\"", "bernoulli(inv_logit(<<s_Intercept>> + <<s_x>> * x))"},
             {"y", "skew_normal", "y", "skew_normal(" + eta + ", <<scale>>, <<slant>>)"},
             {"y", "normal(linear * exp(-rate * k), noise)", "y",
              "normal(" + eta + " * exp(-<<rate>> * k), <<noise>>)"},
             {"y | se(x)", "normal", "y", "normal(" + eta + ", x)"},
             {"y | se(x, sigma=TRUE)", "normal", "y", "normal(" + eta + ", sqrt(x^2 + <<sigma>>^2))"},
             {"y | censored(left=on) + weights(k)", "normal", "y",
              "weighted(censored(normal(" + eta + ", <<sigma>>), left_censored=on), k)"},
             {"y | censored(until=y + k)", "normal", "y",
              "censored(normal(" + eta + ", <<sigma>>), until=y + k)"},
             {"y | cens(on) + trunc(ub=9)", "normal", "y",
              "censored(truncated(normal(" + eta + ", <<sigma>>), upper=9), right_censored=on)"},
             {"Surv(y / 2, y, on + 1)", "weibull", "y",
              "censored(truncated(weibull(<<shape>>, exp" + eta +
                  "), lower=y / 2), right_censored=1 - on)"}}));
    CAPTURE(left, family);
    const Point point(pipeline(left + " ~ x", "  family: " + family));
    CHECK_THAT(point.log_likelihood, WithinRel(by_hand(outcome, at_point(point, call)), 1e-9));
}

TEST_CASE("Cox's baseline is the log hazard where the predictors are 0") {
    const Point point(pipeline("y | censored(on) ~ x", "  family: cox"));
    const std::string call =
        "censored(spline_hazard(<<x>> * x, [<<baseline[1]>>, <<baseline[2]>>, <<baseline[3]>>, "
        "<<baseline[4]>>, <<baseline[5]>>], [0, 3.1, 6]), right_censored=on)";
    CHECK_THAT(point.log_likelihood, WithinRel(by_hand("y", at_point(point, call)), 1e-9));
    // Equal weights give a constant hazard.
    CHECK_THAT(by_hand("y", "spline_hazard(z, [1, 1, 1, 1, 1], [0, 2, 5])"),
               WithinRel(by_hand("y", "exponential(exp(z + 1))"), 1e-12));
}

TEST_CASE("a parameter of the family may have a predictor, and a predictor an equation") {
    const Point point(rows + "model:\n  formula: [y ~ k + size, sigma ~ z + (1 | colour), k ~ x, size ~ 1]\n "
                             " family: {k: poisson, size: bernoulli}");
    const std::string spread =
        "exp(<<sigma_Intercept>> + <<sigma_z>> * z + <<sigma_Intercept|colour[red]>> * (colour == 'red') + "
        "<<sigma_Intercept|colour[green]>> * (colour == 'green') + <<sigma_Intercept|colour[blue]>> * "
        "(colour == 'blue'))";
    CHECK_THAT(
        point.log_likelihood,
        WithinRel(
            by_hand("y", at_point(point, "normal(<<Intercept>> + <<k>> * k + <<size[s]>> * (size == 's'), " +
                                             spread + ")")) +
                by_hand("k", at_point(point, "poisson(exp(<<k_Intercept>> + <<k_x>> * x))")) +
                by_hand("size == 's'", at_point(point, "bernoulli(inv_logit(<<size_Intercept>>))")),
            1e-9));
}

TEST_CASE("gaps in a predictor that has a formula are estimated") {
    const RunReport report = run("data: {x: [1, 2, null, 4, 5, 6], y: [2.01, 3.99, 6, 8.01, 9.99, "
                                 "12]}\nmodel: {formula: [y ~ x, x ~ 1]}\nsteps: [nuts, summary]");
    const Table& summary = report.step("summary").results.table("summary");
    CHECK_THAT(summary.at("x", "median").number(), WithinAbs(2, 0.01));
    CHECK_THAT(summary.at("x_missing[3]", "median").number(), WithinAbs(3, 0.01));
}

TEST_CASE("any plugin may name a family, or a prefix") {
    const Settings settings{.plugins = [](Plugin& plugin) {
        plugin.add(RegressionDeclaration{.name = "median",
                                         .call = "laplace({linked}, {width})",
                                         .parameters = {{"width", "half_normal({spread})"}}});
        plugin.add(RegressionDeclaration{.name = "positive_", .call = "truncated({inner}, lower=0)"});
    }};
    CHECK_THAT(Pipeline::from_text(pipeline("y ~ x", "  family: positive_median"), settings).describe(),
               ContainsSubstring("_width: half_normal(1.7)") &&
                   ContainsSubstring("y: truncated(laplace(linear, _width), lower=0)"));
}

TEST_CASE("default priors follow the units of the data") {
    const auto [family, name, power] = GENERATE(
        table<std::string, std::string, double>({{"gamma", "x", 0},
                                                 {"lognormal", "x", 0},
                                                 {"weibull", "shape", 0},
                                                 {"cox", "x", 0},
                                                 {"logistic", "x", 1},
                                                 {"skew_normal(linear, scale, slant)", "scale", 1},
                                                 {"normal(linear * k / (half + k), sigma)", "half", 0}}));
    CAPTURE(family);
    const auto estimate = [&, &family = family, &name = name](const std::string& unit) {
        const std::string text =
            pipeline("I(y * " + unit + ") ~ x", "  family: " + family + "\nsteps: [map]");
        return run(text).steps[0].results.table("estimate").at(name, "value").number();
    };
    CHECK_THAT(estimate("1e7"), WithinRel(estimate("1e-7") * std::pow(1e14, power), 0.03));
}

TEST_CASE("survival curves are the family's tails, and are set against Kaplan and Meier's") {
    const std::string model = "data: {t: [1, 2, 3, 4], lost: [0, 1, 0, 0]}\nmodel: {formula: t | "
                              "censored(lost) ~ 1, family: exponential}";
    const Results curves = at_values(model, {std::log(2)}, "predict: {times: [1, 5]}", 50);
    CHECK_THAT(cell(curves, 1, "mean", "t_survival"), WithinRel(std::exp(-2.5), 1e-12));
    const Results check = at_values(model, {std::log(2)}, "ppc");
    CHECK(cell(check, 30, "time", "t_survival") == 3);
    CHECK_THAT(cell(check, 30, "observed", "t_survival"), WithinRel(0.75 * 0.5, 1e-12));
    // 400 replicates of 4 rows.
    CHECK_THAT(cell(check, 30, "mean", "t_survival"), WithinAbs(std::exp(-1.5), 5 * 0.5 / 40));
}

TEST_CASE("the habits of other tools get a pointer") {
    const auto [model, words] = GENERATE(table<std::string, std::string>(
        {{"formula: 'y ~ te(x, z)'", "write s(x, z)"},
         {"formula: 'y ~ s(x, bs=\"cc\")'", "thin plate"},
         {"formula: 'y ~ s(x):size'", "by=g"},
         {"formula: 'y ~ C(colour, Sum)'", "one baseline"},
         {"formula: 'y ~ (1 | p | colour)'", "can't be correlated"},
         {"formula: 'censored(y, on) ~ x'", "after the outcome and a bar"},
         {"formula: 'Surv(y, k) ~ x'", "0 and 1, or 1 and 2"},
         {"formula: 'y | cens(k) ~ x'", "until=end"},
         {"formula: [k ~ x, zi ~ x], family: zero_inflated_poisson", "the family's are zero"},
         {"formula: [k ~ x, y ~ x], family: poisson", "family: {k: poisson}"},
         {"formula: k ~ x, family: ordinal, link: cloglog", "logit or probit"},
         {"formula: colour ~ x, family: ordinal", "order of the labels"},
         {"formula: y ~ mo(colour)", "`levels`"},
         {"formula: y ~ x, family: gama", "did you mean 'gamma'"},
         {"formula: y ~ x, family: 'normal(mu, 1)'", "needs `linear`"},
         {"formula: y ~ x, priors: {b: 'normal(0, 1)'}", "`coefficients`"}}));
    CAPTURE(model);
    CHECK_THAT(refusal(rows + "model: {" + model + "}"), ContainsSubstring(words));
}

TEST_CASE("the replicates of a survival curve are as many as the weights say") {
    // With a known rate, the share of 400 that outlives the time 1 is binomial.
    const Table curve =
        run("data: {t: [0.5, 3], gone: [0, 1], n: [300, 100]}\nmodel: {priors: {rate: 'normal(1, 1e-6)'}, "
            "likelihood: {t: 'weighted(censored(exponential(rate), right_censored=gone), n)'}}\nsteps: "
            "[nuts, ppc]")
            .steps[1]
            .results.table("t_survival");
    REQUIRE(curve.at(10, "time").number() == 1);
    const double sd = std::sqrt(std::exp(-1) * (1 - std::exp(-1)) / 400);
    // The ends of 400 replicates have an error of about 0.1 sd each.
    CHECK_THAT(curve.at(10, "high").number() - curve.at(10, "low").number(),
               WithinAbs(2 * 1.645 * sd, 0.75 * sd));
}
