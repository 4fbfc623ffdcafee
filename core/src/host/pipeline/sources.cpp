#include "host/pipeline/sources.hpp"

#include <fmt/format.h>

namespace credence {
namespace {

using Source = PlannedStep::Source;

/// The earlier steps of one model.
class Candidates {
public:
    Candidates(const PlannedStep& step, std::span<const PlannedStep> steps, const NamedModel* model)
        : step_(step), steps_(steps), model_(model) {}

    /// Adds a source for each need to the inputs.
    void meet(std::span<const Need> needs, decltype(PlannedStep::inputs)& inputs) const {
        const Config* from = step_.options.has("from") ? &step_.options.config("from") : nullptr;
        bool from_serves = false;
        for (const Need& need : needs) {
            if (step_.surveys_run() && need.optional && !need.source) {
                // Met when the step runs, by whatever has finished.
                inputs[need.product];
                continue;
            }
            std::optional<Source> source;
            if (const Config* id = need.source ? &*need.source : from) {
                source = find(need, {&named(*id), 1});
                if (!source && need.product == Draws::posterior) {
                    source = find({Draws::derived}, {&named(*id), 1});
                }
                from_serves = from_serves || (source && id == from);
                if (!source && (need.source || refuses_prior(need, named(*id)))) {
                    throw useless(*id);
                }
            }
            source = source ? source : find(need, steps_);
            std::vector<Source>& sources = inputs[need.product];
            if (source) {
                sources.push_back(*source);
            } else if (!need.optional) {
                throw unmet(need);
            }
        }
        if (from != nullptr && !from_serves) {
            throw useless(*from);
        }
    }

private:
    static bool refuses_prior(const Need& need, const PlannedStep& source) {
        return need.product == Draws::posterior && yields(source, Draws::prior);
    }

    [[nodiscard]] const PlannedStep& named(const Config& id) const {
        const PlannedStep* source = find_step(steps_, id.text());
        if (source == nullptr && model_ != nullptr) {
            source = find_step(steps_, id.text() + "." + model_->name);
        }
        if (source == nullptr) {
            throw InputError(id.position(), fmt::format("no earlier step has the id '{}'", id.text()),
                             suggest(id.text(), mapped(steps_, &PlannedStep::id)));
        }
        if (source->model != model_ && source->model != nullptr && model_ != nullptr) {
            throw InputError(id.position(),
                             fmt::format("'{}' belongs to the model '{}', and this step to '{}'", source->id,
                                         source->model->name, model_->name));
        }
        return *source;
    }

    /// The last of these steps that yields the product, or else a stand-in.
    [[nodiscard]] std::optional<Source> find(const Need& need, std::span<const PlannedStep> among) const {
        std::vector products{need.product};
        products.insert(products.end(), need.stand_ins.begin(), need.stand_ins.end());
        for (const std::string& product : products) {
            for (auto source = among.rbegin(); source != among.rend(); ++source) {
                if (source->model == model_ && yields(*source, product)) {
                    return Source{static_cast<std::size_t>(&*source - steps_.data()), product};
                }
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] InputError useless(const Config& id) const {
        const PlannedStep& source = named(id);
        return {id.position(),
                fmt::format("'{}' yields nothing that {} reads", source.id, step_.declaration->name),
                yields(source, Draws::prior) ? "prior draws can't serve here: name a step that fits the model"
                                             : ""};
    }

    [[nodiscard]] InputError unmet(const Need& need) const {
        std::string hint = need.remedy;
        if (need.product == Draws::posterior && hint.empty()) {
            hint = find({Draws::prior}, steps_) ? "prior draws can't serve here: put a sampler before it"
                                                : "put a sampler before it";
        }
        return {
            step_.position,
            fmt::format(
                "{} needs {}, and no earlier step yields any{}", step_.declaration->name, need.product,
                model_ != nullptr && !model_->name.empty() ? " for the model '" + model_->name + "'" : ""),
            hint};
    }

    const PlannedStep& step_;
    std::span<const PlannedStep> steps_;
    const NamedModel* model_;
};

} // namespace

const PlannedStep* find_step(std::span<const PlannedStep> steps, std::string_view id) {
    return find_by(steps, &PlannedStep::id, id);
}

bool yields(const PlannedStep& step, std::string_view product) {
    return find_by(step.declaration->yields, &Yield::product, product) != nullptr;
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

std::set<std::size_t> awaited_by(std::span<const PlannedStep> steps, std::size_t place) {
    std::set<std::size_t> awaited = sources_of(steps[place]);
    for (std::size_t earlier = 0; steps[place].surveys_run() && earlier < place; ++earlier) {
        awaited.insert(earlier);
    }
    return awaited;
}

void connect(PlannedStep& step, std::vector<Need> needs, std::span<const PlannedStep> earlier,
             std::span<const NamedModel> models) {
    if (step.declaration->scope == StepDeclaration::Scope::model) {
        needs.push_back({.product = Outcomes::product, .optional = true});
    }
    if (step.model != nullptr || models.empty()) {
        Candidates(step, earlier, step.model).meet(needs, step.inputs);
        return;
    }
    // A source named by its whole id, as `loo.robust`, is read once and not for each model.
    std::vector<Need> of_each;
    for (const Need& need : needs) {
        if (const PlannedStep* source = need.source ? find_step(earlier, need.source->text()) : nullptr) {
            Candidates(step, earlier, source->model).meet({&need, 1}, step.inputs);
        } else {
            of_each.push_back(need);
        }
    }
    for (const NamedModel& model : models) {
        Candidates(step, earlier, &model).meet(of_each, step.inputs);
    }
}

} // namespace credence
