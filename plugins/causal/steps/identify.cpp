#include "estimands/identification.hpp"
#include "graph/instruments.hpp"
#include "limits.hpp"
#include "steps/graph_question.hpp"

#include <credence/detail/lists.hpp>
#include <credence/plugin.hpp>

#include <fmt/core.h>

namespace credence::causal {
namespace {

class Identify final : public GraphQuestion {
public:
    explicit Identify(const StepSetup& setup) : GraphQuestion(setup, {"treatment", "outcome"}) {}

    void run(StepContext& context) override {
        const Dag& dag = *find_causal_graph(context);
        const Nodes treatments = dag.nodes(options().config("treatment"));
        const Nodes outcomes = dag.nodes(options().config("outcome"));
        Identification found = identify(dag, treatments, outcomes);
        context.results().set("identifiable", found.estimand.has_value());
        if (dag.size() > limit::paired_variables) {
            context.results().notes.push_back(fmt::format(
                "instruments are sought only in graphs of up to {} variables", limit::paired_variables));
        } else if (treatments.size() == 1 && outcomes.size() == 1) {
            const std::vector<Instrument> instruments = find_instruments(dag, treatments[0], outcomes[0]);
            context.results().set("instruments", name_list(dag, mapped(instruments, &Instrument::node)));
            found.explanation +=
                instruments.empty() ? "" : " " + instruments_text(dag, instruments, treatments[0]);
        }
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
        .help = "Gives a causal effect as a formula in the observed variables, or says why there is none, "
                "and names the instruments.",
        .options =
            {{.name = "treatment", .type = Type::texts, .help = "The cause, or a list.", .required = true},
             {.name = "outcome", .type = Type::texts, .help = "The effect, or a list.", .required = true}},
        .make = [](const StepSetup& setup) { return std::make_unique<causal::Identify>(setup); }});
}
