#include "graph/question.hpp"
#include "learning/expectation.hpp"
#include "learning/learnt.hpp"
#include "learning/observations.hpp"
#include "limits.hpp"

#include <credence/detail/lists.hpp>
#include <credence/plugin.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>

namespace credence::causal {
namespace {

constexpr const char* lines = R"({
  "width": 480, "height": 240, "mark": {"type": "line", "clip": true},
  "encoding": {
    "x": {"field": "iteration", "type": "quantitative", "scale": {"type": "log"}},
    "y": {"field": "log_likelihood", "type": "quantitative", "title": "log likelihood", "scale": {"zero": false}},
    "detail": {"field": "restart"},
    "color": {"field": "start", "type": "nominal", "title": null,
              "scale": {"domain": ["kept", "other"], "range": ["#0072b2", "#bbbbbb"]}}}})";

using Climbs = std::vector<Expectation::Climb>;

/// A list of names, or a number. For a number, the `known` names come first, and numerals fill up.
Names named_states(const Config& value, Names known) {
    const bool listed = value.kind() == Config::Kind::list;
    const double count = listed ? static_cast<double>(value.items().size()) : value.number();
    if (const Range allowed = range::whole(1, limit::states); !allowed.holds(count)) {
        throw InputError(value.position(), "the number of states must be " + allowed.describe());
    }
    Names states = std::move(known);
    states.resize(listed ? 0 : std::min(states.size(), static_cast<std::size_t>(count)));
    for (std::size_t next = 0; static_cast<double>(states.size()) < count; ++next) {
        const std::string name = listed ? value.items()[next].text() : std::to_string(next + 1);
        if (!name.empty() && !contains(states, name)) {
            states.push_back(name);
        } else if (listed) {
            throw InputError(value.items()[next].position(), "each state needs a name of its own");
        }
    }
    return states;
}

bool same_arrows(const Dag& first, const Dag& second) {
    return first.size() == second.size() &&
           std::all_of(first.order().begin(), first.order().end(), [&](Node node) {
               const std::optional<Node> other = second.find(first.name(node));
               return other &&
                      first.sorted_names(first.parents(node)) == second.sorted_names(second.parents(*other));
           });
}

/// Each row is uniform on its simplex.
Tables random_tables(const Network& network, Random random) {
    Tables tables = zero_counts(network);
    for (std::vector<double>& table : tables) {
        std::generate(table.begin(), table.end(), [&] { return random.exponential(); });
    }
    return normalised(network, std::move(tables), 0);
}

void report_trace(const Climbs& climbs, std::size_t kept, bool smoothed, Results& results) {
    Table& trace = results.add_table("trace", {"iteration", "log_likelihood"});
    for (const Expectation::Point& point : climbs[kept].trace) {
        trace.rows.push_back({trace.rows.size() + 1, point.log_likelihood});
        if (smoothed) {
            trace.rows.back().emplace_back(point.objective);
        }
    }
    if (smoothed) {
        trace.columns.emplace_back("objective");
    }
    constexpr std::size_t most_lines = 30;
    Table& ends = results.add_table("restarts", {"restart", "log_likelihood", "iterations"});
    Table drawn{"traces", {"restart", "start", "iteration", "log_likelihood"}};
    for (std::size_t restart = 0; restart < climbs.size(); ++restart) {
        const std::vector<Expectation::Point>& points = climbs[restart].trace;
        ends.rows.push_back({restart + 1, climbs[restart].point.log_likelihood, points.size()});
        for (std::size_t done = 1; done <= points.size() && (restart < most_lines || restart == kept);
             done += 1 + done / 16) {
            drawn.rows.push_back({restart == kept ? climbs.size() : restart,
                                  restart == kept ? "kept" : "other", done, points[done - 1].log_likelihood});
        }
    }
    if (results.wants_figures) {
        results.figures.push_back(
            {"The climb from each start",
             "Each line should level off. Lines that end lower have found local maxima.", lines,
             std::move(drawn)});
    }
}

void report_responsibilities(const Expectation& expectation, const Network& network, const Cases& cases,
                             Results& results) {
    Table& table = results.add_table("responsibilities", {"row", "variable", "state", "probability"});
    for (std::size_t row = 0; row < cases.of_row.size(); ++row) {
        if (table.rows.size() >= limit::result_rows) {
            results.warnings.push_back(fmt::format("`responsibilities` covers only the first {} rows", row));
            return;
        }
        const Tables found = cases.of_row[row] == Cases::unused
                                 ? Tables()
                                 : expectation.responsibilities(network.tables, cases.of_row[row]);
        for (Node node = 0; node < found.size(); ++node) {
            for (std::size_t state = 0; state < found[node].size(); ++state) {
                table.rows.push_back(
                    {row + 1, network.name(node), network.states(node)[state], found[node][state]});
            }
        }
    }
}

class Em final : public Step {
public:
    explicit Em(const StepSetup& setup)
        : options_(setup.options()),
          observations_(setup, false), rules_{options_.count("iterations"), options_.number("tolerance"),
                                              options_.number("pseudo_count")} {
        for (const Config::Entry& entry : options_.config("states").entries()) {
            named_states(entry.value, {});
        }
    }

    [[nodiscard]] std::vector<Need> needs() const override {
        return observations_.needs(options_.has("from") ? std::vector{graph_need()}
                                                        : std::vector{graph_need(), network_need(true)});
    }

    void run(StepContext& context) override {
        Results& results = context.results();
        const Network* start = find_start(context);
        const Dag& graph = start != nullptr ? *start : *find_graph(context);
        Cases::Request request = describe(graph, observations_.table(context), results);
        const Nodes hidden = members(request.skipped);
        for (Node node = 0; start != nullptr && node < graph.size(); ++node) {
            start = request.states[node].size() == start->state_count(node) ? start : nullptr;
        }
        const Cases cases = observations_.read(graph, std::move(request), context, results);
        const auto network = std::make_shared<Network>(graph, cases.states);
        network->tables = start != nullptr ? start->tables : network->tables;
        network->counts = observations_.counts_name(graph);
        const Expectation expectation(*network, cases);
        const bool from_tables = start != nullptr || hidden.empty();
        Climbs climbs(options_.has("restarts") ? options_.count("restarts") : from_tables ? 1 : 10);
        const std::size_t kept = climb_all(expectation, *network, from_tables, climbs, context);

        const Expectation::Climb& best = climbs[kept];
        network->tables = best.tables;
        results.set("start", start != nullptr ? "the earlier network" : from_tables ? "uniform" : "random");
        results.set("hidden", name_list(graph, hidden));
        results.set("iterations", best.trace.size());
        report_learnt(results, *network, best.counts, best.point.log_likelihood, cases.total,
                      rules_.pseudo_count);
        report_trace(climbs, kept, rules_.pseudo_count > 0, results);
        report_responsibilities(expectation, *network, cases, results);
        warn(*network, hidden, climbs, best, results);
        yield_network(context, network);
    }

private:
    /// An earlier network, unless a later graph has other arrows.
    [[nodiscard]] const Network* find_start(const StepContext& context) const {
        const Dag& graph = *find_graph(context);
        const Network* network = dynamic_cast<const Network*>(&graph);
        if (network != nullptr || options_.has("from")) {
            return network;
        }
        network = find_network(context);
        return network != nullptr && same_arrows(graph, *network) ? network : nullptr;
    }

    /// Finds each variable's states, and whether it is hidden.
    [[nodiscard]] Cases::Request describe(const Dag& graph, LabelledData& data, Results& results) const {
        Cases::Request request{.states = known_states(graph)};
        Flags expected(graph.size());
        const Names columns = data.names();
        const auto levels = [&](const std::string& name) {
            return contains(columns, name) ? data.read(name).levels->labels : Names();
        };
        for (const auto& [name, value] : options_.config("states").entries()) {
            Names& states = request.states[graph.node(name)];
            states = named_states(value, states.empty() ? levels(name.text()) : states);
            expected[graph.node(name)] = true;
        }
        Names others = columns;
        std::erase_if(others, [&](const std::string& name) { return graph.find(name).has_value(); });
        for (Node node = 0; node < graph.size(); ++node) {
            const std::string& name = graph.name(node);
            request.skipped.push_back(levels(name).empty());
            const std::string near =
                request.skipped.back() && !graph.latent(node) ? suggest(name, others) : "";
            if (request.skipped.back() && request.states[node].empty() && !columns.empty()) {
                throw InputError(
                    fmt::format("'{}' is not in the data, and its number of states is not given", name),
                    near.ends_with('?') ? near
                                        : fmt::format("if it is hidden, add `states: {{{}: 2}}`", name));
            }
            if (near.ends_with('?') && !expected[node]) {
                results.warnings.push_back(
                    fmt::format("the data has no column '{}', so it is taken as hidden; {}", name, near));
            }
        }
        return request;
    }

    /// Gives the best, the first of equals. The others keep only their traces.
    std::size_t climb_all(const Expectation& expectation, const Network& network, bool from_tables,
                          Climbs& climbs, StepContext& context) const {
        std::atomic<std::size_t> finished = 0;
        std::mutex mutex;
        std::optional<std::size_t> kept;
        parallel_for(climbs.size(), [&](std::size_t restart) {
            Expectation::Climb climb = expectation.climb(
                restart == 0 && from_tables ? network.tables
                                            : random_tables(network, context.random(restart)),
                rules_, [&](std::size_t done) {
                    context.progress((static_cast<double>(finished) +
                                      static_cast<double>(done) / static_cast<double>(rules_.iterations)) /
                                     static_cast<double>(climbs.size()));
                });
            const std::lock_guard lock(mutex);
            ++finished;
            climbs[restart] = std::move(climb);
            if (kept) {
                const bool better = std::pair(climbs[restart].point.objective, *kept) >
                                    std::pair(climbs[*kept].point.objective, restart);
                Expectation::Climb& worse = climbs[better ? *kept : restart];
                worse.tables = worse.counts = {};
                kept = better ? restart : *kept;
            } else {
                kept = restart;
            }
        });
        return kept.value_or(0);
    }

    void warn(const Network& network, const Nodes& hidden, const Climbs& climbs,
              const Expectation::Climb& best, Results& results) const {
        const auto as_high = [&](const Expectation::Climb& climb) {
            return best.point.objective - climb.point.objective <
                   0.01 + 1e-6 * std::abs(best.point.objective);
        };
        if (rules_.tolerance > 0 && !best.converged) {
            results.warnings.push_back(fmt::format(
                "em had not converged after {} iterations: raise `iterations`", best.trace.size()));
        } else if (rules_.tolerance > 0 && climbs.size() > 1 &&
                   std::count_if(climbs.begin(), climbs.end(), as_high) == 1) {
            results.warnings.push_back(fmt::format(
                "only one of {} starts reached the best maximum, so a higher one may exist: raise `restarts`",
                climbs.size()));
        }
        double patterns = 1;
        for (const Node node : without(network.order(), hidden)) {
            patterns *= static_cast<double>(network.state_count(node));
        }
        if (static_cast<double>(network.parameter_count()) >= patterns) {
            results.warnings.push_back(fmt::format(
                "the tables have {} free numbers, and the observed variables can determine only {}, so other "
                "tables fit as well: don't trust what these say of {}",
                network.parameter_count(), patterns - 1, network.in_words(hidden)));
        }
    }

    Options options_;
    Observations observations_;
    Expectation::Rules rules_;
};

} // namespace
} // namespace credence::causal

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    using Type = Option::Type;
    plugin.add(StepDeclaration{
        .name = "em",
        .help = "Learns a network's tables from data with hidden variables or missing cells, by "
                "expectation-maximisation. It starts from an earlier network, if there is one.",
        .options = {{.name = "states",
                     .type = Type::map,
                     .preset = "{}",
                     .help = "For each hidden variable, its number of states or a list of their names."},
                    {.name = "restarts",
                     .type = Type::number,
                     .help = "Starts to try, in parallel. By default 10 if variables are hidden and there is "
                             "no earlier network, and otherwise 1.",
                     .range = range::whole(1, 1000)},
                    {.name = "iterations",
                     .type = Type::number,
                     .preset = "2000",
                     .help = "The most updates from each start.",
                     .range = range::whole(1, 1'000'000)},
                    {.name = "tolerance",
                     .type = Type::number,
                     .preset = "1e-10",
                     .help = "Stops when an update gains less than this share of the log likelihood. With 0, "
                             "every iteration runs.",
                     .range = range::non_negative},
                    causal::pseudo_count_option(),
                    causal::Observations::counts_option()},
        .yields = causal::network_products(),
        .make = [](const StepSetup& setup) { return std::make_unique<causal::Em>(setup); }});
}
