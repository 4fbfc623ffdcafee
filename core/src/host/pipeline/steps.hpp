#pragma once

#include "model/compiled_model.hpp"

namespace credence {

/// A sampler, diagnostic or step as a step, with the options that every step takes.
StepDeclaration as_step(const Declaration& declaration, const Registry& registry);

const std::vector<Option>& common_step_options();

struct NamedModel {
    /// Empty for the one under `model`.
    std::string name;
    std::shared_ptr<const CompiledModel> model;
};

/// What a step has asked its setup for, beside its options and model.
struct Reads {
    /// As they are written.
    std::set<std::string> files{};
    std::set<std::string> draws_readers{};
    bool all_data = false;
    /// On the data that it reads without a model.
    std::shared_ptr<Remarks> remarks = std::make_shared<Remarks>();
};

/// One run of a step: an entry of `steps`, for one model.
struct PlannedStep {
    /// An earlier step, and the name under which it yields.
    struct Source {
        std::size_t step;
        std::string product;
    };

    std::string id;
    Position position;
    std::shared_ptr<const StepDeclaration> declaration;
    Options options;
    /// Null if the pipeline has none, or the step runs once for all.
    const NamedModel* model = nullptr;
    /// By the product needed.
    std::map<std::string, std::vector<Source>, std::less<>> inputs{};
    /// Set if an earlier step yields draws that are not made from the model, whose names are unknown as yet.
    bool foreign_draws = false;
    /// What the earlier steps of its model yield.
    std::set<std::string, std::less<>> earlier_products{};
    /// Whether it runs a Sampler, whose chains can be lengthened.
    bool samples = false;
    /// With its defaults and absolute paths.
    Config entry{};
    Reads reads{};
    /// A digest of all that its results depend on. Empty if that can't be known.
    std::string key{};
    /// The same, without the number and length of its chains.
    std::string work_key{};

    /// Whether it yields posterior draws or an estimate.
    [[nodiscard]] bool fits() const;
    [[nodiscard]] bool surveys_run() const { return declaration->scope == StepDeclaration::Scope::run; }
    /// `data` serves the options that are expressions, if there is no model. Throws InputError.
    [[nodiscard]] std::unique_ptr<Step> make(const CompiledModel* bound_model, const ModelSource& data,
                                             Reads& asked) const;
};

struct PlannedSteps {
    std::vector<PlannedStep> steps;
    /// The entries, with their defaults.
    Config resolved;
};

/// Finds each step's plugin, model and sources, and lets it check its options. Throws InputError.
PlannedSteps plan_steps(const Config& entries, std::span<const Config::Entry> defaults,
                        std::span<const NamedModel> models, const ModelSource& data);

/// The step that StepContext::fit runs for an entry. Throws InputError.
PlannedStep plan_fit(const Config& entry, const Registry& registry);

/// Throws InputError unless it is fit for an id or a model's name.
void require_plain_id(const Config& name);

} // namespace credence
