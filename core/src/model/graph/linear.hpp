#pragma once

#include "model/graph/graph.hpp"
#include "model/graph/slice.hpp"

namespace credence {

/// factors[row] * source[elements[row]], where a single entry serves all rows. The factors are finite.
struct LinearTerm {
    std::size_t source = 0;
    Indices elements;
    Slice factors;
};

/// The offsets plus the terms, whose sources are its operands.
std::shared_ptr<const Function> make_linear(Slice offsets, std::vector<LinearTerm> terms);

} // namespace credence
