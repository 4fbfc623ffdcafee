#pragma once

#include <credence/config.hpp>

namespace credence::formula {

struct Token {
    enum class Kind { name, number, label, symbol, end };

    Kind kind;
    /// A name is without its backticks; a label keeps its quotes.
    std::string text;
    /// Its bytes in the formula.
    std::size_t begin;
    std::size_t end;
    Position position;

    [[nodiscard]] bool is(std::string_view symbol) const { return kind == Kind::symbol && text == symbol; }
};

/// The last is the end. Throws InputError.
std::vector<Token> scan(const Config& formula);

/// From the start of one to the end of another.
Position spanning(const Position& first, const Position& last);

} // namespace credence::formula
