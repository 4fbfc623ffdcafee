#include "support/catch.hpp"
#include "support/known_values.hpp"

using namespace credence;
using namespace credence::testing;

namespace {

/// The labels have the probabilities 0.5, 0.25 and 0.25.
std::string with_labels(const std::string& labels, const std::string& rows, const std::string& family) {
    const auto table = write_file(fresh_folder() / "answers.csv", "y\n" + rows);
    return model_of("{file: " + table.string() + ", levels: {y: " + labels + "}}", "b: 'normal(0, 1)'",
                    "y: '" + family + "'");
}

const std::string ranked = "ordered_logistic(b, [0, log(3)])";
const std::string unranked = "categorical([0.5, 0.25 + b, 0.25 - b])";

std::string notes_of(const Results& results) {
    return results.notes.empty() ? "" : results.notes.front();
}

} // namespace

TEST_CASE("labels that are numbers are reported as those numbers") {
    const std::string model = with_labels("[0, 4, 10]", "0\n10\n4\n10\n", GENERATE(ranked, unranked));
    const Results predicted = at_values(model, {0}, "predict");
    CHECK(cell(predicted, 0, "mean") == Approx(3.5));
    CHECK(cell(predicted, 0, "aleatoric") == Approx(29 - 3.5 * 3.5));
    CHECK(cell(predicted, 0, "low") == 0);
    CHECK(cell(predicted, 0, "high") == 10);
    const Results checked = at_values(model, {0}, "ppc: {statistics: [mean, zeros]}");
    CHECK(cell(checked, 0, "observed", "checks") == 6);
    CHECK_THAT(cell(checked, 0, "replicated", "checks"), WithinAbs(3.5, 2.1 * noise));
    CHECK(cell(checked, 1, "observed", "checks") == 0.25);
    CHECK(at_values(model, {0}, "goodness_of_fit").value("mae").number() == Approx(17.0 / 4));
}

TEST_CASE("labels with no order get shares, and no mean") {
    const std::string model = with_labels("[bus, car, rail]", "bus\nrail\ncar\nrail\n", unranked);
    const Results predicted = at_values(model, {0}, "predict");
    CHECK(std::isnan(cell(predicted, 0, "mean")));
    CHECK(cell(predicted, 0, "probability", "y_probabilities") == Approx(0.5));
    CHECK(predicted.warnings.empty());
    const Results checked = at_values(model, {0}, "ppc");
    CHECK(checked.table("checks").at(2, "statistic").text() == "share of rail");
    CHECK(cell(checked, 2, "observed", "checks") == 0.5);
    CHECK_THAT(cell(checked, 2, "replicated", "checks"), WithinAbs(0.25, noise / 4));
}

TEST_CASE("censored rows are drawn beyond their limits before they are compared") {
    // Beyond a limit c, a unit exponential is c plus another. Below 1 its mean is (e - 2) / (e - 1).
    const std::string data = "{y: [0.5, 2, 40, 1], low: [0, 0, 0, 1], high: [0, 1, 1, 0]}";
    const std::string part = "censored(exponential(r), left_censored=low, right_censored=high)";
    const std::string family =
        GENERATE(false, true) ? "mixture([0.5, 0.5], " + part + ", " + part + ")" : part;
    const Results results = at_values(model_of(data, "r: exponential(1)", "y: '" + family + "'"), {1},
                                      "ppc: {statistics: [sum]}");
    CHECK_THAT(cell(results, 0, "observed", "checks"),
               WithinAbs(44.5 + (std::exp(1) - 2) / (std::exp(1) - 1), 1.5 * noise));
    CHECK_THAT(cell(results, 0, "replicated", "checks"), WithinAbs(4, 2 * noise));

    // A count that is "1 or more" has the mean 1 / (1 - exp(-1)).
    const Results counts = at_values(model_of("{y: [1], high: [1]}", "r: exponential(1)",
                                              "y: 'censored(poisson(r), right_censored=high)'"),
                                     {1}, "ppc: {statistics: [sum]}");
    CHECK_THAT(cell(counts, 0, "observed", "checks"), WithinAbs(1 / (1 - std::exp(-1)), noise));
}

TEST_CASE("goodness_of_fit takes a censored row's error over its possible values") {
    // The second row is 3 plus a unit exponential, against a mean of 1.
    const Results results = at_values(model_of("{y: [1, 3], high: [0, 1]}", "r: exponential(1)",
                                               "y: 'censored(exponential(r), right_censored=high)'"),
                                      {1}, "goodness_of_fit");
    CHECK_THAT(results.value("mae").number(), WithinAbs(1.5, noise / 2));
    CHECK_THAT(results.value("rmse").number(), WithinAbs(std::sqrt(5), noise));
    CHECK(results.warnings.empty());
}

TEST_CASE("the centre of a symmetric family serves where it has no mean") {
    const std::string family = GENERATE("cauchy(b * x, 1)", "student_t(0.7, b * x, 1)",
                                        "mixture([0.9, 0.1], normal(b * x, 1), cauchy(b * x, 3))",
                                        "censored(cauchy(b * x, 1), right_censored=0)");
    CAPTURE(family);
    const std::string model =
        model_of("{x: [0, 1, 2], y: [1, 2, 9]}", "b: 'normal(0, 1)'", "y: '" + family + "'");
    const Results predicted = at_values(model, {2}, "predict");
    CHECK(cell(predicted, 2, "mean") == Approx(4));
    CHECK(cell(predicted, 2, "epistemic") == 0);
    CHECK(cell(predicted, 2, "sd") == infinity);
    CHECK_THAT(notes_of(predicted), ContainsSubstring("its centre serves"));
    CHECK(at_values(model, {2}, "goodness_of_fit").value("mae").number() == Approx(2));
    const Results effect = at_values(model, {2}, "effect: {treatment: x, outcome: y}");
    CHECK(effect.value("mean").number() == Approx(2));
    CHECK_THAT(notes_of(effect), ContainsSubstring("its centre serves"));
}

TEST_CASE("rows that are worked on a few at a time keep their own arguments") {
    std::string text = "x,y\n";
    for (int row = 0; row < 150; ++row) {
        text += std::to_string(row) + "," + std::to_string(row + 1) + "\n";
    }
    const std::string model = model_of(write_file(fresh_folder() / "rows.csv", text).string(),
                                       "b: 'normal(0, 1)'", "y: 'truncated(normal(b * x, 1), lower=x)'");
    CHECK_THAT(cell(at_values(model, {1}, "predict", 4), 149, "mean"),
               WithinAbs(149 + std::sqrt(2 / std::acos(-1.0)), 1e-6));
    CHECK_THAT(cell(at_values(model, {1}, "counterfactual: {do: {x: x / 2}, outcome: y}", 4), 140, "mean"),
               WithinAbs(71, 1e-6));
}

TEST_CASE("simulated categories that are numbers serve as those numbers") {
    const std::string file = write_file(fresh_folder() / "sizes.csv", "k,y\n10,1\n20,2\n50,5\n");
    const auto model = [&](const std::string& levels, const std::string& probabilities) {
        return model_of("{file: " + file + levels + "}", "'u[k]': 'normal(0, 1)'",
                        "k: 'categorical(" + probabilities + ")', y: 'normal(k / 10 + u[k], 1)'");
    };
    for (const std::string& listed :
         {model(", levels: {k: [10, 50, 20]}", "[0, 1, 0]"), model("", "softmax(1000 * u)")}) {
        const auto fitted = compile(listed);
        const bool is_listed = listed.find("levels") != std::string::npos;
        Outcomes drawn;
        drawn.values["k"] = std::vector(3, is_listed ? 2.0 : 3.0);
        const auto simulated = fitted->with_outcomes(drawn);
        const std::vector<double> values{0.1, 0.2, 0.3};
        CHECK(simulated->evaluator()->operands(2, values)[0].at(0) == Approx(is_listed ? 5.2 : 5.3));
        CHECK_NOTHROW(run(listed + "\nsteps: [simulate]"));
    }
    CHECK_THAT(refusal(model("", "[0.2, 0.3, 0.5]") + "\nsteps: [nuts]"),
               ContainsSubstring("levels: {k: [10, 20, 50]}"));
}
