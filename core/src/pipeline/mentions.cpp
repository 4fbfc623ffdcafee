#include "pipeline/mentions.hpp"

#include "model/syntax/tokens.hpp"

#include <utility>

namespace credence {

void Mentions::add(const Config& config) {
    if (config.kind() == Config::Kind::scalar) {
        add_text(config.text());
    } else if (config.kind() == Config::Kind::list) {
        for (const Config& item : config.items()) {
            add(item);
        }
    } else {
        for (const Config::Entry& entry : config.entries()) {
            add(entry.key);
            add(entry.value);
        }
    }
}

void Mentions::add_text(const std::string& text) {
    names.insert(text);
    std::vector<Token> tokens;
    try {
        tokens = tokenize(Config::of_text(text));
    } catch (const InputError&) {
        // It is no expression, so only the whole can be a name.
        return;
    }
    bool after_file = false;
    for (const Token& token : tokens) {
        names.insert(token.text);
        if (token.kind != Token::Kind::label) {
            after_file = after_file || token.text == "file";
        } else if (std::exchange(after_file, false)) {
            paths.insert(token.text);
        }
    }
}

} // namespace credence
