#include "eigen.hpp"
#include "engine.hpp"

#include <Eigen/Cholesky>

namespace credence::algebra {
namespace {

/// Calls `use` with an Eigen expression, or with its transpose.
template <class Expression, class Use> void turned(const Expression& expression, Side side, Use use) {
    side == Side::plain ? use(expression) : use(expression.transpose());
}

} // namespace

bool engine::cholesky(Matrix matrix) {
    auto numbers = view(matrix);
    return Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>>(numbers).info() == Eigen::Success;
}

void engine::multiply_by_factor(Matrix factor, Side side, Matrix matrix) {
    turned(view(factor).triangularView<Eigen::Lower>(), side,
           [&](const auto& triangle) { view(matrix) = triangle * view(matrix); });
}

void solve(Matrix factor, Side side, Matrix matrix) {
    turned(view(factor).triangularView<Eigen::Lower>(), side, [&](const auto& triangle) {
        if (matrix.columns == 1) {
            triangle.solveInPlace(view(matrix.all()));
        } else if (!matrix.all().empty()) {
            triangle.solveInPlace(view(matrix));
        }
    });
}

void invert_factor(Matrix factor) {
    Square inverse(factor.rows);
    view(inverse).setIdentity();
    solve(factor, Side::plain, inverse);
    view(factor) = view(inverse);
}

void engine::invert_product(Matrix factor) {
    invert_factor(factor);
    Square product(factor.rows);
    add_square(1, factor, Side::transposed, product);
    view(factor) = view(product);
}

void add_product(double amount, Matrix left, Side side, Matrix right, Matrix out) {
    turned(view(left), side, [&](const auto& first) { view(out).noalias() += amount * first * view(right); });
}

void add_square(double amount, Matrix matrix, Side side, Matrix out) {
    if (!matrix.all().empty()) {
        turned(view(matrix), side,
               [&](const auto& root) { view(out).selfadjointView<Eigen::Lower>().rankUpdate(root, amount); });
    }
}

} // namespace credence::algebra
