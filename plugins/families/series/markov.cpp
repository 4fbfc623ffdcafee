#include "vector_arguments.hpp"

#include <credence/abilities.hpp>
#include <credence/detail/lists.hpp>
#include <credence/likelihood.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/by_row.hpp>
#include <credence/sdk/special.hpp>
#include <credence/series.hpp>

namespace credence::families {
namespace {

class Markov final : public Likelihood, public Scalar, public Draw, public Moments, public MarkovStep {
public:
    Markov(std::size_t states, Form form, std::size_t previous)
        : states_(states), form_(form), previous_(previous) {}

    [[nodiscard]] Bounds bounds() const override { return {range::whole(1, static_cast<double>(states_))}; }
    [[nodiscard]] Form markov_form() const override { return form_; }

    double log_density(const Rows& rows, Scratch& /*scratch*/) const override {
        double total = 0;
        for (std::size_t row = 0; row < rows.count; ++row) {
            const Operand chances = chances_in(rows.operands, row);
            const double value = rows.value.at(row);
            const bool valid = !chances.values.empty() && is_state(value);
            const auto state = static_cast<std::size_t>(valid ? value - 1 : 0);
            const double chance = valid ? chances.values[state] : 0;
            if (rows.with_gradient && chance > 0) {
                chances.add_gradient(state, rows.weight(row) / chance);
            }
            total += record(rows, row, std::log(chance));
        }
        return total;
    }

    void draw(Operands operands, Random& random, std::span<double> out, Scratch& /*scratch*/) const override {
        for (std::size_t row = 0; row < out.size(); ++row) {
            const std::span<const double> chances = chances_in(operands, row).values;
            double left = random.uniform();
            out[row] = not_a_number;
            for (std::size_t state = 0; state < chances.size() && left > 0; ++state) {
                left -= chances[state];
                out[row] = chances[state] > 0 ? static_cast<double>(state + 1) : out[row];
            }
        }
    }

    void moments(Operands operands, std::span<double> mean, std::span<double> variance,
                 Scratch& /*scratch*/) const override {
        for (std::size_t row = 0; row < mean.size(); ++row) {
            const std::span<const double> chances = chances_in(operands, row).values;
            mean[row] = variance[row] = chances.empty() ? not_a_number : 0;
            for (double state = 1; const double chance : chances) {
                mean[row] += chance * state++;
            }
            for (double state = 1; const double chance : chances) {
                variance[row] += chance * square(state++ - mean[row]);
            }
        }
    }

    [[nodiscard]] std::optional<BadValue> check(const Rows& rows) const override {
        for (const std::size_t operand : {form_.initial, form_.transitions}) {
            if (auto fault = check_simplexes(rows.operands[operand].values, states_, operand)) {
                return fault;
            }
        }
        return check_outcomes(rows.value.values, bounds().range);
    }

private:
    [[nodiscard]] bool is_state(double value) const {
        return range::whole(1, static_cast<double>(states_)).holds(value);
    }

    /// Of the next state. Empty unless they are probabilities that sum to 1.
    [[nodiscard]] Operand chances_in(Operands operands, std::size_t row) const {
        const double previous = operands[previous_].at(row);
        if (previous != 0 && !is_state(previous)) {
            return {};
        }
        const Operand chances = previous == 0
                                    ? row_of(operands[form_.initial], row, states_)
                                    : row_of(row_of(operands[form_.transitions], row, states_ * states_),
                                             static_cast<std::size_t>(previous) - 1, states_);
        const bool valid =
            std::ranges::min(chances.values) >= 0 && std::abs(total_of(chances.values) - 1) <= 1e-6;
        return valid ? chances : Operand();
    }

    std::size_t states_;
    Form form_;
    std::size_t previous_;
};

std::unique_ptr<Distribution> make_markov(const Call& call) {
    const Given& initial = call["initial"];
    const Given& transitions = call["transitions"];
    const std::size_t states = initial.shape.axes.back().size;
    const auto square = std::span(transitions.shape.axes).last(2);
    if (states < 2 || square[0].size != states || square[1].size != states) {
        throw InputError(
            transitions.position,
            "the transitions are " + transitions.shape.describe() + ", and the initial probabilities " +
                initial.shape.describe(),
            "with K states, at least 2, give K probabilities and a K x K matrix, or one for each row");
    }
    if (call.find("previous") == nullptr) {
        throw InputError("markov needs a line of its own, under `priors` or `likelihood`",
                         "write `state: markov(initial, transitions)`");
    }
    return std::make_unique<Markov>(states, MarkovStep::Form{initial.operand, transitions.operand},
                                    call["previous"].operand);
}

} // namespace
} // namespace credence::families

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(DistributionDeclaration{
        .name = "markov",
        .help = "A chain of the states 1 to K along each series, with one for each row. As a prior it is a "
                "hidden chain, and is summed out.",
        .arguments = {{.name = "initial",
                       .range = range::probability,
                       .help = "The probabilities of the states in a series' first row.",
                       .rank = 1},
                      {.name = "transitions",
                       .range = range::probability,
                       .help = "Element [i, j] is the probability that j follows i. With a matrix for each "
                               "row, a row's own leads into it.",
                       .rank = 2},
                      {.name = "previous",
                       .range = range::count,
                       .help = "Supplied by Credence: the state in the row before.",
                       .optional = true,
                       .by_name = true,
                       .previous = true}},
        .labels = DistributionDeclaration::Labels::unordered,
        .make = families::make_markov});
}
