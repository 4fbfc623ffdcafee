#include "ranked_categories.hpp"

#include <credence/plugin.hpp>

namespace credence::families {
namespace {

struct LogisticNoise {
    template <class T> static T log_cdf(const T& z) { return -softplus(-z); }
    static Lanes cdf(Lanes z) { return inv_logit(z); }
};

class OrderedLogistic final : public RankedCategories<LogisticNoise> {
public:
    using RankedCategories::RankedCategories;

    double log_density(const Rows& rows, Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const Operand& eta = eta_of(rows.operands);
        const Operand& cutpoints = cutpoints_of(rows.operands);
        const bool shared = cutpoints.values.size() == width();
        const Gaps gaps{frame.take(size()), frame.take(size())};
        if (shared) {
            measure(cutpoints.values, gaps);
        }
        // By row: eta - high and low - eta, and then the derivatives of the softplus of each.
        const auto over = frame.take(rows.count);
        const auto under = frame.take(rows.count);
        const auto logs = frame.take(rows.count);
        for (std::size_t row = 0; row < rows.count; ++row) {
            const auto cuts = row_of(cutpoints.values, row, width());
            const std::size_t index = category(rows.value.at(row));
            over[row] = index < width() ? eta.at(row) - cuts[index] : -infinity;
            under[row] = index > 0 && index < size() ? cuts[index - 1] - eta.at(row) : -infinity;
        }
        apply_sigmoids(over, under, logs);

        double total = 0;
        for (std::size_t row = 0; row < rows.count; ++row) {
            const Operand cuts = row_of(cutpoints, row, width());
            const std::size_t index = category(rows.value.at(row));
            if (!shared) {
                measure(cuts.values, gaps);
            }
            const bool possible = index < size() && std::isfinite(eta.at(row));
            total += record(rows, row, possible ? logs[row] + gaps.logs[index] : -infinity);
            const double weight = rows.weight(row);
            if (rows.with_gradient && possible && weight != 0) {
                eta.add_gradient(row, weight * (under[row] - over[row]));
                if (index < width()) {
                    cuts.add_gradient(index, weight * (over[row] + gaps.slopes[index]));
                }
                if (index > 0) {
                    cuts.add_gradient(index - 1, -weight * (under[row] + gaps.slopes[index]));
                }
            }
        }
        return total;
    }

private:
    /// By category: log(1 - exp(low - high)), and its derivative by `high`.
    struct Gaps {
        std::span<double> logs;
        std::span<double> slopes;
    };

    void measure(std::span<const double> cuts, const Gaps& gaps) const {
        const bool sound = valid(cuts);
        for (std::size_t index = 0; index < size(); ++index) {
            const bool inner = index > 0 && index < width();
            const double rest = inner ? -std::expm1(cuts[index - 1] - cuts[index]) : 1;
            gaps.logs[index] = sound ? std::log(rest) : not_a_number;
            gaps.slopes[index] = (1 - rest) / rest;
        }
    }

    /// Gives -softplus(over) - softplus(under), and replaces both by their inv_logit.
    static void apply_sigmoids(std::span<double> over, std::span<double> under, std::span<double> logs) {
        for (std::size_t start = 0; start < logs.size(); start += Lanes::width) {
            const std::size_t filled = Lanes::filled(start, logs.size());
            Lanes straight = 0;
            Lanes excess = 0;
            for (const auto side : {over, under}) {
                const Lanes distance = Lanes::load(&side[start], filled, 0);
                // Vector exp has a slow path for results that underflow.
                const Lanes::Mask far = abs(distance) > 700;
                const Lanes odds = select(far, 0, exp(select(far, 0, -abs(distance))));
                (select(distance > 0, 1, odds) / (1 + odds)).store(&side[start], filled);
                straight += select(distance > 0, distance, 0);
                excess += odds + odds * excess;
            }
            (-straight - log1p(excess)).store(&logs[start], filled);
        }
    }
};

} // namespace

CREDENCE_PLUGIN(plugin) {
    plugin.add(ranked_family<OrderedLogistic>("ordered_logistic", "inv_logit"));
}

} // namespace credence::families
