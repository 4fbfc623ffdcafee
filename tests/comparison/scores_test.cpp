#include "support/catch.hpp"
#include "support/made_draws.hpp"
#include "support/verdicts.hpp"

#include <credence/likelihood.hpp>
#include <credence/sdk/leave_one_out.hpp>
#include <credence/sdk/statistics/pareto_smoothing.hpp>

#include <numbers>
#include <numeric>

using namespace credence;
using namespace credence::testing;

namespace {

double log_normal(double value, double mean, double variance) {
    return -(value - mean) * (value - mean) / (2 * variance) - std::log(2 * std::numbers::pi * variance) / 2;
}

/// Of a row of y ~ normal(mu, 1) with mu ~ normal(0, 1), given the other observed rows.
double log_density_left_out(std::span<const double> rows, std::size_t left_out) {
    double precision = 1;
    double total = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        if (row != left_out && !std::isnan(rows[row])) {
            precision += 1;
            total += rows[row];
        }
    }
    return log_normal(rows[left_out], total / precision, 1 + 1 / precision);
}

std::string unknown_mean(const std::string& rows, const std::string& steps) {
    return "data: {y: " + rows +
           "}\nmodel: {priors: {mu: 'normal(0, 1)'}, likelihood: {y: 'normal(mu, 1)'}}\nsteps: [" + steps +
           "]";
}

using Number = std::function<double(std::size_t chain, std::size_t draw, std::size_t column)>;

Settings stored(std::size_t rows, const Number& number) {
    return with_made_draws({{"log_lik", Shape::vector(rows), Quantity::Role::statistic}}, 4, 1000, number);
}

/// Rows that share a standard normal term, which is integrated out, and a shift.
class Siblings final : public Likelihood, public LeaveOneOut {
public:
    explicit Siblings(bool leaves_out) : leaves_out_(leaves_out) {}

    [[nodiscard]] bool independent_rows() const override { return false; }
    double log_density(const Rows& /*rows*/, Scratch& /*scratch*/) const override { return 0; }
    void log_density_given_others(const Rows& rows, Scratch& /*scratch*/) const override {
        std::vector<double> shifted;
        for (const double value : rows.value.values) {
            shifted.push_back(value - rows.operands[0].at(0));
        }
        for (std::size_t row = 0; row < rows.count; ++row) {
            rows.each[row] = log_density_left_out(shifted, row);
        }
    }

private:
    [[nodiscard]] bool lacks(std::type_index ability) const override {
        return !leaves_out_ && ability == typeid(LeaveOneOut);
    }

    bool leaves_out_;
};

Settings with_siblings(bool leaves_out) {
    Settings settings = with_made_draws({{"shift"}}, 1, 100, [](auto...) { return 10.0; });
    settings.plugins = [made = settings.plugins, leaves_out](Plugin& plugin) {
        made(plugin);
        plugin.add(DistributionDeclaration{
            .name = "siblings", .arguments = {{"shift"}}, .has_gradient = false, .make = [=](const Call&) {
                return std::make_unique<Siblings>(leaves_out);
            }});
    };
    return settings;
}

} // namespace

TEST_CASE("Pareto smoothing recovers a tail's shape, and keeps the weights' order and their greatest") {
    const double shape = GENERATE(0.1, 0.5, 0.9, 1.5);
    Random random(1, "tail", static_cast<std::uint64_t>(10 * shape));
    std::vector<double> raw(40000);
    std::generate(raw.begin(), raw.end(), [&] { return 300 + shape * random.exponential(); });
    std::sort(raw.begin(), raw.end());
    std::vector<double> smoothed = raw;
    // The shape's error is (1 + shape) / sqrt(600), for a tail of 600 draws.
    CHECK_THAT(pareto_smooth(smoothed), WithinAbs(shape, 4 * (1 + shape) / std::sqrt(600)));
    CHECK(std::is_sorted(smoothed.begin(), smoothed.end()));
    CHECK(smoothed.back() <= raw.back());
    CHECK(std::equal(raw.begin(), raw.end() - 600, smoothed.begin()));
}

TEST_CASE("loo and waic agree with closed forms, over several blocks of rows") {
    Random random(2);
    std::vector<double> rows(300);
    random.fill_normal(rows);
    const RunReport report = run(unknown_mean(list_of(rows), "conjugate, loo, waic"));
    const double variance = 1 / (1.0 + 300);
    const double mean = std::accumulate(rows.begin(), rows.end(), 0.0) * variance;
    const Table& left_out = report.step("loo").results.table("pointwise");
    const Table& penalised = report.step("waic").results.table("pointwise");
    double total = 0;
    double squares = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const double apart = rows[row] - mean;
        const double penalty = apart * apart * variance + variance * variance / 2;
        const double noise = 5 * std::sqrt(penalty / 4000) + 5 * penalty * std::sqrt(14.0 / 4000);
        const double elpd = left_out.at(row, "elpd").number();
        CHECK_THAT(elpd, WithinAbs(log_density_left_out(rows, row), noise));
        CHECK_THAT(penalised.at(row, "elpd").number(),
                   WithinAbs(log_normal(rows[row], mean, 1 + variance) - penalty, noise));
        total += elpd;
        squares += elpd * elpd;
    }
    for (const char* step : {"loo", "waic"}) {
        const Results& results = report.step(step).results;
        CHECK_THAT(results.value("elpd").number(), WithinAbs(total, 0.01));
        CHECK_THAT(results.value("se").number(),
                   WithinRel(std::sqrt((squares - total * total / 300) * 300 / 299), 1e-3));
        CHECK_THAT(results.value("p_eff").number(), WithinAbs(1, 0.35));
        CHECK(results.warnings.empty());
    }
}

TEST_CASE("Scores don't depend on the number of threads") {
    Random random(3);
    std::vector<double> rows(400);
    random.fill_normal(rows);
    const Pipeline pipeline = Pipeline::from_text(unknown_mean(list_of(rows), "conjugate, loo"));
    const auto elpd = [&](std::size_t threads) {
        return pipeline.run({.out = fresh_folder(), .threads = threads})
            .step("loo")
            .results.value("elpd")
            .number();
    };
    CHECK(elpd(1) == elpd(3));
}

TEST_CASE("A missing outcome is not scored, and the other rows keep their numbers") {
    const Table table =
        run(unknown_mean("[0.5, NA, -0.2]", "conjugate, loo")).step("loo").results.table("pointwise");
    REQUIRE(table.rows.size() == 2);
    CHECK(table.at(1, "row").number() == 3);
    CHECK_THAT(table.at(1, "elpd").number(), WithinAbs(log_normal(-0.2, 0.25, 1.5), 0.05));
}

TEST_CASE("Warnings name the rows that sway the fit") {
    const RunReport report =
        run(unknown_mean("[0.1, -0.3, 25, 0.2]", "conjugate, loo: {match: false, refits: 0}, waic"));
    CHECK_THAT(all_warnings(report.step("loo").results), ContainsSubstring("rows (row 3: "));
    CHECK_THAT(all_warnings(report.step("waic").results), ContainsSubstring("rows (row 3: "));
    CHECK(report.step("loo").results.table("pointwise").at(2, "pareto_k").number() > 0.7);
}

TEST_CASE("Stored log likelihoods serve with no model") {
    SECTION("a row that is constant or tied is not smoothed, and one that is all NaN is missing") {
        const Number number = [](std::size_t, std::size_t draw, std::size_t row) {
            return row == 0 ? -3 : row == 1 ? not_a_number : std::log(draw % 2 == 0 ? 0.2 : 0.6);
        };
        const Results results = run("steps: [made, loo]", stored(3, number)).step("loo").results;
        const Table& table = results.table("pointwise");
        REQUIRE(table.rows.size() == 2);
        CHECK_THAT(table.at(0, "elpd").number(), WithinAbs(-3, 1e-12));
        CHECK_THAT(table.at(1, "elpd").number(), WithinAbs(std::log(0.3), 1e-12));
        CHECK_THAT(table.at(1, "p_eff").number(), WithinAbs(std::log(0.4 / 0.3), 1e-12));
        CHECK(results.warnings.empty());
    }
    SECTION("one that is not finite is refused") {
        const double bad = GENERATE(-infinity, infinity, not_a_number);
        const Number number = [&](std::size_t, std::size_t draw, std::size_t row) {
            return row == 1 && draw == 7 ? bad : -1;
        };
        CHECK_THAT(failure("steps: [made, loo]", stored(2, number)), ContainsSubstring("row 2"));
    }
    SECTION("several outcomes keep their names") {
        const Settings settings =
            with_made_draws({{"log_lik.weight", Shape::vector(2), Quantity::Role::statistic},
                             {"log_lik.height", {}, Quantity::Role::statistic, 2}},
                            1, 100, [](std::size_t, std::size_t, std::size_t row) { return -1.0 - row; });
        const RunReport report = run("steps: [made, waic, loo: {of: height}]", settings);
        CHECK_THAT(report.step("waic").results.value("elpd").number(), WithinAbs(-6, 1e-12));
        CHECK_THAT(report.step("loo").results.table("pointwise").at("height", "elpd").number(),
                   WithinAbs(-3, 1e-12));
        CHECK_THAT(failure("steps: [made, loo: {of: hieght}]", settings), ContainsSubstring("'hieght'"));
    }
    SECTION("without them, a model is needed") {
        CHECK_THAT(
            failure("steps: [made, loo]", with_made_draws({{"mu"}}, 1, 100, [](auto...) { return 0.0; })),
            ContainsSubstring("no pointwise log likelihood"));
    }
}

TEST_CASE("Dependent rows are each given the others") {
    const std::string pipeline = "data: {y: [10.5, NA, 9, 12]}\nmodel: {priors: {shift: 'normal(0, 9)'}, "
                                 "likelihood: {y: siblings(shift)}}\nsteps: [made, loo]";
    const std::vector<double> shifted{0.5, not_a_number, -1, 2};
    const Table table = run(pipeline, with_siblings(true)).step("loo").results.table("pointwise");
    REQUIRE(table.rows.size() == 3);
    CHECK_THAT(table.at(0, "elpd").number(), WithinAbs(log_density_left_out(shifted, 0), 1e-12));
    CHECK_THAT(table.at(2, "elpd").number(), WithinAbs(log_density_left_out(shifted, 3), 1e-12));
    CHECK_THAT(refusal(pipeline, with_siblings(false)), ContainsSubstring("depend on each other"));
}

TEST_CASE("Scores refuse what they can't judge") {
    CHECK_THAT(refusal(unknown_mean("[1, 2]", "prior, loo")), ContainsSubstring("prior draws can't serve"));
    CHECK_THAT(refusal(unknown_mean("[1, 2]", "prior, nuts, waic: {from: prior}")),
               ContainsSubstring("prior draws can't serve"));
    CHECK_THAT(refusal(unknown_mean("[1, 2]", "nuts, loo: {of: [y, y]}")), ContainsSubstring("listed twice"));
    CHECK_THAT(refusal("model: {priors: {mu: 'normal(0, 1)'}}\nsteps: [nuts, loo]"),
               ContainsSubstring("outcome"));
}

TEST_CASE("log_sum_exp keeps tiny terms and counts ties") {
    CHECK_THAT(log_sum_exp(std::vector<double>{-50, 0, -infinity}) * std::exp(50), WithinAbs(1, 1e-14));
    CHECK_THAT(log_sum_exp(std::vector<double>(9, 800)), WithinAbs(800 + std::log(9), 1e-12));
    CHECK(log_sum_exp(std::vector<double>{0, -infinity}) == 0);
    CHECK(log_sum_exp(std::vector<double>{-infinity}) == -infinity);
    CHECK(std::isnan(log_sum_exp(std::vector<double>{1, not_a_number})));
}

TEST_CASE("loo mends a row that sways the fit, by moment matching") {
    const std::vector rows{0.1, -0.3, 25.0, 0.2};
    const Results results = run(unknown_mean("[0.1, -0.3, 25, 0.2]", "conjugate, loo")).step("loo").results;
    const Table& worst = results.table("worst");
    CHECK(worst.at(0, "row").number() == 3);
    CHECK(worst.at(0, "first_k").number() > 0.7);
    CHECK(worst.at(0, "method").text() == "matched");
    // Half of 4000 draws serve each side of a ratio.
    CHECK_THAT(worst.at(0, "elpd").number(),
               WithinAbs(log_density_left_out(rows, 2), 5 * 2 / std::sqrt(2000)));
}

TEST_CASE("loo fits again without a row that alone informs a parameter") {
    const std::string model =
        "data: {y: [0.1, -0.3, 1, 0.2], g: [a, a, b, a]}\nmodel: {priors: {'mu[g]': 'normal(0, 10)'}, "
        "likelihood: {y: 'normal(mu[g], 1)'}}\nsteps: [conjugate: {draws: 40000}, ";
    const Results results = run(model + "loo: {match: false}]").step("loo").results;
    CHECK(results.warnings.empty());
    CHECK(results.table("worst").at(0, "method").text() == "refitted");
    // The likelihood's sd over the prior is 2.5 times its mean.
    CHECK_THAT(results.table("pointwise").at(2, "elpd").number(),
               WithinAbs(log_normal(1, 0, 101), 5 * 2.5 / 200));
}
