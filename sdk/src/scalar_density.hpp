#pragma once

#include <credence/distribution.hpp>
#include <credence/sdk/detail/scalar_code.hpp>

#include <array>

namespace credence::detail {

/// One row's value and arguments, or the derivatives by them.
using Point = std::array<double, most_inputs>;
using Inputs = std::array<Operand, most_inputs>;

/// Where an input comes from, and what it may be.
struct Slot {
    static constexpr std::size_t absent = SIZE_MAX;

    std::size_t operand = absent;
    /// Set if it is one number, known for good.
    std::optional<double> constant{};
    Range range{};
    bool linked = false;
    /// The closed interval in which terms may see it.
    double lowest = 0;
    double highest = 0;

    [[nodiscard]] bool tame(double value) const {
        return value >= lowest && value <= highest && (!range.whole || value == std::floor(value));
    }
    [[nodiscard]] bool all_tame(std::span<const double> values) const;
};

/// The log density of one call of a scalar family.
class ScalarDensity {
public:
    /// Takes a slot for each input; their tame intervals are filled in here.
    ScalarDensity(const ScalarCode& code, std::vector<Slot> slots);

    [[nodiscard]] const ScalarCode& code() const { return code_; }
    [[nodiscard]] const std::vector<Slot>& slots() const { return slots_; }
    /// The input of that name, or 0 if the call has none.
    [[nodiscard]] std::size_t input_named(std::string_view name) const;
    /// The inputs that bound the value, or 0.
    [[nodiscard]] std::size_t lower() const { return lower_; }
    [[nodiscard]] std::size_t upper() const { return upper_; }
    [[nodiscard]] bool uses_terms() const { return uses_terms_; }

    [[nodiscard]] Inputs gather(const Operand& value, Operands operands) const;
    [[nodiscard]] Point point(const Inputs& inputs, std::size_t row) const;
    [[nodiscard]] bool valid_arguments(const Point& point) const;
    /// Whether its two bounds leave no value. Whole ones may coincide.
    [[nodiscard]] bool bounds_cross(const Point& point) const;
    [[nodiscard]] bool within_bounds(const Point& point) const;

    [[nodiscard]] double log_density(const Rows& rows) const;
    /// The weighted sum over rows, tame or not.
    [[nodiscard]] double any_rows(const Batch& batch) const;
    [[nodiscard]] bool tame(const Batch& batch) const;
    /// Whether the arguments of all rows are tame, and so within their ranges.
    [[nodiscard]] bool tame_arguments(const Operand* inputs) const;
    /// Of any row, tame or not.
    double log_density_at(const Point& point, unsigned wanted, Point& partials) const;
    /// The weighted sum of one term over tame rows.
    [[nodiscard]] double sum_term(const TermCode& term, const Batch& batch) const;

    /// The weighted sum of `formula(point, wanted, partials)` over the rows, or just once if they are alike.
    template <class Formula> double sum_rows(const Batch& batch, const Formula& formula) const;

private:
    void fold_constants();
    [[nodiscard]] double one_row(const Rows& rows) const;
    /// The result points into `inputs`.
    Batch part_of(const Batch& batch, std::size_t start, std::size_t count, Inputs& inputs) const;
    [[nodiscard]] double rows_one_by_one(const Batch& batch) const;
    [[nodiscard]] double mixed_rows(const Batch& batch) const;
    [[nodiscard]] double tame_rows(const Batch& batch) const;
    [[nodiscard]] bool shared(const Batch& batch, unsigned inputs) const;
    /// Counts a result that all rows share.
    [[nodiscard]] double spread(const Batch& batch, double result, const Point& partials,
                                unsigned inputs) const;

    ScalarCode code_;
    std::vector<Slot> slots_;
    std::size_t lower_ = 0;
    std::size_t upper_ = 0;
    bool uses_terms_ = false;
    bool tame_constants_ = true;
    Point constants_{};
    std::vector<std::size_t> varying_arguments_;
    /// The terms that read more than constants, and the sum of the others.
    std::vector<TermCode> live_terms_;
    double folded_ = 0;
};

template <class Formula> double ScalarDensity::sum_rows(const Batch& batch, const Formula& formula) const {
    std::array<std::size_t, most_inputs> by_row{};
    std::size_t by_row_count = 0;
    unsigned wanted = 0;
    Point point{};
    for (std::size_t input = 0; input < slots_.size(); ++input) {
        const Operand& operand = batch.inputs[input];
        point[input] = operand.values[0];
        wanted |= static_cast<unsigned>(batch.with_gradient && !operand.gradient.empty()) << input;
        if (operand.values.size() > 1) {
            by_row[by_row_count++] = input;
        }
    }
    if (by_row_count == 0) {
        Point partials{};
        const double result = formula(point, wanted, partials);
        return spread(batch, result, partials, wanted);
    }
    double total = 0;
    for (std::size_t row = 0; row < batch.count; ++row) {
        const double weight = batch.weights.empty() ? 1 : batch.weights[row];
        if (weight == 0 && batch.each.empty()) {
            continue;
        }
        for (std::size_t index = 0; index < by_row_count; ++index) {
            point[by_row[index]] = batch.inputs[by_row[index]].values[row];
        }
        Point partials{};
        const double result = formula(point, wanted, partials);
        if (!batch.each.empty()) {
            batch.each[row] += result;
        }
        if (weight == 0) {
            continue;
        }
        total += weight * result;
        for (unsigned rest = std::isfinite(result) ? wanted : 0; rest != 0; rest &= rest - 1) {
            const int input = std::countr_zero(rest);
            batch.inputs[input].add_gradient(row, weight * partials[input]);
        }
    }
    return total;
}

/// The map from a family's standard scale. `density` must outlive it.
std::unique_ptr<Support> make_standard_support(const ScalarDensity& density);
/// Null if the family has no terms or nothing is to be gained. `density` must outlive it.
std::unique_ptr<Shortcut> bind_terms(const ScalarDensity& density, const Observations& observations);

} // namespace credence::detail
