#pragma once

#include "support/catch.hpp"
#include "support/known_values.hpp"
#include "support/verdicts.hpp"

#include <fmt/format.h>

namespace credence::testing {

/// The log density at these values, and then its gradient.
inline std::vector<double> density_and_gradient(const std::string& pipeline,
                                                const std::vector<double>& values) {
    const auto model = compile(pipeline);
    REQUIRE(model->value_count() == values.size());
    std::vector<double> numbers(values.size() + 1);
    numbers[0] = model->evaluator()->evaluate_values(values, std::span(numbers).subspan(1)).total();
    return numbers;
}

inline void check_same_density(const std::string& one, const std::string& other,
                               const std::vector<double>& values, double tolerance = 1e-10) {
    CAPTURE(one, other);
    const std::vector<double> first = density_and_gradient(one, values);
    const std::vector<double> second = density_and_gradient(other, values);
    for (std::size_t place = 0; place < first.size(); ++place) {
        CAPTURE(place);
        CHECK_THAT(first[place], WithinAbs(second[place], tolerance * (1 + std::abs(second[place]))));
    }
}

/// On the free scale, against central differences.
inline void check_gradient(const Model& model, double tolerance = 1e-6) {
    const auto evaluator = model.evaluator();
    std::vector<double> position(evaluator->dimension());
    Random random(3);
    std::ranges::generate(position, [&] { return 0.4 * random.normal(); });
    std::vector<double> gradient(position.size());
    REQUIRE(std::isfinite(evaluator->evaluate(position, gradient).total()));
    for (std::size_t place = 0; place < position.size(); ++place) {
        const auto moved = [&](double step) {
            std::vector<double> point = position;
            point[place] += step;
            return evaluator->evaluate(point, {}).total();
        };
        CAPTURE(place);
        CHECK_THAT(gradient[place], WithinAbs((moved(1e-5) - moved(-1e-5)) / 2e-5,
                                              tolerance * (1 + std::abs(gradient[place]))));
    }
}

inline std::string series_model(const std::string& series, const std::string& data, const std::string& priors,
                                const std::string& likelihood, const std::string& let = "") {
    return model_of(data, priors, likelihood, let) + "\n  series: {" + series + "}";
}

} // namespace credence::testing
