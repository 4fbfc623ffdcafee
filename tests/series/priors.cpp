#include "densities.hpp"

using namespace credence;
using namespace credence::testing;

namespace {

const std::string scales = "s: 'lognormal(0, 1)', r: 'beta(2, 2)', ";
const std::string pairs = "{a: [1, 2, 3, 1, 5, 3], b: [2, 3, 4, 3, 6, 2]}";
/// Of the first part's Laplacian, whose areas are 1 to 4. The second is 5 and 6, and 7 is an island.
const std::string pseudo_inverse =
    "first: 'inverse([[2, -1, -1, 0], [-1, 2, -1, 0], [-1, -1, 3, -1], [0, 0, -1, 1]] + 0.25) - 0.25', "
    "'field[i in 1:7, j in 1:7]': 'where(i <= 4 and j <= 4, first[min(i, 4), min(j, 4)] / scale[1], "
    "where(i == 7 or j == 7, i == j, (i > 4) * (j > 4) * ((i == j) - 0.5) / 2 / scale[2]))', ";

struct Case {
    std::string prior;
    /// Of the elements i and j, whose times are t[i] and t[j].
    std::string mean;
    std::string covariance;
    std::string let{};
    std::string times = "[1, 2, 3, 4, 5, 6, 7]";
};

const std::string uneven = "[1, 2, 4, 5, 8, 8.5, 12]";
const std::vector<Case> cases{
    {"random_walk(s, start=normal(1, 2), drift=r)", "1 + r * (t[i] - 1)", "4 + s^2 * (min(t[i], t[j]) - 1)",
     "", uneven},
    {"random_walk(s, start=normal(r, 2 * s))", "r + 0 * i", "s^2 * (3 + min(i, j))"},
    {"random_walk(s, start=normal(1, 2), order=2)", "1 + 0 * i",
     "4 * ((2 - i) * (2 - j) + (i - 1) * (j - 1)) + s^2 * sum((i - k + 1) * (j - k + 1) for k in 3:min(i, "
     "j))"},
    {"ar1(r, s, mean=2)", "2 + 0 * i", "s^2 * r^abs(t[i] - t[j]) / (1 - r^2)", "", uneven},
    {"seasonal(2, s, start=normal(r, 2))", "r * (-1)^(i - 1)", "(-1)^(i + j) * (4 + s^2 * (min(i, j) - 1))"},
    {"bym2(a, b, s, r)", "0 * i", "s^2 * ((1 - r) * (i == j) + r * field[i, j])",
     pseudo_inverse + "scale: '[exp(mean(log(first[k, k]) for k in 1:4)), 0.25]', "},
    {"icar(a, b, s)", "0 * i", "s^2 * field[i, j]", pseudo_inverse + "scale: '[1, 1]', "}};

std::string data_of(const Case& one) {
    return "[{t: " + one.times + ", y: [1, 3, 2, 0, 1, 4, 2]}, " + pairs + "]";
}

std::string moments_of(const Case& one, const std::string& added = "") {
    return one.let + "'centre[i in 1:7]': '" + one.mean + "', 'cov[i in 1:7, j in 1:7]': '" + one.covariance +
           added + "'";
}

} // namespace

TEST_CASE("a prior over time or areas is the normal that it claims to be") {
    const Case& one = cases[GENERATE(Catch::Generators::range(0, 6))];
    check_same_density(
        model_of(data_of(one), scales + "'u[t]': '" + one.prior + "'", ""),
        model_of(data_of(one), scales + "'u[7]': 'mv_normal(centre, cov)'", "", moments_of(one)),
        {0.7, 0.4, 1, -1, 0.5, 2, 1.5, 0, 3}, 1e-9);
}

TEST_CASE("with a normal outcome it is integrated out") {
    const Case& one = cases[GENERATE(Catch::Generators::range(0, 7))];
    CAPTURE(one.prior);
    const auto model =
        compile(model_of(data_of(one), scales + "'u[t]': '" + one.prior + "'", "y: 'normal(u[t], 0.5)'"));
    const auto easier = model->transformed(Aim::draws);
    REQUIRE(easier != nullptr);
    const auto marginal = compile(
        model_of(data_of(one), scales, "y: 'mv_normal(centre, cov)'", moments_of(one, " + (i == j) / 4")));
    const std::vector position{-0.3, 0.4};
    CHECK_THAT(easier->evaluator()->evaluate(position, {}).total(),
               WithinRel(marginal->evaluator()->evaluate(position, {}).total(), 1e-9));
    check_gradient(*easier);
    check_gradient(*model);
}

TEST_CASE("its draws have its moments, and its coordinates lead back to them") {
    const Case& one = cases[GENERATE(Catch::Generators::range(0, 7))];
    CAPTURE(one.prior);
    const auto model = compile(model_of(data_of(one), scales + "'u[t]': '" + one.prior + "'",
                                        "y: 'poisson(exp(u[t] / 4))'", moments_of(one)) +
                               "\n  keep: [centre, cov]");
    const auto evaluator = model->evaluator();
    std::vector<double> row{0.7, 0.4};
    row.resize(model->row_size());
    Random random(1);
    std::vector<double> squares(7);
    for (std::size_t draw = 0; draw < draw_count; ++draw) {
        evaluator->draw_some(std::vector<std::size_t>{2}, random, std::span(row).first(9));
        evaluator->complete(row);
        for (std::size_t element = 0; element < 7; ++element) {
            squares[element] +=
                std::pow(row[2 + element] - row[9 + element], 2) / row[16 + 8 * element] / draw_count;
        }
    }
    for (const double share : squares) {
        CHECK_THAT(share, WithinAbs(1, noise * std::sqrt(2)));
    }
    for (const std::shared_ptr<const Model>& form : {model, model->transformed(Aim::draws)}) {
        REQUIRE(form != nullptr);
        const auto own = form->evaluator();
        std::vector<double> position(own->dimension());
        std::vector<double> again(row.size());
        own->unconstrain(row, position);
        own->constrain(position, again);
        CHECK_THAT(again, Catch::Matchers::Approx(row).margin(1e-9));
        check_gradient(*form);
    }
}

TEST_CASE("long series are cut into pieces that give the same density") {
    const std::size_t length = GENERATE(33, 40, 101, 259);
    const std::size_t series = GENERATE(1, 2, 9);
    std::array<std::vector<double>, 3> columns;
    Random random(length);
    double expected = 0;
    for (std::size_t group = 0; group < series; ++group) {
        // A Kalman filter, at s = 1.
        double mean = 0;
        double variance = 3;
        for (std::size_t time = 0; time < length; ++time) {
            const double outcome = 3 * random.normal();
            columns[0].push_back(static_cast<double>(group));
            columns[1].push_back(static_cast<double>(time));
            columns[2].push_back(outcome);
            variance += 1;
            expected -= (std::pow(outcome - mean, 2) / (variance + 4) +
                         std::log(2 * std::numbers::pi * (variance + 4))) /
                        2;
            mean += variance / (variance + 4) * (outcome - mean);
            variance *= 4 / (variance + 4);
        }
    }
    const std::string data =
        fmt::format("{{g: {}, t: {}, y: {}}}", list_of(columns[0]), list_of(columns[1]), list_of(columns[2]));
    const std::string priors = "s: 'lognormal(0, 1)', 'u[g, t]': 'random_walk(s, start=normal(0, 2))'";
    const auto model = compile(model_of(data, priors, "y: 'normal(u[g, t], 2)'"));
    const auto easier = model->transformed(Aim::draws);
    REQUIRE(easier != nullptr);
    CHECK_THAT(easier->evaluator()->evaluate(std::vector{0.0}, {}).likelihood, WithinRel(expected, 1e-10));
    check_gradient(*easier);
    if (series * length < 120) {
        const auto heavy = compile(model_of(data, priors, "y: 'student_t(5, u[g, t], 2)'"));
        check_gradient(*heavy->transformed(Aim::draws));
    }
}

TEST_CASE("the gaps between dates count in months or in days") {
    const auto [dates, times] =
        GENERATE(table<std::string, std::string>({{"[2023-12-01, 2024-01-01, 2024-03-01]", "[0, 1, 3]"},
                                                  {"[2024-02-27, 2024-03-01, 2024-03-08]", "[0, 3, 10]"},
                                                  {"[a, b, c]", "[1, 2, 3]"}}));
    const auto model = [](const std::string& labels) {
        return model_of("{t: " + labels + "}", "'u[t]': 'random_walk(2, start=normal(0, 1))'", "");
    };
    check_same_density(model(dates), model(times), {1, 3, 2});
}

TEST_CASE("a walk goes on to new labels") {
    const auto [prior, time, mean, variance] = GENERATE(table<std::string, double, double, double>(
        {{"random_walk(2, start=normal(0, 1), drift=1)", 14, 8, 16},
         {"random_walk(2, start=normal(0, 1))", 9, 2.5, 2},
         {"random_walk(1, start=normal(0, 1), order=2)", 14, 10, 10},
         {"ar1(0.5, 1, mean=2)", 12, 2.5, 1.25},
         {"ar1(0.5, 1)", 5, 1.5, 1},
         {"seasonal(3, 1, start=normal(0, 1))", 14, 1, 2}}));
    CAPTURE(prior, time);
    const Results results = at_values(
        model_of("{t: [10, 6, 8], y: [1, 2, 3]}", "'u[t]': '" + prior + "'", "y: 'normal(u[t], 1)'"),
        {3, 1, 4}, fmt::format("predict: {{at: {{t: [{}]}}}}", time));
    CHECK_THAT(cell(results, 0, "mean"), WithinAbs(mean, noise * std::sqrt(variance)));
    CHECK_THAT(cell(results, 0, "epistemic"), WithinRel(variance, noise * std::sqrt(2)));
    CHECK(warnings_of(results).empty());
}

TEST_CASE("a prior over time or areas refuses what it can't mean") {
    const auto [prior, words] = GENERATE(
        table<std::string, std::string>({{"u: 'random_walk(1, start=normal(0, 1))'", "dimension of times"},
                                         {"'u[t]': 'seasonal(2, 1, start=normal(0, 1))'", "jump from 2 to 4"},
                                         {"'u[t]': 'random_walk(1, start=half_normal(1))'", "whole line"},
                                         {"'u[t, g]': 'ar1(0.5, 1)'", "put the time last"},
                                         {"'u[t]': 'icar(a, b, 1)'", "'3' is not among"},
                                         {"'u[3]': 'icar(a, a, 1)'", "its own neighbour"},
                                         {"'u[t]': 'ar1(0.5, [1, 2])'", "does not match"}}));
    CHECK_THAT(refusal(model_of("[{t: [1, 2, 4], g: [x, y, z]}, {a: [1, 2], b: [2, 3]}]", prior, "")),
               ContainsSubstring(words));
}
