#include "fit/substitution.hpp"

#include "target/block_coordinates.hpp"

#include <fmt/format.h>

namespace credence::blocks {
namespace {

/// "integrated out a and b (12 numbers)", or nothing if there is no such block.
void describe(std::string_view deed, const Model& model, std::span<const Block* const> blocks,
              std::vector<std::string>& clauses) {
    constexpr std::size_t most_named = 6;
    std::vector<std::string> names;
    std::size_t count = 0;
    for (const Block* block : blocks) {
        const std::string name = model.with_shown_names(model.terms()[block->term].name);
        names.push_back(name.substr(name.starts_with('_') ? 1 : 0));
        count += block->columns;
    }
    if (names.size() > most_named) {
        names.erase(names.begin() + 2, names.end() - (most_named - 3));
        names.insert(names.begin() + 2, "...");
    }
    if (!names.empty()) {
        clauses.push_back(
            fmt::format("{} {} ({} number{})", deed, fmt::join(names, ", "), count, count == 1 ? "" : "s"));
    }
}

} // namespace

Substitution substitution_of(const Selection& selection, const std::shared_ptr<const Plan>& plan) {
    Substitution substitution{.inputs = plan->monomials.inputs(),
                              .sweeps = plan->systems.size() > 1,
                              .make = [plan] { return std::make_unique<BlockCoordinates>(plan); }};
    std::vector<const Block*> removed;
    std::vector<const Block*> whitened;
    std::vector<const Block*> swept;
    for (const Block& block : selection.blocks()) {
        const bool normal = block.prior == Block::Prior::normal;
        const bool keeps = plan->keeps_coordinates(block);
        substitution.parameters.push_back({block.term, keeps ? block.columns : 0});
        if (normal && !block.in_turn) {
            substitution.absorbed.push_back(block.term);
        }
        (keeps ? whitened : plan->systems[0].frees(block.first_column) ? removed : swept).push_back(&block);
    }
    for (const Use& use : selection.uses()) {
        if (plan->integrates) {
            substitution.absorbed.push_back(use.term);
        }
    }
    std::vector<std::string> clauses;
    describe("integrated out", *plan->model, removed, clauses);
    describe("whitened", *plan->model, whitened, clauses);
    describe("swept by Gibbs steps", *plan->model, swept, clauses);
    substitution.description = fmt::format("{}", fmt::join(clauses, "; "));
    return substitution;
}

} // namespace credence::blocks
