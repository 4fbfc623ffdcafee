#include "calls.hpp"

#include <credence/sdk/conditional.hpp>

namespace credence::testing {
namespace {

TEST_CASE("bad vectors and matrices are refused with the rule") {
    const auto [data, call, reason] = GENERATE(table<std::string, std::string, std::string>({
        {"y: [1, 2]", "mv_normal([0, 0], [[1, 2], [2, 1]])", "symmetric and positive definite"},
        {"y: [1, 2]", "mv_normal([0, 0], [[1, 0.5], [0.2, 1]])", "is not symmetric"},
        {"y: [1, 2]", "mv_normal([0, 0], chol=[[1, 0.5], [0, 1]])", "lower triangular"},
        {"y: [1, 2]", "mv_normal([0, 0])", "just one of cov, chol and precision"},
        {"y: [1, 2, 3]", "mv_normal([0, 0], [[1, 0], [0, 1]])", "last dimension must have 2"},
        {"y: [1, 2, 3]", "mv_normal([0, 0, 0], [[1, 0], [0, 1]])", "must be a 3 x 3 matrix"},
        {"y: [1, 0, 2]", "categorical([0.5, 0.5])", "categories count from 1"},
        {"y: [1, 4]", "ordered_logistic(0, [1, 2])", "one more than there are cutpoints"},
        {"y: [1, 2]", "ordered_logistic(0, [2, 1])", "at least the element before it"},
        {"y: [[0.5, 0.5], [0.5, 0.25]]", "dirichlet([1, 1])", "these sum to 0.75"},
        {"y: [1, 0]", "dirichlet([1, 1])", "above 0"},
        {"y: [1, 2.5]", "multinomial([0.5, 0.5])", "whole number"},
        {"y: [1, 2]", "multinomial([0.5, 0.5], n=4)", "the sum of the counts, which is 3"},
        {"y: [[2, 0], [0, 1]]", "lkj(1)", "on the diagonal"},
        {"y: [1, 2]", "lkj(1)", "square matrix"},
        {"y: [[2, 0], [0, 1]]", "lkj_cov(1, normal(0, 1))", "can be negative"},
    }));
    CAPTURE(call);
    CHECK_THAT(refusal(likelihood_model(data, call)), ContainsSubstring(reason));
}

TEST_CASE("a softmax is exact at extreme scores, with a row per outcome") {
    const std::vector<double> scores{800, 0, -800, -800, 800, 800};
    const Evaluation one =
        evaluate(likelihood_model("y: [3, 2]", "categorical(softmax(s))", {"s[2, 3]"}), scores);
    const Evaluation many = evaluate(
        likelihood_model("y: [[0, 0, 1], [0, 1, 0]]", "multinomial(softmax(s))", {"s[2, 3]"}), scores);
    for (const Evaluation& found : {one, many}) {
        CHECK_THAT(found.log_density, WithinRel(-1600 - std::log(2.0), 1e-15));
        CHECK(found.gradient == std::vector<double>{-1, 0, 1, 0, 0.5, -0.5});
    }
}

TEST_CASE("text outcomes count as their levels") {
    CHECK_THAT(log_density("categorical([0.125, 0.25, 0.625])", "[pear, apple, fig, pear]"),
               WithinRel(std::log(0.625 * 0.125 * 0.25 * 0.625), 1e-14));
}

TEST_CASE("probabilities labelled by the outcome's levels draw no warning") {
    const RunReport report = run("data: {y: [pear, apple, pear]}\nmodel:\n  priors:\n    p[y]: dirichlet(1)\n"
                                 "  likelihood:\n    y: categorical(p)\nsteps: [conjugate]");
    CHECK(report.steps[0].results.warnings.empty());
    CHECK_THAT(report.steps[0].results.table("posterior").at("p[pear]", "mean").number(),
               WithinRel(0.6, 1e-14));
}

TEST_CASE("a Dirichlet of tiny concentration is sampled exactly where its shares underflow") {
    const auto model = compile(prior_model("p: dirichlet([0.001, 1])"));
    std::vector<double> gradient(1);
    // The density of the log odds is p^0.001 (1 - p) / B(0.001, 1).
    CHECK_THAT(model->evaluator()->evaluate(std::vector{-3000.0}, gradient).total(),
               WithinRel(std::log(0.001) - 3, 1e-12));
    CHECK_THAT(gradient[0], WithinRel(0.001, 1e-12));
}

void check_same(const Evaluation& found, const Evaluation& expected) {
    CHECK_THAT(found.log_density, WithinRel(expected.log_density, 1e-11));
    for (std::size_t index = 0; index < found.gradient.size(); ++index) {
        CHECK_THAT(found.gradient[index], WithinAbs(expected.gradient[index], 1e-9));
    }
}

TEST_CASE("missing elements of a normal vector are integrated out") {
    const std::string call =
        GENERATE("mv_normal(m, chol=[[a, 0, 0], [b, 1, 0], [c, 0.5, 2]])",
                 "mv_normal(m, [[a^2, a*b, a*c], [a*b, b^2 + 1, b*c + 0.5], [a*c, b*c + 0.5, c^2 + 4.25]])");
    const std::vector<std::string> parameters{"m[3]", "a", "b", "c"};
    const std::vector<double> values{0.5, -1, 2, 1.5, 0.4, -0.7};
    check_same(
        evaluate(likelihood_model("y: [[1, NA, 3], [NA, NA, NA], [-1, NA, 0.5]]", call, parameters), values),
        evaluate(likelihood_model("y: [[1, 3], [-1, 0.5]]",
                                  "mv_normal([m[1], m[3]], [[a^2, a*c], [a*c, c^2 + 4.25]])", parameters),
                 values));
}

TEST_CASE("a precision gives what its inverse gives as a covariance") {
    const std::string data =
        GENERATE("y: [[1, 2, 3], [0, -1, 0.5]]", "y: [[1, NA, 3], [NA, 2, NA], [0, 1, 1]]");
    const std::string matrix = "[[a, b, c], [b, 1, 0.2], [c, 0.2, 2]]";
    const std::vector<std::string> parameters{"m[3]", "a", "b", "c"};
    const std::vector<double> values{0.5, -1, 2, 1.5, 0.4, -0.7};
    check_same(evaluate(likelihood_model(data, "mv_normal(m, precision=" + matrix + ")", parameters), values),
               evaluate(likelihood_model(data, "mv_normal(m, inverse(" + matrix + "))", parameters), values));
}

TEST_CASE("a prior that is given by its precision is conjugate") {
    const RunReport report = run("data: {y: [3, 0]}\nmodel:\n  priors:\n"
                                 "    m[2]: mv_normal(0, precision=[[1, 1], [1, 2]])\n"
                                 "  likelihood:\n    y: normal(m, 1)\nsteps: [conjugate]");
    // The posterior's covariance is [[3, -1], [-1, 2]] / 5.
    CHECK_THAT(report.steps[0].results.table("posterior").at("m[2]", "mean").number(),
               WithinRel(-0.6, 1e-12));
}

TEST_CASE("many normal vectors with one mean are summarised exactly") {
    Random random(5);
    std::string rows;
    for (int row = 0; row < 60; ++row) {
        const double first = 100 + random.normal();
        rows += std::string(row == 0 ? "[" : ", [") + number_text(first) + ", " +
                (row % 4 == 1 ? "NA" : number_text(first / 2 + random.normal())) + "]";
    }
    const std::string model =
        likelihood_model("y: [" + rows + "]", "mv_normal(m, [[a, b], [b, 2]])", {"m[2]", "a", "b"});
    const std::vector<double> values{100.5, 49, 1.5, 0.4};
    check_same(evaluate(model, values), evaluate(model, values, {.rewrites = false}));
}

/// The likelihood of a model, and its operands.
struct Conditioned {
    explicit Conditioned(const std::string& data, const std::string& call)
        : model(compile(likelihood_model(data, call))), evaluator(model->evaluator()),
          operands(evaluator->operands(1, std::vector{0.0})),
          ability(*model->terms()[1].call.distribution->as<Conditional>()) {}

    /// Checks the moments given the observed rows, and the draws' against them.
    void check(const std::vector<double>& mean, const std::vector<double>& variance) const {
        constexpr int draws = 4000;
        const std::span<const double> observed = model->terms()[1].outcome;
        Scratch scratch;
        Random random(3);
        std::vector<double> found(observed.begin(), observed.end());
        std::vector<double> spread(found.size());
        ability.moments_given(operands, found, spread, scratch);
        std::vector<double> sums(found.size());
        std::vector<double> squares(found.size());
        for (int draw = 0; draw < draws; ++draw) {
            std::vector<double> drawn(observed.begin(), observed.end());
            ability.draw_given(operands, random, drawn, scratch);
            for (std::size_t index = 0; index < drawn.size(); ++index) {
                sums[index] += (drawn[index] - mean[index]) / draws;
                squares[index] += std::pow(drawn[index] - mean[index], 2) / draws;
            }
        }
        for (std::size_t index = 0; index < found.size(); ++index) {
            CHECK_THAT(found[index], WithinAbs(mean[index], 1e-13));
            CHECK_THAT(spread[index], WithinAbs(variance[index], 1e-13));
            CHECK_THAT(sums[index], WithinAbs(0, 5 * std::sqrt(variance[index] / draws)));
            CHECK_THAT(squares[index], WithinRel(variance[index], 5 * std::sqrt(2.0 / draws)));
        }
    }

    std::shared_ptr<const Model> model;
    std::unique_ptr<Evaluator> evaluator;
    Operands operands;
    const Conditional& ability;
};

TEST_CASE("missing elements are predicted given the rest, and complete rows afresh") {
    Conditioned("y: [[NA, 4], [7, 7]]", "mv_normal([1, 2], [[3, 1], [1, 2]])")
        .check({2, 4, 1, 2}, {2.5, 0, 3, 2});
}

TEST_CASE("a mixture predicts missing elements from the component that the rest points to") {
    Conditioned("y: [[NA, 64]]",
                "mixture([0.9, 0.1], mv_normal(0, [[1, 0], [0, 1]]), mv_normal([1, 62], [[3, 1], [1, 2]]))")
        .check({2, 64}, {2.5, 0});
}

TEST_CASE("a predicted row of counts keeps its total") {
    Conditioned("y: [[8, 0], [10, 22]]", "multinomial([0.25, 0.75])").check({2, 6, 8, 24}, {1.5, 1.5, 6, 6});
}

} // namespace
} // namespace credence::testing
