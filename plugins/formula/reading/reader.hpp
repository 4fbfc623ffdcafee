#pragma once

#include "reading/formula.hpp"
#include "reading/scanner.hpp"

#include <credence/front_end.hpp>

namespace credence::formula {

/// The arguments of a call.
struct Arguments {
    /// The one that has that place or one of these names, if any. Each must be asked for before `finish`.
    std::optional<Predictor> take(std::size_t place, std::initializer_list<std::string_view> names = {});
    std::optional<Predictor> take(std::initializer_list<std::string_view> names) {
        return take(SIZE_MAX, names);
    }
    /// Both throw InputError, which shows `usage`.
    Predictor need(std::size_t place, std::initializer_list<std::string_view> names = {});
    void finish() const;

    struct Item {
        std::string name;
        Predictor value;
        bool taken = false;
    };

    Token callee;
    std::string usage;
    std::vector<Item> items{};
};

/// Goes through the tokens of a formula, and turns parts of it into a model's expressions. Every method
/// throws InputError.
class Reader {
public:
    /// `key` is that of the outcome's table, if it is known already.
    Reader(const Config& text, const FrontEndSetup& setup, std::optional<std::string> key = {});

    [[nodiscard]] const FrontEndSetup& setup() const { return setup_; }
    [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
    [[nodiscard]] bool knows(const std::string& name) const;
    [[nodiscard]] std::string key() const { return key_.value_or(""); }
    [[nodiscard]] std::size_t place() const { return at_; }
    [[nodiscard]] std::span<const Token> rest() const { return std::span(tokens_).subspan(at_); }
    [[nodiscard]] const Token& next(std::size_t ahead = 0) const {
        return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
    }
    [[nodiscard]] bool at_call(std::initializer_list<std::string_view> names) const;
    [[nodiscard]] InputError unexpected(std::string_view wanted, std::string hint = {}) const;

    const Token& take() { return tokens_[at_++]; }
    bool take(std::string_view symbol);
    void expect(std::string_view symbol);

    /// A column or a `let` as an expression. One of another table, with a value for each group, is spread
    /// over the rows.
    std::string by_row(const Token& name);
    /// Up to one of `stops` outside all brackets. R's and NumPy's spellings are taken.
    Predictor expression(std::string_view stops);
    /// The same, and it takes the first of the stops.
    Predictor argument(std::string_view stops);
    /// Of the call that comes next.
    Arguments arguments(std::string usage);
    /// That call itself.
    Predictor call();
    /// From the token `first` to the last one taken.
    [[nodiscard]] Predictor typed(std::size_t first, std::string expression) const;

private:
    std::string word();
    std::string scaling();
    void add_reads(const std::string& name, std::set<std::string>& names) const;

    std::string text_;
    std::vector<Token> tokens_;
    const FrontEndSetup& setup_;
    std::vector<std::string> columns_;
    Config lets_;
    std::optional<std::string> key_;
    /// By token.
    std::map<std::size_t, std::string> names_read_;
    std::size_t at_ = 0;
    int depth_ = 0;
};

/// A map among the options, or an empty one.
Config section_of(const FrontEndSetup& setup, std::string_view name);
/// The name of an entry such as `b[k in 1:3]`.
std::string name_of(const Config::Entry& entry);

} // namespace credence::formula
