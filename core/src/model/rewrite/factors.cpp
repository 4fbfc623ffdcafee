#include "model/rewrite/factors.hpp"

#include "model/discrete/sums.hpp"
#include "model/rewrite/affine_form.hpp"
#include "model/rewrite/rows.hpp"

#include <algorithm>

namespace credence {
namespace {

/// A block's buffers and data fit in the cache, and its fixed costs are small beside its rows'.
constexpr std::size_t block_length = 2048;
constexpr std::size_t fewest_blocks = 4;
/// Merging rows or cells costs weights in each, and a copy of their data.
constexpr double worthwhile_share = 0.9;
/// Beyond this, the table that groups the rows leaves the cache.
constexpr std::size_t many_rows = 200'000;

bool much_fewer(std::size_t groups, std::size_t rows) {
    return static_cast<double>(groups) <= worthwhile_share * static_cast<double>(rows);
}

Grouping ungrouped(std::size_t rows) {
    return {all_indices(rows), all_indices(rows)};
}

/// The passes over one likelihood whose rows are independent.
class LikelihoodPlanner {
public:
    LikelihoodPlanner(Graph& graph, const Equation& equation, Factor& factor)
        : graph_(graph), equation_(equation), factor_(factor),
          outcome_width_(equation.subject.shape.size() / equation.rows),
          widths_(equation.call.row_widths(equation.rows)), movable_(equation.call.knows_its_rows()) {}

    void drop_missing_rows() {
        std::vector<double> weights = observed_weights(graph_[*factor_.value].numbers(), factor_.rows);
        Indices observed = all_indices(factor_.rows);
        std::erase_if(observed, [&](std::uint32_t row) { return weights[row] == 0; });
        if (observed.empty()) {
            factor_ = {.rows = 0};
        } else if (movable_) {
            keep(std::move(observed));
        } else if (observed.size() < factor_.rows) {
            factor_.weights = std::move(weights);
        }
    }

    [[nodiscard]] bool can_rewrite() const { return movable_ && factor_.rows > 0; }

    void merge_identical_rows() {
        std::vector<RowSource> sources = by_row();
        sources.push_back({*factor_.value, outcome_width_});
        has_distinct_cells_ = are_many_and_distinct(by_row());
        if (has_distinct_cells_ || are_many_and_distinct(sources)) {
            return;
        }
        Grouping grouping = group_rows(graph_, sources, factor_.rows);
        if (much_fewer(grouping.first_rows.size(), factor_.rows)) {
            factor_.weights.assign(grouping.first_rows.size(), 0);
            for (const std::uint32_t group : grouping.group_of_row) {
                ++factor_.weights[group];
            }
            keep(std::move(grouping.first_rows));
        }
    }

    /// Takes the family's shortcut, if it has one. With `may_split`, work that is still long goes into
    /// blocks, each of which is offered a shortcut of its own.
    void shorten(const Likelihood* likelihood, bool may_split) {
        const Grouping cells = likelihood != nullptr ? find_cells() : Grouping();
        const Coefficients coefficients =
            likelihood != nullptr ? offer_shortcut(*likelihood, cells) : Coefficients();
        if (const std::size_t length = length_of_work(cells);
            may_split && length >= fewest_blocks * block_length) {
            split(length < factor_.rows ? cells : ungrouped(factor_.rows), likelihood);
        } else if (factor_.shortcut) {
            take_forms(cells, coefficients);
        }
    }

private:
    /// The node of each operand's coefficients.
    using Coefficients = std::map<std::size_t, NodeId>;

    [[nodiscard]] bool are_many_and_distinct(std::span<const RowSource> sources) const {
        return factor_.rows > many_rows &&
               !much_fewer(estimate_groups(graph_, sources, factor_.rows), factor_.rows);
    }

    [[nodiscard]] Grouping find_cells() const {
        if (has_distinct_cells_) {
            return ungrouped(factor_.rows);
        }
        Grouping cells = group_rows(graph_, by_row(), factor_.rows);
        if (2 * factor_.rows > block_length && !much_fewer(cells.first_rows.size(), factor_.rows)) {
            return ungrouped(factor_.rows);
        }
        return cells;
    }

    Coefficients offer_shortcut(const Likelihood& likelihood, const Grouping& cells) {
        std::vector<Operand> operands;
        std::vector<std::size_t> sizes;
        for (const NodeId id : factor_.operands) {
            operands.push_back(graph_[id].fixed() ? Operand{graph_[id].numbers()} : Operand{});
            sizes.push_back(graph_[id].size);
        }
        Coefficients coefficients;
        const auto affine = [&](std::size_t operand) {
            AffineForm form = affine_form(graph_, factor_.operands.at(operand), Expansion::for_speed);
            if (form.terms.empty()) {
                return Affine{0, form.offsets.copy(), {}};
            }
            auto offer = over_coefficients(graph_, std::move(form));
            coefficients[operand] = offer.second;
            return std::move(offer.first);
        };
        const Rows rows{factor_.rows, {graph_[*factor_.value].numbers()}, operands, factor_.weights};
        factor_.shortcut = in_plugin(equation_.call.given.callee, equation_.call.given.position, [&] {
            return likelihood.bind({rows, sizes, cells.group_of_row, cells.first_rows.size(), affine});
        });
        return coefficients;
    }

    void take_forms(const Grouping& cells, const Coefficients& coefficients) {
        RowSelector by_cell(graph_, cells.first_rows);
        for (std::size_t operand = 0; operand < factor_.operands.size(); ++operand) {
            NodeId& node = factor_.operands[operand];
            const Shortcut::Form form = factor_.shortcut->form(operand);
            if (form == Shortcut::Form::coefficients) {
                node = coefficients.at(operand);
            } else if (form == Shortcut::Form::by_cell && widths_[operand] > 0) {
                node = by_cell.select({node, widths_[operand]});
            }
        }
    }

    /// How many rows or cells an evaluation passes over.
    [[nodiscard]] std::size_t length_of_work(const Grouping& cells) const {
        std::size_t length = factor_.shortcut ? 0 : factor_.rows;
        for (std::size_t operand = 0; factor_.shortcut && operand < widths_.size(); ++operand) {
            const Shortcut::Form form = factor_.shortcut->form(operand);
            if (widths_[operand] > 0 && !graph_[factor_.operands[operand]].fixed() &&
                form != Shortcut::Form::coefficients) {
                length =
                    std::max(length, form == Shortcut::Form::by_row ? factor_.rows : cells.first_rows.size());
            }
        }
        return length;
    }

    /// Into blocks of equally many groups.
    void split(const Grouping& grouping, const Likelihood* likelihood) {
        const std::size_t groups = grouping.first_rows.size();
        const std::size_t count = (groups + block_length - 1) / block_length;
        std::vector<Indices> rows_of_block(count);
        for (std::uint32_t row = 0; row < factor_.rows; ++row) {
            rows_of_block[grouping.group_of_row[row] * count / groups].push_back(row);
        }
        factor_.shortcut = nullptr;
        for (Indices& rows : rows_of_block) {
            Factor block{.operands = factor_.operands, .value = factor_.value};
            if (!factor_.weights.empty()) {
                block.weights = items_at(factor_.weights, rows);
            }
            LikelihoodPlanner planner(graph_, equation_, block);
            planner.keep(std::move(rows));
            planner.shorten(likelihood, false);
            factor_.blocks.push_back(std::move(block));
        }
        factor_ = {.rows = factor_.rows, .blocks = std::move(factor_.blocks)};
    }

    [[nodiscard]] std::vector<RowSource> by_row() const {
        std::vector<RowSource> sources;
        for (std::size_t operand = 0; operand < widths_.size(); ++operand) {
            if (widths_[operand] > 0) {
                sources.push_back({factor_.operands[operand], widths_[operand]});
            }
        }
        return sources;
    }

    void keep(Indices rows) {
        factor_.rows = rows.size();
        RowSelector selector(graph_, std::move(rows));
        factor_.value = selector.select({*factor_.value, outcome_width_});
        for (std::size_t operand = 0; operand < widths_.size(); ++operand) {
            if (widths_[operand] > 0) {
                factor_.operands[operand] = selector.select({factor_.operands[operand], widths_[operand]});
            }
        }
    }

    Graph& graph_;
    const Equation& equation_;
    Factor& factor_;
    std::size_t outcome_width_;
    /// Elements per row, or 0 for an operand that all rows share.
    std::vector<std::size_t> widths_;
    bool movable_;
    bool has_distinct_cells_ = false;
};

void plan_likelihood(Graph& graph, const Equation& equation, Factor& factor, bool rewrites) {
    if (equation.call.ties_rows()) {
        return;
    }
    LikelihoodPlanner planner(graph, equation, factor);
    planner.drop_missing_rows();
    if (rewrites && planner.can_rewrite()) {
        planner.merge_identical_rows();
        if (!equation.call.recipe.one_per_chain()) {
            planner.shorten(equation.call.likelihood(), true);
        }
    }
}

/// The parameters that the blocks need, and the nodes that several of them do, as far as a block reads them
/// itself.
std::vector<NodeId> common_nodes(const Graph& graph, std::span<const Factor> blocks) {
    constexpr std::size_t several = SIZE_MAX;
    // Inputs come before their nodes, so in falling order each node's users are all known.
    std::map<NodeId, std::size_t, std::greater<>> user;
    std::set<NodeId> read_by_blocks;
    const auto use = [&](NodeId id, std::size_t block) {
        if (graph[id].fixed()) {
            return;
        }
        std::size_t& known = user.try_emplace(id, block).first->second;
        known = known != block || graph[id].operation == Operation::parameter ? several : block;
        if (block != several) {
            read_by_blocks.insert(id);
        }
    };
    for (std::size_t block = 0; block < blocks.size(); ++block) {
        for (const NodeId operand : blocks[block].operands) {
            use(operand, block);
        }
    }
    std::vector<NodeId> common;
    for (const auto& [id, block] : user) {
        for (const NodeId input : graph[id].inputs) {
            use(input, block);
        }
        if (block == several && read_by_blocks.contains(id)) {
            common.push_back(id);
        }
    }
    return common;
}

void fuse(Linearizer& linearizer, const Graph& graph, Factor& factor) {
    for (NodeId& operand : factor.operands) {
        operand = linearizer.rewrite(operand);
    }
    for (Factor& block : factor.blocks) {
        fuse(linearizer, graph, block);
    }
    if (!factor.blocks.empty()) {
        factor.operands = common_nodes(graph, factor.blocks);
    }
}

} // namespace

Factor factor_as_written(const Equation& equation) {
    return {.operands = nodes_of(equation.call.operands),
            .value = equation.has_node ? std::optional(equation.subject.node) : std::nullopt,
            .rows = equation.rows};
}

std::vector<double> observed_weights(std::span<const double> outcome, std::size_t rows) {
    const std::size_t width = outcome.size() / rows;
    std::vector<double> weights(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        const auto missing = [](double value) { return std::isnan(value); };
        weights[row] = std::ranges::all_of(outcome.subspan(row * width, width), missing) ? 0 : 1;
    }
    return weights;
}

std::vector<Factor> plan_factors(WrittenModel& model, bool rewrites) {
    std::vector<Factor> factors;
    Linearizer linearizer(model.graph);
    model.sums = plan_sums(model, rewrites);
    for (const Equation& equation : model.equations) {
        Factor factor = factor_as_written(equation);
        if (model.sums && model.sums->summed[factors.size()]) {
            factor.rows = 0;
        } else if (equation.role == Term::Role::likelihood && equation.has_node) {
            plan_likelihood(model.graph, equation, factor, rewrites);
        }
        if (rewrites) {
            fuse(linearizer, model.graph, factor);
        }
        for (const std::size_t operand : equation.cyclic_operands) {
            factor.support_operands = factor.support_operands.value_or(factor.operands);
            (*factor.support_operands)[operand] = model.graph.constant(not_a_number);
        }
        factors.push_back(std::move(factor));
    }
    return factors;
}

} // namespace credence
