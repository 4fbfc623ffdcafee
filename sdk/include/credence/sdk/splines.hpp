#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace credence {

/// The B-splines of a degree over some knots, of which the first and the last are the ends.
class BSplines {
public:
    /// The knots never fall, and those inside lie strictly between the ends.
    BSplines(std::span<const double> knots, std::size_t degree)
        : degree_(degree), knots_(degree, knots.front()) {
        knots_.insert(knots_.end(), knots.begin(), knots.end());
        knots_.insert(knots_.end(), degree, knots.back());
    }

    [[nodiscard]] std::size_t size() const { return knots_.size() - degree_ - 1; }

    /// Fills `out` with a derivative of each. Beyond the ends, the outer pieces go on.
    void evaluate(double x, std::size_t derivative, std::span<double> out) const {
        const double* inner = knots_.data() + degree_ + 1;
        const std::size_t last = degree_ + (std::upper_bound(inner, knots_.data() + size(), x) - inner);
        std::ranges::fill(out, 0);
        out[last] = derivative <= degree_ ? 1 : 0;
        // Cox and de Boor's recurrence, whose last rounds take the derivatives.
        for (std::size_t round = 1; round <= degree_; ++round) {
            for (std::size_t spline = last + 1 - round; spline <= last; ++spline) {
                const double share = out[spline] / (knots_[spline + round] - knots_[spline]);
                const bool derives = round + derivative > degree_;
                out[spline - 1] +=
                    share * (derives ? -static_cast<double>(round) : knots_[spline + round] - x);
                out[spline] = share * (derives ? static_cast<double>(round) : x - knots_[spline]);
            }
        }
    }

private:
    std::size_t degree_;
    std::vector<double> knots_;
};

} // namespace credence
