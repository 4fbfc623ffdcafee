#include "densities.hpp"

#include <credence/discrete.hpp>

using namespace credence;
using namespace credence::testing;

namespace {

/// The log density of a chain by plain forward sums in logs.
double forward_sum(const std::vector<std::array<double, 2>>& emissions, double stay) {
    std::array<double, 2> logs{emissions[0][0], -infinity};
    for (const std::array<double, 2>& next : std::span(emissions).subspan(1)) {
        const double moved = logs[0] + std::log(1 - stay);
        logs = {logs[0] + std::log(stay) + next[0],
                std::max(moved, logs[1]) + std::log1p(std::exp(-std::abs(moved - logs[1]))) + next[1]};
    }
    return std::max(logs[0], logs[1]) + std::log1p(std::exp(-std::abs(logs[0] - logs[1])));
}

} // namespace

TEST_CASE("a hidden chain equals one discrete parameter for each row") {
    const std::size_t states = GENERATE(2, 3, 4, 5);
    const bool by_row = GENERATE(false, true);
    const bool reads_previous = GENERATE(false, true);
    // The rows of the first series are 3, 1 and 4; those of the second 5 and 2.
    const std::string data = "{g: [1, 2, 1, 1, 2], t: [2, 2, 1, 3, 1], x: [0.3, -1, 0.5, 2, 1], y: [1, NA, "
                             "2.5, 0, 3], z: [0, 2, 1, 4, 1]}";
    const std::string continuous = "p: 'normal(0, 1)', s: 'half_normal(1)', ";
    const std::string let = fmt::format(
        "first: 'softmax(p * (1:{0}))', 'raw[n in 1:5, i in 1:{0}, j in 1:{0}]': 'exp(sin(p * i + s * j * "
        "j{1}))', "
        "'moves[n in 1:5, i in 1:{0}, j in 1:{0}]': 'raw[n, i, j] / sum(raw[n, i, k] for k in 1:{0})', ",
        states, by_row ? " + x[n]" : "");
    const std::string outcomes = reads_previous ? "y: 'normal(state * p, s)', z: 'poisson(state + before)'"
                                                : "y: 'normal(state * p, s)', z: 'poisson(state * s)'";
    const std::string chain = series_model(
        "time: t, by: g", data,
        continuous + (by_row ? "state: 'markov(first, moves)'" : "state: 'markov(first, moves[1, :, :])'"),
        outcomes, let + "before: 'lag(state, start=0)'");
    const std::string apart =
        model_of(data,
                 continuous + "s1: 'categorical(moves[1, s3, :])', s2: 'categorical(moves[2, s5, :])', s3: "
                              "'categorical(first)', "
                              "s4: 'categorical(moves[4, s1, :])', s5: 'categorical(first)'",
                 outcomes, let + "state: '[s1, s2, s3, s4, s5]', before: '[s3, s5, 0, s1, 0]'");
    const std::vector<double> values{0.6, 1.2, 1, 1, 1, 1, 1};
    check_same_density(chain, apart, values);
    const auto shares_of = [&](const std::string& pipeline) {
        const auto model = compile(pipeline);
        const auto summation = Summation::of(*model);
        std::vector<double> numbers(5 * states + 2);
        summation->add_probabilities(values, numbers);
        REQUIRE(summation->unit_count() == 2);
        summation->log_likelihoods(values, std::span(numbers).last(2));
        std::ranges::sort(std::span(numbers).last(2));
        return numbers;
    };
    CHECK_THAT(shares_of(chain), Catch::Matchers::Approx(shares_of(apart)).epsilon(1e-10));
}

TEST_CASE("a chain keeps a state whose probability is below all doubles") {
    std::vector<double> outcomes(1, 0);
    outcomes.resize(400, 3);
    outcomes.resize(1500, 0);
    const double stay = GENERATE(0.9, 1e-40);
    std::vector<std::array<double, 2>> emissions;
    for (const double outcome : outcomes) {
        emissions.push_back({-outcome * outcome / 2 - 0.9189385332046727,
                             -(outcome - 3) * (outcome - 3) / 2 - 0.9189385332046727});
    }
    const std::string pipeline = model_of("{y: " + list_of(outcomes) + "}",
                                          "p: 'uniform(0, 1)', state: 'markov([1, 0], [[p, 1 - p], [0, 1]])'",
                                          "y: 'normal(3 * (state - 1), 1)'");
    std::vector<double> values(1501, 1);
    values[0] = stay;
    const std::vector<double> found = density_and_gradient(pipeline, values);
    CHECK_THAT(found[0], WithinRel(forward_sum(emissions, stay), 1e-11));
    CHECK_THAT(found[1],
               WithinRel((forward_sum(emissions, stay + 1e-6) - forward_sum(emissions, stay)) / 1e-6, 1e-4));
}

TEST_CASE("the drawn states follow their probabilities, and the chain's moves") {
    const RunReport report =
        run(model_of("{y: [0, 1, NA, 2]}",
                     "state: 'markov([0.5, 0.5, 0], [[0.5, 0.5, 0], [0, 0.6, 0.4], [0.2, 0, 0.8]])'",
                     "y: 'normal(state - 1, 1)'", "jumps: 'sum(state - lag(state, start=1) == 2)'") +
            "\n  keep: [jumps]\nsteps: [nuts, summary]");
    const Results& results = report.steps[1].results;
    for (std::size_t row = 0; row < 4; ++row) {
        double mean = 0;
        for (const auto& line : results.table("probabilities").rows) {
            mean +=
                line[0].text() == fmt::format("state[{}]", row + 1) ? line[1].number() * line[2].number() : 0;
        }
        CHECK_THAT(cell(results, row, "mean", "summary"),
                   WithinAbs(mean, noise * cell(results, row, "sd", "summary")));
    }
    CHECK(cell(results, 4, "mean", "summary") == 0);
}

TEST_CASE("a chain may be observed, with gaps") {
    const std::string line = "w: 'markov([0.4, 0.6], [[p, 1 - p], [0.3, 0.7]])'";
    CHECK_THAT(density_and_gradient(model_of("{w: [rain, sun, sun, rain, rain]}", "p: 'uniform(0, 1)'", line),
                                    {0.8})[0],
               WithinRel(std::log(0.4 * 0.2 * 0.7 * 0.3 * 0.8), 1e-12));
    CHECK_THAT(
        density_and_gradient(model_of("{w: [rain, NA, sun]}", "p: 'uniform(0, 1)'", line), {0.8, 1})[0],
        WithinRel(std::log(0.4 * (0.8 * 0.2 + 0.2 * 0.7)), 1e-12));
}
