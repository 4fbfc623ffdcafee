#pragma once

#include "target/plan.hpp"

namespace credence::blocks {

/// Given the other parameters, the blocks are normal or nearly so, with the precision P = L D L'. The first
/// columns are integrated out. The rest are the centre plus inverse(L') z / sqrt(D), where z are the
/// coordinates. That map is exact however poor P is (Kleppe 2019, arXiv 1806.02068).
class BlockCoordinates final : public Coordinates {
public:
    explicit BlockCoordinates(std::shared_ptr<const Plan> plan);

    double constrain(std::span<const double> own, Operands inputs, std::span<double> values) override;
    void pull_back(const Operand& own, Operands inputs, std::span<const double> value_gradient) override;
    void complete(std::span<const double> own, Operands inputs, Random* random,
                  std::span<double> values) override;
    void unconstrain(std::span<const double> values, Operands inputs, std::span<double> own) override;
    void sweep(Operands inputs, Random& random) override;
    void exchange(State& state) override;

    // For fitting the plan, after `constrain` or `complete`.

    [[nodiscard]] std::span<const double> monomials() const {
        return plan_->integrates ? monomials_ : finite_;
    }
    /// By column, and then 1.
    [[nodiscard]] std::span<const double> latent() const { return latent_; }
    /// By column, for those that the first system holds: the diagonal of P.
    [[nodiscard]] std::vector<double> held_precisions();
    /// About how much rounding may move the log density.
    [[nodiscard]] double rounding();

private:
    /// The workspace of one system.
    struct Solver {
        explicit Solver(const System& of);

        /// Finds the free columns, with normal roots for those before the place `first` if it has `random`.
        /// Those have the given correlation with the last ones that it drew.
        void solve_all(std::size_t first, Random* random, double correlation, std::span<double> columns);

        const System& system;
        Factor factor;
        std::vector<double> held{};
        Vector roots;
        Vector found;
        /// The normal roots that were drawn last.
        std::vector<double> noise{};
    };

    /// False where there is no density.
    bool factorize(Operands inputs);
    /// Fills `latent_` with the state, out of its units.
    void load_state();

    std::shared_ptr<const Plan> plan_;
    std::vector<Solver> solvers_;
    /// The first place that keeps a coordinate.
    std::size_t first_own_;
    /// By place, as `constrain` left them.
    Vector roots_;
    Vector x_;
    Vector pull_;
    std::span<const double> values_;
    std::vector<double> monomials_;
    /// For a form that only approximates: the monomials, with 0 for those that are not finite.
    std::vector<double> finite_;
    std::vector<double> by_monomial_;
    std::vector<double> latent_;
    std::vector<double> by_latent_;
    /// Of the systems' columns, in the plan's units, as the last sweep drew them.
    std::vector<double> state_;
    std::unique_ptr<Evaluator> written_;
    Scratch scratch_;
};

} // namespace credence::blocks
