#include "basis.hpp"

#include <credence/detail/lists.hpp>
#include <credence/error.hpp>
#include <credence/sdk/algebra/dense.hpp>
#include <credence/sdk/algebra/vectors.hpp>

#include <numbers>
#include <numeric>

namespace credence::functions {

namespace {

using Points = std::vector<std::vector<double>>;

/// So many for each input span the same smooth functions as all the points do.
constexpr std::size_t usual_knots = 100;

/// Green's function of the penalty on second derivatives.
double radial(std::span<const double> one, std::span<const double> other) {
    if (one.size() == 1) {
        const double distance = std::abs(one[0] - other[0]);
        return distance * distance * distance;
    }
    const double square =
        (one[0] - other[0]) * (one[0] - other[0]) + (one[1] - other[1]) * (one[1] - other[1]);
    return square > 0 ? square * std::log(square) : 0;
}

/// Evenly through the sorted points, by steps of the golden ratio so that no stripe of a grid is favoured.
Points thinned(const Points& points, std::size_t count) {
    if (points.size() <= count) {
        return points;
    }
    Points knots;
    const double step = static_cast<double>(points.size()) / static_cast<double>(count);
    for (std::size_t knot = 0; knot < count; ++knot) {
        const auto number = static_cast<double>(knot);
        knots.push_back(
            points[static_cast<std::size_t>(step * (number + std::fmod(number * std::numbers::phi, 1)))]);
    }
    knots.back() = points.back();
    return distinct(std::move(knots));
}

/// The leading eigenvectors of the knots' radial matrix. Slight weights part equal eigenvalues, and each sign
/// is fixed, so that stored draws mean the same on any machine.
Points leading_vectors(const Points& knots, std::size_t count) {
    const std::vector<double> weights = mapped(indices(knots.size()), [](std::size_t knot) {
        return 1 + std::fmod(static_cast<double>(knot) * std::numbers::sqrt2, 1) / 100;
    });
    algebra::Square matrix(knots.size());
    for (std::size_t column = 0; column < knots.size(); ++column) {
        for (std::size_t row = column; row < knots.size(); ++row) {
            matrix(row, column) = weights[row] * weights[column] * radial(knots[row], knots[column]);
        }
    }
    const std::vector<double> values =
        algebra::diagonalize(matrix).value_or(std::vector<double>(knots.size()));
    std::vector<std::size_t> order =
        highest_first(mapped(values, [](double value) { return std::abs(value); }));
    order.resize(count);
    return mapped(order, [&](std::size_t column) {
        const std::span<const double> own = algebra::Matrix(matrix).column(column);
        std::vector vector(own.begin(), own.end());
        algebra::scale(
            algebra::dot(vector, mapped(weights, [](double weight) { return weight - 1.004; })) < 0 ? -1 : 1,
            vector);
        return vector;
    });
}

/// Coefficients of the knots' radial functions that are straight far out, and each have a penalty of 1 apart
/// from the others.
Points unit_bends(const Points& knots, std::size_t rank) {
    const Points leading = leading_vectors(knots, rank);
    const std::size_t straight = knots[0].size() + 1;
    // Within the leading vectors: first the parts of the straight functions, and then what is orthogonal to
    // them.
    Points turned;
    const auto add = [&](std::vector<double> vector) {
        algebra::scale(1 / algebra::orthogonalize(turned, vector).rest, vector);
        turned.push_back(std::move(vector));
    };
    for (std::size_t input = 0; input < straight; ++input) {
        const std::vector<double> line =
            mapped(knots, [&](const auto& knot) { return input == 0 ? 1 : knot[input - 1]; });
        add(mapped(leading, [&](const auto& vector) { return algebra::dot(vector, line); }));
    }
    Points bends;
    Points images;
    while (turned.size() < rank) {
        std::vector<double> axis(rank);
        axis[turned.size()] = 1;
        add(std::move(axis));
        std::vector<double> bend(knots.size());
        for (std::size_t place = 0; place < rank; ++place) {
            algebra::add_multiple(turned.back()[place], leading[place], bend);
        }
        for (std::size_t earlier = 0; earlier < bends.size(); ++earlier) {
            algebra::add_multiple(-algebra::dot(images[earlier], bend), bends[earlier], bend);
        }
        std::vector<double> image = mapped(knots, [&](const auto& knot) {
            return algebra::dot(mapped(knots, [&](const auto& other) { return radial(knot, other); }), bend);
        });
        const double length = std::sqrt(algebra::dot(image, bend));
        if (!(length > 0)) {
            throw InputError("the points lie too close together, or on one line, for a smooth of that size",
                             "give a smaller k");
        }
        algebra::scale(1 / length, bend);
        algebra::scale(1 / length, image);
        bends.push_back(std::move(bend));
        images.push_back(std::move(image));
    }
    return bends;
}

class ThinPlate {
public:
    ThinPlate(const Given& x, std::size_t rank) : centre_(x.shape.size() / x.shape.axes[0].size) {
        const std::span<const double> numbers = x.values.value_or(std::span<const double>());
        const std::size_t width = centre_.size();
        Points points = mapped(indices(numbers.size() / width), [&](std::size_t row) {
            return std::vector(&numbers[row * width], &numbers[row * width] + width);
        });
        std::ranges::sort(points);
        for (std::size_t input = 0; input < width; ++input) {
            const auto [least, most] =
                std::ranges::minmax(mapped(points, [&](const auto& point) { return point[input]; }));
            centre_[input] = std::midpoint(least, most);
            unit_ = std::max(unit_, most - least);
        }
        knots_ = thinned(distinct(points), std::max(usual_knots * width, 2 * rank));
        if (rank < width + 2 || rank > knots_.size()) {
            throw InputError("k must be from " + std::to_string(width + 2) +
                             " to the number of distinct points, which is " + std::to_string(knots_.size()));
        }
        knots_ = mapped(knots_, [&](const auto& knot) { return scaled(knot); });
        bends_ = unit_bends(knots_, rank);
        take_out_lines(points);
    }

    [[nodiscard]] std::size_t size() const { return bends_.size(); }

    void operator()(std::span<const double> input, std::span<double> columns) const {
        const std::vector<double> point = scaled(input);
        const std::vector<double> radials =
            mapped(knots_, [&](const auto& knot) { return radial(point, knot); });
        for (std::size_t column = 0; column < size(); ++column) {
            columns[column] = algebra::dot(bends_[column], radials);
            for (std::size_t line = 0; line < lines_.size(); ++line) {
                columns[column] -= lines_[line][column] * (line == 0 ? 1 : point[line - 1]);
            }
            columns[column] *= factor_;
        }
    }

private:
    [[nodiscard]] std::vector<double> scaled(std::span<const double> input) const {
        return mapped(indices(input.size()),
                      [&](std::size_t place) { return (input[place] - centre_[place]) / unit_; });
    }

    /// By least squares over the rows. The squares of a row then sum to 1 on average.
    void take_out_lines(const Points& points) {
        const std::size_t straight = centre_.size() + 1;
        algebra::Square gram(straight);
        std::vector<double> products(straight * size());
        const algebra::Matrix across{products.data(), straight, size()};
        std::vector<double> columns(size());
        double squares = 0;
        for (const std::vector<double>& point : points) {
            (*this)(point, columns);
            std::vector<double> line = scaled(point);
            line.insert(line.begin(), 1);
            for (std::size_t place = 0; place < straight; ++place) {
                algebra::add_multiple(line[place], line, algebra::Matrix(gram).column(place));
            }
            for (std::size_t column = 0; column < size(); ++column) {
                algebra::add_multiple(columns[column], line, across.column(column));
            }
            squares += algebra::dot(columns, columns);
        }
        if (!algebra::cholesky(gram)) {
            throw InputError("the points of a smooth must not all lie on one line");
        }
        algebra::solve(gram, algebra::Side::plain, across);
        factor_ =
            std::sqrt(static_cast<double>(points.size()) / (squares - algebra::dot(products, products)));
        algebra::solve(gram, algebra::Side::transposed, across);
        lines_ = mapped(indices(straight), [&](std::size_t line) {
            return mapped(indices(size()), [&](std::size_t column) { return across(line, column); });
        });
    }

    std::vector<double> centre_;
    double unit_ = 0;
    Points knots_;
    Points bends_;
    /// For the constant and each input: its share in each column.
    Points lines_;
    double factor_ = 1;
};

Basis choose_plate(const Call& call) {
    const ThinPlate plate(call["x"], count_or(call, "k", 0));
    return {plate.size(), plate};
}

} // namespace

FunctionDeclaration thin_plate() {
    return basis_function(
        "thin_plate",
        "The curved part of a thin plate regression spline (Wood 2003) in one or two columns, as a matrix. "
        "With weights that are "
        "normal(0, sd) it is a penalised smooth of size sd. It has no part that is straight over the fitted "
        "rows.",
        2,
        {setting("k", range::whole(3, 300),
                 "The size of the whole basis: 2 more than the result has columns, or 3 more for two inputs.",
                 false)},
        choose_plate);
}

} // namespace credence::functions
