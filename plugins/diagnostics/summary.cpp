#include "faults.hpp"
#include "probabilities.hpp"

#include <credence/detail/lists.hpp>
#include <credence/diagnostic.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/detail/steps.hpp>
#include <credence/sdk/statistics/angles.hpp>
#include <credence/sdk/statistics/columns.hpp>

#include <deque>

namespace credence::diagnostics {
namespace {

struct Row {
    MeanAndSd moments{not_a_number, not_a_number, not_a_number, not_a_number};
    double median = not_a_number;
    Interval highest_density{};
    Interval equal_tailed{};
};

Row summarise(const Chains& chains, const NormalScores& scores, double mass, Health& health) {
    const std::span<const double> values = chains.values;
    const bool finite = all_finite(values);
    Row row;
    if (!finite && any_nan(values)) {
        return row;
    }
    const RankedDraws ranked(chains);
    row.median = ranked.quantile(0.5);
    row.highest_density = ranked.highest_density(mass);
    row.equal_tailed = ranked.equal_tailed(mass);
    if (!finite) {
        row.moments.mean = total_of(values);
        return row;
    }
    row.moments = mean_and_sd(chains);
    health = Health::of(health.name, chains, ranked.mixing(scores));
    return row;
}

class Summary final : public Diagnostic {
public:
    explicit Summary(const StepSetup& setup)
        : model_(draws_are_foreign(setup) ? nullptr : setup.model()), variables_(chosen_variables(setup)),
          mass_(setup.options().number("prob")) {
        const Config expressions = given_or_nothing(setup.options(), "of");
        for (const auto& [name, text] : expressions.entries()) {
            expressions_.emplace_back(name.text(), setup.expression(text));
        }
    }

    void diagnose(const Draws& draws, StepContext& context) override {
        Results& results = context.results();
        const std::vector<Column> columns = expressions_.empty() || !variables_.items().empty()
                                                ? select_columns(draws.quantities(), variables_)
                                                : std::vector<Column>();
        const NormalScores scores(draws.chains(), draws.length());
        std::vector<Row> rows(columns.size());
        std::vector<Health> health(columns.size());
        const auto angles = mapped(angle_columns(model_, draws.quantities()), &Column::index);
        for_each_column(draws, columns, context, [&](std::size_t place, const Chains& chains) {
            health[place].name = columns[place].name;
            const auto turned = std::ranges::binary_search(angles, columns[place].index)
                                    ? around_direction(chains.values)
                                    : std::vector<double>();
            rows[place] = summarise(turned.empty() ? chains : Chains{turned, chains.count}, scores, mass_,
                                    health[place]);
        });

        std::deque<std::string> names;
        for (const auto& [name, expression] : expressions_) {
            const Expression::Values values = expression->over(draws);
            const std::size_t count = draws.chains() * draws.length();
            for (std::size_t element = 0; element < values.shape.size(); ++element) {
                Health& own = health.emplace_back();
                own.name = names.emplace_back(values.shape.element_name(name, element));
                rows.push_back(
                    summarise({std::span(values.numbers).subspan(element * count, count), draws.chains()},
                              scores, mass_, own));
                context.progress(1);
            }
        }
        Table& table = results.add_table("summary", {"name", "mean", "sd", "median", "hdi_low", "hdi_high",
                                                     "eti_low", "eti_high", "mcse_mean", "mcse_sd",
                                                     "ess_bulk", "ess_tail", "rhat"});
        for (std::size_t place = 0; place < rows.size(); ++place) {
            const Row& row = rows[place];
            const Mixing& mixing = health[place].mixing;
            table.rows.push_back({std::string(health[place].name), row.moments.mean, row.moments.sd,
                                  row.median, row.highest_density.low, row.highest_density.high,
                                  row.equal_tailed.low, row.equal_tailed.high, row.moments.mcse_mean,
                                  row.moments.mcse_sd, mixing.ess_bulk, mixing.ess_tail, mixing.rhat});
        }
        if (model_ != nullptr) {
            add_probabilities(*model_, draws, columns, context);
        }
        // A fit that is in doubt has given its reasons, and the host repeats the first.
        if (context.inputs(Draws::posterior).front().report->results.doubt.empty()) {
            excuse_constants(std::span(health).first(columns.size()), columns, draws, model_);
            std::ranges::for_each(std::span(health).subspan(columns.size()),
                                  [](Health& one) { one.excused = true; });
            warn_of_faults(health, draws, false, results);
        } else {
            warn_of_overflow(health, results);
        }
    }

private:
    const Model* model_;
    Config variables_;
    double mass_;
    std::vector<std::pair<std::string, std::unique_ptr<Expression>>> expressions_;
};

std::vector<DiagnosticDeclaration::Mixing> judge_mixing(const Draws& draws, std::size_t count) {
    return mapped(mixing_of_columns(draws, count), [](const Mixing& mixing) {
        return DiagnosticDeclaration::Mixing{mixing.least_ess(), mixing.rhat};
    });
}

} // namespace
} // namespace credence::diagnostics

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(DiagnosticDeclaration{
        .name = "summary",
        .help =
            "Lists each quantity's mean, sd, median and intervals, their Monte Carlo errors, the effective "
            "sample sizes and R-hat, and the probabilities of discrete parameters. Warns if the draws can't "
            "be trusted.",
        .options = {variables_option(),
                    {"of", Option::Type::map, "",
                     "Expressions to summarise, by name: {ratio: a / b}. Other quantities are then listed "
                     "only if `variables` names them."},
                    mass_option("The mass of the highest-density (hdi) and equal-tailed (eti) intervals.")},
        .make = [](const StepSetup& setup) { return std::make_unique<diagnostics::Summary>(setup); },
        .mixing = diagnostics::judge_mixing});
}
