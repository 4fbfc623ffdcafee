#include "model/expand.hpp"

#include "base/config/maps.hpp"
#include "base/data/labelled.hpp"
#include "model/indexed/outcomes.hpp"
#include "model/syntax/tokens.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

namespace credence {
namespace {

/// How false and true are spelled, if that is what an expression gives. Otherwise empty.
std::vector<std::string> truths_of(const Syntax& syntax, Columns& columns) {
    constexpr std::array<std::string_view, 9> tests{"<", "<=", ">", ">=", "==", "!=", "and", "or", "not"};
    std::vector<std::string> spellings{"FALSE", "TRUE"};
    if (syntax.kind == Syntax::Kind::index) {
        return truths_of(syntax.children[0], columns);
    }
    if (syntax.kind == Syntax::Kind::operation && std::ranges::count(tests, syntax.text) > 0) {
        return spellings;
    }
    const Column* column = syntax.kind == Syntax::Kind::name ? columns.find(syntax.text) : nullptr;
    if (column == nullptr || !column->numbers || column->labels.empty()) {
        return {};
    }
    for (const std::string& label : column->labels) {
        const int initial = std::tolower(static_cast<unsigned char>(label[0]));
        if (initial == 'f' || initial == 't') {
            spellings[initial == 't' ? 1 : 0] = label;
        } else if (!label.empty()) {
            return {};
        }
    }
    return spellings;
}

class Setup final : public FrontEndSetup {
public:
    Setup(const ModelSource& source, const FrontEndDeclaration& declaration)
        : source_(source),
          options_(declaration.options, source.config, "a model with a " + declaration.name) {}

    [[nodiscard]] const Options& options() const override { return options_; }

    [[nodiscard]] std::vector<std::string> names() const override {
        return label_columns(source_.data, std::make_shared<Remarks>())->names();
    }

    [[nodiscard]] Shape shape(const std::string& name) const override {
        Columns columns(source_.data, {});
        const Column* column = columns.find(name);
        if (column == nullptr) {
            throw InputError(fmt::format("the data has no column '{}'", name), suggest(name, names()));
        }
        return column->shape;
    }

    [[nodiscard]] std::vector<Values> evaluate(std::span<const Config> outcomes,
                                               std::span<const Config> predictors) const override {
        Survey survey;
        return survey.settle([&] {
            Definitions definitions(source_, &survey);
            std::vector<Values> results;
            for (const std::span<const Config> texts : {outcomes, predictors}) {
                for (const Config& text : texts) {
                    const Syntax syntax = source_.text.expression(text);
                    Compiled value = definitions.expressions().compile(syntax);
                    value.name = text.text();
                    const std::vector<double>& numbers = *definitions.graph()[value.node].values;
                    if (results.size() >= outcomes.size()) {
                        definitions.note_gaps(value);
                        value.require_finite(numbers, "a predictor");
                    }
                    results.push_back(
                        {value.shape, numbers, value.levels, truths_of(syntax, *definitions.columns())});
                }
            }
            return results;
        });
    }

    [[nodiscard]] const DistributionDeclaration* distribution(const std::string& name) const override {
        return source_.registry->has("distribution", name)
                   ? &std::get<DistributionDeclaration>(source_.registry->find("distribution", name))
                   : nullptr;
    }

private:
    const ModelSource& source_;
    Options options_;
};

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

std::string previous_argument(const Registry& registry, const Syntax& call) {
    if (call.kind != Syntax::Kind::call || !registry.has("distribution", call.text)) {
        return "";
    }
    const std::vector<Argument>& arguments =
        std::get<DistributionDeclaration>(registry.find("distribution", call.text, call.position)).arguments;
    const auto found = std::ranges::find_if(arguments, &Argument::previous);
    return found != arguments.end() ? found->name : "";
}

std::shared_ptr<const CompiledModel> parse_and_compile(ModelSource source) {
    std::vector<std::string> keys = model_sections();
    if (source.unexpanded.kind() == Config::Kind::nothing) {
        std::ranges::copy(source.registry->names("front end"), std::back_inserter(keys));
    }
    require_known_keys(source.config, keys, "a section of a model");
    source.text = parse_model(
        source.config,
        {.is_distribution =
             [&](const std::string& name) {
                 return source.registry->has("distribution", name) && !source.registry->has("function", name);
             },
         .is_data = [&](const std::string& name) { return Columns(source.data, {}).has(name); },
         .is_function = [&](const std::string& name) { return source.registry->has("function", name); },
         .previous_argument = [&](const Syntax& call) { return previous_argument(*source.registry, call); }});
    agree_on_names(source);
    settle_outcomes(source);
    return std::make_shared<const CompiledModel>(std::move(source));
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
    const Setup setup(source, declaration);
    ExpandedModel expansion =
        in_plugin(declaration.name, entry.value.position(), [&] { return declaration.make(setup); });
    source.unexpanded = std::exchange(source.config, expansion.model);
    source.warnings = std::move(expansion.warnings);
    source.default_priors = std::move(expansion.default_priors);
    return placing(entry.value.position(), [&] { return parse_and_compile(std::move(source)); });
}

} // namespace credence
