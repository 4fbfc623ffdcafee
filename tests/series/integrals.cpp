#include "densities.hpp"

#include <credence/conformance/declarations.hpp>
#include <credence/conformance/solver.hpp>

using namespace credence;
using namespace credence::testing;

namespace {

const std::string clock_rows =
    "{t: [0.5, 4, 1, 2.5, 2.5, 7], x: [1, 3, 1, 2, 2, 0], y: [1, 2, 0.5, 1, 3, 2]}";
const std::string two_rates = "k: 'lognormal(0, 1)', c: 'lognormal(0, 1)'";

std::string with_solver(const std::string& solver, const std::string& let) {
    return series_model("time: t, from: 0, tolerance: 1e-9, solver: " + solver, clock_rows, two_rates,
                        "y: 'normal(m, 1)'", let);
}

} // namespace

TEST_CASE("the solvers conform") {
    const auto [library, name] = GENERATE(table<std::string, std::string>(
        {{"exact_solver", "exact"}, {"runge_kutta", "runge_kutta"}, {"bdf", "bdf"}}));
    CAPTURE(name);
    const std::vector<std::string> faults =
        conformance::check_solver(conformance::load_solver(SOLVER_FOLDER "/" + library + ".so", name));
    CAPTURE(faults);
    CHECK(faults.empty());
}

TEST_CASE("the conformance kit finds a solver that stands still") {
    struct Still final : Solver {
        Outcome solve(Rates& /*rates*/, std::span<const double> start, std::span<const double> /*times*/,
                      std::span<double> points, bool /*last_resort*/) override {
            for (std::size_t place = 0; place < points.size(); ++place) {
                points[place] = start[place % start.size()];
            }
            return Outcome::solved;
        }
    };
    CHECK(conformance::check_solver(
              {.name = "still", .make = [](const OdeSystem&) { return std::make_unique<Still>(); }})
              .size() == 18);
}

TEST_CASE("an integral equals its closed form") {
    const std::string solver = GENERATE("auto", "runge_kutta", "bdf");
    const auto [let, closed] = GENERATE(table<std::string, std::string>(
        {{"m: 'integral(-k * m, start=c)'", "c * exp(-k * t)"},
         {"m: 'integral(k * m * (1 - m / c), start=0.2)'", "c / (1 + (c / 0.2 - 1) * exp(-k * t))"},
         {"m: 'integral(c * wave, start=0)', wave: 'cos(k * t)'", "c * sin(k * t) / k"},
         {"m: 'integral(k * gut - c * m, start=0)', gut: 'integral(-k * gut, start=1)'",
          "k * (exp(-c * t) - exp(-k * t)) / (k - c)"},
         {"m: 'integral(k * gut - k * m, start=0)', gut: 'integral(-k * gut, start=c)'",
          "c * k * t * exp(-k * t)"},
         {"m: 'integral(where(t < 1.5, c, 0) - k * m, start=0)'",
          "c / k * (1 - exp(-k * min(t, 1.5))) * exp(-k * max(t - 1.5, 0))"},
         {"m: 'integral(where(t - 3 > 0 and 2 * t < 6.1, 20 * k, 0), start=c)'", "c + k * (t > 3)"},
         {"m: 'integral(where(t > k and t <= k + c / 2, x, 0), start=0)'", "max(min(t, k + c / 2) - k, 0)"},
         {"m: 'integral(where(t >= c, 1, 0) - (t < c) - k * m, start=0)'",
          "(1 - 2 * exp(-k * max(t - c, 0)) + exp(-k * t)) / k"},
         {"m: 'integral(where((t - c)^2 < k / 100, 10, 0), start=0)'", "2 * sqrt(k) * (t > c)"},
         {"m: 'integral(c * (o - m), start=1)', o: 'integral(k * (m - o), start=0)'",
          "(k + c * exp(-(k + c) * t)) / (k + c)"},
         {"m: 'integral(k * o - c * m, start=0)', o: 'integral(c - k * o, start=0)'",
          "1 - (k * exp(-c * t) - c * exp(-k * t)) / (k - c)"},
         {"m: 'integral(k * x, start=c)'", "c + k * [0.5, 5.5, 1, 2.5, 2.5, 14.5]"},
         {"m: 'integral(k + mean(t), start=0, add=c * x)'", "(k + mean(t)) * t + c * [1, 9, 2, 4, 6, 9]"},
         {"m: 's[:, 2]', s: 'integral(s @ [[0, k], [-k, 0]], start=[c, 0])'", "c * sin(k * t)"},
         {"m: 'integral(-m^(1 + k), start=c)'", "(c^-k + k * t)^(-1 / k)"}}));
    check_same_density(with_solver(solver, let),
                       model_of(clock_rows, two_rates, "y: 'normal(" + closed + ", 1)'"), {0.8, 1.7}, 1e-5);
}

TEST_CASE("the solvers agree on random systems with doses and changing inputs") {
    const std::uint64_t seed = GENERATE(Catch::Generators::range(0, 24));
    Random random(seed);
    const bool linear = seed % 2 == 0;
    const std::size_t states = 1 + seed / 2 % 5;
    std::string let = "m: 's1 + s" + std::to_string(states) + "'";
    for (std::size_t state = 1; state <= states; ++state) {
        const std::string other = "s" + std::to_string(1 + random() % states);
        let += fmt::format(", s{0}: 'integral(-p[{1}] * s{0} + p[{2}] * {3} / 3 + {4}, start={5}, add={6})'",
                           state, 1 + random() % 10, 1 + random() % 10,
                           linear ? other : "sin(" + other + " * s1 + t)",
                           random() % 2 == 0 ? "x * q[g]" : "0.1", random() % 2 == 0 ? "q[g]" : "0",
                           random() % 2 == 0 ? "dose * p[1]" : "0");
    }
    const auto model = [&](const std::string& solver) {
        return series_model("time: t, by: g, tolerance: 1e-9, solver: " + solver,
                            "{g: [1, 2, 1, 1, 2, 1, 2, 3], t: [0, 1, 2, 2, 5, 3.5, 3, 4], x: [1, 0, 1, 2, 0, "
                            "2, 1, 1], dose: [1, 0, 0, 2, 1, 0, 3, 1], y: [1, 2, 1, 3, 2, 1, 0, 1]}",
                            "'p[10]': 'lognormal(0, 1)', 'q[g]': 'normal(0, 1)'", "y: 'normal(m, 1)'", let);
    };
    std::vector<double> values(13);
    std::ranges::generate(values, [&] { return 0.3 + random.uniform(); });
    check_same_density(model("bdf"), model("runge_kutta"), values, 1e-5);
    check_same_density(model("auto"), model("runge_kutta"), values, 1e-6);
    check_gradient(*compile(model("auto")), linear ? 1e-6 : 1e-3);
}

TEST_CASE("a stiff system goes to the solver that can take it") {
    const std::string let =
        "m: 'integral(1e7 * k * (slow - m), start=0)', slow: 'integral(-c * slow^2, start=1)'";
    const auto model = [&](const std::string& solver) {
        return series_model("time: t, from: 0, solver: " + solver, clock_rows, two_rates, "y: 'normal(m, 1)'",
                            let);
    };
    check_same_density(model("auto"), model_of(clock_rows, two_rates, "y: 'normal(1 / (1 + c * t), 1)'"),
                       {0.8, 1.7}, 1e-4);
    CHECK(density_and_gradient(model("runge_kutta"), {0.8, 1.7})[0] == -infinity);
    CHECK_THAT(refusal(model("exact")), ContainsSubstring("linear in the states"));
}

TEST_CASE("the units of a state change no digit that matters") {
    const std::string unit = GENERATE("1e-12", "1e15");
    check_same_density(
        series_model("time: t, from: 0", clock_rows, two_rates, "y: 'normal(m / " + unit + ", 1)'",
                     "m: 'integral(k * m * (1 - m / c / " + unit + "), start=" + unit + " / 5)'"),
        model_of(clock_rows, two_rates, "y: 'normal(c / (1 + (c / 0.2 - 1) * exp(-k * t)), 1)'"), {0.8, 1.7},
        1e-4);
}

TEST_CASE("a failed solve is a rejected step, which is counted") {
    const Results results =
        run(series_model("time: t, from: 0, max_steps: 100", "{t: [1], y: [0]}", "k: 'uniform(0, 2)'",
                         "y: 'normal(1 / m, 100)'", "m: 'integral(k * m^2, start=1)'") +
            "\nsteps: [{nuts: {chains: 1, warmup: 100, draws: 100}}]")
            .steps[0]
            .results;
    CHECK(results.value("failed_solves").number() > 0);
    CHECK_THAT(all_warnings(results), ContainsSubstring("could not be solved"));
}

TEST_CASE("an integral needs times that follow its start") {
    CHECK_THAT(refusal(model_of(clock_rows, two_rates, "y: 'normal(m, 1)'", "m: 'integral(-k, start=c)'")),
               ContainsSubstring("series: {time"));
    CHECK_THAT(refusal(series_model("time: t, from: 1", clock_rows, two_rates, "y: 'normal(m, 1)'",
                                    "m: 'integral(-k, start=c)'")),
               ContainsSubstring("comes before the start"));
    CHECK_THAT(refusal(with_solver("auto", "m: 'integral(-k * cumsum(t), start=c)'")),
               ContainsSubstring("only through lag"));
}
