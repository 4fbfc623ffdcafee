#include "network/inference.hpp"
#include "steps/findings.hpp"

#include <credence/detail/lists.hpp>
#include <credence/plugin.hpp>

namespace credence::causal {
namespace {

class MostProbable final : public Step {
public:
    explicit MostProbable(const StepSetup& setup) : options_(setup.options()) {}

    [[nodiscard]] std::vector<Need> needs() const override { return {network_need()}; }

    void run(StepContext& context) override {
        const Network& network = *find_network(context);
        const Nodes discrete = network.by_kind(indices(network.size())).first;
        if (discrete.empty()) {
            throw InputError("most_probable needs a discrete variable",
                             "the likeliest values of this network are the means that `query` gives");
        }
        const Inference inference(network, read_evidence(network, options_), {}, options_.number("memory"),
                                  context);
        const Inference::Explanation best = inference.most_probable();
        Results& results = context.results();
        results.set("log_probability", best.log_probability);
        results.set("posterior_probability",
                    std::min(1.0, std::exp(best.log_probability - inference.marginals({}).log_evidence)));
        Table& table = results.add_table("assignment", {"variable", "state"});
        for (const Node node : discrete) {
            table.rows.push_back({network.name(node), network.states(node)[best.states[node]]});
        }
    }

private:
    Options options_;
};

} // namespace
} // namespace credence::causal

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(StepDeclaration{
        .name = "most_probable",
        .help =
            "Finds the likeliest states of all of a network's discrete variables together, given evidence.",
        .options = {causal::given_option(), causal::likelihood_option(), causal::memory_option()},
        .make = [](const StepSetup& setup) { return std::make_unique<causal::MostProbable>(setup); }});
}
