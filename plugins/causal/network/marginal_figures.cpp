#include "network/marginal_figures.hpp"

#include "network/inference.hpp"

#include <fmt/core.h>

namespace credence::causal {
namespace {

constexpr const char* bars = R"({
  "facet": {"row": {"field": "variable", "type": "nominal", "title": null,
                    "header": {"labelAngle": 0, "labelAlign": "left"}}},
  "spacing": 8, "resolve": {"scale": {"y": "independent"}},
  "spec": {"width": 360, "height": {"step": 9}, "mark": {"type": "bar", "tooltip": true},
    "encoding": {
      "x": {"field": "probability", "type": "quantitative", "scale": {"domain": [0, 1]}},
      "y": {"field": "state", "type": "nominal", "sort": null, "title": null},
      "yOffset": {"field": "when", "type": "nominal", "sort": null},
      "color": {"field": "when", "type": "nominal", "sort": null, "title": null,
                "scale": {"range": ["#0072b2", "#bbbbbb"]}, "legend": {"orient": "bottom"}}}}})";

constexpr const char* ranges = R"({
  "facet": {"row": {"field": "variable", "type": "nominal", "sort": null, "title": null,
    "header": {"labelAngle": 0, "labelAlign": "left"}}},
  "spacing": 8, "resolve": {"scale": {"x": "independent"}},
  "spec": {"width": 360, "height": {"step": 10},
    "transform": [{"calculate": "datum.mean - datum.sd", "as": "low"},
                  {"calculate": "datum.mean + datum.sd", "as": "high"}],
    "encoding": {
      "y": {"field": "when", "type": "nominal", "sort": null, "axis": null},
      "color": {"field": "when", "type": "nominal", "sort": null, "title": null,
        "scale": {"range": ["#0072b2", "#bbbbbb"]}, "legend": {"orient": "bottom"}}},
    "layer": [
      {"mark": {"type": "rule", "strokeWidth": 2},
       "encoding": {"x": {"field": "low", "type": "quantitative"}, "x2": {"field": "high"}}},
      {"mark": {"type": "point", "filled": true, "opacity": 1, "tooltip": true},
       "encoding": {"x": {"field": "mean", "type": "quantitative", "title": null,
         "scale": {"zero": false}}}}]}})";

constexpr std::size_t most_states = 36;
constexpr std::size_t most_moments = 12;

/// Empty if the network is too wide without its findings.
Tables prior(const Network& network, const Nodes& targets, double memory, StepContext& context) {
    try {
        return Inference(network, {}, {}, std::min(memory, 0.25), context).marginals(targets).of;
    } catch (const InputError&) {
        return {};
    }
}

struct Comparison {
    const Network& network;
    /// Empty if there are no findings.
    std::string title;
    const Tables& after;
    Tables before{};

    [[nodiscard]] double change(Node node) const {
        double sum = 0;
        for (std::size_t place = 0; !before.empty() && place < after[node].size(); ++place) {
            sum += std::abs(after[node][place] - before[node][place]);
        }
        return sum > 0 && network.continuous(node) ? sum / before[node][1] : sum;
    }

    void add_rows(Node node, const std::vector<double>& numbers, const char* when, Table& table) const {
        if (network.continuous(node)) {
            table.rows.push_back({network.name(node), when, numbers[0], numbers[1]});
        }
        for (std::size_t state = 0; state < network.state_count(node); ++state) {
            table.rows.push_back({network.name(node), network.states(node)[state], when, numbers[state]});
        }
    }

    /// Of nodes of one kind.
    void draw(const Nodes& nodes, Results& results) const {
        if (nodes.empty()) {
            return;
        }
        const bool measured = network.continuous(nodes[0]);
        Table table = measured ? Table{"moments", {"variable", "when", "mean", "sd"}}
                               : Table{"marginals", {"variable", "state", "when", "probability"}};
        std::size_t drawn = 0;
        for (std::size_t states = 0;
             drawn < nodes.size() && (measured ? drawn < most_moments : states < most_states); ++drawn) {
            add_rows(nodes[drawn], after[nodes[drawn]], title.empty() ? "no evidence" : "after", table);
            if (!before.empty()) {
                add_rows(nodes[drawn], before[nodes[drawn]], "before", table);
            }
            states += network.state_count(nodes[drawn]);
        }
        results.figures.push_back(
            {(measured ? "Means" : "Probabilities") + title,
             fmt::format(
                 "{}{}{}",
                 measured ? "Each line reaches one sd to either side." : "Each variable's bars sum to 1.",
                 before.empty() ? "" : " Grey is the network alone; blue is after the change.",
                 drawn < nodes.size() ? fmt::format(" Of {} variables, {} are shown.", nodes.size(), drawn)
                                      : ""),
             measured ? ranges : bars, std::move(table)});
    }
};

} // namespace

void draw_marginals(const Network& network, Nodes shown, const Findings& given, const Findings& interventions,
                    const Tables& after, double memory, StepContext& context) {
    Comparison comparison{network, findings_clause(network, given, interventions), after};
    Flags fixed(network.size());
    for (const Findings* findings : {&interventions, &given}) {
        for (const Finding& finding : *findings) {
            fixed[finding.node] = fixed[finding.node] || finding.likelihood.empty();
        }
    }
    std::erase_if(shown, [&](Node node) { return fixed[node] || network.state_count(node) > most_states; });
    comparison.before = comparison.title.empty() ? Tables() : prior(network, shown, memory, context);
    std::ranges::stable_sort(shown, std::greater(), [&](Node node) { return comparison.change(node); });
    const auto [discrete, measured] = network.by_kind(shown);
    comparison.draw(discrete, context.results());
    comparison.draw(measured, context.results());
}

} // namespace credence::causal
