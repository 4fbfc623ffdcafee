// Properties that hold at any arguments, tried at random ones of every size.

#include "family.hpp"

#include "support/catch.hpp"

#include <algorithm>

#include <credence/detail/lists.hpp>

namespace credence::testing {
namespace {

using Formula = Family::Formula;

/// A letter for each input: real, positive, share, count or link; or the number of trials.
double random_input(char kind, Random& random) {
    const auto between = [&](double low, double high) {
        return low * std::pow(high / low, random.uniform());
    };
    const double sign = random.uniform() < 0.5 ? -1 : 1;
    switch (kind) {
    case 'r':
        return sign * between(1e-10, 1e10);
    case 'p':
        return between(1e-10, 1e18);
    case 's':
        return sign < 0 ? between(1e-30, 1) : 1 - between(1e-15, 1);
    case 'c':
        return std::floor(between(0.1, 1e9));
    case 'l':
        return sign * between(0.01, 700);
    default:
        return 2e9;
    }
}

TEST_CASE("tails sum to 1 and have finite gradients at any arguments") {
    const std::pair<const char*, std::string> cases[] = {{"normal(a, b)", "rrp"},
                                                         {"student_t(a, b, c)", "rprp"},
                                                         {"cauchy(a, b)", "rrp"},
                                                         {"logistic(a, b)", "rrp"},
                                                         {"laplace(a, b)", "rrp"},
                                                         {"skew_normal(a, b, c)", "rrpr"},
                                                         {"half_normal(a)", "pp"},
                                                         {"half_cauchy(a)", "pp"},
                                                         {"half_student_t(a, b)", "ppp"},
                                                         {"exponential(a)", "pp"},
                                                         {"gamma(a, b)", "ppp"},
                                                         {"inv_gamma(a, b)", "ppp"},
                                                         {"lognormal(a, b)", "prp"},
                                                         {"weibull(a, b)", "psp"},
                                                         {"beta(a, b)", "spp"},
                                                         {"poisson(a)", "cp"},
                                                         {"poisson(exp(a))", "cl"},
                                                         {"binomial(2e9, a)", "cns"},
                                                         {"binomial(2e9, inv_logit(a))", "cnl"},
                                                         {"beta_binomial(2e9, a, b)", "cnpp"},
                                                         {"negative_binomial(a, b)", "cpp"},
                                                         {"negative_binomial(exp(a), b)", "clp"},
                                                         {"negative_binomial(r=a, p=b)", "cps"}};
    Random random(1);
    for (const auto& one : cases) {
        const Family family(one.first);
        for (int trial = 0; trial < 300; ++trial) {
            std::vector<double> inputs;
            for (const char kind : one.second) {
                inputs.push_back(random_input(kind, random));
            }
            const std::vector<double> density = family.log(Formula::density, inputs);
            const std::vector<double> cdf = family.log(Formula::cdf, inputs);
            const std::vector<double> survival = family.log(Formula::survival, inputs);
            CAPTURE(one.first, inputs, density, cdf, survival);
            const auto finite = [](const std::vector<double>& all) {
                return std::all_of(all.begin(), all.end(),
                                   [](double number) { return std::isfinite(number); });
            };
            CHECK((finite(density) && finite(cdf) && finite(survival)));
            CHECK_THAT(std::exp(cdf[0]) + std::exp(survival[0]), WithinAbs(1, 1e-14));
            if (one.second[0] == 'c') {
                CHECK(density[0] <= cdf[0] + 1e-9 * (1 + std::abs(cdf[0])));
            }
        }
    }
}

TEST_CASE("the tails of many rows at once are those of each alone, with their derivatives") {
    const auto [call, kinds] =
        GENERATE(table<std::string, std::string>({{"normal(a, b)", "rrp"},
                                                  {"lognormal(a, b)", "prp"},
                                                  {"student_t(a, b, c)", "rprp"},
                                                  {"half_student_t(a, b)", "ppp"},
                                                  {"logistic(a, b)", "rrp"},
                                                  {"laplace(a, b)", "rrp"},
                                                  {"exponential(a)", "pp"},
                                                  {"gamma(a, b)", "ppp"},
                                                  {"inv_gamma(a, b)", "ppp"},
                                                  {"weibull(a, b)", "psp"},
                                                  {"beta(a, b)", "spp"},
                                                  {"poisson(exp(a))", "cr"},
                                                  {"negative_binomial(a, b)", "cpp"}}));
    const Family family(call);
    const auto& tails = *family.distribution().as<Cumulative>();
    constexpr std::size_t rows = 19;
    Random random(1);
    for (int trial = 0; trial < 60; ++trial) {
        const double reach = 0.5 * (1 + trial % 6);
        std::vector values(kinds.size(), std::vector<double>(rows));
        auto gradients = values;
        std::vector<Operand> inputs;
        for (std::size_t input = 0; input < kinds.size(); ++input) {
            for (double& value : values[input]) {
                const double score = reach * random.normal();
                const char kind = kinds[input];
                value = kind == 'r'   ? score
                        : kind == 's' ? random.uniform()
                        : kind == 'c' ? std::floor(std::exp(score))
                                      : std::exp(score);
            }
            inputs.push_back({values[input], gradients[input]});
        }
        std::vector<double> each(rows);
        const Rows all{rows, inputs[0], std::span(inputs).subspan(1), {}, each, true};
        const bool lower = trial % 4 < 2;
        Scratch scratch;
        lower ? tails.log_cdf(all, scratch) : tails.log_survival(all, scratch);
        for (std::size_t row = 0; row < rows; ++row) {
            const std::vector<double> own = mapped(values, [&](const auto& column) { return column[row]; });
            const std::vector<double> alone = family.log(lower ? Formula::cdf : Formula::survival, own);
            CAPTURE(call, lower, own);
            CHECK_THAT(each[row], WithinRel(alone[0], 1e-10) || WithinAbs(alone[0], 1e-300));
            for (std::size_t input = 0; input < kinds.size(); ++input) {
                CHECK_THAT(gradients[input][row],
                           WithinRel(alone[1 + input], 1e-8) ||
                               WithinAbs(alone[1 + input], 1e-12 * std::abs(alone[0]) + 1e-290));
            }
        }
    }
}

} // namespace
} // namespace credence::testing
