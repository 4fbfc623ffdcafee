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
    if (contains(mapped(sources, file_of), table.name)) {
        return;
    }
    const Config name = Config::of_text(table.name);
    for (const bool keyed : {has_key(parse_yaml("the options of " + table.name, table.options)), true}) {
        for (Config& source : sources) {
            if (!file_of(source).empty() && has_key(source) == keyed &&
                find_by(tables, &MemoryTable::name, file_of(source)) == nullptr) {
                source = source.kind() == Config::Kind::map
                             ? with_entry(source, Config::of_text("file"), name)
                             : name;
                return;
            }
        }
    }
    sources.push_back(name);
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
    if (std::ranges::none_of(tables, &MemoryTable::is_data)) {
        return pipeline;
    }
    std::vector<Config> sources = items_of(pipeline, "data");
    for (const MemoryTable& table : tables) {
        if (table.is_data) {
            place_table(table, tables, sources);
            drop_values_in_place(table, sources);
        }
    }
    return with_entry(pipeline, Config::of_text("data"), Config::of_items(std::move(sources)));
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
