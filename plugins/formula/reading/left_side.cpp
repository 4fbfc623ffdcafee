#include "reading/left_side.hpp"

#include "reading/names.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

namespace credence::formula {

namespace {

/// The total of `cbind(y, n - y)` is `n`, so that new rows need no `y`.
std::string total_of(const std::string& successes, const std::string& failures) {
    const std::string whole = minuend(failures, successes) + minuend(successes, failures);
    return whole.empty() ? fmt::format("{} + ({})", successes, failures) : whole;
}

/// The distinct values of a column of codes, as text.
std::set<std::string> codes_in(const Predictor& column, const FrontEndSetup& setup) {
    const Config text = Config::of_text(column.expression, column.position);
    const FrontEndSetup::Values values = setup.evaluate({&text, 1}, {})[0];
    if (values.levels) {
        return {values.levels->labels.begin(), values.levels->labels.end()};
    }
    std::vector<double> numbers = values.numbers;
    std::erase_if(numbers, is_nan);
    const std::vector<std::string> codes = mapped(distinct(std::move(numbers)), number_text);
    return {codes.begin(), codes.end()};
}

Predictor equal_to(Predictor column, const std::string& code) {
    column.expression = fmt::format("{} == {}", as_operand(column.expression),
                                    parse_number(code) ? code : quoted_label(code));
    return column;
}

/// As in R, an event is 1 among 0 and 1, and 2 among 1 and 2.
void read_survival(Reader& reader, Observation& outcome) {
    Arguments given = reader.arguments("Surv(time, event) or Surv(entry, time, event); else time | "
                                       "censored(left=test) or censored(until=end)");
    const bool enters = given.items.size() == 3;
    outcome.lower = enters ? given.take(0, {"time"}) : std::nullopt;
    outcome.value = enters ? given.need(1, {"time2"}) : given.need(0, {"time"});
    const std::optional<Predictor> event = given.take(enters ? 2 : 1, {"event"});
    given.finish();
    if (!event) {
        return;
    }
    const std::set<std::string> codes = codes_in(*event, reader.setup());
    const std::set<std::string> allowed{codes.contains("2") ? "2" : "0", "1"};
    if (!std::ranges::includes(allowed, codes)) {
        throw InputError(event->position, "the event of Surv must be 0 and 1, or 1 and 2",
                         "say which rows are censored, as in time | censored(status != \"dead\")");
    }
    outcome.right = equal_to(*event, *allowed.begin());
}

/// The codes of brms.
void read_codes(Arguments& given, const FrontEndSetup& setup, Observation& outcome) {
    const Predictor column = given.need(0);
    for (const std::string& code : codes_in(column, setup)) {
        if (code == "1" || code == "right") {
            outcome.right = equal_to(column, code);
        } else if (code == "-1" || code == "left") {
            outcome.left = equal_to(column, code);
        } else if (code != "0" && code != "none") {
            throw InputError(
                column.position,
                fmt::format("cens takes the codes left, none and right, or -1, 0 and 1, and this has '{}'",
                            code),
                "write " + given.usage);
        }
    }
}

void read_addition(Reader& reader, Observation& outcome) {
    const std::string censoring = "censored(test), censored(left=test) or censored(until=end)";
    const std::map<std::string, std::string> usages{{"weights", "weights(n)"},
                                                    {"trials", "trials(n)"},
                                                    {"se", "se(s)"},
                                                    {"censored", censoring},
                                                    {"cens", censoring},
                                                    {"truncated", "truncated(lower=0, upper=10)"},
                                                    {"trunc", "truncated(lower=0, upper=10)"},
                                                    {"mi", "mi()"}};
    const std::string name = reader.next().text;
    if (!usages.contains(name) || !reader.next(1).is("(")) {
        throw reader.unexpected("weights(), trials(), se(), censored() or truncated()",
                                name == "rate" ? "write offset(log(exposure)) among the terms"
                                               : "an outcome that is a test with `or` goes inside I()");
    }
    Arguments given = reader.arguments(usages.at(name));
    const auto set = [&](std::optional<Predictor>& field, std::optional<Predictor> value) {
        if (field && value) {
            throw InputError(given.callee.position, fmt::format("the left side gives the {} twice", name));
        }
        field = value ? std::move(value) : field;
    };
    if (name == "weights" || name == "trials") {
        set(name == "weights" ? outcome.weights : outcome.trials, given.need(0));
    } else if (name == "se") {
        set(outcome.errors, given.need(0));
        outcome.more_noise = given.take(1, {"sigma"}).value_or(Predictor()).expression == "1";
    } else if (name == "cens") {
        read_codes(given, reader.setup(), outcome);
    } else if (name == "censored") {
        set(outcome.left, given.take({"left"}));
        set(outcome.until, given.take({"until"}));
        set(outcome.right, given.items.empty() ? given.need(0) : given.take(0, {"right"}));
    } else if (name != "mi") {
        set(outcome.upper, given.take(1, {"upper", "ub"}));
        set(outcome.lower, given.items.empty() ? given.need(0) : given.take(0, {"lower", "lb"}));
    }
    given.finish();
}

/// Bambi's y['no'].
bool at_chosen_label(const Reader& reader) {
    const Token& label = reader.next(2);
    return reader.next().kind == Token::Kind::name && reader.next(1).is("[") && reader.next(3).is("]") &&
           (reader.next(4).is("~") || reader.next(4).is("|")) &&
           (label.kind == Token::Kind::label ||
            (label.kind == Token::Kind::name && !reader.knows(label.text)));
}

Predictor read_chosen_label(Reader& reader) {
    const std::size_t first = reader.place();
    const Token& column = reader.take();
    const std::string expression = reader.by_row(column);
    reader.expect("[");
    const std::string label = unquoted(reader.take().text);
    reader.expect("]");
    Predictor outcome = reader.typed(first, expression + " == " + quoted_label(label));
    outcome.name = column.text + "_is_" + label;
    return outcome;
}

} // namespace

Observation read_left_side(Reader& reader) {
    Observation outcome;
    if (reader.at_call({"cbind", "p", "prop", "proportion"})) {
        Arguments given = reader.arguments("cbind(successes, failures)");
        outcome.value = given.need(0);
        Predictor& trials = outcome.trials.emplace(given.need(1));
        given.finish();
        trials.expression = given.callee.text == "cbind"
                                ? total_of(outcome.value.expression, trials.expression)
                                : trials.expression;
    } else if (reader.at_call({"Surv"})) {
        read_survival(reader, outcome);
    } else if (reader.at_call({"censored", "truncated", "weighted"})) {
        throw InputError(reader.next().position, "this goes after the outcome and a bar",
                         "write y | censored(status == 0), y | truncated(lower=0) or y | weights(n)");
    } else if (reader.at_call({"mvbind", "c"})) {
        throw InputError(reader.next().position, "a formula has one outcome",
                         "give `formula` a list, with a line for each");
    } else {
        outcome.value = at_chosen_label(reader) ? read_chosen_label(reader) : reader.expression("~|");
    }
    for (bool more = reader.take("|"); more; more = reader.take("+")) {
        read_addition(reader, outcome);
    }
    reader.expect("~");
    return outcome;
}

} // namespace credence::formula
