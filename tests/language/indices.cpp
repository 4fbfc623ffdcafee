// Lines and sums with indices, against the same models written with vectors.

#include "support/catch.hpp"
#include "support/known_values.hpp"

using namespace credence;
using namespace credence::testing;

namespace {

const std::string data =
    "{N: 4, x: [0.5, -1, 2, 1.5], g: [b, a, b, c], k: [2, 1, 3, 2], year: [2003, 2001, 2003, 2002], "
    "X: [[1, 2, 0.5], [0, -1, 3], [2, 2, 1], [-1, 0.3, 0]], y: [1.2, 0.4, 2.5, 0.9], "
    "A: [[[1, 2], [3, 4]], [[5, 6], [7, 8]], [[9, 10], [11, 12]]]}";
const std::string priors = "s: 'lognormal(0, 1)', 'b[3]': 'normal(0, 1)', 'a[g]': 'normal(0, 1)', "
                           "'u[4]': 'normal(0, 1)', 'L[4, 2]': 'normal(0, 1)', 'F[2, 3]': 'normal(0, 1)', "
                           "'c[year]': 'normal(0, 1)'";

/// At a point that is the same for all models of one dimension: the density, and then its gradient.
std::vector<double> density_and_gradient(const std::string& pipeline) {
    const auto model = compile(pipeline);
    const auto evaluator = model->evaluator();
    std::vector<double> position(evaluator->dimension());
    Random random(3);
    std::ranges::generate(position, [&] { return random.uniform() - 0.4; });
    std::vector<double> result(1 + position.size());
    result[0] = evaluator->evaluate(position, std::span(result).subspan(1)).total();
    return result;
}

void check_same(const std::string& pipeline, const std::string& by_hand) {
    const std::vector<double> found = density_and_gradient(pipeline);
    const std::vector<double> expected = density_and_gradient(by_hand);
    REQUIRE(found.size() == expected.size());
    for (std::size_t place = 0; place < found.size(); ++place) {
        CHECK_THAT(found[place], WithinAbs(expected[place], 1e-9 * (1 + std::abs(expected[place]))));
    }
}

/// Each element of the `let` v counts, with a weight of its own.
std::string with_let(const std::string& line) {
    return "data: " + data + "\nmodel:\n  priors: {" + priors + "}\n  let:\n    " + line +
           "\n  potentials:\n    weighed: sum(sin(cumsum(v)))";
}

std::string with_lines(const std::string& lines) {
    return "data: " + data + "\nmodel:\n  priors: {" + priors + "}\n  likelihood:\n    " + lines;
}

} // namespace

TEST_CASE("a let with indices is its vector form") {
    const auto [indexed, by_hand] = GENERATE(table<std::string, std::string>({
        {"v[i in 1:N]: a[g[i]] + s * x[i]", "a[g] + s * x"},
        {"v[i in 1:N]: s", "s + 0 * x"},
        {"v[i in 1:N]: u[i] * i", "u * (1:N)"},
        {"v[i in 2:N]: u[i] - u[i - 1]", "u[2:4] - u[1:3]"},
        {"v[i in 1:N]: X[i, :] @ b", "X @ b"},
        {"v[i in 1:N]: b @ X[i]", "X @ b"},
        {"v[j in 1:3]: X[:, j] @ u", "u @ X"},
        {"v[i in 1:N]: sum(X[i, j] * b[j] for j in 1:3)", "X @ b"},
        {"v[i in 1:N]: sum(X[i, :] * b)", "X @ b"},
        {"v[i in 1:N]: mean(X[i, j] * b[j] for j in 1:3)", "X @ b / 3"},
        {"v[i in 1:N]: sum(exp(X[i, j] * b[j]) for j in 1:3 if j != 2)",
         "exp(X[:, 1] * b[1]) + exp(X[:, 3] * b[3])"},
        {"v[i in 1:N, j in 1:3]: sum(L[i, r] * F[r, j] for r in 1:2)", "L @ F"},
        {"v[j in 1:3, i in 1:N]: L[i, :] @ F[:, j]", "transpose(L @ F)"},
        {"v[i in 1:N]: L[i, :] @ F", "L @ F"},
        {"v[j in 1:3]: L @ F[:, j]", "transpose(L @ F)"},
        {"v[i in 1:N]: L[i, :] @ F[:, k[i]]", "(L @ F)[1:4 + 0, :][(1:4) + 0, k]"},
        {"v[i in 1:N, j in 1:3]: u[i] * b[j]", "columns(u, 0) @ transpose(columns(b, 0))"},
        {"v[t in 1:N]: sum(u[r] for r in 1:t)", "cumsum(u)"},
        {"v[t in 1:N]: sum(x[r] * u[t - r] for r in 1:t - 1)",
         "'[0, x[1] * u[1], x[1] * u[2] + x[2] * u[1], x[1] * u[3] + x[2] * u[2] + x[3] * u[1]]'"},
        {"v[t in 1:3]: where(t < 3, sum(log(s * (1.9 - x[r])) for r in 1:t), 0)",
         "concat(cumsum(log(s * (1.9 - x[1:2]))), 0)"},
        {"v: u * sum(t for t in 1:N if t > 1 and x[t - 1] > 0)", "6 * u"},
        {"v[t in 1:3]: max(u[r] for r in 1:t)", "'[u[1], max(u[1:2]), max(u[1:3])]'"},
        {"v[t in 1:3]: prod(u[r] for r in 1:t - 1)", "'[1, u[1], u[1] * u[2]]'"},
        {"v[t in 1:3]: exp(log_sum_exp(u[r] for r in 2:t))", "'[0, exp(u[2]), exp(u[2]) + exp(u[3])]'"},
        {"v[i in 1:N]: softmax(X[i, :] * s)", "softmax(X * s)"},
        {"v[i in 1:N]: softmax(X[i, :] * s)[k[i]]", "softmax(X * s)[(1:4) + 0, k]"},
        {"v[i in 1:N]: '[u[i], s]'", "columns(u, s)"},
        {"v[t in 1:3]: u[t:t + 1] @ [1, -1]", "u[1:3] - u[2:4]"},
        {"v[t in 1:N]: where(t > 1, u[t - 1], s)", "concat(s, u[1:3])"},
        {"v[h in g]: a[h] * mean(x[i] for i in 1:N if g[i] == h)", "a * mean_by(x, g)"},
        {"v[h in g]: a[h] * (h == \"b\")", "a * [0, 1, 0]"},
        {"v[t in year]: c[t] * (t - 2000)", "c * [1, 2, 3]"},
        {"v[t in 2002:2003]: c[t] - c[t - 1]", "c[2002:2003] - c[2001:2002]"},
        {"v[j in 1:3]: b[j] * A[j, 2, 1]", "b * [3, 7, 11]"},
        {"v[j in 1:3]: A[j, :, :] @ [s, 1]", "A[:, :, 1] * s + A[:, :, 2]"},
        {"v[i in 1:N]: log_density(normal(u[i], s), y[i])", "log_density(normal(u, s), y)"},
        {"v[i in 1:N]: log_density(mv_normal(b, diag([s, 1, 2])), X[i, :])",
         "log_density(mv_normal(b, diag([s, 1, 2])), X)"},
        {"v: u * sum(b[j] * j for j in 1:3)", "u * (b @ [1, 2, 3])"},
        {"v: u + sum(b[j] for j in 1:0)", "u"},
        {"v: u * sum(b[i] * b[j] for i in 1:3 for j in 1:i - 1)", "u * (sum(b)^2 - sum(b^2)) / 2"},
        {"v[i in 1:N]: sum(sum(b[j] * r for j in 1:r) for r in 1:k[i])", "cumsum(cumsum(b) * (1:3))[k]"},
    }));
    CAPTURE(indexed);
    check_same(with_let(indexed), with_let("v: " + by_hand));
}

TEST_CASE("a likelihood with indices observes those elements") {
    const auto [indexed, by_hand] = GENERATE(table<std::string, std::string>({
        {"y[i in 1:N]: normal(u[i], s)", "y: normal(u, s)"},
        {"y[i in 1:N]: truncated(normal(u[i], s), lower=x[i] - 2)",
         "y: truncated(normal(u, s), lower=x - 2)"},
        {"y[i in 1:N]: custom(-(y[i] - u[i])^2)", "y: custom(-(y - u)^2)"},
        {"k[i in 1:N]: categorical(softmax(X[i, :] * s))", "k: categorical(softmax(X * s))"},
        {"X[i in 1:N]: mv_normal(b * u[i], diag([s, 1, 2]))",
         "X: mv_normal(columns(u, 0) @ transpose(columns(b, 0)), diag([s, 1, 2]))"},
        {"y[t in 2:N]: normal(s * y[t - 1], 1)\n    y[1]: normal(0, 1)",
         "y: normal(s * concat(0, y[1:3]), 1)"},
        {"y[2:3]: normal(s, 1)", "y: weighted(normal(s, 1), [0, 1, 1, 0])"},
        {"X[i in 1:2, j in 1:i]: normal(b[j], 1)",
         "y: weighted(normal([b[1], b[1], b[2], 0] - [1, 0, -1, 0] + y, 1), [1, 1, 1, 0])"},
        {"A[j in 1:3, p in 1:2, q in 1:2]: normal(b[j] * F[p, q], s)",
         "A: normal([b[1] * F[:, 1:2], b[2] * F[:, 1:2], b[3] * F[:, 1:2]], s)"},
    }));
    CAPTURE(indexed);
    check_same(with_lines(indexed), with_lines(by_hand));
}

TEST_CASE("priors and potentials take indices, and results have their labels") {
    const std::string pipeline = model_of(
        "{g: [b, a]}", "'w[t in 0:2]': 'normal(t, 1)', 'z[h in g, j in 1:2, 2]': 'normal(0, 1)'", "");
    const auto model = compile(pipeline);
    CHECK(model->quantities()[0].shape.element_name("w", 0) == "w[0]");
    CHECK(model->quantities()[1].shape.element_name("z", 5) == "z[b,1,2]");
    check_same(pipeline + "\n  potentials: {'smooth[t in 1:2]': '-(w[t] - w[t - 1])^2'}",
               model_of("{}", "w: 'normal([0, 1, 2], 1)', 'z[8]': 'normal(0, 1)'", "") +
                   "\n  potentials: {smooth: '-(w[2:3] - w[1:2])^2'}");
}

TEST_CASE("an index by labels finds rows that have one each, in any order") {
    const std::string studies = "{study: [c, a, b], y: [3, 1, 2], se: [0.3, 0.1, 0.2]}";
    check_same(
        model_of(studies, "'theta[study]': 'normal(0, 1)'", "'y[s in study]': 'normal(theta[s], se[s])'"),
        model_of(studies, "'theta[study]': 'normal(0, 1)'", "y: 'normal(theta[study], se)'"));
}

TEST_CASE("discrete parameters are summed out of lines with indices") {
    const std::string own = "'m[2]': 'normal(0, 1)', 'z[N]': 'categorical([0.3, 0.7])'";
    check_same(model_of(data, own, "'y[i in 1:N]': 'normal(m[z[i]] * x[i], 1)'"),
               model_of(data, "'m[2]': 'normal(0, 1)'",
                        "y: 'mixture([0.3, 0.7], normal(m[1] * x, 1), normal(m[2] * x, 1))'"));
}

TEST_CASE("a range over the rows follows new rows, and a sum over them all stays as fitted") {
    const std::string model = model_of(data, "slope: flat()", "'y[i in 1:N]': 'normal(mu[i], 1)'",
                                       "'mu[i in 1:N]': 'slope * (x[i] - mean(x[j] for j in 1:N))'");
    const std::string at = GENERATE("[3, 5]", "[3, 5, 0, 0, 0, 0]");
    const Results results = at_values(model, {2}, "predict: {at: {x: " + at + "}}");
    CHECK(results.table("y").rows.size() == (at.size() > 6 ? 6 : 2));
    CHECK_THAT(cell(results, 1, "mean", "y"), WithinAbs(2 * (5 - 0.75), 1e-9));
    CHECK(results.warnings.empty());
    CHECK_THAT(
        at_values(model, {2}, "effect: {treatment: x, outcome: y, values: [0, 3]}").value("mean").number(),
        WithinAbs(6, 1e-9));
}

TEST_CASE("a group that is new gets its element of a let by levels") {
    const std::string model = model_of(data, "'a[g]': 'normal(5, 0.001)'", "y: 'normal(twice[g], 1)'",
                                       "'twice[h in g]': '2 * a[h]'");
    const Results results = at_values(model, {1, 2, 3}, "predict: {at: {g: [c, new]}}");
    CHECK_THAT(cell(results, 0, "mean", "y"), WithinAbs(6, 1e-9));
    CHECK_THAT(cell(results, 1, "mean", "y"), WithinAbs(10, 0.01));
}

TEST_CASE("rows that read other rows say so at new rows") {
    const Results results = at_values(
        model_of(data, "slope: flat()", "'y[t in 1:N]': 'normal(slope * sum(x[r] for r in 1:t), 1)'"), {2},
        "predict: {at: {x: [3, 5]}}");
    CHECK_THAT(cell(results, 1, "mean", "y"), WithinAbs(16, 1e-9));
    CHECK_THAT(results.warnings.at(0), ContainsSubstring("other rows"));
}

TEST_CASE("faults in indices are refused with their cause") {
    const auto [line, words] = GENERATE(table<std::string, std::string>({
        {"v[t in 1:N]: u[t - 1]", "no element labelled '0', where t = 1"},
        {"v[t in 1:N]: where(s > 1, 0, u[t - 1])", "where t = 1"},
        {"v[t in 1:N]: where(u[1], 0, u[t - 1])", "where t = 1"},
        {"v[t in 2:N]: v[t - 1] + 1", "can refer to itself only through lag"},
        {"v[t in 1:N]: sum(u[1:t])", "sum(x[s] for s in 1:t)"},
        {"v[t in 1:N]: mean(u[r] for r in 2:t)", "mean has no terms, where t = 1"},
        {"v[t in 1:N]: exp(u[r] for r in 1:t)", "can't take `for`"},
        {"v[i in 1:2]: sum(X[[i, i], [1, 2]])", "only one subscript"},
        {"v: sum(i for i in 1:N if log(x[i]) > 0)", "neither true nor false where i = 2"},
        {"v[t in N]: t", "write t in 1:n"},
        {"v[t in 1:s]: t", "depends on a parameter"},
        {"v[t in 1:2.5]: t", "whole number"},
        {"v[t in 3:2]: t", "no values"},
        {"v[i in 1:N, j in 1:i]: 1", "can't depend on another's index"},
        {"v[i in 1:N, i in 1:N]: 1", "named twice"},
        {"v[i in 1:1e6, j in 1:1e6]: 1", "more than the limit"},
        {"v: 1:1e12", "more than the limit"},
        {"v: X * b", "write indices"},
        {"v[i in 1:2]: '[[[[[[i]]]]]]'", "6 dimensions"},
    }));
    CAPTURE(line);
    CHECK_THAT(refusal(with_let(line) + "\nsteps: [nuts]"), ContainsSubstring(words));
    CHECK_THAT(refusal(with_lines("y[1:3]: normal(s, 1)\n    y[3:4]: normal(s, 1)") + "\nsteps: [nuts]"),
               ContainsSubstring("a second time"));
}

TEST_CASE("a likelihood's indices never stand in for another axis") {
    CHECK_THAT(refusal(with_lines("X[:, j in 1:3]: normal(X, 1)") + "\nsteps: [nuts]"),
               ContainsSubstring("needs one too"));
    CHECK_THAT(refusal(with_lines("k[i in 1:2]: categorical(i / 3)") + "\nsteps: [nuts]"),
               ContainsSubstring("a vector for each index"));
}

TEST_CASE("at new rows an equation keeps the fitted baseline and count, and a summary takes the new count") {
    const std::string model =
        model_of(data, "slope: flat()",
                 "'y[i in 1:N]': 'normal(slope * (x[i] - x[1] - sum(x[j] for j in 1:N) / N), 1)'",
                 "average: 'sum(slope * x[i] for i in 1:N) / N'");
    const std::string at = GENERATE("at: {x: [10, 20]}", "at: {x: [10, 20], N: 2}");
    CHECK_THAT(cell(at_values(model, {2}, "predict: {" + at + "}"), 1, "mean", "y"),
               WithinAbs(2 * (20 - 0.5 - 0.75), 1e-9));
    CHECK_THAT(cell(at_values(model, {2}, "predict: {of: average, " + at + "}"), 0, "mean", "average"),
               WithinAbs(30, 1e-9));
}

TEST_CASE("columns may be named for, in and if, or have brackets") {
    check_same(model_of("{for: [1, 2], in: [3, 4], if: 2, 'y[1]': [0, 1]}", "m: flat()",
                        "'y[1]': 'normal(m * for + in, if)'"),
               model_of("{y: [0, 1]}", "m: flat()", "y: 'normal(m * [1, 2] + [3, 4], 2)'"));
}

TEST_CASE("a function is its body, with the arguments in place") {
    const auto [functions, line, by_hand] = GENERATE(table<std::string, std::string, std::string>({
        {"'f(x, n)': x^n + s", "y: normal(f(u, 2), 1)", "y: normal(u^2 + s, 1)"},
        {"'f(x, n)': x - n", "y: normal(2 * f(n=1, x=u), 1)", "y: normal(2 * (u - 1), 1)"},
        {"'exp(x)': 2 * x", "y: normal(exp(u), 1)", "y: normal(2 * u, 1)"},
        {"'robust(m)': 'student_t(4, m, s)'", "y[i in 1:N]: robust(u[i])", "y: student_t(4, u, s)"},
        {"'positive(d)': 'truncated(d, lower=0)'", "y: positive(normal(u, s))",
         "y: truncated(normal(u, s), lower=0)"},
        {"'f(p)': 'p * x[2]'", "y[x in 1:N]: normal(f(u[x]), 1)", "y: normal(u * x[2], 1)"},
        {"'f(p)': 'sum(p * i for i in 1:2)'", "y[i in 1:N]: normal(f(f(u[i])), 1)", "y: normal(9 * u, 1)"},
        {"'f(row)': 'row[1] * row[3]'", "y[i in 1:N]: normal(s * f(X[i]), 1)",
         "y: normal(s * X[:, 1] * X[:, 3], 1)"},
    }));
    CAPTURE(functions);
    check_same(with_lines(line) + "\n  functions: {" + functions + "}", with_lines(by_hand));
}

TEST_CASE("an error in a function points into its body, and names the call") {
    const auto refusal_of = [](const std::string& functions, const std::string& call) {
        return refusal(with_lines("y: normal(" + call + ", 1)") + "\n  functions:\n    " + functions +
                       "\nsteps: [nuts]");
    };
    const std::string report = refusal_of("f(p): p + b", "f(u)");
    CHECK_THAT(report, ContainsSubstring(":7:13:") && ContainsSubstring("in the call of f at") &&
                           ContainsSubstring(":5:15"));
    CHECK_THAT(refusal_of("f(p): p", "f(u, 1)"), ContainsSubstring("too many arguments for f"));
    CHECK_THAT(refusal_of("f(p): h(p)\n    h(p): f(p)", "0"), ContainsSubstring("f -> h -> f"));
    std::string doubling = "f0(p): p + p";
    for (int level = 1; level < 40; ++level) {
        doubling += "\n    f" + std::to_string(level) + "(p): f" + std::to_string(level - 1) + "(p + p)";
    }
    CHECK_THAT(refusal_of(doubling, "0"), ContainsSubstring("more than the limit"));
}
