// The expected outcome along each predictor, over the data.

#include "draws/figures.hpp"

#include <credence/detail/lists.hpp>
#include <credence/process.hpp>
#include <credence/sdk/detail/outcomes/curves.hpp>
#include <credence/sdk/detail/outcomes/outcome_rows.hpp>

namespace credence::report {

namespace {

constexpr std::size_t most_figures = 12;
constexpr std::size_t most_labels = 20;
constexpr std::size_t most_groups = 30;

/// A process costs the cube of its size in each draw.
bool has_costly_process(const Model& model, std::size_t draws) {
    return std::ranges::any_of(model.terms(), [&](const Term& term) {
        const auto size =
            static_cast<double>(term.role == Term::Role::prior ? term.coordinates : term.shape.size());
        return term.call.distribution && term.call.distribution->as<Extensible>() != nullptr &&
               size * size * size * static_cast<double>(draws) > 1e11;
    });
}

/// The curves of one outcome. They are those of `means`, unless that would take too long.
class OutcomeCurves {
public:
    OutcomeCurves(const Fit& fit, const Config& outcome, StepContext& context)
        : fit_(fit), context_(context), draws_(*fit.model, &fit.draws),
          table_(row_table(*fit.model, {&outcome, 1}, nullptr)) {
        const MarginalPlan trial = plan_marginal(*fit.model, *table_, {.most_rows = 64});
        cost_ = row_cost(*trial.averaging.parts[0].response, trial.averaging.by_label);
    }

    void add_to(std::vector<Figure>& figures) {
        using Use = CodedColumn::Use;
        const CodedColumn* along = nullptr;
        const CodedColumn* groups = nullptr;
        for (const CodedColumn& column : table_->columns) {
            const bool is_curve = column.use == Use::number && column.fitted_count > 2;
            along = along == nullptr && is_curve ? &column : along;
            groups = groups == nullptr && column.use == Use::group && column.fitted_count <= most_groups
                         ? &column
                         : groups;
            const bool is_shown = is_curve || (column.use != Use::count && column.fitted_count > 1 &&
                                               column.fitted_count <= most_labels);
            if (is_shown && (!column.interchangeable || table_->columns.size() == 1) &&
                figures.size() < most_figures) {
                add(column, nullptr, figures);
            }
        }
        if (along != nullptr && groups != nullptr) {
            add(*along, groups, figures);
        }
    }

private:
    void add(const CodedColumn& x, const CodedColumn* by, std::vector<Figure>& figures) {
        // In nanoseconds: for all of an outcome's figures, and to compile one row.
        constexpr double budget = 1.2e9;
        constexpr double compiling = 500;
        constexpr std::size_t fewest_rows = 30;
        const std::vector<double> outcome = distinct(series_of(*table_->fitted.each[0]).at(0).observed);
        CurveQuestion question{Config::of_text(x.name()),
                               by != nullptr ? Config::of_text(by->name()) : Config(),
                               by == nullptr && (cost_ == 0 || table_->columns.size() == 1) ? 41U : 15U,
                               outcome.size() > 2, fit_.settings.mass};
        const std::size_t points =
            x.use == CodedColumn::Use::number && x.fitted_count > 2 ? question.points : x.fitted_count;
        const double each =
            static_cast<double>(points) * (compiling + cost_ * static_cast<double>(draws_.size()));
        const double share =
            budget / static_cast<double>(std::clamp<std::size_t>(table_->columns.size(), 4, most_figures));
        const std::size_t rows = has_process(*fit_.model) ? 2 : static_cast<std::size_t>(share / each) + 1;
        try {
            question.marginal.most_rows = std::max(rows, fewest_rows);
            std::optional<Curves> curves(std::in_place, *fit_.model, *table_, question);
            if (rows < fewest_rows && curves->plan().rows > rows) {
                question.marginal = {.weights = Config::of_text("equal"), .most_rows = fewest_rows};
                curves.emplace(*fit_.model, *table_, question);
            }
            if (!curves->plan().warnings.empty()) {
                return;
            }
            const Averages averages = average(curves->plan().averaging, draws_, true, context_);
            // It may only set the spread, or the outcome may have no mean.
            const auto is_sound = [](const Average& one) {
                return all_finite(one.draws) && !one.lacks_mean && !one.is_rough();
            };
            if (std::ranges::all_of(averages.each, is_sound) &&
                averages.each[0].draws != averages.each[(points - 1) * averages.labels].draws) {
                figures.push_back(curves->figure(averages));
            }
        } catch (const InputError&) {
            return;
        }
    }

    const Fit& fit_;
    StepContext& context_;
    ValueDraws draws_;
    std::unique_ptr<RowTable> table_;
    double cost_ = 0;
};

} // namespace

std::vector<Figure> predictor_figures(const Fit& fit, StepContext& context) {
    std::vector<Figure> figures;
    if (fit.model == nullptr || fit.of_prior ||
        has_costly_process(*fit.model, fit.draws.chains() * fit.draws.length())) {
        return figures;
    }
    for (const Term& term : fit.model->terms()) {
        try {
            if (term.role == Term::Role::likelihood && !std::ranges::all_of(term.outcome, is_nan)) {
                OutcomeCurves(fit, Config::of_text(term.name), context).add_to(figures);
            }
        } catch (const InputError&) {
            // Its rows may be tied to each other, or draws from another tool may lack the model's parameters.
            continue;
        }
    }
    return figures;
}

} // namespace credence::report
