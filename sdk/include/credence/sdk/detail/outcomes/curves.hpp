#pragma once

// Marginal means as a table, and along one predictor as a figure.

#include <credence/sdk/detail/cells.hpp>
#include <credence/sdk/detail/outcomes/marginal.hpp>

namespace credence {

struct CurveQuestion {
    /// A column of numbers or of labels.
    Config x;
    Config by{};
    /// Along a column of numbers.
    std::size_t points = 41;
    bool shows_data = true;
    double mass = 0.9;
    /// The rest of the question. Its `set` and `by` are replaced.
    MarginalQuestion marginal{};
};

class Curves {
public:
    /// The table outlives it. Throws InputError.
    Curves(const Model& model, RowTable& table, CurveQuestion question);

    [[nodiscard]] const MarginalPlan& plan() const { return plan_; }
    [[nodiscard]] Figure figure(const Averages& averages) const;

private:
    void add_data(Table& table) const;
    [[nodiscard]] std::string group_name(std::size_t subgroup) const;
    [[nodiscard]] Value x_of(std::uint32_t code) const;

    const RowTable& table_;
    CurveQuestion question_;
    std::size_t column_;
    bool continuous_;
    bool has_dates_ = false;
    std::vector<std::uint32_t> codes_;
    MarginalPlan plan_;
};

/// The table `name`: the settings, the subgroup and any label, and then the summary of each average.
Table means_table(std::string name, const MarginalPlan& plan, const Response& fitted,
                  const Averages& averages, double mass);
/// Adds a column for each of those names, with an underscore after any that a statistic has.
void add_key_columns(std::vector<std::string>& columns, std::span<const std::string> names);
/// A label of the outcome, as a number if it is one.
Value label_value(const Response& fitted, std::size_t label);

} // namespace credence
