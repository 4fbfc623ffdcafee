#include "walk_prior.hpp"

#include <credence/plugin.hpp>

namespace credence::families {
namespace {

Argument by_element(const char* name, Range range, const char* help, bool optional = false) {
    return {.name = name, .range = range, .help = help, .rank = Argument::any_rank, .optional = optional};
}

Argument start_argument(const char* help) {
    return {.name = "start", .help = help, .kind = Argument::Kind::distribution, .rank = Argument::any_rank};
}

DistributionDeclaration declare_walk(const char* name, Walk::Kind kind, const char* help,
                                     std::vector<Argument> arguments) {
    return {.name = name,
            .help = help,
            .arguments = std::move(arguments),
            .make = [kind](const Call& call) { return std::make_unique<WalkPrior>(Walk(kind, call)); },
            .reads_times = true};
}

void add_walks(Plugin& plugin) {
    plugin.add(declare_walk(
        "random_walk", Walk::Kind::random_walk,
        "A level that wanders along the parameter's last dimension. Each step is normal(drift * gap, sd * "
        "sqrt(gap)), where the gap is the difference of two labels.",
        {by_element("sd", range::positive, "Of a step over a gap of 1."),
         start_argument("The distribution of the first element, or of the first two."),
         by_element("drift", range::real, "The mean of a step over a gap of 1. By default 0.", true),
         {.name = "order",
          .range = range::whole(1, 2),
          .help = "With 2, each step departs from the line through the last two elements, which gives a "
                  "smooth curve. By default 1.",
          .optional = true,
          .fixed = true}}));
    plugin.add(declare_walk(
        "ar1", Walk::Kind::ar1,
        "A stationary autoregression along the parameter's last dimension. Elements a gap apart have the "
        "correlation rho^gap.",
        {by_element("rho", {-1, 1},
                    "The correlation over a gap of 1. It must be above 0 if some gap is not whole."),
         by_element("sd", range::positive,
                    "Of an innovation over a gap of 1. An element's own is sd / sqrt(1 - rho^2)."),
         by_element("mean", range::real, "By default 0.", true)}));
    plugin.add(declare_walk("seasonal", Walk::Kind::seasonal,
                            "A pattern that repeats along the parameter's last dimension, and changes "
                            "slowly. Each sum of `period` neighbours is normal(0, sd).",
                            {{.name = "period",
                              .range = range::whole(2, 1e6),
                              .help = "How many elements one round has.",
                              .fixed = true},
                             by_element("sd", range::positive, "Of each sum."),
                             start_argument("The distribution of the first `period - 1` elements.")}));
}

} // namespace
} // namespace credence::families

CREDENCE_PLUGIN(plugin) {
    credence::families::add_walks(plugin);
}
