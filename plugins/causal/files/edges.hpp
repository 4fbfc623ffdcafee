#pragma once

#include <credence/config.hpp>

namespace credence::causal {

/// An arrow as a pipeline writes it.
struct WrittenEdge {
    Config from;
    Config to;
    /// `<->`: a latent cause of both.
    bool both_ways = false;
};

/// A list of texts such as `a -> b` or `a <- b -> c`. Throws InputError.
std::vector<WrittenEdge> read_edges(const Config& list);

} // namespace credence::causal
