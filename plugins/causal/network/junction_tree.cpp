#include "network/junction_tree.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace credence::causal {
namespace {

/// No cell exceeds 1, so what underflows is far too small to matter to a total above this.
constexpr double safe_total = 1e-200;

struct Plain {
    static constexpr double one = 1;
    static double of(double probability) { return probability; }
    static double of_log(double logarithm) { return std::exp(logarithm); }
    static double times(double left, double right) { return left * right; }
    static double plus(double left, double right) { return left + right; }
    /// What stays in a clique once its message has left: the probability given the rest of the clique.
    static double share(double part, double whole) {
        return part / std::max(whole, std::numeric_limits<double>::denorm_min());
    }
    static double log_total(double total) { return total > safe_total ? std::log(total) : not_a_number; }
};

/// Each cell carries its own scale, as one state may be less likely than another by more than a double holds.
struct Logarithms {
    static constexpr double one = 0;
    static double of(double probability) { return std::log(probability); }
    static double of_log(double logarithm) { return logarithm; }
    static double times(double left, double right) { return left + right; }
    static double plus(double left, double right) {
        const double larger = std::max(left, right);
        return larger == -infinity ? larger : larger + std::log1p(std::exp(std::min(left, right) - larger));
    }
    static double share(double part, double whole) { return whole == -infinity ? 0 : std::exp(part - whole); }
    static double log_total(double total) { return total; }
};

struct Maxima : Logarithms {
    static double plus(double left, double right) { return std::max(left, right); }
    static double share(double part, double /*whole*/) { return part; }
};

Nodes family_of(const Network& network, Node node) {
    Nodes family = network.parents(node);
    family.push_back(node);
    return family;
}

} // namespace

Elimination Scope::plan(const Network& network, const Progress& progress) const {
    Nodes nodes;
    Nodes number(network.size());
    std::vector<std::size_t> sizes;
    for (const Node node : families) {
        if (!free[node].empty()) {
            number[node] = nodes.size();
            nodes.push_back(node);
            sizes.push_back(free[node].size());
        }
    }
    std::vector<Nodes> joined_up;
    const auto add = [&](Nodes group) {
        std::erase_if(group, [&](Node node) { return free[node].empty(); });
        std::transform(group.begin(), group.end(), group.begin(), [&](Node node) { return number[node]; });
        joined_up.push_back(std::move(group));
    };
    for (const Node node : families) {
        add(family_of(network, node));
    }
    std::ranges::for_each(groups, add);
    Elimination order = eliminate(sizes, joined_up, progress);
    for (Nodes& clique : order.cliques) {
        std::transform(clique.begin(), clique.end(), clique.begin(), [&](Node node) { return nodes[node]; });
    }
    return order;
}

// A message is at most half of a clique.
double gibibytes(const Elimination& order) {
    return 1.5 * order.cells * sizeof(double) / 0x1p30;
}

void require_room(const Network& network, const Elimination& order, double memory, std::string hint) {
    constexpr std::size_t most_named = 4;
    if (gibibytes(order) <= memory) {
        return;
    }
    const Nodes& widest = *std::ranges::max_element(order.cliques, {}, std::ranges::size);
    throw InputError(
        fmt::format("the network is too wide: exact inference would need {} {:.3g} GiB of memory, and the "
                    "limit is {} GiB. One table would join {} variables, among them {}",
                    order.complete ? "about" : "more than", gibibytes(order), memory, widest.size(),
                    network.in_words({widest.begin(), widest.begin() + std::min(widest.size(), most_named)})),
        std::move(hint));
}

JunctionTree::JunctionTree(const Network& network, const Scope& scope, const Elimination& order,
                           std::vector<LogFactor> factors)
    : network_(network) {
    for (const Nodes& nodes : order.cliques) {
        turns_.emplace_back(nodes[0], cliques_.size());
        Clique& clique = cliques_.emplace_back(Clique{nodes, scope.free[nodes[0]], cells_});
        for (std::size_t place = 1; place < nodes.size(); ++place) {
            clique.block *= scope.free[nodes[place]].size();
        }
        cells_ += clique.block * clique.states.size();
        longest_block_ = std::max(longest_block_, clique.block);
    }
    std::sort(turns_.begin(), turns_.end());
    for (Clique& clique : cliques_) {
        if (clique.nodes.size() > 1) {
            clique.parent = home({clique.nodes[1]});
            clique.from_parent =
                walk(cliques_[clique.parent], {clique.nodes.begin() + 1, clique.nodes.end()}, false);
        }
    }
    for (const Node node : scope.families) {
        const Nodes family = family_of(network, node);
        if (const std::size_t turn = home(family); turn != none) {
            cliques_[turn].families.push_back({node, walk(cliques_[turn], family, true)});
        } else {
            constants_.push_back(node);
        }
    }
    for (LogFactor& factor : factors) {
        const double largest = std::ranges::max(factor.logs);
        log_scale_ += largest;
        if (!factor.nodes.empty() && largest > -infinity) {
            for (double& logarithm : factor.logs) {
                logarithm -= largest;
            }
            Clique& clique = cliques_[home(factor.nodes)];
            clique.factors.push_back({std::move(factor.logs), walk(clique, factor.nodes, true)});
        }
    }
}

std::size_t JunctionTree::home(const Nodes& nodes) const {
    std::size_t first = none;
    for (const Node node : nodes) {
        const auto found = std::lower_bound(turns_.begin(), turns_.end(), std::pair(node, std::size_t{0}));
        first = found != turns_.end() && found->first == node ? std::min(first, found->second) : first;
    }
    return first;
}

Walk JunctionTree::walk(const Clique& clique, const Nodes& nodes, bool all_states) const {
    auto axes = mapped(clique.nodes, [&](Node node) { return Walk::Axis(clique_of(node).states.size()); });
    std::size_t stride = 1;
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
        const auto place = std::find(clique.nodes.begin(), clique.nodes.end(), *node);
        if (place != clique.nodes.end()) {
            const States& states = clique_of(*node).states;
            for (std::size_t state = 0; state < states.size(); ++state) {
                axes[place - clique.nodes.begin()][state] = stride * (all_states ? states[state] : state);
            }
        }
        stride *= all_states ? network_.state_count(*node) : clique_of(*node).states.size();
    }
    return Walk(axes);
}

double JunctionTree::log_constant(const Tables& tables, const States& states) const {
    double sum = log_scale_;
    double product = 1;
    for (const Node node : constants_) {
        const double entry = tables[node][network_.cell(node, states)];
        if (product * entry > safe_total) {
            product *= entry;
        } else {
            sum += std::log(entry);
        }
    }
    return sum + std::log(product);
}

void JunctionTree::report(const Work& work, std::size_t cells_passed) const {
    if (work.progress) {
        work.progress(static_cast<double>(cells_passed) / static_cast<double>(2 * cells_));
    }
}

template <class Algebra>
double JunctionTree::upwards(const Tables& tables, const States& states, Work& work) const {
    work.cells.assign(cells_, Algebra::one);
    work.message.resize(longest_block_);
    double* const message = work.message.data();
    double log_sum = log_constant(tables, states);
    for (const Clique& clique : cliques_) {
        double* const cells = &work.cells[clique.start];
        const std::size_t block = clique.block;
        for (const Family& family : clique.families) {
            report(work, clique.start);
            family.walk.each(
                cells, &tables[family.node][network_.cell(family.node, states)],
                [](double& cell, double entry) { cell = Algebra::times(cell, Algebra::of(entry)); });
        }
        for (const Factor& factor : clique.factors) {
            factor.walk.each(cells, factor.logs.data(), [](double& cell, double entry) {
                cell = Algebra::times(cell, Algebra::of_log(entry));
            });
        }
        report(work, clique.start);
        std::copy_n(cells, block, message);
        for (std::size_t state = 1; state < clique.states.size(); ++state) {
            std::transform(message, message + block, cells + state * block, message,
                           [](double sum, double cell) { return Algebra::plus(sum, cell); });
        }
        for (std::size_t state = 0; state < clique.states.size(); ++state) {
            std::transform(message, message + block, cells + state * block, cells + state * block,
                           [](double sum, double cell) { return Algebra::share(cell, sum); });
        }
        if (clique.parent == none) {
            log_sum += Algebra::log_total(message[0]);
        } else {
            clique.from_parent.each(&work.cells[cliques_[clique.parent].start], message,
                                    [](double& cell, double sum) { cell = Algebra::times(cell, sum); });
        }
    }
    return log_sum;
}

double JunctionTree::collect(const Tables& tables, const States& states, Work& work) const {
    const double log_sum = upwards<Plain>(tables, states, work);
    return std::isnan(log_sum) ? upwards<Logarithms>(tables, states, work) : log_sum;
}

std::pair<Nodes, std::vector<double>> JunctionTree::conditional(Node node, const Work& work) const {
    Nodes family = clique_of(node).nodes;
    std::rotate(family.begin(), family.begin() + 1, family.end());
    std::vector<double> table = joint(family, work);
    family.pop_back();
    return {std::move(family), std::move(table)};
}

void JunctionTree::distribute(Work& work) const {
    double* const message = work.message.data();
    for (auto clique = cliques_.rbegin(); clique != cliques_.rend(); ++clique) {
        if (clique->parent == none) {
            continue;
        }
        report(work, 2 * cells_ - clique->start);
        std::fill_n(message, clique->block, 0);
        clique->from_parent.each(&work.cells[cliques_[clique->parent].start], message,
                                 [](double cell, double& sum) { sum += cell; });
        for (std::size_t state = 0; state < clique->states.size(); ++state) {
            double* const cells = &work.cells[clique->start + state * clique->block];
            std::transform(message, message + clique->block, cells, cells, std::multiplies<>());
        }
    }
}

std::vector<double> JunctionTree::marginal(Node node, const Work& work) const {
    const Clique& clique = clique_of(node);
    std::vector<double> shares(network_.state_count(node));
    const double* cell = &work.cells[clique.start];
    double total = 0;
    for (const std::size_t state : clique.states) {
        shares[state] = std::reduce(cell, cell + clique.block);
        cell += clique.block;
        total += shares[state];
    }
    for (double& share : shares) {
        share /= total;
    }
    return shares;
}

std::vector<double> JunctionTree::joint(const Nodes& nodes, const Work& work) const {
    std::size_t size = 1;
    for (const Node node : nodes) {
        size *= network_.state_count(node);
    }
    std::vector<double> shares(size);
    if (const std::size_t turn = home(nodes); turn == none) {
        shares[0] = 1;
    } else {
        walk(cliques_[turn], nodes, true)
            .each(&work.cells[cliques_[turn].start], shares.data(),
                  [](double cell, double& sum) { sum += cell; });
    }
    return shares;
}

void JunctionTree::count(const States& states, double weight, const Work& work, Tables& counts) const {
    for (const Node node : constants_) {
        counts[node][network_.cell(node, states)] += weight;
    }
    for (const Clique& clique : cliques_) {
        for (const Family& family : clique.families) {
            family.walk.each(&work.cells[clique.start],
                             &counts[family.node][network_.cell(family.node, states)],
                             [weight](double cell, double& sum) { sum += weight * cell; });
        }
    }
}

double JunctionTree::maximise(States& states, Work& work) const {
    const double log_largest = upwards<Maxima>(network_.tables, states, work);
    States chosen(network_.size());
    for (auto clique = cliques_.rbegin(); clique != cliques_.rend(); ++clique) {
        std::size_t place = 0;
        for (auto node = clique->nodes.begin() + 1; node != clique->nodes.end(); ++node) {
            place = place * clique_of(*node).states.size() + chosen[*node];
        }
        const double* const cells = &work.cells[clique->start + place];
        std::size_t& best = chosen[clique->nodes[0]];
        for (std::size_t state = 1; state < clique->states.size(); ++state) {
            best = cells[state * clique->block] > cells[best * clique->block] ? state : best;
        }
        states[clique->nodes[0]] = clique->states[best];
    }
    return log_largest;
}

} // namespace credence::causal
