#include "baseline.hpp"

#include <credence/abilities.hpp>
#include <credence/error.hpp>
#include <credence/likelihood.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/by_row.hpp>
#include <credence/sdk/lanes.hpp>
#include <credence/sdk/special.hpp>

#include <algorithm>
#include <array>

namespace credence::families {
namespace {

template <class Formula>
void apply_lanes(std::span<const double> in, std::span<double> out, Formula formula) {
    for (std::size_t start = 0; start < in.size(); start += Lanes::width) {
        const std::size_t filled = Lanes::filled(start, in.size());
        formula(Lanes::load(&in[start], filled, 1)).store(&out[start], filled);
    }
}

class SplineHazard final : public Likelihood, public Scalar, public Cumulative, public Draw, public Moments {
public:
    SplineHazard(const Call& call, std::vector<double> knots)
        : baseline_(std::move(knots)), eta_(call["eta"].operand), log_rates_(call["log_rates"].operand) {
        // Gauss and Legendre's rule of six points, on stretches that halve towards 0, where a high risk puts
        // all the mass.
        constexpr std::array<std::pair<double, double>, 3> rule{{{0.2386191860831969, 0.4679139345726910},
                                                                 {0.6612093864662645, 0.3607615730481386},
                                                                 {0.9324695142031521, 0.1713244923791704}}};
        constexpr int halvings = 10;
        std::vector<double> ends(baseline_.knots().begin(), baseline_.knots().end());
        for (int halving = 0; halving < halvings; ++halving) {
            ends.insert(ends.begin() + 1, ends[1] / 2);
        }
        for (std::size_t end = 1; end < ends.size(); ++end) {
            const double reach = (ends[end] - ends[end - 1]) / 2;
            for (const auto& [offset, weight] : rule) {
                nodes_.insert(nodes_.end(),
                              {ends[end] - reach * (1 + offset), ends[end] - reach * (1 - offset)});
                node_weights_.insert(node_weights_.end(), 2, weight * reach);
            }
        }
    }

    [[nodiscard]] Bounds bounds() const override { return {range::non_negative}; }

    [[nodiscard]] std::optional<BadValue> check(const Rows& rows) const override {
        const auto times = rows.value.values;
        const auto bad = std::ranges::find_if(times, [](double time) { return time < 0; });
        return bad != times.end() ? std::optional(BadValue{{}, bad - times.begin(), "at least 0"})
                                  : std::nullopt;
    }

    double log_density(const Rows& rows, Scratch& scratch) const override {
        return evaluate<Part::density>(rows, scratch);
    }
    double log_cdf(const Rows& rows, Scratch& scratch) const override {
        return evaluate<Part::cdf>(rows, scratch);
    }
    double log_survival(const Rows& rows, Scratch& scratch) const override {
        return evaluate<Part::survival>(rows, scratch);
    }

    void draw(Operands operands, Random& random, std::span<double> out, Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const double* table = tabulate(operands, frame);
        for (std::size_t row = 0; row < out.size(); ++row) {
            out[row] = baseline_.time_of(table, random.exponential() * std::exp(-operands[eta_].at(row)));
        }
    }

    // The integrals of the survival S, and of 2 t S, which are closed after the last knot.
    void moments(Operands operands, std::span<double> mean, std::span<double> variance,
                 Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const double* table = tabulate(operands, frame);
        const std::span<double> integrals = frame.take(nodes_.size());
        std::ranges::transform(nodes_, integrals.begin(), [&](double time) {
            return Baseline::integral(table, baseline_.place_of(time));
        });
        const double end = baseline_.knots().back();
        const Baseline::Place last = baseline_.place_of(end);
        for (std::size_t row = 0; row < mean.size(); ++row) {
            const double risk = std::exp(operands[eta_].at(row));
            Lanes first = 0;
            Lanes second = 0;
            for (std::size_t start = 0; start < nodes_.size(); start += Lanes::width) {
                const std::size_t filled = Lanes::filled(start, nodes_.size());
                const Lanes exponent = -risk * Lanes::load(&integrals[start], filled, 0);
                const Lanes part = Lanes::load(&node_weights_[start], filled, 0) *
                                   exp(select(exponent < -700, -700, exponent));
                first += part;
                second += part * Lanes::load(&nodes_[start], filled, 0);
            }
            const double wait = 1 / (risk * Baseline::hazard(table, last));
            const double rest = wait * std::exp(-risk * Baseline::integral(table, last));
            mean[row] = sum(first) + rest;
            variance[row] = 2 * (sum(second) + rest * (end + wait)) - square(mean[row]);
            // Such a life ends within the first stretch, while the hazard is as at 0.
            if (risk * table[0] * nodes_[0] > 1) {
                variance[row] = square(mean[row] = 1 / (risk * table[0]));
            }
        }
    }

private:
    enum class Part { density, cdf, survival };

    const double* tabulate(Operands operands, Scratch::Frame& frame) const {
        const std::span<double> table = frame.take(baseline_.table_size());
        baseline_.tabulate(operands[log_rates_].values, table);
        return table.data();
    }

    template <Part Which> double evaluate(const Rows& rows, Scratch& scratch) const {
        Scratch::Frame frame(scratch);
        const double* table = tabulate(rows.operands, frame);
        const Operand& eta = rows.operands[eta_];
        const std::span<double> risks = frame.take(eta.values.size());
        apply_lanes(eta.values, risks, [](Lanes some) { return exp(some); });
        const std::span<double> slopes = frame.take(baseline_.table_size());
        std::ranges::fill(slopes, 0);
        const std::span<double> hazards = frame.take(rows.count);
        const std::span<double> results = frame.take(rows.count);
        for (std::size_t row = 0; row < rows.count; ++row) {
            const double time = rows.value.at(row);
            const Baseline::Place place = baseline_.place_of(std::clamp(time, 0.0, 1e100));
            const double risk = Operand{risks}.at(row);
            const double hazard = hazards[row] = Baseline::hazard(table, place);
            const double amount = time == infinity ? infinity : risk * Baseline::integral(table, place);
            results[row] = Which == Part::cdf        ? log1mexp(-amount)
                           : Which == Part::survival ? -amount
                           : time < 0                ? -infinity
                                                     : eta.at(row) - amount;
            if (const double weight = rows.weight(row); rows.with_gradient && weight != 0 &&
                                                        std::isfinite(results[row]) && time >= 0 &&
                                                        amount < infinity) {
                const double by_amount = Which == Part::cdf ? weight / std::expm1(amount) : -weight;
                const double by_hazard = Which == Part::density ? weight / hazard : 0;
                eta.add_gradient(row, by_amount * amount + (Which == Part::density ? weight : 0));
                Baseline::add_slopes(slopes.data(), place, by_hazard, by_amount * risk);
                if (!rows.value.gradient.empty()) {
                    rows.value.add_gradient(row, by_hazard * Baseline::trend(table, place) +
                                                     by_amount * risk * hazard);
                }
            }
        }
        if (rows.with_gradient) {
            baseline_.pull_back(rows.operands[log_rates_], slopes);
        }
        if (Which == Part::density) {
            apply_lanes(hazards, hazards, [](Lanes some) { return log(some); });
        }
        double total = 0;
        for (std::size_t row = 0; row < rows.count; ++row) {
            total += Which == Part::density ? record(rows, row, results[row] + hazards[row])
                                            : record_tail(rows, row, results[row]);
        }
        return total;
    }

    Baseline baseline_;
    std::size_t eta_;
    std::size_t log_rates_;
    std::vector<double> nodes_;
    std::vector<double> node_weights_;
};

std::unique_ptr<Distribution> make_spline_hazard(const Call& call) {
    const Given& given = call["knots"];
    const std::span<const double> knots = given.values.value_or(std::span<const double>());
    if (given.shape.rank() != 1 || knots.size() < 2 || knots[0] != 0 ||
        std::ranges::adjacent_find(knots, std::greater_equal()) != knots.end()) {
        throw InputError(given.position, "the knots must be a vector that rises from 0");
    }
    if (const Given& rates = call["log_rates"];
        rates.shape.rank() != 1 || rates.shape.size() != knots.size() + 2) {
        throw InputError(rates.position, "with these knots, log_rates must be a vector of " +
                                             std::to_string(knots.size() + 2));
    }
    return std::make_unique<SplineHazard>(call, std::vector(knots.begin(), knots.end()));
}

} // namespace
} // namespace credence::families

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(DistributionDeclaration{
        .name = "spline_hazard",
        .help = "A lifetime whose hazard is exp(eta) times a smooth baseline, as in Cox's model. The "
                "baseline is a sum of cubic B-splines, and stays constant after the last knot.",
        .arguments = {{.name = "eta", .help = "The log of the hazard ratio."},
                      {.name = "log_rates",
                       .help = "The logs of the splines' weights: two more than there are knots. Each is "
                               "near the log hazard at its time.",
                       .rank = 1},
                      {.name = "knots",
                       .range = range::non_negative,
                       .help = "Times that rise from 0.",
                       .rank = 1,
                       .fixed = true}},
        .make = families::make_spline_hazard});
}
