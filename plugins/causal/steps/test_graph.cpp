#include "graph/paths.hpp"
#include "learning/independence_test.hpp"
#include "learning/observations.hpp"
#include "limits.hpp"

#include <credence/detail/lists.hpp>
#include <credence/plugin.hpp>

#include <fmt/core.h>

#include <atomic>

namespace credence::causal {
namespace {

/// Two variables that the graph makes independent, given some others.
struct Claim {
    Node first;
    Node second;
    Nodes given;
    Verdict verdict{};
    double adjusted_p = 1;
};

/// One for each pair of observed variables that some observed ones separate.
std::vector<Claim> claims_of(const Dag& dag, StepContext& context) {
    Flags observed(dag.size());
    for (Node node = 0; node < dag.size(); ++node) {
        observed[node] = !dag.latent(node);
    }
    Nodes nodes = members(observed);
    std::ranges::sort(nodes, {}, [&](Node node) { return dag.name(node); });
    std::vector<Claim> claims;
    for (auto first = nodes.begin(); first != nodes.end(); ++first) {
        context.progress(0);
        for (auto second = first + 1; second != nodes.end(); ++second) {
            if (dag.has_edge(*first, *second) || dag.has_edge(*second, *first)) {
                continue;
            }
            const Nodes parents = joined(dag.parents(*first), dag.parents(*second));
            if (split_by(parents, observed).first.empty()) {
                claims.push_back({*first, *second, parents});
            } else if (const std::optional<Nodes> given = nearest_separator(dag, *first, *second, observed)) {
                claims.push_back({*first, *second, *given});
            }
        }
    }
    return claims;
}

/// Holm's correction. Gives the claims that the data can test, the most doubtful first.
std::vector<Claim*> adjust(std::vector<Claim>& claims) {
    std::vector<Claim*> tested =
        mapped(indices(claims.size()), [&](std::size_t place) { return &claims[place]; });
    std::erase_if(tested, [](const Claim* claim) { return claim->verdict.degrees == 0; });
    std::ranges::stable_sort(tested, {}, [](const Claim* claim) { return claim->verdict.cautious_p_value; });
    double highest = 0;
    for (std::size_t rank = 0; rank < tested.size(); ++rank) {
        highest = std::max(highest, static_cast<double>(tested.size() - rank) *
                                        tested[rank]->verdict.cautious_p_value);
        tested[rank]->adjusted_p = std::min(highest, 1.0);
    }
    return tested;
}

class TestGraph final : public Step {
public:
    explicit TestGraph(const StepSetup& setup)
        : level_(setup.options().number("level")), observations_(setup, true) {}

    [[nodiscard]] std::vector<Need> needs() const override { return observations_.needs({graph_need()}); }

    void run(StepContext& context) override {
        Results& results = context.results();
        Dag dag = *find_graph(context);
        if (dag.size() > limit::paired_variables) {
            throw InputError(fmt::format("the graph has {} variables, more than the limit of {} for testing",
                                         dag.size(), limit::paired_variables));
        }
        if (const std::string absent = observations_.hide_absent(dag, {}, context); !absent.empty()) {
            results.warnings.push_back(absent);
        }
        const Cases cases = observations_.read(
            dag,
            {.missing_hint = "to leave out such rows, add `missing: drop` to the data source",
             .states = known_states(*find_graph(context)),
             .skipped = mapped(indices(dag.size()), [&](Node node) { return dag.latent(node); })},
            context, results);
        cases.require_few_states(dag.names());
        std::vector<Claim> claims = claims_of(dag, context);
        const IndependenceTest test(cases);
        std::atomic<std::size_t> done = 0;
        parallel_for(claims.size(), [&](std::size_t place) {
            context.progress(static_cast<double>(done++) / static_cast<double>(claims.size()));
            claims[place].verdict = test(claims[place].first, claims[place].second, claims[place].given);
        });
        const std::vector<Claim*> tested = adjust(claims);
        results.set("consistent", tested.empty() || tested[0]->adjusted_p >= level_);
        results.set("explanation", explain(dag, tested, claims.empty()));
        warn_of_thin(dag, claims, results);
        std::ranges::stable_sort(claims, {},
                                 [](const Claim& claim) { return claim.verdict.cautious_p_value; });
        Table& table = results.add_table(
            "tests", {"x", "y", "given", "statistic", "df", "p_value", "adjusted_p", "test", "thin"});
        for (const auto& [first, second, given, verdict, adjusted_p] : claims) {
            table.rows.push_back({dag.name(first), dag.name(second), join(dag.sorted_names(given), ", "),
                                  verdict.statistic, verdict.degrees, verdict.p_value, adjusted_p,
                                  verdict.method, verdict.thin || verdict.degrees == 0});
        }
    }

private:
    static std::string pair_text(const Dag& dag, const Claim& claim) {
        return dag.in_words({claim.first, claim.second}) +
               (claim.given.empty() ? "" : ", given " + dag.in_words(claim.given));
    }

    [[nodiscard]] std::string explain(const Dag& dag, const std::vector<Claim*>& tested,
                                      bool claims_nothing) const {
        constexpr std::size_t most_named = 6;
        if (tested.empty()) {
            return claims_nothing ? "The graph makes no observed variables independent, so no data could "
                                    "speak against it."
                                  : "The data can test none of the graph's independences.";
        }
        const auto rejected = static_cast<std::size_t>(
            std::ranges::count_if(tested, [&](const Claim* claim) { return claim->adjusted_p < level_; }));
        if (rejected == 0) {
            return fmt::format(
                "The data speak against none of the {} missing arrows that they can test. That does not "
                "prove the graph: "
                "others have the same independences, and a weak dependence needs many cases to show.",
                tested.size());
        }
        return fmt::format("The data speak against {} of the {} missing arrows that they can test: {}{}. An "
                           "arrow or a common cause is missing there, "
                           "or an arrow nearby points the wrong way.",
                           rejected, tested.size(),
                           join(std::span(tested).first(std::min(rejected, most_named)), "; ",
                                [&](const Claim* claim) {
                                    return fmt::format("between {} (p = {:.2g})", pair_text(dag, *claim),
                                                       claim->verdict.p_value);
                                }),
                           rejected > most_named ? "; and more" : "");
    }

    static void warn_of_thin(const Dag& dag, const std::vector<Claim>& claims, Results& results) {
        const auto is_thin = [](const Claim& claim) {
            return claim.verdict.thin || claim.verdict.degrees == 0;
        };
        if (const auto first = std::ranges::find_if(claims, is_thin); first != claims.end()) {
            results.warnings.push_back(
                fmt::format("the strata are too thin for {} of the {} tests, such as that of {}. Their "
                            "p-values are rough, "
                            "and they may miss a dependence: merge rare states, or find more cases",
                            std::ranges::count_if(claims, is_thin), claims.size(), pair_text(dag, *first)));
        }
    }

    double level_;
    Observations observations_;
};

} // namespace
} // namespace credence::causal

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(StepDeclaration{
        .name = "test_graph",
        .help = "Tests against data each independence that a graph's missing arrows imply.",
        .options = {{.name = "level",
                     .type = Option::Type::number,
                     .preset = "0.05",
                     .help = "The most chance of rejecting a true graph, over all its tests.",
                     .range = range::fraction},
                    causal::Observations::counts_option(),
                    causal::Observations::continuous_option()},
        .make = [](const StepSetup& setup) { return std::make_unique<causal::TestGraph>(setup); }});
}
