#include "support/catch.hpp"
#include "world.hpp"

#include <algorithm>
#include <set>

using namespace credence;
using namespace credence::testing;

namespace {

/// The largest gap between P(x, y, z) P(z) and P(x, z) P(y, z).
double dependence(const World& world, const Numbers& from, const Numbers& to, const Numbers& given) {
    double largest = 0;
    for (const Setting& known : world.settings(given)) {
        const double base = world.probability(known);
        for (const Setting& first : world.settings(from)) {
            const double with_first = world.probability(merged(known, first));
            for (const Setting& second : world.settings(to)) {
                largest = std::max(largest,
                                   std::abs(world.probability(merged(merged(known, first), second)) * base -
                                            with_first * world.probability(merged(known, second))));
            }
        }
    }
    return largest;
}

/// How far the adjustment formula is from the true effect, with the treatments and outcomes at one setting.
double bias(const World& world, const Numbers& treatments, const Numbers& outcomes, const Numbers& controls) {
    const Setting set = world.settings(treatments)[0];
    const Setting event = world.settings(outcomes)[0];
    double sum = 0;
    for (const Setting& stratum : world.settings(controls)) {
        const Setting both = merged(stratum, set);
        sum += world.probability(merged(both, event)) / world.probability(both) * world.probability(stratum);
    }
    return std::abs(sum - world.probability(event, set));
}

std::set<std::string> sets_of(const Value& sets) {
    std::set<std::string> found;
    for (const Value& set : std::get<Value::List>(sets.content()).items) {
        std::string text;
        for (const Value& name : std::get<Value::List>(set.content()).items) {
            text += (text.empty() ? "" : ", ") + name.text();
        }
        found.insert("[" + text + "]");
    }
    return found;
}

Results answer(const std::string& edges, const std::string& question) {
    return run("steps:\n  - dag: {edges: " + edges + "}\n  - " + question).steps[1].results;
}

std::string graph_file(const std::string& text) {
    return "steps:\n  - dag: {file: " + write_file(fresh_folder() / "graph.txt", text).string() + "}\n";
}

} // namespace

TEST_CASE("d-separation is independence in a random network") {
    int separated = 0;
    for (std::uint64_t seed = 0; seed < 150; ++seed) {
        Random random(seed);
        const World world(random, {.observed = 6, .density = 0.3});
        const Numbers order = shuffled(6, random);
        const std::size_t shape = random() % 4;
        const Numbers from = subset(order, shape == 0 ? 0b101 : 0b1);
        const Numbers to = subset(order, shape == 1 ? 0b110 : 0b10);
        const Numbers given = subset(order, random() & (shape < 2 ? 0b111000U : 0b111100U));
        const std::string pipeline = "steps:\n" + world.dag_step() + "  - independence: {x: " + yaml(from) +
                                     ", y: " + yaml(to) + ", given: " + yaml(given) + "}";
        INFO(pipeline);
        const Results results = run(pipeline).steps[1].results;
        const bool says = truth(results.value("separated"));
        CHECK(says == (dependence(world, from, to, given) < 1e-14));
        const auto& paths = results.table("paths").rows;
        CHECK(says ==
              std::none_of(paths.begin(), paths.end(), [](const auto& row) { return truth(row[1]); }));
        separated += says ? 1 : 0;
    }
    CHECK(separated > 20);
    CHECK(separated < 130);
}

TEST_CASE("a set is valid just if adjusting for it gives the effect, and the minimal ones are listed") {
    int with_several = 0;
    int with_none = 0;
    for (std::uint64_t seed = 0; seed < 120; ++seed) {
        Random random(seed);
        const World world(random, {.observed = 6, .latent = seed % 2});
        const Numbers order = shuffled(6, random);
        const Numbers treatments = subset(order, seed % 5 == 0 ? 0b101 : 0b1);
        const Numbers outcomes = subset(order, seed % 5 == 1 ? 0b110 : 0b10);
        Numbers others = subset(order, seed % 5 < 2 ? 0b111000 : 0b111100);
        std::sort(others.begin(), others.end());
        const std::size_t tested = random() % (std::size_t{1} << others.size());
        const std::string pipeline =
            "steps:\n" + world.dag_step() + "  - adjustment: {treatment: " + yaml(treatments) +
            ", outcome: " + yaml(outcomes) + ", test: " + yaml(subset(others, tested)) + "}";
        INFO(pipeline);
        const Results results = run(pipeline).steps[1].results;
        Numbers valid;
        std::set<std::string> minimal;
        for (std::size_t bits = 0; bits < std::size_t{1} << others.size(); ++bits) {
            if (bias(world, treatments, outcomes, subset(others, bits)) < 1e-13) {
                if (std::none_of(valid.begin(), valid.end(),
                                 [&](std::size_t part) { return (part & bits) == part; })) {
                    minimal.insert(yaml(subset(others, bits)));
                }
                valid.push_back(bits);
            }
        }
        CHECK(truth(results.value("valid")) == (std::count(valid.begin(), valid.end(), tested) > 0));
        CHECK(sets_of(results.value("minimal_sets")) == minimal);
        with_several += minimal.size() > 1 ? 1 : 0;
        with_none += minimal.empty() ? 1 : 0;
    }
    CHECK(with_several > 0);
    CHECK(with_none > 0);
}

TEST_CASE("each back door may be blocked at any of its variables") {
    const std::string edges = "[x -> y, x <- a <- b -> c -> y, x <- d <- e -> y, x <- f -> g -> y]";
    CHECK(sets_of(answer(edges, "adjustment: {treatment: x, outcome: y}").value("minimal_sets")).size() ==
          12);
    const Results capped = answer(edges, "adjustment: {treatment: x, outcome: y, max_sets: 5}");
    CHECK(sets_of(capped.value("minimal_sets")).size() == 5);
    CHECK_THAT(capped.warnings.at(0), ContainsSubstring("max_sets"));
}

TEST_CASE("answers name the path, and what opens or blocks it") {
    const auto explanation = [](const std::string& question) {
        return answer("[z -> x -> m -> y, z -> y, x -> c <- y, c -> d]", question)
            .value("explanation")
            .text();
    };
    CHECK_THAT(explanation("independence: {x: m, y: z}"), ContainsSubstring("m <- x <- z is open"));
    CHECK_THAT(explanation("independence: {x: x, y: y, given: [m, z, d]}"),
               ContainsSubstring("the collider c is opened by its effect d"));
    CHECK_THAT(explanation("adjustment: {treatment: x, outcome: y, test: []}"),
               ContainsSubstring("the fork at z"));
    CHECK_THAT(explanation("adjustment: {treatment: x, outcome: y, test: [z, m]}"),
               ContainsSubstring("m is a mediator, on x -> m -> y"));
    CHECK_THAT(explanation("adjustment: {treatment: x, outcome: y, test: [z, d]}"),
               ContainsSubstring("d is an effect of the outcome"));
}

TEST_CASE("DOT and dagitty give the graph that they draw") {
    const std::string text = GENERATE(
        "digraph G { node [shape=box]; u [latent=true] /* z -> y */ u -> {\"the dose\" y}; \"the "
        "dose\" -> y }",
        "dag { u [l] u -> {\"the \" + \"dose\" y} \"the \\\ndose\" -> y }",
        "digraph { u [latent=1] subgraph s { y } u -> subgraph s { \"the dose\" } \"the dose\" -> y }",
        "dag { \"the dose\" [exposure] y <- \"the dose\"; y <-> \"the dose\" }");
    const Results results =
        run(graph_file(text) + "  - adjustment: {treatment: the dose, outcome: y}").steps[1].results;
    CHECK(sets_of(results.value("minimal_sets")).empty());
    CHECK_THAT(results.value("explanation").text(), ContainsSubstring("is latent"));
}

TEST_CASE("a node's own mark in DOT overrides the default") {
    const std::string text =
        "digraph { node [observed=no]; z [observed=yes]; u -> z; u -> x; z -> y; x -> y; "
        "{x y} [latent=false] }";
    const RunReport report = run(graph_file(text) + "  - identify: {treatment: x, outcome: y}");
    CHECK(report.steps[1].results.value("estimand").text() == "sum_{z} P(y | x, z) P(z)");
}

TEST_CASE("an edge in DOT points where its arrowheads do") {
    const auto confounded = [](const std::string& edge) {
        return graph_file("digraph { x -> y; z -> y; " + edge + " }") +
               "  - identify: {treatment: x, outcome: y}";
    };
    const std::string edge =
        GENERATE("z -> x [dir=both, arrowtail=none, arrowhead=normal]", "x -> z [dir=both, arrowhead=none]",
                 "x -> z [dir=back, arrowhead=normal]");
    CHECK(run(confounded(edge)).steps[1].results.value("estimand").text() == "sum_{z} P(y | x, z) P(z)");
    CHECK_THAT(refusal(confounded("z -> x [arrowhead=none]")), ContainsSubstring("no sure direction"));
    CHECK_THAT(refusal(confounded("z -> x [dir=both, arrowtail=odot]")),
               ContainsSubstring("no sure direction"));
}

TEST_CASE("a mistyped arrow in a file is not taken for a variable") {
    for (const std::string arrow : {" => ", "=>", " <-- ", "<--", " ->> ", " > ", " - ", " ~ "}) {
        CHECK_THAT(refusal(graph_file("dag { a" + arrow + "b }")),
                   ContainsSubstring("neither an arrow nor a name"));
    }
    CHECK(refusal(graph_file("dag { -1 -> x-ray [beta=-.5] \">\" -> a.b }")) == "accepted");
}

TEST_CASE("a faulty graph or question is refused with its cause") {
    const std::string graph = "steps:\n  - dag: {edges: [smoking -> cancer]}\n";
    CHECK_THAT(refusal("steps: [dag: {edges: [z -> a, a -> b, b -> c, c -> a]}]"),
               ContainsSubstring("cycle: a -> b -> c -> a"));
    std::string ring = "dag { v0";
    for (int place = 1; place <= 1000; ++place) {
        ring += " -> v" + std::to_string(place % 1000);
    }
    CHECK_THAT(refusal(graph_file(ring + " }")), ContainsSubstring("cycle: v0 -> ... -> v971 -> v972"));
    CHECK_THAT(refusal("steps: [dag: {edges: [a - b]}]"), ContainsSubstring("has no arrow"));
    CHECK_THAT(refusal("steps: [dag: {edges: [gene -> b], latent: [gnee]}]"),
               ContainsSubstring("mean 'gene'"));
    CHECK_THAT(refusal(graph_file("digraph {\n a -- b }")),
               ContainsSubstring(":2:4: this edge has no direction"));
    CHECK_THAT(refusal(graph_file("dag { a <-@ b }")), ContainsSubstring("no direction"));
    CHECK_THAT(refusal(graph_file("dag { a [s] a -> b }")), ContainsSubstring("selected"));
    CHECK_THAT(refusal(graph_file("dag { a + b -> c }")), ContainsSubstring("{a b}"));
    CHECK_THAT(refusal(graph_file("digraph { a -> subgraph s b }")), ContainsSubstring("expected '{'"));
    CHECK_THAT(refusal(graph_file("digraph { a -> ")), ContainsSubstring("the file ends"));
    CHECK_THAT(refusal(graph + "  - independence: {x: cancer, y: cancer}"),
               ContainsSubstring("already in `x`"));
    CHECK_THAT(failure(graph + "  - adjustment: {treatment: smokng, outcome: cancer}"),
               ContainsSubstring("mean 'smoking'"));
    CHECK_THAT(refusal("steps: [independence: {x: a, y: b}]"), ContainsSubstring("put `dag`"));
}
