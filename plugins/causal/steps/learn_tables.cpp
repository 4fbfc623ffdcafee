#include "learning/equations.hpp"
#include "learning/learnt.hpp"
#include "learning/observations.hpp"

#include <credence/detail/lists.hpp>
#include <credence/plugin.hpp>

#include <fmt/core.h>

namespace credence::causal {
namespace {

class LearnTables final : public Step {
public:
    explicit LearnTables(const StepSetup& setup)
        : observations_(setup, true), pseudo_count_(setup.options().number("pseudo_count")) {}

    [[nodiscard]] std::vector<Need> needs() const override { return observations_.needs({graph_need()}); }

    void run(StepContext& context) override {
        const Dag& graph = *find_graph(context);
        const Names columns = observations_.table(context).names();
        for (Node node = 0; node < graph.size(); ++node) {
            if (graph.latent(node) && !contains(columns, graph.name(node))) {
                throw InputError(
                    fmt::format("'{}' is latent, so its cases can't be counted", graph.name(node)),
                    "use `em` in place of `learn_tables`");
            }
        }
        Results& results = context.results();
        const Cases cases =
            observations_.read(graph,
                               {.missing_hint = "`em` learns from incomplete rows too; to leave them out, "
                                                "add `missing: drop` to the data source",
                                .states = known_states(graph)},
                               context, results);
        const auto network = std::make_shared<Network>(graph, cases.states);
        network->counts = observations_.counts_name(graph);
        const Tables counts = count_families(*network, cases);
        network->tables = normalised(*network, counts, pseudo_count_);
        double log_likelihood = learn_equations(*network, cases, results);
        for (Node node = 0; node < graph.size(); ++node) {
            for (std::size_t cell = 0; cell < counts[node].size(); ++cell) {
                const double count = counts[node][cell];
                log_likelihood += count > 0 ? count * std::log(network->tables[node][cell]) : 0;
            }
        }
        report_learnt(results, *network, counts, log_likelihood, cases.total, pseudo_count_);
        yield_network(context, network);
    }

private:
    Observations observations_;
    double pseudo_count_;
};

} // namespace
} // namespace credence::causal

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(StepDeclaration{
        .name = "learn_tables",
        .help = "Makes a network of a graph, from complete data: a table for each discrete variable, and "
                "linear equations for each continuous one.",
        .options = {causal::pseudo_count_option(), causal::Observations::counts_option(),
                    causal::Observations::continuous_option()},
        .yields = causal::network_products(),
        .make = [](const StepSetup& setup) { return std::make_unique<causal::LearnTables>(setup); }});
}
