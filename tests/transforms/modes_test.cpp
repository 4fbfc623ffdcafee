// Whitening must not tie every chain to a mode that a first climb happened to find.

#include "support/catch.hpp"
#include "transforms/designs.hpp"

namespace credence::testing {
namespace {

constexpr int subjects = 40;

/// Each subject's outcome at each time, given three numbers of its own that are standard normal.
std::string population(const std::vector<double>& times, const auto& outcome) {
    Random random(1);
    std::vector<double> g;
    std::vector<double> t;
    std::vector<double> y;
    for (int subject = 1; subject <= subjects; ++subject) {
        const std::array own{random.normal(), random.normal(), random.normal()};
        for (const double time : times) {
            g.push_back(subject);
            t.push_back(time);
            y.push_back(outcome(own, time) * std::exp(0.1 * random.normal()));
        }
    }
    return "data: {g: " + list_of(g) + ", t: " + list_of(t) + ", y: " + list_of(y) + "}\n";
}

TEST_CASE("a population's rates are not swapped where the priors tell them apart") {
    const std::string data = population({0.5, 1, 2, 4, 8, 12, 24}, [](const auto& own, double time) {
        const double in = std::exp(0.4 + 0.4 * own[0]);
        const double out = std::exp(-2.5 + 0.25 * own[1]);
        return in / (in - out) * (std::exp(-out * time) - std::exp(-in * time)) /
               std::exp(3.4 + 0.15 * own[2]);
    });
    const RunReport report = run(data + R"(
model:
  series: {time: t, by: g, from: 0}
  priors:
    typical[3]: normal([0.4, -2.5, 3.4], 1)
    spread[3]: half_normal(0.5)
    a[g]: normal(typical[1], spread[1])
    e[g]: normal(typical[2], spread[2])
    v[g]: normal(typical[3], spread[3])
  let:
    gut: integral(-exp(a[g]) * gut, start=1)
    blood: integral(exp(a[g]) * gut - exp(e[g]) * blood, start=0)
  likelihood:
    y: lognormal(log(blood) - v[g], 0.1)
steps: [{nuts: {warmup: 300, draws: 200}}, summary])");
    const Table& summary = report.step("summary").results.table("summary");
    CHECK_THAT(summary.at("typical[2]", "mean").number(), WithinAbs(-2.5, 5 * 0.25 / std::sqrt(subjects)));
}

TEST_CASE("a population with a mirror image is weighed or doubted") {
    const std::string data =
        population({1, 2, 3}, [](const auto& own, double /*time*/) { return std::pow(2 + 0.1 * own[0], 2); });
    const RunReport report = run(data +
                                 model_text("mu: normal(0, 3); tau: half_normal(0.2); u[g]: normal(mu, tau)",
                                            "y: lognormal(log(u[g]^2 + 0.01), 0.1)") +
                                 "\nsteps: [nuts, summary]");
    const double mean = report.step("summary").results.table("summary").at("mu", "mean").number();
    CHECK((std::abs(mean) < 1 || !report.step("nuts").results.warnings.empty()));
}

} // namespace
} // namespace credence::testing
