#pragma once

#include "normal_arguments.hpp"

namespace credence::families {

/// Missing elements are integrated out.
double normal_log_density(const NormalArguments& arguments, const Rows& rows, Scratch& scratch);

} // namespace credence::families
