#include "api/sweep/run_folders.hpp"
#include "api/sweep/sweep.hpp"
#include "base/config/yaml.hpp"
#include "base/limits.hpp"
#include "base/values/files.hpp"
#include "host/run/failure.hpp"
#include "host/run/run.hpp"
#include "host/run/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace credence {
namespace {

RunReport run_alone(const Plan& plan, RunFolder& folder, RunFolders& earlier_sweep,
                    const RunSettings& settings, Cluster* cluster) {
    RunReport report{run_plan(plan, folder, settings, cluster, {.aside = earlier_sweep.any_shown()})};
    if (report.complete() || (folder.replaces_all() && !earlier_sweep.any_shown())) {
        earlier_sweep.show({});
    }
    return report;
}

std::shared_ptr<const Pipeline::Runs> read_runs(const Config& written, const Settings& settings,
                                                const std::filesystem::path& folder) {
    std::shared_ptr<const Pipeline::Runs> runs;
    with_threads(settings.threads, nullptr,
                 [&] { runs = std::make_shared<const Pipeline::Runs>(written, settings, folder); });
    return runs;
}

} // namespace

Pipeline Pipeline::from_file(const std::filesystem::path& file, const Settings& settings) {
    return Pipeline(
        read_runs(parse_yaml(file, read_text(file, limit::pipeline_bytes)), settings, file.parent_path()));
}

Pipeline Pipeline::from_text(std::string text, const Settings& settings,
                             const std::filesystem::path& folder) {
    return Pipeline(read_runs(parse_yaml("pipeline", std::move(text)), settings, folder));
}

Pipeline Pipeline::then(std::string steps, std::vector<MemoryTable> tables) const {
    return Pipeline(
        std::make_shared<const Runs>(*runs_, parse_yaml("steps", std::move(steps)), std::move(tables)));
}

const std::string& Pipeline::title() const {
    return runs_->first->title;
}

std::shared_ptr<const Model> Pipeline::model(std::string_view name) const {
    if (const NamedModel* found = find_by(runs_->first->models, &NamedModel::name, name)) {
        return found->model;
    }
    throw std::out_of_range(fmt::format("the pipeline has no model '{}'", name));
}

std::string Pipeline::describe() const {
    const Grid& grid = runs_->grid;
    if (!runs_->is_sweep()) {
        return credence::describe(*runs_->first);
    }
    for (std::size_t run = 0; run < grid.size(); ++run) {
        try {
            static_cast<void>(runs_->plan(run));
        } catch (const InputError& error) {
            throw InputError(error.position(), error.what(),
                             fmt::format("{}{}in run {}, where {}", error.hint(),
                                         error.hint().empty() ? "" : "\n  ", run + 1, grid.describe(run)));
        }
    }
    return fmt::format("a sweep of {} runs; in the first, {}\n\n{}", grid.size(), grid.describe(0),
                       credence::describe(*runs_->first));
}

RunReport Pipeline::run(const RunSettings& settings) const {
    const Plan& plan = *runs_->first;
    if (plan.steps.empty()) {
        throw InputError(plan.resolved.position(), "the pipeline has no steps",
                         "list what to do under `steps`; `credence plugins` shows what there is");
    }
    if (settings.threads > limit::threads) {
        throw InputError(
            fmt::format("{} threads are more than the limit of {}", settings.threads, limit::threads));
    }
    const auto cluster =
        settings.executor != nullptr ? std::make_unique<Cluster>(*settings.executor) : nullptr;
    RunFolder folder(settings.out);
    RunReport report;
    try {
        RunFolders runs(folder, runs_->grid, runs_->inputs());
        with_threads(settings.threads, settings.executor, [&] {
            report = runs_->is_sweep() ? run_sweep(*runs_, folder, runs, settings, cluster.get())
                                       : run_alone(plan, folder, runs, settings, cluster.get());
        });
    } catch (const Failure& failure) {
        throw std::runtime_error(failure.text);
    } catch (const std::system_error&) {
        throw std::runtime_error(failure_text("writing to the run folder", {}));
    }
    std::vector<std::string> notes = folder.finish();
    if (!folder.is_shown()) {
        notes.push_back(fmt::format("this run did not finish, so '{}' still shows the earlier run's results. "
                                    "What this one did is stored, and a rerun goes on from it{}",
                                    settings.out.string(), folder.files_aside()));
    }
    report.notes.insert(report.notes.begin(), notes.begin(), notes.end());
    report.results_file = settings.out / folder.results_file();
    return report;
}

Cleaned clean(const std::filesystem::path& run_folder) {
    if (std::error_code if_none; !is_directory(symlink_status(store_of(run_folder), if_none))) {
        if (!exists(run_folder / ResultsFile::name, if_none)) {
            throw InputError(fmt::format("'{}' is not a run folder", run_folder.string()),
                             "name the folder that `credence run` wrote to");
        }
        ResultsFile::listed(run_folder, false);
        return {};
    }
    RunFolder folder(run_folder);
    Cleaned cleaned;
    folder.clean(cleaned);
    for (const std::filesystem::path& run : folders_of_runs(folder)) {
        RunFolder(run).clean(cleaned);
    }
    return cleaned;
}

const StepReport& RunReport::step(std::string_view id) const {
    if (const StepReport* found = find_by(steps, &StepReport::id, id)) {
        return *found;
    }
    throw std::out_of_range(fmt::format("the run has no step '{}'", id));
}

bool RunReport::complete() const {
    return std::all_of(steps.begin(), steps.end(),
                       [](const StepReport& step) { return step.status == StepReport::Status::done; }) &&
           std::all_of(runs.rows.begin(), runs.rows.end(),
                       [](const std::vector<Value>& run) { return run.back().text().empty(); });
}

} // namespace credence
