#include "support/catch.hpp"

#include <credence/conformance/family.hpp>

namespace {

void check(const std::vector<std::string>& examples) {
    for (const std::string& finding : credence::conformance::check_family(examples)) {
        FAIL_CHECK(finding);
    }
    SUCCEED();
}

} // namespace

TEST_CASE("the families on the real line conform") {
    check({"normal(1.5, 2)", "normal(-300, 0.01)", "student_t(5, -1, 2)", "student_t(1.5, 0, 1)",
           "student_t(0.7, 2, 3)", "cauchy(1, 0.5)", "laplace(-1, 2)", "logistic(2, 0.7)", "flat()",
           "flat(lower=2)", "flat(-1, 3)", "skew_normal(1, 2, 4)", "skew_normal(-2, 0.5, -0.7)",
           "skew_normal(0, 1, 60)"});
}

TEST_CASE("the positive families conform") {
    check({"half_normal(2)",
           "half_cauchy(1.5)",
           "half_student_t(4, 2)",
           "exponential(0.3)",
           "gamma(2, 0.5)",
           "gamma(0.4, 3)",
           "gamma(400, 2)",
           "inv_gamma(4.5, 2)",
           "inv_gamma(1.5, 0.3)",
           "lognormal(0.5, 0.8)",
           "weibull(1.7, 2)",
           "spline_hazard(0.3, [-1, 0.5, 0, -2, 0.2], [0, 1, 2.5])",
           "truncated(spline_hazard(-1, [-1, 0.5, 0, -2, 0.2], [0, 1, 2.5]), lower=0.7)",
           "truncated(weibull(1.7, 2), 1, 4)",
           "truncated(lognormal(0.5, 0.8), lower=2)",
           "truncated(gamma(2, 3), upper=1)",
           "truncated(exponential(2), 1, 2)",
           "truncated(poisson(6), 2, 9)",
           "truncated(student_t(5.5, 1, 2), lower=2)",
           "truncated(student_t(2.5, 1, 2), -3, 2)",
           "truncated(beta(2, 3.5), lower=0.3)",
           "truncated(beta(0.7, 2), 0.1, 0.8)",
           "truncated(negative_binomial(4, 1.5), 2, 9)",
           "truncated(negative_binomial(r=3, p=0.4), lower=3)",
           "weibull(0.6, 0.5)",
           "pareto(2, 3.5)",
           "pareto(0.1, 0.8)"});
}

TEST_CASE("the bounded families conform") {
    check({"uniform(-1, 2.5)", "beta(3, 2)", "beta(0.6, 0.7)", "beta(0.8, 40)"});
}

TEST_CASE("the circular families conform") {
    check({"von_mises(1, 2.5)", "von_mises(-7, 0.3)", "von_mises(3, 400)"});
}

TEST_CASE("the discrete families conform") {
    check({"bernoulli(0.3)", "bernoulli(0.5)", "bernoulli(inv_logit(1.2))", "binomial(10, 0.3)",
           "binomial(200, inv_logit(-0.5))", "beta_binomial(12, 2, 3.5)", "beta_binomial(7, 0.5, 0.8)",
           "poisson(3)", "poisson(exp(5))", "negative_binomial(4, 1.5)", "negative_binomial(exp(1), 30)",
           "negative_binomial(r=3, p=0.3)", "categorical([0.2, 0.5, 0.3])",
           "categorical(softmax([1, -1, 0.5]))", "ordered_logistic(0.4, [-1, 0.5, 2])",
           "ordered_probit(0.4, [-1, 0.5, 2])", "discrete_uniform(-3, 8)", "discrete_uniform(2, 2)"});
}

TEST_CASE("the multivariate families conform") {
    check({"dirichlet([1.5, 2, 3])", "[3, 0, 4]: multinomial([0.2, 0.5, 0.3])",
           "[1, 2, 2]: multinomial(softmax([1, -1, 0.5]))", "mv_normal([1, -2], [[4, -1], [-1, 1]])",
           "mv_normal([1, 0, 2], chol=[[1.5, 0, 0], [0.4, 0.9, 0], [-0.3, 0.2, 1.2]])", "R[3, 3]: lkj(2)",
           "R[4, 4]: lkj(0.8)", "S[2, 2]: lkj_cov(3, gamma(8, 4))"});
}

TEST_CASE("a normal vector given by its precision conforms") {
    check({"mv_normal([1, 0, 2], precision=[[2, -0.6, 0.3], [-0.6, 1, 0.2], [0.3, 0.2, 0.5]])",
           "noncentered(mv_normal([1, -2], precision=[[4, -1], [-1, 1]]))"});
}

TEST_CASE("the priors of effects conform") {
    check({"b[2]: sum_to_zero(normal(0, 2))", "b[5]: sum_to_zero(normal(3, 0.5))",
           "b[3]: sum_to_zero(normal([1, 0, -3], [0.5, 1, 2]))", "b[1]: horseshoe(1)",
           "b[2]: horseshoe(0.1, slab=1.5)"});
}

TEST_CASE("weights, intervals and hurdles conform") {
    check({"1.5: weighted(normal(1, 2), 2.5)", "1: weighted(bernoulli(inv_logit(0.4)), 3)",
           "2: weighted(poisson(3), 0.5)", "[1, 0.5]: weighted(mv_normal([1, -2], [[4, -1], [-1, 1]]), 2)",
           "1.5: censored(weibull(1.4, 2), until=20)", "2: censored(poisson(3), until=15)",
           "hurdle(0.3, poisson(2))", "hurdle(0.6, poisson(0.005))",
           "hurdle(inv_logit(-1), negative_binomial(3, 2))", "hurdle(0.2, binomial(6, 0.4))",
           "1.5: hurdle(0.3, gamma(2, 1))"});
}

TEST_CASE("the families built on others conform") {
    check({"truncated(normal(0, 1), lower=2)", "truncated(gamma(3, 2), 0.5, 4)",
           "truncated(cauchy(0, 1), upper=-1)", "truncated(poisson(3), lower=1)",
           "truncated(binomial(10, 0.4), 2, 7)", "1.5: censored(weibull(1.4, 2), right_censored=1)",
           "0.5: censored(normal(1, 2), left_censored=1)", "censored(gamma(2, 1), right_censored=0)",
           "mixture([0.3, 0.7], normal(-4, 1), normal(2, 0.5))",
           "mixture([0.4, 0.6], poisson(2), binomial(20, 0.6))",
           "mixture([0.5, 0.5], exponential(1), uniform(-1, 2))",
           "truncated(mixture([0.3, 0.7], normal(-1, 1), logistic(2, 0.5)), lower=-1.5)",
           "zero_inflated(0.3, poisson(4))", "zero_inflated(inv_logit(-1), negative_binomial(3, 2))",
           "c[3]: ordered(normal(0, 3))", "c[2]: ordered(gamma(3, 2))", "noncentered(normal(1, 2))",
           "noncentered(student_t(4, -1, 0.5))", "noncentered(mv_normal([1, -2], [[4, -1], [-1, 1]]))"});
}
