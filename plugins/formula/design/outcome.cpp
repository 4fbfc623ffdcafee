#include "design/outcome.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <cmath>

namespace credence::formula {

namespace {

std::vector<std::string> labels_of(const Values& values) {
    if (const auto levels = values.levels ? values.levels : values.order) {
        return levels->labels;
    }
    std::vector<double> numbers = values.numbers;
    std::erase_if(numbers, is_nan);
    return mapped(distinct(std::move(numbers)), number_text);
}

} // namespace

void Outcome::want(const Observation& observation, Data& data) {
    data.want(observation.value, true);
    for (const auto* part : {&observation.trials, &observation.weights, &observation.right, &observation.left,
                             &observation.errors, &observation.lower, &observation.upper}) {
        if (*part) {
            data.want(part->value_or(Predictor()));
        }
    }
}

Outcome::Outcome(const Observation& observation, RegressionDeclaration::Outcome kind, Data& data) {
    const Predictor& outcome = observation.value;
    const std::shared_ptr<const Values> values = data.take(outcome);
    if (values->shape.rank() != 1) {
        throw InputError(outcome.position, fmt::format("the outcome must be a column, but '{}' is {}",
                                                       outcome.name, values->shape.describe()));
    }
    rows = indices(row_count = values->numbers.size());
    const auto by_row = [&](const std::optional<Predictor>& part, double otherwise) {
        return part ? observed(*data.take(*part), *part) : std::vector(row_count, otherwise);
    };
    trials = by_row(observation.trials, 1);
    weights = by_row(observation.weights, 1);
    const std::vector<double> censored = by_row(observation.right, 0);
    std::erase_if(rows, [&](std::size_t row) { return !std::isfinite(values->numbers[row]); });
    if (rows.empty()) {
        throw InputError(outcome.position, fmt::format("no row has a finite value of '{}'", outcome.name),
                         "a formula's priors take their scale from the outcome");
    }
    // A row of no trials or no weight observes nothing.
    const auto is_empty = [&](std::size_t row) {
        return (trials[row] == 0 && values->numbers[row] == 0) || weights[row] == 0;
    };
    if (!std::ranges::all_of(rows, is_empty)) {
        std::erase_if(rows, is_empty);
    }
    trials = mapped(rows, [&](std::size_t row) { return trials[row]; });
    weights = mapped(rows, [&](std::size_t row) { return weights[row]; });
    numbers = observed(*values, outcome);
    require_squarable(numbers, outcome.name, outcome.position);
    using Kind = RegressionDeclaration::Outcome;
    for (std::size_t row = 0; kind == Kind::lifetimes && row < rows.size(); ++row) {
        events.insert(events.end(), censored[rows[row]] == 0 ? 1 : 0, numbers[row]);
    }
    is_text = values->levels != nullptr;
    if (is_text || kind == Kind::ranks || kind == Kind::labels) {
        labels = labels_of(*values);
    }
}

std::vector<double> Outcome::observed(const Values& values, const Predictor& predictor,
                                      std::size_t column) const {
    if (values.shape.rank() > 2 || (values.shape.rank() > 0 && values.shape.axes[0].size != row_count)) {
        throw InputError(predictor.position, fmt::format("'{}' is {}, but the outcome has {} rows",
                                                         predictor.name, values.shape.describe(), row_count));
    }
    const std::size_t stride = values.shape.rank() == 0 ? 0 : values.numbers.size() / row_count;
    return mapped(rows, [&](std::size_t row) { return values.numbers[row * stride + column]; });
}

} // namespace credence::formula
