#include "own_noise.hpp"
#include "question.hpp"

#include <credence/detail/lists.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/detail/outcomes/outcome_rows.hpp>
#include <credence/sdk/detail/steps.hpp>
#include <credence/sdk/statistics/ranks.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace credence::causal {
namespace {

/// Numbers that the draws of one block of rows may take; more, where each block carries a whole mediator.
constexpr std::size_t block_numbers = std::size_t{1} << 21U;
constexpr std::size_t tied_block_numbers = std::size_t{1} << 25U;

class Counterfactual final : public Step {
public:
    explicit Counterfactual(const StepSetup& setup)
        : model_(*setup.model()), mass_(setup.options().number("prob")) {
        const Config& settings = setup.options().config("do");
        if (settings.entries().empty()) {
            throw InputError(settings.position(), "`do` sets nothing", "write, say, `do: {treated: 1}`");
        }
        world_ = intervene(model_, settings.entries(), setup.options().config("outcome"));
        check_question(world_, setup.options().config("outcome"));
        std::vector<std::string> discrete;
        std::vector<Intervention::Moved> equations = world_.mediators;
        equations.push_back(world_.outcome);
        for (const Intervention::Moved& equation : equations) {
            OwnNoise::require(equation);
            if (is_discrete(*equation.changed)) {
                discrete.push_back(equation.changed->term.name);
            }
        }
        if (!discrete.empty() && world_.reaches_outcome) {
            world_.warnings.push_back(fmt::format(
                "no data can tell a row's own noise in the discrete '{}'; these results assume that each row "
                "keeps its rank. `effect` needs no such assumption",
                fmt::join(discrete, "', '")));
        }
    }

    [[nodiscard]] std::vector<Need> needs() const override { return draws_for(model_); }

    void run(StepContext& context) override {
        Results& results = context.results();
        add_warnings(world_, results);
        const Response& outcome = *world_.outcome.changed;
        if (world_.outcome.fitted->incomplete) {
            results.notes.emplace_back("a censored row's `observed` is its limit; its true value is drawn "
                                       "from beyond that, and the results are not censored");
        }
        const ValueDraws draws = values_for(model_, context);
        Progress progress(context, outcome.term.rows * draws.size());
        const std::vector<double> observed = observed_values(draws, context.random(0), progress);
        Table& table = results.add_table(outcome.term.name, {"row", "observed", "mean", "low", "high"});
        const std::size_t block_rows = rows_in_block(draws.size(), progress);
        for (std::size_t first = 0; first < outcome.term.rows; first += block_rows) {
            const std::size_t count = std::min(block_rows, outcome.term.rows - first);
            std::vector<double> drawn = draw_rows(draws, first, count, context, progress);
            for (std::size_t row = 0; row < count; ++row) {
                const auto own = std::span(drawn).subspan(row * draws.size(), draws.size());
                progress.poll();
                const double mean = credence::mean(own);
                if (!std::isfinite(mean)) {
                    throw InputError(
                        fmt::format("under the intervention, '{}' in row {} is not a finite number "
                                    "for some draws",
                                    outcome.term.name, outcome.row_numbers[first + row]),
                        "an argument leaves its range, or the row lies too far in a tail");
                }
                const bool whole = is_discrete(outcome);
                table.rows.push_back({outcome.row_numbers[first + row], observed[first + row], mean,
                                      quantile(own, (1 - mass_) / 2, whole),
                                      quantile(own, (1 + mass_) / 2, whole)});
            }
        }
    }

private:
    /// For a `let`, its posterior mean without the intervention.
    [[nodiscard]] std::vector<double> observed_values(const ValueDraws& draws, Random unused,
                                                      Progress& progress) const {
        const Response& fitted = *world_.outcome.fitted;
        if (!fitted.is_let) {
            return mapped(fitted.term.outcome, [&](double one) { return fitted.reported(one); });
        }
        std::vector<double> means(fitted.term.rows);
        const auto evaluator = fitted.evaluator(0, fitted.term.rows);
        draws.for_each(0, draws.size(), [&](std::size_t draw, std::span<const double> values) {
            const Operand value = evaluator->operands(values, unused, unused)[0];
            for (std::size_t row = 0; row < means.size(); ++row) {
                means[row] += (value.at(row) - means[row]) / static_cast<double>(draw + 1);
            }
            progress.poll();
        });
        return means;
    }

    /// Some rows of a mediator, and their place among the changed values.
    struct Carrier {
        OwnNoise noise;
        RowEvaluator::Stretch elements;
    };

    /// Of the mediators' rows, those that some rows of the outcome need. Causes come first.
    [[nodiscard]] std::deque<Carrier> carriers_for(const OwnNoise& outcome, Progress& progress) const {
        std::deque<Carrier> carriers;
        for (std::size_t index = world_.mediators.size(); index-- > 0;) {
            const Intervention::Moved& mediator = world_.mediators[index];
            const Response& changed = *mediator.changed;
            std::size_t first = changed.divisible ? changed.term.rows : 0;
            std::size_t end = changed.term.rows - first;
            const auto include = [&](const OwnNoise& reader) {
                if (const auto [row, count] = reader.reads(mediator); count > 0) {
                    first = std::min(first, row);
                    end = std::max(end, row + count);
                }
            };
            include(outcome);
            for (const Carrier& later : carriers) {
                include(later.noise);
            }
            if (const std::size_t width = width_of(changed); first < end) {
                carriers.push_front({OwnNoise(mediator, first, end - first, progress),
                                     {mediator.first_value + first * width, (end - first) * width}});
            }
        }
        return carriers;
    }

    [[nodiscard]] std::size_t rows_in_block(std::size_t draws, Progress& progress) const {
        const Response& outcome = *world_.outcome.changed;
        const std::size_t few = std::clamp<std::size_t>(block_numbers / draws, 1, outcome.term.rows);
        if (!outcome.divisible) {
            return outcome.term.rows;
        }
        const auto is_tied = [&](const Carrier& one) { return one.elements.count > 2 * few; };
        return std::ranges::any_of(carriers_for(OwnNoise(world_.outcome, 0, few, progress), progress),
                                   is_tied)
                   ? std::max(few, tied_block_numbers / draws)
                   : few;
    }

    /// As [row][draw].
    std::vector<double> draw_rows(const ValueDraws& draws, std::size_t first_row, std::size_t rows,
                                  StepContext& context, Progress& progress) const {
        std::vector<double> drawn(rows * draws.size());
        for_runs_of_draws(draws.size(), [&](std::size_t, std::size_t first, std::size_t count) {
            OwnNoise outcome(world_.outcome, first_row, rows, progress);
            std::deque<Carrier> mediators = carriers_for(outcome, progress);
            std::vector<double> changed(world_.value_count);
            std::vector<double> result(rows);
            draws.for_each(first, count, [&](std::size_t draw, std::span<const double> values) {
                Random random = context.random(draw);
                std::copy(values.begin(), values.end(), changed.begin());
                for (auto& [noise, elements] : mediators) {
                    noise.carry(values, changed, random,
                                std::span(changed).subspan(elements.first, elements.count));
                }
                outcome.carry(values, changed, random, result);
                for (std::size_t row = 0; row < rows; ++row) {
                    drawn[row * draws.size() + draw] = world_.outcome.changed->reported(result[row]);
                }
                progress.advance(rows);
            });
        });
        return drawn;
    }

    const Model& model_;
    double mass_;
    Intervention world_;
};

} // namespace
} // namespace credence::causal

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(StepDeclaration{
        .name = "counterfactual",
        .help = "What each row's outcome would have been under an intervention, with its own noise kept in "
                "every equation.",
        .options = {{.name = "do",
                     .type = Option::Type::map,
                     .help = "Variables of the data or `let`s, each with a number, a label or an expression "
                             "of the data.",
                     .required = true},
                    {.name = "outcome", .help = "An outcome or a `let`.", .required = true},
                    mass_option()},
        .needs_model = true,
        .make = [](const StepSetup& setup) { return std::make_unique<causal::Counterfactual>(setup); }});
}
