#include "structure/block.hpp"

#include <credence/abilities.hpp>
#include <credence/series.hpp>

namespace credence::blocks {
namespace {

bool is_flat(const Term& term) {
    const auto* scalar = term.call.distribution->as<Scalar>();
    if (scalar == nullptr || term.proper || !term.parents.empty()) {
        return false;
    }
    const Bounds bounds = scalar->bounds();
    return bounds.range.lower == -infinity && bounds.range.upper == infinity &&
           bounds.lower_operands.empty() && bounds.upper_operands.empty();
}

void take_form(Block& block, Structure& structure, std::vector<NodeId> operands) {
    block.prior = block.form->exact ? Block::Prior::normal : Block::Prior::other;
    block.columns = block.rows * block.form->size;
    block.mean_operand = block.form->mean;
    if (block.mean_operand) {
        block.mean = operands[*block.mean_operand];
        operands[*block.mean_operand] =
            structure.add({.values = std::make_shared<const std::vector<double>>(1)});
    }
    block.coefficients = structure.add({.operation = Operation::call,
                                        .size = block.form->coefficient_count,
                                        .inputs = std::move(operands),
                                        .function = block.form->coefficients});
    block.grouped = !structure.node(block.coefficients).fixed();
}

} // namespace

std::optional<Block> Block::of(Structure& structure, std::size_t term, Aim aim) {
    const Term& prior = structure.model().terms()[term];
    const Distribution& distribution = *prior.call.distribution;
    const std::vector<NodeId> operands = structure.operands(term);
    Block block{.term = term, .rows = prior.rows, .elements = prior.shape.size(), .columns = prior.rows};
    if (const auto* scalar = distribution.as<LocationScale>()) {
        const LocationScale::Form form = scalar->location_and_scale();
        if (prior.in_turn) {
            block.grouped = block.in_turn = true;
            return form.of_log ? std::nullopt : std::optional(block);
        }
        block.prior = form.normal ? Prior::normal : Prior::other;
        block.mean_operand = form.location;
        block.mean = operands[form.location];
        block.scale = operands[form.scale];
        block.grouped = !structure.node(*block.scale).fixed();
        block.of_log = form.of_log;
        return block.of_log && !block.grouped ? std::nullopt : std::optional(block);
    }
    if (prior.in_turn) {
        return std::nullopt;
    }
    if (const auto* gaussian = distribution.as<Gaussian>()) {
        block.form = std::make_shared<const Gaussian::Form>(gaussian->gaussian_form(is_mode(aim)));
        take_form(block, structure, operands);
        // Even at a known scale, a walk or a map ties its elements too closely for a sampler.
        block.grouped = block.grouped || distribution.as<Continuable>() != nullptr;
        return block;
    }
    block.prior = Prior::flat;
    return is_flat(prior) ? std::optional(block) : std::nullopt;
}

std::vector<Gaussian::Loading> Block::loadings(std::uint32_t element) const {
    if (!form || !form->loadings) {
        return {{element}};
    }
    const std::size_t width = elements / rows;
    std::vector<Gaussian::Loading> all = form->loadings(element % width);
    for (Gaussian::Loading& loading : all) {
        loading.latent += element / width * form->size;
    }
    return all;
}

} // namespace credence::blocks
