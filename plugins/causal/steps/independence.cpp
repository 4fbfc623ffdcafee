#include "steps/graph_question.hpp"

#include <credence/plugin.hpp>

#include <fmt/core.h>

namespace credence::causal {
namespace {

class Independence final : public GraphQuestion {
public:
    explicit Independence(const StepSetup& setup) : GraphQuestion(setup, {"x", "y", "given"}) {}

    void run(StepContext& context) override {
        const Dag& dag = *find_graph(context);
        const Nodes from = dag.nodes(options().config("x"));
        const Nodes to = dag.nodes(options().config("y"));
        const Nodes given = dag.nodes(options().config("given"));
        const std::optional<Path> path = open_path(dag, from, to, given);
        const std::string subject = fmt::format(
            "{}{} {}", given.empty() ? "" : "Given " + dag.in_words(given) + ", ", dag.in_words(from),
            path              ? "may depend"
            : from.size() > 1 ? "do not depend"
                              : "does not depend");
        Results& results = context.results();
        results.set("separated", !path);
        results.set("explanation",
                    fmt::format("{} on {}. {}. This speaks of the graph alone: `test_graph` asks the data.",
                                subject, dag.in_words(to),
                                path ? fmt::format("The path {} is open: {}", path_text(dag, *path),
                                                   read_path(dag, *path, given).reason)
                                : list_paths(dag, from, to, 0).complete
                                    ? "No path joins them"
                                    : "Every path between them is blocked"));
        Marks marks{{"x", from}, {"y", to}, {"given", given}};
        marks.open = report_paths(results, dag, from, to, given, path.value_or(Path()));
        add_graph_figure(results, dag, marks, "Paths from " + dag.in_words(from) + " to " + dag.in_words(to),
                         "The variables are independent if no path between them is open.");
    }
};

} // namespace
} // namespace credence::causal

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    using Type = Option::Type;
    plugin.add(StepDeclaration{
        .name = "independence",
        .help = "Tells whether the graph makes two sets of variables independent (d-separation), and which "
                "chain, fork or collider opens or blocks each path.",
        .options =
            {{.name = "x", .type = Type::texts, .help = "A variable, or a list.", .required = true},
             {.name = "y", .type = Type::texts, .help = "Another, or a list.", .required = true},
             {.name = "given", .type = Type::texts, .preset = "[]", .help = "The variables that are known."}},
        .make = [](const StepSetup& setup) { return std::make_unique<causal::Independence>(setup); }});
}
