#include "formula/rows.hpp"

#include <numbers>

using namespace credence;
using namespace credence::testing;
using namespace credence::testing::formulas;

TEST_CASE("operators expand as in R") {
    CHECK(coefficients("1") == Names{"Intercept"});
    CHECK(coefficients("x * z") == Names{"Intercept", "x", "z", "x:z"});
    CHECK(coefficients("x:z + x + x + z:x") == Names{"Intercept", "x", "x:z"});
    CHECK(coefficients("x * z - z:x - 1") == Names{"x", "z"});
    CHECK(coefficients("-1 + x") == Names{"x"});
    CHECK(coefficients("(x + z + k)^2") == Names{"Intercept", "x", "z", "k", "x:z", "x:k", "z:k"});
    CHECK(coefficients("(x + z) / k") == Names{"Intercept", "x", "z", "x:z:k"});
    CHECK(coefficients("log(x) + I(x^2) + {z ** 2} + `my rate` + offset(k)") ==
          Names{"Intercept", "log(x)", "I(x^2)", "{z ** 2}", "my rate"});
}

TEST_CASE("a factor loses its first level just where the other terms span it") {
    CHECK(coefficients("colour") == Names{"Intercept", "colour[green]", "colour[red]"});
    CHECK(coefficients("0 + colour + size") ==
          Names{"colour[blue]", "colour[green]", "colour[red]", "size[s]"});
    CHECK(coefficients("factor(dose)") == Names{"Intercept", "factor(dose)[10]"});
    CHECK(coefficients("x * size") == Names{"Intercept", "x", "size[s]", "x:size[s]"});
    CHECK(coefficients("size / x") == Names{"Intercept", "size[s]", "size[l]:x", "size[s]:x"});
    // However they are written, the six cells take six coefficients, none of them redundant.
    for (const char* cells :
         {"colour * size", "colour:size", "0 + colour:size", "colour / size", "size + colour:size"}) {
        CHECK(coefficients(cells).size() == 6);
    }
}

TEST_CASE("results are on the predictors' own scale") {
    const Point fit(pipeline("log(y) ~ x * size + I(z^2) + offset(k / 10)"));
    const std::string mean = fit.text("Intercept") + " + " + fit.text("x") + " * x + (size == \"s\") * (" +
                             fit.text("size[s]") + " + " + fit.text("x:size[s]") + " * x) + " +
                             fit.text("I(z^2)") + " * z^2 + k / 10";
    CHECK_THAT(fit.log_likelihood,
               WithinRel(by_hand("log(y)", "normal(" + mean + ", " + fit.text("sigma") + ")"), 1e-10));
}

TEST_CASE("each family has its link and its own parameters") {
    const auto check = [](const std::string& left, const std::string& options, const std::string& outcome,
                          auto call) {
        const Point fit(pipeline(left + " ~ z", options));
        const std::string line = fit.text("Intercept") + " + " + fit.text("z") + " * z";
        CHECK_THAT(fit.log_likelihood, WithinRel(by_hand(outcome, call(fit, line)), 1e-10));
    };
    using Line = const std::string&;
    check("y", "  family: student_t", "y", [](const Point& fit, Line line) {
        return "student_t(" + fit.text("df") + ", " + line + ", " + fit.text("sigma") + ")";
    });
    check("size", "  family: bernoulli", "size == \"s\"",
          [](const Point&, Line line) { return "bernoulli(inv_logit(" + line + "))"; });
    const auto binomial = [](const Point&, Line line) { return "binomial(k + x, inv_logit(" + line + "))"; };
    check("k", "  family: binomial\n  trials: k + x", "k", binomial);
    check("cbind(k, x)", "  family: binomial", "k", binomial);
    check("k", "  family: poisson", "k",
          [](const Point&, Line line) { return "poisson(exp(" + line + "))"; });
    check("k", "  family: negative_binomial", "k", [](const Point& fit, Line line) {
        return "negative_binomial(exp(" + line + "), " + fit.text("shape") + ")";
    });
}

TEST_CASE("group effects are correlated, independent, crossed or nested") {
    CHECK(shown("y ~ (1 + x | size)") == Names{"Intercept", "sigma", "sd(Intercept|size)", "sd(x|size)",
                                               "cor(Intercept,x|size)", "Intercept|size[l]",
                                               "Intercept|size[s]", "x|size[l]", "x|size[s]"});
    CHECK(shown("y ~ (x || size)") == shown("y ~ (1 | size) + (0 + x | size)"));
    CHECK(shown("y ~ (1 | size) + (1 | dose)").back() == "Intercept|dose[10]");
    CHECK(shown("y ~ (1 | size / colour)") == shown("y ~ (1 | size) + (1 | size:colour)"));
    CHECK(shown("y ~ (1 | size:dose)").back() == "Intercept|size:dose[s:10]");

    const Point fit(pipeline("y ~ (1 + x | size)"));
    const auto line = [&](const std::string& level) {
        return fit.text("Intercept|size[" + level + "]") + " + " + fit.text("x|size[" + level + "]") + " * x";
    };
    const std::string mean =
        fit.text("Intercept") + " + where(size == \"s\", " + line("s") + ", " + line("l") + ")";
    CHECK_THAT(fit.log_likelihood,
               WithinRel(by_hand("y", "normal(" + mean + ", " + fit.text("sigma") + ")"), 1e-10));
}

TEST_CASE("the printed model is the one that runs") {
    for (const char* formula :
         {"log(y) ~ x * colour + `my rate` + (1 + z | size:dose)", "y ~ 0 + factor(dose) + (z || colour)"}) {
        const std::string printed = Pipeline::from_text(pipeline(formula)).describe();
        const Point pasted(rows + printed.substr(0, printed.find("\n\n")));
        const Point original(pipeline(formula));
        CHECK(pasted.row == original.row);
        CHECK(pasted.log_likelihood == original.log_likelihood);
    }
}

TEST_CASE("default priors leave least squares alone, at any scale and between correlated predictors") {
    const double unit = GENERATE(1e-6, 1.0, 1e7);
    // The residuals, 1 -4 6 -4 1, are orthogonal to every cubic, so least squares gives the parabola itself.
    const std::vector<double> residuals{1, -4, 6, -4, 1};
    std::string years;
    std::string outcomes;
    for (int row = 0; row < 100; ++row) {
        const double lag = row % 5 - 2;
        years += number_text(2000 + lag) + ", ";
        outcomes += number_text(unit * (3 * lag * lag + residuals[row % 5] / 4)) + ", ";
    }
    const RunReport report = run("data: {year: [" + years + "], y: [" + outcomes +
                                 "]}\nmodel: {formula: y ~ year + I(year^2)}\nsteps: [nuts, summary]");
    const Table& summary = report.step("summary").results.table("summary");
    for (const auto& [name, exact] : {std::pair{"Intercept", 12e6}, {"year", -12e3}, {"I(year^2)", 3.0}}) {
        const double allowed =
            5 * summary.at(name, "mcse_mean").number() + 0.05 * summary.at(name, "sd").number();
        CHECK_THAT(summary.at(name, "mean").number(), WithinAbs(exact * unit, allowed));
        CHECK(summary.at(name, "rhat").number() < 1.05);
    }
}

TEST_CASE("a prior is given by the name of a parameter or of its term") {
    const auto priors = [](const std::string& formula, const std::string& given) {
        return Pipeline::from_text(pipeline(formula, "  priors:\n    " + given)).describe();
    };
    CHECK_THAT(priors("y ~ colour", "colour: normal(0, 7)\n    colour[red]: cauchy(0, 9)"),
               ContainsSubstring("_colour_green: normal(0, 7)") &&
                   ContainsSubstring("_colour_red: cauchy(0, 9)"));
    CHECK_THAT(priors("y ~ (x | size)", "sd(x | size): exponential(3)\n    cor(Intercept,x|size): lkj(9)"),
               ContainsSubstring("_sd_x_size: exponential(3)") && ContainsSubstring("lkj(9)"));
    CHECK_THAT(priors("y ~ (x | size)", "cor(Intercept,x|size): uniform(0, 1)"), !ContainsSubstring("lkj"));
    CHECK_THAT(priors("y ~ (1 | size)", "sd(Intercept|size): normal(0, 1)"),
               ContainsSubstring("truncated(normal(0, 1), lower=0)"));
    const Point fit(pipeline("y ~ x", "  priors:\n    Intercept: uniform(40, 41)"));
    CHECK_THAT(fit["Intercept"], WithinAbs(40.5, 0.5));
    CHECK_THAT(refusal(pipeline("y ~ colour", "  priors: {color: flat()}")),
               ContainsSubstring("did you mean 'colour'"));
}

TEST_CASE("later steps know a coefficient from its column, and a group from a factor") {
    const std::string fitted =
        pipeline("y ~ x + colour + factor(dose) + (1 | size:dose)") + "steps:\n  - nuts: {draws: 200}\n  - ";
    const RunReport report = run(fitted + "summary\n  - effect: {treatment: x, outcome: y}\n"
                                          "  - predict: {at: {x: [1, 2], colour: red, dose: 2, size: xl}}");
    const double slope = report.step("summary").results.table("summary").at("x", "mean").number();
    CHECK_THAT(report.step("effect").results.value("mean").number(), WithinAbs(slope, 1e-10));
    const Results& predicted = report.step("predict").results;
    CHECK_THAT(cell(predicted, 1, "mean") - cell(predicted, 0, "mean"), WithinAbs(slope, 1e-10));
    CHECK_THAT(warnings_of(predicted), ContainsSubstring("xl:2"));
    CHECK_THAT(refusal(fitted + "predict: {at: {x: 1, colour: gren, dose: 2, size: s}}"),
               ContainsSubstring("level 'gren' of the factor 'colour'") &&
                   ContainsSubstring("did you mean 'green'"));
    CHECK_THAT(refusal(fitted + "predict: {at: {x: 1, colour: red, dose: 5, size: s}}"),
               ContainsSubstring("level '5'"));
}

TEST_CASE("missing cells and tables by group serve as in any model") {
    const auto folder = fresh_folder();
    const std::string homes =
        write_file(folder / "homes.csv", "y,x,kind,town\n1,1,a,p\n3,2,b,q\nNA,3,a,r\n4,NA,c,p\n"
                                         "2,5,b,r\n7,4,a,q\n5,1,b,p\n");
    const std::string towns = write_file(folder / "towns.csv", "town,height\nr,30\np,10\nq,25\n");
    const std::string model = "\nmodel: {formula: y ~ x + kind + log(height)}";
    const Point fit("data: [{file: " + homes + ", missing: drop}, {file: " + towns + ", key: town}]" + model);
    CHECK_THROWS_AS(fit["kind[c]"], std::out_of_range);
    double expected = 0;
    for (const auto& [y, x, b, height] :
         {std::array{1, 1, 0, 10}, {3, 2, 1, 25}, {2, 5, 1, 30}, {7, 4, 0, 25}, {5, 1, 1, 10}}) {
        const double mean =
            fit["Intercept"] + fit["x"] * x + fit["kind[b]"] * b + fit["log(height)"] * std::log(height);
        expected -= std::pow((y - mean) / fit["sigma"], 2) / 2 +
                    std::log(fit["sigma"] * std::sqrt(2 * std::numbers::pi));
    }
    CHECK_THAT(fit.log_likelihood, WithinRel(expected, 1e-10));
    CHECK_THAT(refusal("data: [" + homes + ", {file: " + towns + ", key: town}]" + model),
               ContainsSubstring("'x' in row 4"));
}

TEST_CASE("a fault in a formula is explained at its place") {
    const auto [formula, message] = GENERATE(table<std::string, std::string>(
        {{"y ~ x + colur", "13:21: the data has no column 'colur'"},
         {"y ~ x + z + I(2 * x - z + 1)", "collinear with 'Intercept', 'x', 'z'"},
         {"y ~ dose + factor(dose)", "collinear"},
         {"y ~ I(0 * x + 3)", "is constant"},
         {"y ~ one", "only one level"},
         {"y ~ (1 | one)", "only one level"},
         {"y ~ log(k)", "'log(k)' in row 1 is -inf"},
         {"y ~ x^2", "I(x^2)"},
         {"y ~ x / 10", "I(x / 10)"},
         {"y ~ x +", "ends where it needs a term"},
         {"y ~ log(x", "ends where it needs ')'"},
         {"y ~ x + 1 | size", "parentheses"},
         {"y ~ (1 | size) + (x | size)", "each group effect once"},
         {"y ~ x + y", "is the outcome"},
         {"y = x", "needs a ~"},
         {"colour ~ x", "is text"},
         {"y ~ " + std::string(500, '('), "limit"}}));
    CHECK_THAT(refusal(pipeline(formula)), ContainsSubstring(message));
}

TEST_CASE("a formula's keys are checked") {
    CHECK_THAT(refusal(pipeline("y ~ x", "  family: poisson")),
               ContainsSubstring("13:13") && ContainsSubstring("row 1"));
    CHECK_THAT(refusal(pipeline("k ~ x", "  family: binomial")), ContainsSubstring("needs `trials`"));
    CHECK_THAT(refusal(pipeline("k ~ x", "  famly: poisson")), ContainsSubstring("did you mean 'family'"));
    CHECK_THAT(refusal(rows + "model: {formla: y ~ x}"), ContainsSubstring("did you mean 'formula'"));
    const std::string chosen = pipeline("y ~ x + I(2 * x)", "  priors:\n    x: normal(0, 1)\n");
    CHECK_THAT(Pipeline::from_text(chosen).describe(), ContainsSubstring("warning: 'I(2 * x)' is collinear"));
}

TEST_CASE("the dot reaches columns that the pipeline never mentions") {
    const std::string file =
        write_file(fresh_folder() / "t.csv", "y;QQ;ZZ\n1;1,5;A\n3;NA;B\n2;2,25;B\n5;4;A\n4;3;B\n");
    const std::string data = "data: {file: " + file + ", missing: drop}\n";
    CHECK(Point(data + "model: {formula: y ~ .}").row == Point(data + "model: {formula: y ~ QQ + ZZ}").row);
    CHECK(Point(data + "model: {formula: y ~ .}").log_likelihood ==
          Point(data + "model: {formula: y ~ QQ + ZZ}").log_likelihood);
}

TEST_CASE("a hypothesis weighs a coefficient against its own prior") {
    const RunReport report =
        run(pipeline("y ~ x + colour", "  priors: {x: 'normal(1, 1)', colour: 'normal(-1, 1)'}\n") +
            "steps:\n  - nuts\n  - hypothesis: {test: x > 0}\n  - hypothesis: {id: red, test: 'colour[red] < "
            "0'}");
    for (const char* step : {"hypothesis", "red"}) {
        CHECK_THAT(report.step(step).results.value("prior_probability").number(),
                   WithinAbs(0.8413, noise / 2));
    }
    CHECK_THAT(refusal(pipeline("y ~ x + z", "  priors: {x: 'normal(z, 1)'}")),
               ContainsSubstring("is the column"));
    CHECK(refusal(pipeline("y ~ x + z", "  priors: {x: 'normal(0, 1 / sd(x))'}")) == "accepted");
}

TEST_CASE("keyed columns are matched by label under the dot, and as trials") {
    const auto folder = fresh_folder();
    const std::string votes = write_file(folder / "votes.csv", "town,k\nr,3\np,1\ns,7\nq,2\n");
    const std::string towns = write_file(folder / "towns.csv", "town,n\np,2\nq,4\nr,5\ns,9\n");
    const std::string joined = write_file(folder / "joined.csv", "town,k,n\nr,3,5\np,1,2\ns,7,9\nq,2,4\n");
    const std::string model = "\nmodel: {formula: k ~ . - town, family: binomial, trials: n}";
    const double plain = Point("data: " + joined + model).log_likelihood;
    CHECK_THAT(Point("data: [" + votes + ", {file: " + towns + ", key: town}]" + model).log_likelihood,
               WithinRel(plain, 1e-12));
    const Point keyed("data: {file: " + joined + ", key: town}" + model);
    CHECK_THAT(keyed.log_likelihood, WithinRel(plain, 1e-12));
    CHECK(keyed.model->terms().back().name == "k");
}

TEST_CASE("an effect sets a factor of truth values") {
    const std::string file =
        write_file(fresh_folder() / "t.csv", "y,f,on\n1,3,TRUE\n3,2,FALSE\n2,2,TRUE\n5,1,FALSE\n");
    const RunReport report = run(
        "data: " + file +
        "\nmodel: {formula: y ~ factor(on)}\nsteps: [nuts, summary, effect: {treatment: on, outcome: y}]");
    CHECK_THAT(
        report.step("effect").results.value("mean").number(),
        WithinAbs(report.step("summary").results.table("summary").at("factor(on)[TRUE]", "mean").number(),
                  1e-10));
}

TEST_CASE("truth values are a factor, and keep their plain name where they yield one column") {
    CHECK(coefficients("on * x") == Names{"Intercept", "on", "x", "on:x"});
    CHECK(coefficients("0 + on") == Names{"on[FALSE]", "on[TRUE]"});
    CHECK(coefficients("0 + size + on") == Names{"size[l]", "size[s]", "on"});
    CHECK(coefficients("on / x") == Names{"Intercept", "on", "on[FALSE]:x", "on[TRUE]:x"});
    CHECK(coefficients("I(z > 0):x") == Names{"Intercept", "I(z > 0)[FALSE]:x", "I(z > 0)[TRUE]:x"});
    CHECK(coefficients("0 + (z > 0)") == Names{"(z > 0)[FALSE]", "(z > 0)[TRUE]"});
    CHECK(coefficients("0 + I(on * 1)") == Names{"I(on * 1)"});
    CHECK(shown("y ~ (0 + on || size)").at(2) == "sd(on[FALSE]|size)");

    const Point fit(pipeline("y ~ 0 + on"));
    const std::string mean = "where(on, " + fit.text("on[TRUE]") + ", " + fit.text("on[FALSE]") + ")";
    CHECK_THAT(fit.log_likelihood,
               WithinRel(by_hand("y", "normal(" + mean + ", " + fit.text("sigma") + ")"), 1e-10));
}

TEST_CASE("a level without outcomes is named, also if it is the baseline") {
    const auto refused = [](const std::string& outcomes, const std::string& formula) {
        return refusal("data: {a: [p, p, q, q, r, r], b: [u, v, u, v, u, v], y: " + outcomes +
                       "}\nmodel: {formula: " + formula + "}");
    };
    CHECK_THAT(refused("[NA, NA, 1, 2, 3, 5]", "y ~ a"),
               ContainsSubstring("outcome has the level 'p' of 'a'"));
    CHECK_THAT(refused("[1, 2, NA, NA, 3, 5]", "y ~ a"), ContainsSubstring("'a[q]' is 0 in every row"));
    CHECK_THAT(refused("[1, NA, 1, 2, 3, 5]", "y ~ a * b"),
               ContainsSubstring("'p' of 'a' together with the level 'v' of 'b'"));
}

TEST_CASE("a fault is underlined on the formula's own line") {
    for (const char* formula :
         {"y ~ ifelse(TRUE, colour, x)", "y ~ scale(colour)", "y ~ I(x & colour)", "cbind(k, colour) ~ x"}) {
        const bool pairs = formula[0] == 'c';
        CHECK_THAT(refusal(pipeline(formula, std::string("  family: ") + (pairs ? "binomial" : "normal") +
                                                 " # standardize where and 1 k +")),
                   ContainsSubstring(":13:"));
    }
}

TEST_CASE("numbers whose squares no double holds are refused at their place") {
    const std::string power = GENERATE("e155", "e-170");
    const std::string data = "data: {x: [1, 2, 4], y: [1" + power + ", 3" + power + ", 2" + power + "]}\n";
    for (const char* model :
         {"{formula: y ~ x}", "{formula: x ~ y}", "{priors: {m: flat()}, likelihood: {y: 'normal(m, 1)'}}"}) {
        CHECK_THAT(refusal(data + "model: " + model),
                   ContainsSubstring(":2:") && ContainsSubstring("to compute with"));
    }
    CHECK(refusal(data + "model: {formula: log(y) ~ x}") == "accepted");
    CHECK(refusal(data + "model: {priors: {m: flat()}, likelihood: {y: 'lognormal(m, 1)'}}") == "accepted");
}
