#pragma once

#include "store/builds.hpp"
#include "store/lock.hpp"
#include "store/results_file.hpp"

#include <mutex>

namespace credence {

/// What is stored of a finished step.
struct StepRecord {
    /// Empty if it can't be reused.
    std::string key{};
    /// The name of its work folder.
    std::string work{};
    /// The digest of each of its files, by its path in the run folder.
    std::map<std::string, std::string> files{};
    /// Its report and products.
    std::string content{};

    void exchange(State& state) {
        state(key);
        state(work);
        state(files);
        state(content);
    }
};

/// The folder of a run, laid out as docs/run-folder.md says. A step writes in a work folder, and its files
/// move to their places when it has finished. Once the run has begun, any thread may use it.
class RunFolder {
public:
    /// A step that is about to run.
    struct Task {
        std::string id;
        /// The name of its work folder, which stays as an earlier run left it if the step `resumes`.
        std::string work;
        bool resumes;
        /// Otherwise only its hidden files, the checkpoints and answers, stay.
        bool extends_files;
    };

    /// By a step's id.
    using Notes = std::multimap<std::string, std::string>;

    /// Where all that is not a result is kept.
    static std::filesystem::path store_of(const std::filesystem::path& folder) {
        return folder / ".credence";
    }
    /// Ends in a digest of all that the work there depends on.
    static std::string work_name(const std::string& id, const std::string& key);
    /// Throws Damaged.
    static std::optional<StepRecord> read_record(const std::filesystem::path& folder, const std::string& id);
    /// For another process that works in the folder: while it is held, no new run begins there.
    static std::unique_ptr<Lock> join(const std::filesystem::path& folder);

    /// Makes and locks it. Throws InputError if it can't be written, is busy, or holds results that are not
    /// ours or of another format.
    explicit RunFolder(const std::filesystem::path& path);

    /// A step's record, with its files in their places, if it has this key and they are whole. Says in
    /// `notes` what is damaged. Valid until the run begins.
    const StepRecord* recall(const std::string& id, const std::string& key, std::vector<std::string>& notes);
    /// Takes every file of an earlier run out of sight, but those of the `kept` steps. Throws InputError
    /// rather than move one of the `inputs`. What `tasks` can't use is removed, and all if it is `fresh`.
    /// Says which checkpoints are of no use. Those of another build stay until their step is published.
    Notes begin(const std::set<std::string>& kept, std::span<const Task> tasks, const Provenance& inputs,
                bool fresh);
    /// Writes resolved.yaml and results.json.
    void describe(const Config& resolved);
    /// Stores the record with the files of its work folder, and moves them to their places.
    /// Throws InputError rather than replace a file that is not ours.
    void publish(const std::string& id, StepRecord record);
    /// Writes results.json anew.
    void save();
    /// Removes resolved.yaml and results.json.
    void abandon() const;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

    /// One thread uses it at a time, and none while another saves.
    ResultsFile results;

private:
    void open();
    void read_records();
    [[nodiscard]] bool is_inside(const std::string& file) const;
    void withdraw(const std::string& file, bool keep) const;
    Notes clear_store(std::span<const Task> tasks, const Builds& builds);
    void move_into_place(const StepRecord& record);
    void write(const char* name, std::string_view text) const;

    /// As the user spelt it, and absolute.
    std::string name_;
    std::filesystem::path path_;
    std::filesystem::path store_;
    std::optional<Lock> lock_;
    /// The earlier runs', by id.
    std::map<std::string, StepRecord> records_;
    /// For each record that can't be read, what completes "its stored results are ...".
    std::map<std::string, std::string> unreadable_;
    /// The work folders that another build left unfinished, by id.
    std::multimap<std::string, std::filesystem::path> superseded_;
    /// The steps' files that are in their places.
    std::set<std::string> files_;
    std::mutex mutex_;
};

} // namespace credence
