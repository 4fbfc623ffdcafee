#include "model/front_end_setup.hpp"

#include "base/data/labelled.hpp"
#include "model/compile/definitions.hpp"
#include "model/compile/imputation.hpp"
#include "model/series/calendar.hpp"
#include "model/series/lacking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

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

std::string previous_argument(const Registry& registry, const Syntax& call) {
    if (call.kind != Syntax::Kind::call || !registry.has("distribution", call.text)) {
        return "";
    }
    const std::vector<Argument>& arguments =
        std::get<DistributionDeclaration>(registry.find("distribution", call.text, call.position)).arguments;
    const auto found = std::ranges::find_if(arguments, &Argument::previous);
    return found != arguments.end() ? found->name : "";
}

FrontEndSetup::Values values_of(Definitions& definitions, const Config& text, bool is_outcome) {
    const Syntax syntax = definitions.text().expression(text);
    Compiled value = definitions.expressions().compile(syntax);
    value.name = text.text();
    if (!is_outcome) {
        if (!has_fillable_gaps(definitions, value)) {
            definitions.note_gaps(value);
        }
        value.require_finite(*definitions.graph()[with_stand_ins(definitions, value).node].values,
                             "a predictor");
    }
    const bool is_ordered = value.column != nullptr && value.column->order_is_given;
    return {value.shape, *definitions.graph()[value.node].values, value.levels,
            truths_of(syntax, *definitions.columns()), is_ordered ? value.column->coding().levels : nullptr};
}

class Setup final : public FrontEndSetup {
public:
    Setup(const ModelSource& source, const FrontEndDeclaration& declaration)
        : source_(source),
          options_(declaration.options, source.config, "a model with a " + declaration.name) {
        std::vector<Config::Entry> sections;
        std::ranges::copy_if(source.config.entries(), std::back_inserter(sections),
                             [](const Config::Entry& entry) {
                                 return contains(std::array{"let", "functions", "series"}, entry.key.text());
                             });
        source_.text = parse_model(Config::of_entries(std::move(sections)), vocabulary_of(source_));
        source_.text.reads_history = true;
    }

    [[nodiscard]] const Options& options() const override { return options_; }

    [[nodiscard]] std::vector<std::string> names() const override {
        return label_columns(source_.data, std::make_shared<Remarks>())->names();
    }

    [[nodiscard]] Shape shape(const std::string& name) const override {
        if (find_by(source_.text.lets, &Line::name, name) != nullptr) {
            const Config let = Config::of_text("`" + name + "`");
            return evaluate({&let, 1}, {})[0].shape;
        }
        Columns columns(source_.data, {});
        const Column* column = columns.find(name);
        if (column == nullptr) {
            throw InputError(fmt::format("the data has no column '{}'", name), suggest(name, names()));
        }
        return column->shape;
    }

    [[nodiscard]] std::vector<Values> evaluate(std::span<const Config> outcomes,
                                               std::span<const Config> predictors) const override {
        // Each column of an outcome gets a line, so that its gaps count as ones that will be filled.
        ModelSource source = source_;
        for (const Config& outcome : outcomes) {
            for (const std::string& name : Definitions(source_).names_used(source.text.expression(outcome))) {
                source.text.likelihoods.push_back(
                    {name, outcome.position(), {}, source.text.expression(Config::of_text("0")), {}});
            }
        }
        Survey survey;
        return survey.settle([&] {
            Definitions definitions(source, &survey);
            std::vector<Values> results;
            for (const std::span<const Config> texts : {outcomes, predictors}) {
                for (const Config& text : texts) {
                    results.push_back(values_of(definitions, text, results.size() < outcomes.size()));
                }
            }
            return results;
        });
    }

    [[nodiscard]] std::vector<double> times(const Config& labels) const override {
        Survey survey;
        return survey.settle([&] {
            Definitions definitions(source_, &survey);
            return placing(labels.position(), [&] {
                return times_along(definitions, definitions.axis_by(source_.text.expression(labels)));
            });
        });
    }

    [[nodiscard]] std::vector<std::string> regression_names() const override {
        return source_.registry->names("regression");
    }

    [[nodiscard]] const RegressionDeclaration* regression(const std::string& name) const override {
        const Registry& registry = *source_.registry;
        const std::vector<std::string> owners =
            registry.has("regression", name) ? std::vector{name} : registry.names_with("regression", name);
        return owners.empty() ? nullptr
                              : &std::get<RegressionDeclaration>(registry.find("regression", owners[0]));
    }

    [[nodiscard]] const DistributionDeclaration* distribution(const std::string& name) const override {
        return source_.registry->has("distribution", name)
                   ? &std::get<DistributionDeclaration>(source_.registry->find("distribution", name))
                   : nullptr;
    }

private:
    ModelSource source_;
    Options options_;
};

} // namespace

Vocabulary vocabulary_of(const ModelSource& source) {
    return {
        .is_distribution =
            [&](const std::string& name) {
                return source.registry->has("distribution", name) && !source.registry->has("function", name);
            },
        .is_data = [&](const std::string& name) { return Columns(source.data, {}).has(name); },
        .is_function = [&](const std::string& name) { return source.registry->has("function", name); },
        .previous_argument = [&](const Syntax& call) { return previous_argument(*source.registry, call); }};
}

std::unique_ptr<FrontEndSetup> make_front_end_setup(const ModelSource& source,
                                                    const FrontEndDeclaration& declaration) {
    return std::make_unique<Setup>(source, declaration);
}

} // namespace credence
