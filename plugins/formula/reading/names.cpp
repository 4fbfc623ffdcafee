#include "reading/names.hpp"

#include <credence/config.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

namespace credence::formula {
namespace {

bool is_letter(unsigned char byte) {
    return std::isalpha(byte) != 0 || byte == '_' || byte >= 0x80;
}

bool continues_name(unsigned char byte) {
    return is_letter(byte) || std::isdigit(byte) != 0 || byte == '.';
}

} // namespace

std::size_t name_length(std::string_view text) {
    return text.empty() || !is_letter(text[0])
               ? 0
               : std::find_if_not(text.begin(), text.end(), continues_name) - text.begin();
}

std::string spelled(const std::string& name) {
    const bool is_plain = name_length(name) == name.size() && name != "and" && name != "or" && name != "not";
    return is_plain ? name : "`" + name + "`";
}

std::string quoted_label(const std::string& label) {
    for (const char quote : {'"', '\''}) {
        if (label.find(quote) == std::string::npos) {
            return quote + label + quote;
        }
    }
    throw InputError(fmt::format("the label {} holds both kinds of quote, so a model can't name it", label),
                     "take one kind out");
}

std::string unquoted(const std::string& text) {
    return text.size() > 1 && (text[0] == '"' || text[0] == '\'') ? text.substr(1, text.size() - 2) : text;
}

std::string filled(std::string_view text, const std::map<std::string, std::string>& values) {
    std::string result;
    while (!text.empty()) {
        const std::size_t end = text[0] == '{' ? text.find('}') : std::string_view::npos;
        const auto found =
            end != std::string_view::npos ? values.find(std::string(text.substr(1, end - 1))) : values.end();
        result += found != values.end() ? std::string_view(found->second) : text.substr(0, 1);
        text.remove_prefix(found != values.end() ? end + 1 : 1);
    }
    return result;
}

std::string unwrapped(const std::string& expression) {
    const bool wrapped =
        expression.starts_with('(') && expression.find_first_of("()", 1) == expression.size() - 1;
    return wrapped ? expression.substr(1, expression.size() - 2) : expression;
}

std::string as_operand(const std::string& expression) {
    int depth = 0;
    char quote = 0;
    for (const char character : expression) {
        if (quote != 0 || character == '`' || character == '"' || character == '\'') {
            quote = quote == 0 ? character : character == quote ? '\0' : quote;
        } else if (character == '(' || character == '[') {
            ++depth;
        } else if (character == ')' || character == ']') {
            --depth;
        } else if (depth == 0 && !continues_name(character)) {
            return "(" + expression + ")";
        }
    }
    return expression;
}

std::string minuend(const std::string& difference, const std::string& name) {
    const std::size_t sign = difference.rfind('-');
    if (sign == std::string::npos || sign == 0 || name != spelled(without_spaces(name)) ||
        without_spaces(difference.substr(sign + 1)) != name) {
        return {};
    }
    std::string rest = difference.substr(0, difference.find_last_not_of(' ', sign - 1) + 1);
    const bool is_operand =
        !rest.empty() && (continues_name(rest.back()) || rest.find_last_of(")]`") == rest.size() - 1);
    return is_operand && rest.find_first_of("<>=") == std::string::npos ? rest : "";
}

std::string without_spaces(std::string text) {
    std::erase_if(text, [](unsigned char byte) { return std::isspace(byte) != 0 || byte == '`'; });
    return text;
}

std::string rounded(double value, double scale) {
    const double extra =
        value == 0 ? -1 : std::floor(std::log10(std::abs(value))) - std::floor(std::log10(scale));
    const std::string text =
        fmt::format("{:.{}g}", value, static_cast<int>(std::clamp(2 + extra, 1.0, 17.0)));
    return std::abs(value) < scale / 100 ? "0" : number_text(parse_number(text).value_or(value));
}

std::string Namer::fresh(const std::string& wish) {
    std::string stem;
    for (const unsigned char byte : wish) {
        const char next = continues_name(byte) ? static_cast<char>(byte) : '_';
        if (next != '_' || !stem.ends_with('_')) {
            stem += next;
        }
    }
    if (stem.ends_with('_')) {
        stem.pop_back();
    }
    if (spelled(stem) != stem || stem.empty()) {
        stem.insert(0, "_v");
    }
    std::string name = stem;
    for (int number = 2; !taken_.insert(name).second; ++number) {
        name = fmt::format("{}_{}", stem, number);
    }
    return name;
}

} // namespace credence::formula
