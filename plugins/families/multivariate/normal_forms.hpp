#pragma once

#include "normal_arguments.hpp"

#include <credence/sdk/gaussian.hpp>

namespace credence::families {

/// The arguments outlive both.
Gaussian::Form precision_form(const NormalArguments& arguments);
Gaussian::Form factor_form(const NormalArguments& arguments);

} // namespace credence::families
