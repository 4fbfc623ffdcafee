#include "remaining_life.hpp"

#include <credence/abilities.hpp>
#include <credence/error.hpp>
#include <credence/likelihood.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/by_row.hpp>
#include <credence/sdk/lanes.hpp>
#include <credence/sdk/special.hpp>

#include <algorithm>

namespace credence::families {
namespace {

template <class Formula>
void apply_lanes(std::span<const double> in, std::span<double> out, Formula formula) {
    for (std::size_t start = 0; start < in.size(); start += Lanes::width) {
        const std::size_t filled = Lanes::filled(start, in.size());
        formula(Lanes::load(&in[start], filled, 1)).store(&out[start], filled);
    }
}

class SplineHazard final : public Likelihood,
                           public Scalar,
                           public Cumulative,
                           public Draw,
                           public Moments,
                           public MomentsWithin {
public:
    SplineHazard(const Call& call, std::vector<double> knots)
        : baseline_(std::move(knots)), eta_(call["eta"].operand), log_rates_(call["log_rates"].operand),
          width_(row_shape(call["log_rates"]).size()) {}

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
        const std::span<double> table = frame.take(baseline_.table_size());
        for (std::size_t row = 0; row < out.size(); ++row) {
            tabulate(operands, row, table);
            const double eta = operands[eta_].at(row);
            out[row] = std::isfinite(eta)
                           ? baseline_.time_of(table.data(), random.exponential() * std::exp(-eta))
                           : not_a_number;
        }
    }

    void moments(Operands operands, std::span<double> mean, std::span<double> variance,
                 Scratch& scratch) const override {
        constexpr double zero = 0;
        moments_within(operands, {{&zero, 1}}, {{&infinity, 1}}, mean, variance, scratch);
    }

    void moments_within(Operands operands, const Operand& lower, const Operand& upper, std::span<double> mean,
                        std::span<double> variance, Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const std::span<double> table = frame.take(baseline_.table_size());
        std::optional<RemainingLife> life;
        for (std::size_t row = 0; row < mean.size(); ++row) {
            if (const double from = std::max(lower.at(row), 0.0);
                tabulate(operands, row, table) || !life || life->from() != from) {
                life.emplace(baseline_, table.data(), from);
            }
            const MeanAndVariance found = upper.at(row) == infinity
                                              ? life->moments(std::exp(operands[eta_].at(row)))
                                              : MeanAndVariance();
            mean[row] = found.mean;
            variance[row] = found.variance;
        }
    }

private:
    enum class Part { density, cdf, survival };

    /// Whether the row has another baseline than the row before, and so a new table.
    bool tabulate(Operands operands, std::size_t row, std::span<double> table) const {
        const auto rates = [&](std::size_t one) { return row_of(operands[log_rates_].values, one, width_); };
        if (row > 0 && (operands[log_rates_].values.size() == width_ ||
                        std::ranges::equal(rates(row), rates(row - 1)))) {
            return false;
        }
        baseline_.tabulate(rates(row), table);
        return true;
    }

    /// For strata, whose baselines differ.
    template <Part Which> double evaluate_apart(const Rows& rows, Scratch& scratch) const {
        std::vector<Operand> operands(rows.operands.begin(), rows.operands.end());
        double total = 0;
        for (std::size_t row = 0; row < rows.count; ++row) {
            operands[eta_] = row_of(rows.operands[eta_], row, 1);
            operands[log_rates_] = row_of(rows.operands[log_rates_], row, width_);
            Rows one = rows;
            one.count = 1;
            one.value = row_of(rows.value, row, 1);
            one.operands = operands;
            one.weights = row_of(rows.weights, row, 1);
            one.each = row_of(rows.each, row, 1);
            total += evaluate<Which>(one, scratch);
        }
        return total;
    }

    template <Part Which> double evaluate(const Rows& rows, Scratch& scratch) const {
        if (rows.operands[log_rates_].values.size() > width_) {
            return evaluate_apart<Which>(rows, scratch);
        }
        Scratch::Frame frame(scratch);
        const std::span<double> numbers = frame.take(baseline_.table_size());
        tabulate(rows.operands, 0, numbers);
        const double* table = numbers.data();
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
    std::size_t width_;
};

std::unique_ptr<Distribution> make_spline_hazard(const Call& call) {
    const Given& given = call["knots"];
    const std::span<const double> knots = given.values.value_or(std::span<const double>());
    if (given.shape.rank() != 1 || knots.size() < 2 || knots[0] != 0 ||
        std::ranges::adjacent_find(knots, std::greater_equal()) != knots.end()) {
        throw InputError(given.position, "the knots must be a vector that rises from 0");
    }
    if (const Given& rates = call["log_rates"]; row_shape(rates).size() != knots.size() + 2) {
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
