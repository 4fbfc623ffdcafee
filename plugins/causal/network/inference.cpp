#include "network/inference.hpp"
#include "limits.hpp"

#include <credence/detail/lists.hpp>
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

Inference::Inference(const Network& network, Findings given, Findings interventions, double memory,
                     StepContext& context)
    : network_(network), given_(std::move(given)), interventions_(std::move(interventions)), memory_(memory),
      progress_([&context](double fraction) { context.progress(fraction); }) {
    for (const Finding& set : interventions_) {
        for (const Finding& seen : given_) {
            if (seen.node == set.node && seen.likelihood.empty() &&
                (seen.state != set.state || seen.value != set.value)) {
                throw InputError(fmt::format("the evidence {} is impossible under do({})",
                                             findings_text(network, {seen}), findings_text(network, {set})),
                                 "`given` is what is seen after the intervention, not before it");
            }
        }
    }
}

double Inference::Plan::gaussian_work() const {
    return total_of(mapped(parts, &GaussianPart::work));
}

Inference::Plan Inference::plan(const Nodes& targets, const Findings& given, bool together) const {
    const std::size_t count = network_.size();
    Plan made{targets,
              {{}, std::vector<States>(count)},
              {States(count), std::vector(count, not_a_number), Flags(count)},
              given};
    std::vector<States>& possible = made.scope.free;
    Flags relevant = network_.flags(targets);
    Flags is_set(count);
    for (const Findings* findings : {&given, &interventions_}) {
        for (const Finding& finding : *findings) {
            (findings == &given ? relevant : is_set)[finding.node] = true;
            if (finding.likelihood.empty()) {
                possible[finding.node] = {finding.state};
                made.fixed.values[finding.node] = finding.value;
            }
        }
    }
    Nodes& families = made.scope.families;
    Nodes equations;
    for (auto node = network_.order().rbegin(); node != network_.order().rend(); ++node) {
        if (relevant[*node] && !is_set[*node]) {
            (network_.continuous(*node) ? equations : families).push_back(*node);
            for (const Node parent : network_.parents(*node)) {
                relevant[parent] = true;
            }
        }
    }
    std::ranges::reverse(families);
    std::ranges::reverse(equations);
    for (const Node node : families) {
        if (possible[node].empty()) {
            possible[node] = possible_states(network_, node, possible);
        }
    }
    for (Node node = 0; node < count; ++node) {
        if (possible[node].size() == 1) {
            made.fixed.states[node] = possible[node][0];
            possible[node].clear();
        }
        made.fixed.free[node] = !possible[node].empty();
    }
    made.parts = GaussianPart::find(network_, equations, given, made.fixed);
    made.scope.groups = mapped(made.parts, &GaussianPart::switches);
    made.scope.groups.push_back(together ? targets : Nodes());
    made.order = made.scope.plan(network_, progress_);
    return made;
}

void Inference::plan_parts(const Nodes& targets, std::vector<Plan>& plans) const {
    constexpr double quick_work = 1e8;
    Plan whole = plan(targets, given_);
    const auto middle = targets.begin() + static_cast<std::ptrdiff_t>(targets.size() / 2);
    // Later nodes tend to have more ancestors, so a refusal comes sooner this way round.
    const std::array halves{Nodes(middle, targets.end()), Nodes(targets.begin(), middle)};
    const auto work_of = [&](const Nodes& half) { return plan(half, given_).gaussian_work(); };
    if (targets.size() < 2 || (fits(whole) && (whole.gaussian_work() < quick_work ||
                                               total_of(mapped(halves, work_of)) >= whole.gaussian_work()))) {
        require_fit(whole);
        plans.push_back(std::move(whole));
        return;
    }
    for (const Nodes& half : halves) {
        plan_parts(half, plans);
    }
}

bool Inference::fits(const Plan& plan) const {
    return gibibytes(plan.order) <= memory_ && plan.gaussian_work() <= limit::gaussian_work;
}

void Inference::require_fit(const Plan& plan) const {
    require_room(network_, plan.order, memory_, width_hint);
    if (!fits(plan)) {
        const GaussianPart& largest = *std::ranges::max_element(plan.parts, {}, &GaussianPart::work);
        throw InputError(
            fmt::format("the network is too wide: exact inference would need {:.3g} operations, and the "
                        "limit is {:.3g}. "
                        "{} unknown continuous variables depend on each other, and on {} discrete ones",
                        plan.gaussian_work(), limit::gaussian_work, largest.unknowns.size(),
                        largest.switches.size()),
            "give more of the variables");
    }
}

JunctionTree Inference::tree_for(const Plan& plan) const {
    require_fit(plan);
    std::vector<LogFactor> factors = mapped(plan.parts, [&](const GaussianPart& part) {
        return LogFactor{part.switches, part.log_densities(plan.fixed.states, progress_)};
    });
    for (const Finding& finding : plan.given) {
        if (!finding.likelihood.empty() && !network_.continuous(finding.node)) {
            auto logs = mapped(finding.likelihood, [](double weight) { return std::log(weight); });
            factors.push_back(plan.fixed.free[finding.node]
                                  ? LogFactor{{finding.node}, std::move(logs)}
                                  : LogFactor{{}, {logs[plan.fixed.states[finding.node]]}});
        }
    }
    return {network_, plan.scope, plan.order, std::move(factors)};
}

void Inference::add_marginals(const Plan& plan, Marginals& found) const {
    const JunctionTree tree = tree_for(plan);
    JunctionTree::Work work{progress_};
    const double log_sum = require_possible(tree.collect(network_.tables, plan.fixed.states, work));
    const bool is_probability = std::ranges::all_of(given_, [&](const Finding& finding) {
        return finding.likelihood.empty() && !network_.continuous(finding.node);
    });
    found.log_evidence = given_.empty() ? 0 : is_probability ? std::min(log_sum, 0.0) : log_sum;
    tree.distribute(work);
    for (const Node node : plan.targets) {
        if (network_.continuous(node)) {
            found.of[node] = {plan.fixed.values[node], 0};
        } else if (plan.fixed.free[node]) {
            found.of[node] = tree.marginal(node, work);
        } else {
            found.of[node].resize(network_.state_count(node));
            found.of[node][plan.fixed.states[node]] = 1;
        }
    }
    const Flags wanted = network_.flags(plan.targets);
    for (const GaussianPart& part : plan.parts) {
        if (std::ranges::any_of(part.unknowns, [&](Node node) { return wanted[node]; })) {
            const Tables moments =
                part.moments(plan.fixed.states, tree.joint(part.switches, work), progress_);
            for (std::size_t place = 0; place < moments.size(); ++place) {
                if (wanted[part.unknowns[place]]) {
                    found.of[part.unknowns[place]] = moments[place];
                }
            }
        }
    }
}

Inference::Marginals Inference::marginals(const Nodes& targets) const {
    std::vector<Plan> plans;
    plan_parts(targets, plans);
    Marginals found{0, Tables(network_.size())};
    for (const Plan& part : plans) {
        add_marginals(part, found);
    }
    return found;
}

std::vector<double> Inference::joint(const Nodes& targets) const {
    const Plan whole = plan(targets, given_, true);
    const JunctionTree tree = tree_for(whole);
    JunctionTree::Work work{progress_};
    require_possible(tree.collect(network_.tables, whole.fixed.states, work));
    tree.distribute(work);
    std::vector<double> shares = tree.joint(targets, work);
    // The tree puts a fixed node's share at its first state.
    std::ptrdiff_t shift = 0;
    for (const Node node : targets) {
        shift = static_cast<std::ptrdiff_t>(shift * network_.state_count(node) + whole.fixed.states[node]);
    }
    std::rotate(shares.begin(), shares.end() - shift, shares.end());
    return shares;
}

Inference::Explanation Inference::most_probable() const {
    const Plan whole = plan(network_.by_kind(network_.order()).first, given_);
    JunctionTree::Work work{progress_};
    Explanation found{0, whole.fixed.states};
    found.log_probability = require_possible(tree_for(whole).maximise(found.states, work));
    return found;
}

// Only the findings and their ancestors change. The others keep their parents and tables.
Network Inference::conditioned() const {
    const Plan whole = plan({}, given_);
    const JunctionTree tree = tree_for(whole);
    JunctionTree::Work work{progress_};
    require_possible(tree.collect(network_.tables, whole.fixed.states, work));
    const Flags summed = network_.flags(whole.scope.families);
    std::vector<Nodes> parents(network_.size());
    Tables tables(network_.size());
    for (Node node = 0; node < network_.size(); ++node) {
        if (whole.fixed.free[node]) {
            std::tie(parents[node], tables[node]) = tree.conditional(node, work);
        } else if (!summed[node] && std::isnan(whole.fixed.values[node])) {
            parents[node] = network_.parents(node);
            tables[node] = network_.tables[node];
        } else if (network_.continuous(node)) {
            tables[node] = {whole.fixed.values[node], 0};
        } else {
            tables[node].resize(network_.state_count(node));
            tables[node][whole.fixed.states[node]] = 1;
        }
    }
    for (const GaussianPart& part : whole.parts) {
        Tables equations = part.conditionals(whole.fixed.states, progress_);
        Nodes later = part.unknowns;
        for (std::vector<double>& equation : equations) {
            const Node node = later[0];
            later.erase(later.begin());
            parents[node] = joined(part.switches, later);
            tables[node] = std::move(equation);
        }
    }
    Network posterior(Dag::of(network_.names(), parents),
                      mapped(indices(network_.size()), [&](Node node) { return network_.states(node); }));
    posterior.tables = std::move(tables);
    return posterior;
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
            allowance -=
                trial.order.cells + trial.gaussian_work() + 500 * static_cast<double>(network_.size());
            JunctionTree::Work work{progress_};
            if (allowance > 0 && fits(trial) &&
                tree_for(trial).collect(network_.tables, trial.fixed.states, work) == -infinity) {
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
