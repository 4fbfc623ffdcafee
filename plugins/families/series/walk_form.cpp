// A walk as a sparse precision, for the transforms.

#include "walk_prior.hpp"

#include <credence/function.hpp>
#include <credence/sdk/algebra/vectors.hpp>
#include <credence/sdk/special.hpp>

#include <map>

namespace credence::families {
namespace {

/// A step's square is w (x - c h - m)^2, where w is 1 over its variance and h the sum of earlier values.
/// Where m is not 0, c is 1 or h is 0.
enum Coefficient : std::uint32_t { w, wc, wcc, wm, wmm, per_law };

void fill_coefficients(const Law& law, std::span<double> out) {
    out[w] = 1 / square(law.sd);
    out[wc] = out[w] * law.carry;
    out[wcc] = out[wc] * law.carry;
    out[wm] = out[w] * law.shift;
    out[wmm] = out[wm] * law.shift;
}

/// `by_log` is the derivative by the log of the sd.
Law slopes_of(const Law& law, std::span<const double> values, std::span<const double> slopes, double by_log) {
    return {values[w] * slopes[wc] + 2 * values[wc] * slopes[wcc],
            values[w] * slopes[wm] + 2 * values[wm] * slopes[wmm],
            (by_log - 2 * algebra::dot(values, slopes)) / law.sd};
}

std::optional<LocationScale::Form> form_of_start(const Walk& walk) {
    const auto* scalar = walk.start ? walk.start->as<LocationScale>() : nullptr;
    return scalar != nullptr ? std::optional(scalar->location_and_scale()) : std::nullopt;
}

} // namespace

/// Those of each kind of step; then, if the start has a location and a scale, those of each first element;
/// and last half the log determinant.
class WalkPrior::Coefficients final : public Function {
public:
    explicit Coefficients(const WalkPrior& prior)
        : prior_(prior), start_(form_of_start(prior.walk_)), kinds_(prior.kinds_.size()) {}

    [[nodiscard]] std::size_t laws() const { return kinds_ + (start_ ? prior_.started_.size() : 0); }

    void forward(Operands operands, std::span<double> result, Scratch& /*scratch*/) const override {
        result.back() = 0;
        for (std::size_t which = 0; which < laws(); ++which) {
            const Law law = law_of(operands, which);
            fill_coefficients(law, result.subspan(which * per_law, per_law));
            result.back() -= count_of(which) * std::log(law.sd);
        }
    }

    void reverse(Operands operands, std::span<const double> result, std::span<const double> result_gradient,
                 Scratch& /*scratch*/) const override {
        for (std::size_t which = 0; which < laws(); ++which) {
            const Law slopes = slopes_of(law_of(operands, which), result.subspan(which * per_law, per_law),
                                         result_gradient.subspan(which * per_law, per_law),
                                         -count_of(which) * result_gradient.back());
            if (which < kinds_) {
                prior_.walk_.pull_back(operands, prior_.kinds_[which].element, prior_.kinds_[which].gap,
                                       slopes);
            } else if (start_) {
                operands[start_->location].add_gradient(which - kinds_, slopes.shift);
                operands[start_->scale].add_gradient(which - kinds_, slopes.sd);
            }
        }
    }

private:
    [[nodiscard]] double count_of(std::size_t which) const {
        return which < kinds_ ? prior_.kinds_[which].count : 1;
    }

    [[nodiscard]] Law law_of(Operands operands, std::size_t which) const {
        if (which < kinds_ || !start_) {
            return prior_.walk_.law(operands, prior_.kinds_[which].element, prior_.kinds_[which].gap);
        }
        const double scale = operands[start_->scale].at(which - kinds_);
        return {0, operands[start_->location].at(which - kinds_), scale > 0 ? scale : not_a_number};
    }

    const WalkPrior& prior_;
    std::optional<LocationScale::Form> start_;
    std::size_t kinds_;
};

Gaussian::Form WalkPrior::gaussian_form(bool /*nearly_singular*/) const {
    const auto coefficients = std::make_shared<const Coefficients>(*this);
    std::map<std::array<std::uint32_t, 3>, double> entries;
    const auto add = [&](std::size_t one, std::size_t other, std::size_t law, Coefficient which,
                         double factor) {
        const auto [column, row] = std::minmax(one, other);
        entries[{static_cast<std::uint32_t>(row), static_cast<std::uint32_t>(column),
                 static_cast<std::uint32_t>(law * per_law + which)}] += factor;
    };
    const auto add_square = [&](std::size_t element, std::span<const Link> links, std::size_t law,
                                bool shifts) {
        add(element, element, law, w, 1);
        for (const Link& link : links) {
            add(element, link.element, law, walk_.rho ? wc : w, -link.weight);
            for (const Link& other : links.first(&link - links.data() + 1)) {
                add(link.element, other.element, law, walk_.rho ? wcc : w, link.weight * other.weight);
            }
            if (shifts) {
                add(constant, link.element, law, wm, link.weight);
            }
        }
        if (shifts) {
            add(constant, element, law, wm, -1);
            add(constant, constant, law, wmm, 1);
        }
    };
    for (std::size_t step = 0; step < steps_.size(); ++step) {
        add_square(steps_[step].element, links_of(step), steps_[step].kind, walk_.drift.has_value());
    }
    for (std::size_t law = kinds_.size(); law < coefficients->laws(); ++law) {
        add_square(started_[law - kinds_.size()], {}, law, true);
    }
    const std::size_t count = coefficients->laws() * per_law;
    Form form{.mean = walk_.mean ? std::optional(walk_.mean->operand) : std::nullopt,
              .size = walk_.shape.size(),
              .coefficients = coefficients,
              .coefficient_count = count + 1,
              .half_log_determinant = count,
              .exact = !walk_.start || form_of_start(walk_).value_or(LocationScale::Form()).normal};
    for (const auto& [place, factor] : entries) {
        form.precision.push_back({place[0], place[1], place[2], factor});
    }
    return form;
}

} // namespace credence::families
