#pragma once

#include "algebra/pattern.hpp"

namespace credence::blocks {

/// The columns in an order of approximate minimum degree (Amestoy, Davis and Duff 1996).
Indices fill_reducing_order(std::size_t size, std::span<const Pattern::Pair> pairs);

/// A series is a chain, in which each column waits for the last. This cuts each long one into `pieces`, or a
/// multiple, that can be eliminated side by side, at the price of a second link for each column. The columns
/// that join the pieces go to the end of `order`, and it gives their number. Pairs with a column outside
/// `order` don't count.
std::size_t cut_chains(std::span<std::uint32_t> order, std::span<const Pattern::Pair> pairs, std::size_t size,
                       std::size_t pieces);

} // namespace credence::blocks
