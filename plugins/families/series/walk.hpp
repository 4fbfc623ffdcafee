#pragma once

#include <credence/abilities.hpp>
#include <credence/detail/lists.hpp>

namespace credence::families {

/// An argument with one number, or one for each series, time or element.
struct Spread {
    std::size_t operand = 0;
    /// An element's number is at (element / divisor) % size.
    std::size_t divisor = 1;
    std::size_t size = 1;

    [[nodiscard]] std::size_t place(std::size_t element) const { return element / divisor % size; }
    [[nodiscard]] double at(Operands operands, std::size_t element) const {
        return operands[operand].values[place(element)];
    }
    void add_gradient(Operands operands, std::size_t element, double amount) const {
        operands[operand].add_gradient(place(element), amount);
    }
};

/// One step: the next value is normal about `carry` times a sum of earlier ones, plus `shift`. The sd is NaN
/// if an argument is outside its range. It also serves for the derivatives by these three.
struct Law {
    double carry = 0;
    double shift = 0;
    double sd = 0;
};

/// A call of random_walk, ar1 or seasonal. Time runs along the subject's last axis, and any others tell its
/// series apart.
struct Walk {
    enum class Kind { random_walk, ar1, seasonal };

    /// Throws InputError.
    Walk(Kind which, const Call& call);

    [[nodiscard]] std::size_t length() const { return times.size(); }
    [[nodiscard]] std::size_t series() const { return shape.size() / length(); }
    /// How many elements of each series come from `start`.
    [[nodiscard]] std::size_t started() const { return start ? std::min(order, length()) : 0; }

    /// Into an element, over a gap. An infinite one gives the stationary distribution.
    [[nodiscard]] Law law(Operands operands, std::size_t element, double gap) const;
    void pull_back(Operands operands, std::size_t element, double gap, const Law& slopes) const;
    /// Of the values before the last of these times, the nearest first.
    [[nodiscard]] std::vector<double> weights(std::span<const double> up_to) const;
    /// Throws InputError.
    void require_even_steps() const;

    Kind kind;
    Shape shape;
    /// How many earlier values a step reads.
    std::size_t order = 1;
    Spread sd;
    std::optional<Spread> rho;
    std::optional<Spread> drift;
    std::optional<Spread> mean;
    /// Its rows are the first elements of each series in turn.
    std::shared_ptr<const Distribution> start;
    /// In rising order, each with its place along the axis.
    std::vector<double> times;
    std::vector<std::size_t> places;
};

/// Draws the elements that its last operand has as NaN. `fitted` are the times that are known.
/// Throws InputError.
std::unique_ptr<Distribution> walk_ahead(Walk walk, std::span<const double> fitted);

} // namespace credence::families
