#pragma once

#include "model/compile/distributions.hpp"

#include <credence/abilities.hpp>

namespace credence {

/// The prior of a discrete parameter: a distribution of whole numbers, with a support of no coordinates.
class DiscretePrior final : public Prior, private Support {
public:
    struct States {
        double lowest = 0;
        double highest = 0;
    };

    DiscretePrior(std::shared_ptr<const Distribution> inner, std::vector<States> by_row)
        : inner_(std::move(inner)), states_(std::move(by_row)) {}

    /// Of each element. Where a bound is itself discrete, they are as wide as it can make them.
    [[nodiscard]] std::span<const States> states() const { return states_; }

    double log_density(const Rows& rows, Scratch& scratch) const override {
        return inner_->log_density(rows, scratch);
    }
    [[nodiscard]] const Support& support() const override { return *this; }

private:
    [[nodiscard]] const Distribution* lender(std::type_index /*ability*/) const override {
        return inner_.get();
    }
    [[nodiscard]] std::size_t free_size() const override { return 0; }
    double constrain(std::span<const double> free, Operands operands, std::span<double> value,
                     Scratch& scratch) const override;
    void pull_back(const Operand& /*free*/, Operands /*operands*/, std::span<const double> /*value*/,
                   std::span<const double> /*value_gradient*/, Scratch& /*scratch*/) const override {}
    void unconstrain(std::span<const double> /*value*/, Operands /*operands*/, std::span<double> /*free*/,
                     Scratch& /*scratch*/) const override {}

    std::shared_ptr<const Distribution> inner_;
    std::vector<States> states_;
};

/// Whether a distribution gives one whole number for each row.
bool is_discrete(const Distribution& distribution);

/// Adds the node of a discrete parameter, and puts a DiscretePrior around the call's distribution. Throws
/// InputError unless it has finitely many values.
NodeId add_discrete_parameter(Graph& graph, DistributionCall& call, const Compiled& parameter,
                              std::size_t number);

/// A node that passes for a discrete parameter with unknown bounds. It is never evaluated.
NodeId add_unbounded_whole(Graph& graph, std::size_t size);

/// Null unless the node is a discrete parameter.
const DiscretePrior* discrete_prior_of(const Node& node);

/// Whether a node depends on discrete parameters, and on no others.
bool follows_discrete_alone(const Graph& graph, NodeId node);

} // namespace credence
