#include "config/yaml.hpp"
#include "limits.hpp"
#include "store/draws_file.hpp"
#include "pipeline/plan.hpp"
#include "run/review.hpp"
#include "store/run_folder.hpp"

#include <fmt/format.h>
#include <tbb/flow_graph.h>
#include <tbb/task_arena.h>

#include <algorithm>

namespace credence {
namespace {

using Status = StepReport::Status;
using Products = std::map<std::string, std::shared_ptr<const Product>, std::less<>>;

/// Not a std::exception, so that a plugin's handlers let it pass.
struct Interrupted {};

/// What the steps of one run share. A step's report and products are its own until it ends, and
/// read-only after; the mutex guards the folder and the callbacks.
struct Run {
    const Pipeline::Plan& plan;
    const RunSettings& settings;
    RunFolder folder;
    RunReport report{std::vector<StepReport>(plan.steps.size())};
    std::vector<Products> products = std::vector<Products>(plan.steps.size());
    std::vector<bool> ended = std::vector<bool>(plan.steps.size());
    std::size_t announced = 0;
    std::mutex mutex{};
};

class Context : public StepContext {
public:
    Context(Run& run, std::size_t place) : run_(run), place_(place), step_(run.plan.steps[place]) {
        for (const auto& [product, sources] : step_.inputs) {
            std::vector<Input>& inputs = inputs_[product];
            for (const PlannedStep::Source& source : sources) {
                const StepReport& report = run.report.steps[source.step];
                inputs.push_back(
                    {report.id, source.product, report.model, run.products[source.step].at(source.product)});
            }
            for (std::size_t earlier = 0; step_.surveys_run() && sources.empty() && earlier < place;
                 ++earlier) {
                const StepReport& report = run.report.steps[earlier];
                const auto found = run.products[earlier].find(product);
                if (report.status == Status::done && found != run.products[earlier].end()) {
                    inputs.push_back({report.id, product, report.model, found->second});
                }
            }
        }
    }

    Results& results() override { return run_.report.steps[place_].results; }

    std::filesystem::path folder() override {
        const std::lock_guard lock(run_.mutex);
        return run_.folder.step_folder(step_.id);
    }

    std::filesystem::path write_file(std::string_view extension, std::string_view content) override {
        const std::lock_guard lock(run_.mutex);
        return run_.folder.write_file(step_.id + std::string(extension), content);
    }

    [[nodiscard]] Random random(std::uint64_t number) const override {
        return Random(run_.plan.seed, step_.id, number);
    }

    void progress(double fraction) override {
        if (run_.settings.interrupt != nullptr && *run_.settings.interrupt) {
            throw Interrupted();
        }
        if (run_.settings.on_progress) {
            const std::lock_guard lock(run_.mutex);
            run_.settings.on_progress(step_.id, fraction);
        }
    }

    [[nodiscard]] std::span<const Input> inputs(std::string_view product) const override {
        const auto found = inputs_.find(product);
        if (found == inputs_.end()) {
            throw std::logic_error(
                fmt::format("it reads '{}', which it does not say that it needs", product));
        }
        return found->second;
    }

    [[nodiscard]] RunRecord record() const override {
        if (!step_.surveys_run()) {
            throw std::logic_error("it reads the run's record, but its scope is not the run");
        }
        const Pipeline::Plan& plan = run_.plan;
        RunRecord record{plan.title, plan.seed, CREDENCE_VERSION, yaml_text(plan.resolved)};
        const auto shown = [&](const NamedModel* model) {
            return step_.model == nullptr || model == nullptr || model == step_.model;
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
        for (std::size_t place = 0; place < place_; ++place) {
            if (shown(plan.steps[place].model)) {
                record.steps.push_back(&run_.report.steps[place]);
            }
        }
        return record;
    }

    void yield(std::string_view name, std::shared_ptr<const Product> product) override {
        if (auto draws = std::dynamic_pointer_cast<const Draws>(product)) {
            run_.report.steps[place_].draws = std::move(draws);
        }
        run_.products[place_][std::string(name)] = std::move(product);
    }

    std::unique_ptr<DrawsWriter> write_draws(std::vector<Quantity> quantities, std::size_t chains) override {
        return make_draws_writer(folder(), std::move(quantities), chains);
    }

private:
    Run& run_;
    std::size_t place_;
    const PlannedStep& step_;
    std::map<std::string, std::vector<Input>, std::less<>> inputs_;
};

void perform(Run& run, std::size_t place) {
    const PlannedStep& step = run.plan.steps[place];
    Context context(run, place);
    context.progress(0);
    const std::vector<PlannedStep>& steps = run.plan.steps;
    context.results().wants_figures = std::any_of(
        &step + 1, steps.data() + steps.size(), [](const PlannedStep& later) { return later.surveys_run(); });
    std::shared_ptr<const CompiledModel> model;
    if (step.model != nullptr && step.declaration->scope == StepDeclaration::Scope::model) {
        model = step.model->model;
        for (const Input& input : context.inputs(Outcomes::product)) {
            model = model->compile_for(dynamic_cast<const Outcomes&>(*input.content));
        }
        context.results().warnings = model->warnings();
    }
    step.make(model.get(), run.plan.data)->run(context);
    for (const std::string& name : step.declaration->yields) {
        if (!run.products[place][name]) {
            throw std::logic_error(fmt::format("it did not yield the {} that it declares", name));
        }
    }
    if (model && step.declaration->needs_model) {
        const auto yielded = [&](const char* name) {
            const auto found = run.products[place].find(name);
            return found != run.products[place].end() ? found->second.get() : nullptr;
        };
        review_products(*model, yielded(Draws::posterior), yielded(Estimate::product), context.results());
    }
    for (const Table& table : context.results().tables) {
        if (std::any_of(table.rows.begin(), table.rows.end(),
                        [&](const auto& row) { return row.size() != table.columns.size(); })) {
            throw std::logic_error(
                fmt::format("a row of its table '{}' does not match the columns", table.name));
        }
    }
}

std::set<std::size_t> sources_of(const PlannedStep& step) {
    std::set<std::size_t> places;
    for (const auto& input : step.inputs) {
        for (const PlannedStep::Source& source : input.second) {
            places.insert(source.step);
        }
    }
    return places;
}

void attempt(Run& run, std::size_t place) {
    const PlannedStep& step = run.plan.steps[place];
    StepReport& report = run.report.steps[place];
    report = {.id = step.id,
              .plugin = step.declaration->name,
              .model = step.model != nullptr ? step.model->name : ""};
    for (const std::size_t earlier : sources_of(step)) {
        const StepReport& source = run.report.steps[earlier];
        report.sources.push_back(source.id);
        report.error =
            source.status == Status::done ? report.error : fmt::format("'{}' did not finish", source.id);
    }
    if (!report.error.empty()) {
        return;
    }
    const auto start = std::chrono::steady_clock::now();
    report.status = Status::failed;
    try {
        perform(run, place);
        report.status = Status::done;
    } catch (const Interrupted&) {
        report.status = Status::interrupted;
        report.error = "interrupted";
    } catch (const InputError& error) {
        report.error = error.placed(step.position).report();
    } catch (const std::bad_alloc&) {
        report.error = fmt::format("{} ran out of memory", report.plugin);
    } catch (const std::exception& error) {
        report.error = fmt::format("{} failed: {}", report.plugin, error.what());
    } catch (...) {
        report.error = fmt::format("{} failed with an exception of unknown type", report.plugin);
    }
    report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void run_step(Run& run, std::size_t place) {
    attempt(run, place);
    const std::lock_guard lock(run.mutex);
    run.folder.record(place, run.report.steps[place]);
    run.ended[place] = true;
    for (; run.announced < run.ended.size() && run.ended[run.announced]; ++run.announced) {
        if (run.settings.on_step) {
            run.settings.on_step(run.report.steps[run.announced]);
        }
    }
}

void run_flow_graph(Run& run) {
    using Signal = tbb::flow::continue_msg;
    tbb::flow::graph graph;
    std::deque<tbb::flow::continue_node<Signal>> nodes;
    std::vector<std::size_t> roots;
    const std::vector<PlannedStep>& steps = run.plan.steps;
    for (std::size_t place = 0; place < steps.size(); ++place) {
        // Earlier steps go first, so that their results can be shown while later ones run.
        nodes.emplace_back(
            graph, [&run, place](Signal /*signal*/) { run_step(run, place); },
            static_cast<tbb::flow::node_priority_t>(steps.size() - place));
        std::set<std::size_t> awaited = sources_of(steps[place]);
        for (std::size_t earlier = 0; steps[place].surveys_run() && earlier < place; ++earlier) {
            awaited.insert(earlier);
        }
        for (const std::size_t earlier : awaited) {
            make_edge(nodes[earlier], nodes.back());
        }
        if (awaited.empty()) {
            roots.push_back(place);
        }
    }
    for (const std::size_t place : roots) {
        nodes[place].try_put({});
    }
    graph.wait_for_all();
}

} // namespace

RunReport run_plan(const Pipeline::Plan& plan, const RunSettings& settings) {
    if (settings.threads > limit::threads) {
        throw InputError(
            fmt::format("{} threads are more than the limit of {}", settings.threads, limit::threads));
    }
    Run run{plan, settings, RunFolder(settings.out, plan.resolved, plan.title, plan.seed)};
    const int cores = tbb::this_task_arena::max_concurrency();
    tbb::task_arena(settings.threads == 0 ? cores : std::min(cores, static_cast<int>(settings.threads)))
        .execute([&] { run_flow_graph(run); });
    return std::move(run.report);
}

} // namespace credence
