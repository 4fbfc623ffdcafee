// The part of PredictorWriter that writes smooths, processes and other terms that are whole functions.

#include "writing/predictor.hpp"

#include <credence/sdk/algebra/vectors.hpp>

#include <fmt/core.h>

#include <cmath>

namespace credence::formula {

namespace {

Regressor numbers_of(std::size_t input, const Curve& curve, Design& design) {
    const Values& values = design.values(input);
    if (values.levels || values.shape.rank() != 1 || any_nan(values.numbers)) {
        throw InputError(design.predictor(input).position,
                         fmt::format("{} needs a column of numbers with no gaps", curve.name),
                         values.levels ? "for a curve of each level, write s(x, by=g)" : "");
    }
    return design.columns_of(input, false)[0];
}

/// One for each level, or the one column, that the curve is multiplied by.
std::vector<Regressor> multipliers_of(const Curve& curve, Design& design) {
    Regressor whole{curve.name, curve.name, "", curve.position, std::vector(design.offset.size(), 1.0)};
    if (!curve.by) {
        return {whole};
    }
    constexpr std::size_t most_curves = 100;
    if (design.is_factor(*curve.by) && design.levels_of(*curve.by).size() > most_curves) {
        throw InputError(curve.position,
                         fmt::format("a smooth may have a curve for at most {} levels", most_curves));
    }
    return mapped(design.columns_of(*curve.by, true),
                  [&](const Regressor& column) { return times(whole, column); });
}

/// As a vector or a matrix.
std::string inputs_of(const Curve& curve, Design& design) {
    const std::string list = join(
        curve.inputs, ", ", [&](std::size_t input) { return numbers_of(input, curve, design).expression; });
    return curve.inputs.size() > 1 ? "columns(" + list + ")" : list;
}

std::size_t point_count(const Curve& curve, const Design& design) {
    const std::vector<double>& first = design.values(curve.inputs.front()).numbers;
    const std::vector<double>& last = design.values(curve.inputs.back()).numbers;
    return distinct(mapped(indices(first.size()),
                           [&](std::size_t row) { return std::pair(first[row], last[row]); }))
        .size();
}

} // namespace

std::vector<Regressor> lines_of(const Curve& curve, Design& design) {
    std::vector<Regressor> lines;
    for (const Regressor& multiplier : multipliers_of(curve, design)) {
        // A factor's own levels are for a term of their own, as in mgcv.
        if (curve.by && !design.is_factor(*curve.by)) {
            lines.push_back(multiplier);
        }
        for (const std::size_t input : curve.inputs) {
            Regressor line = numbers_of(input, curve, design);
            const std::vector<double>& all = design.values(input).numbers;
            const double mean = total_of(all) / static_cast<double>(all.size());
            line.values = mapped(line.values, [&](double value) { return value - mean; });
            line.expression = "center(" + line.expression + ")";
            lines.push_back(times(multiplier, line));
        }
    }
    for (Regressor& line : lines) {
        line.optional = true;
        settle_centre(line);
        require_squarable(line.values, line.name, line.position);
    }
    return lines;
}

std::string PredictorWriter::add_sd(const Curve& curve, const std::string& name, double unit) {
    const std::vector<std::string> names = keys({name, curve.name}, "sd({})");
    return sheet_.add_positive(names[0], names,
                               fmt::format("half_student_t(3, {})", digits(layout_.scale.unit * unit)));
}

std::string PredictorWriter::add_latent(const Curve& curve, const std::string& prior,
                                        const std::string& brackets) {
    std::string hidden = sheet_.declare_latent(named(curve.name), prior, brackets);
    sheet_.keep_last(named(curve.name), hidden);
    return hidden;
}

void PredictorWriter::add_smooth(const Curve& curve) {
    Design& design = layout_.design;
    const std::size_t straight = curve.inputs.size() + 1;
    const std::size_t points = point_count(curve, design);
    const std::size_t size = curve.size.value_or(std::min<std::size_t>(straight == 2 ? 10 : 30, points));
    if (size <= straight || size > points) {
        throw InputError(curve.position,
                         fmt::format("{} has {} distinct points, and its k must be from {} to that",
                                     curve.name, points, straight + 1),
                         "give another k, or make it a plain term or a factor");
    }
    if (curve.by && design.is_factor(*curve.by)) {
        const Formula& formula = layout_.formula;
        const auto has_it = [&](const Term& term) { return contains(term, *curve.by); };
        if (std::ranges::none_of(formula.fixed.terms, has_it) &&
            std::ranges::none_of(formula.groups, has_it, &Grouped::by)) {
            sheet_.warn(fmt::format("the curves of {0} are centred, so no level of '{1}' is higher than "
                                    "another; add '{1}' as a term",
                                    curve.name, design.predictor(*curve.by).name));
        }
    }
    const std::string basis =
        sheet_.lets.add(curve.name, fmt::format("thin_plate({}, k={})", inputs_of(curve, design), size));
    for (Regressor& multiplier : multipliers_of(curve, design)) {
        settle_centre(multiplier);
        const bool is_number = curve.by && !design.is_factor(*curve.by);
        const double square = algebra::dot(multiplier.values, multiplier.values) /
                              static_cast<double>(multiplier.values.size());
        // Most of the prior's variance is in the first bend, so a curve with several needs a larger sd than
        // its own.
        const std::string sd =
            add_sd(curve, multiplier.name, breadth / (is_number && square > 0 ? std::sqrt(square) : 1));
        const std::string name = "weights(" + named(multiplier.name) + ")";
        const std::string weights = sheet_.declare_latent(name, "noncentered(normal(0, " + sd + "))",
                                                          fmt::format("[{}]", size - straight));
        sheet_.keep_last(name, weights);
        summands_.push_back(curve.by ? fmt::format("({} @ {}) * {}", basis, weights, multiplier.expression)
                                     : fmt::format("{} @ {}", basis, weights));
    }
}

void PredictorWriter::add_process(const Curve& curve) {
    const std::string inputs = inputs_of(curve, layout_.design);
    const std::string sd = add_sd(curve, curve.name, layout_.scale.linked ? breadth : 1);
    const std::string lengths = join(curve.inputs, ", ", [&](std::size_t input) {
        const auto [least, most] = std::ranges::minmax(layout_.design.values(input).numbers);
        const std::string column = curve.inputs.size() > 1 ? "|" + layout_.design.predictor(input).name : "";
        const std::vector<std::string> names = keys({curve.name}, "length({}" + column + ")");
        return sheet_.add_positive(
            names[0], names,
            fmt::format("lognormal({}, 0.6)", rounded(std::log(most > least ? (most - least) / 6 : 1), 0.6)));
    });
    const std::string arguments =
        fmt::format("{}, rbf({}^2, {})", inputs, sd, curve.inputs.size() > 1 ? "[" + lengths + "]" : lengths);
    // For so few points the exact process is no dearer than a basis.
    constexpr std::size_t most_exact = 60;
    summands_.push_back(add_latent(curve,
                                   !curve.size && point_count(curve, layout_.design) <= most_exact
                                       ? "gp(" + arguments + ")"
                                       : fmt::format("hsgp({}, basis={}, boundary=2.5)", arguments,
                                                     curve.size.value_or(curve.inputs.size() > 1 ? 15 : 60)),
                                   ""));
}

/// Bürkner and Charpentier's (2020): the coefficient is the mean step, and the shares sum to 1.
void PredictorWriter::add_monotonic(const Curve& curve) {
    Design& design = layout_.design;
    const std::size_t input = curve.inputs[0];
    const Values& values = design.values(input);
    const Predictor& own = design.predictor(input);
    if (design.is_modelled(input)) {
        throw InputError(own.position, fmt::format("'{}' is an outcome too, which mo can't take", own.name),
                         "make it a factor or a plain term");
    }
    if ((values.levels && !values.order && !own.as_factor) || any_nan(values.numbers)) {
        throw InputError(
            own.position,
            fmt::format("mo needs the order of the levels of '{}', which must be data with no gaps",
                        own.name),
            "give it under the data's `levels`");
    }
    const std::size_t steps = distinct(values.numbers).size() - 1;
    if (steps < 2) {
        throw InputError(
            own.position,
            fmt::format("'{}' has fewer than three levels, so it is monotonic as a plain term", own.name));
    }
    const std::string labels = design.labels_of(input);
    const Config first = Config::of_text("factor(" + own.expression + ")");
    const std::string baseline = sheet_.setup.evaluate({&first, 1}, {})[0].levels->labels[0];
    const std::string later = sheet_.lets.add(
        labels + "s", fmt::format("levels_where({0}, {0} != {1})", labels, quoted_label(baseline)));
    std::vector<std::string> names = keys({curve.name, "coefficients"});
    names.emplace_back("coefficients");
    const std::string step = sheet_.add_shown(
        names[0], names,
        fmt::format("normal(0, {})", digits(2 * breadth * layout_.scale.unit / static_cast<double>(steps))));
    names = keys({curve.name}, "shares({})");
    const std::string shares =
        sheet_.declare(names[0], sheet_.overrides.find(names), "dirichlet(1)", "[" + later + "]");
    sheet_.keep(names[0], shares);
    summands_.push_back(
        fmt::format("{0} * {1} * cumsum(padded({2}, {3}))[{3}]", step, steps, shares, labels));
}

void PredictorWriter::add_series(const Curve& curve) {
    Design& design = layout_.design;
    const std::string time = design.grouping(curve.inputs, curve.position).index;
    const std::string by = curve.by ? design.grouping({*curve.by}, curve.position).index : "";
    const std::string index = "[" + (curve.by ? by + ", " : "") + time + "]";
    const std::vector<double> times = distinct(
        sheet_.setup.times(Config::of_text(design.predictor(curve.inputs[0]).expression, curve.position)));
    const double gap =
        (times.back() - times.front()) / static_cast<double>(std::max<std::size_t>(times.size(), 2) - 1);
    const std::string sd = add_sd(curve, curve.name, 1 / std::sqrt(gap));
    std::string prior = fmt::format("random_walk({0}, start=normal(0, {1}))", sd, digits(layout_.scale.unit));
    if (curve.kind == Curve::Kind::autoregression) {
        // The correlation over a usual gap is uniform. Only whole gaps allow a negative one.
        const bool by_ones = gap < 2 && std::ranges::all_of(times, [&](double one) {
                                 return one - times[0] == std::floor(one - times[0]);
                             });
        const std::vector<std::string> names = keys({curve.name}, "rho({})");
        prior = fmt::format(
            "ar1({}, {})",
            sheet_.add_shown(names[0], names,
                             by_ones ? "uniform(-1, 1)" : fmt::format("beta({}, 1)", digits(gap))),
            sd);
    }
    summands_.push_back(add_latent(curve, prior, index) + index);
    const std::vector<std::string> columns = sheet_.setup.names();
    if (!design.values(curve.inputs[0]).levels && contains(columns, time) &&
        (by.empty() || contains(columns, by))) {
        sheet_.suggest_series(time, by);
    }
}

void PredictorWriter::add_curve(const Curve& curve) {
    if (curve.kind == Curve::Kind::smooth) {
        add_smooth(curve);
    } else if (curve.kind == Curve::Kind::process) {
        add_process(curve);
    } else if (curve.kind == Curve::Kind::monotonic) {
        add_monotonic(curve);
    } else if (curve.kind == Curve::Kind::map) {
        const std::string index = "[" + layout_.design.grouping(curve.inputs, curve.position).index + "]";
        const std::string sd = add_sd(curve, curve.name, 1);
        const std::vector<std::string> names = keys({curve.name}, "share({})");
        const std::string share = sheet_.add_shown(names[0], names, "beta(1, 1)");
        summands_.push_back(
            add_latent(curve, fmt::format("bym2({}, {}, {})", curve.neighbours, sd, share), index) + index);
    } else {
        add_series(curve);
    }
}

} // namespace credence::formula
