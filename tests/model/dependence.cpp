#include "support/catch.hpp"
#include "support/known_values.hpp"

using namespace credence;
using namespace credence::testing;

namespace {

std::shared_ptr<const Model> with_mean(const std::string& mean) {
    return compile(model_of("{x: [1, 2, 4], g: [a, b, a], y: [0, 1, 2]}",
                            "'b[3]': 'normal(0, 1)', k: 'normal(0, 1)'", "y: 'normal(" + mean + ", 1)'",
                            "late: x > k"));
}

} // namespace

TEST_CASE("a term names the parameters at which its density jumps") {
    using Names = std::vector<std::string>;
    CHECK(with_mean("where(late, b[1], b[2])")->terms().back().jumps == Names{"k"});
    CHECK(with_mean("k * (exp(b) < 1)")->terms().back().jumps == Names{"b"});
    CHECK(with_mean("where(k, b, 0)")->terms().back().jumps == Names{"k"});
    CHECK(with_mean("where(x > 1, b, k) + max(x, k) + abs(k)")->terms().back().jumps.empty());
}

TEST_CASE("a linear function of the parameters has an affine map that gives its values") {
    const std::string mean =
        GENERATE("sum(b)", "mean(2 * b + x) * x", "cumsum(b * x + 1) - k", "center(b)", "b @ x",
                 "b @ diag(x)", "sum(columns(b, x, k) @ diag(x), axis=2)", "where(x > 1, b, 3 * k)",
                 "concat(7, b[1:2])", "mean_by(b, g)[g]", "sum(cumsum(b)) / length(x)");
    CAPTURE(mean);
    const auto model = with_mean(mean);
    const std::vector values{0.5, -2.0, 7.0, 1.25};
    const std::optional<Affine> affine = model->affine(2, 0);
    REQUIRE(affine);
    const auto evaluator = model->evaluator();
    const Operand expected = evaluator->operands(2, values)[0];
    for (std::size_t row = 0; row < 3; ++row) {
        double value = affine->offset(row);
        for (const Affine::Term& term : affine->terms) {
            value += term.factor(row) * values[term.column(row)];
        }
        CHECK_THAT(value, WithinAbs(expected.at(row), 1e-12));
    }
}

TEST_CASE("a function that is not linear has none") {
    const std::string mean =
        GENERATE("sum(exp(b))", "sd(b)", "b @ b", "where(late, b, 0)", "max(b)", "standardize(b)");
    CHECK_FALSE(with_mean(mean)->affine(2, 0));
}

TEST_CASE("conjugate solves a model of a sum") {
    // The sum of two standard normals has variance 2, so y is normal(0, sqrt(3)).
    const RunReport report =
        run(model_of("{y: 2}", "'b[2]': 'normal(0, 1)'", "y: 'normal(sum(b), 1)'") + "\nsteps: [conjugate]");
    CHECK_THAT(report.steps[0].results.value("log_evidence").number(),
               WithinAbs(-0.5 * std::log(6 * std::acos(-1.0)) - 4.0 / 6, 1e-12));
}

TEST_CASE("the steps of an operand may share buffers, but not while a value is still needed") {
    const auto model =
        with_mean("exp(b * k) + (b * k) * x + concat((b + k)[2:3], 0) - (b - x) * (b + x) + b * k");
    const auto evaluator = model->evaluator();
    for (const std::vector<double>& values :
         {std::vector{0.5, -2.0, 7.0, 0.25}, std::vector{1.0, 3.0, -1.0, -0.5}}) {
        const Operand found = evaluator->operands(2, values)[0];
        const double k = values[3];
        for (std::size_t row = 0; row < 3; ++row) {
            const double b = values[row];
            const double x = std::array{1, 2, 4}[row];
            const double next = row < 2 ? values[row + 1] + k : 0;
            CHECK_THAT(found.at(row),
                       WithinAbs(std::exp(b * k) + b * k * x + next - b * b + x * x + b * k, 1e-12));
        }
    }
}
