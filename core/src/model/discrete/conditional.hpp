#pragma once

#include "model/discrete/summer.hpp"

namespace credence {

/// The distribution of a model's discrete parameters, given the values of the others.
class DiscreteConditional final : public Summation {
public:
    /// The model has some, and outlives this.
    explicit DiscreteConditional(const WrittenModel& model);

    /// Puts a draw of them among the values; or without `random`, each one's likeliest given those chosen
    /// before it.
    void choose(std::span<double> values, Random* random);

    [[nodiscard]] std::span<const Element> elements() const override { return sums_.variables; }
    void add_probabilities(std::span<const double> values, std::span<double> sums) override;
    [[nodiscard]] std::size_t unit_count() const override { return sums_.all.units; }
    [[nodiscard]] std::vector<std::size_t> units_of(std::size_t term) const override;
    void log_likelihoods(std::span<const double> values, std::span<double> by_unit) override;

private:
    void evaluate(std::span<const double> values);
    /// Of the present states of a turn's neighbours.
    [[nodiscard]] std::size_t setting_of(const Sum::Turn& turn) const;

    const Sums& sums_;
    std::vector<std::shared_ptr<const Distribution>> distributions_;
    std::vector<std::size_t> first_values_;
    Program program_;
    Summer all_;
    std::optional<Summer> priors_;
    std::vector<std::size_t> states_;
    /// Where each variable's states begin among those of all.
    std::vector<std::size_t> first_states_;
    /// For each turn, the probability of each setting of its neighbours.
    std::vector<std::vector<double>> masses_;
    Scratch scratch_;
};

/// Of the sum, and of that of the priors alone.
std::vector<NodeId> roots_of(const Sums& sums);

} // namespace credence
