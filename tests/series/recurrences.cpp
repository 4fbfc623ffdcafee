#include "densities.hpp"

using namespace credence;
using namespace credence::testing;

namespace {

/// Rows of three series of unequal lengths, shuffled.
struct Panel {
    explicit Panel(Random& random) {
        for (int series = 1; series <= 3; ++series) {
            for (int step = 0, length = 1 + static_cast<int>(random() % 6); step < length; ++step) {
                rows.emplace_back(series, step);
            }
        }
        std::ranges::shuffle(rows, random);
        std::array<std::vector<double>, 4> columns;
        for (const auto& [series, step] : rows) {
            columns[0].push_back(series);
            columns[1].push_back(10 * series + 2 * step);
            columns[2].push_back(random.normal());
            columns[3].push_back(random.normal());
        }
        data = fmt::format("{{g: {}, t: {}, x: {}, y: {}}}", list_of(columns[0]), list_of(columns[1]),
                           list_of(columns[2]), list_of(columns[3]));
    }

    /// A state's name `back` rows before a row, or else `start`.
    [[nodiscard]] std::string earlier(char state, std::size_t row, int back, const std::string& start) const {
        const auto found = std::ranges::find(rows, std::pair(rows[row].first, rows[row].second - back));
        return found != rows.end() ? fmt::format("{}{}", state, found - rows.begin() + 1) : start;
    }

    std::vector<std::pair<int, int>> rows;
    std::string data;
};

/// A random expression: along the series, or written out for one row.
std::string random_step(Random& random, const Panel& panel, std::optional<std::size_t> row, int depth,
                        bool linear) {
    const auto inner = [&] { return random_step(random, panel, row, depth - 1, linear); };
    const std::string own = row ? fmt::format("q[{}]", panel.rows[*row].first) : "q[g]";
    std::string x = row ? fmt::format("x[{}]", *row + 1) : "x";
    const char state = random() % 3 == 0 ? 'b' : 'a';
    const std::string start = std::array<std::string, 3>{"0", "p", own}[random() % 3];
    const int back = random() % 3 == 0 ? 2 : 1;
    const std::size_t choice = depth == 0 ? random() % 4 : 4 + random() % (linear ? 4 : 7);
    const std::string left = depth > 0 ? inner() : "";
    const std::string right = depth > 0 ? inner() : "";
    switch (choice) {
    case 0:
        return x;
    case 1:
        return row ? fmt::format("(p * {} + 0.2 * {} - 0.1 * {})", panel.earlier(state, *row, 1, start),
                                 panel.earlier(state, *row, 2, start), panel.earlier(state, *row, 3, start))
                   : fmt::format("lag_sum({}, [p, 0.2, -0.1], start={})", state, start);
    case 2:
    case 3:
        return row ? panel.earlier(state, *row, back, start)
                   : fmt::format("lag({}, {}, start={})", state, back, start);
    case 4:
        return fmt::format("({} * {} + {})", own, left, x);
    case 5:
        return fmt::format("({} - {}) / (2 + p)", left, right);
    case 6:
        return fmt::format("where({} > 0, {}, -{} + p)", x, left, right);
    case 7:
        return fmt::format("(-({}) * {} / 3)", left, x);
    case 8:
        return fmt::format("(tanh({}) * {})", left, right);
    case 9:
        return fmt::format("(({}) / (1 + ({})^2))", left, right);
    default:
        return fmt::format("where({0} > 0.1, sqrt({0}), {1})", left, right);
    }
}

const std::string few_rows = "{t: [1, 2, 3, 4, 5], x: [1, 0, 2, 1, 3], y: [0.5, 1.5, 1, 2, 4]}";

} // namespace

TEST_CASE("a random recurrence equals its unrolled form") {
    const std::uint64_t seed = GENERATE(Catch::Generators::range(0, 120));
    Random random(seed);
    const Panel panel(random);
    const auto step = [&](char state, std::optional<std::size_t> row) {
        Random same(seed, std::string(1, state));
        return random_step(same, panel, row, 1 + static_cast<int>(seed % 3), seed % 2 == 0);
    };
    std::string unrolled;
    std::string means;
    for (std::size_t row = 0; row < panel.rows.size(); ++row) {
        unrolled += fmt::format("a{0}: '{1}', b{0}: '{2} + a{0}', ", row + 1, step('a', row), step('b', row));
        means += fmt::format("{1}a{0} + b{0} / 2", row + 1, row > 0 ? ", " : "");
    }
    const std::string priors = "p: 'normal(0, 1)', 'q[g]': 'normal(0, 1)'";
    check_same_density(series_model("time: t, by: g", panel.data, priors, "y: 'normal(a + b / 2, 1)'",
                                    fmt::format("a: '{}', b: '{} + a'", step('a', {}), step('b', {}))),
                       model_of(panel.data, priors, "y: 'normal([" + means + "], 1)'", unrolled),
                       {0.4, 0.7, -0.3, 0.5});
}

TEST_CASE("a state may be a vector") {
    const std::string priors = "'A[2, 2]': 'normal(0, 1)'";
    const std::vector<double> values{0.5, -0.2, 0.3, 0.6};
    const std::string apart = model_of(few_rows, priors, "y: 'normal(u - v, 1)'",
                                       "u: 'tanh(lag(u, start=1) * A[1, 1] + lag(v, start=2) * A[2, 1])', v: "
                                       "'tanh(lag(u, start=1) * A[1, 2] + lag(v, start=2) * A[2, 2])'");
    check_same_density(model_of(few_rows, priors, "y: 'normal(s[:, 1] - s[:, 2], 1)'",
                                "s: 'tanh(lag(s, start=[1, 2]) @ A)'"),
                       apart, values);
    check_same_density(model_of(few_rows, priors, "y: 'normal(s[:, 1] - s[:, 2], 1)'",
                                "before: 'lag(s, start=[1, 2])', 's[n in 1:5, k in 1:2]': "
                                "'tanh(sum(before[n, j] * A[j, k] for j in 1:2))'"),
                       apart, values);
}

TEST_CASE("an equation conditions on the rows that lack a lag") {
    const std::string rest =
        "{x: [2, 1, 3], before: [0, 2, 1], y: [1, 2, 4], last: [1.5, 1, 2], second: [0.5, 1.5, 1]}";
    const auto [mean, by_hand] = GENERATE(
        table<std::string, std::string>({{"b * lag(y, 2)", "b * second"},
                                         {"lag(lag(y))", "second"},
                                         {"b * lag(y) + lag(b * y, 2)", "b * (last + second)"},
                                         {"[b, 1, 2][lag(x) + 1] + 0 * lag(y, 2)", "[b, 1, 2][before + 1]"},
                                         {"columns(lag(y), lag(y, 2)) @ [b, 1]", "b * last + second"}}));
    check_same_density(model_of(few_rows, "b: 'normal(0, 1)'", "y: 'normal(" + mean + ", 1)'"),
                       model_of(rest, "b: 'normal(0, 1)'", "y: 'normal(" + by_hand + ", 1)'"), {0.3});
}

TEST_CASE("a row counts if `where` steps round its lag") {
    check_same_density(
        model_of(few_rows, "b: 'normal(0, 1)'", "y: 'normal(where(position() == 1, 2 * b, b * lag(y)), 1)'"),
        model_of(few_rows, "b: 'normal(0, 1)'", "y: 'normal(b * lag(y, start=2), 1)'"), {0.3});
}

TEST_CASE("an outcome or a potential may be made from a lag") {
    const std::string steps = "{step: [1, -0.5, 1, 2]}";
    check_same_density(model_of(few_rows, "b: 'normal(0, 1)'", "step: 'normal(b, 1)'", "step: 'y - lag(y)'"),
                       model_of(steps, "b: 'normal(0, 1)'", "step: 'normal(b, 1)'"), {0.3});
    check_same_density(
        model_of(few_rows, "b: 'normal(0, 1)'", "y: 'flat()'") + "\n  potentials: {pull: 'b * (y - lag(y))'}",
        model_of(steps, "b: 'normal(0, 1)'", "") + "\n  potentials: {pull: 'b * step'}", {0.3});
}

TEST_CASE("a missing outcome that a lag needs is a parameter") {
    const std::string line = "y: 'normal(b * lag(y), 0.7)'";
    CHECK_THAT(
        density_and_gradient(model_of("{y: [0.5, NA, NA, 2, 4]}", "b: 'normal(0, 1)'", line),
                             {0.3, 1.5, 1})[0],
        WithinRel(density_and_gradient(model_of(few_rows, "b: 'normal(0, 1)'", line), {0.3})[0], 1e-12));
    const auto model =
        compile(model_of("{y: [0.5, NA, NA, 2, 4]}", "b: 'normal(0, 1)'", "y: 'normal(0, sqrt(v))'",
                         "v: '1 + b^2 * lag(y, start=0)^2 + lag(v, start=1) / 2'"));
    CHECK(model->value_count() == 3);
    check_gradient(*model);
}

TEST_CASE("a prior may read its own earlier rows") {
    const std::string rest = "r: 'uniform(-1, 1)', s: 'half_normal(1)', ";
    const std::string by_lag = series_model(
        "time: t", few_rows,
        rest + "'h[t]': 'normal(r * lag(h, start=0), where(position() == 1, s / sqrt(1 - r^2), s))'",
        "y: 'normal(h, 1)'");
    const std::string by_prior = model_of(few_rows, rest + "'h[t]': 'ar1(r, s)'", "y: 'normal(h, 1)'");
    check_same_density(by_lag, by_prior, {0.6, 0.8, 1, 2, 0.5, 1, 3});
    const auto marginal = [](const std::string& pipeline) {
        const auto model = compile(pipeline);
        const auto easier = model->transformed(Aim::draws);
        REQUIRE(easier != nullptr);
        return easier->evaluator()->evaluate(std::vector{0.3, -0.2}, {}).total();
    };
    CHECK_THAT(marginal(by_lag), WithinRel(marginal(by_prior), 1e-10));
}

TEST_CASE("dates are evenly spaced by days or by months") {
    const std::string dates = GENERATE(
        "2023-11-30, 2023-12-31, 2024-01-31, 2024-02-29", "2024-01-15, 2024-04-15, 2024-07-15, 2024-10-15",
        "2024-02-22, 2024-02-29, 2024-03-07, 2024-03-14", "1990, 1990.08, 1990.17, 1990.25");
    check_same_density(series_model("time: t", "{t: [" + dates + "], y: [1, 3, 2, 5]}", "b: 'normal(0, 1)'",
                                    "y: 'normal(b * lag(y), 1)'"),
                       model_of("{y: [1, 3, 2, 5]}", "b: 'normal(0, 1)'", "y: 'normal(b * lag(y), 1)'"),
                       {0.4});
}

TEST_CASE("a series that can't be run is refused") {
    const auto [data, let, words] = GENERATE(table<std::string, std::string, std::string>(
        {{"{t: [2024-01-01, 2024-02-01, 2024-04-01], y: [1, 2, 3]}", "m: 'lag(y)'",
          "jumps from 2024-02-01 to 2024-04-01"},
         {"{t: [1, 2, 2], y: [1, 2, 3]}", "m: 'lag(y)'", "has several"},
         {"{t: [Jan, Feb, Mar], y: [1, 2, 3]}", "m: 'lag(y)'", "order in time is unknown"},
         {"{t: [1, 2, 3], y: [NA, 2, 3]}", "m: 'b * lag(y)'", "no earlier row"},
         {few_rows, "m: 'b * lag(m)'", "needs a `start`"},
         {few_rows, "m: 'lag(y) + lag(m, start=0)'", "needs a `start`"},
         {few_rows, "m: 'b + mean(lag(y))'", "give the lag a `start`"},
         {few_rows, "m: 'b + cumsum(lag(y))'", "give the lag a `start`"},
         {few_rows, "m: 'b + cumsum(lag(m, start=0))'", "only through lag"},
         {few_rows, "m: 'b + lag(m, start=0)[1]'", "only through lag"},
         {few_rows, "m: 'b + m'", "form a cycle"},
         {few_rows, "m: 'b + lag(m, start=m[1])'", "not through both"},
         {few_rows, "m: 'integral(lag(m, start=0), start=b)'", "not through both"},
         {few_rows, "m: 'sum(lag(y, k, start=0) for k in 1:2)'", "lag_sum"},
         {few_rows, "m: 'lag(y, 0)'", "whole number"},
         {few_rows, "m: 'lag([1, 2])'", "each of the 5 rows"}}));
    CAPTURE(let);
    CHECK_THAT(refusal(series_model("time: t", data, "b: 'normal(0, 1)'", "y: 'normal(m, 1)'", let)),
               ContainsSubstring(words));
}
