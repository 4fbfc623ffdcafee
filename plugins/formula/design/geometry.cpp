#include "design/geometry.hpp"

#include "design/absorber.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/algebra/vectors.hpp>

#include <cmath>

namespace credence::formula {
namespace {

using Vector = std::vector<double>;

/// What a regressor's own values show.
struct Pattern {
    /// The gap between its values, if it has just two.
    double step = 0;
    bool mostly_zero = false;
    /// Of those that are not 0: their sd over their mean absolute deviation, which a long tail raises.
    double tail = 1;
};

Pattern pattern_of(const Vector& values) {
    const auto [least, most] = std::ranges::minmax(values);
    if (std::ranges::all_of(
            values, [low = least, high = most](double value) { return value == low || value == high; })) {
        return {.step = most - least};
    }
    const auto count =
        static_cast<double>(values.size()) - static_cast<double>(std::ranges::count(values, 0.0));
    const double mean = std::reduce(values.begin(), values.end()) / count;
    double sizes = 0;
    double squares = 0;
    for (const double value : values) {
        const double deviation = value != 0 ? value - mean : 0;
        sizes += std::abs(deviation);
        squares += deviation * deviation;
    }
    return {.mostly_zero = 2 * count<static_cast<double>(values.size()), .tail = sizes> 0
                               ? std::sqrt(squares * count) / sizes
                               : 1};
}

double length_of(const Vector& vector) {
    return std::sqrt(algebra::dot(vector, vector));
}

/// Modified Gram-Schmidt, X = QR, keeps the regressors' order, so the later of two is the redundant one.
/// Those with Cells are taken out of the others first.
class Measurer {
public:
    Measurer(std::vector<Regressor>& regressors, bool linked)
        : regressors_(regressors), rows_(regressors[0].values.size()), all_(regressors.size()),
          lengths_(all_.size()), means_(all_.size()) {
        for (const Regressor& regressor : regressors) {
            patterns_.push_back(!linked ? Pattern()
                                : regressor.cells && regressor.expression.empty()
                                    ? Pattern{.step = 1}
                                    : pattern_of(regressor.values));
            if (regressor.cells) {
                blocks_.push_back(&regressor - regressors.data());
            }
        }
        if (!blocks_.empty()) {
            worst_ =
                absorber_
                    .emplace(mapped(
                        blocks_, [&](std::size_t block) -> const Regressor* { return &regressors[block]; }))
                    .worst();
            overlaps_.assign(blocks_.size(), Vector(all_.size()));
        }
    }

    std::vector<Geometry> measure() && {
        for (std::size_t column = 0; column < all_.size(); ++column) {
            if (!regressors_[column].cells) {
                add(column);
            }
        }
        const bool discounts = std::ranges::any_of(
            patterns_, [](const Pattern& one) { return one.step > 0 || one.mostly_zero; });
        matches_constant_ = discounts && matches_constant();
        for (std::size_t column = 0; column < all_.size(); ++column) {
            if (regressors_[column].cells) {
                measure_block(std::ranges::find(blocks_, column) - blocks_.begin(), discounts);
            } else if (all_[column].redundant) {
                all_[column].spread = std::max(all_[column].spread, patterns_[column].step);
            } else {
                const Vector along = mapped(recipes_, [&](const Vector& recipe) {
                    return column < recipe.size() ? recipe[column] : 0;
                });
                all_[column].spread = spread_of(along);
                if (discounts) {
                    discount_rarity(column, combined(along, Vector(rows_)));
                }
            }
        }
        if (absorber_ && regressors_[0].is_intercept() && !all_[0].redundant) {
            all_[0].centred_spread = spread_of(along_basis(means_));
        }
        return std::move(all_);
    }

private:
    /// Of the coefficient whose estimate has these weights on the rows, or on an orthonormal basis.
    [[nodiscard]] double spread_of(const Vector& weights) const {
        return 1 / (length_of(weights) * std::sqrt(static_cast<double>(rows_)));
    }

    /// For a combination of the coefficients.
    [[nodiscard]] Vector along_basis(const Vector& factors) const {
        return mapped(recipes_, [&](const Vector& recipe) {
            return algebra::dot(recipe, std::span(factors).first(recipe.size()));
        });
    }

    [[nodiscard]] Vector combined(const Vector& along, Vector start) const {
        for (std::size_t index = 0; index < basis_.size(); ++index) {
            if (along[index] != 0) {
                algebra::add_multiple(along[index], basis_[index], start);
            }
        }
        return start;
    }

    void add(std::size_t column) {
        Vector rest = std::move(regressors_[column].values);
        const double whole = lengths_[column] = length_of(rest);
        means_[column] = total_of(rest) / static_cast<double>(rows_);
        double absorbed = 0;
        if (absorber_) {
            for (std::size_t block = 0; block < blocks_.size(); ++block) {
                overlaps_[block][column] = algebra::dot(worst_[block].weights, rest);
            }
            absorbed = length_of(mapped(rest, [&](double value) { return value - means_[column]; }));
            absorber_->absorb(rest);
        }
        Vector recipe(column + 1);
        recipe[column] = 1;
        const auto [coordinates, kept, left] = algebra::orthogonalize(basis_, rest);
        double varying = left;
        for (std::size_t index = 0; index < basis_.size(); ++index) {
            algebra::add_multiple(-coordinates[index], recipes_[index], recipe);
            varying = index == 0 && regressors_[0].is_intercept() ? varying
                                                                  : std::hypot(varying, coordinates[index]);
        }
        varying = std::max(varying, absorbed);
        if (left > 1e-8 * varying && left > (absorber_ ? 1e-12 : 1e-14) * whole) {
            algebra::scale(1 / left, rest);
            algebra::scale(1 / left, recipe);
            basis_.push_back(std::move(rest));
            recipes_.push_back(std::move(recipe));
            return;
        }
        const double own = varying > 1e-14 * whole ? varying : whole;
        all_[column] = {.spread = own > 0 ? own / std::sqrt(static_cast<double>(rows_)) : 1,
                        .redundant = true};
        for (std::size_t other = 0; other < column; ++other) {
            if (std::abs(recipe[other]) * lengths_[other] > 1e-6 * own && own > 0) {
                all_[column].partners.push_back(other);
            }
        }
        if (absorbed > 1e-14 * whole || (column == 0 && absorber_)) {
            std::ranges::copy(blocks_, std::back_inserter(all_[column].partners));
        }
    }

    void measure_block(std::size_t block, bool discounts) {
        const std::size_t column = blocks_[block];
        const Regressor& regressor = regressors_[column];
        Vector along = along_basis(overlaps_[block]);
        algebra::scale(-1, along);
        const Vector weights = combined(along, std::move(worst_[block].weights));
        Geometry& geometry = all_[column];
        geometry.redundant = worst_[block].redundant || !regressor.empty_cell.empty();
        for (std::size_t other = 0; geometry.redundant && other < blocks_.size(); ++other) {
            if (other != block && worst_[other].redundant) {
                geometry.partners.push_back(blocks_[other]);
            }
        }
        if (length_of(weights) > 0) {
            geometry.spread = spread_of(weights);
            if (discounts) {
                discount_rarity(column, weights);
            }
        }
    }

    [[nodiscard]] bool matches_constant() const {
        Vector rest(rows_, 1);
        if (absorber_) {
            absorber_->absorb(rest);
        }
        return std::pow(algebra::orthogonalize(basis_, rest).rest, 2) < 1e-9 * static_cast<double>(rows_);
    }

    /// A least-squares coefficient is a weighted sum of the rows. The root of the weights' squares, which
    /// gave the spread, grows as a level gets rarer. The sum of their sizes does not: it is 2 for any level
    /// against the baseline, and 4 for an interaction of two. Both grow between correlated regressors.
    void discount_rarity(std::size_t column, const Vector& weights) {
        const Pattern& pattern = patterns_[column];
        const double sizes = std::transform_reduce(weights.begin(), weights.end(), 0.0, std::plus(),
                                                   [](double weight) { return std::abs(weight); });
        Geometry& geometry = all_[column];
        geometry.spread = std::max(geometry.spread, pattern.step > 0 ? std::min(2 / sizes, pattern.step)
                                                                     : 1 / (sizes * pattern.tail));
        if (matches_constant_) {
            geometry.share_of_constant = total_of(weights);
        }
    }

    std::vector<Regressor>& regressors_;
    std::size_t rows_;
    std::vector<Geometry> all_;
    Vector lengths_;
    Vector means_;
    std::vector<Pattern> patterns_;
    std::vector<Vector> basis_;
    /// Each vector of the basis as a combination of the regressors.
    std::vector<Vector> recipes_;
    bool matches_constant_ = false;
    /// Those that have Cells; and for the worst coefficient of each, its estimate if the outcome were each
    /// regressor.
    std::vector<std::size_t> blocks_;
    std::optional<Absorber> absorber_;
    std::vector<Absorber::Worst> worst_;
    std::vector<Vector> overlaps_;
};

} // namespace

std::vector<Geometry> measure(std::vector<Regressor>& regressors, bool linked) {
    return regressors.empty() ? std::vector<Geometry>() : Measurer(regressors, linked).measure();
}

} // namespace credence::formula
