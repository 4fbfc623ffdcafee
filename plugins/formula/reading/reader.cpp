#include "reading/reader.hpp"

#include "reading/names.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

namespace credence::formula {

std::optional<Predictor> Arguments::take(std::size_t place, std::initializer_list<std::string_view> names) {
    for (Item& item : items) {
        if (!item.taken && (item.name.empty() ? static_cast<std::size_t>(&item - items.data()) == place
                                              : contains(names, item.name))) {
            item.taken = true;
            return item.value;
        }
    }
    return std::nullopt;
}

Predictor Arguments::need(std::size_t place, std::initializer_list<std::string_view> names) {
    if (const std::optional<Predictor> found = take(place, names)) {
        return *found;
    }
    throw InputError(callee.position, fmt::format("{} lacks an argument", callee.text), "write " + usage);
}

void Arguments::finish() const {
    if (const auto odd = std::ranges::find(items, false, &Item::taken); odd != items.end()) {
        throw InputError(odd->value.position,
                         fmt::format("{} does not take {}", callee.text,
                                     odd->name.empty() ? "this argument" : "'" + odd->name + "'"),
                         "write " + usage);
    }
}

Config section_of(const FrontEndSetup& setup, std::string_view name) {
    return setup.options().has(name) ? setup.options().config(name) : Config();
}

std::string name_of(const Config::Entry& entry) {
    return scan(entry.key)[0].text;
}

Reader::Reader(const Config& text, const FrontEndSetup& setup, std::optional<std::string> key)
    : text_(text.text()), tokens_(scan(text)), setup_(setup), columns_(setup.names()),
      lets_(section_of(setup, "let")), key_(std::move(key)) {}

bool Reader::knows(const std::string& name) const {
    return contains(columns_, name) || contains(mapped(lets_.entries(), name_of), name);
}

bool Reader::take(std::string_view symbol) {
    const bool found = next().is(symbol);
    at_ += found ? 1 : 0;
    return found;
}

void Reader::expect(std::string_view symbol) {
    if (!take(symbol)) {
        throw unexpected(fmt::format("'{}'", symbol));
    }
}

InputError Reader::unexpected(std::string_view wanted, std::string hint) const {
    return {next().position,
            next().kind == Token::Kind::end
                ? fmt::format("the formula ends where it needs {}", wanted)
                : fmt::format("the formula needs {} here, not '{}'", wanted, next().text),
            std::move(hint)};
}

bool Reader::at_call(std::initializer_list<std::string_view> names) const {
    return next().kind == Token::Kind::name && next(1).is("(") && contains(names, next().text);
}

std::string Reader::by_row(const Token& name) {
    if (name.text == "pi" && !knows(name.text)) {
        return name.text;
    }
    try {
        const Shape shape = setup_.shape(name.text);
        const auto levels = shape.rank() > 0 ? shape.axes[0].levels : nullptr;
        key_ = key_.value_or(levels ? levels->column : "");
        names_read_[at_ - 1] = name.text;
        const bool spreads = levels && levels->column != name.text && levels->column != key_;
        return spelled(name.text) + (spreads ? "[" + spelled(levels->column) + "]" : "");
    } catch (const InputError& error) {
        throw error.placed(name.position);
    }
}

/// R's `scale`.
std::string Reader::scaling() {
    Arguments given = arguments("scale(x), or scale(x, scale=FALSE) to centre it");
    const std::string x = given.need(0, {"x"}).expression;
    const std::string centre = given.take(1, {"center"}).value_or(Predictor{"", "1", {}}).expression;
    const std::string scale = given.take(2, {"scale"}).value_or(Predictor{"", "1", {}}).expression;
    given.finish();
    if (centre != "1" || (scale != "0" && scale != "1")) {
        throw InputError(given.callee.position,
                         "scale takes only TRUE for center, and TRUE or FALSE for scale",
                         "write the arithmetic out, as in I((x - 50) / 10)");
    }
    return fmt::format("{}({})", scale == "1" ? "standardize" : "center", x);
}

/// The next token, or the whole of a call that R spells otherwise.
std::string Reader::word() {
    static const std::map<std::string, std::string> respelled{{"I", ""},
                                                              {"mi", ""},
                                                              {"ifelse", "where"},
                                                              {"as.factor", "factor"},
                                                              {"is.na", "is_missing"},
                                                              {"**", "^"},
                                                              {"&", " and "},
                                                              {"&&", " and "},
                                                              {"|", " or "},
                                                              {"||", " or "},
                                                              {"!", " not "},
                                                              {"TRUE", "1"},
                                                              {"FALSE", "0"},
                                                              {"True", "1"},
                                                              {"False", "0"},
                                                              {"true", "1"},
                                                              {"false", "0"},
                                                              {"Inf", "inf"},
                                                              {"inf", "inf"},
                                                              {"and", " and "},
                                                              {"or", " or "},
                                                              {"not", " not "}};
    if (at_call({"scale"})) {
        return scaling();
    }
    if (at_call({"c"})) {
        return "[" +
               join(arguments("").items, ", ",
                    [](const Arguments::Item& item) { return item.value.expression; }) +
               "]";
    }
    const Token& token = take();
    const bool is_callee = next().is("(") || next().is("=");
    const bool is_data = token.kind == Token::Kind::name && !is_callee &&
                         (!respelled.contains(token.text) || knows(token.text));
    return is_data                          ? by_row(token)
           : respelled.contains(token.text) ? respelled.at(token.text)
           : token.text.starts_with("np.")  ? token.text.substr(3)
                                            : token.text;
}

Predictor Reader::expression(std::string_view stops) {
    const std::size_t first = at_;
    std::string text;
    for (int depth = 0;;) {
        const Token& token = next();
        if (token.kind == Token::Kind::end) {
            if (stops.empty() && at_ > first) {
                break;
            }
            throw unexpected(stops.empty() ? "a column" : fmt::format("'{}'", stops[0]));
        }
        if (depth == 0 && token.kind == Token::Kind::symbol &&
            stops.find(token.text) != std::string_view::npos) {
            break;
        }
        depth += token.is("(") || token.is("[") ? 1 : token.is(")") || token.is("]") ? -1 : 0;
        text += !text.empty() && token.begin > tokens_[at_ - 1].end ? " " : "";
        text += word();
    }
    if (at_ == first) {
        throw unexpected("a column");
    }
    return typed(first, std::move(text));
}

Predictor Reader::argument(std::string_view stops) {
    Predictor result = expression(stops);
    expect(stops.substr(0, 1));
    return result;
}

Arguments Reader::arguments(std::string usage) {
    constexpr int most_nesting = 100;
    if (++depth_ > most_nesting) {
        throw InputError(next().position,
                         fmt::format("calls are nested deeper than the limit of {}", most_nesting));
    }
    Arguments all{take(), std::move(usage)};
    expect("(");
    while (!take(")")) {
        if (!all.items.empty()) {
            expect(",");
        }
        const std::string name = next().kind == Token::Kind::name && next(1).is("=") ? take().text : "";
        at_ += name.empty() ? 0 : 1;
        all.items.push_back({name, expression("),")});
    }
    --depth_;
    return all;
}

Predictor Reader::call() {
    const std::size_t first = at_;
    std::string text = word();
    if (at_ == first + 1) {
        take();
        text += "(" + (take(")") ? "" : argument(")").expression) + ")";
    }
    return typed(first, std::move(text));
}

void Reader::add_reads(const std::string& name, std::set<std::string>& names) const {
    if (!names.insert(name).second) {
        return;
    }
    for (const Config::Entry& let : lets_.entries()) {
        for (const Token& token : name_of(let) == name && let.value.kind() == Config::Kind::scalar
                                      ? scan(let.value)
                                      : std::vector<Token>()) {
            if (token.kind == Token::Kind::name && knows(token.text)) {
                add_reads(token.text, names);
            }
        }
    }
}

Predictor Reader::typed(std::size_t first, std::string expression) const {
    const Token& last = tokens_[at_ - 1];
    Predictor result{first + 1 == at_ ? last.text
                                      : text_.substr(tokens_[first].begin, last.end - tokens_[first].begin),
                     std::move(expression), spanning(tokens_[first].position, last.position)};
    for (auto read = names_read_.lower_bound(first); read != names_read_.end(); ++read) {
        add_reads(read->second, result.reads);
    }
    return result;
}

} // namespace credence::formula
