// The draws that a step about outcomes reads, and those that it yields.

#include <credence/sdk/detail/outcomes/marginal.hpp>

#include <fmt/core.h>

#include <utility>

namespace credence {

std::vector<Need> parameter_needs(const Model& model) {
    return model.value_count() > 0 ? std::vector{Need{Draws::posterior, {Estimate::product, Draws::prior}}}
                                   : std::vector<Need>();
}

ValueDraws parameter_draws(const Model& model, StepContext& context, std::size_t repeats) {
    if (model.value_count() == 0) {
        return {model, nullptr, repeats};
    }
    const Input& input = context.inputs(Draws::posterior)[0];
    if (const auto* estimate = dynamic_cast<const Estimate*>(input.content.get())) {
        context.results().set("parameters",
                              fmt::format("fixed at the estimate of '{}', with no uncertainty", input.step));
        return {*estimate, repeats};
    }
    return {model, &context.draws()};
}

bool follows_data(const Model& model, const StepContext& context) {
    return model.value_count() == 0 || context.inputs(Draws::posterior)[0].product != Draws::prior;
}

void yield_derived(const Model& model, std::vector<Quantity> quantities, std::size_t draws,
                   StepContext& context,
                   const std::function<void(std::size_t, std::size_t,
                                            const std::function<void(std::span<const double>)>&)>& fill) {
    const auto* source = model.value_count() > 0
                             ? dynamic_cast<const Draws*>(context.inputs(Draws::posterior)[0].content.get())
                             : nullptr;
    const std::size_t chains = source != nullptr ? source->chains() : 1;
    for (std::size_t column = 0; Quantity & quantity : quantities) {
        quantity.role = Quantity::Role::kept;
        quantity.first_column = std::exchange(column, column + quantity.shape.size());
    }
    const auto writer = context.write_draws(std::move(quantities), chains,
                                            source != nullptr ? source->kind() : Draws::Kind::independent);
    parallel_for(chains, [&](std::size_t chain) {
        fill(chain * (draws / chains), draws / chains,
             [&](std::span<const double> row) { writer->append(chain, row); });
    });
    context.yield(Draws::derived, writer->finish());
}

} // namespace credence
