#pragma once

#include <credence/intervention.hpp>
#include <credence/sdk/detail/outcomes/pacing.hpp>
#include <credence/sdk/gaussian.hpp>

namespace credence::causal {

/// Carries some rows of an equation into the changed world, each with its own noise: a number keeps its
/// place in its distribution, F_changed(new) = F_fitted(observed), and a vector its standard scale.
/// One thread uses it.
class OwnNoise {
public:
    /// Throws InputError if the distribution doesn't tell the noise.
    static void require(const Intervention::Moved& equation);

    OwnNoise(const Intervention::Moved& equation, std::size_t first_row, std::size_t row_count,
             Progress& progress);

    /// `fitted` holds the parameters, and `changed` all that the changed equations take.
    void carry(std::span<const double> fitted, std::span<const double> changed, Random& random,
               std::span<double> out);
    /// The rows of a mediator that its changed equation reads.
    [[nodiscard]] RowEvaluator::Stretch reads(const Intervention::Moved& mediator) const;

private:
    bool shift_and_stretch(std::span<const double> observed, Operands before, Operands after,
                           std::span<double> out) const;
    void find_shares(std::span<const double> observed, Operands operands, Random& random);
    void guess(std::span<const double> observed, Operands before, Operands after, std::span<double> out);

    const Intervention::Moved& equation_;
    std::size_t first_;
    std::unique_ptr<RowEvaluator> before_;
    std::unique_ptr<RowEvaluator> after_;
    std::size_t rows_;
    Progress& progress_;
    RowSlices before_slices_;
    RowSlices after_slices_;
    const LocationScale* old_form_;
    const LocationScale* new_form_;
    std::vector<double> completed_;
    std::vector<double> log_shares_;
    Scratch scratch_;
};

} // namespace credence::causal
