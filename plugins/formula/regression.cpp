#include "regression.hpp"

#include "reading/parser.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

namespace credence::formula {

namespace {

/// An option that is one value, which is the first outcome's, or a map by outcome.
const Config* option_for(const FrontEndSetup& setup, std::string_view name, const Predictor& outcome,
                         bool is_first) {
    const Config* given = setup.options().has(name) ? &setup.options().config(name) : nullptr;
    if (given == nullptr || given->kind() != Config::Kind::map) {
        return is_first ? given : nullptr;
    }
    for (const auto& [key, value] : given->entries()) {
        if (without_spaces(key.text()) == without_spaces(outcome.name) ||
            (outcome.reads.size() == 1 && outcome.reads.contains(key.text()))) {
            return &value;
        }
    }
    return nullptr;
}

void require_options_known(const FrontEndSetup& setup, std::span<const Regression> all) {
    for (const char* name : {"family", "link", "trials"}) {
        const Config given = section_of(setup, name);
        if (given.kind() != Config::Kind::map) {
            if (all.size() > 1 && given.kind() != Config::Kind::nothing && given.text() != "normal" &&
                given.text() != "gaussian") {
                throw InputError(
                    given.position(),
                    fmt::format("the model has several outcomes, so `{}` must say which it is for", name),
                    fmt::format("write {}: {{{}: {}}}", name, all[0].formula.outcome.value.name,
                                given.text()));
            }
            continue;
        }
        for (const Config::Entry& entry : given.entries()) {
            if (std::ranges::none_of(all, [&](const Regression& one) {
                    return option_for(setup, name, one.formula.outcome.value, false) == &entry.value;
                })) {
                throw InputError(entry.key.position(),
                                 fmt::format("'{}' is not the outcome of a formula", entry.key.text()),
                                 suggest(entry.key.text(), mapped(all, [](const Regression& one) {
                                             return one.formula.outcome.value.name;
                                         })));
            }
        }
    }
}

void add_trials(Regression& regression, const Config* given, const FrontEndSetup& setup) {
    std::optional<Predictor>& trials = regression.formula.outcome.trials;
    const Family& family = regression.family;
    if (given != nullptr && trials) {
        throw InputError(given->position(), "the formula's left side gives the trials already");
    }
    if (given != nullptr) {
        const bool is_column = contains(setup.names(), given->text());
        trials = Reader(is_column ? Config::of_text(spelled(given->text()), given->position()) : *given,
                        setup, regression.formula.key)
                     .expression("");
    }
    if (trials && !family.takes_trials()) {
        throw InputError(trials->position, fmt::format("the family {} takes no trials", family.name),
                         "set `family: binomial`");
    }
    if (!trials && family.takes_trials()) {
        throw InputError(family.position, fmt::format("the family {} needs `trials`", family.name),
                         "give the column that holds them, as in y | trials(n) ~ x; for outcomes of 0 and 1, "
                         "the family is bernoulli");
    }
}

Regression read_outcome(const Config& line, const FrontEndSetup& setup, bool is_first) {
    Formula formula = parse(line, setup);
    const Predictor outcome = formula.outcome.value;
    const Config* named = option_for(setup, "family", outcome, is_first);
    Family family = family_of(named != nullptr ? *named : Config::of_text("normal"),
                              option_for(setup, "link", outcome, is_first), formula, setup);
    formula.fixed.intercept = formula.fixed.intercept || family.intercepts() != nullptr;
    Regression regression{std::move(formula), std::move(family),
                          is_first ? "" : without_spaces(outcome.name) + "_"};
    add_trials(regression, option_for(setup, "trials", outcome, is_first), setup);
    return regression;
}

/// Gives false if the name is no parameter of an earlier outcome.
bool read_part(const Config& line, const Token& name, std::span<Regression> all, const FrontEndSetup& setup) {
    std::vector<std::string> names;
    for (Regression& regression : all) {
        for (const Family::Parameter& parameter : regression.family.parameters) {
            if (names.emplace_back(regression.prefix + parameter.name) != name.text) {
                continue;
            }
            if (!parameter.size.empty() || regression.parts.contains(parameter.name)) {
                throw InputError(name.position,
                                 fmt::format("'{}' {}", name.text,
                                             parameter.size.empty() ? "has a formula already"
                                                                    : "is a vector, so it takes no formula"));
            }
            regression.parts.emplace(parameter.name, parse(line, setup, &regression.formula));
            return true;
        }
    }
    if (!all.empty() && !Reader(line, setup).knows(name.text)) {
        throw InputError(name.position,
                         fmt::format("'{}' is neither a column nor a parameter of the family", name.text),
                         names.empty() ? "the family has no parameters of its own"
                                       : "the family's are " + join(names, ", "));
    }
    return false;
}

} // namespace

std::vector<Regression> read_regressions(const FrontEndSetup& setup) {
    std::vector<Regression> all;
    for (const Config& line : setup.options().config("formula").items()) {
        try {
            if (const std::optional<Token> name = lone_name(line);
                name && read_part(line, *name, all, setup)) {
                continue;
            }
            const Predictor& outcome =
                all.emplace_back(read_outcome(line, setup, all.empty())).formula.outcome.value;
            if (std::ranges::count(all, outcome.expression, [](const Regression& one) {
                    return one.formula.outcome.value.expression;
                }) > 1) {
                throw InputError(outcome.position, fmt::format("'{}' has a formula already", outcome.name));
            }
        } catch (const InputError& error) {
            throw error.placed(line.position());
        }
    }
    if (all.empty()) {
        throw InputError("there is no formula in this list");
    }
    require_options_known(setup, all);
    return all;
}

} // namespace credence::formula
