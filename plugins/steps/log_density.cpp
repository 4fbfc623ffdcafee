#include <credence/discrete.hpp>
#include <credence/plugin.hpp>
#include <credence/process.hpp>
#include <credence/sdk/detail/steps.hpp>
#include <credence/sdk/statistics/columns.hpp>
#include <credence/step.hpp>

#include <algorithm>

namespace credence::steps {
namespace {

class LogDensityStep final : public Step {
public:
    explicit LogDensityStep(const StepSetup& setup)
        : model_(*setup.model()), values_(model_.read_values(given_or_nothing(setup.options(), "at"), true)),
          names_hidden_(std::ranges::any_of(
              given_or_nothing(setup.options(), "at").entries(),
              [](const Config::Entry& entry) { return entry.key.text().starts_with('_'); })) {}

    void run(StepContext& context) override {
        const bool has_gradient = model_.term_without_gradient() == nullptr;
        std::vector<double> gradient(has_gradient ? values_.size() : 0);
        const LogDensity density = model_.evaluator()->evaluate_values(values_, gradient);

        Results& results = context.results();
        results.set("log_prior", density.prior);
        results.set("log_likelihood", density.likelihood);
        results.set("log_posterior", density.total());
        if (density.total() == -infinity) {
            std::fill(gradient.begin(), gradient.end(), not_a_number);
            results.warnings.push_back(
                std::string("the density is zero at these values, so it has no gradient: ") +
                (density.prior == -infinity ? "a value lies outside its prior's support"
                                            : "they make an outcome impossible or an argument invalid"));
        }
        if (!values_.empty() && std::ranges::none_of(model_.terms(), is_summed)) {
            review_fit(model_, {&values_, 1}, results);
        }
        if (has_gradient) {
            Table& table = results.add_table("gradient", {"name", "value"});
            for (const Column& column : columns_where(
                     model_.quantities(), [&](const Quantity& one) { return is_continuous(model_, one); })) {
                table.rows.push_back({names_hidden_ ? column.name : model_.with_shown_names(column.name),
                                      gradient[column.index]});
            }
        }
    }

private:
    const Model& model_;
    std::vector<double> values_;
    /// Whether `at` uses hidden names, as the results then do.
    bool names_hidden_;
};

} // namespace
} // namespace credence::steps

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(StepDeclaration{
        .name = "log_density",
        .help = "Evaluates the log prior, the log likelihood and the gradient of their sum at given values, "
                "on the parameters' own scale and with no Jacobian.",
        .options =
            {{.name = "at",
              .type = Option::Type::map,
              .help =
                  "A value for every continuous parameter: {mu: 0.5, b: [1, 2]}. Lists go in label order, "
                  "matrices by rows."}},
        .needs_model = true,
        .make = [](const StepSetup& setup) { return std::make_unique<steps::LogDensityStep>(setup); }});
}
