#pragma once

#include "model/evaluate/program.hpp"
#include "model/rewrite/factors.hpp"

namespace credence {

/// A factor, tied to the buffers of one program.
class Summand {
public:
    virtual ~Summand() = default;
    /// Follows the program's forward pass. With `with_gradient`, adds to the gradients of the factor's nodes.
    virtual double log_density(bool with_gradient, Scratch& scratch) = 0;
};

/// The nodes that a program must compute for the factor.
std::vector<NodeId> roots_of(const Factor& factor);

/// Without a distribution, the one operand is each row's log density. All arguments outlive the result.
std::unique_ptr<Summand> make_summand(const Graph& graph, const Factor& factor,
                                      const Distribution* distribution, const Program& program);

} // namespace credence
