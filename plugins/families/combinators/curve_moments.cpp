#include "curve.hpp"

#include <credence/sdk/special.hpp>

#include <algorithm>
#include <utility>

namespace credence::families {
namespace {

/// Sums of probability times the powers 0, 1 and 2 of the distance from a centre.
struct Sums {
    double mass = 0;
    double first = 0;
    double second = 0;

    void add(double probability, double distance) {
        if (probability > 0) {
            mass += probability;
            first += probability * distance;
            second += probability * distance * distance;
        }
    }
};

/// A double exponential rule (Takahasi and Mori 1974). On a finite piece a node lies at a share of the width
/// from the nearer end; on an infinite one, at a multiple of a scale from the finite end.
struct Node {
    double place;
    double log_weight;
};

std::vector<Node> make_rule(bool finite) {
    constexpr double spacing = 1.0 / 16;
    std::vector<Node> nodes;
    for (int index = finite ? -52 : -62; index <= (finite ? 52 : 96); ++index) {
        const double stretched = pi / 2 * std::sinh(index * spacing);
        const double log_slope = std::log(spacing * pi / 2 * std::cosh(index * spacing));
        if (finite) {
            nodes.push_back({std::copysign(inv_logit(-2 * std::abs(stretched)), -stretched),
                             log_slope - std::log(2 * std::cosh(stretched) * std::cosh(stretched))});
        } else {
            nodes.push_back({std::exp(stretched), log_slope + stretched});
        }
    }
    return nodes;
}

/// Integrates piece by piece. The CDF knows each piece's mass, so a piece whose density integrates to
/// something else, as it does across a corner, a gap or a pole, is found out and split at its median.
class Integral {
public:
    Integral(const Curve& curve, double centre) : curve_(curve), centre_(centre) {}

    /// `below` and `above` are the masses on either side of the piece.
    void add_piece(double low, double high, double below, double mass, double above) {
        if (!(mass > negligible * negligible)) {
            return;
        }
        const Sums piece = integrate(low, high, mass);
        if (!(std::abs(piece.mass - mass) <= negligible) && splits_left_-- > 0) {
            const double middle =
                quantile(curve_, {low, high}, std::log((below + mass / 2) / (above + mass / 2)));
            if (middle > low && middle < high) {
                add_piece(low, middle, below, mass / 2, above + mass / 2);
                add_piece(middle, high, below + mass / 2, mass / 2, above);
                return;
            }
        }
        if (piece.mass > 0 && std::isfinite(piece.mass)) {
            sums_.mass += mass;
            sums_.first += piece.first * (mass / piece.mass);
            sums_.second += piece.second * (mass / piece.mass);
        } else {
            sums_.add(mass, (std::isfinite(low) ? low : high) - centre_);
        }
    }

    [[nodiscard]] const Sums& sums() const { return sums_; }

private:
    static constexpr double negligible = 1e-11;

    [[nodiscard]] Sums integrate(double low, double high, double mass) const {
        static const std::vector<Node> finite_rule = make_rule(true);
        static const std::vector<Node> infinite_rule = make_rule(false);
        const bool finite = std::isfinite(high - low);
        const auto& rule = finite ? finite_rule : infinite_rule;
        const double end = std::isfinite(low) ? low : high;
        const double scale = finite ? high - low : mass * std::exp(-curve_.log_density(end));
        std::array<double, 160> values{};
        std::array<double, 160> log_densities{};
        for (std::size_t index = 0; index < rule.size(); ++index) {
            const double offset = scale * rule[index].place;
            values[index] =
                finite ? (offset > 0 ? low : high) + offset : end + (end == low ? offset : -offset);
        }
        curve_.log_densities(std::span(values).first(rule.size()),
                             std::span(log_densities).first(rule.size()));
        const double log_scale = std::log(scale);
        Sums sums;
        for (std::size_t index = 0; index < rule.size(); ++index) {
            if (log_densities[index] < infinity) {
                sums.add(std::exp(log_densities[index] + rule[index].log_weight + log_scale),
                         values[index] - centre_);
            }
        }
        return sums;
    }

    const Curve& curve_;
    double centre_;
    Sums sums_;
    int splits_left_ = 400;
};

/// Adds the whole numbers from `start` on, upwards if `step` is 1 or downwards if -1, until none matter.
void add_counts(const Curve& curve, double centre, double start, double step, Sums& sums) {
    constexpr std::size_t block = 32;
    constexpr double most_terms = 1e8;
    std::array<double, block> values{};
    std::array<double, block> log_masses{};
    const auto matter = [&](double from) {
        return curve.log_tail(step > 0 ? from - 1 : from, step > 0) > -45;
    };
    double next = start;
    for (std::size_t blocks = 1; matter(next); blocks *= 2) {
        // Looking ahead takes a tail, so it waits until the sum is long.
        if (static_cast<double>(blocks * block) > most_terms ||
            (blocks == 1024 && matter(start + step * most_terms))) {
            throw InputError("this distribution is wider than the limit of 100000000 counts, which are "
                             "summed for its mean and variance",
                             "give it an upper bound, or use a continuous family");
        }
        for (std::size_t done = 0; done < blocks; ++done) {
            for (double& value : values) {
                value = std::exchange(next, next + step);
            }
            curve.log_densities(values, log_masses);
            for (std::size_t index = 0; index < block; ++index) {
                sums.add(std::exp(log_masses[index]), values[index] - centre);
            }
        }
    }
}

/// The power with which a tail falls. Moments of that order and higher diverge.
double tail_power(const Curve& curve, double end) {
    constexpr double near = 1e100;
    constexpr double far = 1e140;
    const double at_near = std::isinf(end) ? curve.log_tail(std::copysign(near, end), end > 0) : -infinity;
    if (!(at_near > -2000)) {
        return infinity;
    }
    return (at_near - curve.log_tail(std::copysign(far, end), end > 0)) / std::log(far / near) - 1e-9;
}

} // namespace

MeanAndVariance integrate_moments(const Curve& curve, const Range& range, double guess) {
    const double lower_power = tail_power(curve, range.lower);
    const double upper_power = tail_power(curve, range.upper);
    if (lower_power <= 1 && upper_power <= 1) {
        return {};
    }
    if (lower_power <= 1 || upper_power <= 1) {
        return {upper_power <= 1 ? infinity : -infinity, infinity};
    }
    double centre =
        std::isfinite(guess) ? std::clamp(guess, range.lower, range.upper) : quantile(curve, range, 0);
    if (!std::isfinite(centre) || std::isnan(curve.log_tail(centre, false))) {
        return {};
    }
    Sums sums;
    if (range.whole) {
        centre = std::floor(centre);
        add_counts(curve, centre, centre, -1, sums);
        add_counts(curve, centre, centre + 1, 1, sums);
    } else {
        const double below = std::exp(curve.log_tail(centre, false));
        const double above = std::exp(curve.log_tail(centre, true));
        Integral integral(curve, centre);
        integral.add_piece(range.lower, centre, 0, below, above);
        integral.add_piece(centre, range.upper, below, above, 0);
        sums = integral.sums();
    }
    const double shift = sums.first / sums.mass;
    const bool diverges = std::min(lower_power, upper_power) <= 2;
    return {centre + shift, diverges ? infinity : std::max(sums.second / sums.mass - shift * shift, 0.0)};
}

} // namespace credence::families
