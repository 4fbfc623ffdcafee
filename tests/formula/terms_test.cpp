#include "formula/rows.hpp"

using namespace credence;
using namespace credence::testing;
using namespace credence::testing::formulas;

namespace {

/// Of so many levels, each with every one of three kinds at four values of x.
std::string panel(int levels) {
    Random random(2);
    std::map<std::string, std::string> columns;
    for (int row = 0; row < 12 * levels; ++row) {
        const int level = row % levels;
        const double year = 2000 + random.normal();
        for (const auto& [name, cell] : std::map<std::string, std::string>{
                 {"g", "g" + std::to_string(100 + level)},
                 {"kind", std::string(1, "abc"[row / levels % 3])},
                 {"half", std::to_string(level / 2)},
                 {"x", number_text(year)},
                 {"y", number_text(level + (year - 2000) * (level % 3) + random.normal())}}) {
            columns[name] += (row == 0 ? "" : ", ") + cell;
        }
    }
    std::string text = "data:\n";
    for (const auto& [name, cells] : columns) {
        text.append("  ").append(name).append(": [").append(cells).append("]\n");
    }
    return text;
}

} // namespace

TEST_CASE("bases have R's columns, at new rows too") {
    // From R 4.5: predict(basis, c(4, 15)).
    const auto [basis, columns] = GENERATE(table<std::string, std::vector<double>>(
        {{"poly(x, 3)",
          {-0.1225555424, -0.2735468812, 0.5123168567, 0.8578887968, 1.3776563483, 2.2933222823}},
         {"bs(x, df=4)",
          {0.5625, 0.375, 0.0625, 0, -0.0061728395, 0.1316872428, -0.9513031550, 1.8257887517}},
         {"ns(x, df=3)",
          {0.0001710780, 0.5715113904, -0.3601869327, -0.5332640333, 0.4812889813, 1.0519750520}},
         {"ns(x, knots=[3, 6], Boundary.knots=[0, 10])",
          {0.1358657191, 0.5485914946, -0.3447746741, -1.6021505376, 0.6559139785, 1.9462365591}}}));
    CAPTURE(basis);
    const std::string model = model_of("{x: [1, 2, 2, 3, 5, 8, 9, 13]}", "a: 'normal(0, 1)'",
                                       "x: 'normal(a, 1)'", "B: '" + basis + "'");
    const Results results = at_values(model, {0}, "predict: {of: B, at: {x: [4, 15]}}", 10);
    for (std::size_t element = 0; element < columns.size(); ++element) {
        CHECK_THAT(cell(results, element, "mean", "B"), WithinAbs(columns[element], 1e-9));
    }
}

TEST_CASE("a smooth of full rank is the natural spline, with its integrated curvature as penalty") {
    const std::string model =
        model_of("{x: [0, 1, 2, 4, 7]}", "a: 'normal(0, 1)'", "x: 'normal(a, 1)'", "B: 'thin_plate(x, k=5)'");
    constexpr std::size_t points = 901;
    std::string grid;
    for (std::size_t point = 0; point < points; ++point) {
        grid += (point == 0 ? "" : ", ") + number_text(static_cast<double>(point) / 100 - 1);
    }
    const Results results = at_values(model, {0}, "predict: {of: B, at: {x: [" + grid + "]}}", 10);
    const auto bend = [&](std::size_t point, std::size_t column) {
        const auto at = [&](std::size_t place) { return cell(results, 3 * place + column, "mean", "B"); };
        return at(point - 1) - 2 * at(point) + at(point + 1);
    };
    const auto penalty = [&](std::size_t one, std::size_t other) {
        double total = 0;
        for (std::size_t point = 1; point + 1 < points; ++point) {
            total += bend(point, one) * bend(point, other);
        }
        return total;
    };
    for (std::size_t column = 0; column < 3; ++column) {
        CHECK_THAT(bend(50, column), WithinAbs(0, 1e-12));
        CHECK_THAT(bend(850, column), WithinAbs(0, 1e-12));
        CHECK_THAT(penalty(column, column) / penalty(0, 0), WithinAbs(1, 1e-3));
        CHECK_THAT(penalty(column, (column + 1) % 3) / penalty(0, 0), WithinAbs(0, 1e-3));
    }
}

TEST_CASE("curves have names of their own") {
    CHECK(shown("y ~ s(x, k=3)") == Names{"Intercept", "s(x):x", "sigma", "sd(s(x))", "weights(s(x))[1]"});
    CHECK(shown("y ~ x + s(x, k=3)") == Names{"Intercept", "x", "sigma", "sd(s(x))", "weights(s(x))[1]"});
    CHECK(shown("y ~ size + s(x, by=size, k=3)")[3] == "s(x):size[s]:x");
    CHECK(shown("y ~ ar1(x)")[3] == "rho(ar1(x))");
    CHECK(shown("y ~ gp(x)")[3] == "length(gp(x))");
    CHECK(coefficients("poly(x, 2)") == Names{"Intercept", "poly(x, 2)[1]", "poly(x, 2)[2]"});
    CHECK(coefficients("relevel(colour, ref=\"red\") + C(size, Treatment(\"s\"))").back() ==
          "C(size, Treatment(\"s\"))[l]");
}

TEST_CASE("a monotonic effect takes its shares of the whole rise") {
    const Point point(pipeline("y ~ mo(k)"));
    std::string mean = point.text("Intercept");
    for (int level = 1; level <= 5; ++level) {
        mean += " + 5 * " + point.text("mo(k)") + " * " +
                point.text("shares(mo(k))[" + std::to_string(level) + "]") +
                " * (k >= " + std::to_string(level) + ")";
    }
    CHECK_THAT(point.log_likelihood,
               WithinRel(by_hand("y", "normal(" + mean + ", " + point.text("sigma") + ")"), 1e-10));
}

TEST_CASE("a factor as an index gives the estimates that its columns do") {
    const std::string right = GENERATE("g + x", "0 + g", "g * x", "x * g", "g / x", "g * kind", "0 + g:kind",
                                       "relevel(g, \"g105\") + kind");
    CAPTURE(right);
    const std::string model = panel(11) + "model:\n  formula: 'y ~ " + right + "'\n";
    CHECK_THAT(Pipeline::from_text(model).describe(), ContainsSubstring("levels_where"));
    const Table estimates = run(model + "steps: [{map: {prior: false}}]").steps[0].results.table("estimate");
    // A prior for one level makes them columns. This one is the last's, and has no part in these estimates.
    const std::string last = estimates.rows[estimates.rows.size() - 2][0].text();
    const std::string own = last.find("g1") != std::string::npos ? last : estimates.rows[1][0].text();
    const std::string columns = model + "  priors: {'" + own + "': 'normal(0, 1e5)'}\n";
    CHECK_THAT(Pipeline::from_text(columns).describe(), !ContainsSubstring("levels_where"));
    const Table expected = run(columns + "steps: [{map: {prior: false}}]").steps[0].results.table("estimate");
    REQUIRE(estimates.rows.size() == expected.rows.size());
    const Table usual = run(model + "steps: [map]").steps[0].results.table("estimate");
    for (std::size_t row = 0; row + 1 < expected.rows.size(); ++row) {
        const std::string name = expected.rows[row][0].text();
        const double error = expected.at(row, "se").number();
        CAPTURE(name);
        CHECK(estimates.rows[row][0].text() == name);
        CHECK_THAT(estimates.at(row, "value").number(),
                   WithinAbs(expected.at(row, "value").number(), 0.01 * error));
        CHECK_THAT(usual.at(row, "value").number(),
                   WithinAbs(expected.at(row, "value").number(), 0.2 * error));
    }
}

TEST_CASE("a factor as an index is checked as its columns are") {
    const auto refusal_of = [](const std::string& right) {
        return refusal(panel(30) + "model: {formula: 'y ~ " + right + "'}");
    };
    CHECK_THAT(refusal_of("g + half"), ContainsSubstring("'half' is collinear with 'g'"));
    CHECK_THAT(refusal_of("g + factor(half)"), ContainsSubstring("collinear with 'factor(half)'"));
    CHECK_THAT(refusal_of("0 + g:factor(half)"), ContainsSubstring("no row with an observed outcome has"));
    CHECK_THAT(refusal(panel(30) + "model: {formula: y ~ g}\nsteps: [nuts, {predict: {at: {g: other}}}]"),
               ContainsSubstring("no fitted row has the level 'other'"));
    CHECK(refusal(panel(1200) + "model: {formula: y ~ g + x}") == "accepted");
}
