#include "structure/selection.hpp"

#include <credence/discrete.hpp>
#include <credence/likelihood.hpp>

#include <algorithm>

namespace credence::blocks {

bool is_linear_call(const Structure& structure, const Node& node) {
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
        if (!structure.node(node.inputs[input]).fixed() &&
            node.function->dependence(input) != Function::Dependence::linear) {
            return false;
        }
    }
    return true;
}

bool reads_summed(const Structure& structure, std::vector<NodeId> pending) {
    for (std::set<NodeId> seen; !pending.empty();) {
        const NodeId id = pending.back();
        const Node& node = structure.node(id);
        pending.pop_back();
        if (node.operation == Operation::parameter && is_summed(structure.model().terms()[node.parameter])) {
            return true;
        }
        if (!node.fixed() && seen.insert(id).second) {
            pending.insert(pending.end(), node.inputs.begin(), node.inputs.end());
        }
    }
    return false;
}

Selection::Selection(const Structure& structure, std::vector<Block> candidates)
    : structure_(structure), blocks_(std::move(candidates)) {
    while (drop_one()) {
    }
    std::set<std::size_t> scaled;
    for (const NodeId node : scaled_) {
        scaled.merge(terms_under(node));
    }
    for (Block& block : blocks_) {
        block.grouped = block.grouped || (scaled.contains(block.term) && block.columns > 2);
        block.first_column = columns_;
        columns_ += block.columns;
    }
}

const Block* Selection::block_of(std::size_t term) const {
    const auto found = std::ranges::lower_bound(blocks_, term, {}, &Block::term);
    return found != blocks_.end() && found->term == term ? &*found : nullptr;
}

const Block& Selection::owner_of(std::uint32_t column) const {
    return *std::prev(std::ranges::upper_bound(blocks_, column, {}, &Block::first_column));
}

std::size_t Selection::extent() const {
    std::size_t total = 0;
    for (const auto& entry : roles_) {
        total += structure_.node(entry.first).size;
    }
    for (const Block& block : blocks_) {
        total += block.form ? block.elements * block.form->size : 0;
    }
    return total;
}

std::vector<NodeId> Selection::linear_calls() const {
    std::vector<NodeId> calls;
    for (const auto& [id, role] : roles_) {
        if (role.varies && role.linear && structure_.node(id).operation == Operation::call) {
            calls.push_back(id);
        }
    }
    std::ranges::sort(calls);
    return calls;
}

const Selection::Role& Selection::role_of(NodeId id) const {
    const auto known = roles_.find(id);
    return known != roles_.end() ? known->second : roles_[id] = work_out(structure_.node(id));
}

Selection::Role Selection::work_out(const Node& node) const {
    if (node.fixed()) {
        return {.is_scale = node.size == 1, .by_data = node.size > 1};
    }
    if (node.operation == Operation::parameter) {
        const Block* block = block_of(node.parameter);
        if (block == nullptr) {
            return {.summed = is_summed(structure_.model().terms()[node.parameter])};
        }
        return {.varies = true,
                .linear = !block->of_log,
                .grouped = block->grouped || (block->mean_operand && role_of(block->mean).grouped)};
    }
    const bool multiplies = node.operation == Operation::multiply || node.operation == Operation::product;
    const bool adds = node.operation == Operation::add || node.operation == Operation::subtract;
    Role role{.by_label = node.operation == Operation::gather && node.size > 1};
    std::vector<NodeId> varying;
    for (const NodeId id : node.inputs) {
        const Role& input = role_of(id);
        if (input.varies) {
            varying.push_back(id);
        }
        role.linear = role.linear && input.linear;
        role.grouped = role.grouped || input.grouped;
        role.by_label = role.by_label || input.by_label || (adds && input.by_data);
        role.by_data = role.by_data || input.by_data;
        role.summed = role.summed || input.summed;
        role.is_scale = role.is_scale && (input.is_scale || (multiplies && structure_.node(id).fixed()));
    }
    role.varies = !varying.empty();
    if (!role.varies) {
        return role;
    }
    if (role.summed) {
        role.linear = false;
    } else if (multiplies || node.operation == Operation::divide) {
        role.linear = role.linear && varying.size() == 1 && (multiplies || varying[0] == node.inputs[0]);
        const NodeId other = node.inputs[varying[0] == node.inputs[0] ? 1 : 0];
        // A few coefficients with a factor are those of a curve, and no sample from a population. Nor is a
        // factor their spread if it changes among the rows of one of them, as an item's slope does.
        const auto is_many = [&](std::size_t term) {
            return block_of(term)->columns > 2 &&
                   (!role_of(other).by_label || node.size <= block_of(term)->elements);
        };
        if (role.linear && !structure_.node(other).fixed() && role_of(other).is_scale &&
            std::ranges::any_of(terms_under(varying[0]), is_many)) {
            role.grouped = true;
            scaled_.push_back(varying[0]);
        }
    } else if (node.operation == Operation::call || node.operation == Operation::other) {
        role.linear = role.linear && is_linear_call(structure_, node);
    }
    return role;
}

bool Selection::find_cuts(NodeId id, std::set<NodeId>& seen, Use& use, bool along_series) const {
    const Role& role = role_of(id);
    if (!role.varies || !seen.insert(id).second) {
        return true;
    }
    const Node& node = structure_.node(id);
    // Along series, the rows that one number is spread over all act together.
    const bool spreads = along_series && node.operation == Operation::gather &&
                         structure_.node(node.inputs[0]).size < node.size;
    if ((role.linear && !spreads) || node.operation == Operation::parameter) {
        use.cuts.push_back(id);
        return true;
    }
    const std::size_t series = node.function->series_count();
    use.series = std::max(use.series, series);
    along_series = along_series || series > 0;
    bool by_row = along_series || node.elementwise || node.operation == Operation::gather ||
                  (node.operation == Operation::collect && node.inputs.size() == 2 &&
                   structure_.node(node.inputs[1]).size == 1);
    for (const NodeId input : node.inputs) {
        by_row = find_cuts(input, seen, use, along_series) && by_row;
    }
    return by_row;
}

std::set<std::size_t> Selection::terms_under(NodeId id) const {
    std::set<std::size_t> terms;
    std::set<NodeId> seen;
    for (std::vector pending{id}; !pending.empty();) {
        const NodeId next = pending.back();
        pending.pop_back();
        if (!varies(next) || !seen.insert(next).second) {
            continue;
        }
        const Node& node = structure_.node(next);
        if (node.operation == Operation::parameter) {
            terms.insert(node.parameter);
        }
        pending.insert(pending.end(), node.inputs.begin(), node.inputs.end());
    }
    return terms;
}

// Such factors can trade their scales, so a curvature that is frozen for one is far off for the other.
std::optional<NodeId> Selection::crossed_factor(const std::set<NodeId>& nodes) const {
    const auto most_groups = [&](NodeId side) {
        std::size_t most = 0;
        for (const std::size_t term : terms_under(side)) {
            most = std::max<std::size_t>(most, block_of(term)->rows);
        }
        return most;
    };
    for (const NodeId id : nodes) {
        if (const Node& node = structure_.node(id); node.operation == Operation::multiply) {
            const std::size_t left = most_groups(node.inputs[0]);
            const std::size_t right = most_groups(node.inputs[1]);
            if (left > 0 && right > 0 && left != right) {
                return node.inputs[left < right ? 0 : 1];
            }
        }
    }
    return std::nullopt;
}

std::vector<NodeId> Selection::faults_of(std::size_t term) {
    const Term& written = structure_.model().terms()[term];
    const Distribution* distribution = written.call.distribution.get();
    const std::vector<NodeId> operands = structure_.operands(term);
    Use use{term};
    std::optional<std::size_t> mean;
    const Block* block = block_of(term);
    const bool in_turn = block != nullptr && block->in_turn;
    const bool is_prior = written.role == Term::Role::prior && !in_turn;
    if (block != nullptr && !in_turn) {
        mean = block->mean_operand;
    } else if (const auto* scalar = distribution != nullptr ? distribution->as<LocationScale>() : nullptr;
               scalar != nullptr && (in_turn || !written.outcome.empty()) &&
               scalar->location_and_scale().normal) {
        use.normal = scalar->location_and_scale();
        mean = use.normal->location;
    }
    bool by_row = true;
    bool in_mean_alone = true;
    std::set<NodeId> seen;
    for (std::size_t operand = 0; operand < operands.size(); ++operand) {
        const Role& role = role_of(operands[operand]);
        const bool is_linear_mean = operand == mean && role.linear;
        in_mean_alone = in_mean_alone && (is_linear_mean || !role.varies) && !role.summed;
        if (!is_linear_mean || !is_prior) {
            by_row = find_cuts(operands[operand], seen, use) && by_row;
        }
    }
    if (in_turn) {
        find_cuts(structure_.parameter(term), seen, use);
        in_mean_alone = in_mean_alone && use.normal;
    }
    // A discrete parameter's prior shapes the blocks as a likelihood does.
    if ((is_prior && !is_summed(written)) || use.cuts.empty()) {
        return use.cuts;
    }
    if (!in_mean_alone) {
        use.normal.reset();
        std::vector<NodeId> faults = use.cuts;
        const auto* likelihood = distribution != nullptr ? distribution->as<Likelihood>() : nullptr;
        // The curvature among all the elements of one series is a dense matrix.
        constexpr std::size_t most_together = 200;
        std::size_t together = 0;
        for (const NodeId cut : use.cuts) {
            together += use.series == 1 ? structure_.node(cut).size : 0;
        }
        if (by_row && together <= most_together &&
            (likelihood == nullptr || likelihood->independent_rows())) {
            std::erase_if(faults, [&](NodeId cut) { return role_of(cut).grouped; });
        }
        if (!faults.empty()) {
            return faults;
        }
        if (const std::optional<NodeId> factor = crossed_factor(seen)) {
            return {*factor};
        }
    }
    uses_.push_back(std::move(use));
    return {};
}

// One at a time, the least first: without the `a` of `exp(a) * z`, what is left is linear.
bool Selection::drop_one() {
    roles_.clear();
    scaled_.clear();
    uses_.clear();
    std::optional<std::pair<bool, std::size_t>> least;
    std::set<std::size_t> dropped;
    for (std::size_t term = 0; term < structure_.model().terms().size(); ++term) {
        for (const NodeId fault : faults_of(term)) {
            std::set<std::size_t> terms = terms_under(fault);
            std::pair worth{role_of(fault).grouped, std::size_t{0}};
            for (const std::size_t one : terms) {
                worth.second += block_of(one)->columns;
            }
            if (!least || worth < *least) {
                least = worth;
                dropped = std::move(terms);
            }
        }
    }
    return std::erase_if(blocks_, [&](const Block& block) { return dropped.contains(block.term); }) > 0;
}

} // namespace credence::blocks
