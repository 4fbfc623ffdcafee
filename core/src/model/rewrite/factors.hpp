#pragma once

#include "model/compile/written_model.hpp"

#include <credence/likelihood.hpp>

namespace credence {

/// How one equation is evaluated.
struct Factor {
    std::vector<NodeId> operands{};
    std::optional<NodeId> value{};
    /// 0 if every outcome is missing, or if it is part of the sum over the discrete parameters.
    std::size_t rows = 1;
    std::vector<double> weights{};
    /// If set, it takes the operands in place of the distribution.
    std::unique_ptr<const Shortcut> shortcut{};
    /// If not empty, the factor is the sum of these, each of a few rows. Its operands are then the nodes
    /// that the blocks have in common.
    std::vector<Factor> blocks{};
    /// Of a prior that reads its own earlier rows: the operands, with NaN for those that do.
    std::optional<std::vector<NodeId>> support_operands{};
};

/// With all its rows, and no rewrite.
Factor factor_as_written(const Equation& equation);

/// For each row of an outcome: 0 if all of it is missing, and otherwise 1.
std::vector<double> observed_weights(std::span<const double> outcome, std::size_t rows);

/// One factor for each equation, with the missing rows left out. With `rewrites`, identical rows are
/// merged, each likelihood is offered a shortcut, a long one is split into blocks, and
/// linear sums are fused.
std::vector<Factor> plan_factors(WrittenModel& model, bool rewrites);

} // namespace credence
