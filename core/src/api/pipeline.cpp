#include "config/yaml.hpp"
#include "limits.hpp"
#include "run/failure.hpp"
#include "run/run.hpp"
#include "run/schedule.hpp"
#include "sweep/run_folders.hpp"
#include "sweep/sweep.hpp"
#include "values/files.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace credence {

Pipeline Pipeline::from_file(const std::filesystem::path& file, const Settings& settings) {
    return Pipeline(std::make_shared<const Runs>(parse_yaml(file, read_text(file, limit::pipeline_bytes)),
                                                 settings, file.parent_path()));
}

Pipeline Pipeline::from_text(std::string text, const Settings& settings,
                             const std::filesystem::path& folder) {
    return Pipeline(std::make_shared<const Runs>(parse_yaml("pipeline", std::move(text)), settings, folder));
}

const std::string& Pipeline::title() const {
    return runs_->first->title;
}

std::shared_ptr<const Model> Pipeline::model(std::string_view name) const {
    for (const NamedModel& model : runs_->first->models) {
        if (model.name == name) {
            return model.model;
        }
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
        shelve_runs(folder, runs_->grid, runs_->inputs(), settings.fresh);
        with_threads(settings.threads, settings.executor, [&] {
            report = runs_->is_sweep() ? run_sweep(*runs_, folder, settings, cluster.get())
                                       : RunReport{run_plan(plan, folder, settings, cluster.get(), false)};
        });
    } catch (const Failure& failure) {
        throw std::runtime_error(failure.text);
    } catch (const std::system_error&) {
        throw std::runtime_error(failure_text("writing to the run folder", {}));
    }
    return report;
}

const StepReport& RunReport::step(std::string_view id) const {
    for (const StepReport& candidate : steps) {
        if (candidate.id == id) {
            return candidate;
        }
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
