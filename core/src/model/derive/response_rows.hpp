#pragma once

#include "model/derive/new_rows.hpp"
#include "model/derive/row_evaluator.hpp"

namespace credence {

/// Tells a response which rows it has, and what is known of each.
struct ResponseRows {
    Definitions& fitted;
    /// Null at the fitted rows.
    NewRows* new_rows;

    /// Leaves out the fitted rows that come before the new ones.
    void keep_new_rows(PlannedResponse& response, const Equation& equation) const;
    /// What has one value for each group is given for the group of each new row.
    void choose_rows(PlannedResponse& response, const Equation& equation) const;
    void add_series(PlannedResponse& response, const Equation& equation) const;
    void add_predictors(Response& response, std::set<std::string> names) const;
};

} // namespace credence
