#include "network/network.hpp"

#include "limits.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace credence::causal {

Network::Network(Dag dag, std::vector<Names> states) : Dag(std::move(dag)), states_(std::move(states)) {
    std::vector<double> cells;
    double total = 0;
    for (Node node = 0; node < size(); ++node) {
        Nodes& discrete = switches_.emplace_back(parents(node));
        std::erase_if(discrete, [&](Node parent) { return states_[parent].empty(); });
        set_continuous(node, states_[node].empty());
        if (!continuous(node) && discrete.size() < parents(node).size()) {
            throw InputError(
                fmt::format("the discrete '{}' has the continuous parent '{}', which a network can't hold",
                            name(node), name(inputs(node)[0])),
                "group that parent's values into a few states, or fit the child with a regression");
        }
        cells.push_back(static_cast<double>(width(node)));
        for (const Node parent : discrete) {
            cells.back() *= static_cast<double>(state_count(parent));
        }
        total += cells.back();
    }
    if (total > limit::table_cells) {
        const Node largest = std::max_element(cells.begin(), cells.end()) - cells.begin();
        throw InputError(fmt::format("the tables would hold {:.3g} numbers, more than the limit of {}", total,
                                     limit::table_cells),
                         fmt::format("the largest is that of '{}', which has {} parents", name(largest),
                                     parents(largest).size()));
    }
    for (Node node = 0; node < size(); ++node) {
        tables.emplace_back(static_cast<std::size_t>(cells[node]), 1 / static_cast<double>(width(node)));
    }
}

std::size_t Network::state(Node node, const Config& name) const {
    if (const auto found = find_state(states_[node], name.text())) {
        return *found;
    }
    throw InputError(name.position(), fmt::format("'{}' is not a state of '{}'", name.text(), names()[node]),
                     suggest(name.text(), states_[node]));
}

States Network::row_states(Node node, std::size_t row) const {
    States found(switches(node).size());
    for (std::size_t place = found.size(); place-- > 0;) {
        found[place] = row % state_count(switches(node)[place]);
        row /= state_count(switches(node)[place]);
    }
    return found;
}

std::string Network::row_text(Node node, std::size_t row) const {
    const States found = row_states(node, row);
    return join(indices(found.size()), ", ", [&](std::size_t place) {
        const Node parent = switches(node)[place];
        return name(parent) + " = " + states_[parent][found[place]];
    });
}

std::size_t Network::parameter_count() const {
    std::size_t count = 0;
    for (Node node = 0; node < size(); ++node) {
        count += row_count(node) * (continuous(node) ? width(node) : state_count(node) - 1);
    }
    return count;
}

std::optional<std::size_t> find_state(const Names& states, const std::string& name) {
    if (const auto found = std::find(states.begin(), states.end(), name); found != states.end()) {
        return found - states.begin();
    }
    const std::optional<double> number = parse_number(name);
    const auto same = [&](const std::string& state) { return number && parse_number(state) == number; };
    if (std::count_if(states.begin(), states.end(), same) == 1) {
        return std::find_if(states.begin(), states.end(), same) - states.begin();
    }
    return std::nullopt;
}

Need network_need(bool optional) {
    return {.product = Network::network_product,
            .optional = optional,
            .remedy = "put `network` before it, or give a graph its tables with `learn_tables` or `em`"};
}

const Network* find_network(const StepContext& context) {
    return find_product<Network>(context, Network::network_product);
}

void Network::exchange(State& state) {
    Dag::exchange(state);
    state(states_);
    state(switches_);
    state(tables);
}

std::vector<Yield> network_products() {
    return {Yield::saved<Network>(Network::network_product), Yield::saved<Network>(Dag::product)};
}

void yield_network(StepContext& context, const std::shared_ptr<const Network>& network) {
    for (const Yield& yield : network_products()) {
        context.yield(yield.product, network);
    }
}

} // namespace credence::causal
