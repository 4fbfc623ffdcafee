#include <credence/detail/lists.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/detail/outcomes/curves.hpp>
#include <credence/sdk/detail/steps.hpp>
#include <fmt/core.h>

namespace credence::diagnostics {
namespace {

/// Among the settings of each subgroup, or else among the subgroups.
std::vector<std::pair<std::size_t, std::size_t>> contrasts_of(const MarginalPlan& plan, const Config& kind) {
    constexpr std::size_t most_contrasts = 10'000;
    const std::size_t count = plan.set_names.empty() ? plan.subgroups.keys.size() : plan.settings.size();
    if (count < 2) {
        throw InputError(kind.position(), "a contrast needs two combinations or more",
                         "name a column under `set` or `by`");
    }
    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    for (std::size_t start = 0; start < plan.averaging.sums; start += count) {
        for (std::size_t first = 0; first < (kind.text() == "baseline" ? 1 : count); ++first) {
            for (std::size_t second = first + 1; second < count; ++second) {
                pairs.emplace_back(start + first, start + second);
            }
            if (pairs.size() > most_contrasts) {
                throw InputError(kind.position(),
                                 fmt::format("these are more than the limit of {} contrasts", most_contrasts),
                                 "compare with the `baseline`, or give fewer values");
            }
        }
    }
    return pairs;
}

Value joined(const std::vector<Value>& key) {
    return key.size() == 1 ? key[0] : Value(join(key, ":", text_of));
}

class Means final : public Step {
public:
    explicit Means(const StepSetup& setup) : model_(*setup.model()), mass_(setup.options().number("prob")) {
        const Options& options = setup.options();
        table_ = table_of(setup, options.has("at") ? &options.config("at") : nullptr);
        plan_ = plan_marginal(model_, *table_,
                              {given_or_nothing(options, "set"), given_or_nothing(options, "by"),
                               given_or_nothing(options, "weights"), given_or_nothing(options, "slope"),
                               groups_named(options.text("groups")), options.text("scale") == "link",
                               options.has("at")});
        if (options.has("contrasts")) {
            plan_.averaging.differences = contrasts_of(plan_, options.config("contrasts"));
        }
    }

    [[nodiscard]] std::vector<Need> needs() const override { return parameter_needs(model_); }

    void run(StepContext& context) override {
        Results& results = context.results();
        results.set("about", plan_.sentence);
        const ValueDraws draws = parameter_draws(model_, context, 400);
        const Averages averages = run_marginal(plan_, fitted(), model_, draws, context);
        if (const double error = std::ranges::max(mapped(averages.each, &Average::error)); error > 0) {
            results.set("integration_sd", error);
        }
        results.tables.push_back(means_table("means", plan_, fitted(), averages, mass_));
        if (!plan_.averaging.differences.empty()) {
            add_contrasts(averages, results);
        }
        if (results.wants_figures) {
            add_figure(averages, results);
        }
        yield_derived(model_, quantities(averages), draws.size(), context,
                      [&](std::size_t first, std::size_t count, const auto& append) {
                          for (std::size_t draw = first; draw < first + count; ++draw) {
                              append(
                                  mapped(averages.each, [&](const Average& one) { return one.draws[draw]; }));
                          }
                      });
    }

private:
    [[nodiscard]] const Response& fitted() const { return *table_->fitted.each[0]; }

    /// What a contrast compares of that sum, and what it holds fixed.
    [[nodiscard]] std::pair<std::vector<Value>, std::vector<Value>> keys_of(std::size_t sum) const {
        const std::vector<Value>& subgroup = plan_.subgroups.keys[sum / plan_.settings.size()];
        return plan_.set_names.empty() ? std::pair(subgroup, std::vector<Value>())
                                       : std::pair(plan_.settings[sum % plan_.settings.size()], subgroup);
    }

    void add_contrasts(const Averages& averages, Results& results) const {
        Table& table = results.add_table("contrasts", {"first", "second"});
        add_key_columns(table.columns, plan_.set_names.empty() ? plan_.set_names : plan_.subgroups.names);
        if (plan_.averaging.by_label) {
            table.columns.emplace_back("label");
        }
        table.columns.insert(table.columns.end(), {"mean", "sd", "low", "high", "probability_positive"});
        for (std::size_t place = plan_.averaging.sums * averages.labels; place < averages.each.size();
             ++place) {
            const auto [first, second] =
                plan_.averaging.differences[place / averages.labels - plan_.averaging.sums];
            std::vector<Value>& cells = table.rows.emplace_back(
                std::vector{joined(keys_of(first).first), joined(keys_of(second).first)});
            std::ranges::copy(keys_of(first).second, std::back_inserter(cells));
            if (plan_.averaging.by_label) {
                cells.push_back(label_value(fitted(), place % averages.labels));
            }
            const std::vector<double>& draws = averages.each[place].draws;
            averages.each[place].add_summary(mass_, cells);
            cells.emplace_back(
                static_cast<double>(std::ranges::count_if(draws, [](double draw) { return draw > 0; })) /
                static_cast<double>(draws.size()));
        }
    }

    /// "M:A", or "H - M:A".
    [[nodiscard]] std::string label_of(std::size_t place, std::size_t labels) const {
        const std::size_t sum = place / labels;
        const bool is_contrast = sum >= plan_.averaging.sums;
        const auto [first, second] =
            is_contrast ? plan_.averaging.differences[sum - plan_.averaging.sums] : std::pair(sum, sum);
        auto [key, fixed] = keys_of(second);
        if (is_contrast) {
            key = {text_of(joined(key)) + " - " + text_of(joined(keys_of(first).first))};
        }
        std::ranges::copy(fixed, std::back_inserter(key));
        if (plan_.averaging.by_label) {
            key.push_back(label_value(fitted(), place % labels));
        }
        return join(key, ":", text_of);
    }

    [[nodiscard]] std::vector<Quantity> quantities(const Averages& averages) const {
        std::vector<Quantity> all;
        const std::size_t means = plan_.averaging.sums * averages.labels;
        for (const auto& [name, first, end] : {std::tuple("means", std::size_t{0}, means),
                                               std::tuple("contrasts", means, averages.each.size())}) {
            const auto labels = mapped(indices(end - first), [&, from = first](std::size_t place) {
                return label_of(from + place, averages.labels);
            });
            if (!labels.empty()) {
                all.push_back(
                    {name, labels[0].empty()
                               ? Shape()
                               : Shape{{{labels.size(), std::make_shared<const Levels>(Levels{
                                                            std::string(name) + "_label", labels})}}}});
            }
        }
        return all;
    }

    void add_figure(const Averages& averages, Results& results) const {
        constexpr std::size_t most_lines = 60;
        const std::size_t count = plan_.averaging.sums * averages.labels;
        if (count < 2 || count > most_lines) {
            return;
        }
        Table table{"means", {"name", "mean", "low", "high"}};
        for (std::size_t place = 0; place < count; ++place) {
            const auto [mean, sd, low, high] = averages.each[place].summary(mass_);
            table.rows.push_back({label_of(place, averages.labels), mean, low, high});
        }
        results.figures.push_back(
            {"Marginal means of " + fitted().term.name,
             fmt::format("{} The bars hold {:g}%.", plan_.sentence, 100 * mass_),
             R"({"encoding": {"y": {"field": "name", "type": "nominal", "sort": null, "title": null}}, "layer": [
                {"mark": "rule", "encoding": {"x": {"field": "low", "type": "quantitative", "title": "mean", "scale": {"zero": false}}, "x2": {"field": "high"}}},
                {"mark": {"type": "point", "filled": true}, "encoding": {"x": {"field": "mean", "type": "quantitative"}}}]})",
             std::move(table)});
    }

    const Model& model_;
    double mass_;
    std::unique_ptr<RowTable> table_;
    MarginalPlan plan_;
};

} // namespace
} // namespace credence::diagnostics

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    using Type = Option::Type;
    plugin.add(StepDeclaration{
        .name = "means",
        .help =
            "Marginal means, slopes and contrasts: the expected outcome, averaged over rows in each draw.",
        .options = {{.name = "of",
                     .help = "An outcome or a `let`. By default, the only outcome that is no predictor."},
                    {"at", Type::data, "", "The rows to average over. By default, the fitted ones."},
                    {"set", Type::any, "",
                     "A column or a list: every row takes each combination of their levels in turn. A map "
                     "gives the values, as in {Days: [0, 9]}."},
                    {"by", Type::texts, "",
                     "Columns, or expressions of the data: the rows of each combination are averaged apart."},
                    {.name = "weights",
                     .help = "A column of those rows; or `equal`, for the factors crossed with equal weights "
                             "and the numbers at their means."},
                    {.name = "slope", .help = "A column: the derivative by it, in place of the value."},
                    groups_option("population",
                                  "For a group effect whose column `set`, `by` and `at` don't give: the "
                                  "average over its distribution, its centre, or each row's own."),
                    {.name = "scale",
                     .preset = "outcome",
                     .help = "That of the outcome, or that of the linear predictor.",
                     .choices = {"outcome", "link"}},
                    {.name = "contrasts",
                     .help = "Differences among the combinations of `set`, or else of `by`: of each pair, or "
                             "of each from the first.",
                     .choices = {"pairwise", "baseline"}},
                    mass_option()},
        .needs_model = true,
        .yields = {Draws::derived},
        .make = [](const StepSetup& setup) { return std::make_unique<diagnostics::Means>(setup); }});
}
