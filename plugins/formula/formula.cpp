#include "writing/equation.hpp"

#include <credence/plugin.hpp>

#include <deque>

namespace credence::formula {
namespace {

ExpandedModel expand(const FrontEndSetup& setup) {
    const std::vector<Regression> regressions = read_regressions(setup);
    Sheet sheet(setup);
    Data data;
    for (const Regression& regression : regressions) {
        Equation::want(regression, data);
    }
    data.evaluate(setup);
    std::deque<Equation> equations;
    for (const Regression& regression : regressions) {
        equations.emplace_back(regression, data, sheet);
    }
    std::ranges::for_each(equations, &Equation::write);
    return std::move(sheet).finish();
}

} // namespace
} // namespace credence::formula

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    using Type = Option::Type;
    plugin.add(FrontEndDeclaration{
        .name = "formula",
        .help =
            "A regression, written as in lme4 and brms. `credence check` prints the model that it becomes.",
        .options = {{.name = "formula",
                     .type = Type::texts,
                     .help = "Such as y ~ x * z + s(w) + (1 + x | group). Further lines are for the family's "
                             "parameters, or for more outcomes.",
                     .required = true},
                    {.name = "family",
                     .type = Type::any,
                     .preset = "normal",
                     .help = "The name of a regression or a distribution, or a call with `linear` in it. For "
                             "several outcomes, a map by outcome, as the next two may be."},
                    {.name = "link",
                     .type = Type::any,
                     .help = "identity, log, logit, probit or cloglog. By default, the family's own."},
                    {.name = "trials", .type = Type::any, .help = "For binomial: a column or a number."},
                    {.name = "priors",
                     .type = Type::map,
                     .help = "Priors that replace the defaults, by the name of a parameter or of a whole "
                             "term; or for all `coefficients`."},
                    {.name = "let",
                     .type = Type::map,
                     .help = "As in any model. A formula may use those that are data."},
                    {.name = "keep",
                     .type = Type::any,
                     .help = "More quantities for the results. Here a column's name is its coefficient."},
                    {.name = "functions", .type = Type::map, .help = "As in any model."},
                    {.name = "series", .type = Type::map, .help = "As in any model."}},
        .make = formula::expand});
}
