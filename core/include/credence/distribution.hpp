#pragma once

#include <credence/call.hpp>
#include <credence/scratch.hpp>

#include <algorithm>
#include <functional>
#include <typeindex>

namespace credence {

/// What to evaluate: `count` rows. The value and each operand hold one row's numbers, which then
/// serve all rows, or those of every row.
struct Rows {
    std::size_t count = 1;
    Operand value{};
    Operands operands{};
    /// One per row, of any sign; empty means all 1. A row of weight 0 adds nothing, whatever it holds.
    std::span<const double> weights{};
    /// If not empty, receives each row's own result, unweighted.
    std::span<double> each{};
    /// Whether to add the weighted sum's derivatives to the gradients of the value and the operands.
    bool with_gradient = false;

    [[nodiscard]] double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
};

/// A number in the data that a distribution can never take. The host adds the variable, row and value.
struct BadValue {
    /// Without one, the outcome is at fault.
    std::optional<std::size_t> operand{};
    /// Without one, the variable as a whole is at fault.
    std::optional<std::size_t> element{};
    /// Words that follow "must be": "at most n, which is 11".
    std::string rule{};
};

/// One call of a distribution in a model: what a Likelihood and a Prior have in common.
/// Chains share it, so it keeps no state, unless it is declared `one_per_chain`.
class CREDENCE_API Distribution {
public:
    virtual ~Distribution();

    /// The shape of one row's value.
    [[nodiscard]] virtual Shape event() const { return {}; }

    /// The weighted sum of the rows' log densities, constants included. A value outside the support,
    /// or an argument that is NaN or outside its range, gives -infinity.
    virtual double log_density(const Rows& rows, Scratch& scratch) const = 0;

    /// Looks at the data once, before any sampling. The values of operands that depend on parameters are
    /// empty, as is the value of a prior. An outcome that is NaN is missing.
    [[nodiscard]] virtual std::optional<BadValue> check(const Rows& /*rows*/) const { return {}; }

    /// This distribution as a Likelihood, a Prior or another ability, such as those of abilities.hpp; null if
    /// it isn't one. An ability that reads its call's arguments by name has a member `reads_call`.
    template <class Ability> [[nodiscard]] const Ability* as() const {
        if (lacks(typeid(Ability))) {
            return nullptr;
        }
        if (const auto* own = dynamic_cast<const Ability*>(this)) {
            const auto has_it = [](const auto& part) { return part->template as<Ability>() != nullptr; };
            return std::ranges::all_of(needs(typeid(Ability)), has_it) ? own : nullptr;
        }
        if constexpr (std::is_base_of_v<Distribution, Ability> || requires { Ability::reads_call; }) {
            return nullptr;
        } else {
            const Distribution* inner = lender(typeid(Ability));
            return inner != nullptr ? inner->as<Ability>() : nullptr;
        }
    }

    using Parts = std::span<const std::shared_ptr<const Distribution>>;

protected:
    /// Withdraws an ability.
    [[nodiscard]] virtual bool lacks(std::type_index /*ability*/) const { return false; }
    /// For an ability that a wrapper implements: the distributions inside it that must have it too.
    [[nodiscard]] virtual Parts needs(std::type_index /*ability*/) const { return {}; }
    /// For one that it doesn't: the distribution inside it that answers in its place, if any. Likelihood,
    /// Prior and an ability that `reads_call` are never lent.
    [[nodiscard]] virtual const Distribution* lender(std::type_index /*ability*/) const { return nullptr; }
};

/// Whether an ability is one of those listed.
template <class... Abilities> bool is_among(std::type_index ability) {
    return ((ability == typeid(Abilities)) || ...);
}

struct DistributionDeclaration {
    /// Whether an outcome may be a column of labels, which then count as 1 to K.
    enum class Labels {
        refused,
        unordered,
        ordered, ///< only if the data source gives their order
    };

    std::string name;
    std::string help{};
    std::vector<Argument> arguments{};
    /// False if `log_density` ignores `with_gradient`. Only gradient-free samplers then run.
    bool has_gradient = true;
    /// False if the density has no finite integral.
    bool proper = true;
    /// Set if the object is not thread-safe. `make` is then called again for each chain.
    bool one_per_chain = false;
    /// Set if it brings its own observations. The outcome's name is then only a label, with no values.
    bool own_data = false;
    Labels labels = Labels::refused;
    /// Gives a Likelihood, a Prior or both. Throws InputError for a call that makes no sense.
    std::function<std::unique_ptr<Distribution>(const Call&)> make{};

    // What a front end may know before it writes a call. `scalar_family` fills in the first two.

    /// Set if it is continuous, has a CDF, and reaches down to -infinity whatever its arguments.
    bool unbounded_below = false;
    /// The argument that is its least value, if it has one.
    std::string lower_bound{};
    /// Set if one row's value is a matrix.
    bool of_matrix = false;

    /// Set if it wants Call::times.
    bool reads_times = false;
    /// The arguments that shift and stretch its value, if it has both, or its value's log if `of_log` is set.
    std::string location{};
    std::string scale{};
    bool of_log = false;
};

} // namespace credence
