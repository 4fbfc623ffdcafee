#pragma once

#include "graph/dag.hpp"

namespace credence::causal {

/// Adds the graph of a DOT or dagitty file. Throws InputError.
void read_dot(const std::filesystem::path& file, DagBuilder& builder);
std::string dot_text(const Dag& dag);

} // namespace credence::causal
