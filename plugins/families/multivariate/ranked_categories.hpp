#pragma once

#include "categories.hpp"

#include <credence/sdk/detail/row_loop.hpp>
#include <credence/sdk/special.hpp>

namespace credence::families {

/// The category is the stretch between cutpoints into which `eta` plus symmetric noise falls. `Noise` gives
/// `log_cdf(z)` of a dual number, and `cdf(z)` on Lanes.
template <class Noise> class RankedCategories : public Categories {
public:
    explicit RankedCategories(const Call& call)
        : Categories(last_axis(call["cutpoints"]).size + 1), eta_(call["eta"].operand),
          cutpoints_(call["cutpoints"].operand) {}

    [[nodiscard]] std::optional<BadValue> check(const Rows& rows) const final {
        const auto fault = check_increasing(cutpoints_of(rows.operands).values, width(), cutpoints_);
        return fault ? fault : check_categories(rows, "there is one more than there are cutpoints");
    }

protected:
    /// How many cutpoints a row has.
    [[nodiscard]] std::size_t width() const { return size() - 1; }
    [[nodiscard]] const Operand& eta_of(Operands operands) const { return operands[eta_]; }
    [[nodiscard]] const Operand& cutpoints_of(Operands operands) const { return operands[cutpoints_]; }

    static bool valid(std::span<const double> cuts) {
        return std::all_of(cuts.begin(), cuts.end(), [](double cut) { return std::isfinite(cut); }) &&
               std::is_sorted(cuts.begin(), cuts.end());
    }
    static double cut_below(std::span<const double> cuts, std::size_t index) {
        return index > 0 ? cuts[index - 1] : -infinity;
    }
    static double cut_above(std::span<const double> cuts, std::size_t index) {
        return index < cuts.size() ? cuts[index] : infinity;
    }

private:
    Probabilities::Table tabulate(Operands operands, Scratch::Frame& frame) const final {
        const std::size_t count =
            std::max(eta_of(operands).values.size(), cutpoints_of(operands).values.size() / width());
        const Probabilities::Table table{frame.take(count * size()), {}, count, size()};
        const auto all_cuts = cutpoints_of(operands).values;
        const bool shared = all_cuts.size() == width();
        const detail::InputStream etas(eta_of(operands), false);
        for (std::size_t start = 0; start < count; start += Lanes::width) {
            const std::size_t filled = Lanes::filled(start, count);
            const Lanes eta = etas.read(start, filled);
            const auto by_row = [&](auto read) {
                Lanes numbers = read(row_of(all_cuts, start, width()));
                for (std::size_t lane = 1; !shared && lane < filled; ++lane) {
                    numbers.pack[lane] = read(row_of(all_cuts, start + lane, width()));
                }
                return numbers;
            };
            const Lanes::Mask sound =
                abs(eta) < infinity && by_row([](auto cuts) { return valid(cuts) ? 1 : 0; }) > 0;
            // The smaller tail at each cutpoint keeps its digits.
            Lanes low = -1;
            Lanes low_tail = 0;
            for (std::size_t index = 0; index < size(); ++index) {
                const Lanes high = index < width() ? by_row([&](auto cuts) { return cuts[index]; }) - eta : 1;
                const Lanes high_tail = index < width() ? Noise::cdf(-abs(high)) : 0;
                const Lanes mass =
                    select(low < 0 && high >= 0, 1 - low_tail - high_tail, abs(low_tail - high_tail));
                select(sound, mass, not_a_number).store(&table.plain[table.place(start, index)], filled);
                low = high;
                low_tail = high_tail;
            }
        }
        return table;
    }

    double log_tail(const Rows& rows, bool above, Scratch& /*scratch*/) const final {
        const Operand& eta = eta_of(rows.operands);
        const double side = above ? -1 : 1;
        double total = 0;
        for (std::size_t row = 0; row < rows.count; ++row) {
            const Operand cuts = row_of(cutpoints_of(rows.operands), row, width());
            const std::size_t split = categories_up_to(rows.value.at(row));
            if (!valid(cuts.values) || !std::isfinite(eta.at(row)) || std::isnan(rows.value.at(row))) {
                total += record_tail(rows, row, not_a_number);
            } else if (split == 0 || split == size()) {
                total += record_tail(rows, row, (split == 0) == above ? 0 : -infinity);
            } else {
                const auto tail =
                    Noise::log_cdf(Dual<double, 1>::input(side * (cuts.values[split - 1] - eta.at(row)), 0));
                total += record_tail(rows, row, tail.value);
                if (rows.with_gradient) {
                    const double slope = rows.weight(row) * side * tail.partials[0];
                    eta.add_gradient(row, -slope);
                    cuts.add_gradient(split - 1, slope);
                }
            }
        }
        return total;
    }

    std::size_t eta_;
    std::size_t cutpoints_;
};

/// `cdf` names the noise's distribution function, for the help.
template <class Family>
DistributionDeclaration ranked_family(const std::string& name, const std::string& cdf) {
    return {.name = name,
            .help = "One of K ranked categories, numbered from 1, with P(y <= k) = " + cdf +
                    "(cutpoints[k] - eta). A text outcome needs `levels` in its data source, to give the "
                    "ranking.",
            .arguments = {{.name = "eta",
                           .help = "The linear predictor. Larger values favour higher categories."},
                          {.name = "cutpoints",
                           .help = "K - 1 increasing numbers. Give them an `ordered` prior.",
                           .rank = 1,
                           .or_number = true}},
            .labels = DistributionDeclaration::Labels::ordered,
            .make = [](const Call& call) { return std::make_unique<Family>(call); }};
}

} // namespace credence::families
