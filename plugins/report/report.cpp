#include "document.hpp"
#include "sweep/runs.hpp"

#include <credence/plugin.hpp>
#include <credence/sdk/detail/steps.hpp>

#include <algorithm>

namespace credence::report {
namespace {

class Report final : public Step {
public:
    explicit Report(const Options& options)
        : settings_{given_or_nothing(options, "variables"), options.number("prob"), options.count("panels")},
          id_(options.has("id") ? options.text("id") : "report") {}

    [[nodiscard]] std::vector<Need> needs() const override {
        return {{.product = Draws::prior, .optional = true}, {.product = Draws::derived, .optional = true}};
    }

    void run(StepContext& context) override {
        const RunRecord record = context.record();
        const auto yields = [&](const char* product, const StepReport& step) {
            return std::ranges::any_of(context.inputs(product),
                                       [&](const Input& input) { return input.content == step.draws; });
        };
        std::deque<Fit> fits;
        for (const StepReport* step : record.steps) {
            if (step->status != StepReport::Status::done || !step->draws || yields(Draws::derived, *step)) {
                continue;
            }
            const auto entry = std::ranges::find(record.models, step->model, &RunRecord::Entry::name);
            fits.emplace_back(*step, entry != record.models.end() ? entry->model : nullptr,
                              yields(Draws::prior, *step), settings_, context);
        }
        warn_of_unknown_variables(fits, context.results());
        const Verdict verdict = record.runs != nullptr ? judge_sweep(record, id_) : judge(record, fits);
        const auto file =
            context.write_file(".html", document(record, fits, verdict, id_ + ".html", context));
        context.results().set("verdict", verdict.headline);
        context.results().set("trust", name_of(verdict.level));
        context.results().set("file", file.filename().string());
    }

private:
    /// Only the draws tell which names there are, and a slip in one should not cost the page.
    void warn_of_unknown_variables(const std::deque<Fit>& fits, Results& results) const {
        for (const Config& variable : settings_.variables.items()) {
            std::vector<std::string> complaints;
            for (const Fit& fit : fits) {
                try {
                    select_columns(fit.draws.quantities(), variable);
                } catch (const InputError& error) {
                    complaints.push_back(error.what() + (", so no figure shows it: " + error.hint()));
                }
            }
            if (!fits.empty() && complaints.size() == fits.size()) {
                results.warnings.push_back(complaints[0]);
            }
        }
    }

    FitSettings settings_;
    std::string id_;
};

} // namespace
} // namespace credence::report

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(StepDeclaration{
        .name = "report",
        .help =
            "Writes report.html, one page that opens offline: whether to trust the run, the model, and the "
            "tables, warnings and figures of every earlier step, even if one failed.",
        .options = {{.name = "variables",
                     .type = Option::Type::texts,
                     .help =
                         "The parameters, kept values or elements to draw: [mu, \"a[AITKIN]\"]. By default, "
                         "the report chooses. Those that mix badly are drawn in any case."},
                    mass_option("The mass of the intervals in the figures of draws."),
                    {.name = "panels",
                     .type = Option::Type::number,
                     .preset = "8",
                     .help = "How many elements each figure of chains shows. The figure of densities shows "
                             "1.5 times as many.",
                     .range = range::whole(1, 40)}},
        .scope = StepDeclaration::Scope::run,
        .make = [](const StepSetup& setup) { return std::make_unique<report::Report>(setup.options()); }});
}
