#include "host/run/run.hpp"

#include "host/pipeline/sources.hpp"
#include "host/run/attempt.hpp"
#include "host/run/failure.hpp"
#include "host/run/schedule.hpp"
#include "host/run/stored_step.hpp"
#include "host/run/watchdog.hpp"
#include "host/store/lender.hpp"
#include "host/store/work_folder.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace credence {
namespace {

using Status = StepReport::Status;

/// A step's report and products are its own until it ends, and read-only after. The mutex guards the
/// folder's results and the callbacks.
class Run {
public:
    Run(const Plan& plan, RunFolder& folder, const RunSettings& settings, Cluster* cluster)
        : plan_(plan), folder_(folder), settings_(settings), cluster_(cluster), steps_(plan.steps.size()),
          ended_(plan.steps.size()) {
        if (settings.on_progress) {
            settings_.on_progress = [this, &settings](const std::string& id, double fraction) {
                const std::lock_guard lock(mutex_);
                settings.on_progress(id, fraction);
            };
        }
    }

    void begin(const Manner& manner) {
        if (!manner.lender.empty()) {
            lender_.emplace(manner.lender);
        }
        RunFolder::Beginning beginning{.fresh = settings_.fresh, .aside = manner.aside};
        for (std::size_t place = 0; place < steps_.size(); ++place) {
            const PlannedStep& step = plan_.steps[place];
            const RunFolder::Task task{step.id, step.work_key, step.key, step.samples};
            steps_[place].report = blank_report(step);
            ended_[place] = !settings_.fresh && reuse(place, task, beginning.reused);
            if (!ended_[place]) {
                beginning.tasks.push_back(task);
            }
        }
        const RunFolder::Notes notes = folder_.begin(beginning, plan_.provenance);
        for (std::size_t place = 0; place < steps_.size(); ++place) {
            StepReport& report = steps_[place].report;
            for (auto [note, last] = notes.equal_range(report.id); note != last; ++note) {
                report.notes.push_back(note->second);
            }
            if (report.reused) {
                introduce_model(place);
            }
            folder_.results.set(place, report);
        }
        folder_.results.title = plan_.title;
        folder_.results.seed = plan_.seed;
        folder_.results.provenance = plan_.provenance;
        folder_.describe(plan_.resolved);
        announce();
    }

    void run_step(std::size_t place) {
        if (steps_[place].report.reused) {
            return;
        }
        perform(place);
        introduce_model(place);
        const std::lock_guard lock(mutex_);
        folder_.results.set(place, steps_[place].report);
        // Saving the whole after each of very many quick steps would cost the square of their number.
        constexpr std::size_t most_saves = 50;
        if (++behind_ * most_saves >= steps_.size() || steps_[place].report.seconds > 1) {
            save();
        }
        ended_[place] = true;
        announce();
    }

    /// Lists the steps that have not ended as interrupted, while they may still be running.
    void give_up() {
        const std::lock_guard lock(mutex_);
        for (std::size_t place = 0; place < steps_.size(); ++place) {
            if (!ended_[place]) {
                StepReport report = blank_report(plan_.steps[place]);
                report.error = "interrupted";
                folder_.results.set(place, report);
            }
        }
        save();
    }

    std::vector<StepReport> finish() {
        if (behind_ > 0) {
            save();
        }
        if (!unsaved_.empty()) {
            throw Failure{unsaved_};
        }
        std::vector<StepReport> reports;
        for (Ended& step : steps_) {
            reports.push_back(std::move(step.report));
        }
        return reports;
    }

private:
    void save() {
        behind_ = 0;
        try {
            folder_.save();
            unsaved_.clear();
        } catch (const std::system_error&) {
            unsaved_ = failure_text("saving the results", {});
        }
    }

    /// What is said of a model and its data stands under the first step that uses it. No record holds it,
    /// since a rerun may put another step first.
    void introduce_model(std::size_t place) {
        const NamedModel* model = plan_.steps[place].model;
        const auto first = std::ranges::find_if(plan_.steps, [&](const PlannedStep& step) {
            return step.model == model && (step.declaration->needs_model || step.fits());
        });
        if (model == nullptr || first != plan_.steps.begin() + static_cast<std::ptrdiff_t>(place)) {
            return;
        }
        Results& results = steps_[place].report.results;
        const std::vector<std::string> notes = model->model->notes();
        results.notes.insert(results.notes.begin(), notes.begin(), notes.end());
        results.warnings.insert(results.warnings.begin(), model->model->warnings().begin(),
                                model->model->warnings().end());
    }

    /// A step that others read from always draws its figures, so that adding a report never redoes a fit.
    [[nodiscard]] bool wants_figures(std::size_t place) const {
        const std::span later = std::span(plan_.steps).subspan(place + 1);
        return !plan_.steps[place].declaration->yields.empty() ||
               std::any_of(later.begin(), later.end(), std::mem_fn(&PlannedStep::surveys_run));
    }

    bool reuse(std::size_t place, const RunFolder::Task& task,
               std::map<std::string, RunFolder::Stored>& reused) {
        std::vector<std::string> awaited;
        for (const std::size_t earlier : awaited_by(plan_.steps, place)) {
            if (!ended_[earlier]) {
                return false;
            }
            awaited.push_back(reused.at(plan_.steps[earlier].id).work);
        }
        std::vector<std::string>& notes = steps_[place].report.notes;
        std::optional<RunFolder::Stored> stored = folder_.recall(task, awaited, notes);
        if (!stored) {
            return false;
        }
        try {
            Ended restored = restored_step(plan_.steps[place], std::move(stored->content), stored->folder);
            if (wants_figures(place) && !restored.report.results.wants_figures) {
                return false;
            }
            restored.report.reused = true;
            restored.report.notes.clear();
            steps_[place] = std::move(restored);
            reused.emplace(task.id, std::move(*stored));
        } catch (const std::exception& error) {
            notes.push_back(
                fmt::format("its stored results can't be read ({}), so it runs again", error.what()));
        }
        return steps_[place].report.reused;
    }

    /// False if the lender lacks the step, or if anything keeps it from being copied whole.
    bool borrow(std::size_t place) {
        const PlannedStep& step = plan_.steps[place];
        const auto is_done = [&](std::size_t earlier) {
            return steps_[earlier].report.status == Status::done;
        };
        if (!lender_ || !std::ranges::all_of(awaited_by(plan_.steps, place), is_done)) {
            return false;
        }
        const std::filesystem::path work = store_of(folder_.path()) / folder_.work_of(step.id);
        try {
            std::optional<std::string> content = lender_->copy({step.id, step.work_key, step.key}, work);
            if (!content) {
                return false;
            }
            const auto whereabouts = std::make_shared<std::filesystem::path>(work / step.id);
            Ended copied = restored_step(step, *content, whereabouts);
            if (copied.report.results.wants_figures || !wants_figures(place)) {
                folder_.publish(step.id, {.key = step.key, .content = std::move(*content)}, whereabouts);
                copied.report.reused = true;
                copied.report.notes.clear();
                steps_[place] = std::move(copied);
                return true;
            }
        } catch (const std::exception& error) {
            steps_[place].report.notes.push_back(
                fmt::format("it could not be copied from another run ({}), so it runs again", error.what()));
        }
        return false;
    }

    void perform(std::size_t place) {
        const PlannedStep& step = plan_.steps[place];
        StepReport& report = steps_[place].report;
        bool ready = true;
        bool shareable = !step.key.empty() && !step.surveys_run();
        std::map<std::string, std::string> works{{step.id, folder_.work_of(step.id)}};
        for (const std::size_t earlier : sources_of(step)) {
            const Ended& source = steps_[earlier];
            works[source.report.id] = folder_.work_of(source.report.id);
            report.sources.push_back(source.report.id);
            shareable = shareable && source.stored;
            if (source.report.status != Status::done) {
                report.error = fmt::format("'{}' did not finish", source.report.id);
                ready = false;
            }
        }
        if (!ready) {
            return;
        }
        if (borrow(place)) {
            return;
        }
        report.results.wants_figures = wants_figures(place);
        Placement placement = place_step(plan_, place, steps_, folder_.path(), std::move(works), settings_);
        // A survey of steps that did not finish must not stand for one of steps that did.
        for (const std::size_t earlier : awaited_by(plan_.steps, place)) {
            placement.resumable = placement.resumable && steps_[earlier].report.status == Status::done;
        }
        placement.cluster = shareable ? cluster_ : nullptr;
        attempt(placement, plan_.provenance, folder_, steps_[place], settings_.interrupt);
    }

    void announce() {
        for (; announced_ < ended_.size() && ended_[announced_]; ++announced_) {
            if (settings_.on_step) {
                settings_.on_step(steps_[announced_].report);
            }
        }
    }

    const Plan& plan_;
    RunFolder& folder_;
    RunSettings settings_;
    Cluster* cluster_;
    std::optional<Lender> lender_;
    std::vector<Ended> steps_;
    std::vector<bool> ended_;
    std::size_t announced_ = 0;
    /// The steps that have ended since the last save.
    std::size_t behind_ = 0;
    /// Why results.json lags behind, if it does.
    std::string unsaved_;
    std::mutex mutex_;
};

} // namespace

std::vector<StepReport> run_plan(const Plan& plan, RunFolder& folder, const RunSettings& settings,
                                 Cluster* cluster, const Manner& manner) {
    Run run(plan, folder, settings, cluster);
    run.begin(manner);
    const auto run_step = [&](std::size_t place) { run.run_step(place); };
    std::optional<Watchdog> watchdog(std::in_place, settings, [&] { run.give_up(); });
    if (manner.in_turn) {
        for (std::size_t place = 0; place < plan.steps.size(); ++place) {
            run_step(place);
        }
    } else if (cluster != nullptr) {
        run_on_cluster(plan.steps, *cluster, run_step);
    } else {
        run_as_graph(plan.steps, run_step);
    }
    watchdog.reset();
    return run.finish();
}

} // namespace credence
