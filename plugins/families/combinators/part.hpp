#pragma once

#include <credence/abilities.hpp>
#include <credence/likelihood.hpp>

#include <boost/container/small_vector.hpp>

namespace credence::families {

/// A changed copy of a list of operands.
using OperandList = boost::container::small_vector<Operand, 48>;

inline Operands view(const OperandList& operands) {
    return {operands.data(), operands.size()};
}

/// A distribution that another one is built on, with what is known of its operands.
class Part {
public:
    enum class Function { density, cdf, survival };

    struct Slot {
        std::size_t operand;
        /// How many numbers one row takes.
        std::size_t width;
        /// Whether the model gives it more than that.
        bool varies;
        /// Empty if they depend on parameters.
        std::vector<double> fixed;
    };

    /// `outer` names the distribution that it is an argument of.
    Part(const Given& given, std::string outer);
    /// One that takes no operands.
    explicit Part(std::shared_ptr<const Distribution> distribution)
        : distribution_(std::move(distribution)) {}

    /// The same operands, under a distribution that is built on this one.
    [[nodiscard]] Part wrapped_in(std::shared_ptr<const Distribution> wrapper) const;

    [[nodiscard]] const Distribution& distribution() const { return *distribution_; }
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] std::span<const Slot> slots() const { return slots_; }
    template <class Ability> [[nodiscard]] const Ability* as() const { return distribution_->as<Ability>(); }
    template <class Ability> [[nodiscard]] bool lacks() const { return as<Ability>() == nullptr; }
    /// For Distribution::needs.
    [[nodiscard]] Distribution::Parts alone() const { return {&distribution_, 1}; }

    /// Each throws InputError unless it has one number per row and, in turn, a CDF or no jumps.
    void require_scalar() const;
    void require_cumulative() const;
    void require_continuous() const;
    [[nodiscard]] bool discrete() const { return discrete_; }

    /// A range that holds its values in every row, whatever the parameters.
    [[nodiscard]] Range hull() const;
    /// Its bounds, with those that differ by row widened to hold for all rows.
    [[nodiscard]] Bounds shared_bounds() const;

    /// Whether all rows have the same arguments.
    [[nodiscard]] bool shared(Operands operands) const;
    /// Narrows its own operands to one row.
    void select_row(OperandList& operands, std::size_t row) const;
    [[nodiscard]] OperandList row_operands(Operands operands, std::size_t row) const;
    /// Gives each row of `out` that is NaN a draw within its bounds, if some tries give one. That is quick
    /// where the bounds keep much of the mass; inversion ends however little they keep.
    void draw_within(const Operand& lower, const Operand& upper, Operands operands, Random& random,
                     std::span<double> out, Scratch& scratch) const;
    /// Whether a row's arguments are within their ranges, as far as its abilities can tell.
    [[nodiscard]] bool valid(Operands operands, std::size_t row, Scratch& scratch) const;

    /// Its mean, or its centre where it has none. It must have Moments.
    void centre(Operands operands, std::span<double> out, Scratch& scratch) const;

    double evaluate(Function function, const Rows& rows, Scratch& scratch) const;
    /// Spends no time on the rows of weight 0, and leaves their elements of `each` as they are.
    double evaluate_weighted(Function function, const Rows& rows, Scratch& scratch) const;
    /// The same for any `work`, which may read one `other` operand, of one number of data per row.
    double on_weighted_rows(const Rows& rows, std::optional<std::size_t> other, Scratch& scratch,
                            const std::function<double(const Rows&)>& work) const;

private:
    void require_line() const;
    void add_slots(const Given& given, bool taken_whole);
    [[nodiscard]] Bounds widened(bool keep_shared) const;

    std::shared_ptr<const Distribution> distribution_;
    const Cumulative* cumulative_ = distribution_->as<Cumulative>();
    const Draw* draw_ = distribution_->as<Draw>();
    const Scalar* scalar_ = distribution_->as<Scalar>();
    bool discrete_ = scalar_ != nullptr && scalar_->bounds().range.whole;
    std::size_t width_ = distribution_->event().size();
    std::vector<Slot> slots_;
    std::string name_;
    std::string outer_;
    Position position_;
};

/// Declares an argument that is a distribution.
Argument distribution_argument(std::string name, std::string help, int rank = 0);

} // namespace credence::families
