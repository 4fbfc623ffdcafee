#include "reading/scanner.hpp"

#include "reading/names.hpp"

#include <fmt/core.h>

#include <cctype>
#include <charconv>

namespace credence::formula {
namespace {

/// The kind and length of the token that starts `text`; the length is 0 if a quote is not closed.
std::pair<Token::Kind, std::size_t> measure(std::string_view text) {
    using Kind = Token::Kind;
    if (const char quote = text[0]; quote == '`' || quote == '"' || quote == '\'') {
        return {quote == '`' ? Kind::name : Kind::label, text.find(quote, 1) + 1};
    }
    if (const std::size_t length = name_length(text); length > 0) {
        return {Kind::name, length};
    }
    double number = 0;
    if (const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
        text[0] != '-' && end != text.data()) {
        return {Kind::number, end - text.data()};
    }
    for (const std::string_view pair : {"||", "&&", "**", "<=", ">=", "==", "!="}) {
        if (text.starts_with(pair)) {
            return {Kind::symbol, 2};
        }
    }
    return {Kind::symbol, 1};
}

} // namespace

std::vector<Token> scan(const Config& formula) {
    const std::string_view text = formula.text();
    constexpr std::size_t most_bytes = std::size_t{1} << 20U;
    if (text.size() > most_bytes) {
        throw InputError(formula.position(), "this is longer than the limit of 1 MiB");
    }
    Position place = formula.position();
    place.length = 0;
    std::vector<Token> tokens;
    for (std::size_t at = 0; at < text.size();) {
        if (std::isspace(static_cast<unsigned char>(text[at])) != 0) {
            ++at;
            continue;
        }
        const auto [kind, length] = measure(text.substr(at));
        const std::string_view typed = text.substr(at, std::max<std::size_t>(length, 1));
        // YAML may have unquoted and folded the text, so the token is sought a little way on from the last.
        if (place.source) {
            const std::size_t from = place.offset + place.length;
            const std::size_t found =
                std::string_view(place.source->text).substr(from, 200 + typed.size()).find(typed);
            place =
                found == std::string_view::npos ? place : Position{place.source, from + found, typed.size()};
        }
        if (length == 0) {
            throw InputError(place, fmt::format("this {} is never closed", typed));
        }
        tokens.push_back({kind, std::string(typed[0] == '`' ? typed.substr(1, length - 2) : typed), at,
                          at + length, place});
        at += length;
    }
    tokens.push_back({Token::Kind::end, "", text.size(), text.size(), place});
    return tokens;
}

Position spanning(const Position& first, const Position& last) {
    return {first.source, first.offset, last.offset + last.length - first.offset};
}

} // namespace credence::formula
