// From the loosest binding to the tightest: + and -, * and /, :, ^.

#include "reading/parser.hpp"

#include "reading/calls.hpp"
#include "reading/left_side.hpp"
#include "reading/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace credence::formula {
namespace {

/// What a part of a formula adds up to.
struct Part {
    Terms terms{};
    std::optional<bool> intercept{};
    std::vector<Grouped> groups{};
    std::vector<Curve> curves{};
    std::vector<Predictor> offsets{};

    [[nodiscard]] Sum sum() const {
        Sum result{intercept.value_or(true), terms};
        std::stable_sort(result.terms.begin(), result.terms.end(),
                         [](const Term& first, const Term& second) { return first.size() < second.size(); });
        return result;
    }
};

class Parser {
public:
    Parser(const Config& text, const FrontEndSetup& setup, const Formula* outcome)
        : reader_(text, setup, outcome != nullptr ? std::optional(outcome->key) : std::nullopt) {
        if (std::ranges::none_of(reader_.rest(), [](const Token& token) { return token.is("~"); })) {
            throw InputError(text.position(), "a formula needs a ~",
                             "write the outcome, ~ and the predictors, as in y ~ x + z");
        }
        if (outcome != nullptr) {
            reader_.take();
            reader_.expect("~");
        }
        formula_.outcome = outcome != nullptr ? outcome->outcome : read_left_side(reader_);
        formula_.key = reader_.key();
    }

    Formula parse() && {
        Part right = sum();
        if (next().kind != Token::Kind::end) {
            throw reader_.unexpected("an operator",
                                     next().is("|") || next().is("||")
                                         ? "put group effects in parentheses, as in (1 | county)"
                                         : "a name that holds spaces or signs goes in backticks");
        }
        formula_.fixed = right.sum();
        formula_.groups = std::move(right.groups);
        formula_.curves = std::move(right.curves);
        formula_.offsets = std::move(right.offsets);
        return std::move(formula_);
    }

private:
    [[nodiscard]] const Token& next() const { return reader_.next(); }

    /// As in `(x > 0)`, where no bar makes it a group's term.
    [[nodiscard]] bool at_comparison() const {
        bool compares = false;
        int depth = next().is("(") ? 1 : 0;
        for (std::size_t ahead = 1; depth > 0 && ahead < reader_.rest().size(); ++ahead) {
            const Token& token = reader_.next(ahead);
            depth += token.is("(") || token.is("{") ? 1 : token.is(")") || token.is("}") ? -1 : 0;
            if (depth == 1 && (token.is("|") || token.is("||"))) {
                return false;
            }
            for (const char* sign : {"<", "<=", ">", ">=", "==", "!="}) {
                compares = compares || (depth == 1 && token.is(sign));
            }
        }
        return compares;
    }

    /// An operand of anything but + holds only ordinary terms.
    static const Terms& plain(const Part& part, const Token& operation) {
        if (part.intercept || !part.groups.empty() || !part.offsets.empty() || !part.curves.empty()) {
            throw InputError(
                operation.position,
                fmt::format("'{}' works on columns and their terms, not on numbers, offsets, smooths or "
                            "group effects",
                            operation.text),
                part.curves.empty() ? "arithmetic goes inside I(), as in I(x / 10)"
                                    : "for a smooth of each level, write g + s(x, by=g)");
        }
        return part.terms;
    }

    Part sum() {
        Part total;
        for (bool first = true; first || next().is("+") || next().is("-"); first = false) {
            const Token& sign = next();
            const bool removes = reader_.take("-") || (reader_.take("+") && reader_.take("-"));
            Part part = crossing();
            if (part.intercept) {
                total.intercept = std::exchange(part.intercept, std::nullopt) != removes;
            }
            if (removes) {
                total.terms = without(std::move(total.terms), plain(part, sign));
                continue;
            }
            total.terms = united(total.terms, part.terms);
            total.groups.insert(total.groups.end(), part.groups.begin(), part.groups.end());
            total.curves.insert(total.curves.end(), part.curves.begin(), part.curves.end());
            total.offsets.insert(total.offsets.end(), part.offsets.begin(), part.offsets.end());
        }
        return total;
    }

    Part crossing() {
        Part left = interaction();
        while (next().is("*") || next().is("/")) {
            const Token& operation = reader_.take();
            const Terms right = plain(interaction(), operation);
            Term whole;
            for (const Term& term : plain(left, operation)) {
                whole = product(std::move(whole), term);
            }
            left.terms = operation.is("/")
                             ? united(left.terms, interactions({whole}, right))
                             : united(united(left.terms, right), interactions(left.terms, right));
        }
        return left;
    }

    Part interaction() {
        Part left = power();
        while (next().is(":")) {
            const Token& operation = reader_.take();
            left.terms = interactions(plain(left, operation), plain(power(), operation));
        }
        return left;
    }

    Part power() {
        Part base = atom();
        if (!next().is("^") && !next().is("**")) {
            return base;
        }
        const Token& operation = reader_.take();
        const Terms terms = plain(base, operation);
        const double order = parse_number(next().text).value_or(0);
        if (terms.size() < 2 || order < 1 || order != std::floor(order)) {
            throw InputError(operation.position,
                             "in a formula, (a + b + c)^2 gives the interactions up to that order",
                             "for a power of a column, write I(x^2)");
        }
        reader_.take();
        for (std::size_t reached = 1; static_cast<double>(reached) < order && reached < terms.size();
             ++reached) {
            base.terms = united(base.terms, interactions(base.terms, terms));
        }
        return base;
    }

    Part atom() {
        const std::size_t first = reader_.place();
        if (next().kind == Token::Kind::number && (next().text == "0" || next().text == "1")) {
            return {.intercept = reader_.take().text == "1"};
        }
        if (at_comparison() || next().is("{")) {
            const std::string inner = reader_.argument(reader_.take().is("{") ? "}" : ")").expression;
            return term_of(reader_.typed(first, "(" + inner + ")"));
        }
        if (reader_.take("(")) {
            return parenthesis(first);
        }
        if (next().is(".")) {
            return other_columns(reader_.take());
        }
        if (next().kind != Token::Kind::name) {
            throw reader_.unexpected(
                "a term", "a term is a column, a call such as log(x) or I(x / 10), 0, 1 or (1 | group)");
        }
        if (reader_.next(1).is("(")) {
            return call();
        }
        // As brms writes an intercept that is not centred.
        if (next().text == "Intercept" && !reader_.knows(next().text)) {
            reader_.take();
            return {.intercept = true};
        }
        const std::string expression = reader_.by_row(reader_.take());
        return term_of(reader_.typed(first, expression));
    }

    Part call() {
        const std::size_t first = reader_.place();
        refuse_foreign_term(reader_);
        if (const std::optional<Predictor> factor = read_factor(reader_)) {
            return term_of(*factor);
        }
        if (const std::optional<Curve> curve = read_curve(reader_, formula_)) {
            return {.curves = {*curve}};
        }
        if (!reader_.at_call({"offset", "mi"})) {
            return term_of(reader_.call());
        }
        Arguments given = reader_.arguments(next().text + "(x)");
        const Predictor inner = given.need(0);
        given.finish();
        return given.callee.text == "mi"
                   ? term_of(inner)
                   : Part{.offsets = {reader_.typed(first, as_operand(inner.expression))}};
    }

    Part parenthesis(std::size_t first) {
        constexpr int most_nesting = 100;
        if (++nesting_ > most_nesting) {
            throw InputError(next().position,
                             fmt::format("parentheses are nested deeper than the limit of {}", most_nesting));
        }
        Part inside = sum();
        const Token& bar = next();
        const bool grouped = reader_.take("|") || reader_.take("||");
        if (grouped && reader_.next(1).is("|")) {
            throw InputError(next().position, "the effects of different formulas can't be correlated",
                             "write (1 | g) in each");
        }
        const Terms groupings = grouped ? plain(sum(), bar) : Terms();
        reader_.expect(")");
        --nesting_;
        if (!grouped) {
            return inside;
        }
        plain({.groups = inside.groups, .curves = inside.curves, .offsets = inside.offsets}, bar);
        Part result;
        for (const Term& by : groupings) {
            result.groups.push_back({inside.sum(), by, bar.is("|"), reader_.typed(first, "").position});
        }
        return result;
    }

    /// The dot stands for every column that lines up with the rows, but for those on the left.
    Part other_columns(Token dot) {
        const Observation& outcome = formula_.outcome;
        std::set<std::string> left = outcome.value.reads;
        const std::size_t rows = left.empty() ? 0 : reader_.setup().shape(*left.begin()).size();
        for (const auto* part : {&outcome.trials, &outcome.weights, &outcome.errors, &outcome.right,
                                 &outcome.left, &outcome.until, &outcome.lower, &outcome.upper}) {
            left.merge(part->value_or(Predictor()).reads);
        }
        Part all;
        for (const std::string& name : reader_.columns()) {
            const Shape shape = reader_.setup().shape(name);
            if (!left.contains(name) && shape.rank() > 0 &&
                (shape.axes[0].size == rows || shape.axes[0].levels)) {
                dot.text = name;
                all.terms = united(all.terms, term_of({.name = name,
                                                       .expression = reader_.by_row(dot),
                                                       .position = dot.position,
                                                       .reads = {name}})
                                                  .terms);
            }
        }
        return all;
    }

    Part term_of(const Predictor& predictor) { return {.terms = {{number_of(predictor, formula_)}}}; }

    Reader reader_;
    int nesting_ = 0;
    Formula formula_;
};

} // namespace

std::optional<Token> lone_name(const Config& text) {
    const std::vector<Token> tokens = scan(text);
    return tokens[0].kind == Token::Kind::name && tokens[1].is("~") ? std::optional(tokens[0]) : std::nullopt;
}

Formula parse(const Config& text, const FrontEndSetup& setup, const Formula* outcome) {
    return Parser(text, setup, outcome).parse();
}

} // namespace credence::formula
