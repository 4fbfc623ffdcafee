// The part of Sheet that takes in the user's own `priors`, `let` and `keep`.

#include "reading/reader.hpp"
#include "writing/sheet.hpp"

#include <credence/detail/lists.hpp>
#include <fmt/core.h>

namespace credence::formula {

Config Sheet::in_model_names(const Config& expression, const std::set<std::string>& hidden_by) const {
    if (expression.kind() != Config::Kind::scalar) {
        return expression;
    }
    const std::vector<Token> tokens = scan(expression);
    const auto meaning_of = [&](const std::string& name) {
        std::vector<std::string> elements;
        for (const auto& [kept, value] : kept_) {
            if (without_spaces(kept) == without_spaces(name)) {
                return "(" + value + ")";
            }
            if (kept.starts_with(name + "[") && kept.find(']', name.size()) + 1 == kept.size()) {
                elements.push_back(value);
            }
        }
        return elements.empty() ? "" : "[" + join(elements, ", ") + "]";
    };
    std::string text;
    std::size_t done = 0;
    for (std::size_t place = 0; place + 1 < tokens.size(); ++place) {
        const Token& token = tokens[place];
        if (token.kind != Token::Kind::name || tokens[place + 1].is("(") || tokens[place + 1].is("=") ||
            hidden_by.contains(token.text)) {
            continue;
        }
        const bool has_label =
            place + 3 < tokens.size() && tokens[place + 1].is("[") && tokens[place + 3].is("]");
        const std::string label = has_label ? unquoted(tokens[place + 2].text) : "";
        std::string meaning = has_label ? meaning_of(token.text + "[" + label + "]") : "";
        const bool is_whole = meaning.empty();
        meaning = is_whole ? meaning_of(token.text) : meaning;
        if (is_whole && !meaning.empty() && has_label) {
            if (meaning.starts_with('[')) {
                throw InputError(token.position,
                                 fmt::format("'{}' has no coefficient for '{}'", token.text, label),
                                 "that of a baseline is 0");
            }
            meaning += "[" + (parse_number(label) ? label : quoted_label(label)) + "]";
        }
        if (!meaning.empty()) {
            text += expression.text().substr(done, token.begin - done) + meaning;
            done = tokens[place += has_label ? 3 : 0].end;
        }
    }
    return done == 0 ? expression
                     : Config::of_text(text + expression.text().substr(done), expression.position());
}

/// A prior that is none of the formula's declares a parameter, if a `let` or the family uses that.
void Sheet::add_own_parameters() {
    std::set<std::string> used;
    const Config own_lets = section_of(setup, "let");
    for (const std::span<const Config::Entry> lines :
         {own_lets.entries(), std::span<const Config::Entry>(likelihoods_)}) {
        for (const Config::Entry& line : lines) {
            for (const Token& token :
                 line.value.kind() == Config::Kind::scalar ? scan(line.value) : std::vector<Token>()) {
                used.insert(token.kind == Token::Kind::name ? token.text : "");
            }
        }
    }
    const Config own_priors = section_of(setup, "priors");
    const std::vector<std::string> columns = setup.names();
    for (const Config::Entry& entry : own_priors.entries()) {
        const std::string name = name_of(entry);
        if (!name.empty() && !overrides.is_known(entry.key) && used.contains(name) &&
            !contains(columns, name) && !contains(mapped(own_lets.entries(), name_of), name) &&
            !kept_names_.contains(name)) {
            overrides.find({entry.key.text()});
            priors_.push_back(entry);
        }
    }
}

/// Under `let`, the name of a column is the column.
Sheet::Entries Sheet::all_lets() const {
    const Config own = section_of(setup, "let");
    const std::vector<std::string> columns = setup.names();
    std::set<std::string> defined(columns.begin(), columns.end());
    for (const Config::Entry& entry : own.entries()) {
        defined.insert(name_of(entry));
    }
    Entries all;
    for (const auto& [name, expression] : lets.lines) {
        defined.insert(name);
        all.push_back({Config::of_text(name), Config::of_text(expression)});
    }
    for (const auto& [key, value] : own.entries()) {
        all.push_back({key, in_model_names(value, defined)});
    }
    return all;
}

/// Under `keep`, it is the coefficient. The user's lines come before the single effects.
Sheet::Entries Sheet::all_kept() {
    Entries all = mapped(kept_, [](const Lets::Line& line) {
        return Config::Entry{Config::of_text(line.first), Config::of_text(line.second)};
    });
    const Config own = section_of(setup, "keep");
    const Entries added = own.kind() == Config::Kind::map
                              ? mapped(own.entries(),
                                       [&](const Config::Entry& entry) {
                                           return Config::Entry{entry.key, in_model_names(entry.value, {})};
                                       })
                              : mapped(own.items(), [](const Config& name) {
                                    return Config::Entry{name, name};
                                });
    all.insert(all.end() - std::ssize(last_), added.begin(), added.end());
    return all;
}

} // namespace credence::formula
