#include "scalar_density.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/centred.hpp>
#include <credence/sdk/gaussian.hpp>
#include <credence/sdk/interval_support.hpp>
#include <credence/sdk/mean_operand.hpp>
#include <credence/sdk/scalar_family.hpp>

#include <algorithm>

namespace credence::detail {
namespace {

std::vector<Slot> slots_of(const ScalarCode& code, const Call& call) {
    std::vector<Slot> slots{{.range = code.support}};
    for (const Argument& argument : code.arguments) {
        const Given* given = call.find(argument.name);
        if (given == nullptr) {
            slots.push_back({.constant = 0});
            continue;
        }
        const bool linked = !given->link.empty();
        slots.push_back({given->operand, {}, linked ? range::extended_real : argument.range, linked});
        if (given->values && given->values->size() == 1) {
            slots.back().constant = given->values->front();
        }
    }
    return slots;
}

class ScalarDistribution final : public Likelihood,
                                 public Prior,
                                 public Scalar,
                                 public Draw,
                                 public Moments,
                                 public MeanOperand,
                                 public MomentsWithin,
                                 public Mode,
                                 public Centred,
                                 public Cumulative,
                                 public Standardized,
                                 public LocationScale,
                                 public Conjugate {
public:
    ScalarDistribution(const ScalarCode& code, const Call& call)
        : density_(code, slots_of(code, call)), support_(bounds()),
          standard_support_(code.scaling == nullptr ? nullptr : make_standard_support(density_)),
          link_(join(call.arguments, "", &Given::link)) {}

    double log_density(const Rows& rows, Scratch& /*scratch*/) const override {
        return density_.log_density(rows);
    }

    [[nodiscard]] std::optional<BadValue> check(const Rows& rows) const override {
        const Inputs inputs = density_.gather(rows.value, rows.operands);
        for (std::size_t row = 0; row < rows.count; ++row) {
            if (auto bad = rows.weight(row) == 0 ? std::nullopt : check_row(inputs, row)) {
                return bad;
            }
        }
        return {};
    }

    [[nodiscard]] std::unique_ptr<Shortcut> bind(const Observations& observations) const override {
        if (code().bind != nullptr) {
            std::vector<std::size_t> operands;
            for (const Slot& slot : std::span(density_.slots()).subspan(1)) {
                operands.push_back(slot.operand);
            }
            if (auto shortcut = code().bind(observations, operands)) {
                return shortcut;
            }
        }
        return bind_terms(density_, observations);
    }

    [[nodiscard]] const Support& support() const override { return support_; }
    [[nodiscard]] const Support& standard_support() const override { return *standard_support_; }
    [[nodiscard]] Variate variate() const override {
        return !has_location_and_scale()                          ? Variate::other
               : code().scaling->normal == Scaling::Normal::value ? Variate::normal
                                                                  : Variate::centred;
    }
    [[nodiscard]] std::optional<Formula> mean_formula() const override {
        const std::vector<Slot>& slots = density_.slots();
        for (std::size_t input = 1; input < slots.size(); ++input) {
            if (slots[input].operand == Slot::absent || slots[input].range.lower > -infinity ||
                slots[input].range.upper < infinity) {
                continue;
            }
            const Formula::Link own = !slots[input].linked ? Formula::Link::none
                                      : link_ == "exp"     ? Formula::Link::exp
                                                           : Formula::Link::inv_logit;
            for (std::size_t factor = 0; factor < slots.size(); ++factor) {
                if ((factor == 0 || code().arguments[factor - 1].fixed) && factor != input &&
                    is_mean(input, own, factor)) {
                    return Formula{slots[input].operand, own,
                                   factor > 0 ? std::optional(slots[factor].operand) : std::nullopt};
                }
            }
        }
        return std::nullopt;
    }
    [[nodiscard]] Conjugacy conjugacy() const override { return code().conjugacy(); }

    [[nodiscard]] Form location_and_scale() const override {
        const Scaling& scaling = *code().scaling;
        return {slot_named(scaling.location).operand, slot_named(scaling.scale).operand,
                scaling.normal != Scaling::Normal::nothing, scaling.normal == Scaling::Normal::log_of_value};
    }

    [[nodiscard]] Bounds bounds() const override {
        Bounds result{code().support};
        if (density_.lower() != 0) {
            result.lower_operands.push_back(density_.slots()[density_.lower()].operand);
        }
        if (density_.upper() != 0) {
            result.upper_operands.push_back(density_.slots()[density_.upper()].operand);
        }
        return result;
    }

    void draw(Operands operands, Random& random, std::span<double> out, Scratch& /*scratch*/) const override {
        fill(operands, out,
             [&](const double* arguments, std::size_t) { return code().draw(random, arguments); });
    }
    void moments(Operands operands, std::span<double> mean, std::span<double> variance,
                 Scratch& /*scratch*/) const override {
        fill(operands, mean, code().mean);
        fill(operands, variance, code().variance);
    }
    void moments_within(Operands operands, const Operand& lower, const Operand& upper, std::span<double> mean,
                        std::span<double> variance, Scratch& /*scratch*/) const override {
        std::ranges::fill(variance, not_a_number);
        fill(operands, mean, [&](const double* arguments, std::size_t row) {
            const MeanAndVariance found = lower.at(row) < upper.at(row)
                                              ? code().moments_within(lower.at(row), upper.at(row), arguments)
                                              : MeanAndVariance();
            variance[row] = found.variance;
            return found.mean;
        });
    }

    void mode(Operands operands, std::span<double> out, Scratch& /*scratch*/) const override {
        fill(operands, out, code().mode);
    }
    void centre(Operands operands, std::span<double> out, Scratch& /*scratch*/) const override {
        fill(operands, out, code().centre);
    }

    double log_cdf(const Rows& rows, Scratch& /*scratch*/) const override {
        return log_tail(Tail::lower, rows);
    }
    double log_survival(const Rows& rows, Scratch& /*scratch*/) const override {
        return log_tail(Tail::upper, rows);
    }

protected:
    [[nodiscard]] bool lacks(std::type_index ability) const override {
        return (ability == typeid(Prior) && code().support.whole) ||
               (ability == typeid(Draw) && code().draw == nullptr) ||
               (is_among<Moments, MeanOperand>(ability) && code().mean == nullptr) ||
               (ability == typeid(MomentsWithin) && code().moments_within == nullptr) ||
               (ability == typeid(Mode) && code().mode == nullptr) ||
               (ability == typeid(Centred) && code().centre == nullptr) ||
               (ability == typeid(Cumulative) && code().log_tail == nullptr) ||
               (ability == typeid(Conjugate) && code().conjugacy == nullptr) ||
               (ability == typeid(Standardized) && standard_support_ == nullptr) ||
               (ability == typeid(LocationScale) && !has_location_and_scale());
    }

private:
    [[nodiscard]] const ScalarCode& code() const { return density_.code(); }

    [[nodiscard]] const Slot& slot_named(std::string_view name) const {
        return density_.slots()[density_.input_named(name)];
    }

    /// A family's mean is a closed form, which a few dozen random arguments tell from any other.
    [[nodiscard]] bool is_mean(std::size_t input, Formula::Link link, std::size_t factor) const {
        Random random(0);
        int agreed = 0;
        for (int trial = 0; trial < 40; ++trial) {
            Point point{1};
            for (std::size_t place = 1; place < density_.slots().size(); ++place) {
                const Range& range = density_.slots()[place].range;
                const double size = std::exp(2 * random.normal());
                const double value = range.lower == -infinity ? random.normal() * size
                                     : range.upper == infinity
                                         ? range.lower + size
                                         : std::lerp(range.lower, range.upper, random.uniform());
                point[place] = range.whole ? std::ceil(value) : value;
            }
            double mean = code().mean(&point[1]);
            mean = std::isnan(mean) && code().centre != nullptr ? code().centre(&point[1]) : mean;
            const double expected = Formula::through(link, point[input]) * point[factor];
            agreed += mean == expected || std::abs(mean - expected) <= 1e-12 * std::abs(expected) ? 1 : 0;
        }
        return agreed == 40;
    }
    [[nodiscard]] bool has_location_and_scale() const {
        const auto plain = [](const Slot& slot) { return slot.operand != Slot::absent && !slot.linked; };
        return code().scaling != nullptr && plain(slot_named(code().scaling->location)) &&
               plain(slot_named(code().scaling->scale));
    }

    /// What is missing or depends on parameters is NaN, and so breaks no rule.
    [[nodiscard]] std::optional<BadValue> check_row(const Inputs& inputs, std::size_t row) const {
        const Point point = density_.point(inputs, row);
        const std::size_t lower = density_.lower();
        const std::size_t upper = density_.upper();
        const auto element = [&](std::size_t input) { return inputs[input].values.size() == 1 ? 0 : row; };
        const auto rule = [&](const char* relation, std::size_t input) {
            return relation + code().arguments[input - 1].name + ", which is " + number_text(point[input]);
        };
        if (density_.bounds_cross(point)) {
            return BadValue{density_.slots()[upper].operand, element(upper),
                            rule(code().support.whole ? "at least " : "above ", lower)};
        }
        if (!std::isnan(point[0]) && !code().outcomes.holds(point[0])) {
            return BadValue{{}, element(0), code().outcomes.describe()};
        }
        if (lower != 0 && point[0] < point[lower]) {
            return BadValue{{}, element(0), rule("at least ", lower)};
        }
        if (upper != 0 && point[0] > point[upper]) {
            return BadValue{{}, element(0), rule("at most ", upper)};
        }
        return {};
    }

    void fill(Operands operands, std::span<double> out, Statistic statistic) const {
        fill(operands, out, [=](const double* arguments, std::size_t) { return statistic(arguments); });
    }

    template <class Compute>
    void fill(Operands operands, std::span<double> out, const Compute& formula) const {
        const Inputs inputs = density_.gather({}, operands);
        const bool all_valid = out.size() > 1 && density_.lower() * density_.upper() == 0 &&
                               density_.tame_arguments(inputs.data());
        Point point{};
        std::array<std::size_t, most_inputs> by_row{};
        std::size_t by_row_count = 0;
        for (std::size_t input = 1; !out.empty() && input < density_.slots().size(); ++input) {
            point[input] = inputs[input].values[0];
            by_row[by_row_count] = input;
            by_row_count += inputs[input].values.size() > 1 ? 1 : 0;
        }
        for (std::size_t row = 0; row < out.size(); ++row) {
            for (const std::size_t input : std::span(by_row).first(by_row_count)) {
                point[input] = inputs[input].values[row];
            }
            out[row] = all_valid || density_.valid_arguments(point) ? formula(&point[1], row) : not_a_number;
        }
    }

    [[nodiscard]] double log_tail(Tail tail, const Rows& rows) const {
        if (rows.count == 0) {
            return 0;
        }
        std::fill(rows.each.begin(), rows.each.end(), 0);
        const Inputs inputs = density_.gather(rows.value, rows.operands);
        const Batch batch{inputs.data(), rows.count, rows.weights, rows.each, rows.with_gradient};
        const auto differs = [](const Operand& input) { return input.values.size() > 1; };
        if (const auto on_lanes = code().tame_tails[tail == Tail::lower ? 0 : 1];
            on_lanes != nullptr && density_.lower() + density_.upper() == 0 &&
            std::ranges::any_of(inputs, differs) && density_.tame(batch)) {
            return on_lanes(batch);
        }
        return density_.sum_rows(batch, [&](const Point& point, unsigned wanted, Point& partials) {
            return log_tail_at(tail, point, wanted, partials);
        });
    }

    double log_tail_at(Tail tail, Point point, unsigned wanted, Point& partials) const {
        if (std::isnan(point[0]) || !density_.valid_arguments(point)) {
            return not_a_number;
        }
        const Range& support = code().support;
        const double value = point[0] = support.whole ? std::floor(point[0]) : point[0];
        const double lower =
            std::max(support.lower, density_.lower() == 0 ? -infinity : point[density_.lower()]);
        const double upper =
            std::min(support.upper, density_.upper() == 0 ? infinity : point[density_.upper()]);
        if (value < lower || (value == lower && !(support.whole && support.holds(value)))) {
            return tail == Tail::lower ? -infinity : 0;
        }
        if (value >= upper) {
            return tail == Tail::lower ? 0 : -infinity;
        }
        return code().log_tail(tail, point.data(), wanted, partials.data());
    }

    ScalarDensity density_;
    IntervalSupport support_;
    std::unique_ptr<Support> standard_support_;
    /// The one that the host took off an argument, if any.
    std::string link_;
};

} // namespace

std::unique_ptr<Distribution> make_scalar(const ScalarCode& code, const Call& call) {
    return std::make_unique<ScalarDistribution>(code, call);
}

} // namespace credence::detail
