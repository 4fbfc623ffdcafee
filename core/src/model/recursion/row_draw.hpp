#pragma once

#include <credence/abilities.hpp>
#include <credence/function.hpp>

namespace credence {

/// How a function that works row by row divides its operands.
struct RowLayout {
    /// How many numbers one row has of each; 0 if the rows share it.
    std::vector<std::size_t> operand_widths;
    /// And of the result.
    std::size_t width = 1;
};

/// Draws the rows of a subject that are not known. Each row's random stream follows from a seed, the
/// subject's name and the row's number, so that a draw is a plain function and can be part of a cycle. It is
/// only run forwards.
///
/// Its operands are the distribution's; then the subject, with NaN in the rows to draw; the seed; and the
/// rows' numbers.
class RowDraw final : public Function {
public:
    /// The distribution can Draw. `layout` is of its own operands.
    RowDraw(std::shared_ptr<const Distribution> distribution, RowLayout layout, std::string name);

    [[nodiscard]] const RowLayout& layout() const { return layout_; }
    void forward(Operands operands, std::span<double> result, Scratch& scratch) const override;
    void reverse(Operands operands, std::span<const double> result, std::span<const double> result_gradient,
                 Scratch& scratch) const override;

private:
    std::shared_ptr<const Distribution> distribution_;
    const Draw& draw_;
    RowLayout layout_;
    std::string name_;
};

} // namespace credence
