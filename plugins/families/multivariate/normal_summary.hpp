#pragma once

#include "normal_arguments.hpp"

#include <credence/likelihood.hpp>

namespace credence::families {

/// For rows that share one mean: a shortcut whose cost doesn't grow with their number. Null if it doesn't
/// apply.
std::unique_ptr<Shortcut> summarise_normal_rows(const NormalArguments& arguments,
                                                const Observations& observations);

} // namespace credence::families
