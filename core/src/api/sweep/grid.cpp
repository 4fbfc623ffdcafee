#include "api/sweep/grid.hpp"

#include "base/config/maps.hpp"
#include "base/config/yaml.hpp"
#include "base/limits.hpp"
#include "base/values/digest.hpp"
#include "host/pipeline/mentions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include <credence/detail/lists.hpp>

namespace credence {
namespace {

std::string text_of(const Config& value) {
    return value.kind() == Config::Kind::scalar ? value.text() : flow_text(value);
}

Value cell_of(const Config& value) {
    const std::string text = text_of(value);
    std::int64_t whole = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), whole);
    if (parsed.ptr == text.data() + text.size() && !text.empty()) {
        // A seed past the range of whole numbers keeps its digits.
        return parsed.ec == std::errc() ? Value(whole) : Value(text);
    }
    if (const auto number = parse_number(text)) {
        return *number;
    }
    return text == "true" || text == "false" ? Value(text == "true") : Value(text);
}

/// Whether some are labels that numbers would misspell or merge: 007, or 1.1 beside 1.10.
bool are_labels(std::span<const Config> values) {
    std::map<double, std::string> spellings;
    return std::any_of(values.begin(), values.end(), [&](const Config& value) {
        const std::string text = text_of(value);
        const double number = parse_number(text).value_or(NAN);
        return !std::isnan(number) && ((text[0] == '0' && std::isdigit(text[1]) != 0) ||
                                       spellings.try_emplace(number, text).first->second != text);
    });
}

/// A path that is swept in place of a source of data keeps the source's options, as a step's name does.
Config::Entry keeping_options(const Config& pipeline, const Config::Entry& setting) {
    const Config* data = pipeline.find("data");
    const std::string& path = setting.key.text();
    if (data == nullptr || setting.value.kind() != Config::Kind::scalar) {
        return setting;
    }
    const bool listed = data->kind() == Config::Kind::list;
    const std::span<const Config> sources = listed ? data->items() : std::span(data, 1);
    for (std::size_t place = 0; place < sources.size(); ++place) {
        if (path == (listed ? fmt::format("data.{}", place + 1) : "data") &&
            sources[place].kind() == Config::Kind::map && sources[place].find("file") != nullptr) {
            return {Config::of_text(path + ".file", setting.key.position()), setting.value};
        }
    }
    return setting;
}

} // namespace

Grid::Grid(const Config& pipeline) : sweep_(value_of(pipeline, "sweep")) {
    if (sweep_.kind() == Config::Kind::scalar || sweep_.kind() == Config::Kind::list) {
        throw InputError(sweep_.position(), "`sweep` must be a map from paths to lists of values",
                         "as in `sweep: {seed: [1, 2, 3]}`");
    }
    for (const auto& [path, values] : sweep_.entries()) {
        if (values.kind() == Config::Kind::map || values.items().empty()) {
            throw InputError(path.position(),
                             fmt::format("'{}' needs a list of values to sweep", path.text()),
                             "write the whole path with dots, as in `steps.nuts.draws: [500, 1000]`");
        }
        if (path.text() == "sweep" || path.text().starts_with("sweep.")) {
            throw InputError(path.position(), "a sweep can't change itself");
        }
        size_ *= values.items().size();
        if (size_ > limit::sweep_runs) {
            throw InputError(path.position(),
                             fmt::format("the sweep has more than the limit of {} runs", limit::sweep_runs));
        }
        labelled_.push_back(are_labels(values.items()));
    }
}

std::vector<std::string> Grid::paths() const {
    return mapped(sweep_.entries(), [](const Config::Entry& entry) { return entry.key.text(); });
}

bool Grid::touches(const std::string& path) const {
    return std::any_of(sweep_.entries().begin(), sweep_.entries().end(), [&](const Config::Entry& entry) {
        return entry.key.text() == path || entry.key.text().starts_with(path + ".");
    });
}

std::vector<Config::Entry> Grid::settings(std::size_t run) const {
    std::vector<Config::Entry> settings;
    std::size_t stride = size_;
    for (const auto& [path, values] : sweep_.entries()) {
        stride /= values.items().size();
        settings.push_back({path, values.items()[run / stride % values.items().size()]});
    }
    return settings;
}

Config Grid::apply(const Config& pipeline, std::size_t run, const StepTest& is_step) const {
    std::vector<Config::Entry> entries(pipeline.entries().begin(), pipeline.entries().end());
    std::erase_if(entries, [](const Config::Entry& entry) { return entry.key.text() == "sweep"; });
    Config config = Config::of_entries(std::move(entries), pipeline.position());
    // A path goes before those that lead into it, or it would undo them.
    std::vector<Config::Entry> ordered = settings(run);
    std::ranges::stable_sort(ordered, {},
                             [](const auto& one) { return std::ranges::count(one.key.text(), '.'); });
    for (const Config::Entry& setting : ordered) {
        config = with_value(config, keeping_options(config, setting), is_step);
    }
    return config;
}

std::vector<Value> Grid::cells(std::size_t run) const {
    std::vector<Value> cells{run + 1};
    for (const Config::Entry& setting : settings(run)) {
        cells.push_back(labelled_[cells.size() - 1] ? text_of(setting.value) : cell_of(setting.value));
    }
    return cells;
}

std::string Grid::identity(std::size_t run) const {
    std::vector<Config::Entry> sorted = settings(run);
    std::ranges::sort(sorted, {}, [](const auto& setting) { return setting.key.text(); });
    Digest paths;
    Digest values;
    for (const Config::Entry& setting : sorted) {
        paths.add(setting.key);
        values.add(without_spacing(setting.value));
    }
    return paths.text() + values.text();
}

std::size_t Grid::with_first_value(std::size_t run, std::size_t path) const {
    std::size_t stride = size_;
    for (const Config::Entry& entry : sweep_.entries().first(path + 1)) {
        stride /= entry.value.items().size();
    }
    return run - run / stride % sweep_.entries()[path].value.items().size() * stride;
}

std::string Grid::describe(std::size_t run) const {
    std::vector<std::string> parts;
    for (const Config::Entry& setting : settings(run)) {
        parts.push_back(setting.key.text() + " = " + text_of(setting.value));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

} // namespace credence
