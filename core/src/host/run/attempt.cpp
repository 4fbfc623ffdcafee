#include "host/run/attempt.hpp"

#include "base/config/yaml.hpp"
#include "host/pipeline/keys.hpp"
#include "host/run/failure.hpp"
#include "host/run/stored_step.hpp"

#include <fmt/format.h>

#include <chrono>

namespace credence {
namespace {

using Status = StepReport::Status;

/// `earlier` are the steps before it.
Inputs inputs_of(const PlannedStep& step, std::span<const Ended> earlier) {
    Inputs all;
    for (const auto& input : step.inputs) {
        std::vector<Input>& inputs = all[input.first];
        const auto add = [&](const Ended& source, const std::string& product) {
            inputs.push_back({source.report.id, product, source.report.model, source.products.at(product),
                              &source.report});
        };
        for (const PlannedStep::Source& source : input.second) {
            add(earlier[source.step], source.product);
        }
        for (const Ended& source : step.surveys_run() && inputs.empty() ? earlier : earlier.first(0)) {
            if (source.report.status == Status::done && source.products.contains(input.first)) {
                add(source, input.first);
            }
        }
    }
    return all;
}

RunRecord record_of(const Plan& plan, const PlannedStep& step, std::span<const Ended> earlier) {
    RunRecord record{plan.title, plan.seed, CREDENCE_VERSION, yaml_text(plan.resolved)};
    record.place = plan.place;
    const auto shown = [&](const NamedModel* model) {
        return step.model == nullptr || model == nullptr || model == step.model;
    };
    for (const NamedModel& named : plan.models) {
        if (shown(&named)) {
            const ModelSource& source = named.model->source();
            const std::string written = source.unexpanded.kind() == Config::Kind::map
                                            ? yaml_text(source.unexpanded) + "\n# which stands for\n"
                                            : "";
            record.models.push_back({named.name, written + yaml_text(source.config), named.model.get()});
        }
    }
    for (std::size_t place = 0; place < earlier.size(); ++place) {
        if (shown(plan.steps[place].model)) {
            record.steps.push_back(&earlier[place].report);
        }
    }
    return record;
}

void store(Context& context, RunFolder& folder, Ended& ended) {
    const Activity activity(Activity::saving);
    const Placement& at = context.placement();
    std::optional<std::string> content = at.step->key.empty() || !at.resumable
                                             ? std::nullopt
                                             : saved_step(*at.step, ended, context.draws_folder());
    ended.stored = content.has_value();
    folder.publish(at.step->id,
                   {.key = content ? at.step->key : "", .content = std::move(content).value_or("")},
                   context.whereabouts());
    // The last checkpoints of chains stay, so that a later run can lengthen them.
    if (!at.step->samples) {
        std::error_code ignored;
        for (const std::filesystem::path& entry : entries_of(at.work)) {
            if (is_hidden(entry)) {
                remove_all(entry, ignored);
            }
        }
        remove(at.work, ignored);
    }
}

/// What a failed step wrote may have filled the disk, and only a sampler goes on from it.
void discard_files(const Placement& at) {
    try {
        if (!at.step->samples) {
            remove_stored(at.work / at.step->id);
        }
    } catch (const std::system_error&) {
        // The step's own failure is the one to report.
        return;
    }
}

} // namespace

std::function<void(double)> progress_of(const PlannedStep& step, const RunSettings& settings) {
    return [&settings, &step](double fraction) {
        if (settings.interrupt != nullptr && *settings.interrupt) {
            throw Interrupted();
        }
        if (settings.on_progress) {
            settings.on_progress(step.id, fraction);
        }
    };
}

Placement place_step(const Plan& plan, std::size_t place, std::span<const Ended> steps,
                     const std::filesystem::path& folder, std::map<std::string, std::string> works,
                     const RunSettings& settings) {
    const PlannedStep& step = plan.steps[place];
    const bool has_model = step.model != nullptr && step.declaration->scope == StepDeclaration::Scope::model;
    return {.step = &step,
            .data = &plan.data,
            .model = has_model ? step.model->model : nullptr,
            .inputs = inputs_of(step, steps.first(place)),
            .seed = plan.seed,
            .stream = step.id,
            .home = folder,
            .work = store_of(folder) / works.at(step.id),
            .resumable = !step.key.empty(),
            .progress = progress_of(step, settings),
            .record = [&plan, &step, earlier = steps.first(place)] { return record_of(plan, step, earlier); },
            .order = {.folder = folder, .key = step.key, .place = place, .works = std::move(works)}};
}

StepReport blank_report(const PlannedStep& step) {
    return {.id = step.id,
            .plugin = step.declaration->name,
            .model = step.model != nullptr ? step.model->name : "",
            .error = "not finished",
            .entry = step.entry};
}

void attempt(const Placement& placement, const Provenance& provenance, RunFolder& folder, Ended& ended,
             const std::atomic<bool>* interrupt) {
    StepReport& report = ended.report;
    const auto start = std::chrono::steady_clock::now();
    const auto stop_clock = [&] {
        report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        report.work_seconds = report.work_seconds > 0 ? report.work_seconds : report.seconds;
    };
    const auto require_unchanged = [&] {
        if (const std::string file = changed_file(*placement.step, placement.data->folder, provenance);
            !file.empty()) {
            remove_stored(placement.work);
            throw InputError(fmt::format("'{}' changed after the pipeline was read", file), "run again");
        }
    };
    bool performed = false;
    try {
        try {
            Context context(placement, ended);
            const Watch watch(interrupt);
            const Activity activity(Activity::computing);
            context.perform();
            require_unchanged();
            performed = true;
            stop_clock();
            report.status = Status::done;
            report.error.clear();
            store(context, folder, ended);
            return;
        } catch (...) {
            report.status = Status::failed;
            report.error = failure_text(report.plugin, placement.step->position);
            report.error = placement.model ? placement.model->with_shown_names(report.error) : report.error;
            if (!performed) {
                discard_files(placement);
            }
        }
    } catch (const Interrupted&) {
        report.status = Status::interrupted;
        report.error = "interrupted";
    }
    stop_clock();
}

} // namespace credence
