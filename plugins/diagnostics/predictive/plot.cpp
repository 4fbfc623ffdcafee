#include <credence/plugin.hpp>
#include <credence/sdk/detail/outcomes/curves.hpp>
#include <credence/sdk/detail/steps.hpp>

namespace credence::diagnostics {
namespace {

CurveQuestion question_of(const Options& options) {
    CurveQuestion question{.x = options.config("x"),
                           .by = given_or_nothing(options, "by"),
                           .mass = options.number("prob"),
                           .marginal = {.weights = given_or_nothing(options, "weights"),
                                        .groups = groups_named(options.text("groups"))}};
    const Config& points = options.config("points");
    const std::string word = folded(points.text());
    if (const double count = parse_number(word).value_or(0); range::whole(2, 1000).holds(count)) {
        question.points = static_cast<std::size_t>(count);
    } else if (word != "true" && word != "false") {
        throw InputError(points.position(), "`points` is true or false, or a whole number from 2 to 1000");
    }
    question.shows_data = word != "false";
    return question;
}

class Plot final : public Step {
public:
    explicit Plot(const StepSetup& setup)
        : model_(*setup.model()), mass_(setup.options().number("prob")), table_(table_of(setup, nullptr)),
          curves_(model_, *table_, question_of(setup.options())) {}

    [[nodiscard]] std::vector<Need> needs() const override { return parameter_needs(model_); }

    void run(StepContext& context) override {
        Results& results = context.results();
        const Response& fitted = *table_->fitted.each[0];
        results.set("about", curves_.plan().sentence);
        const Averages averages =
            run_marginal(curves_.plan(), fitted, model_, parameter_draws(model_, context, 400), context);
        results.tables.push_back(means_table("curves", curves_.plan(), fitted, averages, mass_));
        if (results.wants_figures) {
            results.figures.push_back(curves_.figure(averages));
        } else {
            results.notes.emplace_back(
                "the figure is drawn in a report: add the step `report` after this one");
        }
    }

private:
    const Model& model_;
    double mass_;
    std::unique_ptr<RowTable> table_;
    Curves curves_;
};

} // namespace
} // namespace credence::diagnostics

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    using Type = Option::Type;
    plugin.add(StepDeclaration{
        .name = "plot",
        .help =
            "Draws the expected outcome along one predictor, with its band and over the data, in the report.",
        .options =
            {{.name = "x", .help = "A column of numbers or of labels.", .required = true},
             {"by", Type::texts, "", "Columns: the rows of each combination get a curve of their own."},
             {.name = "of",
              .help = "An outcome or a `let`. By default, the only outcome that is no predictor."},
             {"points", Type::any, "true",
              "Whether to show the data. A number is how many points each curve has, which is otherwise 41."},
             {.name = "weights", .help = "As in `means`."},
             groups_option("population", "As in `means`."),
             mass_option()},
        .needs_model = true,
        .make = [](const StepSetup& setup) { return std::make_unique<diagnostics::Plot>(setup); }});
}
