#include "learning/observations.hpp"

#include "network/sample.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

namespace credence::causal {

Option Observations::counts_option() {
    return {.name = "counts",
            .help = "A column that says how many cases each row stands for. By default, that from which the "
                    "graph was learnt."};
}

Option Observations::continuous_option() {
    return {.name = "continuous",
            .type = Option::Type::texts,
            .preset = "[]",
            .help = "Columns of measurements. So is any of more than 20 distinct numbers, not all whole, if "
                    "nothing gives its states."};
}

// Sampled rows have no counts, so a step that names some means the pipeline's data.
Observations::Observations(const StepSetup& setup, bool measures)
    : options_(setup.options()), measures_(measures),
      is_sampled_(setup.follows(Sample::product) && !options_.has("counts")), own_(setup.labelled(nullptr)) {
    if (options_.has("counts")) {
        try {
            counts_ = read_amounts(*own_, options_.text("counts"));
        } catch (const InputError& error) {
            throw error.placed(options_.config("counts").position());
        }
    }
}

std::string Observations::counts_name(const Dag& graph) const {
    return options_.has("counts") ? options_.text("counts") : is_sampled_ ? "" : graph.counts;
}

std::vector<Need> Observations::needs(std::vector<Need> others) const {
    if (is_sampled_) {
        others.push_back({Sample::product});
    }
    return others;
}

LabelledData& Observations::table(const StepContext& context) const {
    if (is_sampled_ && !sampled_) {
        sampled_ = find_product<Sample>(context, Sample::product)->labelled();
    }
    return sampled_ ? *sampled_ : *own_;
}

Cases Observations::read(const Dag& graph, Cases::Request request, const StepContext& context,
                         Results& results) const {
    request.names = graph.names();
    request.weights =
        counts_.empty() && !counts_name(graph).empty() ? read_amounts(*own_, counts_name(graph)) : counts_;
    request.finds_continuous = measures_;
    request.continuous = graph.flags(measures_ ? graph.nodes(options_.config("continuous")) : Nodes());
    for (Node node = 0; node < graph.size(); ++node) {
        request.continuous[node] = request.continuous[node] || graph.continuous(node);
        if (request.continuous[node] && !measures_) {
            throw InputError(fmt::format("'{}' is continuous, and this step takes only discrete variables",
                                         graph.name(node)),
                             "`learn_tables` takes both kinds, from complete rows");
        }
    }
    LabelledData& data = table(context);
    if (sampled_ && !own_->names().empty()) {
        const std::string& findings = find_product<Sample>(context, Sample::product)->findings;
        (findings.empty() ? results.notes : results.warnings)
            .push_back(fmt::format(
                "uses the rows that '{}' drew{}, and not `data`: to use that, put this step first",
                context.inputs(Sample::product)[0].step, findings));
    }
    Cases cases(data, std::move(request), results.warnings);
    if (!cases.note.empty()) {
        results.notes.push_back(cases.note);
    }
    return cases;
}

std::string Observations::hide_absent(Dag& dag, const Nodes& required, const StepContext& context) const {
    Names columns = table(context).names();
    Nodes absent = without(dag.order(), required);
    std::erase_if(absent, [&](Node node) { return dag.latent(node) || contains(columns, dag.name(node)); });
    if (absent.empty() || columns.empty()) {
        return {};
    }
    std::erase_if(columns, [&](const std::string& name) { return dag.find(name).has_value(); });
    std::string advice = "list what is not measured under `latent`";
    for (const Node node : absent) {
        dag.hide(node);
        const std::string near = suggest(dag.name(node), columns);
        advice = near.ends_with('?') ? near : advice;
    }
    return fmt::format("the data has no column for {}, taken here as latent; {}", dag.in_words(absent),
                       advice);
}

std::vector<Names> known_states(const Dag& graph) {
    std::vector<Names> states(graph.size());
    if (const auto* network = dynamic_cast<const Network*>(&graph)) {
        for (Node node = 0; node < graph.size(); ++node) {
            states[node] = network->states(node);
        }
    }
    return states;
}

} // namespace credence::causal
