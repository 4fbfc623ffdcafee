#include "model/derive/group_effects.hpp"

#include "model/derive/drawn.hpp"
#include "model/derive/extension.hpp"

#include <credence/abilities.hpp>
#include <credence/prior.hpp>

namespace credence {

namespace {

using Visit = std::function<bool(const Syntax&)>;

/// As Definitions::walk, but also through the lines of the outcomes and the parameters that it meets.
void walk_causes(const Definitions& fitted, std::span<const std::string> names, const Visit& visit) {
    std::set<std::string> opened(names.begin(), names.end());
    for (std::vector pending(names.begin(), names.end()); !pending.empty();) {
        const std::string name = pending.back();
        pending.pop_back();
        const Definition* line = fitted.outcome(name) != nullptr ? fitted.outcome(name) : fitted.find(name);
        fitted.walk(line->body, [&](const Syntax& part) {
            if (part.kind == Syntax::Kind::name &&
                (fitted.is_parameter(part.text) || fitted.outcome(part.text) != nullptr) &&
                opened.insert(part.text).second) {
                pending.push_back(part.text);
            }
            return visit(part);
        });
    }
}

void add_columns(const Definitions& fitted, const Syntax& syntax, std::set<std::string>& columns) {
    for (const std::string& name : fitted.names_used(syntax)) {
        if (const Column* column = fitted.is_data(name) ? fitted.columns()->found(name) : nullptr;
            column != nullptr && column->shape.rank() == 1) {
            columns.insert(name);
        }
    }
}

struct Uses {
    /// A parameter multiplies it, as in tau * z.
    bool scaled = false;
    /// Its elements are tied to each other, as by cumsum.
    bool tied = false;
};

Uses uses_of(const Graph& graph, NodeId parameter) {
    Uses uses;
    std::set<NodeId> whole{parameter};
    std::set<NodeId> picked{parameter};
    for (NodeId id = parameter + 1; id < graph.size(); ++id) {
        const Node& node = graph[id];
        const auto reads = [&](const std::set<NodeId>& some) {
            return std::ranges::any_of(node.inputs, [&](NodeId input) { return some.contains(input); });
        };
        if (!reads(picked)) {
            continue;
        }
        const auto is_scale = [&](NodeId input) {
            return !picked.contains(input) && !graph[input].fixed() &&
                   (node.operation == Operation::product || graph[input].size == 1);
        };
        const bool multiplies = node.operation == Operation::multiply ||
                                node.operation == Operation::divide || node.operation == Operation::product;
        uses.scaled = uses.scaled || (multiplies && std::ranges::any_of(node.inputs, is_scale));
        uses.tied = uses.tied || (reads(whole) && node.operation == Operation::call && !node.elementwise &&
                                  node.size >= graph[parameter].size);
        if (node.elementwise && reads(whole)) {
            whole.insert(id);
        }
        const bool is_sum = node.operation == Operation::add || node.operation == Operation::subtract;
        if (node.operation == Operation::gather || (whole.contains(id) && !is_sum) ||
            (multiplies && std::ranges::all_of(node.inputs, [&](NodeId input) {
                 return picked.contains(input) || graph[input].fixed();
             }))) {
            picked.insert(id);
        }
    }
    return uses;
}

std::optional<GroupEffect> effect_of(const Definitions& fitted, const Definition& definition,
                                     std::set<std::string> pickers) {
    const Equation& prior = definition.equation;
    const Distribution& distribution = *prior.call.given.distribution;
    const Shape& shape = prior.subject.shape;
    const std::size_t row_rank = shape.rank() - std::min(shape.rank(), distribution.event().rank());
    if (row_rank == 0 || !prior.cycle.empty() || is_extensible(prior) || distribution.as<Draw>() == nullptr ||
        distribution.as<Prior>() == nullptr) {
        return std::nullopt;
    }
    GroupEffect effect{.name = definition.name,
                       .pickers = std::move(pickers),
                       .exchangeable = true,
                       .normal = is_normal(*unwrapped(prior.call))};
    for (std::size_t axis = 0; axis < row_rank; ++axis) {
        if (shape.axes[axis].levels && axis < definition.dimensions.size()) {
            add_columns(fitted, definition.dimensions[axis], effect.labels);
        } else if (shape.axes[axis].levels && fitted.is_data(shape.axes[axis].levels->column)) {
            effect.labels.insert(shape.axes[axis].levels->column);
        }
    }
    bool learns = false;
    for (std::size_t operand = 0; operand < prior.call.operands.size(); ++operand) {
        learns = learns || !fitted.graph()[prior.call.operands[operand].node].fixed();
        effect.exchangeable = effect.exchangeable && prior.call.rows_of(operand).rank() == 0;
    }
    if (effect.columns().empty()) {
        return std::nullopt;
    }
    const Uses uses = uses_of(fitted.graph(), prior.subject.node);
    return !uses.tied && (learns || uses.scaled) ? std::optional(std::move(effect)) : std::nullopt;
}

} // namespace

bool GroupEffect::is_told_by(const std::set<std::string>& columns) const {
    return (!labels.empty() && std::ranges::includes(columns, labels)) ||
           (!pickers.empty() && std::ranges::includes(columns, pickers));
}

std::vector<GroupEffect> group_effects(Definitions& fitted, std::span<const std::string> names) {
    std::map<std::string, std::set<std::string>> pickers;
    walk_causes(fitted, names, [&](const Syntax& part) {
        if (part.kind == Syntax::Kind::name && fitted.is_parameter(part.text)) {
            pickers[part.text];
        }
        for (const std::string& target : part.kind == Syntax::Kind::index
                                             ? fitted.names_used(part.children[0])
                                             : std::set<std::string>()) {
            for (std::size_t child = 1; fitted.is_parameter(target) && child < part.children.size();
                 ++child) {
                add_columns(fitted, part.children[child], pickers[target]);
            }
        }
        return true;
    });
    std::vector<GroupEffect> effects;
    for (auto& [name, columns] : pickers) {
        if (auto effect = effect_of(fitted, *fitted.find(name), std::move(columns))) {
            effects.push_back(std::move(*effect));
        }
    }
    return effects;
}

bool is_interchangeable(Definitions& fitted, std::span<const std::string> names, const std::string& column,
                        std::span<const GroupEffect> effects) {
    const auto is_alike = [&](const std::string& name) {
        const GroupEffect* effect = find_by(effects, &GroupEffect::name, name);
        return effect != nullptr ? effect->exchangeable
                                 : fitted.is_let(name) ||
                                       (fitted.knows(name) && fitted.look_up(name, {}).shape.rank() == 0);
    };
    bool alone = std::ranges::all_of(effects, [&](const GroupEffect& effect) {
        return effect.exchangeable || !effect.columns().contains(column);
    });
    walk_causes(fitted, names, [&](const Syntax& part) {
        alone = alone && !(part.kind == Syntax::Kind::name && part.text == column);
        return part.kind != Syntax::Kind::index ||
               !std::ranges::all_of(fitted.names_used(part.children[0]), is_alike);
    });
    return alone;
}

} // namespace credence
