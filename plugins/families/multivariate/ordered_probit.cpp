#include "ranked_categories.hpp"

#include <credence/plugin.hpp>

namespace credence::families {
namespace {

/// log P(low < eta + Z <= high), exact however narrow the stretch is and however far from eta.
template <class T> T log_between(const T& eta, const T& low, const T& high) {
    if (low == -infinity || high == infinity) {
        return log_normal_cdf(high == infinity ? eta - low : high - eta);
    }
    const T width = high - low;
    const T middle = low - eta + width / 2;
    if (width * (1 + abs(middle)) < 0.01) {
        // The density's Taylor series about the middle, integrated.
        const T step = square(width);
        const T tilt = square(width * middle);
        const T excess = (tilt - step) / 24 + (square(tilt) - 6 * tilt * step + 3 * square(step)) / 1920;
        return log(width) - square(middle) / 2 - log_sqrt_two_pi + log1p(excess);
    }
    const bool mirrored = middle > 0;
    const T larger = log_normal_cdf(mirrored ? eta - low : high - eta);
    const T gap = log_normal_cdf(mirrored ? eta - high : low - eta) - larger;
    // The tail falls at least as fast as the density, which tells where the two ends round alike.
    const T at_most = -width * abs(middle);
    return larger + log1mexp(gap < at_most ? gap : at_most);
}

struct NormalNoise {
    template <class T> static T log_cdf(const T& z) { return log_normal_cdf(z); }
    static Lanes cdf(Lanes z) { return normal_cdf(z); }
};

class OrderedProbit final : public RankedCategories<NormalNoise> {
public:
    using RankedCategories::RankedCategories;

    double log_density(const Rows& rows, Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const Operand& eta = eta_of(rows.operands);
        const Operand& cutpoints = cutpoints_of(rows.operands);
        const bool shared = cutpoints.values.size() == width();
        const bool all_valid = shared && valid(cutpoints.values);
        // By row: the category's ends less eta, and then the derivatives by them.
        const auto lows = frame.take(rows.count);
        const auto highs = frame.take(rows.count);
        const auto logs = frame.take(rows.count);
        for (std::size_t row = 0; row < rows.count; ++row) {
            const auto cuts = row_of(cutpoints.values, row, width());
            const std::size_t index = category(rows.value.at(row));
            lows[row] = cut_below(cuts, index % size()) - eta.at(row);
            highs[row] = cut_above(cuts, index) - eta.at(row);
        }
        subtract_tails(lows, highs, logs);

        double total = 0;
        for (std::size_t row = 0; row < rows.count; ++row) {
            const Operand cuts = row_of(cutpoints, row, width());
            const std::size_t index = category(rows.value.at(row));
            if (index == size() || !std::isfinite(eta.at(row)) || !(all_valid || valid(cuts.values))) {
                total += record(rows, row, -infinity);
                continue;
            }
            double by_eta = -lows[row] - highs[row];
            if (std::isnan(logs[row])) {
                using Number = Dual<double, 3>;
                const Number exact = log_between(Number::input(eta.at(row), 0),
                                                 Number::input(cut_below(cuts.values, index), 1),
                                                 Number::input(cut_above(cuts.values, index), 2));
                logs[row] = exact.value;
                by_eta = exact.partials[0];
                lows[row] = exact.partials[1];
                highs[row] = exact.partials[2];
            }
            total += record(rows, row, logs[row]);
            if (const double weight = rows.weight(row); rows.with_gradient && std::isfinite(logs[row])) {
                eta.add_gradient(row, weight * by_eta);
                if (index > 0) {
                    cuts.add_gradient(index - 1, weight * lows[row]);
                }
                if (index < width()) {
                    cuts.add_gradient(index, weight * highs[row]);
                }
            }
        }
        return total;
    }

private:
    /// Gives log(Phi(high) - Phi(low)), and replaces the ends by its derivatives. Gives NaN where the
    /// difference would lose more than two digits, or nears underflow.
    static void subtract_tails(std::span<double> lows, std::span<double> highs, std::span<double> logs) {
        // Vector functions have a slow path for results that underflow.
        constexpr double far = 36;
        const auto tail = [](Lanes z) {
            return select(abs(z) < far, normal_cdf(-select(abs(z) < far, abs(z), 0)), 0);
        };
        const auto height = [](Lanes z) {
            return select(abs(z) < far, exp(-square(select(abs(z) < far, z, 0)) / 2 - log_sqrt_two_pi), 0);
        };
        for (std::size_t start = 0; start < logs.size(); start += Lanes::width) {
            const std::size_t filled = Lanes::filled(start, logs.size());
            const Lanes low = Lanes::load(&lows[start], filled, -1);
            const Lanes high = Lanes::load(&highs[start], filled, 1);
            const Lanes low_tail = tail(low);
            const Lanes high_tail = tail(high);
            const Lanes outside = low_tail + high_tail;
            const Lanes::Mask spans_eta = low < 0 && high > 0;
            const Lanes mass = select(spans_eta, 1 - outside, abs(low_tail - high_tail));
            const Lanes::Mask exact = mass > outside / 100 && mass > 1e-250;
            const Lanes safe = select(exact, mass, 1);
            const Lanes result = select(spans_eta, log1p(select(exact, -outside, 0)), log(safe));
            select(exact, result, not_a_number).store(&logs[start], filled);
            (-height(low) / safe).store(&lows[start], filled);
            (height(high) / safe).store(&highs[start], filled);
        }
    }
};

} // namespace

CREDENCE_PLUGIN(plugin) {
    plugin.add(ranked_family<OrderedProbit>("ordered_probit", "normal_cdf"));
}

} // namespace credence::families
