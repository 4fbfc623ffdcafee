#include "graph/graph_figure.hpp"
#include "graph/question.hpp"
#include "learning/dependence.hpp"
#include "learning/equations.hpp"
#include "learning/observations.hpp"
#include "learning/strength.hpp"
#include "learning/structure.hpp"
#include "limits.hpp"

#include <credence/detail/lists.hpp>
#include <credence/plugin.hpp>

#include <fmt/format.h>

#include <mutex>

namespace credence::causal {
namespace {

Names chosen_columns(const Options& options, const Names& columns) {
    Names names = columns;
    if (options.has("variables")) {
        names.clear();
        for (const Config& name : options.config("variables").items()) {
            if (!contains(columns, name.text())) {
                throw InputError(name.position(), fmt::format("the data has no column '{}'", name.text()),
                                 suggest(name.text(), columns));
            }
            if (contains(names, name.text())) {
                throw InputError(name.position(), fmt::format("'{}' is repeated", name.text()));
            }
            names.push_back(name.text());
        }
    } else if (options.has("counts")) {
        std::erase(names, options.text("counts"));
    }
    if (names.size() < 2 || names.size() > limit::learnt_variables) {
        throw InputError(fmt::format("learn_structure needs from 2 to {} columns of data, and has {}",
                                     limit::learnt_variables, names.size()),
                         "name a table under `data`, and choose among its columns with `variables`");
    }
    return names;
}

/// The restarts of a local search, and the most work of an exact one: a few seconds for the graph itself, and
/// far less for each resample's.
struct Effort {
    std::size_t restarts;
    double exact_work;
};
constexpr Effort main_effort{100, 4e8};
constexpr Effort resample_effort{2, 2e7};

struct Found {
    /// Empty if the required arrows leave a variable no noise.
    std::vector<Nodes> parents{};
    std::vector<Nodes> compelled{};
    double score = 0;
    bool exact = false;

    void exchange(State& state) {
        state(parents);
        state(compelled);
    }
};

/// What a graph is learnt from.
struct Problem {
    /// With no arrows.
    Dag variables;
    Cases cases;
    Constraints constraints;
    /// The warnings and notes from reading.
    Results remarks;
    /// From all the cases. A resample's local search starts from its order.
    Found found{};
    Nodes order{};
};

class LearnStructure final : public Step {
public:
    explicit LearnStructure(const StepSetup& setup) : options_(setup.options()), observations_(setup, true) {
        if (const LabelledData* data = observations_.given()) {
            std::ignore = Constraints(options_, Dag::of(chosen_columns(options_, data->names()), {}));
        }
    }

    [[nodiscard]] std::vector<Need> needs() const override { return observations_.needs({}); }

    void run(StepContext& context) override {
        Results& results = context.results();
        const Problem& given = problem(context);
        results.warnings = given.remarks.warnings;
        results.notes = given.remarks.notes;
        const Found& found = given.found;
        const auto dag = std::make_shared<Dag>(Dag::of(given.variables.names(), found.parents));
        for (Node node = 0; node < dag->size(); ++node) {
            dag->set_continuous(node, given.cases.continuous(node));
        }
        results.set("score", found.score);
        results.set("exact", found.exact);
        if (const Nodes measured = given.cases.by_kind(dag->order()).second; !measured.empty()) {
            results.set("continuous", name_list(*dag, measured));
        }
        const bool hides = warn_of_hidden(given, *dag, context);
        const std::size_t unoriented =
            report_edges(*dag, found.compelled, hides, resample(dag->size(), context), results);
        dag->caveat =
            "the graph was learnt from data, so its arrows are causes only if no common cause is unmeasured";
        if (unoriented > 0) {
            dag->caveat += fmt::format(", and the data can't orient {} of them", unoriented);
        }
        dag->caveat +=
            report_unfit(given, *dag, results)
                ? ", and some point from a discrete variable only because a network can't hold the reverse"
                : "";
        dag->caveat += ": state what you know with `dag`";
        dag->counts = observations_.counts_name();
        context.yield(Dag::product, dag);
    }

    void job(std::size_t number, StepContext& context, State& answer) const override {
        const Problem& given = problem(context);
        Found found = search(given.cases.resampled(context.random(2 * number + 1)), given, resample_effort,
                             context.random(2 * number + 2), context);
        answer(found);
    }

private:
    /// Read and solved once in each process.
    const Problem& problem(StepContext& context) const {
        const std::scoped_lock lock(mutex_);
        if (problem_) {
            return *problem_;
        }
        Dag variables = Dag::of(chosen_columns(options_, observations_.table(context).names()), {});
        Results remarks;
        Cases cases = observations_.read(
            variables,
            {.missing_hint = "to leave out such rows, add `missing: drop` to the data source; to leave out "
                             "the column, list the others in `variables`"},
            context, remarks);
        cases.require_few_states(variables.names());
        if (cases.total <= 1.001) {
            throw InputError("learn_structure needs more than one case",
                             "`counts` must be numbers of cases, not shares");
        }
        require_noise(variables, cases);
        for (const Node node : cases.by_kind(variables.order()).second) {
            variables.set_continuous(node, true);
            if (options_.text("score") == "bdeu") {
                throw InputError(options_.config("score").position(),
                                 fmt::format("bdeu scores only discrete variables, and '{}' is continuous",
                                             variables.name(node)),
                                 "use bic");
            }
        }
        Constraints constraints(options_, variables);
        Problem made{std::move(variables), std::move(cases), std::move(constraints), std::move(remarks)};
        made.found = search(made.cases, made, main_effort, context.random(0), context);
        if (made.found.parents.empty()) {
            throw InputError(options_.config("require").position(),
                             "the required arrows leave a continuous variable too few cases, or no noise, "
                             "under some states of its parents");
        }
        made.order = Dag::of(made.variables.names(), made.found.parents).order();
        problem_ = std::make_unique<const Problem>(std::move(made));
        return *problem_;
    }

    [[nodiscard]] Found search(const Cases& cases, const Problem& given, const Effort& effort, Random random,
                               StepContext& context) const {
        const Constraints& constraints = given.constraints;
        Score score(cases, options_.text("score") == "bdeu"
                               ? std::optional(options_.number("equivalent_sample_size"))
                               : std::nullopt);
        if (score.total(constraints.required) == -infinity) {
            return {};
        }
        const Progress progress = [&](double fraction) { context.progress(fraction); };
        const bool exact = !options_.has("restarts") && exact_work(cases) <= effort.exact_work;
        const std::size_t restarts = options_.has("restarts")
                                         ? options_.count("restarts") * effort.restarts / main_effort.restarts
                                         : effort.restarts;
        const std::vector<Set> parents =
            exact ? best_graph(score, constraints, progress)
                  : good_graph(score, constraints, given.order, restarts, random, progress);
        return {mapped(parents, listed), mapped(compelled_parents(parents, constraints), listed),
                score.total(parents), exact};
    }

    Strengths resample(std::size_t variables, StepContext& context) const {
        const std::size_t count = options_.count("bootstrap");
        Strengths strengths(variables);
        for (State& answer : count > 0 ? context.run_jobs(count) : std::vector<State>()) {
            Found found;
            answer(found);
            if (!found.parents.empty()) {
                strengths.add(found.parents, found.compelled);
            }
        }
        if (strengths.graphs() < count) {
            context.results().warnings.push_back(
                fmt::format("{} of {} resamples had too few cases for the required arrows, and are left out",
                            count - strengths.graphs(), count));
        }
        return strengths;
    }

    /// Says where the kinds of the variables have decided in place of the data. Gives whether they turned an
    /// arrow.
    static bool report_unfit(const Problem& problem, const Dag& dag, Results& results) {
        std::vector<std::string> barred;
        Constraints wider = problem.constraints;
        for (Node to = 0; to < dag.size(); ++to) {
            wider.allowed[to] |= wider.unfit[to];
            for (const Node from : listed(wider.unfit[to])) {
                if (!problem.constraints.allowed[from][to] &&
                    !dependence_of(problem.cases, from, to, 0.001).empty()) {
                    barred.push_back(dag.name(from) + " -> " + dag.name(to));
                }
            }
        }
        if (!barred.empty()) {
            results.warnings.push_back(fmt::format("the graph may miss {}: a continuous variable can't have "
                                                   "a discrete child, and the constraints "
                                                   "forbid the reverse. Group its values into a few states",
                                                   join(barred, ", ")));
        }
        std::vector<Set> parents(dag.size());
        for (Node to = 0; to < dag.size(); ++to) {
            std::ranges::for_each(dag.parents(to), [&](Node from) { parents[to].set(from); });
        }
        std::vector<std::string> assumed;
        const std::vector<Set> compelled = compelled_parents(parents, wider);
        for (Node to = 0; to < dag.size(); ++to) {
            for (const Node from : without(problem.found.compelled[to], listed(compelled[to]))) {
                assumed.push_back(dag.name(from) + " -> " + dag.name(to));
            }
        }
        if (!assumed.empty()) {
            results.notes.push_back(fmt::format("the data can't orient {}: each counts as oriented only "
                                                "because a continuous variable can't have a discrete child",
                                                join(assumed, ", ")));
        }
        return !assumed.empty();
    }

    /// Two variables with no ancestor in common, themselves included, are independent by the graph. Gives
    /// whether the data says otherwise of some.
    static bool warn_of_hidden(const Problem& problem, const Dag& dag, StepContext& context) {
        const Cases& cases = problem.cases;
        const std::vector<Set>& allowed = problem.constraints.allowed;
        const auto describe = [&](Node node) {
            return cases.continuous(node) ? "continuous" : std::to_string(cases.states[node].size());
        };
        constexpr double false_alarms = 0.001;
        constexpr std::size_t most_listed = 3;
        const std::size_t count = dag.size();
        const auto ancestry = mapped(indices(count), [&](Node node) { return dag.ancestors({node}); });
        const double level = false_alarms * 2 / static_cast<double>(count * (count - 1));
        std::vector<std::string> found;
        for (Node second = 1; second < count && found.size() < most_listed; ++second) {
            for (Node first = 0; first < second && found.size() < most_listed; ++first) {
                bool related = !allowed[first][second] && !allowed[second][first];
                for (Node node = 0; node < count; ++node) {
                    related = related || (ancestry[first][node] && ancestry[second][node]);
                }
                if (const std::string sign = related ? "" : dependence_of(cases, first, second, level);
                    !sign.empty()) {
                    found.push_back(fmt::format("'{}' and '{}' ({} and {} states) are {}", dag.name(first),
                                                dag.name(second), describe(first), describe(second), sign));
                }
                context.progress(1);
            }
        }
        if (!found.empty()) {
            context.results().warnings.push_back(
                fmt::format("the graph misses dependence: {}. The score counts every distinct value as a "
                            "state with no order, and its penalty for so many parameters outweighs the gain "
                            "from {} cases: group the values into a few states, such as low, middle and "
                            "high, or list measurements under `continuous`",
                            fmt::join(found, "; "), number_text(cases.total)));
        }
        return !found.empty();
    }

    /// Gives how many could point either way.
    static std::size_t report_edges(const Dag& dag, const std::vector<Nodes>& compelled, bool hides,
                                    const Strengths& strengths, Results& results) {
        Table& table = results.add_table("edges", {"from", "to", "oriented"});
        Marks marks;
        std::string undecided;
        for (const Node node : dag.order()) {
            for (const Node parent : dag.parents(node)) {
                table.rows.push_back({dag.name(parent), dag.name(node), contains(compelled[node], parent)});
                if (strengths.graphs() > 0) {
                    table.rows.back().emplace_back(marks.strengths[{parent, node}] =
                                                       strengths.present(parent, node));
                }
                if (!contains(compelled[node], parent)) {
                    marks.unoriented.push_back({parent, node});
                    undecided += (undecided.empty() ? "" : ", ") + path_text(dag, marks.unoriented.back());
                }
            }
        }
        results.set("explanation",
                    table.rows.empty() && hides ? "The variables depend on each other, but no arrow gains as "
                                                  "much as the score's penalty for it."
                    : table.rows.empty() ? "No arrow gains as much as the score's penalty for it. A weak "
                                           "dependence may need more cases to show."
                    : undecided.empty()
                        ? "Every graph that may be learnt and has the same independences has these arrows."
                        : fmt::format("The data can't orient {}: each points the other way in some graph "
                                      "that fits just as well.",
                                      undecided));
        if (strengths.graphs() > 0) {
            table.columns.emplace_back("present");
            results.set("stability", strengths.report(dag, results));
        }
        add_graph_figure(results, dag, marks, "The learnt graph",
                         "Arrows show dependence. They are causes only if no common cause is unmeasured.");
        return marks.unoriented.size();
    }

    Options options_;
    Observations observations_;
    mutable std::mutex mutex_;
    mutable std::unique_ptr<const Problem> problem_;
};

} // namespace
} // namespace credence::causal

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    using Type = Option::Type;
    plugin.add(StepDeclaration{
        .name = "learn_structure",
        .help = "Finds the graph that scores best on complete data, and says which of its arrows "
                "the data can't orient.",
        .options = causal::Constraints::with_options(
            {{.name = "score",
              .preset = "bic",
              .help = "The penalised log likelihood, or the log evidence under a uniform Dirichlet prior.",
              .choices = {"bic", "bdeu"}},
             {.name = "equivalent_sample_size",
              .type = Type::number,
              .preset = "1",
              .help = "The weight of that prior, in cases.",
              .range = {1e-6, 1e6, true, true}},
             {.name = "variables", .type = Type::texts, .help = "The columns to use. By default, all."},
             {.name = "restarts",
              .type = Type::number,
              .help = "Searches locally, and resumes this many times from a shaken order. By default "
                      "the search is exact if that is quick, and otherwise this is 100.",
              .range = range::whole(0, 100'000)},
             {.name = "bootstrap",
              .type = Type::number,
              .preset = "0",
              .help = "Learns a graph from this many resamples of the cases too, to tell how sure each arrow "
                      "is. Each has a fiftieth of the restarts.",
              .range = range::whole(0, 100'000)},
             causal::Observations::counts_option(),
             causal::Observations::continuous_option()}),
        .yields = {Yield::saved<causal::Dag>()},
        .make = [](const StepSetup& setup) { return std::make_unique<causal::LearnStructure>(setup); }});
}
