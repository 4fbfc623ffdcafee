#include "part.hpp"

#include <credence/plugin.hpp>
#include <credence/process.hpp>
#include <credence/sdk/centred.hpp>
#include <credence/sdk/conditional.hpp>
#include <credence/sdk/incomplete.hpp>
#include <credence/sdk/mean_operand.hpp>
#include <credence/sdk/partly_discrete.hpp>
#include <credence/sdk/weighted.hpp>

namespace credence::families {
namespace {

/// The inner distribution's shortcut, which has the weights already and is not asked about their operand.
class WeightedShortcut final : public Shortcut {
public:
    WeightedShortcut(std::unique_ptr<Shortcut> inner, std::size_t weights)
        : inner_(std::move(inner)), weights_(weights) {}

    [[nodiscard]] Form form(std::size_t operand) const override {
        return operand == weights_ ? Form::by_row : inner_->form(operand);
    }
    double log_likelihood(Operands operands, bool with_gradient, Scratch& scratch) const override {
        return inner_->log_likelihood(operands, with_gradient, scratch);
    }

private:
    std::unique_ptr<Shortcut> inner_;
    std::size_t weights_;
};

class WeightedRows final : public Likelihood, public Weighted {
public:
    explicit WeightedRows(const Call& call)
        : part_(call["distribution"], "weighted"), weights_(call["weights"].operand) {}

    [[nodiscard]] const Distribution& unweighted() const override { return part_.distribution(); }
    [[nodiscard]] std::size_t weights() const override { return weights_; }

    [[nodiscard]] Shape event() const override { return unweighted().event(); }
    [[nodiscard]] bool takes_partial_rows() const override {
        return part_.as<Likelihood>()->takes_partial_rows();
    }
    [[nodiscard]] std::optional<BadValue> check(const Rows& rows) const override {
        return unweighted().check(rows);
    }

    double log_density(const Rows& rows, Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const double total = unweighted().log_density(reweighted(rows, frame.take(rows.count)), scratch);
        for (std::size_t row = 0; row < rows.each.size(); ++row) {
            const double weight = rows.operands[weights_].at(row);
            rows.each[row] = weight == 0 ? 0 : weight * rows.each[row];
        }
        return total;
    }

    [[nodiscard]] std::unique_ptr<Shortcut> bind(const Observations& observations) const override {
        std::vector<double> products(observations.rows.count);
        Observations inner = observations;
        inner.rows = reweighted(observations.rows, products);
        auto shortcut = part_.as<Likelihood>()->bind(inner);
        return shortcut ? std::make_unique<WeightedShortcut>(std::move(shortcut), weights_) : nullptr;
    }

private:
    [[nodiscard]] Parts needs(std::type_index ability) const override {
        return is_among<Likelihood>(ability) ? part_.alone() : Parts();
    }
    /// Predictions are unweighted. Any other ability might count each row once.
    [[nodiscard]] const Distribution* lender(std::type_index ability) const override {
        return is_among<Scalar, Cumulative, Draw, Moments, MeanOperand, Mode, Centred, Conditional,
                        Incomplete, PartlyDiscrete, Reviewer>(ability)
                   ? &unweighted()
                   : nullptr;
    }

    [[nodiscard]] Rows reweighted(Rows rows, std::span<double> products) const {
        const Operand& own = rows.operands[weights_];
        if (rows.weights.empty() && own.values.size() == rows.count) {
            rows.weights = own.values;
            return rows;
        }
        for (std::size_t row = 0; row < rows.count; ++row) {
            products[row] = rows.weight(row) * own.at(row);
        }
        rows.weights = products;
        return rows;
    }

    Part part_;
    std::size_t weights_;
};

} // namespace

CREDENCE_PLUGIN(plugin) {
    plugin.add(DistributionDeclaration{
        .name = "weighted",
        .help = "Each row counts as so many rows, as in a table of frequencies. Predictions are unweighted.",
        .arguments = {distribution_argument("distribution", "A likelihood whose rows are independent."),
                      {.name = "weights",
                       .range = range::non_negative,
                       .help = "How many rows each counts as. They need not be whole, and are not rescaled.",
                       .fixed = true,
                       .of_observation = true}},
        .make = [](const Call& call) { return std::make_unique<WeightedRows>(call); }});
}

} // namespace credence::families
