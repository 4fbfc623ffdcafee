#pragma once

#include "graph/dag.hpp"

namespace credence::causal {

/// A variable that tells of the treatment, given some others, and of the outcome only through the treatment.
/// Neither it nor they are latent, or affected by the treatment or the outcome.
struct Instrument {
    Node node;
    Nodes given;
};

/// In the order of their names.
std::vector<Instrument> find_instruments(const Dag& dag, Node treatment, Node outcome);
/// Sentences that name them, and say what more their use assumes. There is at least one.
std::string instruments_text(const Dag& dag, const std::vector<Instrument>& instruments, Node treatment);

} // namespace credence::causal
