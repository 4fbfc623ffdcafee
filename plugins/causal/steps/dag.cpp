#include "files/dot.hpp"
#include "files/edges.hpp"
#include "files/scanner.hpp"
#include "graph/graph_figure.hpp"

#include <credence/plugin.hpp>

#include <fmt/core.h>

namespace credence::causal {
namespace {

Dag read_dag(const StepSetup& setup) {
    const Options& options = setup.options();
    if (options.has("edges") == options.has("file")) {
        throw InputError("dag takes `edges` or `file`, one of the two",
                         "for example, edges: [z -> x, x -> y]");
    }
    DagBuilder builder;
    if (options.has("file")) {
        read_dot(one_file(setup), builder);
    }
    for (const WrittenEdge& edge : read_edges(options.has("edges") ? options.config("edges") : Config())) {
        const Node from = builder.add(edge.from.text(), edge.from.position());
        const Node to = builder.add(edge.to.text(), edge.to.position());
        if (edge.both_ways) {
            builder.add_common_cause(from, to, edge.from.position());
        } else {
            builder.add_edge(from, to, edge.from.position());
        }
    }
    for (const Config& name : options.config("nodes").items()) {
        builder.add(name.text(), name.position());
    }
    for (const Node node : builder.so_far().nodes(options.config("latent"))) {
        builder.hide(node);
    }
    if (builder.so_far().size() == 0) {
        throw InputError("the graph has no variables");
    }
    return std::move(builder).build();
}

class DagStep final : public Step {
public:
    explicit DagStep(const StepSetup& setup) : dag_(std::make_shared<const Dag>(read_dag(setup))) {}

    void run(StepContext& context) override {
        Results& results = context.results();
        const Dag& dag = *dag_;
        Table& table = results.add_table("variables", {"variable", "parents", "latent"});
        std::map<std::string, Node> spellings;
        for (const Node node : dag.order()) {
            table.rows.push_back({dag.name(node),
                                  dag.parents(node).empty() ? "" : dag.in_words(dag.parents(node)),
                                  dag.latent(node)});
            const auto [earlier, is_new] = spellings.try_emplace(lower_case(dag.name(node)), node);
            if (!is_new && dag.name(node).size() > 1) {
                results.warnings.push_back(fmt::format(
                    "'{}' and '{}' are two variables of the graph: if they are one, spell them alike",
                    dag.name(earlier->second), dag.name(node)));
            }
        }
        add_graph_figure(results, dag, {}, "The causal graph",
                         "Each arrow runs from a cause to its effect. The assumptions lie in the arrows that "
                         "are absent.");
        context.yield(Dag::product, dag_);
    }

private:
    std::shared_ptr<const Dag> dag_;
};

} // namespace
} // namespace credence::causal

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    using Type = Option::Type;
    plugin.add(StepDeclaration{
        .name = "dag",
        .help = "States a causal graph, for later steps to read.",
        .options =
            {{.name = "edges",
              .type = Type::texts,
              .help = "Arrows from cause to effect: [z -> x, x -> m -> y]. `a <-> b` is a latent common "
                      "cause."},
             {.name = "file", .type = Type::files, .help = "A DOT or dagitty file, in place of `edges`."},
             {.name = "nodes", .type = Type::texts, .preset = "[]", .help = "Variables that have no arrow."},
             {.name = "latent",
              .type = Type::texts,
              .preset = "[]",
              .help = "The variables that are not measured."}},
        .yields = {Yield::saved<causal::Dag>()},
        .make = [](const StepSetup& setup) { return std::make_unique<causal::DagStep>(setup); }});
}
