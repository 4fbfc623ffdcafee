// Families that no plugin has named: their predictors' scales and their priors come from the distribution's
// declaration.

#include "family/family.hpp"
#include "family/sizes.hpp"
#include "reading/reader.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/algebra/vectors.hpp>

#include <fmt/core.h>

#include <array>

namespace credence::formula {

namespace {

std::optional<double> root_mean_square(const std::string& expression, const FrontEndSetup& setup) {
    const Config text = Config::of_text(expression);
    std::vector<double> numbers;
    try {
        numbers = setup.evaluate({&text, 1}, {})[0].numbers;
    } catch (const InputError&) {
        // It may be a `let` of parameters. The model reports any real fault.
        return std::nullopt;
    }
    std::erase_if(numbers, [](double number) { return !std::isfinite(number); });
    const double size = std::sqrt(algebra::dot(numbers, numbers) / static_cast<double>(numbers.size()));
    return range::positive.holds(size) ? std::optional(size) : std::nullopt;
}

/// A parameter that is a whole argument. Where its units are unknown, the prior covers both the outcome's and
/// none.
Family::Parameter parameter_for(const std::string& name, const Argument& argument,
                                const DistributionDeclaration& distribution) {
    const Range& range = argument.range;
    if (argument.rank != 0 || range.whole || argument.fixed || argument.kind != Argument::Kind::numbers) {
        throw InputError(fmt::format("the {} of {} can't be a parameter of one continuous number",
                                     argument.name, distribution.name),
                         "give it as data, or use a named family");
    }
    Family::Parameter parameter{{name, "", range}};
    const bool has_no_units = !distribution.scale.empty() && argument.name != distribution.location;
    if (argument.name == distribution.scale) {
        parameter.prior = "half_student_t(4, {spread})";
        parameter.role = Role::error_sd;
    } else if (std::isfinite(range.lower) && std::isfinite(range.upper)) {
        parameter.prior = fmt::format("uniform({}, {})", range.lower, range.upper);
    } else {
        parameter.prior = range.lower >= 0 ? (has_no_units ? "lognormal(1, 1.5)" : "{any_size}")
                          : has_no_units   ? "normal(0, 4)"
                                           : "student_t(3, 0, {reach})";
        if (range.lower != 0 && (std::isfinite(range.lower) || std::isfinite(range.upper))) {
            parameter.prior =
                fmt::format("truncated({}, lower={}, upper={})", parameter.prior, range.lower, range.upper);
        }
    }
    return parameter;
}

/// Where it is a location, or a rate under its own link, the outcome tells the predictor's scale.
void place_predictor(const Usage& usage, double outcome, Family& family) {
    const DistributionDeclaration* distribution = usage.distribution;
    const bool is_whole = usage.argument != nullptr && usage.link.empty();
    if (is_whole &&
        (distribution->location.empty() ? distribution->unbounded_below && usage.argument->range.lower < 0
                                        : usage.argument->name == distribution->location)) {
        family.outcome = distribution->of_log ? OutcomeKind::logs : family.outcome;
    } else if (usage.size != 1 && !(is_whole && usage.argument->range.lower < 0)) {
        family.scale = scale_in_units(0, usage.size);
    } else {
        family.scale = {.reach = 5 + (usage.link == "inv_logit" ? 0 : std::abs(std::log(outcome)))};
    }
}

} // namespace

Family family_of_distribution(const DistributionDeclaration& distribution) {
    std::vector<Argument> arguments = distribution.arguments;
    std::erase_if(arguments, [](const Argument& argument) { return argument.optional; });
    auto predictor = std::ranges::find_if(
        arguments, [](const Argument& one) { return !one.fixed && one.range.lower == -infinity; });
    predictor =
        predictor != arguments.end() ? predictor : std::ranges::find(arguments, false, &Argument::fixed);
    if (predictor == arguments.end() || predictor->kind != Argument::Kind::numbers || predictor->rank != 0) {
        throw InputError(fmt::format("{} has no argument that a predictor could be", distribution.name),
                         "write its call as the family, with `linear` for the predictor");
    }
    Family family{distribution.name, "", &link_for(predictor->range),
                  distribution.of_log ? OutcomeKind::logs : OutcomeKind::numbers};
    family.call =
        distribution.name + "(" +
        join(arguments, ", ",
             [&](const Argument& argument) {
                 const bool is_own = &argument != &*predictor && !(argument.fixed && argument.range.whole);
                 if (is_own) {
                     family.parameters.push_back(parameter_for(argument.name, argument, distribution));
                 }
                 return (argument.by_name ? argument.name + "={" : "{") +
                        (is_own           ? argument.name
                         : argument.fixed ? "trials"
                                          : "linked") +
                        "}";
             }) +
        ")";
    family.may_be_rate = family.link->name == "log";
    return family;
}

Family written_family(const Config& text, const Formula& formula, const FrontEndSetup& setup) {
    Reader reader(text, setup, formula.key);
    const std::span<const Token> tokens = reader.rest().first(reader.rest().size() - 1);
    const Config priors = section_of(setup, "priors");
    const auto is_free = [&](const std::string& name) {
        const auto declares_it = [&](const Config::Entry& entry) {
            return entry.key.text().starts_with(name + "[");
        };
        return name == "linear" ||
               (!reader.knows(name) &&
                !contains(std::array{"pi", "inf", "and", "or", "not", "true", "false", "trials"}, name) &&
                std::ranges::none_of(priors.entries(), declares_it));
    };
    const double outcome = root_mean_square(formula.outcome.value.expression, setup).value_or(1);
    const auto size_of_data = [&](std::span<const Token> part) {
        return root_mean_square(text.text().substr(part.front().begin, part.back().end - part.front().begin),
                                setup);
    };
    const std::vector<Usage> usages = find_usages(tokens, {setup, outcome, is_free, size_of_data});
    if (std::ranges::none_of(usages, [](const Usage& usage) { return usage.name.text == "linear"; })) {
        throw InputError("a family that is written as a call needs `linear`, the predictor",
                         "write it as in skew_normal(linear, scale, slant)");
    }
    Family family{tokens[0].text, ""};
    for (const Usage& usage : usages) {
        if (usage.name.text == "linear") {
            place_predictor(usage, outcome, family);
        } else if (usage.argument != nullptr && usage.link.empty()) {
            family.parameters.push_back(parameter_for(usage.name.text, *usage.argument, *usage.distribution));
        } else {
            const double size = usage.size + (usage.link == "exp" ? std::abs(std::log(outcome)) : 0);
            family.parameters.push_back(
                {{usage.name.text, fmt::format("student_t(3, 0, {})", digits(breadth * size)), range::real},
                 scale_in_units(0, size)});
        }
    }
    for (std::size_t end = 0; reader.next().kind != Token::Kind::end;) {
        const std::size_t first = reader.place();
        const Token& token = reader.take();
        const bool is_value =
            token.kind == Token::Kind::name && !reader.next().is("(") && !reader.next().is("=");
        family.call += text.text().substr(end, token.begin - end);
        end = token.end;
        if (is_value && (is_free(token.text) || (token.text == "trials" && !reader.knows(token.text)))) {
            family.call += "{" + token.text + "}";
        } else if (is_value && contains(reader.columns(), token.text) && !reader.next().is("[")) {
            const std::string column = reader.by_row(token);
            family.call += family.inputs.emplace_back(reader.typed(first, column)).expression;
        } else {
            family.call += text.text().substr(token.begin, token.end - token.begin);
        }
    }
    return family;
}

} // namespace credence::formula
