// A likelihood bound to its data must equal the same likelihood evaluated as written.

#include "support/catch.hpp"
#include "support/pipelines.hpp"

#include <algorithm>

namespace credence::testing {
namespace {

/// Rows with few distinct predictors, so that cells hold several.
std::string random_data(std::size_t rows, Random& random) {
    std::string text = "data:\n";
    const auto column = [&](const char* name, const std::function<double(std::size_t)>& draw) {
        text += std::string("  ") + name + ": [";
        for (std::size_t row = 0; row < rows; ++row) {
            text += (row == 0 ? "" : ", ") + number_text(draw(row));
        }
        text += "]\n";
    };
    column("x", [&](std::size_t) { return random.binomial(3, 0.5) - 1; });
    column("z", [&](std::size_t) { return random.normal(); });
    column("g", [](std::size_t row) { return static_cast<double>(row % 3); });
    column("se", [&](std::size_t) { return 1 + random.binomial(2, 0.5); });
    column("n", [&](std::size_t) { return 9 + random.binomial(2, 0.5); });
    column("real", [&](std::size_t) { return 2 * random.normal(); });
    column("huge", [&](std::size_t) { return 1e9 + random.normal(); });
    column("time", [&](std::size_t) { return random.gamma(2); });
    column("flag", [&](std::size_t) { return random.binomial(1, 0.3); });
    column("count", [&](std::size_t) { return random.binomial(9, 0.3); });
    column("wild", [&](std::size_t row) { return random.poisson(row % 7 == 1 ? 1e6 : 2); });
    return text;
}

struct Evaluation {
    double likelihood;
    std::vector<double> gradient;
};

Evaluation evaluate(const std::string& pipeline, bool rewrites, const std::vector<double>& values) {
    Settings settings;
    settings.rewrites = rewrites;
    const auto model = compile(pipeline, settings);
    Evaluation result{0, std::vector<double>(values.size())};
    result.likelihood = model->evaluator()->evaluate_values(values, result.gradient).likelihood;
    return result;
}

void compare(const std::string& data, const std::string& likelihood, const std::vector<double>& values,
             double tolerance) {
    CAPTURE(likelihood, values);
    const std::string pipeline = data +
                                 "model:\n  priors:\n    a: flat()\n    b[3]: flat()\n    s: flat()\n"
                                 "    u[g]: flat()\n  likelihood:\n    " +
                                 likelihood + "\n";
    const Evaluation bound = evaluate(pipeline, true, values);
    const Evaluation written = evaluate(pipeline, false, values);
    if (written.likelihood == -infinity) {
        CHECK(bound.likelihood == -infinity);
        return;
    }
    CHECK_THAT(bound.likelihood, WithinRel(written.likelihood, tolerance));
    double largest = 1;
    for (const double slope : written.gradient) {
        largest = std::max(largest, std::abs(slope));
    }
    for (std::size_t index = 0; index < values.size(); ++index) {
        CHECK_THAT(bound.gradient[index], WithinAbs(written.gradient[index], tolerance * largest));
    }
}

TEST_CASE("bound likelihoods equal those as written") {
    const std::size_t rows = GENERATE(3, 300);
    Random random(rows);
    const std::string data = random_data(rows, random);
    for (const char* likelihood : {"real: normal(a, s)",
                                   "real: normal(z, s)",
                                   "real: normal(a + b[1] * x + b[2] * z + u[g], s)",
                                   "real: normal(a + b[1] * z + b[2] * 2 * z + b[3] * 0 * x + z, se)",
                                   "real: normal(a + b[1] * z, s * se)",
                                   "real: normal(a + b[1] * x, u[g])",
                                   "real: normal(exp(a * x), s + se)",
                                   "real: normal(u[g] * exp(a * x), s)",
                                   "time: lognormal(a + b[1] * z, s)",
                                   "real: student_t(s, a + b[1] * x, u[g])",
                                   "real: cauchy(a, s)",
                                   "time: gamma(s, exp(a * x))",
                                   "time: exponential(u[g])",
                                   "time: exponential(s)",
                                   "time: weibull(s, u[g])",
                                   "time: uniform(-s, 50 + a)",
                                   "flag: bernoulli(inv_logit(a + b[1] * x))",
                                   "flag: bernoulli(s)",
                                   "flag: bernoulli(inv_logit(a - b[1] * z))",
                                   "flag: bernoulli(inv_logit(a - b[1] * max(z, -1.7)))",
                                   "flag: bernoulli(inv_logit(z * log(s)))",
                                   "count: binomial(n, inv_logit(a * x + u[g]))",
                                   "count: binomial(n, s)",
                                   "se: categorical(softmax(b))",
                                   "se: categorical(softmax(columns(a * x, u[g], s)))",
                                   "se: categorical(columns(u[g] / 3, s / 3, 1 - (u[g] + s) / 3))",
                                   "count: beta_binomial(n, s, u[g])",
                                   "count: poisson(se * exp(a * x))",
                                   "wild: poisson(exp(a + b[1] * x))",
                                   "wild: negative_binomial(exp(a * x), s)",
                                   "count: negative_binomial(s, u[g])",
                                   "count: negative_binomial(r=u[g], p=s)"}) {
        std::vector<double> values(8);
        std::generate(values.begin(), values.end(), [&] { return random.uniform(); });
        compare(data, likelihood, values, 1e-11);
        values[4] = -values[4];
        values[5] = 0;
        compare(data, likelihood, values, 1e-11);
    }
}

TEST_CASE("a bound likelihood stays exact when a link is beyond the reach of its terms") {
    Random random(1);
    const std::string data = random_data(60, random);
    for (const char* likelihood :
         {"flag: bernoulli(inv_logit(a * x))", "flag: bernoulli(inv_logit(a * z))",
          "count: negative_binomial(exp(a * x), s)", "count: poisson(exp(-a * x^2))"}) {
        compare(data, likelihood, {800, 0, 0, 0, 2, 0, 0, 0}, 1e-12);
    }
}

TEST_CASE("rows whose chance is exactly 1 add nothing, among rows that do") {
    const bool rewrites = GENERATE(true, false);
    const bool pooled = GENERATE(true, false);
    constexpr int rows = 600;
    constexpr double chance = 0.7;
    std::string powers;
    std::string flags;
    double likelihood = 0;
    double slope = 0;
    for (int row = 0; row < rows; ++row) {
        const double power = row % 5 * (pooled ? 1 : 1 + row / 1024.0);
        const bool flag = power == 0 || row % 3 == 0;
        powers += number_text(power) + ", ";
        flags += flag ? "1, " : "0, ";
        const double success = std::pow(chance, power);
        likelihood += std::log(flag ? success : 1 - success);
        slope += power / chance * (flag ? 1 : -success / (1 - success));
    }
    const Evaluation found =
        evaluate("data: {k: [" + powers + "], flag: [" + flags +
                     "]}\nmodel: {priors: {s: flat()}, likelihood: {flag: bernoulli(s^k)}}\n",
                 rewrites, {chance});
    CHECK_THAT(found.likelihood, WithinRel(likelihood, 1e-12));
    CHECK_THAT(found.gradient[0], WithinRel(slope, 1e-11));
}

TEST_CASE("a regression keeps the digits of outcomes near a billion") {
    Random random(1);
    const std::string data = random_data(300, random);
    // The mean as written is exact for these coefficients, so it can serve as the reference.
    compare(data, "huge: normal(a + b[1] * x + b[2] * se + u[g], s)", {1e9, 0.25, -0.125, 0, 1, 0.5, 0, -0.5},
            1e-9);
    compare(data, "huge: normal(a, s)", {1e9 + 0.25, 0, 0, 0, 1, 0, 0, 0}, 1e-12);
}

} // namespace
} // namespace credence::testing
