#include "support/catch.hpp"
#include "support/made_draws.hpp"
#include "support/verdicts.hpp"

using namespace credence;
using namespace credence::testing;

namespace {

RunReport after(const std::string& fit) {
    Random random(1);
    return run("data: {y: [1, 2, 3]}\n"
               "model: {priors: {a: 'normal(0, 1)', b: 'normal(0, 3)'}, likelihood: {y: 'normal(a, 1)'}}\n"
               "steps: [" +
                   fit + ", summary, efficiency]",
               with_made_draws({{"a"}, {"b", {}, Quantity::Role::parameter, 1}}, 4, 1000,
                               [&](auto...) { return random.normal(); }));
}

} // namespace

TEST_CASE("efficiency divides the lowest ESS by the sampler's work") {
    const RunReport report = after("nuts");
    const Results& results = report.step("efficiency").results;
    const Table& summary = report.step("summary").results.table("summary");
    const double ess = std::min(summary.at("a", "ess_bulk").number(), summary.at("b", "ess_bulk").number());
    CHECK(results.value("ess_bulk").number() == ess);
    CHECK(summary.at(results.value("slowest").text(), "ess_bulk").number() == ess);
    CHECK(results.value("rhat").number() ==
          std::max(summary.at("a", "rhat").number(), summary.at("b", "rhat").number()));
    CHECK(results.value("ess_per_second").number() == ess / report.step("nuts").work_seconds);
    CHECK(results.value("ess_per_evaluation").number() ==
          ess / report.step("nuts").results.value("evaluations").number());
    CHECK(all_warnings(results).empty());
}

TEST_CASE("exact draws have a rate per second, and no evaluations") {
    const Results results = after("conjugate").step("efficiency").results;
    CHECK(results.value("ess_per_second").number() > 0);
    CHECK(std::isnan(results.value("ess_per_evaluation").number()));
}

TEST_CASE("efficiency gives no rate that would mislead, and says why") {
    const auto [fit, cause] =
        GENERATE(table<std::string, std::string>({{"laplace", "approximation"},
                                                  {"pathfinder", "approximation"},
                                                  {"smc", "not Markov chains"},
                                                  {"made", "cost is unknown"},
                                                  {"metropolis: {proposal_sd: 0.001}", "not converged"},
                                                  {"metropolis: {proposal_sd: 1e9}", "not converged"}}));
    const Results results = after(fit).step("efficiency").results;
    CHECK(std::isnan(results.value("ess_per_second").number()));
    CHECK(std::isnan(results.value("ess_per_evaluation").number()));
    CHECK_THAT(all_warnings(results), ContainsSubstring(cause));
}
