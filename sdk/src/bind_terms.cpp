// Binds a family's terms to fixed observations. Each term is summed over as few groups of rows as it can
// tell apart: none if it reads only data, distinct data if its parameters are shared, and otherwise cells.

#include "scalar_density.hpp"

#include <algorithm>
#include <numeric>

namespace credence::detail {
namespace {

using Numbering = std::vector<std::uint32_t>;

/// Weighted rows of data. An input that depends on parameters has no values.
struct Table {
    std::size_t count = 0;
    std::array<std::vector<double>, most_inputs> values{};
    std::vector<double> weights{};

    [[nodiscard]] double at(std::size_t input, std::size_t row) const {
        return values[input][values[input].size() == 1 ? 0 : row];
    }
};

/// Gives the same number to rows that agree in all of `inputs`.
Numbering number_distinct(const Table& table, unsigned inputs) {
    const auto before = [&](std::size_t first, std::size_t second) {
        for (unsigned rest = inputs; rest != 0; rest &= rest - 1) {
            const int input = std::countr_zero(rest);
            if (table.at(input, first) != table.at(input, second)) {
                return table.at(input, first) < table.at(input, second);
            }
        }
        return false;
    };
    Numbering order(table.count);
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), before);
    Numbering numbers(table.count);
    for (std::size_t rank = 1; rank < table.count; ++rank) {
        numbers[order[rank]] = numbers[order[rank - 1]] + (before(order[rank - 1], order[rank]) ? 1 : 0);
    }
    return numbers;
}

/// One row per group, with its total weight and mean outcome.
Table pool(const Table& rows, const Numbering& groups, unsigned inputs) {
    Table pooled{*std::max_element(groups.begin(), groups.end()) + std::size_t{1}};
    pooled.weights.resize(pooled.count);
    Numbering heaviest(pooled.count, UINT32_MAX);
    for (std::uint32_t row = 0; row < rows.count; ++row) {
        pooled.weights[groups[row]] += rows.weights[row];
        std::uint32_t& chosen = heaviest[groups[row]];
        chosen = chosen == UINT32_MAX || rows.weights[row] > rows.weights[chosen] ? row : chosen;
    }
    for (unsigned rest = inputs; rest != 0; rest &= rest - 1) {
        const int input = std::countr_zero(rest);
        for (std::size_t group = 0; group < (rows.values[input].size() == 1 ? 1 : pooled.count); ++group) {
            pooled.values[input].push_back(rows.at(input, heaviest[group]));
        }
    }
    if ((inputs & 1U) != 0 && rows.values[0].size() > 1) {
        // Averaging the differences leaves equal outcomes exact.
        std::vector<double> excess(pooled.count);
        for (std::size_t row = 0; row < rows.count; ++row) {
            if (rows.weights[row] != 0) {
                excess[groups[row]] += rows.weights[row] * (rows.at(0, row) - pooled.at(0, groups[row]));
            }
        }
        for (std::size_t group = 0; group < pooled.count; ++group) {
            pooled.values[0][group] += excess[group] == 0 ? 0 : excess[group] / pooled.weights[group];
        }
    }
    if (std::all_of(pooled.weights.begin(), pooled.weights.end(),
                    [](double weight) { return weight == 1; })) {
        pooled.weights.clear();
    }
    return pooled;
}

class BoundTerms final : public Shortcut {
public:
    BoundTerms(const ScalarDensity& density, const Observations& observations) : density_(density) {
        const Rows& rows = observations.rows;
        const Inputs inputs = density.gather(rows.value, rows.operands);
        rows_.count = rows.count;
        unsigned by_row = 0;
        for (std::size_t input = 0; input < density.slots().size(); ++input) {
            rows_.values[input].assign(inputs[input].values.begin(), inputs[input].values.end());
            if (inputs[input].values.empty()) {
                parameters_ |= 1U << input;
                by_row |= static_cast<unsigned>(observations.sizes[density.slots()[input].operand] > 1)
                          << input;
            }
        }
        for (std::size_t row = 0; row < rows.count; ++row) {
            rows_.weights.push_back(rows.weight(row));
        }
        const auto& terms = density.code().terms;
        by_cell_ = std::all_of(terms.begin(), terms.end(), [&](const TermCode& term) {
            return (term.inputs & by_row) == 0 || (term.inputs & 1U) == 0 || term.linear;
        });
        by_cell_ = by_cell_ && observations.cell_count < rows.count;
        places_.assign(observations.cells.begin(), observations.cells.end());
        if (!by_cell_) {
            places_.resize(rows.count);
            std::iota(places_.begin(), places_.end(), 0);
        }
        const Table tame = set_aside_wild_rows(inputs);
        for (const TermCode& term : terms) {
            add_term(term, tame, (term.inputs & by_row) != 0);
        }
    }

    [[nodiscard]] Form form(std::size_t /*operand*/) const override {
        return by_cell_ ? Form::by_cell : Form::by_row;
    }

    double log_likelihood(Operands operands, bool with_gradient, Scratch& scratch) const override {
        Inputs inputs;
        bool tame = true;
        for (unsigned rest = parameters_; rest != 0; rest &= rest - 1) {
            const Slot& slot = density_.slots()[std::countr_zero(rest)];
            inputs[std::countr_zero(rest)] = operands[slot.operand];
            tame = tame && slot.all_tame(operands[slot.operand].values);
        }
        if (!tame) {
            return sum_by_row(inputs, with_gradient, scratch);
        }
        double total = 0;
        for (const std::size_t row : wild_rows_) {
            total += add_row(inputs, row, with_gradient);
        }
        for (const auto& [term, table] : groups_) {
            total += sum_table(*term, table, inputs, with_gradient);
        }
        return total + constant_;
    }

private:
    /// The rows, with weight 0 for those whose data the terms may not see.
    Table set_aside_wild_rows(const Inputs& inputs) {
        Table tame = rows_;
        for (std::size_t row = 0; row < rows_.count; ++row) {
            const Point point = density_.point(inputs, row);
            bool is_tame = density_.within_bounds(point);
            for (std::size_t input = 0; input < density_.slots().size(); ++input) {
                is_tame = is_tame &&
                          ((parameters_ >> input & 1U) != 0 || density_.slots()[input].tame(point[input]));
            }
            if (!is_tame) {
                wild_rows_.push_back(row);
                tame.weights[row] = 0;
            }
        }
        return tame;
    }

    void add_term(const TermCode& term, const Table& tame, bool has_parameters_by_row) {
        const unsigned data = term.inputs & ~parameters_;
        if (data == term.inputs) {
            Inputs inputs;
            constant_ += sum_table(term, tame, inputs, false);
        } else if (has_parameters_by_row) {
            groups_.emplace_back(&term, pool(tame, places_, data));
        } else {
            groups_.emplace_back(&term,
                                 pool(tame, number_distinct(tame, term.linear ? data & ~1U : data), data));
        }
    }

    double sum_table(const TermCode& term, const Table& table, Inputs& inputs, bool with_gradient) const {
        for (unsigned rest = term.inputs & ~parameters_; rest != 0; rest &= rest - 1) {
            inputs[std::countr_zero(rest)].values = table.values[std::countr_zero(rest)];
        }
        return density_.sum_term(term, {inputs.data(), table.count, table.weights, {}, with_gradient});
    }

    /// With nothing pooled, for when a parameter is wild in some rows.
    double sum_by_row(const Inputs& inputs, bool with_gradient, Scratch& scratch) const {
        Scratch::Frame frame(scratch);
        Inputs by_row = inputs;
        unsigned spread = 0;
        for (std::size_t input = 0; input < density_.slots().size(); ++input) {
            if ((parameters_ >> input & 1U) == 0) {
                by_row[input].values = rows_.values[input];
            } else if (by_cell_ && inputs[input].values.size() > 1) {
                const std::span<double> values = frame.take(rows_.count);
                std::ranges::transform(places_, values.begin(),
                                       [&](std::uint32_t place) { return inputs[input].values[place]; });
                by_row[input] = {values, frame.take(inputs[input].gradient.empty() ? 0 : rows_.count)};
                std::ranges::fill(by_row[input].gradient, 0);
                spread |= 1U << input;
            }
        }
        const double total =
            density_.any_rows({by_row.data(), rows_.count, rows_.weights, {}, with_gradient});
        for (unsigned rest = with_gradient ? spread : 0; rest != 0; rest &= rest - 1) {
            const int input = std::countr_zero(rest);
            for (std::size_t row = 0; row < by_row[input].gradient.size(); ++row) {
                inputs[input].gradient[places_[row]] += by_row[input].gradient[row];
            }
        }
        return total;
    }

    [[nodiscard]] double add_row(const Inputs& inputs, std::size_t row, bool with_gradient) const {
        const double weight = rows_.weights[row];
        if (weight == 0) {
            return 0;
        }
        Point point{};
        Point partials{};
        for (std::size_t input = 0; input < density_.slots().size(); ++input) {
            point[input] =
                (parameters_ >> input & 1U) != 0 ? inputs[input].at(places_[row]) : rows_.at(input, row);
        }
        const unsigned wanted = with_gradient ? parameters_ : 0;
        const double result = density_.log_density_at(point, wanted, partials);
        for (unsigned rest = std::isfinite(result) ? wanted : 0; rest != 0; rest &= rest - 1) {
            inputs[std::countr_zero(rest)].add_gradient(places_[row],
                                                        weight * partials[std::countr_zero(rest)]);
        }
        return weight * result;
    }

    const ScalarDensity& density_;
    /// The bit set of the inputs that depend on parameters.
    unsigned parameters_ = 0;
    bool by_cell_ = false;
    Table rows_;
    /// Each row's element in the operands.
    Numbering places_;
    std::vector<std::size_t> wild_rows_;
    std::vector<std::pair<const TermCode*, Table>> groups_;
    double constant_ = 0;
};

} // namespace

std::unique_ptr<Shortcut> bind_terms(const ScalarDensity& density, const Observations& observations) {
    const Rows& rows = observations.rows;
    const Inputs inputs = density.gather(rows.value, rows.operands);
    const bool fixed_bounds =
        !inputs[density.lower()].values.empty() && !inputs[density.upper()].values.empty();
    // Weights of both signs may cancel within a group, which then has no mean.
    const bool signed_weights =
        std::any_of(rows.weights.begin(), rows.weights.end(), [](double weight) { return weight < 0; });
    if (!density.uses_terms() || rows.count < 2 || !fixed_bounds || signed_weights) {
        return nullptr;
    }
    return std::make_unique<BoundTerms>(density, observations);
}

} // namespace credence::detail
