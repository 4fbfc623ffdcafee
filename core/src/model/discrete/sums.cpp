#include "model/discrete/sums.hpp"

#include "base/limits.hpp"
#include "model/discrete/states.hpp"
#include "model/discrete/tables.hpp"
#include "model/evaluate/summand.hpp"

#include <credence/detail/elimination.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace credence {
namespace {

/// A continuous parameter's position must stand for one value, whatever the discrete ones are.
void require_plain_support(const Equation& prior, Reading& reading) {
    const Distribution& distribution = *prior.call.given.distribution;
    const auto* scalar = distribution.as<Scalar>();
    const Bounds bounds = scalar != nullptr ? scalar->bounds() : Bounds();
    const auto moves = [&](std::size_t operand) {
        return !reading.of(prior.call.operands[operand].node).empty();
    };
    const bool is_shifted = distribution.as<Prior>()->support().includes_density();
    if (is_shifted || std::ranges::any_of(bounds.lower_operands, moves) ||
        std::ranges::any_of(bounds.upper_operands, moves)) {
        throw InputError(prior.call.given.position,
                         fmt::format("the {} of '{}' can't depend on a discrete parameter",
                                     is_shifted ? "coordinates" : "bounds", prior.subject.name),
                         "give it a prior that does not, and shift or scale it under `let`");
    }
}

class Eliminator {
public:
    Eliminator(WrittenModel& model, Reading& reading)
        : model_(model), reading_(reading), sizes_(mapped(reading.variables(), &Summation::Element::states)),
          states_(sizes_.size()) {}

    /// Fills in `variable_of_row` for its terms.
    Sum plan(std::span<const std::size_t> terms, bool rewrites, Sums& sums) {
        std::deque<EquationRows> equations;
        std::set<std::vector<std::size_t>> groups;
        double count = 0;
        std::vector<std::size_t> tabled;
        const auto add_term = [&](std::size_t term) {
            tabled.push_back(term);
            EquationRows& equation = equations.emplace_back(model_, reading_, term);
            require_within_limit(count += equation.count_settings());
            std::vector<std::size_t>& read = sums.variable_of_row[term];
            read.assign(model_.equations[term].rows, Summation::no_unit);
            for (const EquationRows::Row& row : equation.rows) {
                const std::span<const Read> reads = reading_.reads(row.reads);
                if (!reads.empty()) {
                    std::fill_n(&read[row.number], equation.is_whole ? read.size() : 1, reads[0].variable);
                }
                if (!reads.empty() && reads.front().variable != reads.back().variable) {
                    groups.insert(
                        distinct(mapped(reads, [](const Read& one) -> std::size_t { return one.variable; })));
                }
            }
        };
        std::map<std::size_t, HiddenChain> chains;
        for (const std::size_t term : terms) {
            if (std::optional<HiddenChain> chain = hidden_chain_of(model_, reading_, term)) {
                chains.emplace(term, std::move(*chain));
            } else {
                add_term(term);
            }
        }
        Sum sum;
        std::vector<bool> chained(sizes_.size());
        for (auto& [term, chain] : chains) {
            const auto is_its = [&, &own = chain](std::size_t variable) {
                return variable - own.first_variable < own.order.size();
            };
            if (std::ranges::any_of(groups,
                                    [&](const auto& group) { return std::ranges::any_of(group, is_its); })) {
                add_term(term);
                continue;
            }
            std::fill_n(chained.begin() + static_cast<std::ptrdiff_t>(chain.first_variable),
                        chain.order.size(), true);
            sum.chains.push_back(std::move(chain));
        }
        Elimination order = eliminate(sizes_, {groups.begin(), groups.end()}, {});
        std::erase_if(order.cliques,
                      [&](const std::vector<std::size_t>& clique) -> bool { return chained[clique[0]]; });
        require_within_limit(order.cells);

        Cell next = 1;
        TableBuilder tables(reading_);
        for (std::size_t place = 0; place < tabled.size(); ++place) {
            EquationRows& equation = equations[place];
            placing(model_.equations[tabled[place]].call.given.position,
                    [&] { equation.slice(sum.slices, next, rewrites); });
            for (const EquationRows::Row& row : equation.rows) {
                tables.add(row.reads, std::span(equation.cells).subspan(row.first, row.settings));
            }
        }
        CircuitBuilder builder(next - 1);
        std::vector<StateTable> all = std::move(tables).finish(builder);
        take_emissions(all, chained, builder, sum);
        take_turns(order, std::move(all), builder, sum);
        sum.units = sum.unit_cells.size();
        for (HiddenChain& chain : sum.chains) {
            std::ranges::transform(chain.cells, chain.cells.begin(),
                                   [&](Cell cell) { return builder.place_of(cell); });
            chain.first_unit = sum.units;
            for (std::size_t place = 0; place < chain.order.size(); ++place) {
                sum.units += place == chain.bounds[sum.units - chain.first_unit] ? 1 : 0;
                sum.unit_of[chain.first_variable + chain.order[place]] = sum.units - 1;
            }
        }
        return sum;
    }

private:
    void require_within_limit(double count) const {
        if (count <= limit::summed_terms) {
            return;
        }
        std::set<std::string> names;
        Position position;
        for (const Equation& prior : std::span(model_.equations).first(model_.parameter_count)) {
            if (discrete_prior_of(model_.graph[prior.subject.node]) != nullptr) {
                position = names.empty() ? prior.subject.position : position;
                names.insert(prior.subject.name);
            }
        }
        throw sum_too_large(std::log10(count), names, position);
    }

    /// Moves the tables of the chains' variables into the chains.
    static void take_emissions(std::vector<StateTable>& tables, const std::vector<bool>& chained,
                               CircuitBuilder& builder, Sum& sum) {
        const auto is_chained = [&](const StateTable& table) {
            return !table.variables.empty() && chained[table.variables[0]];
        };
        std::vector<const StateTable*> by_variable(chained.size());
        for (const StateTable& table : tables) {
            if (is_chained(table)) {
                by_variable[table.variables[0]] = &table;
            }
        }
        for (HiddenChain& chain : sum.chains) {
            for (const std::uint32_t row : chain.order) {
                const StateTable* table = by_variable[chain.first_variable + row];
                for (std::size_t state = 0; state < chain.states; ++state) {
                    chain.cells.push_back(table != nullptr ? builder.sum(table->cells[state]) : 0);
                }
            }
        }
        std::erase_if(tables, is_chained);
    }

    /// Moves `states_` on to the next setting of these variables. False after the last, which leads to the
    /// first.
    bool advance(std::span<const std::size_t> variables) {
        for (auto variable = variables.rbegin(); variable != variables.rend(); ++variable) {
            if (++states_[*variable] < sizes_[*variable]) {
                return true;
            }
            states_[*variable] = 0;
        }
        return false;
    }

    /// Sums a turn's variable out of the tables that hold it.
    StateTable sum_out(const Sum::Turn& turn, std::span<const StateTable> tables, CircuitBuilder& builder) {
        StateTable result{turn.neighbours};
        do {
            std::vector<CellList> terms;
            do {
                CellList& term = terms.emplace_back();
                for (const StateTable& table : tables) {
                    std::size_t place = 0;
                    for (const std::size_t variable : table.variables) {
                        place = place * sizes_[variable] + states_[variable];
                    }
                    term.insert(term.end(), table.cells[place].begin(), table.cells[place].end());
                }
            } while (advance({&turn.variable, 1}));
            result.cells.push_back({builder.log_sum(std::move(terms))});
        } while (advance(turn.neighbours));
        return result;
    }

    void take_turns(const Elimination& order, std::vector<StateTable> tables, CircuitBuilder& builder,
                    Sum& sum) {
        std::vector<std::size_t> turn_of(sizes_.size());
        for (const std::vector<std::size_t>& clique : order.cliques) {
            turn_of[clique[0]] = sum.turns.size();
            sum.turns.push_back({clique[0], {clique.begin() + 1, clique.end()}});
        }
        CellList total;
        std::vector<std::vector<StateTable>> waiting(sum.turns.size());
        for (StateTable& table : tables) {
            if (table.variables.empty()) {
                total = table.cells[0];
            } else {
                waiting[std::ranges::min(items_of(turn_of, table.variables))].push_back(std::move(table));
            }
        }
        std::vector<CellList> results;
        for (std::size_t place = 0; place < sum.turns.size(); ++place) {
            const Sum::Turn& turn = sum.turns[place];
            StateTable result = sum_out(turn, std::exchange(waiting[place], {}), builder);
            results.push_back(mapped(result.cells, [](const CellList& cells) { return cells[0]; }));
            if (!turn.neighbours.empty()) {
                sum.turns[turn_of[turn.neighbours[0]]].children.push_back(place);
                waiting[turn_of[turn.neighbours[0]]].push_back(std::move(result));
            }
        }
        sum.circuit = builder.build();
        sum.unit_of.resize(sizes_.size());
        std::map<Cell, double> counts;
        for (const Cell cell : total) {
            ++counts[cell];
        }
        for (std::size_t place = sum.turns.size(); place-- > 0;) {
            Sum::Turn& turn = sum.turns[place];
            turn.shares = mapped(results[place], [&](Cell cell) { return builder.shares_of(cell); });
            sum.unit_of[turn.variable] =
                turn.neighbours.empty() ? sum.unit_cells.size() : sum.unit_of[turn.neighbours[0]];
            if (turn.neighbours.empty()) {
                ++counts[sum.unit_cells.emplace_back(builder.place_of(results[place][0]))];
            }
        }
        for (const auto& [cell, count] : counts) {
            if (sum.total.empty() || sum.total.back().count != count ||
                sum.total.back().first + sum.total.back().length != cell) {
                sum.total.push_back({cell, 0, count});
            }
            ++sum.total.back().length;
        }
    }

    static std::vector<std::size_t> items_of(const std::vector<std::size_t>& items,
                                             std::span<const std::size_t> places) {
        return mapped(places, [&](std::size_t place) { return items[place]; });
    }

    WrittenModel& model_;
    Reading& reading_;
    std::vector<std::size_t> sizes_;
    std::vector<std::size_t> states_;
};

} // namespace

std::vector<NodeId> Sum::roots() const {
    std::vector<NodeId> nodes;
    for (const RowSlice& slice : slices) {
        std::ranges::copy(roots_of(slice.factor), std::back_inserter(nodes));
    }
    for (const HiddenChain& chain : chains) {
        std::ranges::copy(chain.operands, std::back_inserter(nodes));
    }
    return nodes;
}

std::shared_ptr<const Sums> plan_sums(WrittenModel& model, bool rewrites) {
    Reading reading(model);
    if (reading.variables().empty()) {
        return nullptr;
    }
    const auto sums = std::make_shared<Sums>();
    sums->variables = reading.variables();
    sums->variable_of_row.resize(model.equations.size());
    std::vector<std::size_t> all;
    std::vector<std::size_t> priors;
    bool sum_to_one = true;
    for (const Equation& equation : model.equations) {
        const std::size_t term = sums->summed.size();
        sums->summed.push_back(reads_discrete(equation, reading));
        if (!sums->summed.back()) {
            continue;
        }
        all.push_back(term);
        if (equation.role == Term::Role::likelihood) {
            continue;
        }
        priors.push_back(term);
        const bool is_prior = equation.role == Term::Role::prior;
        if (!is_prior || discrete_prior_of(model.graph[equation.subject.node]) == nullptr) {
            sum_to_one = false;
            if (is_prior) {
                require_plain_support(equation, reading);
            }
        }
    }
    Eliminator eliminator(model, reading);
    sums->all = eliminator.plan(all, rewrites, *sums);
    if (!sum_to_one) {
        sums->priors = eliminator.plan(priors, rewrites, *sums);
    }
    return sums;
}

} // namespace credence
