// A transformed density is the written one, with a Jacobian, and integrated over what was removed.

#include "support/catch.hpp"
#include "transforms/designs.hpp"

#include <credence/sdk/algebra/dense.hpp>
#include <credence/transform.hpp>

#include <numbers>
#include <numeric>

namespace credence::testing {
namespace {

using Numbers = std::vector<double>;

/// Of the matrix whose columns are the central differences of `map` along the coordinates `along`.
double log_determinant(const std::function<Numbers(const Numbers&)>& map, const Numbers& at,
                       const std::vector<std::size_t>& along, const std::vector<std::size_t>& of,
                       double width) {
    algebra::Square matrix(along.size());
    for (std::size_t column = 0; column < along.size(); ++column) {
        Numbers above = at;
        Numbers below = at;
        above[along[column]] += width;
        below[along[column]] -= width;
        above = map(above);
        below = map(below);
        for (std::size_t row = 0; row < of.size(); ++row) {
            matrix(row, column) = (above[of[row]] - below[of[row]]) / (2 * width);
        }
    }
    double total = 0;
    if (!along.empty()) {
        algebra::triangularize(matrix);
    }
    for (std::size_t index = 0; index < along.size(); ++index) {
        total += std::log(std::abs(matrix(index, index)));
    }
    return total;
}

void check_gradient(Evaluator& evaluator, const Numbers& position) {
    constexpr double width = 1e-4;
    Numbers gradient(position.size());
    evaluator.evaluate(position, gradient);
    for (std::size_t index = 0; index < position.size(); ++index) {
        Numbers near = position;
        near[index] += width;
        const double above = evaluator.evaluate(near, {}).total();
        near[index] -= 2 * width;
        const double slope = (above - evaluator.evaluate(near, {}).total()) / (2 * width);
        CAPTURE(index);
        REQUIRE_THAT(gradient[index], WithinAbs(slope, 1e-4 * (1 + std::abs(slope))));
    }
}

/// Gives what the transform says that it did.
std::string check_density(const std::string& pipeline, std::uint64_t seed, double tolerance = 1e-5,
                          Aim aim = Aim::draws) {
    const auto model = compile(pipeline);
    const auto easier = model->transformed(aim);
    REQUIRE(easier != nullptr);
    const auto written = model->evaluator();
    const auto evaluator = easier->evaluator();
    Numbers position(evaluator->dimension());
    Random random(seed);
    std::ranges::generate(position, [&] { return 0.5 * random.normal(); });
    check_gradient(*evaluator, position);

    std::vector<std::size_t> all(position.size());
    std::iota(all.begin(), all.end(), 0);
    std::vector<std::size_t> kept;
    std::vector<std::size_t> removed;
    for (std::size_t term = 0; term < model->terms().size(); ++term) {
        for (std::size_t own = 0; own < model->terms()[term].coordinates; ++own) {
            (easier->terms()[term].coordinates > 0 ? kept : removed)
                .push_back(model->terms()[term].first_coordinate + own);
        }
    }
    Numbers row(model->row_size());
    const auto as_written = [&](const Numbers& own) {
        Numbers result(written->dimension());
        evaluator->constrain(own, row);
        written->unconstrain(row, result);
        return result;
    };
    const auto gradient_at = [&](const Numbers& place) {
        Numbers gradient(place.size());
        written->evaluate(place, gradient);
        return gradient;
    };
    const Numbers centre = as_written(position);
    Numbers back(position.size());
    evaluator->unconstrain(row, back);
    for (const std::size_t index : all) {
        REQUIRE_THAT(back[index], WithinAbs(position[index], tolerance));
    }
    const double expected = written->evaluate(centre, {}).total() +
                            log_determinant(as_written, position, all, kept, 0.1) +
                            std::log(2 * std::numbers::pi) * static_cast<double>(removed.size()) / 2 -
                            log_determinant(gradient_at, centre, removed, removed, 1) / 2;
    CHECK_THAT(evaluator->evaluate(position, {}).total(), WithinAbs(expected, tolerance));
    return easier->substitution()->description;
}

const std::string scales = "tau: half_normal(1); nu: half_normal(1); sigma: half_normal(1); ";

} // namespace

TEST_CASE("each way to write a Gaussian block is found, and keeps the density") {
    const auto [priors, linear] = GENERATE(table<std::string, std::string>({
        {"u[g]: normal(0, tau)", "u[g]"},
        {"mu: normal(1, 2); u[g]: noncentered(normal(mu, tau))", "u[g]"},
        {"mu: normal(1, 2); a[5]: normal(mu, tau); b[40]: normal(a[g] - 2 * x, nu * se)", "b / 2"},
        {"mu: normal(1, 2); z[g]: normal(0, 1)", "(mu + tau * z)[g] - x"},
        {"w: normal(0, 1); z[g]: normal(0, 1)", "x * exp(w) * z[g]"},
        {"a[g]: normal(0, tau); b[h]: normal(0, nu); c[within]: normal(0, tau)",
         "a[g] + b[h] * x + c[within]"},
        {"r[2, 2]: lkj(2); m[2]: normal(0, 1); u[g, 2]: mv_normal(m, covariance([tau, nu], r))",
         "u[g, 1] + u[g, 2] * x"},
        {"r[2, 2]: lkj(2); u[g, 2]: noncentered(mv_normal(0, chol=diag([tau, nu]) @ cholesky(r)))",
         "u[g, 1] + u[g, 2] * x"},
        {"r[2, 2]: lkj(2); z[2, 5]: normal(0, 1)", "transpose(diag([tau, nu]) @ cholesky(r) @ z)[g, 2] * x"},
        {"b[2]: normal(0, 3); u[g]: normal(0, tau)",
         "columns(x, se) @ b + where(x > 0, u[g], 0.5) - mean(u)"},
        {"local[3]: half_cauchy(1); b[3]: normal(0, tau * local)", "columns(x, se, x * se) @ b"},
        {"mu: normal(0, 1); step[40]: normal(mu, tau)", "0.1 * cumsum(step)"},
        {"z[40]: normal(0, 1); u[g]: normal(0, nu)", "0.1 * tau * cumsum(se * z) + u[g]"},
        {"z[40]: normal(0, tau)", "0.01 * cumsum(cumsum(z))"},
        {"z[5, 3]: normal(0, tau)", "cumsum(z, axis=1)[g, 2] + cumsum(z, axis=1)[g, 3] * x"},
        {"mu: student_t(3, 0, 2); b: flat(); u[g]: normal(mu, tau)", "u[g] + b * x"},
        {"mu: normal(0, 2); u[g]: student_t(4, mu, tau)", "u[g]"},
        {"k: exponential(1); u[g]: normal(0, tau)", "u[g] + inv_logit(k * x)"},
        {"a[h]: lognormal(0, 0.3); u[g]: normal(0, tau)", "a[h] * u[g]"},
        {"a[h]: normal(1, nu); u[g]: normal(0, tau)", "a[h] * u[g]"},
        {"mu: normal(0, 1); rate[g]: lognormal(mu, tau)", "0.5 * rate[g]"},
        {"mu: normal(0, 1); f: gp(h, matern(tau^2, nu, 1.5), mean=mu)", "f"},
        {"f: hsgp(x, matern(tau^2, nu, 1.5), basis=5); u[g]: normal(0, 1)", "f + u[g]"},
    }));
    const std::string likelihood =
        GENERATE(as<std::string>(), "y: normal(@, sigma)", "count: poisson(exp(@))");
    CAPTURE(priors, linear, likelihood);
    const std::string call = std::string(likelihood).replace(likelihood.find('@'), 1, linear);
    const bool has_process = priors.find("gp(") != std::string::npos;
    check_density(grouped_data(1, 40, 5, 3, true) + model_text(scales + priors, call), 2,
                  has_process ? 2e-3 : 1e-5);
}

TEST_CASE("blocks are integrated out under a normal likelihood, and whitened under any other") {
    const auto [likelihood, deed] = GENERATE(table<std::string, std::string>({
        {"y: normal(u[g], se)", "integrated out"},
        {"y: normal(u[g], sqrt(se^2 + sigma^2))", "integrated out"},
        {"y: normal(u[g], exp(b * x))", "integrated out"},
        {"time: lognormal(u[g] + b * x, sigma)", "integrated out"},
        {"y: normal(u[g], sigma); time: lognormal(b + nu * u[g], 1)", "integrated out"},
        {"y: normal(u[g], sigma); hit: bernoulli(inv_logit(b + u[g]))", "whitened"},
        {"y: normal(u[g], exp(0.3 * u[g]))", "whitened"},
        {"y: student_t(4, u[g] + b * x, sigma)", "whitened"},
        {"y: censored(normal(u[g], sigma), right_censored=hit)", "whitened"},
        {"hit: bernoulli(normal_cdf(u[g] + b * x))", "whitened"},
        {"time: gamma(sigma, sigma / exp(u[g]))", "whitened"},
        {"choice: categorical(softmax(columns(0 * x, u[g], b * x)))", "whitened"},
        {"count: custom(count * u[g] - exp(u[g]))", "whitened"},
    }));
    CAPTURE(likelihood);
    CHECK_THAT(check_density(grouped_data(3, 40, 5, 3) +
                                 model_text(scales + "b: normal(0, 1); u[g]: normal(0, tau)", likelihood),
                             4),
               ContainsSubstring(deed + " "));
}

TEST_CASE("random designs keep the density, whatever the pattern of their factor") {
    const std::uint64_t seed = GENERATE(Catch::Generators::range(0, 24));
    Random random(seed);
    const std::size_t groups = 2 + random() % 60;
    const std::size_t others = 2 + random() % 25;
    const auto either = [&](const std::string& first, const std::string& second) {
        return random() % 2 == 0 ? first : second;
    };
    const std::string formula = either("y", "hit") + " ~ " + either("x", "0") + " + " +
                                either("(1 | g)", "(1 + x | g)") + either("", " + (1 | within)") +
                                either(either("", " + (1 | h)"), either(" + (1 + x | h)", " + (0 + x | h)"));
    CAPTURE(seed, formula);
    check_density(grouped_data(seed, groups + others + 20 + random() % 60, groups, others) +
                      "model:\n  formula: " + formula +
                      "\n  family: " + (formula[0] == 'y' ? "normal" : "bernoulli"),
                  seed, 1e-4);
}

TEST_CASE("the form of correlated effects that a mode needs has the same density") {
    const std::string prior = GENERATE("mv_normal(0, covariance([tau, nu], r))",
                                       "noncentered(mv_normal(0, chol=diag([tau, nu]) @ cholesky(r)))");
    const std::string likelihood =
        GENERATE("y: normal(u[g, 1] + u[g, 2] * x, sigma)", "count: poisson(exp(u[g, 1] + u[g, 2] * x))");
    CAPTURE(prior, likelihood);
    check_density(grouped_data(1, 40, 5, 3) +
                      model_text(scales + "r[2, 2]: lkj(2); u[g, 2]: " + prior, likelihood),
                  2, 1e-5, Aim::mode);
}

TEST_CASE("outcomes far from zero keep their digits") {
    const std::string data = grouped_data(GENERATE(1, 2, 3, 4, 5, 6, 7, 8), 40, 5, 3);
    // The second prior's parameter is not integrated out.
    const std::string prior = GENERATE("normal(level, 10)", "uniform(level - 10, level + 10)");
    const auto density = [&](const std::string& level) {
        const auto model = compile(
            data +
            model_text(scales + "mu: " + prior + "; u[g]: normal(mu, tau)", "far: normal(u[g], sigma)") +
            "  let: {level: " + level + ", far: y + level}");
        const auto easier = model->transformed(Aim::draws);
        REQUIRE(easier != nullptr);
        const auto evaluator = easier->evaluator();
        return evaluator->evaluate(Numbers(evaluator->dimension(), 0.2), {}).total();
    };
    CHECK_THAT(density("1e8"), WithinAbs(density("0"), 1e-5));
}

TEST_CASE("a model with no group effects, or whose effects act in no linear way, is left as it is") {
    const auto [priors, likelihood] = GENERATE(table<std::string, std::string>({
        {"b[g]: normal(0, 1)", "y: normal(b[g], sigma)"},
        {"a[2]: normal(0, 1)", "y: normal(a[1] * exp(-tau * se) + a[2], sigma)"},
        {"u[g]: gamma(tau, nu)", "count: poisson(u[g])"},
        {"u[g]: normal(0, tau)", "y: normal(max(u), sigma)"},
        {"u[g]: truncated(normal(0, tau), lower=0)", "y: normal(u[g], sigma)"},
    }));
    CAPTURE(priors, likelihood);
    CHECK(compile(grouped_data(1, 40, 5, 3) + model_text(scales + priors, likelihood))
              ->transformed(Aim::draws) == nullptr);
}

TEST_CASE("what is undefined counts where it does in the written model, and nowhere else") {
    const std::string data = "data: {g: [1, 2, 3, 4], x: [1, 2, 3, 4], y: [null, 1, 0, 2]}\n";
    const auto [priors, likelihood, possible] = GENERATE(table<std::string, std::string, bool>({
        {"u[g]: normal(0, tau)", "y: poisson(where(x > c, exp(u[g] + sqrt(x - c)), exp(u[g])))", true},
        {"u[g]: normal(0, tau)", "y: poisson(exp(u[g] + sqrt(x - c)))", true},
        {"u[4]: normal(log(x - c), tau)", "y: normal(u, 1)", false},
        {"u[4]: normal(log(x - c), tau)", "y: poisson(exp(u))", false},
    }));
    CAPTURE(priors, likelihood);
    const auto model =
        compile(data + model_text("c: uniform(0, 3); tau: half_normal(1); " + priors, likelihood));
    const auto easier = model->transformed(Aim::draws);
    REQUIRE(easier != nullptr);
    const auto evaluator = easier->evaluator();
    // There c is 1.5.
    const Numbers position(evaluator->dimension());
    REQUIRE(std::isfinite(evaluator->evaluate(position, {}).total()) == possible);
    if (possible) {
        check_gradient(*evaluator, position);
    }
}

TEST_CASE("rounding makes no peak where the effects can fit the data exactly") {
    const auto model = compile(
        grouped_data(1, 20, 20, 3) +
        model_text("sigma: lognormal(0, 100); tau: half_normal(1); mu: normal(0, 5); u[g]: normal(mu, tau)",
                   "y: normal(u[g], sigma)"));
    const auto easier = model->transformed(Aim::draws);
    const auto evaluator = easier->evaluator();
    const double limit = evaluator->evaluate(Numbers{-8, 0}, {}).likelihood;
    for (int log_sigma = -9; log_sigma > -100; --log_sigma) {
        CHECK(evaluator->evaluate(Numbers{static_cast<double>(log_sigma), 0}, {}).likelihood < limit + 0.1);
    }
}

TEST_CASE("a scale that is not positive gives no density, as in the written model") {
    const auto model = compile(grouped_data(1, 40, 5, 3) +
                               model_text("tau: normal(2, 1); u[g]: normal(0, tau)", "y: normal(u[g], 1)"));
    const auto easier = model->transformed(Aim::draws);
    REQUIRE(easier != nullptr);
    CHECK(easier->evaluator()->evaluate(Numbers{-0.5}, {}).total() == -infinity);
}

} // namespace credence::testing
