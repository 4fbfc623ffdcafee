#include "support/catch.hpp"
#include "world.hpp"

#include <algorithm>

using namespace credence;
using namespace credence::testing;

namespace {

using Sample = std::vector<Setting>;

/// Arbitrary rows of the first `columns` variables. The first has every cell, and later ones may lack some.
Sample random_rows(const World& world, std::size_t columns, Random& random) {
    Sample rows(30);
    for (Setting& row : rows) {
        for (const std::size_t variable : first_numbers(columns)) {
            if (&row == rows.data() || random.uniform() < 0.75) {
                row[variable] = random() % world.sizes[variable];
            }
        }
    }
    return rows;
}

std::string data_entry(const Sample& rows) {
    std::string text = "data:\n";
    for (const auto& column : rows[0]) {
        text += "  " + variable_name(column.first) + ": [";
        for (const Setting& row : rows) {
            text += row.contains(column.first) ? "s" + std::to_string(row.at(column.first)) + ", " : "NA, ";
        }
        text += "]\n";
    }
    return text;
}

/// One update of EM, by enumeration.
World updated(const World& world, const Sample& rows, double pseudo_count) {
    World next = world;
    for (const std::size_t variable : first_numbers(world.size())) {
        std::size_t cell = 0;
        for (const Setting& condition : world.settings(world.parents[variable])) {
            std::vector<double> counts(world.sizes[variable], pseudo_count);
            double total = 0;
            for (std::size_t state = 0; state < counts.size(); ++state) {
                const Setting event = merged({{variable, state}}, condition);
                for (const Setting& row : rows) {
                    if (merged(row, event) == merged(event, row)) {
                        counts[state] += world.probability(merged(row, event)) / world.probability(row);
                    }
                }
                total += counts[state];
            }
            for (const double count : counts) {
                next.tables[variable][cell++] =
                    total > 0 ? count / total : 1 / static_cast<double>(counts.size());
            }
        }
    }
    return next;
}

const std::string latent_classes = R"(
data: {a: [0, 0, 0, 0, 1, 1, 1, 1], b: [0, 0, 1, 1, 0, 0, 1, 1], c: [0, 1, 0, 1, 0, 1, 0, 1],
       n: [260, 80, 80, 80, 80, 80, 80, 260]}
steps:
  - dag: {edges: [kind -> a, kind -> b, kind -> c], latent: kind}
)";

} // namespace

TEST_CASE("learn_tables recovers a network from its expected counts") {
    Random random(1);
    const World world(random, {.density = 0.6, .most_states = 3});
    const Results results =
        run(world.exact_data(100) + "steps:\n" + world.dag_step() +
            "  - learn_tables: {counts: n}\n  - query: {of: " + yaml(first_numbers(5)) + ", joint: true}")
            .steps[2]
            .results;
    std::size_t row = 0;
    for (const Setting& all : world.settings(first_numbers(5))) {
        CHECK_THAT(results.table("joint").at(row++, "probability").number(),
                   WithinAbs(world.weight(all), 1e-13));
    }
}

TEST_CASE("a pseudo-count fills every cell, and without one an empty row is a warning") {
    const std::string steps =
        "data: {a: [x, x, y], b: [x, x, y], c: [1, 2, 2]}\nsteps:\n  - dag: {edges: [a -> c, b -> c]}\n";
    CHECK_THAT(warnings_of(run(steps + "  - learn_tables").steps[1]), ContainsSubstring("a = x, b = y"));
    CHECK_THAT(
        run(steps + "  - learn_tables: {pseudo_count: 1}").steps[1].results.value("log_likelihood").number(),
        WithinAbs(2 * std::log(0.6 * 0.6 * 0.4) + std::log(0.25 * 2 / 3), 1e-12));
}

TEST_CASE("em's updates and responsibilities agree with enumeration") {
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
        Random random(seed);
        World world(random, {.observed = 4, .density = 0.6, .most_states = 3});
        const Sample rows = random_rows(world, 3 + seed % 2, random);
        const double pseudo_count = seed % 3 == 0 ? 0.5 : 0;
        const Results results =
            run(data_entry(rows) + "steps:\n" + world.network_step() +
                "  - em: {iterations: 2, tolerance: 0, pseudo_count: " + number_text(pseudo_count) + "}")
                .steps[1]
                .results;
        for (const std::size_t update : first_numbers(2)) {
            world = updated(world, rows, pseudo_count);
            double log_likelihood = 0;
            for (const Setting& row : rows) {
                log_likelihood += std::log(world.probability(row));
            }
            CHECK_THAT(results.table("trace").at(update, "log_likelihood").number(),
                       WithinAbs(log_likelihood, 1e-10));
        }
        REQUIRE(!results.table("responsibilities").rows.empty());
        for (const std::vector<Value>& cells : results.table("responsibilities").rows) {
            const Setting& row = rows.at(static_cast<std::size_t>(cells[0].number()) - 1);
            const Setting event{{cells[1].text()[1] - '0', cells[2].text()[1] - '0'}};
            CHECK_THAT(cells[3].number(),
                       WithinAbs(world.probability(merged(row, event)) / world.probability(row), 1e-12));
        }
    }
}

TEST_CASE("em finds two classes from random starts, never falls, and ignores the number of threads") {
    const Pipeline pipeline = Pipeline::from_text(
        latent_classes + "  - em: {states: {kind: [one, other]}, counts: n, tolerance: 0, iterations: 600}");
    const Results results = pipeline.run({.out = fresh_folder(), .threads = 1}).steps[1].results;
    // The counts are exactly those of equal classes that answer alike with probability 0.8.
    CHECK_THAT(results.value("log_likelihood").number(),
               WithinAbs(520 * std::log(0.26) + 480 * std::log(0.08), 1e-8));
    const double first = results.table("responsibilities").at(0, "probability").number();
    CHECK_THAT(std::max(first, 1 - first), WithinAbs(64.0 / 65, 1e-6));
    const auto& trace = results.table("trace").rows;
    CHECK(trace.size() == 600);
    CHECK(std::is_sorted(trace.begin(), trace.end(), [](const auto& left, const auto& right) {
        return left[1].number() < right[1].number();
    }));
    const Results again = pipeline.run({.out = fresh_folder(), .threads = 4}).steps[1].results;
    CHECK(again.table("responsibilities").at(0, "probability").number() == first);
}

TEST_CASE("learning says what is wrong or doubtful") {
    const auto warnings = [](const std::string& step) {
        return warnings_of(run(latent_classes + step).steps[1]);
    };
    CHECK_THAT(warnings("  - em: {states: {kind: 2}, counts: n, iterations: 2}"),
               ContainsSubstring("not converged"));
    CHECK_THAT(warnings("  - em: {states: {kind: 3}, counts: n}"), ContainsSubstring("11 free numbers"));
    CHECK_THAT(failure(latent_classes + "  - em"), ContainsSubstring("states: {kind: 2}"));
    CHECK_THAT(failure(latent_classes + "  - learn_tables"), ContainsSubstring("use `em`"));
    const std::string network =
        "\nsteps:\n  - network: {nodes: {coin: {states: [heads, tails], table: [1, 0]}}}\n";
    CHECK_THAT(failure("data: {coin: [heads, tails]}" + network + "  - em"),
               ContainsSubstring("row 2 is impossible"));
    CHECK_THAT(failure("data: {coin: [heads, tials]}" + network + "  - em"),
               ContainsSubstring("mean 'tails'"));
    CHECK_THAT(failure("data: {coin: [heads, NA]}" + network + "  - learn_tables"),
               ContainsSubstring("'coin' is missing in row 2"));
}
