#pragma once

#include "neighbourhood.hpp"

#include <credence/abilities.hpp>
#include <credence/prior.hpp>
#include <credence/series.hpp>

namespace credence::families {

/// value = sd * (sqrt(share) * field + sqrt(1 - share) * noise), where the field is a Neighbourhood's.
/// Without a share there is no noise. The free numbers are the field's coordinates, and then the noise.
class AreaPrior : public Prior, public Draw, public Gaussian, public Continuable, protected Support {
public:
    /// Throws InputError.
    explicit AreaPrior(const Call& call);

    [[nodiscard]] Shape event() const override { return {{axis_}}; }
    [[nodiscard]] const Support& support() const override { return *this; }
    void draw(Operands operands, Random& random, std::span<double> out, Scratch& scratch) const override;
    [[nodiscard]] Form gaussian_form(bool nearly_singular) const override;
    [[nodiscard]] std::unique_ptr<Distribution> continued(const Call& call) const override;

protected:
    /// Of the field and of the noise. NaN if an argument is outside its range.
    [[nodiscard]] std::array<double, 2> factors(Operands operands) const;
    void pull_back_factors(Operands operands, std::array<double, 2> slopes) const;

    Axis axis_;
    std::size_t sd_;
    std::optional<std::size_t> share_;
    Neighbourhood map_;

private:
    class Factors;

    [[nodiscard]] std::size_t free_size() const override { return map_.rank() + (share_ ? map_.size() : 0); }
    [[nodiscard]] bool includes_density() const override { return true; }
    double constrain(std::span<const double> free, Operands operands, std::span<double> value,
                     Scratch& scratch) const override;
    void pull_back(const Operand& free, Operands operands, std::span<const double> value,
                   std::span<const double> value_gradient, Scratch& scratch) const override;

    /// How many maps the parameter holds.
    std::size_t rows_;
};

} // namespace credence::families
