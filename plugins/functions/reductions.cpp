#include "along_axis.hpp"

#include <credence/sdk/algebra/vectors.hpp>
#include <credence/sdk/elementwise_function.hpp>
#include <credence/sdk/statistics/pareto_smoothing.hpp>

#include <algorithm>
#include <numeric>

namespace credence::functions {
namespace {

using In = LineFormula::In;
using Out = LineFormula::Out;

double size_of(In x) {
    return static_cast<double>(x.size());
}

/// The sum of term(x) over the line.
template <class Term> double total(In x, Term term) {
    Lanes result = 0;
    for (std::size_t start = 0; start < x.size(); start += Lanes::width) {
        const std::size_t count = Lanes::filled(start, x.size());
        result += select(Lanes::leading(count) != 0, term(Lanes::load(&x[start], count, x[start])), 0);
    }
    return sum(result);
}

double total(In x) {
    return total(x, [](Lanes some) { return some; });
}

/// A second pass takes out the first one's rounding, so equal numbers have exactly their own mean.
double mean(In x) {
    const double rough = total(x) / size_of(x);
    return std::isfinite(rough) ? rough + total(x, [&](Lanes some) { return some - rough; }) / size_of(x)
                                : rough;
}

double deviation(In x, double centre) {
    return sqrt(total(x, [&](Lanes some) { return square(some - centre); }) / (size_of(x) - 1));
}

/// Adds term(place) to each element.
template <class Term> void add_each(Out to, Term term) {
    for (std::size_t place = 0; place < to.size(); ++place) {
        to[place] += term(place);
    }
}

/// The place of the first least (sign -1) or greatest (sign 1) element, or of a NaN.
template <int Sign> std::size_t extreme(In x) {
    std::size_t best = 0;
    for (std::size_t place = 1; place < x.size(); ++place) {
        best = Sign * x[place] > Sign * x[best] || std::isnan(x[place]) ? place : best;
    }
    return best;
}

void softmax(In x, Out result) {
    const double top = x[extreme<1>(x)];
    for (std::size_t start = 0; start < x.size(); start += Lanes::width) {
        const std::size_t count = Lanes::filled(start, x.size());
        exp(Lanes::load(&x[start], count, top) - top).store(&result[start], count);
    }
    const double inverse = 1 / total(result);
    std::transform(result.begin(), result.end(), result.begin(),
                   [&](double share) { return share * inverse; });
}

constexpr LineFormula sum_formula{
    .linear = true,
    .least_length = 0,
    .forward = [](In x, Out result) { result[0] = total(x); },
    .reverse = [](In, In, In weight,
                  Out gradient) { add_each(gradient, [&](std::size_t) { return weight[0]; }); }};

/// A product whose power of two is kept apart, so that only the result can overflow or vanish.
class Product {
public:
    void multiply(double factor) {
        int exponent = 0;
        fraction_ *= std::frexp(factor, &exponent);
        exponent_ += exponent;
        fraction_ = std::frexp(fraction_, &exponent);
        exponent_ += exponent;
    }
    [[nodiscard]] double over(double divisor) const {
        int exponent = 0;
        const double fraction = std::frexp(divisor, &exponent);
        return std::scalbln(fraction_ / fraction, exponent_ - exponent);
    }

private:
    double fraction_ = 1;
    long exponent_ = 0;
};

/// Of all elements but the one at `left_out`.
Product product(In x, std::size_t left_out = SIZE_MAX) {
    Product result;
    for (std::size_t place = 0; place < x.size(); ++place) {
        result.multiply(place == left_out ? 1 : x[place]);
    }
    return result;
}

constexpr LineFormula prod_formula{
    .least_length = 0,
    .forward = [](In x, Out result) { result[0] = product(x).over(1); },
    .reverse =
        [](In x, In, In weight, Out gradient) {
            // Beside a zero, no other element has any effect.
            const std::size_t zero = std::ranges::find(x, 0.0) - x.begin();
            const Product others = product(x, zero);
            if (zero < x.size()) {
                gradient[zero] += weight[0] * others.over(1);
            } else {
                add_each(gradient, [&](std::size_t place) { return weight[0] * others.over(x[place]); });
            }
        }};

constexpr LineFormula mean_formula{
    .linear = true,
    .forward = [](In x, Out result) { result[0] = mean(x); },
    .reverse =
        [](In x, In, In weight, Out gradient) {
            add_each(gradient, [each = weight[0] / size_of(x)](std::size_t) { return each; });
        }};

constexpr LineFormula sd_formula{
    .least_length = 2,
    .forward = [](In x, Out result) { result[0] = deviation(x, mean(x)); },
    .reverse =
        [](In x, In result, In weight, Out gradient) {
            const double centre = mean(x);
            const double factor = result[0] == 0 ? 0 : weight[0] / (result[0] * (size_of(x) - 1));
            add_each(gradient, [&](std::size_t place) { return factor * (x[place] - centre); });
        }};

constexpr LineFormula length_formula{
    .linear = true, .least_length = 0, .forward = [](In x, Out result) { result[0] = size_of(x); }};

constexpr LineFormula log_sum_exp_formula{
    .forward = [](In x, Out result) { result[0] = log_sum_exp(x); },
    .reverse =
        [](In x, In, In weight, Out gradient) {
            const double top = x[extreme<1>(x)];
            const double factor = weight[0] / total(x, [&](Lanes some) { return exp(some - top); });
            add_each(gradient,
                     [&](std::size_t place) { return top == -infinity ? 0 : factor * exp(x[place] - top); });
        }};

constexpr LineFormula cumsum_formula{
    .reduces = false,
    .by_rows = true,
    .linear = true,
    .least_length = 0,
    .forward = [](In x, Out result) { std::partial_sum(x.begin(), x.end(), result.begin()); },
    .reverse =
        [](In, In, In weights, Out gradient) {
            double later = 0;
            for (std::size_t place = gradient.size(); place-- > 0;) {
                later += weights[place];
                gradient[place] += later;
            }
        }};

constexpr LineFormula softmax_formula{
    .reduces = false,
    .by_rows = true,
    .forward = softmax,
    .reverse = [](In, In shares, In weights, Out gradient) {
        const double average = algebra::dot(shares, weights);
        add_each(gradient, [&](std::size_t place) { return shares[place] * (weights[place] - average); });
    }};

void center(In x, In reference, Out result) {
    std::transform(x.begin(), x.end(), result.begin(),
                   [centre = mean(reference)](double one) { return one - centre; });
}

constexpr LineFormula center_formula{
    .reduces = false,
    .linear = true,
    .forward = [](In x, Out result) { center(x, x, result); },
    .reverse =
        [](In, In, In weights, Out gradient) {
            add_each(gradient,
                     [&, average = mean(weights)](std::size_t place) { return weights[place] - average; });
        },
    .for_new = center,
    .shift_and_scale = [](In x) { return std::pair(mean(x), 1.0); }};

void standardize(In x, In reference, Out result) {
    const double centre = mean(reference);
    const double spread = deviation(reference, centre);
    std::transform(x.begin(), x.end(), result.begin(), [&](double one) { return (one - centre) / spread; });
}

constexpr LineFormula standardize_formula{
    .reduces = false,
    .least_length = 2,
    .forward = [](In x, Out result) { standardize(x, x, result); },
    .reverse =
        [](In x, In scores, In weights, Out gradient) {
            const double spread = deviation(x, mean(x));
            const double average = mean(weights);
            const double trend = algebra::dot(scores, weights) / (size_of(x) - 1);
            add_each(gradient, [&](std::size_t place) {
                return (weights[place] - average - trend * scores[place]) / spread;
            });
        },
    .for_new = standardize,
    .shift_and_scale = [](In x) { return std::pair(mean(x), deviation(x, mean(x))); }};

/// Of two numbers. A NaN in either prevails.
template <int Sign> struct PairExtreme {
    static inline const std::array arguments{Argument{"x"}, Argument{"y"}};
    static constexpr bool on_lanes = true;
    template <class T> static T value(T x, T y) {
        return select(Sign * x >= Sign * y, x, select(Sign * x < Sign * y, y, T(not_a_number)));
    }
};

template <int Sign>
FunctionDeclaration extreme_function(const std::string& name, const std::string& adjective) {
    FunctionDeclaration declaration = along_axis(
        name,
        std::string("The ")
            .append(adjective)
            .append(" element of x; or, given y too, the ")
            .append(adjective)
            .append(" of each pair of elements."),
        {.forward = [](In x, Out result) { result[0] = x[extreme<Sign>(x)]; },
         .reverse = [](In x, In, In weight, Out gradient) { gradient[extreme<Sign>(x)] += weight[0]; }});
    declaration.arguments.insert(declaration.arguments.begin() + 1, {.name = "y",
                                                                     .range = range::extended_real,
                                                                     .help = "A number, or as many as x has.",
                                                                     .optional = true});
    declaration.elementwise = [](const Call& call) { return call.find("y") != nullptr; };
    declaration.make = [name, reduction = declaration.make](const Call& call) {
        if (call.find("y") != nullptr && call.find("axis") != nullptr) {
            throw InputError(call["axis"].position,
                             name + " of two arguments goes element by element, and takes no axis",
                             "leave out either the second argument or the axis");
        }
        return call.find("y") != nullptr ? make_elementwise<PairExtreme<Sign>>(call) : reduction(call);
    };
    return declaration;
}

} // namespace

CREDENCE_PLUGIN(plugin) {
    plugin.add(along_axis("sum", "The sum of the elements.", sum_formula));
    plugin.add(along_axis("prod", "The product of the elements.", prod_formula));
    plugin.add(along_axis("mean", "The mean of the elements.", mean_formula));
    plugin.add(along_axis("sd", "The standard deviation of the elements, dividing by n - 1.", sd_formula));
    plugin.add(along_axis("length", "The number of elements.", length_formula));
    plugin.add(along_axis("log_sum_exp", "log(sum(exp(x))), without overflow.", log_sum_exp_formula));
    plugin.add(along_axis("cumsum", "The running total.", cumsum_formula));
    plugin.add(along_axis("softmax", "exp(x) / sum(exp(x)): shares that sum to 1, without overflow.",
                          softmax_formula));
    plugin.add(along_axis("center", "x - mean(x).", center_formula));
    plugin.add(along_axis("standardize", "(x - mean(x)) / sd(x).", standardize_formula));
    plugin.add(extreme_function<-1>("min", "least"));
    plugin.add(extreme_function<1>("max", "greatest"));
    plugin.add(mean_by());
}

} // namespace credence::functions
