#include "categories.hpp"

#include <credence/plugin.hpp>
#include <credence/sdk/conjugacy.hpp>
#include <credence/sdk/special.hpp>

#include <map>

namespace credence::families {
namespace {

/// Rows with the same probabilities enter by their counts.
class Counts final : public Shortcut {
public:
    Counts(const Probabilities& probabilities, const Observations& observations)
        : probabilities_(probabilities) {
        const Rows& rows = observations.rows;
        const bool shared = observations.sizes[probabilities.operand()] == probabilities.size();
        std::map<std::pair<std::size_t, std::size_t>, double> counts;
        for (std::size_t row = 0; row < rows.count; ++row) {
            if (rows.weight(row) != 0) {
                counts[{shared ? 0 : observations.cells[row],
                        static_cast<std::size_t>(rows.value.at(row)) - 1}] += rows.weight(row);
            }
        }
        for (const auto& [place, count] : counts) {
            places_.push_back(place.first * probabilities.size() + place.second);
            counts_.push_back(count);
        }
    }

    [[nodiscard]] Form form(std::size_t /*operand*/) const override { return Form::by_cell; }

    double log_likelihood(Operands operands, bool with_gradient, Scratch& scratch) const override {
        return probabilities_.sum_logs(operands, places_, counts_, with_gradient, scratch);
    }

private:
    const Probabilities& probabilities_;
    std::vector<std::size_t> places_;
    std::vector<double> counts_;
};

class Categorical final : public Categories, public Conjugate {
public:
    explicit Categorical(const Probabilities& probabilities)
        : Categories(probabilities.size()), probabilities_(probabilities) {}

    double log_density(const Rows& rows, Scratch& scratch) const override {
        return probabilities_.sum_rows(
            rows, scratch, [&](const Probabilities::Table& table, std::size_t row, std::span<double> by_log) {
                const std::size_t index = category(rows.value.at(row));
                if (index == size()) {
                    return record(rows, row, -infinity);
                }
                if (!by_log.empty()) {
                    by_log[table.place(row, index)] += rows.weight(row);
                }
                return record(rows, row, table.logs[table.place(row, index)]);
            });
    }

    [[nodiscard]] std::unique_ptr<Shortcut> bind(const Observations& observations) const override {
        return std::make_unique<Counts>(probabilities_, observations);
    }

    [[nodiscard]] std::optional<BadValue> check(const Rows& rows) const override {
        const auto fault = probabilities_.check(rows.operands);
        return fault ? fault : check_categories(rows, "p has " + std::to_string(size()) + " elements");
    }

    [[nodiscard]] Conjugacy conjugacy() const override {
        return {.pairs = {{"p", "dirichlet", [this](const KnownRow& row, std::span<double> alpha) {
                               alpha[category(row.outcome()[0])] += 1;
                           }}}};
    }

private:
    Probabilities::Table tabulate(Operands operands, Scratch::Frame& frame) const override {
        return probabilities_.evaluate(operands, frame);
    }

    double log_tail(const Rows& rows, bool above, Scratch& scratch) const override {
        return probabilities_.sum_rows(
            rows, scratch, [&](const Probabilities::Table& table, std::size_t row, std::span<double> by_log) {
                if (std::isnan(table.logs[table.place(row, 0)]) || std::isnan(rows.value.at(row))) {
                    return record_tail(rows, row, not_a_number);
                }
                const std::size_t split = categories_up_to(rows.value.at(row));
                const std::size_t first = above ? split : 0;
                const std::size_t last = above ? size() : split;
                if (last - first == size()) {
                    return record_tail(rows, row, 0);
                }
                double result = -infinity;
                for (std::size_t index = first; index < last; ++index) {
                    result = log_sum_exp(result, table.logs[table.place(row, index)]);
                }
                for (std::size_t index = first; index < last && !by_log.empty() && result > -infinity;
                     ++index) {
                    const std::size_t place = table.place(row, index);
                    by_log[place] += rows.weight(row) * std::exp(table.logs[place] - result);
                }
                return record_tail(rows, row, result);
            });
    }

    Probabilities probabilities_;
};

} // namespace
} // namespace credence::families

CREDENCE_PLUGIN(plugin) {
    using namespace credence::families;
    plugin.add(credence::DistributionDeclaration{
        .name = "categorical",
        .help = "One of K categories, numbered from 1. A text outcome's levels are numbered in their order.",
        .arguments = {probabilities_argument("p", "category")},
        .labels = credence::DistributionDeclaration::Labels::unordered,
        .make = [](const credence::Call& call) {
            return std::make_unique<Categorical>(Probabilities::of_vector(call["p"]));
        }});
}
