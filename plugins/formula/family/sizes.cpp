#include "family/sizes.hpp"

#include <credence/detail/lists.hpp>

#include <cmath>
#include <utility>

namespace credence::formula {

namespace {

using Tokens = std::span<const Token>;

struct Piece {
    Tokens tokens;
    /// The sign before it, if any.
    std::string sign;
};

int nesting_of(const Token& token) {
    return token.is("(") || token.is("[") ? 1 : token.is(")") || token.is("]") ? -1 : 0;
}

/// At those signs outside all brackets. Empty pieces are left out.
std::vector<Piece> split(Tokens tokens, std::initializer_list<std::string_view> signs) {
    std::vector<Piece> pieces;
    std::string sign;
    std::size_t first = 0;
    int depth = 0;
    for (std::size_t place = 0; place <= tokens.size(); ++place) {
        const bool ends = place == tokens.size();
        depth += ends ? 0 : nesting_of(tokens[place]);
        if (ends || (depth == 0 && tokens[place].kind == Token::Kind::symbol &&
                     contains(signs, tokens[place].text))) {
            if (place > first) {
                pieces.push_back({tokens.subspan(first, place - first), sign});
            }
            sign = ends ? "" : tokens[place].text;
            first = place + 1;
        }
    }
    return pieces;
}

/// What stands in the parentheses that open at `first` and close at the end, if they do.
std::optional<Tokens> enclosed(Tokens tokens, std::size_t first) {
    int depth = 0;
    for (std::size_t place = first; place < tokens.size() && tokens[first].is("("); ++place) {
        if (depth += nesting_of(tokens[place]); depth == 0) {
            return place + 1 == tokens.size() ? std::optional(tokens.subspan(first + 1, place - first - 1))
                                              : std::nullopt;
        }
    }
    return std::nullopt;
}

class Sizer {
public:
    explicit Sizer(const Sizing& sizing) : sizing_(sizing) {}

    void add(Tokens tokens, Usage usage) {
        if (!has_free(tokens)) {
            return;
        }
        if (tokens.size() == 1) {
            usage.name = tokens[0];
            if (std::ranges::none_of(found,
                                     [&](const Usage& one) { return one.name.text == tokens[0].text; })) {
                found.push_back(usage);
            }
        } else if (const std::optional<Tokens> inner = enclosed(tokens, 0)) {
            add(*inner, usage);
        } else if (const std::vector<Piece> terms = split(tokens, {"+", "-"});
                   terms.size() > 1 || tokens[0].is("-")) {
            const std::optional<double> known = size_of(tokens);
            for (const Piece& term : terms) {
                add(term.tokens, {.name = {}, .size = known.value_or(usage.size)});
            }
        } else if (const std::vector<Piece> factors = split(tokens, {"*", "/"}); factors.size() > 1) {
            add_factors(factors, usage);
        } else if (const std::optional<Tokens> arguments =
                       tokens[0].kind == Token::Kind::name ? enclosed(tokens, 1) : std::nullopt) {
            add_arguments(tokens[0].text, *arguments, usage);
        } else {
            for (std::size_t place = 0; place < tokens.size(); ++place) {
                if (is_free_at(tokens, place)) {
                    add(tokens.subspan(place, 1), {});
                }
            }
        }
    }

    std::vector<Usage> found;

private:
    [[nodiscard]] bool is_free_at(Tokens tokens, std::size_t place) const {
        const bool is_callee =
            place + 1 < tokens.size() && (tokens[place + 1].is("(") || tokens[place + 1].is("="));
        return tokens[place].kind == Token::Kind::name && !is_callee && sizing_.is_free(tokens[place].text);
    }

    [[nodiscard]] bool has_free(Tokens tokens) const {
        return std::ranges::any_of(indices(tokens.size()),
                                   [&](std::size_t place) { return is_free_at(tokens, place); });
    }

    /// A sum is as large as any of its terms, and a function or a power is about 1.
    [[nodiscard]] std::optional<double> size_of(Tokens tokens) const {
        if (!has_free(tokens)) {
            return sizing_.size_of_data(tokens);
        }
        if (const std::optional<Tokens> inner = enclosed(tokens, 0)) {
            return size_of(*inner);
        }
        if (const std::vector<Piece> terms = split(tokens, {"+", "-"});
            terms.size() > 1 || tokens[0].is("-")) {
            const auto data =
                std::ranges::find_if(terms, [&](const Piece& term) { return !has_free(term.tokens); });
            return data != terms.end() ? size_of(data->tokens) : std::nullopt;
        }
        return tokens.size() == 1 || split(tokens, {"*", "/"}).size() > 1 ? std::nullopt : std::optional(1.0);
    }

    /// The first factor of unknown size makes up for the others.
    void add_factors(std::span<const Piece> factors, const Usage& whole) {
        const auto sizes = mapped(factors, [&](const Piece& factor) { return size_of(factor.tokens); });
        double rest = whole.size;
        for (std::size_t place = 0; place < factors.size(); ++place) {
            rest *= std::pow(sizes[place].value_or(1), factors[place].sign == "/" ? 1 : -1);
        }
        for (std::size_t place = 0; place < factors.size(); ++place) {
            const double own = sizes[place]
                                   ? sizes[place].value_or(1)
                                   : std::pow(std::exchange(rest, 1), factors[place].sign == "/" ? -1 : 1);
            add(factors[place].tokens, {.name = {}, .size = own});
        }
    }

    void add_arguments(const std::string& callee, Tokens arguments, const Usage& outer) {
        const DistributionDeclaration* distribution = sizing_.setup.distribution(callee);
        const std::vector<Piece> pieces = split(arguments, {","});
        for (std::size_t place = 0; place < pieces.size(); ++place) {
            const bool is_named = pieces[place].tokens.size() > 2 && pieces[place].tokens[1].is("=");
            const Tokens value = pieces[place].tokens.subspan(is_named ? 2 : 0);
            if (distribution == nullptr || distribution->arguments.empty()) {
                const bool is_link = outer.argument != nullptr && outer.link.empty() && arguments.size() == 1;
                add(value, is_link ? Usage{{}, 1, outer.distribution, outer.argument, callee} : Usage());
                continue;
            }
            const std::vector<Argument>& all = distribution->arguments;
            const Argument* argument = is_named ? find_by(all, &Argument::name, pieces[place].tokens[0].text)
                                                : &all[std::min(place, all.size() - 1)];
            const bool has_units = argument != nullptr && argument->range.upper == infinity &&
                                   !distribution->of_log &&
                                   (distribution->scale.empty() || argument->name == distribution->scale ||
                                    argument->name == distribution->location);
            add(value, {{}, has_units ? sizing_.outcome : 1, distribution, argument});
        }
    }

    const Sizing& sizing_;
};

} // namespace

std::vector<Usage> find_usages(std::span<const Token> call, const Sizing& sizing) {
    constexpr std::size_t most_tokens = 1000;
    if (call.size() > most_tokens) {
        throw InputError("a family may have at most 1000 names and signs", "name its parts under `let`");
    }
    Sizer sizer(sizing);
    sizer.add(call, {});
    return std::move(sizer.found);
}

} // namespace credence::formula
