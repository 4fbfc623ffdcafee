#include "graph/instruments.hpp"

#include "graph/paths.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

namespace credence::causal {
namespace {

/// Every subset of this many variables is tried as the condition, where that of ancestors does not serve.
constexpr std::size_t most_enumerated = 10;

} // namespace

std::vector<Instrument> find_instruments(const Dag& dag, Node treatment, Node outcome) {
    const Dag cut = dag.without_edges_from({treatment});
    Flags usable = dag.descendants({treatment, outcome});
    for (Node node = 0; node < dag.size(); ++node) {
        usable[node] = !usable[node] && !dag.latent(node);
    }
    std::vector<Instrument> found;
    for (const Node node : members(usable)) {
        const auto serves = [&](const Nodes& given) {
            return open_path(dag, {node}, {treatment}, given) && !open_path(cut, {node}, {outcome}, given);
        };
        // That nearest the outcome blocks the fewest paths to the treatment (van der Zander and others 2015).
        std::optional<Nodes> given = nearest_separator(cut, outcome, node, usable);
        const Nodes others = given ? without(members(usable), {node}) : Nodes();
        for (std::size_t bits = 0; given && !serves(*given); ++bits) {
            if (others.size() > most_enumerated || bits >> others.size() != 0) {
                given.reset();
                break;
            }
            given = others;
            std::erase_if(*given, [&](Node other) {
                return (bits >> (std::ranges::find(others, other) - others.begin()) & 1U) == 0;
            });
        }
        if (given) {
            found.push_back({node, std::move(*given)});
        }
    }
    std::ranges::sort(found, {}, [&](const Instrument& instrument) { return dag.name(instrument.node); });
    return found;
}

std::string instruments_text(const Dag& dag, const std::vector<Instrument>& instruments, Node treatment) {
    constexpr std::size_t most_named = 8;
    const std::string named = join(
        std::span(instruments).first(std::min(instruments.size(), most_named)), " ",
        [&](const Instrument& instrument) {
            return fmt::format("{} is an instrument{}.", dag.name(instrument.node),
                               instrument.given.empty() ? "" : ", given " + dag.in_words(instrument.given));
        });
    return fmt::format("{0} An instrument gives the effect only if more is assumed: that the effect is "
                       "linear and the same for all, or "
                       "that the instrument moves {1} in one direction for all, and then it gives the effect "
                       "among those whose {1} it moves. "
                       "It must also move {1} strongly enough to show in the data.",
                       named, dag.name(treatment));
}

} // namespace credence::causal
