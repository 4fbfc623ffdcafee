#include "support/catch.hpp"
#include "support/pipelines.hpp"

#include <numbers>

using namespace credence;
using namespace credence::testing;

namespace {

const std::string data = R"(
data:
  x: [1, -2, 4]
  X: [[1, 2], [3, 4], [5, 6]]
  pet: [dog, cat, dog]
  code: [30, 4, 30]
  tag: [007, 010, 007]
  dose mg: [2, 4, 8]
)";

/// An expression's value at s = 3, a = (cat: 10, dog: 20), c = (4: 1, 30: 2), u = ((1, 2), (3, 4)).
std::vector<double> value_of(const std::string& expression) {
    const auto model = compile(data + R"(
model:
  priors:
    s: flat()
    a[pet]: flat()
    c[code]: flat()
    u[pet, 2]: flat()
  keep: result
  let:
    result: >-
      )" + expression);
    std::vector<double> row{3, 10, 20, 1, 2, 1, 2, 3, 4};
    row.resize(model->row_size());
    model->evaluator()->complete(row);
    return {row.begin() + 9, row.end()};
}

double normal_density(double value, double mean, double sd) {
    return -0.5 * std::pow((value - mean) / sd, 2) - std::log(sd * std::sqrt(2 * std::numbers::pi));
}

} // namespace

TEST_CASE("expressions mean what the format says") {
    const auto [expression, expected] = GENERATE(table<std::string, std::vector<double>>({
        {"-s^2", {-9}},
        {"2^s^2", {512}},
        {"2^-1 * s", {1.5}},
        {"12 / s / 2 - 1 - 1", {0}},
        {"1 + 2 * s > 6 and not s == 4", {1}},
        {"x < 0 or x > 1 and s > 5", {0, 1, 0}},
        {"s * x + 1E1", {13, 4, 22}},
        {"`dose mg` / 2", {1, 2, 4}},
        {"pet == \"dog\"", {1, 0, 1}},
        {"'cat' != pet", {1, 0, 1}},
        {"tag == \"010\"", {0, 1, 0}},
        {"tag + 1", {8, 11, 8}},
        {"a[pet]", {20, 10, 20}},
        {"a[\"cat\"]", {10}},
        {"a[[\"dog\", \"cat\"]]", {20, 10}},
        {"c[code] + c[4]", {3, 2, 3}},
        {"u[pet, 2]", {4, 2, 4}},
        {"u[pet, [1, 2, 2]]", {3, 2, 4}},
        {"u[:, 1]", {1, 3}},
        {"u[\"dog\"]", {3, 4}},
        {"x[2:3][1]", {-2}},
        {"x[2:] - x[:2]", {-3, 6}},
        {"X @ [s, 1]", {5, 13, 21}},
        {"x @ X", {15, 18}},
        {"a[pet] @ x", {80}},
        {"[[1, 0], [s, 1]] @ X[1:2, :]", {1, 2, 6, 10}},
    }));
    CAPTURE(expression);
    CHECK(value_of(expression) == expected);
}

TEST_CASE("elements are named by their labels, sorted by value or by code point") {
    const auto model = compile(data + "model:\n  priors:\n    u[code, pet]: flat()\n    t[tag]: flat()\n");
    const Quantity& matrix = model->quantities()[0];
    CHECK(matrix.shape.element_name("u", 1) == "u[4,dog]");
    CHECK(matrix.shape.element_name("u", 2) == "u[30,cat]");
    CHECK(model->quantities()[1].shape.element_name("t", 0) == "t[007]");
}

TEST_CASE("a model's density is the sum of its terms, in any order of definition") {
    const auto model = compile(R"(
data: {y: [1, NA, 3], x: [2, 5, 7], wait: [0.5, NA]}
model:
  potentials:
    ridge: -b^2 * [1, 2]
  likelihood:
    y: normal(level, 2)
    wait: custom(log(b) - b * wait)
  let:
    level: b * x
  priors:
    b: normal(top, 1)
    top: normal(0, 3)
)");
    const std::vector<double> values{0.5, 1};
    std::vector<double> gradient(2);
    const LogDensity density = model->evaluator()->evaluate_values(values, gradient);
    CHECK(density.prior == Approx(normal_density(0.5, 1, 1) + normal_density(1, 0, 3) - 0.75));
    CHECK(density.likelihood ==
          Approx(normal_density(1, 1, 2) + normal_density(3, 3.5, 2) + std::log(0.5) - 0.25));
    CHECK(gradient[0] == Approx(0.5 - 3 + (3 - 3.5) * 7 / 4 + 2 - 0.5));
    CHECK(gradient[1] == Approx(-0.5 - 1.0 / 9));
}

TEST_CASE("the branch that where does not take reaches neither the value nor the gradient") {
    const auto model = compile(data + R"(
model:
  priors: {b: flat()}
  potentials:
    term: where(x > 0, b * log(x) + sqrt(b * x), 0)
)");
    std::vector<double> gradient(1);
    CHECK(model->evaluator()->evaluate_values(std::vector{1.0}, gradient).prior == Approx(std::log(4) + 3));
    CHECK(gradient[0] == Approx(std::log(4) + 1.5));
}

TEST_CASE("a link reaches its family through a let and an index") {
    const auto model = compile(R"(
data: {hit: [0, 1], arm: [a, b]}
model:
  priors:
    score[arm]: flat()
  let:
    chance: inv_logit(score)
  likelihood:
    hit: bernoulli(chance[arm])
)");
    CHECK(model->evaluator()->evaluate_values(std::vector{900.0, -900.0}, {}).likelihood == Approx(-1800));
}

TEST_CASE("the model view gives an operand as an affine map of the values, if it is one") {
    const auto model = compile(data + R"(
model:
  priors:
    s: flat()
    a[pet]: flat()
  let:
    shifted: a + 2 * s
  likelihood:
    x: normal(1 + shifted[pet] - X @ [s, 3], exp(s))
)");
    const auto affine = model->affine(2, 0);
    REQUIRE(affine);
    const std::vector<double> values{3, 10, 20};
    const std::vector<double> expected{27 - 9, 17 - 21, 27 - 33};
    for (std::size_t row = 0; row < 3; ++row) {
        double sum = affine->offset(row);
        for (const Affine::Term& term : affine->terms) {
            sum += term.factor(row) * values[term.column(row)];
        }
        CHECK(sum == expected[row]);
    }
    CHECK_FALSE(model->affine(2, 1));
    CHECK(model->terms()[2].parents == std::vector<std::string>{"s", "a"});
}

TEST_CASE("powers have their slopes at zero, below it, and where the result is too small to hold") {
    const auto model = compile(R"(
data: {power: [3, 1, 0, 3, -1, 2.5, 0.5, 4, 1.5]}
model:
  priors:
    base[9]: flat()
  likelihood:
    power: custom(base^power)
)");
    const auto evaluator = model->evaluator();
    const auto expect = [&](const std::vector<double>& bases, double sum, const std::vector<double>& slopes) {
        std::vector<double> gradient(9);
        CHECK_THAT(evaluator->evaluate(bases, gradient).total(), WithinRel(sum, 1e-14));
        for (std::size_t index = 0; index < slopes.size(); ++index) {
            CHECK_THAT(gradient[index], WithinRel(slopes[index], 1e-14));
        }
    };
    expect({2, -3, 7, -2, -4, 4, 16, -1, 9}, 61.75, {12, 1, 0, 12, -1.0 / 16, 20, 0.125, -4, 4.5});
    expect({0, 0, 0, 1e-120, -4, 0, 16, -1, 9}, 32.75, {0, 1, 0, 3e-240, -1.0 / 16, 0, 0.125, -4, 4.5});
}
