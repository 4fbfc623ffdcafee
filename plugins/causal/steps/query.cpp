#include "network/inference.hpp"
#include "network/marginal_figures.hpp"
#include "steps/findings.hpp"

#include <credence/detail/lists.hpp>
#include <credence/plugin.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace credence::causal {
namespace {

class Query final : public Step {
public:
    explicit Query(const StepSetup& setup) : options_(setup.options()) {
        if (options_.has("of") && options_.config("of").items().empty()) {
            throw InputError(options_.config("of").position(), "'of' names no variable",
                             "leave it out to ask for all");
        }
    }

    [[nodiscard]] std::vector<Need> needs() const override { return {network_need()}; }

    void run(StepContext& context) override {
        const Network& network = *find_network(context);
        Results& results = context.results();
        const Nodes targets =
            options_.has("of") ? network.nodes(options_.config("of")) : indices(network.size());
        if (options_.flag("joint")) {
            require_joint(network, targets);
        }
        const Findings given = read_evidence(network, options_);
        const Findings interventions = read_interventions(network, options_, results);
        const Inference inference(network, given, interventions, options_.number("memory"), context);
        const Inference::Marginals posterior = inference.marginals(targets);
        results.set("log_evidence", posterior.log_evidence);
        const auto [discrete, measured] = network.by_kind(targets);
        if (!discrete.empty()) {
            Table& table = results.add_table("posterior", {"variable", "state", "probability"});
            for (const Node node : discrete) {
                for (std::size_t state = 0; state < network.state_count(node); ++state) {
                    table.rows.push_back(
                        {network.name(node), network.states(node)[state], posterior.of[node][state]});
                }
            }
        }
        if (!measured.empty()) {
            Table& table = results.add_table("moments", {"variable", "mean", "sd"});
            for (const Node node : measured) {
                table.rows.push_back({network.name(node), posterior.of[node][0], posterior.of[node][1]});
            }
        }
        if (options_.flag("joint")) {
            report_joint(network, targets, inference.joint(targets), results);
        }
        if (results.wants_figures) {
            draw_marginals(network, targets, given, interventions, posterior.of, options_.number("memory"),
                           context);
        }
    }

private:
    void require_joint(const Network& network, const Nodes& targets) const {
        double rows = 1;
        for (const Node node : targets) {
            if (network.continuous(node)) {
                throw InputError(
                    options_.config("joint").position(),
                    fmt::format("a joint table is of discrete variables, and '{}' is continuous",
                                network.name(node)),
                    "name the others in `of`, or draw from the joint distribution with `sample_network`");
            }
            rows *= static_cast<double>(network.state_count(node));
            if (network.name(node) == "probability") {
                throw InputError(options_.config("joint").position(),
                                 "the joint table has its own column 'probability'", "rename that variable");
            }
        }
        if (rows > limit::result_rows) {
            throw InputError(options_.config("joint").position(),
                             fmt::format("the joint table would have {:.3g} rows, more than the limit of {}",
                                         rows, limit::result_rows),
                             "name fewer variables in `of`");
        }
    }

    static void report_joint(const Network& network, const Nodes& targets, const std::vector<double>& shares,
                             Results& results) {
        Table& table =
            results.add_table("joint", mapped(targets, [&](Node node) { return network.name(node); }));
        table.columns.emplace_back("probability");
        for (std::size_t cell = 0; cell < shares.size(); ++cell) {
            std::vector<Value>& row = table.rows.emplace_back();
            std::size_t stride = shares.size();
            for (const Node node : targets) {
                stride /= network.state_count(node);
                row.emplace_back(network.states(node)[cell / stride % network.state_count(node)]);
            }
            row.emplace_back(shares[cell]);
        }
    }

    Options options_;
};

} // namespace
} // namespace credence::causal

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    using Type = Option::Type;
    plugin.add(StepDeclaration{
        .name = "query",
        .help =
            "Gives exact probabilities, means and sds in a network, given evidence, interventions or both.",
        .options = {{.name = "of", .type = Type::texts, .help = "A variable, or a list. By default, all."},
                    causal::given_option(),
                    causal::likelihood_option(),
                    causal::do_option(),
                    {.name = "joint",
                     .type = Type::flag,
                     .preset = "false",
                     .help = "Also gives the joint distribution of those variables."},
                    causal::memory_option()},
        .make = [](const StepSetup& setup) { return std::make_unique<causal::Query>(setup); }});
}
