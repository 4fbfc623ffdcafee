#include "estimands/identification.hpp"
#include "steps/graph_question.hpp"

#include <credence/plugin.hpp>

namespace credence::causal {
namespace {

class Identify final : public GraphQuestion {
public:
    explicit Identify(const StepSetup& setup) : GraphQuestion(setup, {"treatment", "outcome"}) {}

    void run(StepContext& context) override {
        const Dag& dag = *find_causal_graph(context);
        const Nodes treatments = dag.nodes(options().config("treatment"));
        const Identification found = identify(dag, treatments, dag.nodes(options().config("outcome")));
        context.results().set("identifiable", found.estimand.has_value());
        found.report(dag, context.results());
    }
};

} // namespace
} // namespace credence::causal

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    using Type = Option::Type;
    plugin.add(StepDeclaration{
        .name = "identify",
        .help = "Gives a causal effect as a formula in the observed variables, or says why there is none.",
        .options =
            {{.name = "treatment", .type = Type::texts, .help = "The cause, or a list.", .required = true},
             {.name = "outcome", .type = Type::texts, .help = "The effect, or a list.", .required = true}},
        .make = [](const StepSetup& setup) { return std::make_unique<causal::Identify>(setup); }});
}
