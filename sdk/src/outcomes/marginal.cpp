#include <credence/sdk/detail/outcomes/marginal.hpp>

#include <credence/detail/lists.hpp>
#include <credence/intervention.hpp>
#include <credence/sdk/detail/outcomes/outcome_rows.hpp>
#include <credence/sdk/detail/steps.hpp>
#include <credence/sdk/statistics/ranks.hpp>
#include <fmt/core.h>

#include <unordered_map>
#include <utility>

namespace credence {

namespace {

using Use = CodedColumn::Use;

bool is_given(const Config& option) {
    return option.kind() != Config::Kind::nothing;
}

class Planner {
public:
    Planner(const Model& model, RowTable& table, const MarginalQuestion& question)
        : model_(model), table_(table), question_(question), fitted_(*table.fitted.each[0]),
          settings_(read_settings(table, question.set)), pooling_{question.groups} {}

    MarginalPlan plan(const std::vector<bool>& among) && {
        name_combinations();
        CodedRows rows = all_rows(table_);
        rows.cells = plan_.subgroups.cells;
        weigh(rows);
        for (std::size_t row = 0; row < among.size(); ++row) {
            rows.weights[row] *= among[row] ? 1 : 0;
        }
        over_ = fmt::format("averaged over the {} {}",
                            among.empty() ? rows.size() : std::ranges::count(among, true),
                            question_.at_new_rows ? "rows of `at`" : "fitted rows") +
                over_;
        rows = rows.only([&](std::size_t column) { return !contains(settings_.columns, column); });
        settle_groups(rows, table_, pooling_, {});
        rows = thinned(is_equal() ? grid(rows) : rows.merged());
        normalise(rows);
        plan_.rows = rows.size();
        plan_.averaging.sums = plan_.subgroups.keys.size() * settings_.rows.size();
        plan_.averaging.by_label = fitted_.levels && !question_.link;
        if (is_given(question_.slope)) {
            add_slope(rows);
        } else {
            add_parts(plan_.averaging, rows, [](CodedRows block) { return std::vector{std::move(block)}; });
        }
        write_sentence();
        return std::move(plan_);
    }

private:
    /// Gives the rows that stand for a block of settings.
    using Variants = std::function<std::vector<CodedRows>(CodedRows)>;

    [[nodiscard]] bool is_equal() const {
        return is_given(question_.weights) && question_.weights.text() == "equal";
    }

    void name_combinations() {
        plan_.subgroups = subgroups_of(table_, question_.by);
        plan_.set_names =
            mapped(settings_.columns, [&](std::size_t column) { return table_.columns[column].name(); });
        plan_.settings = mapped(indices(settings_.rows.size()), [&](std::size_t row) {
            return mapped(settings_.columns, [&](std::size_t column) {
                return table_.columns[column].shown(settings_.rows.codes[column][row]);
            });
        });
        pooling_.known = {plan_.set_names.begin(), plan_.set_names.end()};
        for (const std::string& name : plan_.subgroups.names) {
            if (!pooling_.known.insert(name).second) {
                throw InputError(
                    question_.by.position(), fmt::format("'{}' is under both `set` and `by`", name),
                    "`set` gives every row each value in turn, and `by` splits the rows as they are");
            }
        }
        for (const CodedColumn& column : table_.columns) {
            if (question_.at_new_rows && !column.codes.empty() && column.use == Use::group) {
                pooling_.known.insert(column.name());
            }
        }
        plan_.notes = table_.notes;
        plan_.warnings = table_.warnings;
    }

    void weigh(CodedRows& rows) {
        if (is_given(question_.weights) && !is_equal()) {
            const CodedColumn column = table_.column(question_.weights);
            if (column.values.numbers.empty() ||
                !(column.values.numbers.front() >= 0 && column.values.numbers.back() < infinity)) {
                throw InputError(
                    question_.weights.position(),
                    fmt::format("the weights '{}' must be finite numbers from 0", column.name()));
            }
            rows.weights =
                mapped(column.codes, [&](std::uint32_t code) { return column.values.numbers[code]; });
            over_ = ", weighted by " + column.name();
        } else if (!question_.at_new_rows) {
            rows.weights = fitted_weights(model_, fitted_);
            over_ = std::ranges::count(rows.weights, 1.0) < std::ssize(rows.weights) ? ", with their weights"
                                                                                     : "";
        }
    }

    CodedRows grid(const CodedRows& rows) {
        std::set<std::string> fixed(plan_.subgroups.names.begin(), plan_.subgroups.names.end());
        for (const Config& name : question_.by.items()) {
            column_named(table_, name);
        }
        std::vector<std::string> words;
        const CodedRows others = reference_grid(table_, rows, fixed, words);
        over_ = words.empty() ? "" : "with " + in_words(words);
        CodedRows subgroups =
            rows.only([&](std::size_t column) { return fixed.contains(table_.columns[column].name()); })
                .merged();
        std::ranges::fill(subgroups.weights, 1);
        return subgroups.crossed(others);
    }

    /// Systematic sampling by weight, within each cell.
    CodedRows thinned(CodedRows rows) {
        if (rows.size() <= question_.most_rows) {
            return rows;
        }
        normalise(rows);
        const double each = std::max(std::floor(static_cast<double>(question_.most_rows) /
                                                static_cast<double>(plan_.subgroups.keys.size())),
                                     1.0);
        std::vector<std::size_t> order = indices(rows.size());
        Random random(1);
        for (std::size_t row = order.size(); row > 1; --row) {
            std::swap(order[row - 1], order[random() % row]);
        }
        std::vector<double> reached(plan_.subgroups.keys.size(), 0.5);
        std::erase_if(order, [&](std::size_t row) {
            const double before = std::floor(reached[rows.cells[row]]);
            rows.weights[row] = std::floor(reached[rows.cells[row]] += each * rows.weights[row]) - before;
            return rows.weights[row] == 0;
        });
        over_ = is_equal() ? fmt::format("{}, at {} of their combinations", over_, order.size())
                           : fmt::format("averaged over {} rows chosen at random", order.size());
        return rows.at(order);
    }

    void normalise(CodedRows& rows) const {
        std::vector<double> totals(plan_.subgroups.keys.size());
        for (std::size_t row = 0; row < rows.size(); ++row) {
            totals[rows.cells[row]] += rows.weights[row];
        }
        if (contains(totals, 0.0)) {
            throw InputError(question_.weights.position(), totals.size() > 1
                                                               ? "the rows of some subgroup have no weight"
                                                               : "the rows have no weight");
        }
        for (std::size_t row = 0; row < rows.size(); ++row) {
            rows.weights[row] /= totals[rows.cells[row]];
        }
    }

    void add_parts(Averaging& averaging, CodedRows rows, const Variants& variants) {
        constexpr std::size_t usual_rows = 100'000;
        constexpr std::size_t most_in_all = 20'000'000;
        const std::size_t count = settings_.rows.size();
        if (rows.size() * count > most_in_all) {
            throw InputError(question_.set.position(),
                             fmt::format("{} settings of {} distinct rows are more than the limit of {}",
                                         count, rows.size(), most_in_all),
                             "give fewer values, or say `weights: equal`");
        }
        std::ranges::for_each(rows.cells, [&](std::size_t& cell) { cell *= count; });
        CodedRows settings = settings_.rows;
        settings.cells = indices(count);
        const std::size_t step = has_process() ? count : std::max<std::size_t>(usual_rows / rows.size(), 1);
        for (std::size_t first = 0; first < count; first += step) {
            const std::vector<std::size_t> all = indices(std::min(first + step, count));
            for (const CodedRows& block :
                 variants(settings.at(std::span(all).subspan(first)).crossed(rows))) {
                averaging.parts.push_back(part_at(block));
            }
        }
    }

    [[nodiscard]] bool has_process() const { return credence::has_process(model_); }

    Averaging::Part part_at(const CodedRows& rows) {
        responses_ = table_.at(rows.variables(table_), pooling_, question_.link);
        const std::shared_ptr<const Response> response = responses_.each[0];
        if (width_of(*response) > 1 || response->term.shape.rank() > 1 ||
            (response->term.rows != rows.size() && response->term.rows != 1)) {
            throw InputError(fitted_.term.position,
                             fmt::format("'{}' is {}, and not one number for each row", response->term.name,
                                         response->term.shape.describe()),
                             "name such a number under `let`, and ask about that with `of`");
        }
        if (responses_.summarises) {
            throw InputError(
                fitted_.term.position,
                fmt::format("'{}' holds a summary of the rows, so it can't be averaged over them",
                            response->term.name),
                "ask about what it summarises, or use `predict` or `summary` with `of`");
        }
        require_predictable(*response, "an average");
        for (const std::string& warning : responses_.warnings) {
            if (!contains(plan_.warnings, warning)) {
                plan_.warnings.push_back(warning);
            }
        }
        return {response, mapped(indices(rows.size()), [&](std::size_t row) {
                    return RowShare{row % response->term.rows, rows.cells[row], rows.weights[row]};
                })};
    }

    /// By central differences. A random function of the column is drawn at both sides at once, over a step
    /// that its jitter can't spoil.
    void add_slope(const CodedRows& rows) {
        const std::size_t place = column_named(table_, question_.slope);
        CodedColumn& column = table_.columns[place];
        if (column.use != Use::number) {
            throw InputError(question_.slope.position(),
                             fmt::format("the model takes '{}' as {}, so it has no slope", column.name(),
                                         column.use == Use::count ? "whole numbers" : "labels"),
                             fmt::format("compare its values with `set: {}` and `contrasts`", column.name()));
        }
        const auto numbers = std::span(column.values.numbers).first(column.fitted_count);
        const double spread = numbers.size() > 1 ? std::sqrt(variance(numbers)) : std::abs(numbers[0]) + 1;
        // Steps stay within the domain of a log, or of log1p at 0.
        const double at_zero = numbers[0] == 0 && numbers.size() > 1 ? std::min(numbers[1], 1.0) : infinity;
        const bool never_negative = numbers[0] >= 0;
        const bool is_rough = has_process() && moves_process(column.name());
        const auto sides = [&](double share) {
            return [&, share](const CodedRows& block) {
                std::vector both{block, block};
                std::unordered_map<std::uint32_t, std::uint32_t> lowered;
                for (std::size_t row = 0; row < block.codes[place].size(); ++row) {
                    const double value = column.values.numbers[block.codes[place][row]];
                    const double step =
                        share * std::min(spread, never_negative && value > 0 ? value : at_zero);
                    const std::array ends{value - step, value + step};
                    const auto [low, is_new] = lowered.try_emplace(block.codes[place][row], column.size());
                    for (std::size_t side = 0; side < 2; ++side) {
                        both[side].codes[place][row] =
                            is_new ? column.add({&ends[side], 1}) : low->second + side;
                        both[side].weights[row] /= ends[side] - ends[1 - side];
                    }
                }
                if (is_rough) {
                    both[0].append(both[1]);
                    both.pop_back();
                }
                return both;
            };
        };
        if (std::ranges::any_of(rows.codes[place], [&](std::uint32_t code) {
                return std::isnan(column.values.numbers[code]);
            })) {
            throw InputError(question_.slope.position(),
                             fmt::format("'{}' has gaps, where there is no slope", column.name()),
                             "say `weights: equal`, or give rows with `at`");
        }

        if (!is_rough) {
            add_parts(plan_.longer.emplace(plan_.averaging), rows, sides(3e-4));
        }
        add_parts(plan_.averaging, rows, sides(is_rough ? 1e-2 : 1e-4));
    }

    [[nodiscard]] bool moves_process(const std::string& column) const {
        const Config::Entry nudge{Config::of_text(column), Config::of_text("`" + column + "` + 1")};
        const Intervention moved = intervene(model_, {&nudge, 1}, Config::of_text(fitted_.term.name));
        return is_process(*moved.outcome.fitted) ||
               std::ranges::any_of(moved.mediators,
                                   [](const Intervention::Moved& each) { return is_process(*each.fitted); });
    }

    void write_sentence() {
        const std::string& name = fitted_.term.name;
        std::string subject = question_.link             ? "linear predictor of " + name
                              : plan_.averaging.by_label ? "probability of each label of " + name
                              : fitted_.is_let           ? name
                                                         : "expected " + name;
        if (is_given(question_.slope)) {
            subject = fmt::format("slope of the {} by {}", subject, question_.slope.text());
        }
        plan_.sentence = fmt::format(
            "The {}{}{}{}.{}", subject, over_.empty() ? "" : ", " + over_,
            plan_.subgroups.names.empty() ? "" : ", within each " + in_words(plan_.subgroups.names),
            plan_.set_names.empty() ? ""
                                    : ", with " + in_words(plan_.set_names) + " set to each value in turn",
            words_on_groups(responses_, question_.groups));
    }

    const Model& model_;
    RowTable& table_;
    const MarginalQuestion& question_;
    const Response& fitted_;
    Settings settings_;
    Pooling pooling_;
    MarginalPlan plan_;
    std::string over_;
    PooledResponses responses_;
};

/// Across a jump, a difference quotient depends on its step.
void require_smooth(const MarginalPlan& plan, const Averaging& longer, const ValueDraws& draws,
                    StepContext& context) {
    Estimate one;
    draws.for_each(0, 1, [&](std::size_t, std::span<const double> values) {
        one.values.assign(values.begin(), values.end());
    });
    const Averages near = average(plan.averaging, ValueDraws(one, 1), true, context);
    const Averages far = average(longer, ValueDraws(one, 1), true, context);
    double largest = 0;
    double gap = 0;
    for (std::size_t sum = 0; sum < far.each.size(); ++sum) {
        largest = std::max(largest, std::abs(far.each[sum].draws[0]));
        gap =
            std::max(gap, std::abs(near.each[sum].draws[0] - far.each[sum].draws[0]) - near.each[sum].error);
    }
    if (gap > 0.01 * largest + 1e-7) {
        throw InputError("the outcome jumps at some row's value of that column, so it has no slope there",
                         "compare two values with `set` and `contrasts`");
    }
}

} // namespace

MarginalPlan plan_marginal(const Model& model, RowTable& table, const MarginalQuestion& question,
                           const std::vector<bool>& among) {
    return Planner(model, table, question).plan(among);
}

std::unique_ptr<RowTable> table_of(const StepSetup& setup, const Config* at) {
    if (setup.options().has("of")) {
        return row_table(*setup.model(), {&setup.options().config("of"), 1}, at);
    }
    const std::span<const Term> terms = setup.model()->terms();
    std::vector<Config> last;
    for (const Term& term : terms) {
        const auto reads_it = [&](const Term& other) {
            return &other != &term && other.role == Term::Role::likelihood &&
                   contains(other.parents, term.name);
        };
        if (term.role == Term::Role::likelihood && std::ranges::none_of(terms, reads_it)) {
            last.push_back(Config::of_text(term.name, term.position));
        }
    }
    if (last.size() > 1) {
        throw InputError("the model has several outcomes",
                         "choose with `of`: " + join(last, ", ", &Config::text));
    }
    return row_table(*setup.model(), last, at);
}

Averages run_marginal(const MarginalPlan& plan, const Response& fitted, const Model& model,
                      const ValueDraws& draws, StepContext& context) {
    Results& results = context.results();
    std::ranges::copy(plan.warnings, std::back_inserter(results.warnings));
    std::ranges::copy(plan.notes, std::back_inserter(results.notes));
    if (plan.longer) {
        require_smooth(plan, *plan.longer, draws, context);
    }
    Averages averages = average(plan.averaging, draws, follows_data(model, context), context);
    const std::string& name = fitted.term.name;
    if (!std::ranges::all_of(averages.each, all_finite, &Average::draws)) {
        throw InputError(fmt::format("at these rows, '{}' has no finite mean for some draws", name),
                         "its tails are too heavy, or an argument leaves its range; ask about a `let` that "
                         "holds its location, or use a link that keeps the argument inside");
    }
    if (std::ranges::any_of(averages.each, &Average::lacks_mean)) {
        throw InputError(
            fmt::format("what is averaged over has tails that leave '{}' no mean that draws can find", name),
            "use `groups: typical` or `scale: link`");
    }
    if (std::ranges::any_of(averages.each, &Average::has_heavy_tail)) {
        results.warnings.push_back(fmt::format("some averages of '{}' have such heavy tails that their mean "
                                               "and sd are mostly noise; read `low` and `high` instead",
                                               name));
    }
    if (std::ranges::any_of(averages.each, &Average::is_rough)) {
        results.warnings.emplace_back(
            "the noise could not be averaged out, so the results may be off by `integration_sd`");
    }
    if (averages.centred) {
        results.notes.push_back(centre_note(name));
    }
    return averages;
}

} // namespace credence
