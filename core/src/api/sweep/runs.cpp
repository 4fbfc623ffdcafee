#include "api/sweep/runs.hpp"

#include "api/additions.hpp"
#include "api/sweep/conflicts.hpp"
#include "base/config/maps.hpp"
#include "base/values/digest.hpp"
#include "base/values/files.hpp"
#include "host/pipeline/mentions.hpp"
#include "model/load_data.hpp"

#include <fmt/format.h>

namespace credence {
namespace {

StepTest step_test(const Registry& registry) {
    return [&registry](const std::string& name) { return registry.has("step", name); };
}

ModelSource source_for(const Settings& settings, const std::filesystem::path& folder) {
    const char* switched = std::getenv("CREDENCE_REWRITES");
    return {.data = {source_in_memory(settings.data)},
            .registry = std::make_shared<const Registry>(settings.plugin_folders, settings.plugins),
            .folder = folder,
            .rewrites = settings.rewrites && (switched == nullptr || std::string_view(switched) != "off"),
            .tables = mapped(settings.tables, checked),
            .plugins_version = settings.plugins_version};
}

void require_sections(const Config& config) {
    for (const std::string& section : model_sections()) {
        if (const Config* misplaced = config.find(section)) {
            throw InputError(misplaced->position(), fmt::format("'{}' is not a top-level key", section),
                             "indent it under `model`");
        }
    }
    const std::vector<std::string> keys{"title", "seed", "prob", "data", "model", "models", "steps", "sweep"};
    require_known_keys(config, keys, "a top-level key");
}

Config with_settings(Config config, const Settings& settings, const Registry& registry) {
    if (config.kind() == Config::Kind::nothing) {
        throw InputError(config.position(), "the pipeline is empty",
                         "it needs `steps`, and most often `data` and a `model`");
    }
    if (config.kind() != Config::Kind::map) {
        throw InputError(config.position(), "this is not a pipeline",
                         "a pipeline is a YAML map with `data`, `model` and `steps`");
    }
    std::vector<Config::Entry> overrides;
    for (const std::string& assignment : settings.overrides) {
        config = with_value(config, overrides.emplace_back(read_override(assignment)), step_test(registry));
    }
    for (const Config::Entry& setting : overrides) {
        config = kept_through_sweep(config, setting);
    }
    if (settings.seed) {
        config = with_entry(config, Config::of_text("seed"), Config::of_text(std::to_string(*settings.seed)));
    }
    require_sections(config);
    return with_tables(config, settings.tables);
}

/// Puts the pipeline's data before that of the embedding program.
void read_data(ModelSource& source, const Config& config) {
    const Config* data = config.find("data");
    const DataSources read = load_data(data != nullptr ? *data : Config(), source, &config);
    source.data.insert(source.data.begin(), read.begin(), read.end());
}

} // namespace

Pipeline::Runs::Runs(Config written, const Settings& settings, const std::filesystem::path& folder)
    : shared(source_for(settings, folder)),
      config(with_settings(std::move(written), settings, *shared.registry)), grid(config) {
    require_whole_paths(config);
    if (!grid.touches("data")) {
        read_data(shared, config);
    }
    plan_first();
}

Pipeline::Runs::Runs(const Runs& earlier, const Config& steps, std::vector<MemoryTable> tables)
    : shared(earlier.shared), config(with_steps(earlier.config, steps)), grid(config) {
    for (MemoryTable& table : tables) {
        shared.tables.insert(shared.tables.begin(), checked(std::move(table)));
    }
    plan_first();
}

void Pipeline::Runs::plan_first() {
    // The first runs, and then some from all over. If none of those can be planned, the fault is no one
    // run's.
    constexpr std::size_t tries = 100;
    Random random(0);
    std::exception_ptr fault;
    for (std::size_t tried = 0; !first && tried < std::min(grid.size(), 2 * tries); ++tried) {
        try {
            first = plan(tried < tries || grid.size() <= 2 * tries ? tried : random() % grid.size());
        } catch (const InputError&) {
            fault = fault ? fault : std::current_exception();
        }
    }
    if (!first) {
        std::rethrow_exception(fault);
    }
    require_swept_names_used(config, *first);
}

std::shared_ptr<const Plan> Pipeline::Runs::plan(std::size_t run) const {
    const Config own = grid.apply(config, run, step_test(*shared.registry));
    require_sections(own);
    ModelSource source = shared;
    if (grid.touches("data")) {
        read_data(source, own);
    }
    const std::shared_ptr<Plan> made = make_plan(own, source);
    made->place = is_sweep() ? fmt::format("Run {} of {}: {}", run + 1, grid.size(), grid.describe(run)) : "";
    return made;
}

Provenance Pipeline::Runs::inputs() const {
    Provenance all = first->provenance;
    Mentions swept;
    swept.add(is_sweep() ? *config.find("sweep") : Config());
    for (const std::string& name : swept.names) {
        if (std::error_code if_none; exists(shared.folder / name, if_none)) {
            all.files.try_emplace(located(shared.folder, name));
        }
    }
    return all;
}

Config Pipeline::Runs::resolved() const {
    // Defaults may differ between runs, so only each run's own file spells them out.
    Config whole = config;
    if (!grid.touches("data")) {
        whole = with_entry(whole, Config::of_text("data"), *first->resolved.find("data"));
    }
    return whole;
}

std::string Pipeline::Runs::key() const {
    Digest digest;
    digest.add(config);
    for (const PlannedStep& step : first->steps) {
        digest.add(step.surveys_run() ? "" : step.key);
    }
    return digest.text();
}

} // namespace credence
