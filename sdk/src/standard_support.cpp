// The maps from a family's standard scale, for non-centred priors.

#include "scalar_density.hpp"

#include <credence/sdk/scalar_family.hpp>

#include <stdexcept>

namespace credence::detail {
namespace {

/// The family's density with location 0 and scale 1.
ScalarDensity standard_density(const ScalarDensity& density, std::size_t location, std::size_t stretch) {
    std::vector<Slot> slots = density.slots();
    slots[stretch].constant = 1;
    if (location != 0) {
        slots[location].constant = 0;
    }
    return {density.code(), std::move(slots)};
}

/// value = location + scale * free, or its exp.
class ShiftedSupport final : public Support {
public:
    ShiftedSupport(const ScalarDensity& density, std::size_t location, std::size_t scale)
        : standard_(standard_density(density, location, scale)), location_(density.slots()[location].operand),
          scale_(density.slots()[scale].operand), normal_(density.code().scaling->normal) {}

    [[nodiscard]] bool includes_density() const override { return true; }

    double constrain(std::span<const double> free, Operands operands, std::span<double> value,
                     Scratch& /*scratch*/) const override {
        const InputStream locations(operands[location_], false);
        const InputStream scales(operands[scale_], false);
        Lanes squares = 0;
        for (std::size_t start = 0; start < free.size(); start += Lanes::width) {
            const std::size_t count = Lanes::filled(start, free.size());
            const Lanes standard = Lanes::load(&free[start], count, 0);
            const Lanes scale = scales.read(start, count);
            Lanes result = locations.read(start, count) + scale * standard;
            if (logged()) {
                result = exp(result);
            }
            result.store(&value[start], count);
            squares += select(scale > 0 && abs(result) < infinity, standard * standard, infinity);
        }
        const double total = sum(squares);
        if (normal_ != Scaling::Normal::nothing || total == infinity) {
            return -0.5 * total - log_sqrt_two_pi * static_cast<double>(free.size());
        }
        return standard_.log_density({.count = free.size(), .value = {free}, .operands = operands});
    }

    void pull_back(const Operand& free, Operands operands, std::span<const double> value,
                   std::span<const double> value_gradient, Scratch& /*scratch*/) const override {
        const bool normal = normal_ != Scaling::Normal::nothing;
        InputStream frees(free, true);
        InputStream locations(operands[location_], true);
        InputStream scales(operands[scale_], true);
        for (std::size_t start = 0; start < value.size(); start += Lanes::width) {
            const std::size_t count = Lanes::filled(start, value.size());
            const Lanes standard = Lanes::load(&free.values[start], count, 0);
            Lanes gradient = Lanes::load(&value_gradient[start], count, 0);
            if (logged()) {
                gradient *= Lanes::load(&value[start], count, 0);
            }
            frees.add(start, count, gradient * scales.read(start, count) - (normal ? standard : 0));
            locations.add(start, count, gradient);
            scales.add(start, count, gradient * standard);
        }
        frees.finish();
        locations.finish();
        scales.finish();
        if (!normal) {
            static_cast<void>(standard_.log_density(
                {.count = value.size(), .value = free, .operands = operands, .with_gradient = true}));
        }
    }

    void unconstrain(std::span<const double> value, Operands operands, std::span<double> free,
                     Scratch& /*scratch*/) const override {
        for (std::size_t row = 0; row < value.size(); ++row) {
            const double shifted = logged() ? log(value[row]) : value[row];
            free[row] = (shifted - operands[location_].at(row)) / operands[scale_].at(row);
        }
    }

private:
    [[nodiscard]] bool logged() const { return normal_ == Scaling::Normal::log_of_value; }

    ScalarDensity standard_;
    std::size_t location_;
    std::size_t scale_;
    Scaling::Normal normal_;
};

/// value = scale * exp(free), or exp(free) / rate.
class StretchedSupport final : public Support {
public:
    StretchedSupport(const ScalarDensity& density, std::size_t stretch, bool is_rate)
        : standard_(standard_density(density, 0, stretch)), stretch_(density.slots()[stretch].operand),
          is_rate_(is_rate) {}

    [[nodiscard]] bool includes_density() const override { return true; }

    double constrain(std::span<const double> free, Operands operands, std::span<double> value,
                     Scratch& /*scratch*/) const override {
        double total = 0;
        for (std::size_t row = 0; row < free.size(); ++row) {
            value[row] = exp(free[row]);
            total += free[row];
        }
        total += standard_.log_density({.count = free.size(), .value = {value}, .operands = operands});
        for (std::size_t row = 0; row < free.size(); ++row) {
            value[row] *= scale(operands, row);
            total = range::positive.holds(value[row]) ? total : -infinity;
        }
        return total;
    }

    void pull_back(const Operand& free, Operands operands, std::span<const double> value,
                   std::span<const double> value_gradient, Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const std::span<double> standard = frame.take(value.size());
        const std::span<double> slopes = frame.take(value.size());
        for (std::size_t row = 0; row < value.size(); ++row) {
            standard[row] = exp(free.values[row]);
            slopes[row] = 0;
        }
        static_cast<void>(standard_.log_density({.count = value.size(),
                                                 .value = {standard, slopes},
                                                 .operands = operands,
                                                 .with_gradient = true}));
        const Operand& stretch = operands[stretch_];
        for (std::size_t row = 0; row < value.size(); ++row) {
            const double by_log = value_gradient[row] * value[row];
            free.add_gradient(row, by_log + slopes[row] * standard[row] + 1);
            stretch.add_gradient(row, (is_rate_ ? -by_log : by_log) / stretch.at(row));
        }
    }

    void unconstrain(std::span<const double> value, Operands operands, std::span<double> free,
                     Scratch& /*scratch*/) const override {
        for (std::size_t row = 0; row < value.size(); ++row) {
            free[row] = log(value[row] / scale(operands, row));
        }
    }

private:
    [[nodiscard]] double scale(Operands operands, std::size_t row) const {
        return is_rate_ ? 1 / operands[stretch_].at(row) : operands[stretch_].at(row);
    }

    ScalarDensity standard_;
    std::size_t stretch_;
    bool is_rate_;
};

} // namespace

std::unique_ptr<Support> make_standard_support(const ScalarDensity& density) {
    const Scaling& scaling = *density.code().scaling;
    const std::size_t location = density.input_named(scaling.location);
    const std::size_t scale = density.input_named(scaling.scale);
    const std::size_t rate = density.input_named(scaling.rate);
    if (location != 0 && scale != 0) {
        return std::make_unique<ShiftedSupport>(density, location, scale);
    }
    if (location != 0 || (scale == 0) == (rate == 0) || density.code().support.lower != 0) {
        throw std::logic_error("`scaling` must name a location and a scale, or else the scale or the rate of "
                               "a family on the positive numbers");
    }
    return std::make_unique<StretchedSupport>(density, scale + rate, rate != 0);
}

} // namespace credence::detail
