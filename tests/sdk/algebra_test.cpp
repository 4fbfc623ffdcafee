#include "support/catch.hpp"

#include <credence/random.hpp>
#include <credence/sdk/algebra/dense.hpp>
#include <credence/sdk/algebra/vectors.hpp>
#include <credence/sdk/cholesky.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace {
thread_local std::size_t malloc_calls = 0;
} // namespace

extern "C" void* __real_malloc(std::size_t size);
extern "C" void* __wrap_malloc(std::size_t size) {
    ++malloc_calls;
    return __real_malloc(size);
}

namespace credence::algebra {
namespace {

/// Makes matrices, and multiplies them by the definition.
struct Desk {
    Matrix noise(std::size_t rows, std::size_t columns) {
        const Matrix matrix = Matrix::take(frame, rows, columns);
        random.fill_normal(matrix.all());
        return matrix;
    }
    template <class Element> Matrix make(std::size_t rows, std::size_t columns, Element element) {
        const Matrix matrix = Matrix::take(frame, rows, columns);
        for (std::size_t place = 0; place < rows * columns; ++place) {
            matrix.data[place] = element(place % rows, place / rows);
        }
        return matrix;
    }
    Matrix identity(std::size_t size) {
        return make(size, size, [](auto row, auto column) { return row == column ? 1 : 0; });
    }
    /// The covariance of a random walk with steps of sd 2, and its factor.
    Matrix walk(std::size_t size) {
        return make(size, size, [](auto row, auto column) { return 4.0 * (std::min(row, column) + 1); });
    }
    Matrix walk_factor(std::size_t size) {
        return make(size, size, [](auto row, auto column) { return row >= column ? 2 : 0; });
    }
    Matrix lower(Matrix matrix) {
        return make(matrix.rows, matrix.columns,
                    [&](auto row, auto column) { return row >= column ? matrix(row, column) : 0; });
    }
    Matrix turn(Matrix matrix, Side side = Side::transposed) {
        return side == Side::plain ? matrix : make(matrix.columns, matrix.rows, [&](auto first, auto second) {
            return matrix(second, first);
        });
    }
    Matrix times(Matrix left, Matrix right) {
        return make(left.rows, right.columns, [&](auto row, auto column) {
            double total = 0;
            for (std::size_t inner = 0; inner < left.columns; ++inner) {
                total += left(row, inner) * right(inner, column);
            }
            return total;
        });
    }

    Scratch scratch;
    Scratch::Frame frame{scratch};
    Random random{1};
};

bool agree(Matrix found, Matrix expected) {
    return std::ranges::equal(found.all(), expected.all(),
                              [](double one, double other) { return std::abs(one - other) < 1e-9; });
}

TEST_CASE("dense factors, solves and products follow their definitions, in registers and beyond") {
    const std::size_t size = GENERATE(1, 3, 17, 64, 65, 126, 128, 129);
    CAPTURE(size);
    Desk desk;
    const Matrix factor = desk.walk(size);
    REQUIRE(cholesky(factor));
    CHECK(agree(desk.lower(factor), desk.walk_factor(size)));
    CHECK_THAT(log_diagonal(factor), WithinRel(size * std::log(2.0), 1e-12));
    for (const Side side : {Side::plain, Side::transposed}) {
        for (const std::size_t columns : {0, 1, 5}) {
            const Matrix given = desk.noise(size, columns);
            const Matrix expected = desk.times(desk.turn(desk.walk_factor(size), side), given);
            const Matrix product = zeros(desk.frame, size, columns);
            add_product(1, desk.walk_factor(size), side, given, product);
            CHECK(agree(product, expected));
            solve(factor, side, product);
            CHECK(agree(product, given));
            multiply_by_factor(factor, side, product);
            CHECK(agree(product, expected));
            const Matrix square = zeros(desk.frame, size, size);
            add_square(1, desk.turn(given, side), side, square);
            mirror(square);
            CHECK(agree(square, desk.times(given, desk.turn(given))));
        }
    }
    invert_product(factor);
    mirror(factor);
    CHECK(agree(desk.times(factor, desk.walk(size)), desk.identity(size)));
}

TEST_CASE("a matrix that is indefinite or not finite has no factor") {
    const std::size_t size = GENERATE(3, 70, 130);
    const double bad = GENERATE(-1e3, std::numeric_limits<double>::infinity(), std::nan(""));
    const std::size_t column = size - GENERATE(1, 2);
    Desk desk;
    const Matrix matrix = desk.walk(size);
    matrix(size - 1, column) = bad;
    mirror(matrix);
    CHECK_FALSE(factorize(copy_of(matrix, desk.frame).all(), size));
    CHECK_FALSE(cholesky(matrix));
}

TEST_CASE("R keeps the products of columns, also of zero or repeated ones") {
    Desk desk;
    const Matrix design = desk.noise(GENERATE(3, 50), 30);
    scale(0, design.column(0));
    for (std::size_t column = 2; column < 29; ++column) {
        std::ranges::copy(design.column(1), design.column(column).begin());
    }
    const Matrix upper = copy_of(design, desk.frame);
    triangularize(upper);
    CHECK(agree(desk.turn(upper), desk.lower(desk.turn(upper))));
    CHECK(agree(desk.times(desk.turn(upper), upper), desk.times(desk.turn(design), design)));
}

TEST_CASE("eigenvectors are orthonormal, and the matrix only stretches them") {
    Desk desk;
    const Matrix vectors = desk.walk(7);
    const auto values = diagonalize(vectors);
    REQUIRE(values);
    CHECK(std::ranges::is_sorted(*values));
    CHECK(agree(desk.times(desk.turn(vectors), vectors), desk.identity(7)));
    CHECK(agree(desk.times(desk.walk(7), vectors), desk.make(7, 7, [&](auto row, auto column) {
        return vectors(row, column) * (*values)[column];
    })));
}

TEST_CASE("Gram-Schmidt is accurate for a vector that lies almost within the basis") {
    const std::vector<std::vector<double>> basis{{0.6, 0.8, 0}};
    std::vector vector{3e12, 4e12, 2.0};
    const Projection found = orthogonalize(basis, vector);
    CHECK_THAT(found.coordinates[0], WithinRel(5e12, 1e-15));
    CHECK_THAT(found.rest, WithinRel(2, 1e-6));
    CHECK(std::abs(dot(basis[0], vector)) < 1e-15);
}

TEST_CASE("factors by rows follow their definitions, and allocate nothing at any size") {
    const std::size_t size = GENERATE(1, 4, 300);
    const std::size_t width = GENERATE(1, 6);
    Desk desk;
    // By rows, each matrix is its transpose.
    const Matrix factor = desk.walk(size);
    const Matrix given = desk.noise(width, size);
    const Matrix product = copy_of(given, desk.frame);
    const Matrix both = desk.times(given, desk.walk(size));
    const Matrix square = desk.noise(size, size);
    const std::size_t before = malloc_calls;
    const bool definite = factorize(factor.all(), size);
    multiply_by_transpose(factor.all(), size, square.all());
    solve_both_sides(factor.all(), size, square.all());
    multiply_lower(factor.all(), size, product.all());
    solve_lower(factor.all(), size, both.all());
    solve_transposed(factor.all(), size, both.all());
    CHECK(malloc_calls == before);
    REQUIRE(definite);
    CHECK(agree(factor, desk.turn(desk.walk_factor(size))));
    CHECK(agree(product, desk.times(given, factor)));
    CHECK(agree(both, given));
}

TEST_CASE("results do not depend on where the numbers lie, as a restored chain needs") {
    constexpr std::size_t size = 70;
    const auto results_at = [](std::size_t offset) {
        Desk desk;
        const auto moved = [&](Matrix matrix) {
            double* const place = desk.frame.take(matrix.all().size() + offset).data() + offset;
            std::ranges::copy(matrix.all(), place);
            return Matrix{place, matrix.rows, matrix.columns};
        };
        const Matrix root = moved(desk.noise(size + 9, size));
        const Matrix factor = moved(desk.identity(size));
        const Matrix some = moved(desk.noise(size, 3));
        add_square(0.3, root, Side::transposed, factor);
        mirror(factor);
        const Matrix by_rows = moved(factor);
        REQUIRE(factorize(by_rows.all(), size));
        solve_lower(by_rows.all(), size, some.all());
        REQUIRE(cholesky(factor));
        solve(factor, Side::transposed, some);
        solve(factor, Side::plain, Matrix::of(some.column(0)));
        multiply_by_factor(factor, Side::transposed, some);
        triangularize(root);
        add_multiple(dot(root.all(), root.all()), root.column(size - 1), some.all());
        return std::vector(some.all().begin(), some.all().end());
    };
    CHECK(results_at(GENERATE(1, 2, 3)) == results_at(0));
}

} // namespace
} // namespace credence::algebra
