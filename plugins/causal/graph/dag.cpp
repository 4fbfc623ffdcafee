#include "graph/dag.hpp"

#include "limits.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <queue>
#include <set>

namespace credence::causal {

Nodes members(const Flags& flags) {
    Nodes nodes;
    for (Node node = 0; node < flags.size(); ++node) {
        if (flags[node]) {
            nodes.push_back(node);
        }
    }
    return nodes;
}

Nodes joined(Nodes first, const Nodes& second) {
    const Nodes added = without(second, first);
    first.insert(first.end(), added.begin(), added.end());
    return first;
}

Nodes without(Nodes nodes, const Nodes& unwanted) {
    std::erase_if(nodes, [&](Node node) { return contains(unwanted, node); });
    return nodes;
}

std::pair<Nodes, Nodes> split_by(const Nodes& nodes, const Flags& set) {
    std::pair<Nodes, Nodes> parts;
    for (const Node node : nodes) {
        (set[node] ? parts.second : parts.first).push_back(node);
    }
    return parts;
}

Dag Dag::of(const std::vector<std::string>& names, const std::vector<Nodes>& parents) {
    DagBuilder builder;
    for (const std::string& name : names) {
        builder.add(name);
    }
    for (Node node = 0; node < parents.size(); ++node) {
        for (const Node parent : parents[node]) {
            builder.add_edge(parent, node);
        }
    }
    return std::move(builder).build();
}

std::size_t Dag::edge_count() const {
    std::size_t count = 0;
    for (const Nodes& sources : parents_) {
        count += sources.size();
    }
    return count;
}

std::optional<Node> Dag::find(std::string_view name) const {
    const auto found = by_name_.find(name);
    return found != by_name_.end() ? std::optional(found->second) : std::nullopt;
}

Node Dag::node(const Config& name) const {
    if (const auto found = find(name.text())) {
        return *found;
    }
    throw InputError(name.position(), fmt::format("there is no variable '{}' in the graph", name.text()),
                     suggest(name.text(), names_));
}

Nodes Dag::nodes(const Config& names) const {
    Nodes found;
    std::set<Node> seen;
    for (const Config& item : names.items()) {
        if (!seen.insert(node(item)).second) {
            throw InputError(item.position(), fmt::format("'{}' is repeated", item.text()));
        }
        found.push_back(node(item));
    }
    return found;
}

std::string Dag::in_words(const Nodes& nodes) const {
    std::string text = nodes.empty() ? "nothing" : "";
    for (std::size_t place = 0; place < nodes.size(); ++place) {
        text += (place == 0 ? "" : place + 1 == nodes.size() ? " and " : ", ") + names_[nodes[place]];
    }
    return text;
}

std::vector<std::string> Dag::sorted_names(const Nodes& nodes) const {
    std::vector<std::string> sorted = mapped(nodes, [&](Node node) { return names_[node]; });
    std::ranges::sort(sorted);
    return sorted;
}

Flags Dag::flags(const Nodes& nodes) const {
    Flags set(size());
    for (const Node node : nodes) {
        set[node] = true;
    }
    return set;
}

Flags Dag::reach(const Nodes& starts, const std::vector<Nodes>& next) const {
    Flags reached = flags(starts);
    for (Nodes pending = starts; !pending.empty();) {
        const Node node = pending.back();
        pending.pop_back();
        for (const Node other : next[node]) {
            if (!reached[other]) {
                reached[other] = true;
                pending.push_back(other);
            }
        }
    }
    return reached;
}

Dag Dag::without_edges(const std::function<bool(Node, Node)>& cut) const {
    Dag rest = *this;
    for (Node node = 0; node < size(); ++node) {
        std::erase_if(rest.parents_[node], [&](Node parent) { return cut(parent, node); });
        std::erase_if(rest.children_[node], [&](Node child) { return cut(node, child); });
    }
    return rest;
}

Dag Dag::without_edges_from(const Nodes& nodes) const {
    return without_edges([&](Node from, Node /*to*/) { return contains(nodes, from); });
}

Node DagBuilder::add(const std::string& name, const Position& position) {
    if (name.empty()) {
        throw InputError(position, "a variable's name is empty");
    }
    const auto [entry, is_new] = dag_.by_name_.try_emplace(name, dag_.size());
    if (is_new) {
        if (dag_.size() == limit::variables) {
            throw InputError(position,
                             fmt::format("there are more variables than the limit of {}", limit::variables));
        }
        dag_.names_.push_back(name);
        dag_.parents_.emplace_back();
        dag_.children_.emplace_back();
        dag_.latent_.push_back(false);
        dag_.continuous_.push_back(false);
    }
    return entry->second;
}

void DagBuilder::add_edge(Node from, Node to, const Position& position) {
    if (edges_.try_emplace({from, to}, position).second) {
        dag_.parents_[to].push_back(from);
        dag_.children_[from].push_back(to);
    }
    if (edges_.size() + 2 * common_causes_.size() > limit::edges) {
        throw InputError(position, fmt::format("there are more arrows than the limit of {}", limit::edges));
    }
}

void DagBuilder::add_common_cause(Node first, Node second, const Position& position) {
    if (first == second) {
        throw InputError(position, fmt::format("'<->' joins '{}' to itself", dag_.name(first)));
    }
    common_causes_.try_emplace(std::minmax(first, second), position);
    if (common_causes_.size() > limit::variables) {
        throw InputError(position,
                         fmt::format("there are more '<->' than the limit of {}", limit::variables));
    }
}

Dag DagBuilder::build() && {
    for (const auto& [ends, position] : common_causes_) {
        std::string name = fmt::format("U({},{})", dag_.name(ends.first), dag_.name(ends.second));
        while (dag_.find(name)) {
            name += "'";
        }
        const Node cause = add(name, position);
        hide(cause);
        add_edge(cause, ends.first, position);
        add_edge(cause, ends.second, position);
    }
    std::vector<std::size_t> unplaced_parents(dag_.size());
    std::priority_queue<Node, Nodes, std::greater<>> ready;
    for (Node node = 0; node < dag_.size(); ++node) {
        unplaced_parents[node] = dag_.parents(node).size();
        if (unplaced_parents[node] == 0) {
            ready.push(node);
        }
    }
    while (!ready.empty()) {
        dag_.order_.push_back(ready.top());
        ready.pop();
        for (const Node child : dag_.children(dag_.order_.back())) {
            if (--unplaced_parents[child] == 0) {
                ready.push(child);
            }
        }
    }
    if (dag_.order_.size() < dag_.size()) {
        refuse_cycle(unplaced_parents);
    }
    return std::move(dag_);
}

void DagBuilder::refuse_cycle(const std::vector<std::size_t>& unplaced_parents) const {
    const auto unplaced = [&](Node node) { return unplaced_parents[node] > 0; };
    const auto back = [&](Node node) {
        return *std::find_if(dag_.parents(node).begin(), dag_.parents(node).end(), unplaced);
    };
    Node start = 0;
    while (!unplaced(start)) {
        ++start;
    }
    for (Flags seen(dag_.size()); !seen[start]; start = back(start)) {
        seen[start] = true;
    }
    constexpr std::size_t most_named = 30;
    std::string text = dag_.name(start);
    Node node = back(start);
    for (std::size_t named = 1; node != start && named < most_named; node = back(node), ++named) {
        text.insert(0, dag_.name(node) + " -> ");
    }
    text.insert(0, dag_.name(start) + (node == start ? " -> " : " -> ... -> "));
    throw InputError(edges_.at({back(start), start}), "the arrows form a cycle: " + text,
                     "remove or reverse one; for feedback, give each time its own variable");
}

void Dag::exchange(State& state) {
    state(caveat);
    state(counts);
    state(names_);
    state(parents_);
    state(children_);
    state(latent_);
    state(continuous_);
    state(order_);
    for (Node node = 0; state.restoring() && node < size(); ++node) {
        by_name_[names_[node]] = node;
    }
}

Need graph_need(bool optional) {
    return {.product = Dag::product,
            .optional = optional,
            .remedy = "put `dag`, `network` or `learn_structure` before it"};
}

const Dag* find_graph(const StepContext& context) {
    return find_product<Dag>(context, Dag::product);
}

const Dag* find_causal_graph(StepContext& context) {
    const Dag* dag = find_graph(context);
    if (dag != nullptr && !dag->caveat.empty()) {
        context.results().warnings.push_back(dag->caveat);
    }
    return dag;
}

} // namespace credence::causal
