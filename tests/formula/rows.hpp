#pragma once

#include "support/catch.hpp"
#include "support/known_values.hpp"

namespace credence::testing::formulas {

using Names = std::vector<std::string>;

/// Made up: each colour meets each size twice.
inline const std::string rows = R"(data:
  y: [1.2, 0.4, 3.1, 2.2, 5.3, 4.1, 0.9, 1.8, 2.7, 3.9, 6.0, 4.4]
  x: [1, 4, 2, 7, 3, 9, 5, 2, 8, 1, 6, 4]
  z: [0.5, -1, 2, 0, 1, -2, 3, 1.5, -0.5, 2.5, 0, 1]
  k: [0, 2, 1, 3, 0, 5, 1, 1, 4, 2, 3, 2]
  dose: [10, 2, 2, 10, 10, 2, 2, 10, 10, 2, 2, 10]
  colour: [red, red, green, green, blue, blue, red, red, green, green, blue, blue]
  size: [s, l, s, l, s, l, s, l, s, l, s, l]
  one: [a, a, a, a, a, a, a, a, a, a, a, a]
  on: [TRUE, FALSE, FALSE, TRUE, TRUE, TRUE, FALSE, FALSE, TRUE, FALSE, TRUE, FALSE]
  my rate: [1, 3, 2, 5, 4, 4, 6, 1, 2, 8, 9, 3]
)";

inline std::string pipeline(const std::string& formula, const std::string& more = "") {
    return rows + "model:\n  formula: '" + formula + "'\n" + more;
}

inline Names shown(const std::string& formula, const std::string& more = "") {
    Names names;
    const auto model = compile(pipeline(formula, more));
    for (const Quantity& quantity : model->quantities()) {
        for (std::size_t element = 0; quantity.shown() && element < quantity.shape.size(); ++element) {
            names.push_back(quantity.shape.element_name(quantity.name, element));
        }
    }
    return names;
}

inline Names coefficients(const std::string& right) {
    Names names = shown("y ~ " + right);
    names.pop_back();
    return names;
}

/// A model at some values of its parameters, with what results would show.
struct Point {
    explicit Point(const std::string& text) : model(compile(text)), row(model->row_size()) {
        const auto evaluator = model->evaluator();
        std::vector<double> position(evaluator->dimension());
        for (std::size_t index = 0; index < position.size(); ++index) {
            position[index] = 0.3 * std::sin(1.0 + static_cast<double>(index));
        }
        evaluator->constrain(position, row);
        log_likelihood = evaluator->evaluate(position, {}).likelihood;
    }

    double operator[](const std::string& name) const {
        for (const Quantity& quantity : model->quantities()) {
            for (std::size_t element = 0; element < quantity.shape.size(); ++element) {
                if (quantity.shape.element_name(quantity.name, element) == name) {
                    return row[quantity.first_column + element];
                }
            }
        }
        throw std::out_of_range(name);
    }

    /// In full, for a model written by hand.
    [[nodiscard]] std::string text(const std::string& name) const {
        return "(" + number_text((*this)[name]) + ")";
    }

    std::shared_ptr<const Model> model;
    std::vector<double> row;
    double log_likelihood = 0;
};

inline double by_hand(const std::string& outcome, const std::string& call) {
    return Point(rows + "model:\n  let:\n    o: " + outcome + "\n  likelihood:\n    o: " + call)
        .log_likelihood;
}

} // namespace credence::testing::formulas
