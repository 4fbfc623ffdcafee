#include "blend.hpp"
#include "curve.hpp"
#include "matrix_supports.hpp"
#include "row_subset.hpp"
#include "truncation.hpp"
#include "zero.hpp"

#include <credence/plugin.hpp>
#include <credence/sdk/centred.hpp>
#include <credence/sdk/circular.hpp>
#include <credence/sdk/conditional.hpp>
#include <credence/sdk/incomplete.hpp>
#include <credence/sdk/partly_discrete.hpp>
#include <credence/sdk/vector_supports.hpp>

namespace credence::families {
namespace {

Range hull_of(std::span<const Part> parts) {
    Range hull = parts[0].hull();
    for (const Part& part : parts) {
        const Range own = part.hull();
        hull.includes_lower = own.lower < hull.lower
                                  ? own.includes_lower
                                  : hull.includes_lower || (own.lower == hull.lower && own.includes_lower);
        hull.includes_upper = own.upper > hull.upper
                                  ? own.includes_upper
                                  : hull.includes_upper || (own.upper == hull.upper && own.includes_upper);
        hull.lower = std::min(hull.lower, own.lower);
        hull.upper = std::max(hull.upper, own.upper);
        hull.whole = hull.whole && own.whole;
    }
    return hull;
}

template <class Kind> bool all_supported_by(std::span<const Part> parts) {
    return std::all_of(parts.begin(), parts.end(), [](const Part& part) {
        return dynamic_cast<const Kind*>(&part.as<Prior>()->support()) != nullptr;
    });
}

class Mixture final : public Likelihood,
                      public Prior,
                      public Scalar,
                      public Cumulative,
                      public Draw,
                      public Moments,
                      public Mode,
                      public Centred,
                      public Incomplete,
                      public Conditional,
                      public PartlyDiscrete {
public:
    explicit Mixture(Blend blend) : blend_(std::move(blend)), width_(event().size()) {
        for (const Part& part : blend_.parts) {
            inner_.push_back(part.alone()[0]);
        }
        if (!any_lacks<Scalar>()) {
            hull_ = hull_of(blend_.parts);
        }
        if (!any_lacks<Prior>()) {
            support_ = common_support();
        }
    }

    [[nodiscard]] Shape event() const override { return blend_.parts[0].distribution().event(); }
    [[nodiscard]] Bounds bounds() const override { return {hull_}; }
    [[nodiscard]] const Support& support() const override { return *support_; }
    [[nodiscard]] bool takes_partial_rows() const override {
        return std::all_of(blend_.parts.begin(), blend_.parts.end(),
                           [](const Part& part) { return part.as<Likelihood>()->takes_partial_rows(); });
    }

    double log_density(const Rows& rows, Scratch& scratch) const override {
        return blend_.evaluate(Part::Function::density, rows, scratch);
    }
    /// Beside a point at 0, any other outcome comes from the second part.
    [[nodiscard]] std::unique_ptr<Shortcut> bind(const Observations& observations) const override {
        if (blend_.weights.width() == blend_.weights.size()) {
            return nullptr;
        }
        const Part& other = blend_.parts[1];
        std::vector<Part::Slot> slots{{blend_.weights.operand(), 1, true, {}}};
        const auto is_zero = [&](std::size_t row) { return observations.rows.value.at(row) == 0; };
        auto shortcut = std::make_unique<SubsetsShortcut>();
        shortcut->subsets.emplace_back(observations, other.slots(), std::not_fn(is_zero))
            .take(other, Part::Function::density);
        shortcut->subsets.emplace_back(observations, slots, std::not_fn(is_zero))
            .take([this](const Rows& rows, Scratch& scratch) { return log_second_weight(rows, scratch); });
        std::ranges::copy(other.slots(), std::back_inserter(slots));
        shortcut->subsets.emplace_back(observations, slots, is_zero)
            .take([this](const Rows& rows, Scratch& scratch) { return log_density(rows, scratch); });
        return shortcut;
    }

    double log_cdf(const Rows& rows, Scratch& scratch) const override {
        return blend_.evaluate(Part::Function::cdf, rows, scratch);
    }
    double log_survival(const Rows& rows, Scratch& scratch) const override {
        return blend_.evaluate(Part::Function::survival, rows, scratch);
    }

    void draw(Operands operands, Random& random, std::span<double> out, Scratch& scratch) const override {
        blend_.draw(operands, random, out, false, scratch);
    }
    void draw_given(Operands operands, Random& random, std::span<double> rows,
                    Scratch& scratch) const override {
        blend_.draw(operands, random, rows, true, scratch);
    }
    void moments(Operands operands, std::span<double> mean, std::span<double> variance,
                 Scratch& scratch) const override {
        blend_.moments(operands, mean, variance, false, scratch);
    }
    void moments_given(Operands operands, std::span<double> rows, std::span<double> variance,
                       Scratch& scratch) const override {
        blend_.moments(operands, rows, variance, true, scratch);
    }
    void centre(Operands operands, std::span<double> out, Scratch& scratch) const override {
        blend_.centre(operands, out, scratch);
    }
    void complete(Operands operands, Random& random, std::span<double> rows,
                  Scratch& scratch) const override {
        blend_.complete(operands, random, rows, scratch);
    }

    void mode(Operands operands, std::span<double> out, Scratch& scratch) const override {
        for (std::size_t row = 0; row < out.size(); ++row) {
            const OperandList own = select_row(operands, row);
            std::vector<double> peaks(blend_.parts.size());
            for (std::size_t part = 0; part < peaks.size(); ++part) {
                blend_.parts[part].as<Mode>()->mode(view(own), {&peaks[part], 1}, scratch);
            }
            out[row] = find_mode(RowCurve(*this, view(own), scratch), hull_, peaks);
        }
    }

    [[nodiscard]] std::optional<BadValue> check(const Rows& rows) const override {
        std::optional<BadValue> fault = blend_.weights.check(rows.operands);
        for (std::size_t part = 0; part < blend_.parts.size() && !fault; ++part) {
            fault = blend_.parts[part].distribution().check({rows.count, {}, rows.operands});
        }
        for (std::size_t row = 0; row < rows.count && !fault && !rows.value.values.empty(); ++row) {
            fault = check_row(rows, row);
        }
        return fault;
    }

private:
    double log_second_weight(const Rows& rows, Scratch& scratch) const {
        return blend_.weights.sum_rows(
            rows, scratch, [&](const Probabilities::Table& table, std::size_t row, std::span<double> by_log) {
                if (!by_log.empty()) {
                    by_log[table.place(row, 1)] += rows.weight(row);
                }
                return record(rows, row, table.logs[table.place(row, 1)]);
            });
    }

    template <class Ability> [[nodiscard]] bool any_lacks() const {
        return std::ranges::any_of(blend_.parts, &Part::lacks<Ability>);
    }

    [[nodiscard]] Parts needs(std::type_index ability) const override {
        return is_among<Centred, Incomplete, PartlyDiscrete>(ability) ? Parts() : inner_;
    }
    [[nodiscard]] bool lacks(std::type_index ability) const override {
        // Angles repeat, and each part has a turn of its own.
        return (is_among<Prior, Cumulative, Mode>(ability) && has_angles_) ||
               (ability == typeid(Incomplete) &&
                (width_ > 1 || std::ranges::all_of(blend_.parts, &Part::lacks<Incomplete>))) ||
               (ability == typeid(Mode) && (as<Scalar>() == nullptr || any_lacks<Cumulative>())) ||
               (ability == typeid(Centred) && any_lacks<Moments>()) ||
               (ability == typeid(Prior) && !support_) ||
               ability == (blend_.point_beside_density ? typeid(Scalar) : typeid(PartlyDiscrete));
    }

    /// Null if the parts' supports may differ in ways that one map can't cover.
    [[nodiscard]] std::unique_ptr<Support> common_support() const {
        if (!any_lacks<Scalar>()) {
            return std::make_unique<IntervalSupport>(Bounds{hull_});
        }
        if (all_supported_by<VectorSupport>(blend_.parts)) {
            return std::make_unique<VectorSupport>(width_);
        }
        if (all_supported_by<SimplexSupport>(blend_.parts)) {
            return std::make_unique<SimplexSupport>(width_);
        }
        if (all_supported_by<CorrelationSupport>(blend_.parts)) {
            return std::make_unique<CorrelationSupport>(event().axes[0].size);
        }
        return nullptr;
    }

    [[nodiscard]] OperandList select_row(Operands operands, std::size_t row) const {
        OperandList own(operands.begin(), operands.end());
        const std::size_t weights = blend_.weights.operand();
        own[weights] = row_of(own[weights], row, blend_.weights.width());
        for (const Part& part : blend_.parts) {
            part.select_row(own, row);
        }
        return own;
    }

    /// An outcome need suit only one of the parts.
    [[nodiscard]] std::optional<BadValue> check_row(const Rows& rows, std::size_t row) const {
        const OperandList own = select_row(rows.operands, row);
        BadValue fault;
        for (const Part& part : blend_.parts) {
            const auto found = part.distribution().check({1, row_of(rows.value, row, width_), view(own)});
            if (!found) {
                return std::nullopt;
            }
            fault.element = row * width_ + found->element.value_or(0);
            if (!fault.rule.ends_with(found->rule)) {
                fault.rule += (fault.rule.empty() ? "" : ", or ") + found->rule;
            }
        }
        return fault;
    }

    Blend blend_;
    std::vector<std::shared_ptr<const Distribution>> inner_;
    std::size_t width_;
    bool has_angles_ = !std::ranges::all_of(blend_.parts, &Part::lacks<Circular>);
    Range hull_;
    std::unique_ptr<Support> support_;
};

/// What its density is a density of; nothing if it doesn't say.
std::string nature(const Part& part) {
    if (!part.lacks<PartlyDiscrete>()) {
        return "partly discrete";
    }
    if (part.discrete()) {
        return "discrete";
    }
    return part.lacks<Scalar>() && part.lacks<Prior>() ? "" : "continuous";
}

void require_alike(const Part& first, const Part& second, const Position& position) {
    const Shape one = first.distribution().event();
    const Shape other = second.distribution().event();
    if (one.rank() != other.rank() || one.size() != other.size()) {
        throw InputError(position,
                         "'" + first.name() + "' gives " + one.describe() + " per row, but '" +
                             second.name() + "' gives " + other.describe(),
                         "a mixture's components must describe values of one shape");
    }
    if (!nature(first).empty() && !nature(second).empty() && nature(first) != nature(second)) {
        throw InputError(position,
                         "'" + first.name() + "' is " + nature(first) + " and '" + second.name() + "' is " +
                             nature(second) + ", and a probability can't be added to a density",
                         "make all components discrete or all continuous; for extra zeros use zero_inflated");
    }
}

std::unique_ptr<Distribution> make_mixture(const Call& call) {
    Blend blend{Probabilities::of_vector(call["weights"]), {}};
    for (const Given& given : call.arguments) {
        if (given.distribution) {
            Part part(given, "mixture");
            for (const Part& earlier : blend.parts) {
                require_alike(earlier, part, given.position);
            }
            blend.parts.push_back(std::move(part));
        }
    }
    if (blend.weights.size() != blend.parts.size()) {
        throw InputError(
            call["weights"].position,
            "this mixture has " + std::to_string(blend.weights.size()) + " weights but " +
                std::to_string(blend.parts.size()) + " components",
            "give one weight per component, as in mixture([w, 1 - w], normal(a, 1), normal(b, 1))");
    }
    return std::make_unique<Mixture>(std::move(blend));
}

std::unique_ptr<Distribution> beside_zero(const Call& call, const Part& part) {
    return std::make_unique<Mixture>(Blend{
        Probabilities::of_chance(call["p_zero"]), {Part(std::make_shared<Zero>()), part}, !part.discrete()});
}

std::unique_ptr<Distribution> make_zero_inflated(const Call& call) {
    const Part part(call["distribution"], "zero_inflated");
    part.require_scalar();
    return beside_zero(call, part);
}

std::unique_ptr<Distribution> make_hurdle(const Call& call) {
    const Given& given = call["distribution"];
    const Part part(given, "hurdle");
    part.require_scalar();
    if (part.hull().lower < 0) {
        throw InputError(given.position,
                         "'hurdle' needs a distribution of counts or of positive numbers, and this '" +
                             part.name() + "' may be negative",
                         "use a family such as poisson or gamma, or else zero_inflated");
    }
    if (!part.discrete()) {
        return beside_zero(call, part);
    }
    part.require_cumulative();
    return beside_zero(call, part.wrapped_in(truncate(part, {.least = 1})));
}

Argument zero_argument(std::string help) {
    return {.name = "p_zero", .range = range::probability, .help = std::move(help), .links = {"inv_logit"}};
}

} // namespace
} // namespace credence::families

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    using namespace credence::families;
    Argument components =
        distribution_argument("components", "One distribution per weight: all discrete or all continuous.");
    components.repeats = true;
    plugin.add(
        DistributionDeclaration{.name = "mixture",
                                .help = "Each row comes from one of several distributions, chosen at random. "
                                        "If the components could swap "
                                        "roles, give their locations an `ordered` prior.",
                                .arguments = {probabilities_argument("weights", "component"), components},
                                .make = make_mixture});
    plugin.add(DistributionDeclaration{
        .name = "zero_inflated",
        .help = "Each row is 0 with probability p_zero, and otherwise comes from another distribution.",
        .arguments = {zero_argument("The probability of a 0 that is not the distribution's own."),
                      distribution_argument(
                          "distribution",
                          "A family of one number. If it is continuous, every 0 is an extra one.")},
        .make = make_zero_inflated});
    plugin.add(DistributionDeclaration{
        .name = "hurdle",
        .help = "Each row is 0 with probability p_zero, and otherwise comes from another distribution, given "
                "that it is above 0.",
        .arguments = {zero_argument("The probability of a 0."),
                      distribution_argument(
                          "distribution", "A family of positive numbers, or one of counts that has a CDF.")},
        .make = make_hurdle});
}
