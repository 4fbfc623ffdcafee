#include "base/data/source.hpp"

#include "base/config/maps.hpp"
#include "base/config/yaml.hpp"
#include "base/limits.hpp"
#include "base/values/digest.hpp"
#include "base/values/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace credence {
namespace {

const ReaderDeclaration& reader_for(const Config& file, const Registry& registry) {
    const auto readers = registry.names_for_file("reader", file.text());
    if (readers.size() > 1) {
        throw InputError(
            fmt::format("the readers {} all claim '{}'", fmt::join(readers, " and "), file.text()));
    }
    if (readers.empty()) {
        std::vector<std::string> known;
        for (const Listing& listing : registry.listings("reader")) {
            known.insert(known.end(), listing.abilities.begin(), listing.abilities.end());
        }
        throw InputError(fmt::format("no reader takes a file like '{}'", file.text()),
                         fmt::format("save it as one of: {}", fmt::join(known, " ")));
    }
    return std::get<ReaderDeclaration>(registry.find("reader", readers[0]));
}

void require_column(DataSource& source, const Config& name) {
    const std::vector<std::string> names = mapped(source.variables, &Variable::name);
    if (contains(names, name.text())) {
        return;
    }
    const std::optional<std::string> twin = same_but_for_case(name.text(), names);
    if (!twin) {
        throw InputError(name.position(), fmt::format("{} has no column '{}'", source.file, name.text()),
                         suggest(name.text(), names));
    }
    source.respell(*twin, name.text());
}

bool is_left_out(const Variable& variable) {
    return !variable.fault && variable.numbers.empty() && variable.labels.empty() &&
           variable.shape.size() > 0;
}

/// `name` is folded, unless it is a single letter.
bool mentions(const Config& config, const std::string& name) {
    if (config.kind() == Config::Kind::scalar) {
        return (name.size() > 1 ? folded(config.text()) : config.text()).find(name) != std::string::npos;
    }
    if (config.kind() == Config::Kind::map) {
        return std::any_of(config.entries().begin(), config.entries().end(), [&](const Config::Entry& entry) {
            return mentions(entry.key, name) || mentions(entry.value, name);
        });
    }
    return std::any_of(config.items().begin(), config.items().end(),
                       [&](const Config& item) { return mentions(item, name); });
}

bool is_ascii(const std::string& text) {
    return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

void require_sizes(const std::vector<Variable>& variables, bool whole) {
    for (const Variable& variable : variables) {
        const auto fits = [&](std::size_t count) { return count == 0 || count == variable.shape.size(); };
        if (!variable.fault && (whole || !is_left_out(variable)) &&
            (!fits(variable.numbers.size()) || !fits(variable.labels.size()) ||
             !fits(variable.zeros.size()) ||
             std::max(variable.numbers.size(), variable.labels.size()) < variable.shape.size())) {
            throw InputError(fmt::format("'{}' is {}, but has another number of values", variable.name,
                                         variable.shape.describe()));
        }
    }
}

/// Checks what a reader or an embedding program gave, and brings its labels into one form.
void take_in(std::vector<Variable>& variables, bool whole = true) {
    const auto normalise = [](std::string& label) {
        if (!is_ascii(label)) {
            label = normalised(label);
        }
    };
    for (Variable& variable : variables) {
        std::ranges::for_each(variable.labels, normalise);
        std::ranges::for_each(variable.levels, normalise);
    }
    require_sizes(variables, whole);
}

void read_levels(DataSource& source, const Config& levels) {
    for (const Config::Entry& entry : levels.entries()) {
        require_column(source, entry.key);
        std::set<std::string> seen;
        for (const Config& label : entry.value.items()) {
            if (!seen.insert(normalised(label.text())).second) {
                throw InputError(label.position(), fmt::format("the level '{}' is repeated", label.text()));
            }
            source.levels[entry.key.text()].push_back(normalised(label.text()));
        }
    }
}

void apply_options(const Options& options, DataSource& source) {
    if (options.has("key")) {
        require_column(source, options.config("key"));
        source.key = options.text("key");
    }
    if (options.has("levels")) {
        read_levels(source, options.config("levels"));
    }
    source.drops_missing = options.text("missing") == "drop";
}

std::function<const std::vector<Variable>&()> reading_once(const std::shared_ptr<const Reader>& reader,
                                                           const std::string& name,
                                                           const std::filesystem::path& path) {
    struct Cache {
        std::mutex mutex;
        std::optional<DataSet> data;
    };
    return [=, file = absolute(path), written = last_write_time(path),
            cache = std::make_shared<Cache>()]() -> const std::vector<Variable>& {
        const std::lock_guard lock(cache->mutex);
        if (!cache->data) {
            if (std::error_code gone; last_write_time(file, gone) != written) {
                throw InputError(file.filename().string() + " changed during the run", "run again");
            }
            DataSet data = in_plugin(name, {}, [&] { return reader->read(file); });
            take_in(data.variables);
            cache->data = std::move(data);
        }
        return cache->data->variables;
    };
}

DataSource read_file(const Config& entry, const std::filesystem::path& folder, const Registry& registry,
                     const Config* pipeline) {
    const Config& file = *entry.find("file");
    const std::filesystem::path path = folder / file.text();
    DataSource source{file.text(), file.position()};
    try {
        require_file(path, limit::data_file_bytes);
        const ReaderDeclaration& reader = reader_for(file, registry);
        std::vector<Option> declared = source_options();
        declared.insert(declared.end(), reader.options.begin(), reader.options.end());
        const Options options(declared, entry, "a " + reader.name + " file");
        source.reader = reader.name;
        in_plugin(reader.name, {}, [&] {
            const std::shared_ptr<const Reader> made = reader.make(options);
            const auto wanted = [&](const std::string& name) {
                return pipeline == nullptr || mentions(*pipeline, name.size() > 1 ? folded(name) : name);
            };
            source.whole = reading_once(made, reader.name, path);
            DataSet data = made->read_some(path, wanted);
            source.variables = std::move(data.variables);
            source.notes = std::move(data.notes);
        });
        take_in(source.variables, false);
        source.digest = Digest::of_file(path);
        apply_options(options, source);
        source.resolved = with_entry(options.resolved(), Config::of_text("file"),
                                     Config::of_text(weakly_canonical(absolute(path))));
    } catch (const InputError& error) {
        throw error.placed(file.position());
    }
    return source;
}

/// The values stay where they are. The options of a table that is data are in its entry already.
DataSource view_table(Config entry, const MemoryTable& table) {
    const Config own = parse_yaml("the options of " + table.name, table.options);
    for (const auto& [key, value] : own.entries()) {
        entry = table.is_data ? entry : with_entry(entry, key, value);
    }
    DataSource source{table.name, entry.find("file")->position()};
    source.variables = mapped(table.data->variables, [](const Variable& variable) {
        return Variable{.name = variable.name,
                        .shape = variable.shape,
                        .fault = variable.fault,
                        .levels = variable.levels};
    });
    source.notes = table.data->notes;
    source.whole = [data = table.data]() -> const std::vector<Variable>& { return data->variables; };
    const Options options(source_options(), entry, "a table in memory");
    apply_options(options, source);
    source.resolved = options.resolved();
    return source;
}

DataSource read_source(const Config& written, const std::filesystem::path& folder, const Registry& registry,
                       std::span<const MemoryTable> tables, const Config* pipeline) {
    const Config entry = written.kind() == Config::Kind::scalar
                             ? Config::of_entries({{Config::of_text("file"), written}}, written.position())
                             : written;
    if (const Config* file = entry.find("file")) {
        const MemoryTable* table = find_by(tables, &MemoryTable::name, file->text());
        return table != nullptr ? view_table(entry, *table) : read_file(entry, folder, registry, pipeline);
    }
    DataSource source{.position = entry.position(), .resolved = entry};
    for (const Config::Entry& named : entry.entries()) {
        source.variables.push_back(variable_in_place(named.key.text(), named.value));
        source.positions.push_back(named.key.position());
    }
    return source;
}

} // namespace

const std::vector<Option>& source_options() {
    static const std::vector<Option> options{
        {.name = "file", .help = "The path, relative to the pipeline.", .required = true},
        {.name = "key", .help = "A column that labels the rows, one per level."},
        {.name = "levels", .type = Option::Type::map, .help = "For each column named, its labels in order."},
        {.name = "where", .help = "A test, such as `age >= 18`. Only the rows for which it holds are kept."},
        {.name = "missing",
         .preset = "refuse",
         .help = "What to do with a row that lacks a predictor.",
         .choices = {"refuse", "drop"}},
    };
    return options;
}

const Variable& DataSource::filled(const Variable& variable) const {
    if (!is_left_out(variable)) {
        return variable; // NOLINT(bugprone-return-const-ref-from-parameter): it is one of `variables`
    }
    const std::string& name = respelled.contains(variable.name) ? respelled.at(variable.name) : variable.name;
    for (const Variable& full : whole()) {
        if (full.name == name && full.shape.size() == variable.shape.size()) {
            return full;
        }
    }
    throw std::logic_error(fmt::format("the reader of {} gave other variables the second time", file));
}

std::vector<std::shared_ptr<DataSource>> read_sources(const Config& data, const std::filesystem::path& folder,
                                                      const Registry& registry,
                                                      std::span<const MemoryTable> tables,
                                                      const Config* pipeline) {
    std::vector<std::shared_ptr<DataSource>> sources;
    for (const Config& entry : data.items()) {
        sources.push_back(
            std::make_shared<DataSource>(read_source(entry, folder, registry, tables, pipeline)));
    }
    return sources;
}

MemoryTable checked(MemoryTable table) {
    if (!table.data || table.name.empty()) {
        throw InputError("a table in memory needs a name and data");
    }
    require_sizes(table.data->variables, true);
    const auto is_plain = [](const Variable& variable) {
        return std::ranges::all_of(variable.labels, is_ascii) &&
               std::ranges::all_of(variable.levels, is_ascii);
    };
    if (!std::ranges::all_of(table.data->variables, is_plain)) {
        const auto own = std::make_shared<DataSet>(*table.data);
        take_in(own->variables);
        table.data = own;
    }
    return table;
}

std::shared_ptr<const DataSource> source_in_memory(DataSet data) {
    take_in(data.variables);
    return std::make_shared<const DataSource>(DataSource{.variables = std::move(data.variables)});
}

} // namespace credence
