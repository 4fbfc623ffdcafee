#include "effect.hpp"

#include "graph_check.hpp"
#include "question.hpp"

#include <credence/abilities.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/detail/outcomes/outcome_rows.hpp>
#include <credence/sdk/detail/steps.hpp>
#include <credence/sdk/statistics/ranks.hpp>

#include <credence/detail/lists.hpp>
#include <credence/process.hpp>
#include <credence/sdk/detail/outcomes/curves.hpp>
#include <fmt/core.h>

#include <algorithm>

namespace credence::causal {
namespace {

/// The worlds of one subgroup, in the order of their sums.
enum World : std::uint8_t { first_value, second_value, direct };

/// Whether the treatment enters a random function, and moves nothing else on the way.
bool enters_process(const Intervention& intervention) {
    const auto is_process = [](const Intervention::Moved& moved) {
        return credence::is_process(*moved.fitted);
    };
    return intervention.reaches_outcome &&
           (is_process(intervention.outcome) || !intervention.mediators.empty()) &&
           std::ranges::all_of(intervention.mediators, is_process);
}

class Effect final : public Step {
public:
    explicit Effect(const StepSetup& setup)
        : model_(*setup.model()), options_(setup.options()), treatment_(options_.config("treatment")),
          values_(options_.config("values")), mass_(options_.number("prob")),
          groups_(groups_named(options_.text("groups"))) {
        if (values_.items().size() != 2) {
            throw InputError(values_.position(), "`values` takes two values of the treatment",
                             "the effect is that of the second over the first, as in `values: [0, 1]`");
        }
        for (const Config& value : values_.items()) {
            try {
                settings_.push_back({treatment_, value});
                worlds_.push_back(intervene(model_, {&settings_.back(), 1}, options_.config("outcome")));
                check_question(worlds_.back(), options_.config("outcome"), enters_process(worlds_.back()));
            } catch (const InputError& error) {
                const auto& source = error.position().source;
                if (source && source != treatment_.position().source && source == value.position().source) {
                    throw InputError(treatment_.position(), error.what(),
                                     error.hint() + "\n  `values` gives the two values to compare");
                }
                throw;
            }
        }
        for (const Intervention::Moved& mediator : worlds_[0].mediators) {
            if (const Term& term = mediator.changed->term; term.call.distribution->as<Draw>() == nullptr) {
                throw InputError(term.call.position,
                                 fmt::format("the effect runs through '{}', and {} can't draw", term.name,
                                             term.call.callee));
            }
        }
        if (options_.has("among") || options_.has("by") || enters_process(worlds_[0])) {
            table_ = row_table(model_, {&options_.config("outcome"), 1}, nullptr);
        }
        read_among();
        whole_ = plan(Config());
        if (options_.has("by")) {
            split_ = plan(options_.config("by"));
        }
    }

    [[nodiscard]] std::vector<Need> needs() const override {
        std::vector<Need> needs = draws_for(model_);
        needs.push_back(graph_need(true));
        return needs;
    }

    void run(StepContext& context) override {
        Results& results = context.results();
        add_warnings(worlds_[0], results);
        add_warnings(worlds_[1], results);
        add_warnings({.outcome = worlds_[0].outcome, .warnings = whole_.warnings}, results);
        if (const Dag* graph = find_causal_graph(context)) {
            check_against(*graph, treatment_.text(), worlds_[0], results);
        }
        const ValueDraws draws = values_for(model_, context);
        const Averages averages = compute(whole_, draws, context);
        report(averages, results);
        if (split_) {
            const Averages apart = compute(*split_, draws, context);
            Table& table = results.add_table("effects", {});
            add_key_columns(table.columns, split_->subgroups.names);
            table.columns.insert(table.columns.end(), {"mean", "sd", "low", "high"});
            for (std::size_t subgroup = 0; subgroup < split_->subgroups.keys.size(); ++subgroup) {
                apart.each[split_->averaging.sums + subgroup].add_summary(
                    mass_, table.rows.emplace_back(split_->subgroups.keys[subgroup]));
            }
        }
    }

private:
    [[nodiscard]] const std::string& outcome() const { return worlds_[0].outcome.changed->term.name; }

    void read_among() {
        if (!options_.has("among")) {
            return;
        }
        const Config& test = options_.config("among");
        const CodedColumn column = table_->column(test);
        if (column.values.numbers.empty() ||
            !std::ranges::all_of(column.values.numbers, [](double one) { return one == 0 || one == 1; })) {
            throw InputError(test.position(), "`among` takes a test that is true or false in each row",
                             "compare a column with something, as in treated == 1");
        }
        among_ = mapped(column.codes, [&](std::uint32_t code) { return column.values.numbers[code] == 1; });
        if (!contains(among_, true)) {
            throw InputError(test.position(), "`among` holds for no row");
        }
    }

    /// Each subgroup has a sum for each world. The differences are its total effect, and then any parts of
    /// the first's.
    MarginalPlan plan(const Config& by) {
        const bool has_parts = options_.has("through") && by.items().empty();
        if (has_parts && enters_process(worlds_[0])) {
            throw InputError(options_.config("through").position(),
                             "the treatment enters a process, so the effect has no parts");
        }
        MarginalPlan found =
            enters_process(worlds_[0])
                ? plan_marginal(
                      model_, *table_,
                      {.set = Config::of_entries({{treatment_, values_}}), .by = by, .groups = groups_},
                      among_)
                : plan_worlds(by, has_parts ? 3 : 2);
        if (enters_process(worlds_[0])) {
            found.sentence += " The effect is the second less the first.";
        }
        found.averaging.by_label = false;
        const std::size_t worlds = found.averaging.sums / found.subgroups.keys.size();
        for (std::size_t first = 0; first < found.averaging.sums; first += worlds) {
            found.averaging.differences.emplace_back(first, first + second_value);
        }
        if (has_parts) {
            found.averaging.differences.insert(found.averaging.differences.end(),
                                               {{first_value, direct}, {direct, second_value}});
        }
        return found;
    }

    MarginalPlan plan_worlds(const Config& by, std::size_t worlds) {
        MarginalPlan found{.subgroups = table_ ? subgroups_of(*table_, by) : Subgroups()};
        const std::vector<RowShare> shares = shares_of(found.subgroups, by);
        found.averaging.sums = found.subgroups.keys.size() * worlds;
        Pooling pooling{groups_, {found.subgroups.names.begin(), found.subgroups.names.end()}};
        pooling.known.insert(treatment_.text());
        const Config mediators = given_or_nothing(options_, "through");
        for (std::size_t world = 0; world < worlds; ++world) {
            const PooledResponses responses = outcome_under(
                model_, {&settings_[std::min<std::size_t>(world, 1)], 1}, options_.config("outcome"), pooling,
                world == direct ? mediators.items() : std::span<const Config>(), {settings_.data(), 1});
            found.averaging.parts.push_back(
                {responses.each[0], mapped(shares, [&](const RowShare& share) {
                     return RowShare{share.row, share.sum * worlds + world, share.weight};
                 })});
            std::ranges::copy(responses.warnings, std::back_inserter(found.warnings));
            found.sentence = fmt::format("The change in the expected {} as {} goes from {} to {}, averaged "
                                         "over the {} fitted rows{}.{}",
                                         outcome(), treatment_.text(), values_.items()[0].text(),
                                         values_.items()[1].text(), shares.size(),
                                         among_.empty() ? "" : " in which " + options_.text("among"),
                                         words_on_groups(responses, groups_));
        }
        return found;
    }

    /// The outcome lacks any rows that only give a lag to others.
    [[nodiscard]] std::vector<RowShare> shares_of(const Subgroups& subgroups, const Config& by) const {
        const Response& fitted = *worlds_[0].outcome.fitted;
        const std::vector<double> weights = fitted_weights(model_, fitted);
        std::vector<RowShare> shares;
        std::vector<double> totals(subgroups.keys.size());
        for (std::size_t row = 0, place = 0; row < fitted.term.rows; ++row, ++place) {
            while (table_ && std::ranges::binary_search(table_->fitted.each[0]->conditioned, place)) {
                ++place;
            }
            if (among_.empty() || among_[place]) {
                totals[shares.emplace_back(RowShare{row, table_ ? subgroups.cells[place] : 0, weights[row]})
                           .sum] += weights[row];
            }
        }
        if (const auto empty = std::ranges::find(totals, 0.0); empty != totals.end()) {
            throw InputError(by.position(),
                             fmt::format("no row that counts is in the subgroup '{}'",
                                         join(subgroups.keys[empty - totals.begin()], ":", text_of)),
                             "leave out its rows with `where`, or widen `among`");
        }
        std::ranges::for_each(shares, [&](RowShare& share) { share.weight /= totals[share.sum]; });
        return shares;
    }

    Averages compute(const MarginalPlan& plan, const ValueDraws& draws, StepContext& context) const {
        Averages averages = average(plan.averaging, draws, follows_data(model_, context), context);
        const auto effects = std::span(averages.each).subspan(plan.averaging.sums);
        if (!std::ranges::all_of(effects, all_finite, &Average::draws)) {
            throw InputError(
                fmt::format("under the intervention, '{}' has no finite mean for some draws", outcome()),
                "its tails are too heavy, or an argument leaves its range; ask about a `let` that holds its "
                "location, or use a link that keeps the argument inside");
        }
        const std::vector<Intervention::Moved>& mediators = worlds_[0].mediators;
        if (std::ranges::any_of(effects, &Average::lacks_mean)) {
            throw InputError(
                mediators.empty() ? Position() : mediators.front().changed->term.position,
                fmt::format("the tails of the {} leave '{}' no mean that draws can find",
                            mediators.empty() ? "groups" : "mediators", outcome()),
                "give them a family with lighter tails, or use them on the scale on which they are modelled");
        }
        const auto warn = [&](const std::string& warning) {
            add_warnings({.outcome = worlds_[0].outcome, .warnings = {warning}}, context.results());
        };
        if (std::ranges::any_of(effects, &Average::has_heavy_tail)) {
            warn(fmt::format("the effect on '{}' has such heavy tails that its mean and sd are mostly noise; "
                             "read `low` and `high` instead",
                             outcome()));
        } else if (std::ranges::any_of(averages.each, [](const Average& one) {
                       return one.lacks_mean || one.has_heavy_tail();
                   })) {
            warn(fmt::format("'{}' has such heavy tails that the table `outcomes` is mostly noise, though "
                             "the effect is not",
                             outcome()));
        }
        if (model_.value_count() > 0 && std::ranges::any_of(effects, &Average::is_rough)) {
            warn("the noise could not be averaged out, so the results may be off by `integration_sd`");
        }
        return averages;
    }

    void report(const Averages& averages, Results& results) const {
        const auto effects = std::span(averages.each).subspan(whole_.averaging.sums);
        const auto [centre, sd, low, high] = effects[0].summary(mass_);
        results.set("mean", centre);
        results.set("sd", sd);
        results.set("low", low);
        results.set("high", high);
        results.set("integration_sd", effects[0].error);
        results.set("about", whole_.sentence);
        const auto add_row = [&](Table& table, const std::string& key, const Average& one) {
            one.add_summary(mass_, table.rows.emplace_back(std::vector<Value>{key}));
        };
        Table& outcomes = results.add_table("outcomes", {"value", "mean", "sd", "low", "high"});
        add_row(outcomes, values_.items()[0].text(), averages.each[first_value]);
        add_row(outcomes, values_.items()[1].text(), averages.each[second_value]);
        if (effects.size() > 1) {
            Table& parts = results.add_table("mediation", {"part", "mean", "sd", "low", "high"});
            add_row(parts, "direct", effects[1]);
            add_row(parts, "indirect", effects[2]);
            add_row(parts, "total", effects[0]);
        }
        if (averages.centred) {
            results.notes.push_back(centre_note(outcome()));
        }
        if (results.wants_figures && high - low > 1e-9 * std::abs(centre)) {
            results.figures.push_back(effect_figure(
                fmt::format("change in {} as {} goes from {} to {}", outcome(), treatment_.text(),
                            values_.items()[0].text(), values_.items()[1].text()),
                effects[0].draws, low, high));
        }
    }

    const Model& model_;
    Options options_;
    Config treatment_;
    Config values_;
    double mass_;
    Groups groups_;
    std::vector<Config::Entry> settings_;
    std::vector<Intervention> worlds_;
    /// Only if columns of the rows are needed.
    std::unique_ptr<RowTable> table_;
    /// Empty for all rows.
    std::vector<bool> among_;
    MarginalPlan whole_;
    std::optional<MarginalPlan> split_;
};

} // namespace
} // namespace credence::causal

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    using Type = Option::Type;
    plugin.add(StepDeclaration{
        .name = "effect",
        .help =
            "The average effect of a treatment on an outcome, carried through every equation of the model.",
        .options =
            {{.name = "treatment", .help = "A variable of the data, or a `let`.", .required = true},
             {.name = "outcome", .help = "An outcome or a `let`.", .required = true},
             {"values", Type::texts, "[0, 1]",
              "Two numbers, labels or expressions of the data. The effect is of the second over the first."},
             {.name = "among",
              .help = "A test, such as treated == 1: only the rows for which it holds count."},
             {"by", Type::texts, "", "Columns: the effect is also given for the rows of each combination."},
             {"through", Type::texts, "",
              "Mediators: the effect is split into the natural direct one, and the rest."},
             groups_option("fitted", "For a group effect whose column `by` does not give: each row's own, "
                                     "the average over its distribution, or its centre."),
             mass_option()},
        .needs_model = true,
        .make = [](const StepSetup& setup) { return std::make_unique<causal::Effect>(setup); }});
}
