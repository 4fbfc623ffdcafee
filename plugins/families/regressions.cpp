// The families that a formula may name.

#include <credence/plugin.hpp>
#include <credence/regression.hpp>

namespace credence::families {
namespace {

using Parameter = RegressionDeclaration::Parameter;
using Outcome = RegressionDeclaration::Outcome;

/// It keeps away from 0, and has so long a tail that it hardly tells a large value from a vast one.
Parameter concentration(const char* name) {
    return {name, "inv_gamma(0.4, 0.3)"};
}

void add_continuous(Plugin& plugin) {
    const Parameter sigma{"sigma", "half_student_t(4, {spread})", range::positive, Parameter::Role::error_sd};
    plugin.add(RegressionDeclaration{.name = "normal",
                                     .help = "Numbers with normal noise.",
                                     .call = "normal({linked}, {sigma})",
                                     .parameters = {sigma},
                                     .synonyms = {"gaussian"}});
    // A t has a variance only above 2 degrees of freedom, and one that grows without bound near there.
    plugin.add(RegressionDeclaration{.name = "student_t",
                                     .help = "Numbers with outliers.",
                                     .call = "student_t({df}, {linked}, {sigma})",
                                     .parameters = {sigma, {"df", "truncated(gamma(2, 0.1), lower=2.1)"}},
                                     .synonyms = {"student", "t"}});
    plugin.add(RegressionDeclaration{.name = "lognormal",
                                     .help = "Positive numbers, by the mean of their log.",
                                     .call = "lognormal({linked}, {sigma})",
                                     .parameters = {sigma},
                                     .outcome = Outcome::logs});
    plugin.add(RegressionDeclaration{.name = "gamma",
                                     .help = "Positive numbers, by their mean.",
                                     .call = "gamma({shape}, {shape} / {linked})",
                                     .link = "log",
                                     .parameters = {concentration("shape")},
                                     .calls_by_link = {{"log", "gamma({shape}, {shape} * exp(-{linear}))"}},
                                     .synonyms = {"Gamma"}});
    plugin.add(RegressionDeclaration{.name = "exponential",
                                     .help = "Waiting times, by their mean.",
                                     .call = "exponential(1 / {linked})",
                                     .link = "log",
                                     .calls_by_link = {{"log", "exponential(exp(-{linear}))"}}});
    plugin.add(RegressionDeclaration{.name = "beta",
                                     .help = "Shares between 0 and 1, by their mean.",
                                     .call = "beta({precision} * {linked}, {precision} * (1 - {linked}))",
                                     .link = "logit",
                                     .parameters = {concentration("precision")},
                                     .synonyms = {"Beta"}});
    plugin.add(RegressionDeclaration{.name = "weibull",
                                     .help = "Lifetimes, by their scale.",
                                     .call = "weibull({shape}, {linked})",
                                     .link = "log",
                                     .parameters = {{"shape", "inv_gamma(1, 1)"}}});
    plugin.add(RegressionDeclaration{
        .name = "cox",
        .help = "Lifetimes with proportional hazards, and a smooth baseline hazard.",
        .call = "spline_hazard({linear}, {baseline}, {knots})",
        .link = "log",
        .parameters = {{"baseline", "random_walk(1, start=normal({typical}, 5))", range::real,
                        Parameter::Role::intercepts, "length({knots}) + 2"}},
        .outcome = Outcome::lifetimes});
}

void add_discrete(Plugin& plugin) {
    plugin.add(RegressionDeclaration{.name = "bernoulli",
                                     .help = "0 and 1, or two labels.",
                                     .call = "bernoulli({linked})",
                                     .link = "logit",
                                     .outcome = Outcome::binary});
    plugin.add(RegressionDeclaration{.name = "binomial",
                                     .help = "Successes among some trials.",
                                     .call = "binomial({trials}, {linked})",
                                     .link = "logit"});
    plugin.add(RegressionDeclaration{
        .name = "beta_binomial",
        .help = "Successes that vary more than binomial ones.",
        .call = "beta_binomial({trials}, {precision} * {linked}, {precision} * (1 - {linked}))",
        .link = "logit",
        .parameters = {concentration("precision")},
        .synonyms = {"betabinomial"}});
    plugin.add(RegressionDeclaration{.name = "poisson",
                                     .help = "Counts of independent events.",
                                     .call = "poisson({linked})",
                                     .link = "log"});
    plugin.add(RegressionDeclaration{.name = "negative_binomial",
                                     .help = "Counts that vary more than Poisson ones.",
                                     .call = "negative_binomial({linked}, {shape})",
                                     .link = "log",
                                     .parameters = {concentration("shape")},
                                     .synonyms = {"negbinomial", "negativebinomial", "nbinom2"}});
    plugin.add(RegressionDeclaration{.name = "ordinal",
                                     .help = "Ranked categories, by the cumulative model.",
                                     .call = "ordered_logistic({linear}, {cutpoints})",
                                     .link = "logit",
                                     .parameters = {{"cutpoints", "ordered(normal(0, 5))", range::real,
                                                     Parameter::Role::thresholds, "{labels} - 1"}},
                                     .outcome = Outcome::ranks,
                                     .calls_by_link = {{"probit", "ordered_probit({linear}, {cutpoints})"}},
                                     .synonyms = {"cumulative", "ordered_logistic"}});
    plugin.add(RegressionDeclaration{.name = "categorical",
                                     .help = "Categories with no order, each against the first.",
                                     .call = "categorical(softmax({linear}))",
                                     .link = "logit",
                                     .outcome = Outcome::labels});
}

void add_prefixes(Plugin& plugin) {
    const Parameter zero{"zero", "beta(1, 1)", range::probability};
    plugin.add(RegressionDeclaration{.name = "zero_inflated_",
                                     .help = "Before another family's name: more zeros than that gives.",
                                     .call = "zero_inflated({zero}, {inner})",
                                     .parameters = {zero}});
    plugin.add(RegressionDeclaration{.name = "hurdle_",
                                     .help = "Before another family's name: zeros, and that family above 0.",
                                     .call = "hurdle({zero}, {inner})",
                                     .parameters = {zero}});
}

} // namespace
} // namespace credence::families

CREDENCE_PLUGIN(plugin) {
    credence::families::add_continuous(plugin);
    credence::families::add_discrete(plugin);
    credence::families::add_prefixes(plugin);
}
