#include "reading/calls.hpp"

#include "reading/names.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

namespace credence::formula {

namespace {

/// Bambi's and Patsy's second argument of C, after its comma.
std::string read_treatment(Reader& reader) {
    if (!reader.at_call({"Treatment"})) {
        throw InputError(reader.next().position, "a factor is coded against one baseline",
                         "choose it with relevel(g, \"b\"), or write 0 + g for a coefficient of each level");
    }
    Arguments given = reader.arguments("Treatment(\"b\")");
    const std::string label = unquoted(given.need(0, {"reference"}).expression);
    given.finish();
    return label;
}

std::optional<std::size_t> read_size(Arguments& given) {
    const std::optional<Predictor> size = given.take({"k"});
    const double number = size ? parse_number(size->expression).value_or(0) : 0;
    if (size && !range::whole(3, 300).holds(number)) {
        throw InputError(size->position, "k must be a whole number from 3 to 300");
    }
    return size ? std::optional(static_cast<std::size_t>(number)) : std::nullopt;
}

} // namespace

std::size_t number_of(const Predictor& predictor, Formula& formula) {
    std::vector<Predictor>& known = formula.predictors;
    const std::size_t number = std::ranges::find(known, predictor.name, &Predictor::name) - known.begin();
    if (number == known.size()) {
        known.push_back(predictor);
    }
    return number;
}

std::optional<Predictor> read_factor(Reader& reader) {
    const std::size_t first = reader.place();
    std::string inner;
    std::optional<std::string> baseline;
    if (reader.at_call({"relevel"})) {
        Arguments given = reader.arguments("relevel(g, ref=\"b\")");
        inner = given.need(0, {"x"}).expression;
        baseline = unquoted(given.need(1, {"ref"}).expression);
        given.finish();
    } else if (reader.at_call({"C"})) {
        reader.take();
        reader.expect("(");
        inner = reader.expression("),").expression;
        baseline = reader.take(",") ? std::optional(read_treatment(reader)) : std::nullopt;
        reader.expect(")");
    } else if (reader.at_call({"factor", "as.factor"})) {
        Arguments given = reader.arguments("factor(g), or relevel(g, ref=\"b\") for another baseline; the "
                                           "data's `levels` give a whole order");
        inner = given.need(0, {"x"}).expression;
        given.finish();
    } else {
        return std::nullopt;
    }
    Predictor factor = reader.typed(first, inner);
    factor.as_factor = true;
    factor.baseline = baseline;
    return factor;
}

std::optional<Curve> read_curve(Reader& reader, Formula& formula) {
    using Kind = Curve::Kind;
    static const std::map<std::string, std::pair<Kind, std::string>> kinds{
        {"s", {Kind::smooth, "s(x), s(x, z) or s(x, by=g), with k= if need be; each is a thin plate spline"}},
        {"gp", {Kind::process, "gp(x) or gp(x, z), with k= if need be"}},
        {"mo", {Kind::monotonic, "mo(x)"}},
        {"ar1", {Kind::autoregression, "ar1(time) or ar1(time, by=g)"}},
        {"random_walk", {Kind::walk, "random_walk(time) or random_walk(time, by=g)"}},
        {"bym2", {Kind::map, "bym2(area, a, b), where the columns a and b list each pair of neighbours"}}};
    const auto found = kinds.find(reader.next().text);
    if (found == kinds.end() || !reader.next(1).is("(")) {
        return std::nullopt;
    }
    const std::size_t first = reader.place();
    const auto& [kind, usage] = found->second;
    Arguments given = reader.arguments(usage);
    Curve curve{kind, "", reader.typed(first, "").position, {number_of(given.need(0), formula)}};
    if (kind == Kind::smooth || kind == Kind::process) {
        if (const std::optional<Predictor> second = given.take(1)) {
            curve.inputs.push_back(number_of(*second, formula));
        }
        curve.size = read_size(given);
    }
    if (kind == Kind::map) {
        curve.neighbours = given.need(1, {"a"}).expression;
        curve.neighbours += ", " + given.need(2, {"b"}).expression;
    }
    if (const auto by = kind == Kind::smooth || kind == Kind::autoregression || kind == Kind::walk
                            ? given.take({"by"})
                            : std::nullopt) {
        curve.by = number_of(*by, formula);
    }
    if (const auto basis = kind == Kind::smooth ? given.take({"bs"}) : std::nullopt;
        basis && unquoted(basis->expression) != "tp") {
        throw InputError(basis->position, "a smooth is a thin plate spline",
                         "leave out bs; for groups write (1 | g), and for a cycle use sin and cos");
    }
    given.finish();
    curve.name = fmt::format(
        "{}({})", found->first,
        join(curve.inputs, ", ", [&](std::size_t input) { return formula.predictors[input].name; }) +
            (curve.by && kind != Kind::smooth ? ", by=" + formula.predictors[*curve.by].name : ""));
    return curve;
}

void refuse_foreign_term(const Reader& reader) {
    const std::string smooth = "write s(x, z), with both on like scales, as in s(scale(x), scale(z))";
    const std::string lags = "write ar1(time) for a latent autoregression, or lag(y) with `series`";
    const std::map<std::string, std::string> advice{
        {"te", smooth},
        {"ti", smooth},
        {"t2", smooth},
        {"ar", lags},
        {"ma", lags},
        {"arma", lags},
        {"hsgp", "write gp(x)"},
        {"car", "write bym2(area, a, b)"},
        {"strata", "add the factor as a term, or fit each stratum alone"},
        {"cs", "edit the model that `credence check` prints, or fit the family categorical"},
        {"cluster", "write (1 | g)"},
        {"frailty", "write (1 | g)"},
        {"me", "write the measurement's equation in the model that `credence check` prints"}};
    if (const auto found = advice.find(reader.next().text);
        found != advice.end() && reader.next(1).is("(") &&
        section_of(reader.setup(), "functions").entries().empty()) {
        throw InputError(reader.next().position, fmt::format("a formula has no {}()", found->first),
                         found->second);
    }
}

} // namespace credence::formula
