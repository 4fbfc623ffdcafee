#include "mixed_rows.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/detail/outcomes/marginal.hpp>

#include <deque>

namespace credence::diagnostics {

void yield_predictive_draws(const Model& model, std::span<const PredictionTask> tasks,
                            std::span<const std::size_t> row_numbers, StepContext& context) {
    std::size_t width = 0;
    const auto quantities = mapped(tasks, [&](const PredictionTask& task) {
        Quantity quantity{task.response.term.name, task.response.term.shape};
        const std::span<const std::size_t> numbers =
            row_numbers.empty() ? task.response.row_numbers : row_numbers;
        std::vector<Axis>& axes = quantity.shape.axes;
        if (!axes.empty() && !axes[0].levels && axes[0].size == numbers.size() &&
            numbers.back() != numbers.size()) {
            axes[0].levels = std::make_shared<const Levels>(
                Levels{"row", mapped(numbers, [](std::size_t number) { return std::to_string(number); })});
        }
        width += quantity.shape.size();
        return quantity;
    });
    const ValueDraws& draws = tasks[0].draws;
    Progress progress(context, draws.size());
    yield_derived(model, quantities, draws.size(), context,
                  [&](std::size_t first, std::size_t count, const auto& append) {
                      std::deque<MixedRows> responses;
                      for (const PredictionTask& task : tasks) {
                          responses.emplace_back(task, 0, task.response.term.rows, progress)
                              .parts()
                              .follow(task.observed);
                      }
                      std::vector<double> row(width);
                      draws.for_each(first, count, [&](std::size_t draw, std::span<const double> values) {
                          Random noise = context.random((std::uint64_t{1} << 60U) + draw);
                          for (std::size_t index = 0, column = 0; index < tasks.size();
                               column += quantities[index++].shape.size()) {
                              const std::span<double> own =
                                  std::span(row).subspan(column, quantities[index].shape.size());
                              Random groups = context.random(draw);
                              responses[index].parts().set(values, groups, noise);
                              responses[index].draw(noise, own);
                              std::ranges::transform(own, own.begin(), [&](double value) {
                                  return tasks[index].response.reported(value);
                              });
                          }
                          append(row);
                          progress.advance();
                      });
                  });
}

} // namespace credence::diagnostics
