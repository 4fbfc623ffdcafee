// Polynomials and regression splines, with the columns that R's functions of these names give.

#include "basis.hpp"

#include <credence/detail/lists.hpp>
#include <credence/error.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/algebra/vectors.hpp>
#include <credence/sdk/splines.hpp>

namespace credence::functions {
namespace {

constexpr double most_columns = 500;

std::vector<double> numbers_of(const Given* given) {
    return given != nullptr && given->values ? std::vector(given->values->begin(), given->values->end())
                                             : std::vector<double>();
}

Basis powers(std::size_t degree) {
    return {degree, [](std::span<const double> x, std::span<double> columns) {
                for (double power = 1; double& column : columns) {
                    column = power *= x[0];
                }
            }};
}

/// By the recurrence of three terms: next * length = (x - centre) * this - earlier length * last.
Basis choose_polynomials(const Call& call) {
    const std::size_t degree = count_or(call, "degree", 1);
    const std::vector<double> x = numbers_of(&call["x"]);
    if (count_or(call, "raw", 0) == 1) {
        return powers(degree);
    }
    if (const std::size_t count = distinct(x).size(); count <= degree) {
        throw InputError("the degree of poly must be less than the number of distinct values, which is " +
                         std::to_string(count));
    }
    const double mean = total_of(x) / static_cast<double>(x.size());
    const double first = 1 / std::sqrt(static_cast<double>(x.size()));
    std::vector<double> last(x.size());
    std::vector<double> present(x.size(), first);
    std::vector<double> centres;
    std::vector<double> lengths{0};
    while (centres.size() < degree) {
        double& centre = centres.emplace_back();
        for (std::size_t row = 0; row < x.size(); ++row) {
            centre += (x[row] - mean) * present[row] * present[row];
        }
        for (std::size_t row = 0; row < x.size(); ++row) {
            last[row] = (x[row] - mean - centre) * present[row] - lengths.back() * last[row];
        }
        last.swap(present);
        algebra::scale(1 / lengths.emplace_back(std::sqrt(algebra::dot(present, present))), present);
    }
    return {degree, [=](std::span<const double> input, std::span<double> columns) {
                for (std::size_t column = 0; column < degree; ++column) {
                    columns[column] =
                        ((input[0] - mean - centres[column]) * (column > 0 ? columns[column - 1] : first) -
                         lengths[column] * (column > 1 ? columns[column - 2] : first)) /
                        lengths[column + 1];
                }
            }};
}

/// With the ends. Unless they are given, those inside are quantiles, as many as `df` exceeds
/// `fewest_columns`.
std::vector<double> knots_of(const Call& call, std::size_t fewest_columns) {
    std::vector<double> x = numbers_of(&call["x"]);
    std::ranges::sort(x);
    std::vector<double> ends = call.find("Boundary.knots") != nullptr
                                   ? numbers_of(call.find("Boundary.knots"))
                                   : std::vector{x.front(), x.back()};
    if (ends.size() != 2 || !(ends[0] < ends[1])) {
        throw InputError("a spline needs two ends, of which the second is greater");
    }
    std::erase_if(x, [&](double one) { return one < ends[0] || one > ends[1]; });
    std::vector<double> knots = numbers_of(call.find("knots"));
    const std::size_t columns = count_or(call, "df", fewest_columns + knots.size());
    if (columns < fewest_columns || x.empty() ||
        (!knots.empty() && columns != fewest_columns + knots.size())) {
        throw InputError("df must be at least " + std::to_string(fewest_columns) +
                         ", with one more for each of the knots, and some data must lie between the ends");
    }
    for (std::size_t knot = knots.size(), count = columns - fewest_columns; knot < count; ++knot) {
        const double place =
            static_cast<double>((knot + 1) * (x.size() - 1)) / static_cast<double>(count + 1);
        knots.push_back(std::lerp(x[static_cast<std::size_t>(place)],
                                  x[static_cast<std::size_t>(std::ceil(place))], place - std::floor(place)));
    }
    std::ranges::sort(knots);
    // A quantile at an end moves an eighth of the way to the next knot.
    const auto above = std::ranges::upper_bound(knots, ends[0]);
    std::ranges::replace(knots, ends[0], std::lerp(ends[0], above != knots.end() ? *above : ends[1], 0.125));
    const auto at_top = std::ranges::lower_bound(knots, ends[1]);
    std::ranges::replace(knots, ends[1],
                         std::lerp(ends[1], at_top != knots.begin() ? at_top[-1] : ends[0], 0.125));
    if (!knots.empty() && (knots.front() < ends[0] || knots.back() > ends[1] ||
                           static_cast<double>(knots.size()) > most_columns)) {
        throw InputError("a spline takes up to 500 knots, which must lie between its ends");
    }
    ends.insert(ends.begin() + 1, knots.begin(), knots.end());
    return ends;
}

Basis choose_splines(const Call& call) {
    const std::size_t degree = count_or(call, "degree", 3);
    const BSplines splines(knots_of(call, degree), degree);
    return {splines.size() - 1, [splines](std::span<const double> x, std::span<double> columns) {
                std::vector<double> all(splines.size());
                splines.evaluate(x[0], 0, all);
                std::ranges::copy(std::span(all).last(columns.size()), columns.begin());
            }};
}

void reflect(std::span<const double> mirror, std::span<double> vector) {
    algebra::add_multiple(-algebra::dot(mirror, vector) / mirror[0], mirror, vector);
}

/// Householder's reflections turn the splines so that all but two have no curvature at the ends.
Basis choose_natural_splines(const Call& call) {
    const std::vector<double> knots = knots_of(call, 1);
    const BSplines splines(knots, 3);
    std::vector<std::vector<double>> mirrors;
    const auto turn = [](const std::vector<std::vector<double>>& by, std::span<double> all) {
        for (const std::vector<double>& mirror : by) {
            reflect(mirror, all.last(mirror.size()));
        }
    };
    for (const double end : {knots.front(), knots.back()}) {
        std::vector<double> bends(splines.size());
        splines.evaluate(end, 2, bends);
        turn(mirrors, bends);
        bends.erase(bends.begin(), bends.begin() + 1 + std::ssize(mirrors));
        algebra::scale((bends[0] < 0 ? -1 : 1) / std::sqrt(algebra::dot(bends, bends)), bends);
        ++bends[0];
        mirrors.push_back(std::move(bends));
    }
    return {splines.size() - 3, [=](std::span<const double> x, std::span<double> columns) {
                const double inside = std::clamp(x[0], knots.front(), knots.back());
                std::vector<double> all(splines.size());
                std::vector<double> slopes(splines.size());
                splines.evaluate(inside, 0, all);
                splines.evaluate(inside, 1, slopes);
                algebra::add_multiple(x[0] - inside, slopes, all);
                turn(mirrors, all);
                std::ranges::copy(std::span(all).last(columns.size()), columns.begin());
            }};
}

void add_bases(Plugin& plugin) {
    const Argument df =
        setting("df", range::whole(1, most_columns), "How many columns. The knots are then quantiles of x.");
    const Argument knots = setting("knots", range::real, "In place of df: where the pieces join.");
    Argument ends = setting("Boundary.knots", range::real, "The two ends. By default, those of x.");
    ends.by_name = true;
    plugin.add(basis_function("poly",
                              "A matrix of the orthonormal polynomials of x, without the constant one.", 1,
                              {setting("degree", range::whole(1, 25), "How many columns.", false),
                               setting("raw", range::whole(0, 1), "If true, plain powers.")},
                              choose_polynomials));
    plugin.add(basis_function(
        "bs", "A matrix of B-splines, without the first. Beyond the ends their outer pieces go on.", 1,
        {df, knots, setting("degree", range::whole(1, 10), "By default 3."), ends}, choose_splines));
    plugin.add(basis_function(
        "ns", "A matrix of natural cubic splines, without a constant. Beyond the ends they are straight.", 1,
        {df, knots, ends}, choose_natural_splines));
    plugin.add(thin_plate());
}

} // namespace
} // namespace credence::functions

CREDENCE_PLUGIN(plugin) {
    credence::functions::add_bases(plugin);
}
