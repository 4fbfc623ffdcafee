#include "model/expand.hpp"

#include "base/config/maps.hpp"
#include "model/front_end_setup.hpp"
#include "model/indexed/outcomes.hpp"
#include "model/syntax/tokens.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace credence {
namespace {

/// The entry whose key names a front end, if there is one.
const Config::Entry* front_end_entry(const ModelSource& source) {
    for (const Config::Entry& entry : source.config.entries()) {
        if (source.registry->has("front end", entry.key.text())) {
            return &entry;
        }
    }
    return nullptr;
}

/// Every word that a front end may take for a column.
std::set<std::string> words_in(const Config& value) {
    std::set<std::string> words;
    if (value.kind() == Config::Kind::list) {
        for (const Config& item : value.items()) {
            words.merge(words_in(item));
        }
    } else if (value.kind() == Config::Kind::scalar) {
        const std::vector<Token> tokens = tokens_of(value.text());
        for (std::size_t place = 0; place + 1 < tokens.size(); ++place) {
            const std::string& next = tokens[place + 1].text;
            if (tokens[place].kind == Token::Kind::name && next != "(" && next != "=" &&
                !constant_named(tokens[place].text)) {
                words.insert(tokens[place].text);
            }
        }
    }
    return words;
}

/// Gives each column one name, which is the model's.
void agree_on_names(ModelSource& source) {
    std::set<std::string> names = source.text.undefined_names();
    std::erase_if(names, [](const std::string& name) { return constant_named(name).has_value(); });
    source.data = respelled(std::move(source.data), names);
    const std::vector<std::string> columns = Columns(source.data, {}).names();
    for (const std::string& name : names) {
        const auto twin = contains(columns, name) ? std::nullopt : same_but_for_case(name, columns);
        if (twin && names.contains(*twin)) {
            source.text.rename(name, *twin);
        }
    }
}

std::shared_ptr<const CompiledModel> parse_and_compile(ModelSource source) {
    std::vector<std::string> keys = model_sections();
    if (source.unexpanded.kind() == Config::Kind::nothing) {
        std::ranges::copy(source.registry->names("front end"), std::back_inserter(keys));
    }
    require_known_keys(source.config, keys, "a section of a model");
    source.text = parse_model(source.config, vocabulary_of(source));
    agree_on_names(source);
    settle_outcomes(source);
    return std::make_shared<const CompiledModel>(std::move(source));
}

/// Outcomes that explain each other have no joint density.
void refuse_circles(std::span<const Term> terms) {
    std::vector<const Term*> left;
    for (const Term& term : terms) {
        if (term.role == Term::Role::likelihood && !term.reads_history) {
            left.push_back(&term);
        }
    }
    while (!left.empty()) {
        const auto is_free = [&](const Term* term) {
            return std::ranges::none_of(left, [&](const Term* other) {
                return other != term && contains(term->parents, other->name);
            });
        };
        const auto next = std::ranges::find_if(left, is_free);
        if (next == left.end()) {
            throw InputError(left[0]->position,
                             "among " +
                                 join(left, ", ", [](const Term* term) { return "'" + term->name + "'"; }) +
                                 ", some outcomes are predictors of each other",
                             "put them in an order, and let each have only earlier ones as predictors");
        }
        left.erase(next);
    }
}

} // namespace

std::shared_ptr<const CompiledModel> expand_and_compile(ModelSource source) {
    const Config::Entry* found = front_end_entry(source);
    if (found == nullptr) {
        return parse_and_compile(std::move(source));
    }
    const Config::Entry entry = *found;
    const auto& declaration = std::get<FrontEndDeclaration>(
        source.registry->find("front end", entry.key.text(), entry.key.position()));
    source.data = respelled(std::move(source.data), words_in(entry.value));
    const std::unique_ptr<FrontEndSetup> setup = make_front_end_setup(source, declaration);
    ExpandedModel expansion =
        in_plugin(declaration.name, entry.value.position(), [&] { return declaration.make(*setup); });
    source.unexpanded = std::exchange(source.config, expansion.model);
    source.warnings = std::move(expansion.warnings);
    source.default_priors = std::move(expansion.default_priors);
    source.shown_names = std::move(expansion.shown_names);
    source.outcome_names = std::move(expansion.outcome_names);
    source.linear_predictors = std::move(expansion.linear_predictors);
    return placing(entry.value.position(), [&] {
        auto model = parse_and_compile(std::move(source));
        refuse_circles(model->terms());
        return model;
    });
}

} // namespace credence
