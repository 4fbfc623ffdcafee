#include "geometry.hpp"

#include <cmath>
#include <numeric>

namespace credence::formula {
namespace {

using Vector = std::vector<double>;

double dot(const Vector& left, const Vector& right) {
    return std::transform_reduce(left.begin(), left.end(), right.begin(), 0.0);
}

double norm(const Vector& vector) {
    return std::sqrt(dot(vector, vector));
}

/// Takes `amount` times `part` from `whole`.
void subtract(Vector& whole, double amount, const Vector& part) {
    for (std::size_t index = 0; index < part.size(); ++index) {
        whole[index] -= amount * part[index];
    }
}

} // namespace

/// Modified Gram-Schmidt, X = QR, keeps the regressors' order, so the later of two is the redundant one.
/// The squared rows of R's inverse sum to the diagonal of the inverse of X'X, which is 1 / (n spread^2).
std::vector<Geometry> measure(std::vector<Regressor>& regressors) {
    std::vector<Geometry> all(regressors.size());
    std::vector<Vector> basis;
    // Each vector of the basis as a combination of the regressors.
    std::vector<Vector> recipes;
    Vector lengths;
    for (std::size_t column = 0; column < all.size(); ++column) {
        Vector rest = std::move(regressors[column].values);
        Vector recipe(column + 1);
        recipe[column] = 1;
        const double whole = lengths.emplace_back(norm(rest));
        double varying = whole;
        for (std::size_t index = 0; index < basis.size(); ++index) {
            // The second pass removes what rounding left of a column far from zero.
            const bool is_intercept = regressors[index].expression.empty();
            for (int pass = 0; pass < (is_intercept ? 2 : 1); ++pass) {
                const double amount = dot(basis[index], rest);
                subtract(rest, amount, basis[index]);
                subtract(recipe, amount, recipes[index]);
            }
            varying = is_intercept ? norm(rest) : varying;
        }
        const double left = norm(rest);
        if (left <= 1e-8 * varying || left <= 1e-14 * whole) {
            const double own = varying > 1e-14 * whole ? varying : whole;
            all[column] = {own > 0 ? own / std::sqrt(static_cast<double>(rest.size())) : 1, true};
            for (std::size_t other = 0; other < column; ++other) {
                if (std::abs(recipe[other]) * lengths[other] > 1e-6 * own && own > 0) {
                    all[column].partners.push_back(other);
                }
            }
            continue;
        }
        for (Vector* vector : {&rest, &recipe}) {
            for (double& element : *vector) {
                element /= left;
            }
        }
        basis.push_back(std::move(rest));
        recipes.push_back(std::move(recipe));
    }
    for (std::size_t column = 0; column < all.size(); ++column) {
        double squares = 0;
        for (const Vector& recipe : recipes) {
            squares += column < recipe.size() ? recipe[column] * recipe[column] : 0;
        }
        if (!all[column].redundant) {
            all[column].spread = 1 / std::sqrt(squares * static_cast<double>(basis[0].size()));
        }
    }
    return all;
}

} // namespace credence::formula
