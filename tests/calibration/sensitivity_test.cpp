#include "support/catch.hpp"
#include "support/made_draws.hpp"
#include "support/verdicts.hpp"

#include <credence/sdk/statistics/ranks.hpp>

using namespace credence;
using namespace credence::testing;

namespace {

std::string power_scaled(const std::string& priors, const std::string& steps, const std::string& more = "") {
    return "data: {y: [3, 4, 5, 8], site: [a, a, b, b]}\nmodel: {priors: {" + priors +
           "}, likelihood: {y: 'normal(mu, 1)'}" + more + "}\nsteps: [" + steps + "]";
}

/// On the 4000 evenly spaced quantiles of the posterior under a normal prior of this sd, shuffled.
Results on_quantiles(double sd, const std::string& prior, const std::string& more = "") {
    const double precision = 4 + 1 / (sd * sd);
    std::vector<double> draws(4000);
    for (std::size_t place = 0; place < draws.size(); ++place) {
        draws[place] = 20 / precision +
                       normal_quantile((static_cast<double>(place) + 0.5) / 4000) / std::sqrt(precision);
    }
    std::shuffle(draws.begin(), draws.end(), Random(1));
    const auto number = [&](std::size_t chain, std::size_t draw, std::size_t /*column*/) {
        return draws[1000 * chain + draw];
    };
    return run(power_scaled("mu: '" + prior + "'", "made, sensitivity", more),
               with_made_draws({{"mu"}}, 4, 1000, number))
        .step("sensitivity")
        .results;
}

double cell(const Results& results, const char* name, const char* column) {
    return results.table("sensitivity").at(name, column).number();
}

std::string scaled(const Results& results) {
    std::string names;
    for (const Value& name : std::get<Value::List>(results.value("priors").content()).items) {
        names += name.text() + " ";
    }
    return names;
}

} // namespace

// From power_scale_sense of arviz-stats 1.3.2, on the same draws and at the same powers.
TEST_CASE("sensitivity gives ArviZ's numbers, and names a conflict") {
    const Results tight = on_quantiles(0.5, "normal(0, 0.5)");
    CHECK_THAT(cell(tight, "mu", "prior"), WithinRel(0.54254, 1e-3));
    CHECK_THAT(cell(tight, "mu", "likelihood"), WithinRel(0.54254, 1e-3));
    CHECK_THAT(all_warnings(tight), ContainsSubstring("prior-data conflict"));
    const Results wide = on_quantiles(20, "normal(0, 20)");
    CHECK_THAT(cell(wide, "mu", "prior"), WithinRel(0.00094487, 1e-3));
    CHECK_THAT(cell(wide, "mu", "likelihood"), WithinRel(0.081167, 1e-3));
    CHECK(all_warnings(wide).empty());
}

TEST_CASE("a flat prior has no influence, and a potential counts as a prior") {
    CHECK(cell(on_quantiles(1e9, "flat()"), "mu", "prior") == 0);
    CHECK_THAT(cell(on_quantiles(0.5, "flat()", ", potentials: {pull: -2 * mu^2}"), "mu", "prior"),
               WithinRel(0.54254, 1e-3));
}

TEST_CASE("sensitivity names a parameter that only its prior determines") {
    const Results results = run(power_scaled("mu: 'normal(0, 20)', idle: 'normal(0, 1)', 'R[2, 2]': lkj(2)",
                                             "nuts: {draws: 4000}, sensitivity"))
                                .step("sensitivity")
                                .results;
    CHECK(results.table("sensitivity").at("idle", "diagnosis").text() == "strong prior, weak likelihood");
    CHECK(results.table("sensitivity").at("mu", "diagnosis").text().empty());
    CHECK(cell(results, "R[1,1]", "prior") == 0);
    CHECK_THAT(all_warnings(results), ContainsSubstring("a strong prior and a weak likelihood"));
}

TEST_CASE("group-level priors are scaled only on request") {
    const std::string priors = "mu: 'normal(0, 0.5)', tau: half_normal(1), 'b[2]': 'normal(0 * mu, 1)', "
                               "'a[site]': 'noncentered(normal(0, tau))', c: 'normal(mu, 1)'";
    const RunReport report =
        run(power_scaled(priors, "nuts, sensitivity, sensitivity: {id: chosen, priors: [a, tau]}"));
    CHECK(scaled(report.step("sensitivity").results) == "mu tau b c ");
    CHECK(scaled(report.step("chosen").results) == "tau a ");
    CHECK(cell(report.step("sensitivity").results, "mu", "prior") > 0.3);
    CHECK(cell(report.step("chosen").results, "mu", "prior") < 0.05);
    CHECK_THAT(refusal(power_scaled(priors, "nuts, sensitivity: {priors: tua}")),
               ContainsSubstring("did you mean 'tau'"));
}

TEST_CASE("sensitivity warns of weights that a few draws dominate, and refuses impossible draws") {
    Random random(1);
    const Settings wild = with_made_draws({{"mu"}}, 4, 1000, [&](auto...) { return 20 * random.normal(); });
    CHECK_THAT(
        all_warnings(
            run(power_scaled("mu: 'normal(0, 20)'", "made, sensitivity"), wild).step("sensitivity").results),
        ContainsSubstring("the weights that scale the likelihood are unreliable"));
    CHECK_THAT(failure(power_scaled("mu: half_normal(1)", "made, sensitivity"), wild),
               ContainsSubstring("the log prior is not finite"));
}

TEST_CASE("a formula's priors are chosen by the names of its results") {
    const std::string start =
        "data: {y: [3, 4, 5, 8, 2, 7], x: [1, 3, 2, 6, 0, 4], site: [a, a, b, b, c, c]}\n"
        "model: {formula: y ~ x + (1 | site)}\nsteps: [nuts: {draws: 100}, sensitivity: {priors: ";
    const RunReport report = run(start + "['sd(Intercept|site)', x, _x]}]");
    CHECK(scaled(report.step("sensitivity").results) == "x sd(Intercept|site) ");
    CHECK_THAT(refusal(start + "Intercept}]"), ContainsSubstring("Intercept (centred)"));
}
