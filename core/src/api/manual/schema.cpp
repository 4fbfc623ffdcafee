#include <credence/catalogue.hpp>

#include "base/config/yaml.hpp"
#include "host/pipeline/steps.hpp"

#include <nlohmann/json.hpp>

namespace credence {
namespace {

using Json = nlohmann::ordered_json;

Json reference(const std::string& name) {
    return {{"$ref", "#/definitions/" + name}};
}

Json one_or_list(const Json& item) {
    return {{"anyOf", Json::array({item, {{"type", "array"}, {"items", item}}})}};
}

Json closed_object(const Json& properties) {
    return {{"type", "object"}, {"properties", properties}, {"additionalProperties", false}};
}

Json schema_of(const Range& range) {
    Json schema{{"type", range.whole ? "integer" : "number"}};
    if (std::isfinite(range.lower)) {
        schema[range.includes_lower ? "minimum" : "exclusiveMinimum"] = range.lower;
    }
    if (std::isfinite(range.upper)) {
        schema[range.includes_upper ? "maximum" : "exclusiveMaximum"] = range.upper;
    }
    return schema;
}

Json schema_of(const Option& option) {
    using Type = Option::Type;
    Json schema = option.type == Type::number || option.type == Type::numbers ? schema_of(option.range)
                  : option.type == Type::flag                                 ? Json{{"type", "boolean"}}
                  : option.type == Type::map                                  ? Json{{"type", "object"}}
                  : option.type == Type::data || option.type == Type::any     ? Json::object()
                  : option.choices.empty() ? Json{{"type", {"string", "number", "boolean"}}}
                                           : Json{{"enum", option.choices}};
    if (option.type == Type::numbers || option.type == Type::texts || option.type == Type::files) {
        schema = one_or_list(schema);
    }
    schema["description"] = option.help;
    if (!option.preset.empty()) {
        const Json parsed = Json::parse(option.preset, nullptr, false);
        schema["default"] = parsed.is_discarded() ? Json(option.preset) : parsed;
        if (parsed.is_discarded() && option.preset.starts_with('[')) {
            const Config list = parse_yaml(option.name, option.preset);
            schema["default"] = Json::array();
            for (const Config& item : list.items()) {
                schema["default"].push_back(item.text());
            }
        }
    }
    return schema;
}

Json schema_of(std::span<const Option> options) {
    Json schema = closed_object(Json::object());
    for (const Option& option : options) {
        schema["properties"][option.name] = schema_of(option);
        if (option.required) {
            schema["required"].push_back(option.name);
        }
    }
    return schema;
}

Json model_schema() {
    const auto section = [](const char* description) {
        return Json{{"type", {"object", "null"}},
                    {"description", description},
                    {"additionalProperties", reference("expression")}};
    };
    Json keep = one_or_list(reference("text"));
    keep["anyOf"].push_back(section("Values by the names that results give them: `name: expression`."));
    keep["description"] = "The `let` names to store beside the parameters.";
    return closed_object(
        {{"priors", section("The parameters: `name: distribution`.")},
         {"let", section("Named values: `name: expression`.")},
         {"likelihood", section("The observations: `outcome: distribution`.")},
         {"potentials", section("Terms added to the log prior: `name: expression`.")},
         {"functions", section("Functions of the model's own: `name(arguments): expression`.")},
         {"series",
          section(
              "The order of the rows: `time`, `by` and `from`; and `solver`, `tolerance` and `max_steps`.")},
         {"keep", keep}});
}

} // namespace

std::string Catalogue::schema() const {
    const Registry& registry = *registry_;
    std::vector<Option> file_options = source_options();
    Json bare_steps = Json::array();
    Json steps = Json::object();
    Json models = Json::array({model_schema()});
    for (const Listing& listing : registry.listings()) {
        if (listing.scope() != "step" && listing.scope() != "reader" && listing.scope() != "front end") {
            continue;
        }
        try {
            const Declaration& declaration = registry.find(listing.scope(), listing.name);
            if (const auto* reader = std::get_if<ReaderDeclaration>(&declaration)) {
                file_options.insert(file_options.end(), reader->options.begin(), reader->options.end());
                continue;
            }
            if (const auto* front_end = std::get_if<FrontEndDeclaration>(&declaration)) {
                models.push_back(schema_of(front_end->options));
                continue;
            }
            const StepDeclaration step = as_step(declaration, registry);
            Json& schema = steps[step.name] = schema_of(step.options);
            schema["description"] = step.help;
            if (!schema.contains("required")) {
                schema["type"] = {"object", "null"};
                bare_steps.push_back(step.name);
            }
        } catch (const InputError&) {
            // A plugin that can't be loaded can't be used either; `credence plugins` says why.
        }
    }
    Json with_options = closed_object(steps);
    with_options.update({{"minProperties", 1}, {"maxProperties", 1}});
    const Json in_place{{"type", "object"}, {"not", {{"required", {"file"}}}}};
    const Json definitions{
        {"text", {{"type", {"string", "number", "boolean"}}}},
        {"expression",
         {{"anyOf",
           Json::array({reference("text"), {{"type", "array"}, {"items", reference("expression")}}})}}},
        {"source", {{"anyOf", Json::array({{{"type", "string"}}, schema_of(file_options), in_place})}}},
        {"model", {{"anyOf", models}}},
        {"step", {{"anyOf", Json::array({{{"enum", bare_steps}}, with_options})}}}};
    Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "Credence pipeline"}};
    schema.update(
        closed_object({{"title", reference("text")},
                       {"seed", {{"type", "integer"}, {"minimum", 0}, {"default", 1}}},
                       {"prob", {{"type", "number"}, {"exclusiveMinimum", 0}, {"exclusiveMaximum", 1}}},
                       {"data", one_or_list(reference("source"))},
                       {"model", reference("model")},
                       {"models", {{"type", "object"}, {"additionalProperties", reference("model")}}},
                       {"steps", one_or_list(reference("step"))},
                       {"sweep", {{"type", "object"}}}}));
    schema["not"] = {{"required", {"model", "models"}}};
    schema["definitions"] = definitions;
    return schema.dump(2) + '\n';
}

} // namespace credence
