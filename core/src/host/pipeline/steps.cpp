#include "host/pipeline/steps.hpp"

#include "base/config/maps.hpp"
#include "base/data/labelled.hpp"
#include "base/registry/draws_readers.hpp"
#include "base/values/files.hpp"
#include "host/pipeline/sources.hpp"
#include "host/sampling/chains.hpp"
#include "model/derive/options.hpp"
#include "model/load_data.hpp"

#include <credence/yielding.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace credence {
namespace {

class DiagnosticStep : public Step {
public:
    DiagnosticStep(const DiagnosticDeclaration& declaration, const StepSetup& setup)
        : diagnostic_(declaration.make(setup)), takes_prior_draws_(declaration.takes_prior_draws) {}

    [[nodiscard]] std::vector<Need> needs() const override {
        return {takes_prior_draws_ ? Need::draws() : Need{Draws::posterior}};
    }
    void run(StepContext& context) override { diagnostic_->diagnose(context.draws(), context); }

private:
    std::unique_ptr<Diagnostic> diagnostic_;
    bool takes_prior_draws_;
};

/// A path, a map with `file`, or a list of them, with each path made absolute.
Config with_absolute_paths(const Config& value, const ModelSource& data) {
    if (value.kind() == Config::Kind::scalar) {
        return find_by(data.tables, &MemoryTable::name, value.text()) != nullptr
                   ? value
                   : Config::of_text(located(data.folder, value.text()));
    }
    if (value.kind() == Config::Kind::map) {
        const Config* file = value.find("file");
        return file != nullptr ? with_entry(value, Config::of_text("file"), with_absolute_paths(*file, data))
                               : value;
    }
    auto items = mapped(value.items(), [&](const Config& item) { return with_absolute_paths(item, data); });
    return Config::of_items(std::move(items));
}

/// `- name` or `- name: {options}`, as the name and the options.
Config::Entry split_entry(const Config& entry) {
    if (const std::optional<Config::Entry> split = name_and_options(entry)) {
        return *split;
    }
    const bool several = entry.kind() == Config::Kind::map && !entry.entries().empty();
    throw InputError((several ? entry.entries()[1].key : entry).position(),
                     "a step is `- name` or `- name: {options}`",
                     several ? "indent an option under its step's name, and start each step with '- '" : "");
}

void add_paths(const Config& value, Reads& reads) {
    for (const Config& item : value.items()) {
        const Config* path = item.kind() == Config::Kind::map ? item.find("file") : &item;
        if (path != nullptr && path->kind() == Config::Kind::scalar) {
            reads.files.insert(path->text());
        }
    }
}

bool takes_paths(const Option& option) {
    return option.type == Option::Type::files || option.type == Option::Type::data;
}

/// Whether it ties a step to others of its pipeline.
bool is_link(const Config::Entry& option) {
    const std::string& name = option.key.text();
    return name == "id" || name == "model" || name == "from" ||
           (name == "init" && option.value.kind() == Config::Kind::scalar);
}

class Setup : public StepSetup {
public:
    Setup(const PlannedStep& step, const CompiledModel* model, const ModelSource& data, Reads& reads)
        : step_(step), model_(model), source_(model != nullptr ? model->source() : data), reads_(reads) {}

    [[nodiscard]] const Options& options() const override { return step_.options; }
    [[nodiscard]] const Model* model() const override { return model_; }
    [[nodiscard]] bool follows(std::string_view product) const override {
        return step_.earlier_products.contains(product);
    }
    [[nodiscard]] FixedDistribution distribution(const Config& call) const override {
        return compile_fixed_distribution(source_, call);
    }
    [[nodiscard]] std::unique_ptr<Expression> expression(const Config& text) const override {
        return compile_over_draws(source_, text, step_.foreign_draws ? nullptr : model_);
    }
    [[nodiscard]] Variable data(const Config& text) const override { return evaluate_data(source_, text); }
    [[nodiscard]] std::unique_ptr<LabelledData> labelled(const Config* sources) const override {
        if (sources != nullptr) {
            add_paths(*sources, reads_);
        }
        reads_.all_data = reads_.all_data || sources == nullptr;
        return label_columns(sources != nullptr ? load_data(*sources, source_) : source_.data,
                             reads_.remarks);
    }
    [[nodiscard]] std::filesystem::path file(const Config& path) const override {
        placing(path.position(), [&] { require_file(source_.folder / path.text(), SIZE_MAX); });
        add_paths(path, reads_);
        return source_.folder / path.text();
    }
    [[nodiscard]] std::unique_ptr<DrawsFile> draws_file(const Config& path) const override {
        const std::filesystem::path real = canonical(file(path));
        const DrawsReaderDeclaration& reader = draws_reader_for(real, *source_.registry);
        reads_.draws_readers.insert(reader.name);
        auto opened = in_plugin(reader.name, path.position(), [&] { return reader.make(real); });
        for (const std::filesystem::path& companion : opened->companions) {
            std::ignore = file(Config::of_text(companion, path.position()));
        }
        return opened;
    }
    void check_fit(const Config& entry) const override {
        if (model_ == nullptr) {
            throw std::logic_error("it fits a model, but does not say that it needs one");
        }
        const auto [name, given] = split_entry(entry);
        require_plugin(name);
        const PlannedStep fit = plan_fit(entry, *source_.registry);
        for (const Config::Entry& option : given.entries()) {
            if (is_link(option)) {
                throw InputError(option.key.position(),
                                 fmt::format("'{}' can't refer to the pipeline's steps or models here, as {} "
                                             "makes fits of its own",
                                             option.key.text(), step_.declaration->name),
                                 "leave it out");
            }
        }
        for (const Need& need : fit.make(model_, source_, reads_)->needs()) {
            if (!need.optional) {
                throw InputError(fit.position,
                                 fmt::format("{} needs {} from another step, so it can't serve here", fit.id,
                                             need.product));
            }
        }
    }

private:
    /// Elsewhere an option names a step by its id, so that is the likely slip.
    void require_plugin(const Config& name) const {
        if (source_.registry->has("step", name.text())) {
            return;
        }
        const std::string near = suggest(name.text(), source_.registry->names("step"));
        throw InputError(
            name.position(), fmt::format("no plugin that fits a model is called '{}'", name.text()),
            fmt::format("{}{} makes fits of its own, so it takes `name` or `{{name: {{options}}}}` "
                        "here, not a step's id",
                        near.ends_with('?') ? near + " " : "", step_.declaration->name));
    }

    const PlannedStep& step_;
    const CompiledModel* model_;
    const ModelSource& source_;
    Reads& reads_;
};

class Planner {
public:
    Planner(std::span<const NamedModel> models, const ModelSource& data) : models_(models), data_(data) {}

    /// Gives the entry with its defaults.
    Config add(const Config& entry, std::span<const Config::Entry> defaults) {
        const auto [name, given] = split_entry(entry);
        const Registry& registry = *data_.registry;
        const Declaration& found = registry.find("step", name.text(), name.position());
        const auto declaration = std::make_shared<const StepDeclaration>(as_step(found, registry));
        Options options(declaration->options, given, name.text());
        for (const auto& [key, value] : defaults) {
            if (find_by(declaration->options, &Option::name, key.text()) != nullptr &&
                given.find(key.text()) == nullptr) {
                options = Options(declaration->options, with_entry(given, key, value), name.text());
            }
        }
        const Config& id = options.has("id") ? options.config("id") : name;
        require_plain_id(id);
        if (declaration->needs_model && models_.empty()) {
            throw InputError(name.position(),
                             fmt::format("{} needs a model, and the pipeline has none", name.text()));
        }
        PlannedStep step{id.text(), name.position(), declaration, options};
        step.samples = std::holds_alternative<SamplerDeclaration>(found);
        Config resolved = options.resolved();
        for (const Option& option : declaration->options) {
            if (takes_paths(option) && options.has(option.name)) {
                const Config paths = with_absolute_paths(options.config(option.name), data_);
                add_paths(options.config(option.name), step.reads);
                resolved = with_entry(resolved, Config::of_text(option.name), paths);
            }
        }
        step.entry = Config::of_entries({{name, resolved}});

        const NamedModel* chosen = chosen_model(options);
        if (declaration->scope != StepDeclaration::Scope::model) {
            add(step, options.has("model") ? chosen : nullptr);
        } else if (chosen != nullptr || models_.empty() || models_[0].name.empty()) {
            add(step, chosen != nullptr || models_.empty() ? chosen : models_.data());
        } else {
            for (const NamedModel& model : models_) {
                step.id = id.text() + "." + model.name;
                add(step, &model);
            }
        }
        return step.entry;
    }

    std::vector<PlannedStep> steps;

private:
    /// The model that the step names, or that of the one step that it reads from.
    [[nodiscard]] const NamedModel* chosen_model(const Options& options) const {
        if (!options.has("model")) {
            const PlannedStep* source =
                options.has("from") ? find_step(steps, options.text("from")) : nullptr;
            return source != nullptr ? source->model : nullptr;
        }
        if (const NamedModel* model = find_by(models_, &NamedModel::name, options.text("model"))) {
            return model;
        }
        const std::vector<std::string> names = mapped(models_, &NamedModel::name);
        throw InputError(options.config("model").position(),
                         fmt::format("there is no model '{}'", options.text("model")),
                         names.empty() || names[0].empty() ? "models have names under `models`"
                                                           : suggest(options.text("model"), names));
    }

    void add(PlannedStep step, const NamedModel* model) {
        step.model = model;
        if (const PlannedStep* earlier = find_step(steps, step.id)) {
            throw InputError(step.position, fmt::format("the id '{}' is repeated", step.id),
                             fmt::format("it is taken at {}; give this step another with `id`",
                                         earlier->position.describe()));
        }
        for (const PlannedStep& earlier : steps) {
            for (const Yield& yield :
                 earlier.model == model ? earlier.declaration->yields : std::vector<Yield>()) {
                step.earlier_products.insert(yield.product);
            }
        }
        step.foreign_draws = std::any_of(steps.begin(), steps.end(), [&](const PlannedStep& earlier) {
            return earlier.model == step.model && !earlier.declaration->needs_model &&
                   (yields(earlier, Draws::posterior) || yields(earlier, Draws::prior));
        });
        const PlannedStep* source =
            step.options.has("from") ? find_step(steps, step.options.text("from")) : nullptr;
        source = source != nullptr || model == nullptr || !step.options.has("from")
                     ? source
                     : find_step(steps, step.options.text("from") + "." + model->name);
        step.foreign_draws = step.foreign_draws || (source != nullptr && yields(*source, Draws::derived));
        const auto made = step.make(model != nullptr ? model->model.get() : nullptr, data_, step.reads);
        if (const auto* chooser = dynamic_cast<const ChoosesYields*>(made.get())) {
            const auto own = std::make_shared<StepDeclaration>(*step.declaration);
            own->yields = chooser->yields();
            step.declaration = own;
        }
        connect(step, made->needs(), steps, models_);
        steps.push_back(std::move(step));
    }

    std::span<const NamedModel> models_;
    const ModelSource& data_;
};

} // namespace

bool PlannedStep::fits() const {
    return yields(*this, Draws::posterior) || yields(*this, Estimate::product);
}

StepDeclaration as_step(const Declaration& declaration, const Registry& registry) {
    StepDeclaration step;
    if (const auto* sampler = std::get_if<SamplerDeclaration>(&declaration)) {
        step = sampling_step(*sampler, registry);
    } else if (const auto* diagnostic = std::get_if<DiagnosticDeclaration>(&declaration)) {
        step = {diagnostic->name,
                diagnostic->help,
                diagnostic->options,
                diagnostic->needs_model,
                diagnostic->yields,
                StepDeclaration::Scope::model,
                [diagnostic](const StepSetup& setup) {
                    return std::make_unique<DiagnosticStep>(*diagnostic, setup);
                }};
    } else {
        step = std::get<StepDeclaration>(declaration);
    }
    step.options.insert(step.options.end(), common_step_options().begin(), common_step_options().end());
    return step;
}

const std::vector<Option>& common_step_options() {
    static const std::vector<Option> options{
        {.name = "id", .help = "Names the step's results and folder. By default, the step's own name."},
        {.name = "model", .help = "Under `models`, the one to run on. By default, each in turn."},
        {.name = "from",
         .help = "The id of the step to read from. By default, the nearest earlier one that serves."},
    };
    return options;
}

std::unique_ptr<Step> PlannedStep::make(const CompiledModel* bound_model, const ModelSource& data,
                                        Reads& asked) const {
    return in_plugin(declaration->name, position,
                     [&] { return declaration->make(Setup(*this, bound_model, data, asked)); });
}

PlannedSteps plan_steps(const Config& entries, std::span<const Config::Entry> defaults,
                        std::span<const NamedModel> models, const ModelSource& data) {
    Planner planner(models, data);
    auto resolved =
        mapped(entries.items(), [&](const Config& entry) { return planner.add(entry, defaults); });
    return {std::move(planner.steps), Config::of_items(std::move(resolved))};
}

PlannedStep plan_fit(const Config& entry, const Registry& registry) {
    const auto [name, given] = split_entry(entry);
    const auto declaration = std::make_shared<const StepDeclaration>(
        as_step(registry.find("step", name.text(), name.position()), registry));
    std::vector<Config::Entry> own(given.entries().begin(), given.entries().end());
    std::erase_if(own, is_link);
    const Options options(declaration->options, Config::of_entries(own, given.position()), name.text());
    PlannedStep step{name.text(), name.position(), declaration, options};
    if (!declaration->needs_model || !yields(step, Draws::posterior)) {
        throw InputError(name.position(), fmt::format("{} gives no posterior draws", name.text()),
                         "name a sampler, or another step that makes posterior draws");
    }
    step.entry = Config::of_entries({{name, options.resolved()}});
    return step;
}

void require_plain_id(const Config& name) {
    constexpr std::size_t longest = 100;
    const std::string& text = name.text();
    if (text.empty() || text.size() > longest ||
        !std::all_of(text.begin(), text.end(), [](unsigned char byte) {
            return std::isalnum(byte) != 0 || byte == '_' || byte == '-' || byte >= 0x80;
        })) {
        throw InputError(name.position(), fmt::format("'{}' can't be an id or a model's name", text),
                         fmt::format("use up to {} letters, digits, _ and -", longest));
    }
}

} // namespace credence
