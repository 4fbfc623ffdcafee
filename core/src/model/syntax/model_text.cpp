#include "model/syntax/model_text.hpp"

#include "base/config/maps.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace credence {
namespace {

bool is_binder(const Syntax& syntax) {
    return syntax.kind == Syntax::Kind::binder;
}

bool has_brackets(const Config& key) {
    return key.text().ends_with(']');
}

/// Reads one line, whose left side may have subscripts.
class LineReader {
public:
    LineReader(const Config::Entry& entry, const UserFunctions& functions, const Vocabulary& vocabulary,
               bool has_subscripts)
        : vocabulary_(vocabulary), line_{plain_name(entry.key),
                                         entry.key.position(),
                                         {},
                                         {},
                                         entry.value.position()} {
        Desugarer desugarer(functions);
        if (has_subscripts) {
            read_key(parse_key(entry.key), desugarer);
        }
        line_.body = desugarer.desugar(parse_expression(entry.value));
    }

    Line prior() && {
        require_before_binders(is_binder);
        require_rectangle();
        for (const Syntax& subscript : subscripts_) {
            const Syntax& extent = is_binder(subscript) ? subscript.children[0] : subscript;
            const bool counts = extent.kind == Syntax::Kind::range && text_of(extent.children[0]) == "1";
            line_.dimensions.push_back(counts ? extent.children[1] : extent);
        }
        add_previous();
        line_.body = in_arguments(line_.body);
        return std::move(line_);
    }

    Line value(bool is_let) && {
        if (!std::ranges::all_of(subscripts_, is_binder)) {
            throw InputError(line_.position,
                             fmt::format("'{}' takes the shape of its expression", line_.name),
                             "leave out the brackets, or name an index for each dimension, as in [i in 1:3]");
        }
        if (is_let) {
            require_rectangle();
        }
        line_.body = subscripts_.empty() ? line_.body : tabulated(line_.body);
        return std::move(line_);
    }

    Line likelihood() && {
        const auto is_single = [](const Syntax& one) {
            return is_binder(one) || one.kind == Syntax::Kind::number || one.kind == Syntax::Kind::label;
        };
        require_before_binders(is_single);
        if (!subscripts_.empty()) {
            Syntax part{.kind = Syntax::Kind::index, .position = line_.position};
            part.adopt({.kind = Syntax::Kind::name, .text = line_.name, .position = line_.position});
            Syntax named = part;
            for (const Syntax& subscript : subscripts_) {
                part.adopt(is_binder(subscript) ? variable_of(subscript) : subscript);
                named.adopt(is_binder(subscript) ? subscript.children[0] : subscript);
            }
            line_.part = part.is_open() ? tabulated(part) : part;
            line_.part_name = text_of(named);
        }
        add_previous();
        line_.body = in_arguments(line_.body);
        return std::move(line_);
    }

private:
    void add_previous() {
        if (const std::string argument = vocabulary_.previous_argument(line_.body); !argument.empty()) {
            line_.body.adopt(previous_of(line_.name, argument, line_.body.position));
        }
    }

    void read_key(const Syntax& key, Desugarer& desugarer) {
        if (key.kind != Syntax::Kind::index || key.children[0].kind != Syntax::Kind::name) {
            throw InputError(line_.position, fmt::format("'{}' is not a name", line_.name),
                             "write b, b[3], a[county] or a[i in 1:3]");
        }
        line_.name = key.children[0].text;
        std::set<std::string> bound;
        for (const Syntax& subscript : std::span(key.children).subspan(1)) {
            if (is_binder(subscript) && !bound.insert(subscript.text).second) {
                throw InputError(subscript.position,
                                 fmt::format("the index '{}' is named twice", subscript.text));
            }
            subscripts_.push_back(is_binder(subscript) ? desugarer.bind(subscript)
                                                       : desugarer.desugar(subscript));
        }
    }

    /// The axes of the indices come first in a table.
    void require_before_binders(bool (*is_allowed)(const Syntax&)) const {
        if (!std::all_of(subscripts_.begin(),
                         std::find_if(subscripts_.rbegin(), subscripts_.rend(), is_binder).base(),
                         is_allowed)) {
            throw InputError(line_.position, "here every dimension before an index needs one too",
                             "give it one, as in [k in 1:3, ...]");
        }
    }

    void require_rectangle() const {
        if (const auto open = std::ranges::find_if(subscripts_, &Syntax::is_open);
            open != subscripts_.end()) {
            throw InputError(open->position,
                             fmt::format("a dimension of '{}' can't depend on another's index", line_.name),
                             "give it the whole range, and use where(j <= i, ..., 0)");
        }
    }

    [[nodiscard]] Syntax tabulated(Syntax body) const {
        Syntax table{.kind = Syntax::Kind::table,
                     .position = body.position,
                     .argument_name = std::exchange(body.argument_name, ""),
                     .written = body.written};
        table.adopt(std::move(body));
        for (const Syntax& subscript : subscripts_) {
            if (is_binder(subscript)) {
                table.adopt(subscript);
            }
        }
        return table;
    }

    /// A distribution with indices is one whose arguments are tables.
    [[nodiscard]] Syntax in_arguments(const Syntax& syntax, bool outermost = true) const {
        if (!syntax.is_open()) {
            return syntax;
        }
        if (syntax.kind != Syntax::Kind::call || !(outermost || vocabulary_.is_distribution(syntax.text))) {
            return tabulated(syntax);
        }
        Syntax call = syntax.bare();
        call.inlined = syntax.inlined;
        for (const Syntax& argument : syntax.children) {
            call.adopt(in_arguments(argument, false));
        }
        return call;
    }

    const Vocabulary& vocabulary_;
    Line line_;
    std::vector<Syntax> subscripts_;
};

void require_free_name(const Line& line) {
    if (line.name.ends_with("__")) {
        throw InputError(
            line.position,
            fmt::format("'{}' ends in two underscores, which mark a sampler's statistics", line.name));
    }
}

bool has_series_call(const Syntax& syntax, const Vocabulary& vocabulary) {
    return (syntax.kind == Syntax::Kind::call && series_call_named(syntax.text) != SeriesCall::none &&
            !vocabulary.is_function(syntax.text)) ||
           std::ranges::any_of(syntax.children,
                               [&](const Syntax& child) { return has_series_call(child, vocabulary); });
}

void rename_in(Syntax& syntax, const std::string& from, const std::string& to) {
    syntax.text = syntax.kind == Syntax::Kind::name && syntax.text == from ? to : syntax.text;
    for (Syntax& child : syntax.children) {
        rename_in(child, from, to);
    }
}

} // namespace

std::set<std::string> ModelText::undefined_names() const {
    std::set<std::string> names;
    for (const auto* lines : {&priors, &lets, &likelihoods, &potentials}) {
        for (const Line& line : *lines) {
            names.merge(names_in(line.body));
            for (const Syntax& dimension : line.dimensions) {
                names.merge(names_in(dimension));
            }
            if (lines == &likelihoods) {
                names.insert(line.name);
                names.merge(line.part ? names_in(*line.part) : std::set<std::string>());
            }
        }
    }
    for (const std::optional<Syntax>* column : {&series.time, &series.by, &series.from}) {
        names.merge(*column ? names_in(**column) : std::set<std::string>());
    }
    for (const auto* lines : {&priors, &lets}) {
        for (const Line& line : *lines) {
            names.erase(line.name);
        }
    }
    return names;
}

void ModelText::rename(const std::string& from, const std::string& to) {
    for (std::optional<Syntax>* column : {&series.time, &series.by, &series.from}) {
        if (*column) {
            rename_in(**column, from, to);
        }
    }
    for (auto* lines : {&priors, &lets, &likelihoods, &potentials}) {
        for (Line& line : *lines) {
            line.name = lines == &likelihoods && line.name == from ? to : line.name;
            rename_in(line.body, from, to);
            if (line.part) {
                rename_in(*line.part, from, to);
            }
            for (Syntax& dimension : line.dimensions) {
                rename_in(dimension, from, to);
            }
        }
    }
}

const std::vector<std::string>& model_sections() {
    static const std::vector<std::string> sections{"priors", "let",       "likelihood", "potentials",
                                                   "keep",   "functions", "series"};
    return sections;
}

Syntax ModelText::expression(const Config& value) const {
    return Desugarer(functions).desugar(parse_expression(value));
}

ModelText parse_model(const Config& model, const Vocabulary& vocabulary) {
    ModelText text{.keep = value_of(model, "keep"),
                   .functions = parse_functions(entries_of(model, "functions")),
                   .series = parse_series(value_of(model, "series"))};
    const auto reader = [&](const Config::Entry& entry, bool has_subscripts) {
        return LineReader(entry, text.functions, vocabulary, has_subscripts);
    };
    for (const Config::Entry& entry : entries_of(model, "priors")) {
        require_free_name(text.priors.emplace_back(reader(entry, has_brackets(entry.key)).prior()));
    }
    for (const Config::Entry& entry : entries_of(model, "let")) {
        require_free_name(text.lets.emplace_back(reader(entry, has_brackets(entry.key)).value(true)));
    }
    for (const Config::Entry& entry : entries_of(model, "likelihood")) {
        const std::string& key = entry.key.text();
        const bool is_name = vocabulary.is_data(key) || find_by(text.lets, &Line::name, key) != nullptr;
        text.likelihoods.push_back(reader(entry, has_brackets(entry.key) && !is_name).likelihood());
    }
    for (const Config::Entry& entry : entries_of(model, "potentials")) {
        text.potentials.push_back(reader(entry, names_an_index(entry.key)).value(false));
    }
    for (const auto* lines : {&text.priors, &text.lets, &text.likelihoods, &text.potentials}) {
        text.reads_history = text.reads_history || std::ranges::any_of(*lines, [&](const Line& line) {
                                 return has_series_call(line.body, vocabulary);
                             });
    }
    return text;
}

bool names_an_index(const Config& key) {
    try {
        return has_brackets(key) && std::ranges::any_of(parse_key(key).children, is_binder);
    } catch (const InputError&) {
        return false;
    }
}

std::string plain_name(const Config& key) {
    const std::string& text = key.text();
    return text.size() > 2 && text.front() == '`' && text.back() == '`' ? text.substr(1, text.size() - 2)
                                                                        : text;
}

} // namespace credence
