#include "api/additions.hpp"

#include "base/config/maps.hpp"
#include "base/config/yaml.hpp"

#include <credence/detail/lists.hpp>

namespace credence {
namespace {

/// Empty for values that are given in place.
std::string file_of(const Config& source) {
    return source.kind() == Config::Kind::scalar ? source.text()
           : source.find("file") != nullptr      ? source.find("file")->text()
                                                 : "";
}

bool has_key(const Config& source) {
    return source.kind() == Config::Kind::map && source.find("key") != nullptr;
}

/// Keeps the file's options. A table with a key replaces only a file with one, and any other prefers a file
/// without.
void place_table(const MemoryTable& table, std::span<const MemoryTable> tables,
                 std::vector<Config>& sources) {
    const Config options = parse_yaml("the options of " + table.name, table.options);
    const auto replace = [&](Config& source) {
        source = with_entry(source.kind() == Config::Kind::map ? source : Config(), Config::of_text("file"),
                            Config::of_text(table.name));
        for (const auto& [key, value] : options.entries()) {
            source = with_entry(source, key, value);
        }
    };
    if (const auto named = std::ranges::find(sources, table.name, file_of); named != sources.end()) {
        replace(*named);
        return;
    }
    for (const bool keyed : {has_key(options), true}) {
        for (Config& source : sources) {
            if (!file_of(source).empty() && has_key(source) == keyed &&
                find_by(tables, &MemoryTable::name, file_of(source)) == nullptr) {
                replace(source);
                return;
            }
        }
    }
    replace(sources.emplace_back());
}

bool names(const Config& config, const std::string& name) {
    if (config.kind() == Config::Kind::map) {
        return std::ranges::any_of(config.entries(),
                                   [&](const Config::Entry& entry) { return names(entry.value, name); });
    }
    return config.kind() == Config::Kind::scalar
               ? config.text() == name
               : std::ranges::any_of(config.items(), [&](const Config& item) { return names(item, name); });
}

void drop_values_in_place(const MemoryTable& table, std::vector<Config>& sources) {
    for (Config& source : sources) {
        if (file_of(source).empty()) {
            std::vector<Config::Entry> kept(source.entries().begin(), source.entries().end());
            std::erase_if(kept, [&](const Config::Entry& entry) {
                return find_by(table.data->variables, &Variable::name, entry.key.text()) != nullptr;
            });
            source = Config::of_entries(std::move(kept), source.position());
        }
    }
}

std::string id_of(const Config& step) {
    const std::optional<Config::Entry> split = name_and_options(step);
    const Config* id = split && split->value.kind() == Config::Kind::map ? split->value.find("id") : nullptr;
    return id != nullptr ? id->text() : split ? split->key.text() : "";
}

std::vector<Config> items_of(const Config& pipeline, std::string_view key) {
    const Config list = value_of(pipeline, key);
    return {list.items().begin(), list.items().end()};
}

} // namespace

Config with_tables(const Config& pipeline, std::span<const MemoryTable> tables) {
    for (const MemoryTable& table : tables) {
        if (!table.is_data && !names(pipeline, table.name)) {
            throw InputError("the pipeline names no file '" + table.name + "'",
                             "spell the table's name as the pipeline spells the file that it replaces");
        }
    }
    if (std::ranges::none_of(tables, &MemoryTable::is_data)) {
        return pipeline;
    }
    const Config sweep = value_of(pipeline, "sweep");
    for (const Config::Entry& swept : sweep.entries()) {
        if (const std::string& path = swept.key.text();
            path == "data" || (path.starts_with("data.") && path.ends_with(".file"))) {
            throw InputError(swept.key.position(), "the sweep would replace the data that is given in memory",
                             "give each table the name of a swept file");
        }
    }
    std::vector<Config> sources = items_of(pipeline, "data");
    for (const MemoryTable& table : tables) {
        if (table.is_data) {
            place_table(table, tables, sources);
            drop_values_in_place(table, sources);
        }
    }
    return with_entry(pipeline, Config::of_text("data"),
                      sources.size() == 1 ? sources[0] : Config::of_items(sources));
}

Config with_steps(const Config& pipeline, const Config& steps) {
    std::vector<Config> all = items_of(pipeline, "steps");
    std::vector<std::string> replaceable = mapped(all, id_of);
    for (const Config& step : steps.items()) {
        if (const auto same = std::ranges::find(replaceable, id_of(step));
            same != replaceable.end() && !same->empty()) {
            all[same - replaceable.begin()] = step;
            same->clear();
        } else {
            all.push_back(step);
        }
    }
    return with_entry(pipeline, Config::of_text("steps"), Config::of_items(std::move(all)));
}

} // namespace credence
