#pragma once

#include <credence/model.hpp>

#include <map>

namespace credence {

/// Columns that are copies of evenly spaced earlier ones.
struct Repeat {
    std::size_t first = 0;
    std::size_t step = 1;
};

/// The kept vectors that only give a parameter, or a part of one, another name; by their places among the
/// quantities. None, unless those begin with the model's own.
std::map<std::size_t, Repeat> repeats_among(std::span<const Quantity> quantities, const Model& model);

} // namespace credence
