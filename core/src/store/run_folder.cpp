#include "store/run_folder.hpp"

#include "config/yaml.hpp"
#include "store/sealed.hpp"
#include "values/bytes.hpp"
#include "values/digest.hpp"
#include "values/files.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace credence {
namespace {

namespace fs = std::filesystem;

constexpr const char* resolved_name = "resolved.yaml";
constexpr const char* record_extension = ".record";
constexpr const char* lock_name = "lock";
constexpr const char* workers_name = "workers";

bool has_digest(const fs::path& file, const std::string& digest) {
    return is_regular_file(symlink_status(file)) && Digest::of_file(file) == digest;
}

std::vector<fs::path> entries_of(const fs::path& folder) {
    std::error_code if_none;
    return {fs::directory_iterator(folder, if_none), fs::directory_iterator()};
}

bool is_hidden(const fs::path& entry) {
    return entry.filename().native().starts_with('.');
}

void move_file(const fs::path& from, const fs::path& to) {
    create_directories(to.parent_path());
    rename(from, to);
}

} // namespace

std::string RunFolder::work_name(const std::string& id, const std::string& key) {
    return id + "." + (key.empty() ? "work" : key);
}

std::optional<StepRecord> RunFolder::read_record(const fs::path& folder, const std::string& id) {
    const fs::path file = store_of(folder) / (id + record_extension);
    std::optional<std::string> bytes = read_sealed(file);
    if (!bytes) {
        return std::nullopt;
    }
    StepRecord record;
    try {
        State(std::move(*bytes))(record);
    } catch (const std::out_of_range&) {
        throw Damaged(file);
    }
    const auto leads_out = [](const fs::path& name) {
        return name.empty() || name.is_absolute() || std::count(name.begin(), name.end(), "..") > 0 ||
               name.native().find('\0') != std::string::npos;
    };
    if (leads_out(record.work) || std::any_of(record.files.begin(), record.files.end(),
                                              [&](const auto& entry) { return leads_out(entry.first); })) {
        throw Damaged(file);
    }
    return record;
}

std::unique_ptr<Lock> RunFolder::join(const fs::path& folder) {
    if (!exists(store_of(folder) / lock_name)) {
        throw InputError(
            fmt::format("another process of this run can't see the folder '{}'", folder.string()),
            "put the run folder on a file system that all the machines share");
    }
    return std::make_unique<Lock>(store_of(folder) / workers_name, Lock::Kind::shared);
}

RunFolder::RunFolder(const fs::path& path) : name_(path) {
    try {
        create_directories(path);
        path_ = canonical(path);
        store_ = store_of(path_);
        open();
    } catch (const std::system_error& error) {
        throw InputError(fmt::format("can't write to the folder '{}': {}", name_, error.code().message()),
                         "choose another with --out");
    }
}

void RunFolder::open() {
    const bool ours = is_directory(symlink_status(store_));
    if (!ours) {
        // A folder that is refused stays untouched.
        ResultsFile::files_listed(name_, false);
        if (is_symlink(store_) || (exists(path_ / resolved_name) && !exists(path_ / ResultsFile::name))) {
            throw InputError(fmt::format("the folder '{}' holds a {} that Credence did not write", name_,
                                         is_symlink(store_) ? store_.filename().c_str() : resolved_name),
                             "choose another with --out");
        }
        create_directory(store_);
    }
    if (lock_.emplace(store_ / lock_name, Lock::Kind::sole).refused() ||
        (exists(store_ / workers_name) && Lock(store_ / workers_name, Lock::Kind::sole).refused())) {
        throw InputError(fmt::format("the folder '{}' is busy: another run is using it", name_),
                         "wait for that run to end, or choose another folder with --out");
    }
    files_ = ResultsFile::files_listed(name_, ours);
    read_records();
    std::erase_if(files_, [&](const std::string& file) { return !is_inside(file); });
}

void RunFolder::read_records() {
    for (const fs::path& entry : entries_of(store_)) {
        const std::string id = entry.stem();
        try {
            if (auto record = entry.extension() == record_extension ? read_record(path_, id) : std::nullopt) {
                // A kill may have come between a file's move and its listing.
                for (const auto& [file, digest] : record->files) {
                    if (!files_.contains(file) && has_digest(path_ / file, digest)) {
                        files_.insert(file);
                    }
                }
                records_[id] = std::move(*record);
            }
        } catch (const OtherFormat& other) {
            unreadable_[id] = other.what();
        } catch (const Damaged&) {
            unreadable_[id] = "damaged";
        }
    }
}

bool RunFolder::is_inside(const std::string& file) const {
    const fs::path whole = path_ / file;
    std::error_code failure;
    return is_regular_file(symlink_status(whole, failure)) &&
           canonical(whole, failure).native() == path_.native() + "/" + file;
}

const StepRecord* RunFolder::recall(const std::string& id, const std::string& key,
                                    std::vector<std::string>& notes) {
    if (unreadable_.contains(id)) {
        notes.push_back(fmt::format("its stored results are {}, so it runs again", unreadable_.at(id)));
    }
    const auto found = records_.find(id);
    if (key.empty() || found == records_.end() || found->second.key != key) {
        return nullptr;
    }
    const StepRecord& record = found->second;
    for (const auto& [file, digest] : record.files) {
        if (!has_digest(files_.contains(file) ? path_ / file : store_ / record.work / file, digest)) {
            notes.push_back(fmt::format("'{}' is missing, changed or damaged, so the step runs again", file));
            return nullptr;
        }
    }
    move_into_place(record);
    return &record;
}

RunFolder::Notes RunFolder::begin(const std::set<std::string>& kept, std::span<const Task> tasks,
                                  const Provenance& inputs, bool fresh) {
    std::set<std::string> leaving = files_;
    for (const std::string& id : kept) {
        for (const auto& file : records_.at(id).files) {
            leaving.erase(file.first);
        }
    }
    for (const std::string& file : leaving) {
        if (inputs.files.contains(path_ / file)) {
            throw InputError(fmt::format("the pipeline reads '{}', which an earlier run wrote to '{}' and "
                                         "this run would remove",
                                         file, name_),
                             "copy it elsewhere, or choose another folder with --out");
        }
    }
    for (const std::string& file : leaving) {
        withdraw(file, !fresh);
        files_.erase(file);
    }
    for (const fs::path& entry : fresh ? entries_of(store_) : std::vector<fs::path>()) {
        if (entry.filename() != lock_name && entry.filename() != workers_name) {
            remove_all(entry);
        }
    }
    Builds builds(store_, inputs);
    Notes notes = clear_store(tasks, builds);
    std::vector<std::string> works;
    for (const std::string& id : kept) {
        works.push_back(records_.at(id).work);
    }
    for (const Task& task : tasks) {
        if (task.resumes) {
            works.push_back(task.work);
        }
    }
    builds.claim(works);
    records_.clear();
    return notes;
}

void RunFolder::withdraw(const std::string& file, bool keep) const {
    const auto owner = std::find_if(records_.begin(), records_.end(),
                                    [&](const auto& record) { return record.second.files.contains(file); });
    if (keep && owner != records_.end()) {
        move_file(path_ / file, store_ / owner->second.work / file);
    } else {
        remove(path_ / file);
    }
    std::error_code unless_empty;
    for (fs::path folder = fs::path(file).parent_path(); !folder.empty(); folder = folder.parent_path()) {
        remove(path_ / folder, unless_empty);
    }
}

RunFolder::Notes RunFolder::clear_store(std::span<const Task> tasks, const Builds& builds) {
    std::map<std::string, const Task*> by_id;
    for (const Task& task : tasks) {
        by_id[task.id] = &task;
    }
    Notes notes;
    for (const fs::path& entry : entries_of(store_)) {
        const auto found = entry.has_extension() ? by_id.find(entry.stem()) : by_id.end();
        if (found == by_id.end()) {
            continue;
        }
        const Task& task = *found->second;
        if (task.resumes && entry.filename() == task.work) {
            for (const fs::path& file : entries_of(entry)) {
                if (!task.extends_files && !is_hidden(file)) {
                    remove_all(file);
                }
            }
            continue;
        }
        const bool finished = records_.contains(task.id) && entry.filename() == records_.at(task.id).work;
        Builds::Verdict verdict = builds.judge(entry.filename(), finished);
        if (!verdict.note.empty()) {
            notes.emplace(task.id, std::move(verdict.note));
        }
        if (verdict.worth_keeping) {
            superseded_.emplace(task.id, entry);
        } else {
            remove_all(entry);
        }
    }
    return notes;
}

void RunFolder::publish(const std::string& id, StepRecord record) {
    const fs::path work = store_ / record.work;
    std::error_code if_none;
    for (auto entry = fs::recursive_directory_iterator(work, if_none); entry != end(entry); ++entry) {
        if (entry.depth() == 0 && is_hidden(*entry)) {
            entry.disable_recursion_pending();
        } else if (entry->is_regular_file()) {
            record.files[entry->path().lexically_relative(work)] = Digest::of_file(*entry);
        }
    }
    write_sealed(store_ / (id + record_extension), bytes_of(record));
    for (auto [other, last] = superseded_.equal_range(id); other != last; ++other) {
        remove_all(other->second, if_none);
    }
    const std::lock_guard lock(mutex_);
    move_into_place(record);
}

void RunFolder::move_into_place(const StepRecord& record) {
    std::vector<std::string> arriving;
    for (const auto& entry : record.files) {
        const std::string& file = entry.first;
        if (files_.contains(file)) {
            continue;
        }
        if (exists(symlink_status(path_ / file))) {
            throw InputError(
                fmt::format("the folder '{}' already holds a '{}' that no step wrote", name_, file),
                "move it away and run again, or give the step another `id`");
        }
        arriving.push_back(file);
    }
    // In the order of their names, so draws.json follows its chains.
    for (const std::string& file : arriving) {
        move_file(store_ / record.work / file, path_ / file);
        files_.insert(file);
    }
}

void RunFolder::write(const char* name, std::string_view text) const {
    write_text(path_ / name, text, store_);
}

void RunFolder::describe(const Config& resolved) {
    save();
    write(resolved_name, yaml_text(resolved));
}

void RunFolder::save() {
    const std::lock_guard lock(mutex_);
    write(ResultsFile::name, results.text(files_));
}

void RunFolder::abandon() const {
    remove(path_ / resolved_name);
    remove(path_ / ResultsFile::name);
}

} // namespace credence
