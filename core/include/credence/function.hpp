#pragma once

#include <credence/call.hpp>
#include <credence/scratch.hpp>

#include <functional>

namespace credence {

/// One call of a function in a model. Chains share it, so it keeps no state.
/// Outside its domain it gives NaN; it does not throw.
class CREDENCE_API Function {
public:
    /// How the result follows an operand.
    enum class Dependence {
        continuous,
        linear,   ///< affine in all such operands at once, while the others stay as they are
        stepwise, ///< constant but for jumps, as a comparison is
    };

    virtual ~Function();

    /// Not asked of an elementwise function.
    [[nodiscard]] virtual Shape shape() const { return {}; }
    /// Set if the result is labels, which depend on data alone. Its numbers are then levels, from 0.
    [[nodiscard]] virtual std::shared_ptr<const Levels> levels() const { return nullptr; }
    [[nodiscard]] virtual Dependence dependence(std::size_t /*operand*/) const {
        return Dependence::continuous;
    }
    /// For a function that runs along series, such as a recurrence: how many, none of which reads another.
    [[nodiscard]] virtual std::size_t series_count() const { return 0; }

    virtual void forward(Operands operands, std::span<double> result, Scratch& scratch) const = 0;
    /// Adds to the operands' gradients. Where `result_gradient` is zero it adds nothing, even if the
    /// derivative there is infinite or NaN: that is how `where` ignores the branch not taken.
    virtual void reverse(Operands operands, std::span<const double> result,
                         std::span<const double> result_gradient, Scratch& scratch) const = 0;
};

struct FunctionDeclaration {
    std::string name;
    std::string help{};
    std::vector<Argument> arguments{};
    /// Whether a call works element by element. If so the host works out the shape, and may evaluate any
    /// selection of the elements: each operand then has one value or as many as the result.
    std::function<bool(const Call&)> elementwise{};
    /// Throws InputError for shapes that make no sense.
    std::function<std::unique_ptr<Function>(const Call&)> make{};
    /// Whether a call sums up the rows of the data, so that new rows reuse its fitted result. One that turns
    /// an array into a number always does.
    std::function<bool(const Call&)> reduces{};
    /// For a function that holds a reduction, such as `x - mean(x)`: the call at new rows. Its operands are
    /// those of `call` and then those of `fitted`. It is only run forwards.
    std::function<std::unique_ptr<Function>(const Call& call, const Call& fitted)> make_for_new_rows{};
    /// For a call of data that can be undone: an elementwise function of the same operands, which takes a
    /// result in place of the first and gives the first. Null if it can't be undone. It is only run forwards.
    std::function<std::unique_ptr<Function>(const Call& fitted)> make_inverse{};
    /// Whether its arguments run along the same rows, so that the host lines them up by their labels.
    bool pairs_rows = true;
};

} // namespace credence
