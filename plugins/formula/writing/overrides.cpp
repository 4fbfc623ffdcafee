#include "writing/overrides.hpp"

#include "reading/names.hpp"
#include "reading/scanner.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace credence::formula {
namespace {

/// Whether the function of that name turns a vector into one number.
bool reduces(const Token& function, const FrontEndSetup& setup) {
    const Config trial = Config::of_text(function.text + "([1, 2])");
    try {
        return function.kind == Token::Kind::name && setup.evaluate({&trial, 1}, {})[0].shape.rank() == 0;
    } catch (const InputError&) {
        return false;
    }
}

} // namespace

Overrides::Overrides(Config priors, const FrontEndSetup& setup) : setup_(setup), priors_(std::move(priors)) {
    const std::vector<std::string> columns = setup.names();
    for (const Config::Entry& entry : priors_.entries()) {
        const std::vector<Token> tokens = scan(entry.value);
        // For each open bracket, whether what is inside it ends up as one number.
        std::vector<bool> reduced{false};
        for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
            const Token& token = tokens[at];
            const Token& after = tokens[at + 1];
            if (token.is("(")) {
                reduced.push_back(reduced.back() || (at > 0 && reduces(tokens[at - 1], setup)));
            } else if (token.is(")") && reduced.size() > 1) {
                reduced.pop_back();
            } else if (token.kind == Token::Kind::name && !reduced.back() && !after.is("(") &&
                       !after.is("=") && !after.is("[") &&
                       std::count(columns.begin(), columns.end(), token.text) > 0 &&
                       setup.shape(token.text).rank() > 0) {
                throw InputError(
                    token.position,
                    fmt::format("in a prior, '{}' is the column, and a parameter is one number", token.text),
                    "`credence check` prints the name that each coefficient has in the model");
            }
        }
    }
}

const DistributionDeclaration* Overrides::declaration_of(const Config& prior) const {
    const std::string text = without_spaces(prior.text());
    return setup_.distribution(text.substr(0, name_length(text)));
}

Config Overrides::positive_part(const Config& prior) const {
    const DistributionDeclaration* family = declaration_of(prior);
    if (family != nullptr && family->unbounded_below) {
        return Config::of_text("truncated(" + prior.text() + ", lower=0)", prior.position());
    }
    if (family != nullptr && !family->proper && !family->lower_bound.empty() &&
        without_spaces(prior.text()) == family->name + "()") {
        return Config::of_text(fmt::format("{}({}=0)", family->name, family->lower_bound), prior.position());
    }
    return prior;
}

bool Overrides::is_of_matrix(const Config& prior) const {
    const DistributionDeclaration* family = declaration_of(prior);
    return family != nullptr && family->of_matrix;
}

const Config* Overrides::find(const std::vector<std::string>& names) {
    const Config* found = nullptr;
    for (const std::string& name : names) {
        if (std::find(known_.begin(), known_.end(), name) == known_.end()) {
            known_.push_back(name);
        }
        for (const auto& [key, prior] : priors_.entries()) {
            found = found == nullptr && without_spaces(key.text()) == without_spaces(name) ? &prior : found;
        }
    }
    return found;
}

bool Overrides::mentions(const std::string& text) const {
    return std::ranges::any_of(priors_.entries(), [&](const Config::Entry& entry) {
        return without_spaces(entry.key.text()).find(without_spaces(text)) != std::string::npos;
    });
}

bool Overrides::is_known(const Config& key) const {
    return std::ranges::any_of(
        known_, [&](const std::string& name) { return without_spaces(name) == without_spaces(key.text()); });
}

bool Overrides::is_of_whole_vector(const Config& prior) const {
    const DistributionDeclaration* family = declaration_of(prior);
    return family != nullptr && std::ranges::any_of(family->arguments, [](const Argument& argument) {
               return argument.rank != 0;
           });
}

void Overrides::require_all_known() const {
    std::set<std::string> seen;
    for (const Config::Entry& entry : priors_.entries()) {
        const std::string& name = entry.key.text();
        if (!is_known(entry.key)) {
            throw InputError(entry.key.position(),
                             fmt::format("'{}' is not a parameter of the formula that takes a prior", name),
                             name == "b" ? "for all coefficients at once, write `coefficients`"
                                         : suggest(name, known_));
        }
        if (!seen.insert(without_spaces(name)).second) {
            throw InputError(entry.key.position(), fmt::format("'{}' is repeated", name));
        }
    }
}

} // namespace credence::formula
