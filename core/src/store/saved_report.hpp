#pragma once

#include <credence/record.hpp>

namespace credence {

/// Passes all but its entry and its draws through `state`.
void exchange(State& state, StepReport& report);

} // namespace credence
