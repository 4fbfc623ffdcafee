#include "host/pipeline/plan.hpp"

#include "base/config/maps.hpp"
#include "base/config/yaml.hpp"
#include "host/pipeline/keys.hpp"
#include "host/pipeline/mentions.hpp"
#include "model/expand.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace credence {
namespace {

std::uint64_t read_seed(const Config& seed) {
    std::uint64_t value = 0;
    const std::string& text = seed.text();
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
    if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size()) {
        throw InputError(
            seed.position(),
            fmt::format("the seed must be a whole number from 0 to 2^64 - 1, but it is '{}'", text));
    }
    return value;
}

std::vector<NamedModel> compile_models(const Config& config, ModelSource source) {
    std::vector<NamedModel> models;
    const auto add = [&](const std::string& name, const Config& model) {
        source.config = model;
        models.push_back({name, expand_and_compile(source)});
    };
    const Config* single = config.find("model");
    const Config several = value_of(config, "models");
    if (single != nullptr && config.find("models") != nullptr) {
        throw InputError(several.position(), "a pipeline has `model` or `models`, not both");
    }
    if (single != nullptr) {
        add("", *single);
    }
    for (const Config::Entry& entry : several.entries()) {
        require_plain_id(entry.key);
        add(entry.key.text(), entry.value);
    }
    return models;
}

/// The pipeline's keys that are the default of every step's option of the same name.
std::vector<Config::Entry> defaults_of(const Config& config) {
    const Config* mass = config.find("prob");
    if (mass != nullptr && !range::fraction.holds(mass->number())) {
        throw InputError(mass->position(), "`prob` must be between 0 and 1", "for 95%, write 0.95");
    }
    return mass != nullptr ? std::vector<Config::Entry>{{Config::of_text("prob"), *mass}}
                           : std::vector<Config::Entry>();
}

std::string describe_file(const DataSource& source) {
    const auto is_column = [&](const Variable& variable) {
        return variable.fault ||
               (variable.shape.rank() == 1 && variable.shape.size() == source.variables[0].shape.size());
    };
    const std::size_t count = source.variables.size();
    std::string text =
        count > 0 && std::ranges::all_of(source.variables, is_column)
            ? fmt::format("  {}: {} rows, {} columns\n", source.file, source.variables[0].shape.size(), count)
            : fmt::format("  {}: {} variables\n", source.file, count);
    for (const std::string& note : source.notes) {
        text += "    " + note + "\n";
    }
    return text;
}

} // namespace

std::shared_ptr<Plan> make_plan(Config config, const ModelSource& data) {
    auto plan = std::make_shared<Plan>();
    const auto resolve = [&](const char* key, Config value) {
        config = with_entry(config, Config::of_text(key), std::move(value));
    };
    plan->title = config.find("title") != nullptr ? config.find("title")->text() : "";
    plan->seed = config.find("seed") != nullptr ? read_seed(*config.find("seed")) : 1;
    resolve("seed", Config::of_text(std::to_string(plan->seed)));

    plan->data = data;
    std::vector<Config> sources;
    for (const auto& source : data.data) {
        // The embedding program's data has no entry.
        if (source != data.data.back()) {
            sources.push_back(source->resolved);
        }
    }
    resolve("data", Config::of_items(std::move(sources)));

    plan->models = compile_models(config, data);
    PlannedSteps planned =
        plan_steps(value_of(config, "steps"), defaults_of(config), plan->models, plan->data);
    plan->steps = std::move(planned.steps);
    resolve("steps", planned.resolved);
    for (const char* key : {"model", "models", "steps"}) {
        if (const Config* part = config.find(key)) {
            resolve(key, with_files_located(*part, data.folder));
        }
    }
    plan->resolved = config;
    assign_keys(*plan);
    return plan;
}

std::string describe(const Plan& plan) {
    std::string text;
    std::set<std::string> said;
    for (const auto& source : plan.data.data) {
        if (!source->file.empty()) {
            text += describe_file(*source);
            said.insert(source->notes.begin(), source->notes.end());
        }
    }
    text = text.empty() ? text : "files\n" + text + "\n";
    for (const NamedModel& model : plan.models) {
        text += model.name.empty() ? "" : "# " + model.name + "\n";
        if (const ModelSource& source = model.model->source();
            source.unexpanded.kind() == Config::Kind::map) {
            text += yaml_text(Config::of_entries({{Config::of_text("model"), source.config}})) + "\n";
        }
        text += model.model->description();
        const auto transforms = [&](const PlannedStep& step) {
            return step.model == &model && step.options.resolved().find("transform") != nullptr &&
                   step.options.flag("transform");
        };
        const bool wanted = plan.steps.empty() || std::ranges::any_of(plan.steps, transforms);
        if (const auto easier = wanted ? model.model->transformed(Aim::chain) : nullptr) {
            text += "transform: " + easier->substitution()->description + "\n";
        }
        for (const std::string& note : model.model->notes()) {
            text += said.contains(note) ? "" : "note: " + note + "\n";
        }
        for (const std::string& warning : model.model->warnings()) {
            text += "warning: " + warning + "\n";
        }
        text += "\n";
    }
    text += plan.steps.empty() ? "no steps\n" : "steps\n";
    for (const PlannedStep& step : plan.steps) {
        text += fmt::format("  {}: {}", step.id, step.declaration->name);
        for (const auto& input : step.inputs) {
            for (const PlannedStep::Source& source : input.second) {
                text += fmt::format(", with the {} of {}", source.product, plan.steps[source.step].id);
            }
        }
        text += "\n";
    }
    return text;
}

} // namespace credence
