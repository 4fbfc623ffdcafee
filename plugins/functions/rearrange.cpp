#include "rearrange.hpp"

#include <algorithm>

namespace credence::functions {
namespace {

/// Evenly spaced elements of an array.
struct Stride {
    std::size_t start = 0;
    std::size_t step = 1;

    [[nodiscard]] std::size_t at(std::size_t index) const { return start + index * step; }
};

struct Move {
    std::size_t operand;
    std::size_t count;
    Stride from;
    Stride to;
};

/// An element that no move fills is 0.
class Rearrangement final : public Function {
public:
    Rearrangement(Shape shape, std::vector<Move> moves) : shape_(std::move(shape)), moves_(std::move(moves)) {
        for (const Move& move : moves_) {
            filled_ += move.count;
        }
    }

    [[nodiscard]] Shape shape() const override { return shape_; }
    [[nodiscard]] Dependence dependence(std::size_t /*operand*/) const override { return Dependence::linear; }

    void forward(Operands operands, std::span<double> result, Scratch& /*scratch*/) const override {
        if (filled_ < result.size()) {
            std::ranges::fill(result, 0);
        }
        for (const Move& move : moves_) {
            const std::span<const double> values = operands[move.operand].values;
            for (std::size_t index = 0; index < move.count; ++index) {
                result[move.to.at(index)] = values[move.from.at(index)];
            }
        }
    }

    void reverse(Operands operands, std::span<const double> /*result*/,
                 std::span<const double> result_gradient, Scratch& /*scratch*/) const override {
        for (const Move& move : moves_) {
            const std::span<double> gradient = operands[move.operand].gradient;
            for (std::size_t index = 0; !gradient.empty() && index < move.count; ++index) {
                gradient[move.from.at(index)] += result_gradient[move.to.at(index)];
            }
        }
    }

private:
    Shape shape_;
    std::vector<Move> moves_;
    std::size_t filled_ = 0;
};

std::unique_ptr<Function> rearrangement(Shape shape, std::vector<Move> moves) {
    return std::make_unique<Rearrangement>(std::move(shape), std::move(moves));
}

std::size_t column_count(const Given& given) {
    return given.shape.rank() == 2 ? given.shape.axes[1].size : 1;
}

} // namespace

const Axis& square_axis(const Given& given) {
    if (given.shape.rank() != 2 || given.shape.axes[0].size != given.shape.axes[1].size) {
        throw InputError(given.position, "this must be a square matrix, but it is " + given.shape.describe());
    }
    return given.shape.axes[0];
}

Axis matching_axis(const Axis& known, const Axis& axis, const Given& given, const std::string& what) {
    if (axis.size != known.size) {
        throw InputError(given.position, "this is " + given.shape.describe() + ", but it must have " +
                                             std::to_string(known.size) + " " + what +
                                             " to match the others");
    }
    if (known.levels && axis.levels && known.levels->labels != axis.levels->labels) {
        throw InputError(given.position,
                         "this is labelled by '" + axis.levels->column + "', and the others by '" +
                             known.levels->column + "'",
                         "index each by its column, to get one value per row");
    }
    return known.levels ? known : axis;
}

std::unique_ptr<Function> make_columns(const Call& call) {
    std::optional<Axis> rows;
    std::size_t width = 0;
    for (const Given& given : call.arguments) {
        width += column_count(given);
        if (given.shape.rank() > 0) {
            rows = matching_axis(rows.value_or(given.shape.axes[0]), given.shape.axes[0], given, "rows");
        }
    }
    const Axis down = rows.value_or(Axis{1});
    std::vector<Move> moves;
    for (const Given& given : call.arguments) {
        const std::size_t step = given.shape.rank() == 0 ? 0 : column_count(given);
        for (std::size_t column = 0; column < column_count(given); ++column) {
            moves.push_back({given.operand, down.size, {column, step}, {moves.size(), width}});
        }
    }
    return rearrangement({{down, Axis{width}}}, std::move(moves));
}

std::unique_ptr<Function> make_concat(const Call& call) {
    const auto matrix = std::find_if(call.arguments.begin(), call.arguments.end(),
                                     [](const Given& given) { return given.shape.rank() == 2; });
    const bool stacks = matrix != call.arguments.end();
    Axis across = stacks ? matrix->shape.axes[1] : Axis{};
    std::vector<Move> moves;
    std::size_t size = 0;
    std::size_t rows = 0;
    for (const Given& given : call.arguments) {
        if (stacks) {
            across = matching_axis(across, given.shape.rank() == 0 ? Axis{1} : given.shape.axes.back(), given,
                                   "columns");
        }
        moves.push_back({given.operand, given.shape.size(), {}, {size}});
        size += given.shape.size();
        rows += given.shape.rank() == 2 ? given.shape.axes[0].size : 1;
    }
    return rearrangement(stacks ? Shape{{Axis{rows}, across}} : Shape::vector(size), std::move(moves));
}

std::unique_ptr<Function> make_transpose(const Call& call) {
    const Shape& shape = call.arguments[0].shape;
    if (shape.rank() < 2) {
        return rearrangement(shape, {{0, shape.size(), {}, {}}});
    }
    const std::size_t rows = shape.axes[0].size;
    const std::size_t columns = shape.axes[1].size;
    std::vector<Move> moves;
    for (std::size_t column = 0; column < columns; ++column) {
        moves.push_back({0, rows, {column, columns}, {column * rows}});
    }
    return rearrangement({{shape.axes[1], shape.axes[0]}}, std::move(moves));
}

std::unique_ptr<Function> make_diag(const Call& call) {
    const Given& given = call.arguments[0];
    if (given.shape.rank() == 0 || given.shape.axes.front().size != given.shape.axes.back().size) {
        throw InputError(given.position,
                         "diag takes a vector or a square matrix, but this is " + given.shape.describe(),
                         "for an identity matrix, write diag([1, 1, 1])");
    }
    const Axis& axis = given.shape.axes[0];
    const Stride diagonal{0, axis.size + 1};
    if (given.shape.rank() == 1) {
        return rearrangement({{axis, axis}}, {{0, axis.size, {}, diagonal}});
    }
    return rearrangement({{axis}}, {{0, axis.size, diagonal, {}}});
}

} // namespace credence::functions
