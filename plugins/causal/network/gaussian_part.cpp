#include "network/gaussian_part.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/algebra/dense.hpp>

#include <boost/pending/disjoint_sets.hpp>

#include <numbers>

namespace credence::causal {

/// The posterior's precision is L L', and its mean solves L' mean = shift.
struct GaussianPart::Solution {
    algebra::Square factor;
    std::vector<double> shift;
    double log_density = 0;
    std::vector<double> system{};
};

std::vector<GaussianPart> GaussianPart::find(const Network& network, const Nodes& equations,
                                             const Findings& given, const Setting& setting) {
    const auto unknown = [&](Node node) { return std::isnan(setting.values[node]); };
    Nodes ranks(network.size());
    Nodes leaders = indices(network.size());
    boost::disjoint_sets<Node*, Node*> sets(ranks.data(), leaders.data());
    for (const Node node : equations) {
        for (const Node input : network.inputs(node)) {
            sets.union_set(node, unknown(input) ? input : node);
        }
    }
    std::vector<GaussianPart> parts;
    std::map<Node, std::size_t> places;
    const auto part_of = [&](Node node) -> GaussianPart& {
        const auto [entry, is_new] = places.try_emplace(sets.find_set(node), parts.size());
        if (is_new) {
            parts.push_back(GaussianPart(network));
        }
        return parts[entry->second];
    };
    Nodes columns(network.size());
    for (const Node node : equations) {
        GaussianPart& part = part_of(node);
        if (unknown(node)) {
            columns[node] = part.unknowns.size();
            part.unknowns.push_back(node);
        }
        part.add(node, {}, setting, columns);
    }
    for (const Finding& finding : given) {
        if (network.continuous(finding.node) && !finding.likelihood.empty()) {
            part_of(finding.node).add(finding.node, finding.likelihood, setting, columns);
        }
    }
    return parts;
}

void GaussianPart::add(Node node, const std::vector<double>& measured, const Setting& setting,
                       const Nodes& columns) {
    const auto term = [&](Node variable) { return Term{columns[variable], setting.values[variable]}; };
    equations_.push_back({node, term(node), {}, measured});
    if (measured.empty()) {
        equations_.back().inputs = mapped(network_->inputs(node), term);
        std::ranges::copy_if(without(network_->switches(node), switches), std::back_inserter(switches),
                             [&](Node parent) { return setting.free[parent]; });
    }
}

double GaussianPart::combinations() const {
    double count = 1;
    for (const Node node : switches) {
        count *= static_cast<double>(network_->state_count(node));
    }
    return count;
}

double GaussianPart::work() const {
    constexpr double overhead = 1000;
    const auto width = static_cast<double>(unknowns.size() + 1);
    return combinations() * (overhead + 2 * static_cast<double>(equations_.size()) * width * width);
}

// Each equation's noise over its sd is a row of A u - c, for the unknowns u. The QR decomposition of [A c]
// gives the posterior, and its last cell is the part of c that u can't explain.
void GaussianPart::solve(const States& states, Solution& solution) const {
    const std::size_t count = unknowns.size();
    solution.system.assign(equations_.size() * (count + 1), 0);
    const algebra::Matrix system{solution.system.data(), equations_.size(), count + 1};
    solution.log_density = -static_cast<double>(system.rows - count) * std::log(2 * std::numbers::pi) / 2;
    for (std::size_t row = 0; row < system.rows; ++row) {
        const Equation& equation = equations_[row];
        const std::span<const double> numbers =
            equation.measured.empty() ? network_->row(equation.node, network_->row_at(equation.node, states))
                                      : equation.measured;
        const double sd = numbers.back();
        const auto put = [&](const Term& term, double coefficient) {
            if (std::isnan(term.value)) {
                system(row, term.column) = coefficient / sd;
            } else {
                system(row, count) -= coefficient * term.value / sd;
            }
        };
        system(row, count) = numbers[0] / sd;
        put(equation.own, 1);
        for (std::size_t input = 0; input < equation.inputs.size(); ++input) {
            put(equation.inputs[input], -numbers[1 + input]);
        }
        solution.log_density -= std::log(sd);
    }
    algebra::triangularize(system);
    for (std::size_t row = 0; row < count; ++row) {
        const double sign = std::copysign(1.0, system(row, row));
        for (std::size_t column = row; column < count; ++column) {
            solution.factor(column, row) = sign * system(row, column);
        }
        solution.shift[row] = sign * system(row, count);
    }
    const double unexplained = system.rows > count ? system(count, count) : 0;
    solution.log_density -= algebra::log_diagonal(solution.factor) + unexplained * unexplained / 2;
}

void GaussianPart::each_solution(States states, const Progress& progress,
                                 const std::function<void(Solution&)>& take) const {
    Solution solution{algebra::Square(unknowns.size()), std::vector<double>(unknowns.size())};
    const auto count = static_cast<std::size_t>(combinations());
    for (std::size_t combination = 0; combination < count; ++combination) {
        progress(static_cast<double>(combination) / static_cast<double>(count));
        std::size_t rest = combination;
        for (auto node = switches.rbegin(); node != switches.rend(); ++node) {
            states[*node] = rest % network_->state_count(*node);
            rest /= network_->state_count(*node);
        }
        solve(states, solution);
        take(solution);
    }
}

std::vector<double> GaussianPart::log_densities(States states, const Progress& progress) const {
    std::vector<double> logs;
    each_solution(std::move(states), progress,
                  [&](const Solution& solution) { logs.push_back(solution.log_density); });
    return logs;
}

Tables GaussianPart::moments(States states, std::span<const double> shares, const Progress& progress) const {
    Tables found(unknowns.size(), {0, 0});
    double total = 0;
    std::size_t next = 0;
    each_solution(std::move(states), progress, [&](Solution& solution) {
        const double share = shares[next++];
        if (share == 0) {
            return;
        }
        total += share;
        algebra::solve(solution.factor, algebra::Side::transposed, algebra::Matrix::of(solution.shift));
        algebra::invert_product(solution.factor);
        for (std::size_t place = 0; place < found.size(); ++place) {
            const double gap = solution.shift[place] - found[place][0];
            found[place][0] += gap * (share / total);
            found[place][1] += share * (solution.factor(place, place) + gap * gap * (1 - share / total));
        }
    });
    for (std::vector<double>& pair : found) {
        pair[1] = std::sqrt(pair[1] / total);
    }
    return found;
}

Tables GaussianPart::conditionals(States states, const Progress& progress) const {
    Tables tables(unknowns.size());
    each_solution(std::move(states), progress, [&](const Solution& solution) {
        for (std::size_t place = 0; place < tables.size(); ++place) {
            const double sd = 1 / solution.factor(place, place);
            tables[place].push_back(solution.shift[place] * sd);
            for (std::size_t later = place + 1; later < tables.size(); ++later) {
                tables[place].push_back(-solution.factor(later, place) * sd);
            }
            tables[place].push_back(sd);
        }
    });
    return tables;
}

} // namespace credence::causal
