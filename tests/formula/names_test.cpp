#include "formula/rows.hpp"

using namespace credence;
using namespace credence::testing;
using namespace credence::testing::formulas;

TEST_CASE("the names in the results give values to the parameters") {
    const std::string text = pipeline("y ~ x + colour + (1 + z | size)");
    const Point point(text);
    std::string values = "'colour[green]': " + number_text(point["colour[green]"]);
    for (const std::string name : {"Intercept", "x", "colour[red]", "sigma", "sd(Intercept|size)",
                                   "sd(z|size)", "cor(Intercept,z|size)"}) {
        values += ", '" + name + "': " + number_text(point[name]);
    }
    for (const std::string name : {"Intercept|size", "z|size"}) {
        values += ", '" + name + "': [" + number_text(point[name + "[l]"]) + ", " +
                  number_text(point[name + "[s]"]) + "]";
    }
    const Results results = run(text + "steps: [{log_density: {at: {" + values + "}}}]").steps[0].results;
    CHECK_THAT(results.value("log_likelihood").number(), WithinRel(point.log_likelihood, 1e-9));
    CHECK(results.table("gradient").rows[1][0].text() == "x");
    CHECK(refusal(text + "steps: [{nuts: {init: {x: 1, _sigma: 2}}}]") == "accepted");
    CHECK_THAT(refusal(text + "steps: [{nuts: {init: {Intercept: 1}}}]"),
               ContainsSubstring("slopes that go with an intercept"));
    CHECK_THAT(refusal(text + "steps: [{nuts: {init: {sigm: 1}}}]"),
               ContainsSubstring("did you mean 'sigma'"));
}

TEST_CASE("no hidden name reaches a warning, a value or a table") {
    const RunReport report =
        run(pipeline("y ~ x + (1 | colour)") +
            "steps: [{nuts: {warmup: 10, draws: 10}}, sensitivity, {simulate: {at: {x: 2}}}]");
    REQUIRE(!report.steps[0].results.warnings.empty());
    CHECK_THAT(warnings_of(report.steps[0].results), !ContainsSubstring(" _"));
    CHECK_THAT(report.steps[0].results.value("transform").text(),
               ContainsSubstring("Intercept (centred), x, Intercept|colour"));
    CHECK(std::get<Value::List>(report.steps[1].results.value("priors").content()).items[1].text() == "x");
    CHECK(report.steps[2].results.table("parameters").at("x", "value").number() == 2);
    CHECK(report.steps[2].results.table("parameters").rows[0][0].text() == "Intercept");
}

TEST_CASE("an outcome of two labels answers to its column's name") {
    const std::string model = pipeline("size ~ x", "  family: bernoulli");
    CHECK(cell(at_values(model, {0, 0}, "predict: {of: size}", 10), 0, "mean", "size") == 0.5);
    CHECK(cell(at_values(model, {0, 0}, "predict", 10), 0, "mean", "size_is_s") == 0.5);
    CHECK(refusal(model + "\nsteps: [nuts, {effect: {treatment: x, outcome: size}}, {loo: {of: size}}]") ==
          "accepted");
}

TEST_CASE("a formula has `let` and `keep`") {
    const Point point(pipeline("y ~ double + colour",
                               "  let: {double: 2 * x, ratio: Intercept / sigma}\n"
                               "  keep: {half: double / 2, gap: 'colour[red] - colour[green]', own: ratio}"));
    CHECK(point["half"] == point["double"] / 2);
    CHECK(point["gap"] == point["colour[red]"] - point["colour[green]"]);
    CHECK_THAT(point["own"], WithinRel(point["Intercept"] / point["sigma"], 1e-12));
    CHECK_THAT(Pipeline::from_text(
                   pipeline("y ~ x + z + k", "  priors: {coefficients: horseshoe(0.1), k: 'normal(0, 1)'}"))
                   .describe(),
               ContainsSubstring("_coefficients[2]: horseshoe(0.1)"));
}

TEST_CASE("a formula may lag its outcome, and then forecasts") {
    const std::string model = "data: {t: [3, 1, 2, 4], y: [4, 1, 2, 8.5]}\nmodel: {formula: y ~ lag(y), "
                              "series: {time: t}, priors: {Intercept: 'normal(0, 1)'}}";
    CHECK_THAT(cell(at_values(model, {1, 2, 1e-9}, "forecast: {steps: 2}", 10), 1, "mean"),
               WithinAbs(37, 1e-6));
}
