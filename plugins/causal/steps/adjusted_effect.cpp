#include "estimands/estimates.hpp"
#include "estimands/identification.hpp"
#include "graph/question.hpp"
#include "graph_question.hpp"
#include "learning/observations.hpp"

#include <credence/detail/lists.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/detail/steps.hpp>

#include <fmt/core.h>

namespace credence::causal {
namespace {

constexpr const char* points = R"({
  "facet": {"row": {"field": "outcome", "type": "nominal", "sort": null, "title": null,
                    "header": {"labelAngle": 0, "labelAlign": "left"}}},
  "spec": {"width": 380, "height": {"step": 14},
    "encoding": {
      "y": {"field": "treatment", "type": "nominal", "sort": null, "title": null},
      "yOffset": {"field": "kind", "type": "nominal"},
      "color": {"field": "kind", "type": "nominal", "title": null, "legend": {"orient": "bottom"},
                "scale": {"domain": ["interventional", "observational"], "range": ["#0072b2", "#999999"]}}},
    "layer": [
      {"mark": "rule", "encoding": {"x": {"field": "low", "type": "quantitative"}, "x2": {"field": "high"}}},
      {"mark": {"type": "point", "filled": true, "size": 60, "opacity": 1, "tooltip": true},
       "encoding": {"x": {"field": "estimate", "type": "quantitative", "title": "estimate",
                          "scale": {"zero": false}}}}]}})";

class AdjustedEffect final : public GraphQuestion {
public:
    explicit AdjustedEffect(const StepSetup& setup)
        : GraphQuestion(setup, {"treatment", "outcome"}), observations_(setup, true) {}

    [[nodiscard]] std::vector<Need> needs() const override { return observations_.needs({graph_need()}); }

    void run(StepContext& context) override {
        Results& results = context.results();
        Dag dag = *find_causal_graph(context);
        const Node treatment = dag.node(options().config("treatment"));
        const Node outcome = dag.node(options().config("outcome"));
        const Nodes controls = options().has("controls") ? dag.nodes(options().config("controls")) : Nodes();
        const std::string absent =
            observations_.hide_absent(dag, joined({treatment, outcome}, controls), context);
        const Identification found = choose(dag, treatment, outcome, controls);
        if (!found.estimand) {
            throw InputError(fmt::format("the effect of {} on {} is not identifiable. {}",
                                         dag.name(treatment), dag.name(outcome), found.explanation),
                             absent);
        }
        if (!absent.empty()) {
            results.warnings.push_back(absent);
        }
        Flags skipped = dag.flags(joined(all_nodes(*found.estimand), {treatment, outcome}));
        skipped.flip();
        const Cases cases = observations_.read(
            dag,
            {.missing_hint = "to leave out such rows, add `missing: drop` to the data source",
             .skipped = skipped},
            context, results);
        const EffectQuestion question{dag,
                                      cases,
                                      treatment,
                                      outcome,
                                      *found.estimand,
                                      found.method != "general",
                                      found.marks.given.nodes,
                                      found.method != "no causal path"};
        const Nodes measured = cases.by_kind(dag.order()).second;
        if (!measured.empty() && question.has_effect && found.method != "back door") {
            throw InputError(
                fmt::format(
                    "'{}' is continuous, which needs an adjustment set, and the graph's method is: {}. {}",
                    dag.name(measured[0]), found.method, found.explanation),
                "`learn_tables`, then `query` with `do`, or a model with `effect`, can serve");
        }
        found.report(dag, results);
        const Effects effects = measured.empty() ? effects_by_frequencies(question, options(), context)
                                                 : effects_by_regression(question, options(), context);
        report(effects, results);
        if (results.wants_figures) {
            draw(question, effects, results);
        }
    }

private:
    [[nodiscard]] Identification choose(const Dag& dag, Node treatment, Node outcome,
                                        const Nodes& controls) const {
        if (!options().has("controls")) {
            return identify(dag, {treatment}, {outcome});
        }
        if (const auto verdict = Adjustment(dag, {treatment}, {outcome}).judge(controls); !verdict.valid) {
            throw InputError(options().config("controls").position(), verdict.explanation,
                             "the step `adjustment` lists valid sets");
        }
        return by_adjustment(dag, {treatment}, {outcome}, controls);
    }

    static void report(const Effects& found, Results& results) {
        Table& effect = results.add_table(
            "effect", {"treatment", "outcome", "interventional", "observational", "low", "high"});
        for (const Effects::Line& line : found.lines) {
            effect.rows.push_back(
                {line.treatment, line.outcome, line.interventional, line.observational, line.low, line.high});
        }
        Table& differences =
            results.add_table("differences", {"treatment", "baseline", "outcome", "interventional",
                                              "observational", "low", "high"});
        for (const Effects::Line& line : found.differences) {
            differences.rows.push_back({line.treatment, found.lines[0].treatment, line.outcome,
                                        line.interventional, line.observational, line.low, line.high});
        }
    }

    static void draw(const EffectQuestion& question, const Effects& effects, Results& results) {
        constexpr std::size_t most_cells = 60;
        if (effects.lines.size() > most_cells) {
            return;
        }
        const auto label = [&](Node node, const std::string& part) {
            return question.cases.continuous(node) ? part + " of " + question.dag.name(node)
                                                   : question.dag.name(node) + " = " + part;
        };
        Table table{"effect", {"treatment", "outcome", "kind", "estimate", "low", "high"}};
        for (const Effects::Line& line : effects.lines) {
            const std::string dose = label(question.treatment, line.treatment);
            const std::string result = label(question.outcome, line.outcome);
            table.rows.push_back({dose, result, "interventional", line.interventional, line.low, line.high});
            table.rows.push_back(
                {dose, result, "observational", line.observational, line.observational, line.observational});
        }
        results.figures.push_back(
            {fmt::format("Setting {}, against seeing it", question.dag.name(question.treatment)),
             "Blue is what would happen if all had the treatment, with its interval. Grey "
             "is what is seen among those who had it. The gap is confounding.",
             points, std::move(table)});
    }

    Observations observations_;
};

} // namespace
} // namespace credence::causal

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    using Type = Option::Type;
    plugin.add(StepDeclaration{
        .name = "adjusted_effect",
        .help = "Estimates what setting a treatment does to an outcome, from a graph and data, beside what "
                "is plainly seen.",
        .options =
            {{.name = "treatment", .help = "The cause.", .required = true},
             {.name = "outcome", .help = "The effect.", .required = true},
             {.name = "controls",
              .type = Type::texts,
              .help = "A valid adjustment set of your own. By default, the estimand of `identify` is used."},
             causal::Observations::counts_option(),
             causal::Observations::continuous_option(),
             mass_option("The mass of each interval."),
             {.name = "draws",
              .type = Type::number,
              .preset = "2000",
              .help = "Of the Bayesian bootstrap, for the intervals from discrete data.",
              .range = range::whole(0, 1'000'000)}},
        .make = [](const StepSetup& setup) { return std::make_unique<causal::AdjustedEffect>(setup); }});
}
