#pragma once

#include "walk.hpp"

#include <credence/prior.hpp>
#include <credence/sdk/gaussian.hpp>
#include <credence/series.hpp>

namespace credence::families {

/// Its free numbers are the first elements of each series, and then the steps' standard normals.
class WalkPrior final : public Prior, public Draw, public Gaussian, public Continuable, private Support {
public:
    explicit WalkPrior(Walk walk);

    [[nodiscard]] Shape event() const override { return walk_.shape; }
    [[nodiscard]] const Support& support() const override { return *this; }
    double log_density(const Rows& rows, Scratch& scratch) const override;
    void draw(Operands operands, Random& random, std::span<double> out, Scratch& scratch) const override;
    [[nodiscard]] Form gaussian_form(bool nearly_singular) const override;
    [[nodiscard]] std::unique_ptr<Distribution> continued(const Call& call) const override {
        return walk_ahead({walk_.kind, call}, walk_.times);
    }

private:
    class Coefficients;

    /// Steps of one kind share their Law.
    struct StepKind {
        std::size_t element;
        double gap;
        double count = 0;
    };
    struct Link {
        std::size_t element;
        double weight;
    };
    struct Step {
        std::size_t element;
        std::size_t kind;
        /// Its links end there.
        std::size_t end;
    };

    [[nodiscard]] bool lacks(std::type_index ability) const override;
    [[nodiscard]] std::size_t free_size() const override { return walk_.shape.size(); }
    [[nodiscard]] bool includes_density() const override { return true; }
    double constrain(std::span<const double> free, Operands operands, std::span<double> value,
                     Scratch& scratch) const override;
    void pull_back(const Operand& free, Operands operands, std::span<const double> value,
                   std::span<const double> value_gradient, Scratch& scratch) const override;
    void unconstrain(std::span<const double> value, Operands operands, std::span<double> free,
                     Scratch& scratch) const override;

    /// By kind, each followed by room for its derivatives. Empty if an argument is outside its range.
    [[nodiscard]] std::span<Law> laws(Operands operands, Scratch::Frame& frame) const;
    void pull_back_laws(Operands operands, std::span<const Law> laws) const;
    [[nodiscard]] std::span<const Link> links_of(std::size_t step) const {
        return std::span(links_).first(steps_[step].end).subspan(step > 0 ? steps_[step - 1].end : 0);
    }
    /// An element less its mean.
    [[nodiscard]] double deviation(Operands operands, std::span<const double> value,
                                   std::size_t element) const {
        return walk_.mean ? value[element] - walk_.mean->at(operands, element) : value[element];
    }
    [[nodiscard]] double earlier(Operands operands, std::span<const double> value, std::size_t step) const;
    /// Adds to the gradient of an element, and takes as much from that of its mean.
    void add_to_deviation(Operands operands, const Operand& value, std::size_t element, double amount) const;
    /// Of the first elements. With a weight, it adds that many times the derivatives.
    double start_density(const Operand& value, Operands operands, double weight, Scratch& scratch) const;

    Walk walk_;
    std::vector<std::size_t> started_;
    std::vector<StepKind> kinds_;
    std::vector<Step> steps_;
    std::vector<Link> links_;
};

} // namespace credence::families
