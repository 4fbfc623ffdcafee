#pragma once

#include "verdict.hpp"

namespace credence::report {

/// The whole page. `name` is that of its file, which each run of a sweep has too.
std::string document(const RunRecord& record, const std::deque<Fit>& fits, const Verdict& verdict,
                     const std::string& name, StepContext& context);

} // namespace credence::report
