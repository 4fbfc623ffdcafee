#include "network/inference.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace credence::causal {
namespace {

constexpr const char* width_hint = "ask for fewer variables, give more of them, or raise `memory`";

/// The states of a node that some possible states of its parents give a chance.
States possible_states(const Network& network, Node node, const std::vector<States>& possible) {
    std::vector<Walk::Axis> axes;
    std::size_t stride = network.tables[node].size();
    std::size_t rows = 1;
    for (const Node parent : network.parents(node)) {
        stride /= network.state_count(parent);
        rows *= possible[parent].size();
        for (std::size_t& offset : axes.emplace_back(possible[parent])) {
            offset *= stride;
        }
    }
    std::vector<const double*> starts(rows);
    Walk(axes).each(starts.data(), network.tables[node].data(),
                    [](const double*& start, const double& first) { start = &first; });
    States states;
    for (std::size_t state = 0; state < network.state_count(node); ++state) {
        if (std::any_of(starts.begin(), starts.end(), [&](const double* row) { return row[state] > 0; })) {
            states.push_back(state);
        }
    }
    return states;
}

} // namespace

Findings read_findings(const Network& network, const Config& map) {
    Findings findings;
    for (const Config::Entry& entry : map.entries()) {
        const Node node = network.node(entry.key);
        findings.push_back({node, network.state(node, entry.value)});
    }
    return findings;
}

std::string findings_text(const Network& network, const Findings& findings) {
    constexpr std::size_t most = 12;
    std::string text;
    for (const auto& [node, state] : std::span(findings).first(std::min(findings.size(), most))) {
        text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", network.name(node),
                            network.states(node)[state]);
    }
    return findings.size() > most ? fmt::format("{} and {} more", text, findings.size() - most) : text;
}

Inference::Inference(const Network& network, Findings given, Findings interventions, double memory,
                     StepContext& context)
    : network_(network), given_(std::move(given)), interventions_(std::move(interventions)), memory_(memory),
      progress_([&context](double fraction) { context.progress(fraction); }) {
    for (const Finding& set : interventions_) {
        for (const Finding& seen : given_) {
            if (seen.node == set.node && seen.state != set.state) {
                throw InputError(fmt::format("the evidence {} is impossible under do({})",
                                             findings_text(network, {seen}), findings_text(network, {set})),
                                 "`given` is what is seen after the intervention, not before it");
            }
        }
    }
}

Inference::Plan Inference::plan(const Nodes& targets, const Findings& given, bool together) const {
    Plan made{targets, {{}, std::vector<States>(network_.size())}, States(network_.size()), {}};
    std::vector<States>& possible = made.scope.free;
    Flags relevant = network_.flags(targets);
    Flags is_set(network_.size());
    for (const auto& [node, state] : given) {
        possible[node] = {state};
        relevant[node] = true;
    }
    for (const auto& [node, state] : interventions_) {
        possible[node] = {state};
        is_set[node] = true;
    }
    Nodes& families = made.scope.families;
    for (auto node = network_.order().rbegin(); node != network_.order().rend(); ++node) {
        if (relevant[*node] && !is_set[*node]) {
            families.push_back(*node);
            for (const Node parent : network_.parents(*node)) {
                relevant[parent] = true;
            }
        }
    }
    std::reverse(families.begin(), families.end());
    for (const Node node : families) {
        if (possible[node].empty()) {
            possible[node] = possible_states(network_, node, possible);
        }
    }
    for (Node node = 0; node < network_.size(); ++node) {
        if (possible[node].size() == 1) {
            made.states[node] = possible[node][0];
            possible[node].clear();
        }
    }
    made.scope.together = together ? targets : Nodes();
    made.order = made.scope.plan(network_, progress_);
    return made;
}

void Inference::plan_parts(const Nodes& targets, std::vector<Plan>& plans) const {
    if (Plan whole = plan(targets, given_); targets.size() < 2 || gibibytes(whole.order) <= memory_) {
        require_room(network_, whole.order, memory_, width_hint);
        plans.push_back(std::move(whole));
        return;
    }
    // Later nodes tend to have more ancestors, so a refusal comes sooner this way round.
    const auto middle = targets.begin() + static_cast<std::ptrdiff_t>(targets.size() / 2);
    plan_parts({middle, targets.end()}, plans);
    plan_parts({targets.begin(), middle}, plans);
}

JunctionTree Inference::tree_for(const Plan& plan) const {
    require_room(network_, plan.order, memory_, width_hint);
    return {network_, plan.scope, plan.order};
}

Inference::Marginals Inference::marginals(const Nodes& targets) const {
    std::vector<Plan> plans;
    plan_parts(targets, plans);
    Marginals found{0, Tables(network_.size())};
    JunctionTree::Work work{progress_};
    for (const Plan& part : plans) {
        const JunctionTree tree = tree_for(part);
        const double log_sum = require_possible(tree.collect(network_.tables, part.states, work));
        found.log_evidence = given_.empty() ? 0 : std::min(log_sum, 0.0);
        tree.distribute(work);
        for (const Node node : part.targets) {
            if (part.scope.free[node].empty()) {
                found.of[node].resize(network_.state_count(node));
                found.of[node][part.states[node]] = 1;
            } else {
                found.of[node] = tree.marginal(node, work);
            }
        }
    }
    return found;
}

std::vector<double> Inference::joint(const Nodes& targets) const {
    const Plan whole = plan(targets, given_, true);
    const JunctionTree tree = tree_for(whole);
    JunctionTree::Work work{progress_};
    require_possible(tree.collect(network_.tables, whole.states, work));
    tree.distribute(work);
    std::vector<double> shares = tree.joint(targets, work);
    // The tree puts a fixed node's share at its first state.
    std::ptrdiff_t shift = 0;
    for (const Node node : targets) {
        shift = static_cast<std::ptrdiff_t>(shift * network_.state_count(node) + whole.states[node]);
    }
    std::rotate(shares.begin(), shares.end() - shift, shares.end());
    return shares;
}

Inference::Explanation Inference::most_probable() const {
    const Plan whole = plan(network_.order(), given_);
    JunctionTree::Work work{progress_};
    Explanation found{0, whole.states};
    found.log_probability = require_possible(tree_for(whole).maximise(found.states, work));
    return found;
}

double Inference::require_possible(double log_probability) const {
    if (log_probability == -infinity) {
        refuse_evidence();
    }
    return log_probability;
}

// Drops findings, many at a time and then fewer, while the rest stay impossible and the work is small.
void Inference::refuse_evidence() const {
    double allowance = 1e8;
    Findings clash = given_;
    for (std::size_t run = clash.size() / 2; run > 0; run /= 2) {
        for (std::size_t start = 0; start < clash.size() && allowance > 0;) {
            Findings rest = clash;
            rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(start),
                       rest.begin() + static_cast<std::ptrdiff_t>(std::min(start + run, rest.size())));
            const Plan trial = plan({}, rest);
            allowance -= trial.order.cells + 500 * static_cast<double>(network_.size());
            JunctionTree::Work work{progress_};
            if (allowance > 0 && gibibytes(trial.order) <= memory_ &&
                tree_for(trial).collect(network_.tables, trial.states, work) == -infinity) {
                clash = std::move(rest);
            } else {
                start += run;
            }
        }
    }
    throw InputError(
        fmt::format("the evidence is impossible: the network gives probability zero to {}{}",
                    findings_text(network_, clash),
                    interventions_.empty() ? ""
                                           : " under do(" + findings_text(network_, interventions_) + ")"),
        "check those findings, and the zeros in the tables; for learnt tables, set `pseudo_count`");
}

} // namespace credence::causal
