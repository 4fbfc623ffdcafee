#include "predictive_step.hpp"

#include "smoothed.hpp"

#include <credence/abilities.hpp>
#include <credence/process.hpp>
#include <credence/sdk/detail/steps.hpp>

#include <credence/sdk/detail/outcomes/marginal.hpp>
#include <fmt/core.h>

namespace credence::diagnostics {
namespace {

/// For a model with no parameters, or with one estimate of them.
constexpr std::size_t replicates = 4000;

void add_warnings(const Response& response, std::span<const Prediction> predictions, double mass,
                  Results& results) {
    const auto warn = [&](const auto& applies, std::string_view what) {
        if (const auto first = std::find_if(predictions.begin(), predictions.end(), applies);
            first != predictions.end()) {
            results.warnings.push_back(
                fmt::format("in {} of its predictions, the first in row {}, '{}' {}",
                            std::count_if(first, predictions.end(), applies),
                            response.row_numbers[(first - predictions.begin()) / width_of(response)],
                            response.term.name, what));
        }
    };
    const bool takes_total = !response.is_let && response.term.call.distribution->as<Draw>() == nullptr;
    warn([](const Prediction& one) { return one.undefined; },
         takes_total ? "is undefined: its distribution takes each row's total from the outcome, so give one"
                     : "is undefined for some draws: an argument leaves its range there, so use a link that "
                       "keeps it inside");
    warn(
        [](const Prediction& one) { return !one.undefined && !std::isfinite(one.epistemic + one.aleatoric); },
        "has tails too heavy for a variance; read `low` and `high` instead");
    // A drawn predictor's moments come from its draws, of which a few may outweigh all the rest.
    warn(
        [&](const Prediction& one) {
            const double sd = std::sqrt(one.epistemic + one.aleatoric);
            return response.noisy && !is_discrete(response) && std::isfinite(sd) && one.high > one.low &&
                   mass * sd > 3 * (one.high - one.low);
        },
        "has such heavy tails that its mean and sd are mostly noise; read `low` and `high` instead");
}

void add_notes(const Response& response, std::span<const Prediction> predictions, Results& results) {
    const std::string& name = response.term.name;
    if (response.nominal) {
        results.notes.push_back(fmt::format(
            "the labels of '{0}' have no order, so it has no mean or interval; read `{0}_probabilities`",
            name));
    } else if (has_text_labels(response)) {
        results.notes.push_back(rank_note(response));
    }
    if (std::ranges::any_of(predictions, &Prediction::centred)) {
        results.notes.push_back(centre_note(name));
    }
}

bool has_latent_process(const Model& model) {
    return std::ranges::any_of(model.terms(), [](const Term& term) {
        return term.role == Term::Role::prior && term.call.distribution->as<Extensible>() != nullptr;
    });
}

} // namespace

Shape labelling_axes(const Response& response) {
    const std::vector<Axis>& axes = response.term.shape.axes;
    if (axes.size() > 1) {
        return {{axes.begin() + 1, axes.end()}};
    }
    return width_of(response) > 1 || (!axes.empty() && axes[0].levels) ? Shape{axes} : Shape();
}

std::string element_label(const Shape& labelling, std::size_t element) {
    const std::string bracketed = labelling.element_name("", element % labelling.size());
    return bracketed.substr(1, bracketed.size() - 2);
}

bool has_figure(const Response& response, const Results& results) {
    return results.wants_figures && !has_text_labels(response) && width_of(response) == 1 &&
           response.term.shape.rank() < 2;
}

PredictiveStep::PredictiveStep(const StepSetup& setup)
    : model_(*setup.model()), names_(given_or_nothing(setup.options(), "of")),
      mass_(setup.options().number("prob")) {}

void PredictiveStep::take(Responses responses, std::string_view step) {
    responses_ = std::move(responses);
    if (responses_.each.empty()) {
        throw InputError("the model has no outcome to predict", "name a `let` under `of`");
    }
    for (const auto& response : responses_.each) {
        require_predictable(*response, step);
        if (std::ranges::count(responses_.each, response->term.name,
                               [](const auto& other) { return other->term.name; }) > 1) {
            throw InputError(response->term.position, fmt::format("'{}' is repeated", response->term.name));
        }
    }
}

const Response& PredictiveStep::fitted(std::size_t number) {
    if (fitted_.each.empty()) {
        fitted_ = model_.responses(names_.items(), nullptr);
    }
    return *fitted_.each[number];
}

std::vector<Need> PredictiveStep::needs() const {
    return parameter_needs(model_);
}

void PredictiveStep::run(StepContext& context) {
    Results& results = context.results();
    results.notes = responses_.notes;
    results.warnings.insert(results.warnings.end(), responses_.warnings.begin(), responses_.warnings.end());
    const Input* input = model_.value_count() > 0 ? context.inputs(Draws::posterior).data() : nullptr;
    const auto* estimate = input != nullptr ? dynamic_cast<const Estimate*>(input->content.get()) : nullptr;
    const bool uncertain = input != nullptr && estimate == nullptr;
    // Each replicate passes over all of a process's values, and so many leave little open between them.
    const bool vast = has_latent_process(model_) && model_.value_count() > 20'000;
    const ValueDraws draws = parameter_draws(model_, context, vast ? replicates / 20 : replicates);
    std::vector<PredictionTask> tasks;
    for (std::size_t index = 0; index < responses_.each.size(); ++index) {
        const Response& response = *responses_.each[index];
        const PredictionTask& task = tasks.emplace_back(PredictionTask{
            response, draws, uncertain, mass_, index,
            input != nullptr ? seen_by_draws(response, context) : response.term.outcome,
            has_latent_process(model_), splits_variance_, mixed_.empty() ? nullptr : mixed_[index].get()});
        std::vector<Prediction> predictions =
            (is_smoothed(response) ? predict_smoothed : predict)(task, context);
        for (const std::size_t row : response.conditioned) {
            std::fill_n(&predictions[row * width_of(response)], width_of(response),
                        Prediction{.mean = not_a_number, .low = not_a_number, .high = not_a_number});
        }
        report(task, predictions, context);
        add_warnings(response, predictions, mass_, results);
        add_notes(response, predictions, results);
    }
    finish(tasks, context);
}

} // namespace credence::diagnostics
