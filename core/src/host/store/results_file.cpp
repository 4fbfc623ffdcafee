#include "host/store/results_file.hpp"

#include "base/limits.hpp"
#include "base/values/files.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <credence/detail/lists.hpp>

namespace credence {
namespace {

using Json = nlohmann::ordered_json;

constexpr int results_format = 1;

std::string dump(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json json_of(const Value& value) {
    if (const auto* number = std::get_if<double>(&value.content());
        number != nullptr && !std::isfinite(*number)) {
        return number_text(*number);
    }
    return std::visit(
        []<class Content>(const Content& content) {
            if constexpr (std::is_same_v<Content, Value::List>) {
                Json items = Json::array();
                for (const Value& item : content.items) {
                    items.push_back(json_of(item));
                }
                return items;
            } else {
                return Json(content);
            }
        },
        value.content());
}

/// A row at a time, since a table may be far larger as a tree than as text.
std::string table_text(const Table& table) {
    std::string text;
    for (const std::vector<Value>& cells : table.rows) {
        Json row = Json::object();
        for (std::size_t column = 0; column < table.columns.size(); ++column) {
            row[table.columns[column]] = json_of(cells.at(column));
        }
        text += (text.empty() ? "\n    " : ",\n    ") + dump(row);
    }
    return fmt::format("{}:[{}]", dump(table.name), text);
}

std::string step_text(const StepReport& step) {
    Json values = Json::object();
    for (const auto& [name, value] : step.results.values) {
        values[name] = json_of(value);
    }
    std::vector<std::string> messages = step.results.notes;
    messages.insert(messages.end(), step.results.warnings.begin(), step.results.warnings.end());
    return fmt::format(
        R"({{"plugin":{},"seconds":{},"sources":{},"warnings":{},"notes":{},"values":{},"tables":{{{}}}}})",
        dump(step.plugin), step.seconds, dump(step.sources), dump(messages), dump(step.results.notes),
        dump(values), fmt::join(mapped(step.results.tables, table_text), ","));
}

std::string provenance_text(const Provenance& provenance) {
    Json files = Json::array();
    for (const auto& [file, digest] : provenance.files) {
        files.push_back({{"file", file}, {"xxh128", digest}});
    }
    Json libraries = Json::array();
    for (const auto& [file, library] : provenance.libraries) {
        libraries.push_back({{"library", file}, {"version", library.version}, {"xxh128", library.digest}});
    }
    return dump({{"data", files}, {"libraries", libraries}});
}

/// Null if there is none.
const Json& member(const Json& object, std::string_view key) {
    static const Json none;
    return object.contains(key) ? object[key] : none;
}

std::string text_in(const Json& object, const std::string& key) {
    return member(object, key).is_string() ? object[key].get<std::string>() : "";
}

} // namespace

ResultsFile::Listed ResultsFile::listed(const std::filesystem::path& folder, bool ours) {
    if (!exists(folder / name)) {
        return {};
    }
    bool in_provenance = false;
    const auto without_tables = [&](int depth, Json::parse_event_t event, const Json& parsed) {
        in_provenance =
            depth == 1 && event == Json::parse_event_t::key ? parsed == "provenance" : in_provenance;
        return depth < (in_provenance ? 5 : 3);
    };
    const Json earlier = Json::parse(read_text(folder / name, limit::data_file_bytes), without_tables, false);
    if (earlier.is_discarded() && ours) {
        return {};
    }
    if (!earlier.contains("credence") || !earlier.contains("format")) {
        throw InputError(
            fmt::format("the folder '{}' holds a {} that Credence did not write", folder.string(), name),
            "choose another with --out");
    }
    if (earlier["format"] != results_format) {
        throw InputError(fmt::format("the folder '{}' has format {}, and this Credence writes format {}",
                                     folder.string(), dump(earlier["format"]), results_format),
                         fmt::format("use the Credence that wrote it, version {}, or choose another folder "
                                     "with --out",
                                     dump(earlier["credence"])));
    }
    Listed listed;
    for (const Json& file : member(earlier, "files")) {
        if (file.is_string()) {
            listed.files.insert(file.get<std::string>());
        }
    }
    for (const auto& step : member(earlier, "steps").items()) {
        listed.steps[step.key()] = text_in(member(earlier, "stored"), step.key());
    }
    for (const Json& library : member(member(earlier, "provenance"), "libraries")) {
        listed.libraries[text_in(library, "library")] = {text_in(library, "version"),
                                                         text_in(library, "xxh128")};
    }
    return listed;
}

void ResultsFile::set(std::size_t place, const StepReport& step) {
    const std::string id = dump(step.id);
    const bool done = step.status == StepReport::Status::done;
    steps_[place] = {done ? id + ":" + step_text(step) : "", done ? "" : id + ":" + dump(step.error),
                     step.reused ? id : "", step.notes.empty() ? "" : id + ":" + dump(step.notes)};
}

void ResultsFile::set_runs(const Table& runs) {
    runs_ = table_text(runs) + ",\n";
}

std::string ResultsFile::joined(std::string Entry::*part) const {
    std::string text;
    for (const auto& step : steps_) {
        if (const std::string& own = step.second.*part; !own.empty()) {
            text.append(text.empty() ? "\n  " : ",\n  ").append(own);
        }
    }
    return text;
}

std::string ResultsFile::text(const std::set<std::string>& files,
                              const std::map<std::string, std::string>& works) const {
    return fmt::format(
        "{{\"format\":{},\"credence\":\"{}\",\"title\":{},\"seed\":{},\n\"provenance\":{},\n\"files\":{},\n"
        "\"stored\":{},\n\"reused\":[{}],\n\"notes\":{{{}}},\n{}\"unfinished\":{{{}}},\n\"steps\":{{{}}}}}\n",
        results_format, CREDENCE_VERSION, dump(title), seed, provenance_text(provenance), dump(files),
        dump(works), joined(&Entry::reused), joined(&Entry::notes), runs_, joined(&Entry::unfinished),
        joined(&Entry::finished));
}

} // namespace credence
