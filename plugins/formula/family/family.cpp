#include "family/family.hpp"

#include "reading/scanner.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

namespace credence::formula {

namespace {

/// Null if there is no such family.
std::optional<Family> named_family(const std::string& name, const Config* link, const FrontEndSetup& setup) {
    const RegressionDeclaration* declared = name.ends_with('_') ? nullptr : setup.regression(name);
    const auto add_parameters = [](const RegressionDeclaration& from, Family& family) {
        for (const RegressionDeclaration::Parameter& parameter : from.parameters) {
            family.parameters.push_back({parameter});
        }
    };
    if (declared != nullptr) {
        Family family{declared->name, declared->call,
                      link != nullptr ? &link_named(link->text(), link->position())
                                      : &link_named(declared->link),
                      declared->outcome};
        if (const auto own = declared->calls_by_link.find(family.link->name);
            own != declared->calls_by_link.end()) {
            family.call = own->second;
        } else if (link != nullptr && link->text() != declared->link &&
                   family.call.find("{linked}") == std::string::npos) {
            throw InputError(
                link->position(), fmt::format("the family {} does not take the link {}", name, link->text()),
                "it takes " + declared->link + join(declared->calls_by_link, "", [](const auto& other) {
                    return " or " + other.first;
                }));
        }
        add_parameters(*declared, family);
        return family;
    }
    for (const std::string& prefix : setup.regression_names()) {
        if (auto family = prefix.ends_with('_') && name.rfind(prefix) == 0
                              ? named_family(name.substr(prefix.size()), link, setup)
                              : std::nullopt) {
            const RegressionDeclaration& outer = *setup.regression(prefix);
            family->name = prefix + family->name;
            family->call = filled(outer.call, {{"inner", family->call}});
            add_parameters(outer, *family);
            return family;
        }
    }
    const DistributionDeclaration* distribution = setup.distribution(name);
    std::optional<Family> family =
        distribution != nullptr ? std::optional(family_of_distribution(*distribution)) : std::nullopt;
    if (family && link != nullptr) {
        family->link = &link_named(link->text(), link->position());
    }
    return family;
}

/// R's binomial(), binomial("probit") and binomial(link = probit).
bool is_in_r_style(std::span<const Token> tokens, const FrontEndSetup& setup) {
    if (tokens.size() < 4 || !tokens[1].is("(") || !tokens[tokens.size() - 2].is(")")) {
        return false;
    }
    const std::span<const Token> inside = tokens.subspan(2, tokens.size() - 4);
    return inside.empty() || (inside.size() == 3 && inside[0].text == "link" && inside[1].is("=")) ||
           (inside.size() == 1 && inside[0].text != "linear" && !contains(setup.names(), inside[0].text));
}

} // namespace

const Family::Parameter* Family::intercepts() const {
    const auto found = std::ranges::find_if(parameters, [](const Parameter& one) {
        return one.role == Role::thresholds || one.role == Role::intercepts;
    });
    return found != parameters.end() ? &*found : nullptr;
}

Family family_of(const Config& text, const Config* link, const Formula& formula, const FrontEndSetup& setup) {
    const std::vector<Token> tokens = scan(text);
    const bool is_call = tokens.size() > 2 && !is_in_r_style(tokens, setup);
    if (link != nullptr && (is_call || tokens.size() > 4)) {
        throw InputError(link->position(), "the family is written with its link", "leave out `link`");
    }
    try {
        const Config inside = tokens.size() > 4
                                  ? Config::of_text(unquoted(tokens[tokens.size() - 3].text), text.position())
                                  : Config();
        std::optional<Family> family =
            is_call ? written_family(text, formula, setup)
                    : named_family(tokens[0].text, tokens.size() > 4 ? &inside : link, setup);
        if (!family) {
            std::vector<std::string> names = setup.regression_names();
            throw InputError(fmt::format("'{}' is not a family", text.text()),
                             suggest(text.text(), names) +
                                 "\n  or write any distribution, as in skew_normal(linear, scale, slant)");
        }
        family->position = text.position();
        return *family;
    } catch (const InputError& error) {
        throw error.placed(text.position());
    }
}

} // namespace credence::formula
