#pragma once

#include <credence/step.hpp>

#include <algorithm>
#include <map>

namespace credence::causal {

using Node = std::size_t;
using Nodes = std::vector<Node>;
/// For each node of a graph, whether it is in some set.
using Flags = std::vector<bool>;

/// The members of a set, in order.
Nodes members(const Flags& flags);
Nodes joined(Nodes first, const Nodes& second);
Nodes without(Nodes nodes, const Nodes& unwanted);
/// Those that are not in the set, and those that are.
std::pair<Nodes, Nodes> split_by(const Nodes& nodes, const Flags& set);

/// A directed acyclic graph of named variables. Each plugin has its own copy of this code, so the type is
/// exported for `dynamic_cast` to know it across them.
class CREDENCE_API Dag : public Product {
public:
    /// The name under which steps need and yield one.
    static constexpr const char* product = "graph";

    /// From each variable's parents. Throws InputError for a cycle.
    static Dag of(const std::vector<std::string>& names, const std::vector<Nodes>& parents);

    [[nodiscard]] std::size_t size() const { return names_.size(); }
    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
    [[nodiscard]] const std::string& name(Node node) const { return names_[node]; }
    [[nodiscard]] const Nodes& parents(Node node) const { return parents_[node]; }
    [[nodiscard]] const Nodes& children(Node node) const { return children_[node]; }
    [[nodiscard]] bool latent(Node node) const { return latent_[node]; }
    /// False also where the graph does not say.
    [[nodiscard]] bool continuous(Node node) const { return continuous_[node]; }
    [[nodiscard]] bool has_edge(Node from, Node to) const {
        return std::ranges::count(parents_[to], from) > 0;
    }
    [[nodiscard]] std::size_t edge_count() const;
    /// Every node, each after its parents.
    [[nodiscard]] const Nodes& order() const { return order_; }

    [[nodiscard]] std::optional<Node> find(std::string_view name) const;
    /// The variable that an option names. Throws InputError, with a near match.
    [[nodiscard]] Node node(const Config& name) const;
    /// Those of a name or a list. Throws InputError also for one that is repeated.
    [[nodiscard]] Nodes nodes(const Config& names) const;
    /// "a", "a and b", "a, b and c", or "nothing".
    [[nodiscard]] std::string in_words(const Nodes& nodes) const;
    /// The names in the order of their code points.
    [[nodiscard]] std::vector<std::string> sorted_names(const Nodes& nodes) const;

    /// The discrete ones among them, and the continuous ones.
    [[nodiscard]] std::pair<Nodes, Nodes> by_kind(const Nodes& nodes) const {
        return split_by(nodes, continuous_);
    }
    [[nodiscard]] Flags flags(const Nodes& nodes) const;
    /// Both include the nodes themselves.
    [[nodiscard]] Flags ancestors(const Nodes& nodes) const { return reach(nodes, parents_); }
    [[nodiscard]] Flags descendants(const Nodes& nodes) const { return reach(nodes, children_); }

    [[nodiscard]] Dag without_edges(const std::function<bool(Node from, Node to)>& cut) const;
    [[nodiscard]] Dag without_edges_from(const Nodes& nodes) const;
    void hide(Node node) { latent_[node] = true; }
    void set_continuous(Node node, bool is_so) { continuous_[node] = is_so; }
    void exchange(State& state) override;

    /// If the arrows were not given as causes, a warning for every step that reads them so.
    std::string caveat;
    /// If it was learnt from a table of frequencies, the column of counts.
    std::string counts;

private:
    friend class DagBuilder;
    [[nodiscard]] Flags reach(const Nodes& starts, const std::vector<Nodes>& next) const;

    std::vector<std::string> names_;
    std::map<std::string, Node, std::less<>> by_name_;
    std::vector<Nodes> parents_;
    std::vector<Nodes> children_;
    Flags latent_;
    Flags continuous_;
    Nodes order_;
};

/// Nodes are numbered, and parents listed, as they are added.
class DagBuilder {
public:
    /// Finds the node or adds it.
    Node add(const std::string& name, const Position& position = {});
    /// A repeated edge counts once.
    void add_edge(Node from, Node to, const Position& position = {});
    /// Joins two nodes by a latent parent of both, which `build` adds.
    void add_common_cause(Node first, Node second, const Position& position);
    void hide(Node node) { dag_.hide(node); }
    /// For names alone: it has no order as yet.
    [[nodiscard]] const Dag& so_far() const { return dag_; }
    /// Throws InputError, which shows a cycle if there is one.
    [[nodiscard]] Dag build() &&;

private:
    [[noreturn]] void refuse_cycle(const std::vector<std::size_t>& unplaced_parents) const;

    Dag dag_;
    std::map<std::pair<Node, Node>, Position> edges_;
    std::map<std::pair<Node, Node>, Position> common_causes_;
};

/// What meets the need for a product, or null if it is optional and unmet.
template <class Kind> const Kind* find_product(const StepContext& context, const std::string& product) {
    for (const Input& input : context.inputs(product)) {
        if (const auto* found = dynamic_cast<const Kind*>(input.content.get())) {
            return found;
        }
        throw InputError("the " + product + " of '" + input.step +
                         "' is of a kind that this step can't read");
    }
    return nullptr;
}

Need graph_need(bool optional = false);
/// The graph that meets that need, or null if it is optional and unmet.
const Dag* find_graph(const StepContext& context);
/// As `find_graph`, for a step that reads the arrows as causes: it warns with the graph's caveat.
const Dag* find_causal_graph(StepContext& context);

} // namespace credence::causal
