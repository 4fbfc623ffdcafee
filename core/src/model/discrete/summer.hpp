#pragma once

#include "model/discrete/sums.hpp"
#include "model/evaluate/summand.hpp"

namespace credence {

/// A Sum, tied to the buffers of one program. Its log density is `sign` times the sum's.
class Summer final : public Summand {
public:
    /// `distributions` has one for each of the model's terms. All arguments outlive it.
    Summer(const Sum& sum, std::span<const std::shared_ptr<const Distribution>> distributions,
           const Program& program, double sign = 1);

    double log_density(bool with_gradient, Scratch& scratch) override;

    /// These follow an evaluation with no gradient.
    [[nodiscard]] double of_unit(std::size_t unit) const;
    /// One for each of the sum's chains.
    std::span<ChainPasses> passes() { return passes_; }
    [[nodiscard]] double share(Circuit::Shares shares, std::size_t state) const {
        return work_.shares[shares.first + state * shares.stride];
    }

private:
    struct Tied {
        const RowSlice* slice;
        const Distribution* distribution;
        /// The operands, and then the value.
        std::vector<Operand> operands;
    };

    [[nodiscard]] static Rows rows_of(const Tied& tied, std::span<const Operand> operands);
    void evaluate(const Tied& tied, Scratch& scratch);
    void add_gradients(const Tied& tied, Scratch& scratch);

    const Sum& sum_;
    double sign_;
    /// Those that depend on parameters.
    std::vector<Tied> slices_;
    Circuit::Workspace work_;
    std::vector<ChainPasses> passes_;
};

} // namespace credence
