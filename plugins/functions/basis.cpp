#include "basis.hpp"

#include <credence/error.hpp>

#include <algorithm>

namespace credence::functions {

namespace {

class BasisFunction final : public Function {
public:
    BasisFunction(Basis basis, const Shape& inputs)
        : basis_(std::move(basis)), rows_(inputs.rank() > 0 ? inputs.axes[0] : Axis{1}) {}

    [[nodiscard]] Shape shape() const override { return {{rows_, Axis{basis_.size}}}; }

    void forward(Operands operands, std::span<double> result, Scratch& /*scratch*/) const override {
        const std::size_t width = operands[0].values.size() / rows_.size;
        for (std::size_t row = 0; row < rows_.size; ++row) {
            basis_.fill(operands[0].values.subspan(row * width, width),
                        result.subspan(row * basis_.size, basis_.size));
        }
    }

    /// It is fitted to data, and at new rows it is only run forwards.
    void reverse(Operands /*operands*/, std::span<const double> /*result*/,
                 std::span<const double> /*result_gradient*/, Scratch& /*scratch*/) const override {}

private:
    Basis basis_;
    Axis rows_;
};

} // namespace

FunctionDeclaration basis_function(std::string name, std::string help, std::size_t most_inputs,
                                   std::vector<Argument> settings, Basis (*choose)(const Call&)) {
    const auto make = [=](const Call& call, const Call& fitted) -> std::unique_ptr<Function> {
        const Given& x = fitted["x"];
        if (!x.values || !std::ranges::all_of(*x.values, [](double value) { return std::isfinite(value); })) {
            throw InputError(x.position, name + " takes data that is finite and has no gaps",
                             "for a predictor that is estimated, write its powers out, as in x + I(x^2)");
        }
        if (x.shape.rank() == 0 || x.shape.size() > most_inputs * x.shape.axes[0].size) {
            throw InputError(x.position, name + " can't take " + x.shape.describe());
        }
        return std::make_unique<BasisFunction>(choose(fitted), call["x"].shape);
    };
    settings.insert(settings.begin(),
                    {.name = "x", .help = "Data. New rows get the basis of the fitted ones."});
    return {.name = std::move(name),
            .help = std::move(help),
            .arguments = std::move(settings),
            .make = [make](const Call& call) { return make(call, call); },
            .make_for_new_rows = make,
            .pairs_rows = false};
}

Argument setting(std::string name, Range range, std::string help, bool optional) {
    return {.name = std::move(name),
            .range = range,
            .help = std::move(help),
            .optional = optional,
            .fixed = true};
}

std::size_t count_or(const Call& call, std::string_view name, std::size_t otherwise) {
    const Given* given = call.find(name);
    if (given != nullptr && given->shape.size() != 1) {
        throw InputError(given->position, given->name + " must be one number");
    }
    return given != nullptr && given->values ? static_cast<std::size_t>(given->values->front()) : otherwise;
}

} // namespace credence::functions
