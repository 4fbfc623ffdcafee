#include "api/sweep/sweep.hpp"

#include "api/sweep/lending.hpp"
#include "api/sweep/stack.hpp"
#include "base/config/yaml.hpp"
#include "base/values/bytes.hpp"
#include "host/run/attempt.hpp"
#include "host/run/failure.hpp"
#include "host/run/run.hpp"
#include "host/run/watchdog.hpp"
#include "host/store/saved_report.hpp"

#include <algorithm>

namespace credence {
namespace {

struct RunOutcome {
    /// Why it could not run at all.
    std::string error{};
    std::vector<StepReport> steps{};
    Provenance provenance{};
    RunFolders::Ending ending{};

    void exchange(State& state) {
        state(error);
        steps.resize(state.length(steps.size()));
        for (StepReport& step : steps) {
            credence::exchange(state, step);
        }
        state(provenance);
        state(ending);
    }
};

/// Stacks the runs in order, as they end in any.
class Collector {
public:
    Collector(const Grid& grid, Provenance& provenance, const RunSettings& settings)
        : stack_(grid), endings_(grid.size()), count_(grid.size()), provenance_(provenance),
          settings_(settings) {}

    void add(std::size_t run, std::string outcome) {
        const std::lock_guard lock(mutex_);
        waiting_[run] = std::move(outcome);
        while (waiting_.contains(next_)) {
            stack_next();
        }
        if (settings_.on_progress) {
            settings_.on_progress("sweep",
                                  static_cast<double>(next_ + waiting_.size()) / static_cast<double>(count_));
        }
    }

    /// `error` is for the runs that gave nothing.
    RunReport finish(const std::string& error) {
        while (next_ < count_) {
            if (waiting_.contains(next_)) {
                stack_next();
            } else {
                stack_.add(next_++, {}, error);
            }
        }
        return std::move(stack_).finish();
    }

    [[nodiscard]] const std::vector<RunFolders::Ending>& endings() const { return endings_; }

private:
    void stack_next() {
        RunOutcome outcome;
        State(std::move(waiting_.extract(next_).mapped()))(outcome);
        provenance_.files.merge(outcome.provenance.files);
        provenance_.libraries.merge(outcome.provenance.libraries);
        endings_[next_] = std::move(outcome.ending);
        stack_.add(next_++, std::move(outcome.steps), std::move(outcome.error));
    }

    Stack stack_;
    std::vector<RunFolders::Ending> endings_;
    std::size_t count_;
    Provenance& provenance_;
    const RunSettings& settings_;
    std::map<std::size_t, std::string> waiting_;
    std::size_t next_ = 0;
    std::mutex mutex_;
};

/// Runs a step that surveys a run once more, on the stacked results. It then stands for its runs.
void survey(const Pipeline::Runs& runs, const PlannedStep& step, RunReport& report, RunFolder& folder,
            const RunSettings& settings) {
    StepReport* stacked = find_by(report.steps, &StepReport::id, step.id);
    if (stacked == nullptr || std::any_of(step.inputs.begin(), step.inputs.end(),
                                          [](const auto& input) { return !input.second.empty(); })) {
        return;
    }
    const Plan& plan = *runs.first;
    RunRecord record{plan.title, plan.seed, CREDENCE_VERSION, yaml_text(runs.resolved()),
                     {},         {},        &report.runs};
    for (const StepReport& other : report.steps) {
        if (step.model == nullptr || other.model.empty() || other.model == step.model->name) {
            record.steps.push_back(&other);
        }
    }
    Ended ended{blank_report(step)};
    attempt({.step = &step,
             .data = &plan.data,
             .seed = plan.seed,
             .stream = step.id,
             .home = folder.path(),
             .work = store_of(folder.path()) / folder.work_of(step.id),
             .progress = progress_of(step, settings),
             .record = [&] { return record; }},
            plan.provenance, folder, ended, settings.interrupt);
    stacked->status = ended.report.status;
    stacked->error = ended.report.error;
    stacked->reused = false;
    stacked->results.values = std::move(ended.report.results.values);
    for (std::string& warning : ended.report.results.warnings) {
        stacked->results.warnings.push_back(std::move(warning));
    }
}

void begin(const Pipeline::Runs& runs, RunFolder& folder, const RunFolders& folders) {
    const Plan& plan = *runs.first;
    RunFolder::Beginning beginning{.shelves = folders.shelves(), .aside = folders.aside()};
    for (std::size_t place = 0; place < plan.steps.size(); ++place) {
        folder.results.set(place, blank_report(plan.steps[place]));
        if (plan.steps[place].surveys_run()) {
            beginning.tasks.push_back({plan.steps[place].id});
        }
    }
    folder.begin(beginning, runs.inputs());
    folder.results.title = plan.title;
    folder.results.seed = plan.seed;
    folder.results.provenance = plan.provenance;
    folder.describe(runs.resolved());
}

} // namespace

std::string run_one(const Pipeline::Runs& runs, std::size_t run, const Seat& seat,
                    const std::atomic<bool>* interrupt) {
    RunOutcome outcome;
    try {
        RunFolder folder(seat.folder);
        seat.take();
        outcome.ending.replaces_all = folder.replaces_all();
        const std::shared_ptr<const Plan> plan = runs.plan(run);
        outcome.steps = run_plan(*plan, folder, {.fresh = seat.fresh, .interrupt = interrupt}, nullptr,
                                 {.in_turn = true, .aside = seat.aside, .lender = seat.lender});
        outcome.provenance = plan->provenance;
        outcome.ending = {true, folder.replaces_all(), folder.finish()};
    } catch (...) {
        outcome.error = failure_text("the run", {});
    }
    for (StepReport& step : outcome.steps) {
        step.results.figures.clear();
    }
    return bytes_of(outcome);
}

RunReport run_sweep(const Pipeline::Runs& runs, RunFolder& folder, RunFolders& folders,
                    const RunSettings& settings, Cluster* cluster) {
    begin(runs, folder, folders);
    const Watchdog watchdog(settings, [] {});
    Collector collector(runs.grid, folder.results.provenance, settings);
    const Order order{.folder = folder.path(), .key = runs.key()};
    const Lending lending(runs.grid, *runs.first);
    const auto one = [&](std::size_t run, const Cluster::Send& send) {
        if (settings.interrupt != nullptr && *settings.interrupt) {
            throw Interrupted();
        }
        Order own = order;
        own.number = run;
        Seat seat = folders.seat(run, settings.fresh, lending.lenders[run]);
        own.seat = bytes_of(seat);
        collector.add(run, send ? send(own) : run_one(runs, run, seat, settings.interrupt));
    };
    std::string error;
    try {
        const auto all = [&] {
            for (const std::vector<std::size_t>& wave : lending.waves) {
                spread(cluster, wave.size(),
                       [&](std::size_t index, const Cluster::Send& send) { one(wave[index], send); });
            }
        };
        cluster != nullptr ? cluster->hold(all) : all();
    } catch (const Interrupted&) {
        error = "interrupted";
    } catch (const Failure& failure) {
        error = failure.text;
    }

    RunReport report = collector.finish(error);
    for (const PlannedStep& step : runs.first->steps) {
        if (step.surveys_run()) {
            survey(runs, step, report, folder, settings);
        }
    }
    for (std::size_t place = 0; place < report.steps.size(); ++place) {
        folder.results.set(place, report.steps[place]);
        if (settings.on_step) {
            settings.on_step(report.steps[place]);
        }
    }
    folder.results.set_runs(report.runs);
    folder.save();
    const std::vector<RunFolders::Ending>& endings = collector.endings();
    report.notes = RunFolders::notes_of(endings);
    if (report.complete() || (error.empty() && folders.replaced_by(report, endings))) {
        folders.show(endings);
    }
    return report;
}

} // namespace credence
