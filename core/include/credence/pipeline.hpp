#pragma once

// The embedding API: all that the `credence` command does to a pipeline, it does through this.

#include <credence/data.hpp>
#include <credence/executor.hpp>
#include <credence/plugin.hpp>
#include <credence/record.hpp>

namespace credence {

struct Settings {
    /// Overrides the pipeline's seed.
    std::optional<std::uint64_t> seed{};
    /// Each is PATH=VALUE, as for --set.
    std::vector<std::string> overrides{};
    /// Searched for plugins, beside CREDENCE_PLUGIN_PATH and those that came with Credence.
    std::vector<std::filesystem::path> plugin_folders{};
    /// Declares plugins that live in this process.
    std::function<void(Plugin&)> plugins{};
    /// One more source of data, beside the pipeline's own.
    DataSet data{};
    /// False evaluates models as written, like CREDENCE_REWRITES=off.
    bool rewrites = true;
    /// Sources that have names and options, as files have.
    std::vector<MemoryTable> tables{};
    /// A text that changes whenever the code of `plugins` does. Without one, a step that uses them is never
    /// reused.
    std::string plugins_version{};
    /// At most this many read the data; 0 means one for each core.
    std::size_t threads = 0;
};

struct CREDENCE_API RunReport {
    /// Of a sweep: each step over all the runs, with its tables stacked and no draws.
    std::vector<StepReport> steps{};
    /// Of a sweep: the columns `run`, one for each swept path, and `error`, which is empty if all went well.
    Table runs{};
    /// Where its results.json is. That is not the usual place if it left an earlier run's results standing.
    std::filesystem::path results_file{};
    /// What became of the work of earlier runs.
    std::vector<std::string> notes{};

    /// Throws std::out_of_range.
    [[nodiscard]] const StepReport& step(std::string_view id) const;
    /// Whether every step of every run is done.
    [[nodiscard]] bool complete() const;
};

struct RunSettings {
    /// The run folder.
    std::filesystem::path out;
    /// 0 uses every core. Results don't depend on it.
    std::size_t threads = 0;
    /// Uses nothing that an earlier run left in the folder, though that stays stored.
    bool fresh = false;
    /// From join_cluster. Its threads count in place of `threads`.
    Executor* executor = nullptr;
    /// Set it from any thread, or a signal handler, to save the chains and end the run.
    const std::atomic<bool>* interrupt = nullptr;
    /// Both are called from any thread, one call at a time. Steps are reported in the pipeline's order.
    std::function<void(const std::string& id, double fraction)> on_progress{};
    std::function<void(const StepReport&)> on_step{};
    /// Called once, from another thread, if a step still computes half a second after an interrupt. By then
    /// all that can be saved is, so it may end the process. Otherwise the run waits for the step.
    std::function<void()> on_stuck{};
};

/// A pipeline whose data is read, whose models are compiled and whose steps are checked.
class CREDENCE_API Pipeline {
public:
    /// Both throw InputError.
    static Pipeline from_file(const std::filesystem::path& file, const Settings& settings = {});
    /// Paths in the text are relative to `folder`.
    static Pipeline from_text(std::string text, const Settings& settings = {},
                              const std::filesystem::path& folder = {});

    /// This pipeline, on the data that it has read, with more steps: an entry of `steps` or a list, as YAML.
    /// One takes the place of an earlier step with its id. The steps may name `tables`. Throws InputError.
    [[nodiscard]] Pipeline then(std::string steps, std::vector<MemoryTable> tables = {}) const;

    [[nodiscard]] const std::string& title() const;
    /// The model, or the one of that name under `models`; of a sweep, its first run's. Throws
    /// std::out_of_range.
    [[nodiscard]] std::shared_ptr<const Model> model(std::string_view name = {}) const;
    /// Each variable's shape and each call with its arguments named, as `credence check` prints them.
    /// Throws InputError if any run of a sweep is at fault.
    [[nodiscard]] std::string describe() const;
    /// A step that fails is reported, not thrown. Throws InputError if the folder can't be used.
    [[nodiscard]] RunReport run(const RunSettings& settings) const;
    /// In place of `run`, where the executor does not lead: does the leader's jobs until it is dismissed.
    /// `read` gives the leader's pipeline, and is called when the first job comes.
    static void serve(const std::function<Pipeline()>& read, const RunSettings& settings);

    struct Runs;

private:
    explicit Pipeline(std::shared_ptr<const Runs> runs) : runs_(std::move(runs)) {}
    std::shared_ptr<const Runs> runs_;
};

/// What `clean` removed.
struct Cleaned {
    std::uintmax_t bytes = 0;
    /// The earlier runs that had draws, and those that had only checkpoints.
    std::size_t fits = 0;
    std::size_t unfinished = 0;
};

/// Removes the stored work of earlier runs. The results that the folder shows, the work of the last run and
/// the user's files stay. Throws InputError if it is no run folder, or is busy.
CREDENCE_API Cleaned clean(const std::filesystem::path& run_folder);

/// The executor for the launcher, such as mpirun, that started this process; null if none did.
/// Call it once. Throws InputError.
CREDENCE_API std::unique_ptr<Executor> join_cluster(const Settings& settings, const ExecutorSetup& setup);

} // namespace credence
