#include "model/recursion/row_draw.hpp"

#include <credence/detail/lists.hpp>

#include <boost/container/small_vector.hpp>

#include <bit>

namespace credence {

RowDraw::RowDraw(std::shared_ptr<const Distribution> distribution, RowLayout layout, std::string name)
    : distribution_(std::move(distribution)), draw_(*distribution_->as<Draw>()), layout_(std::move(layout)),
      name_(std::move(name)) {
    layout_.operand_widths.insert(layout_.operand_widths.end(), {layout_.width, 0, 1});
}

void RowDraw::forward(Operands operands, std::span<double> result, Scratch& scratch) const {
    const Operands extra = operands.last(3);
    boost::container::small_vector<Operand, 8> own(operands.begin(), operands.end() - 3);
    std::ranges::copy(extra[0].values, result.begin());
    for (std::size_t row = 0; row < result.size() / layout_.width; ++row) {
        const std::span<double> out = result.subspan(row * layout_.width, layout_.width);
        if (!any_nan(out)) {
            continue;
        }
        for (std::size_t operand = 0; operand < own.size(); ++operand) {
            if (const std::size_t width = layout_.operand_widths[operand]; width > 0) {
                own[operand] = {operands[operand].values.subspan(row * width, width)};
            }
        }
        Random stream(std::bit_cast<std::uint64_t>(extra[1].at(0)), name_,
                      static_cast<std::uint64_t>(extra[2].at(row)));
        draw_.draw({own.data(), own.size()}, stream, out, scratch);
    }
}

void RowDraw::reverse(Operands /*operands*/, std::span<const double> /*result*/,
                      std::span<const double> /*result_gradient*/, Scratch& /*scratch*/) const {
    throw std::logic_error("a draw has no gradient");
}

} // namespace credence
