#pragma once

#include "draws/fit.hpp"

#include <deque>

namespace credence::report {

/// The section that follows the verdict: which model won, what was asked, and each fit's main coefficients.
/// Empty if there is none of those.
std::string answer_html(const RunRecord& record, const std::deque<Fit>& fits);

} // namespace credence::report
