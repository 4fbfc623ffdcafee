#include "support/catch.hpp"
#include "world.hpp"

#include <algorithm>

using namespace credence;
using namespace credence::testing;

namespace {

Setting random_setting(const World& world, Random& random, std::size_t most) {
    Setting setting;
    for (std::size_t count = random() % (most + 1); count > 0; --count) {
        const std::size_t variable = random() % world.size();
        setting[variable] = random() % world.sizes[variable];
    }
    return setting;
}

bool agree(const Setting& first, const Setting& second) {
    return merged(first, second) == merged(second, first);
}

/// A binary node with one table row for each combination of its binary parents.
std::string node(const std::string& name, const std::vector<std::string>& parents) {
    std::string text = "        " + name + ": {states: [a, b], parents: [";
    for (const std::string& parent : parents) {
        text += parent + ", ";
    }
    text += "], table: [";
    for (std::size_t row = 0; row < std::size_t{1} << parents.size(); ++row) {
        text += row == 0 ? "[0.75, 0.25], " : "[0.25, 0.75], ";
    }
    return text + "]}\n";
}

/// Every pair of 60 causes has an effect of its own. Gives the network and a finding for each effect.
std::pair<std::string, std::string> all_pairs() {
    std::string network = "steps:\n  - network:\n      nodes:\n";
    std::string findings;
    for (std::size_t first = 0; first < 60; ++first) {
        network += node(variable_name(first), {});
        for (std::size_t second = 0; second < first; ++second) {
            const std::string name = variable_name(first) + variable_name(second);
            network += node(name, {variable_name(first), variable_name(second)});
            findings += name + ": a, ";
        }
    }
    return {network, "{" + findings + "}"};
}

} // namespace

TEST_CASE("queries agree with brute force, with evidence, interventions and zeros") {
    int impossible = 0;
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        Random random(seed);
        const World world(random, {.observed = 3 + seed % 5,
                                   .density = 0.55,
                                   .most_states = seed % 5 > 2 ? 3U : 4U,
                                   .zeros = seed % 2 == 0 ? 0.4 : 0});
        const Setting given = random_setting(world, random, 3);
        const Setting set = random_setting(world, random, 2);
        Numbers targets = shuffled(world.size(), random);
        targets.resize(1 + random() % 3);
        const std::string pipeline = "steps:\n" + world.network_step() + "  - query: {of: " + yaml(targets) +
                                     ", joint: true, given: " + yaml(given) + ", do: " + yaml(set) + "}";
        INFO(pipeline);
        const StepReport step = attempt(pipeline).steps[1];
        const double evidence = world.probability(given, set);
        if (evidence == 0) {
            CHECK_THAT(step.error, ContainsSubstring("impossible"));
            ++impossible;
            continue;
        }
        REQUIRE(step.error.empty());
        CHECK_THAT(step.results.value("log_evidence").number(), WithinAbs(std::log(evidence), 1e-12));
        const auto check = [&](const char* table, std::size_t row, const Setting& event) {
            const double exact =
                agree(event, given) ? world.probability(merged(event, given), set) / evidence : 0;
            CHECK_THAT(step.results.table(table).at(row, "probability").number(), WithinAbs(exact, 1e-12));
        };
        std::size_t row = 0;
        for (const std::size_t target : targets) {
            for (const Setting& event : world.settings({target})) {
                check("posterior", row++, event);
            }
        }
        row = 0;
        for (const Setting& event : world.settings(targets)) {
            CHECK(step.results.table("joint").at(row, variable_name(targets[0])).text() ==
                  "s" + std::to_string(event.at(targets[0])));
            check("joint", row++, event);
        }
    }
    CHECK(impossible > 5);
}

TEST_CASE("the most probable explanation is the largest term") {
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
        Random random(seed);
        const World world(random, {.observed = 6, .density = 0.5, .most_states = 3, .zeros = 0.2});
        const Setting given = random_setting(world, random, 2);
        double largest = 0;
        for (const Setting& all : world.settings(first_numbers(6))) {
            largest = std::max(largest, agree(all, given) ? world.weight(all) : 0);
        }
        const StepReport step =
            attempt("steps:\n" + world.network_step() + "  - most_probable: {given: " + yaml(given) + "}")
                .steps[1];
        if (largest == 0) {
            CHECK_THAT(step.error, ContainsSubstring("impossible"));
            continue;
        }
        Setting found;
        for (const std::size_t variable : first_numbers(6)) {
            found[variable] = step.results.table("assignment").at(variable, "state").text()[1] - '0';
        }
        CHECK(agree(found, given));
        CHECK_THAT(world.weight(found), WithinRel(largest, 1e-12));
        CHECK_THAT(step.results.value("log_probability").number(), WithinAbs(std::log(largest), 1e-12));
        CHECK_THAT(step.results.value("posterior_probability").number(),
                   WithinRel(largest / world.probability(given), 1e-12));
    }
}

TEST_CASE("a state that falls below the smallest double can still recover") {
    // 800 witnesses say a, each at odds of 3, and then 801 say b.
    std::string network = "steps:\n  - network:\n      nodes:\n" + node("truth", {});
    std::string findings;
    for (std::size_t witness = 0; witness < 1601; ++witness) {
        network += node(variable_name(witness), {"truth"});
        findings += variable_name(witness) + (witness < 800 ? ": a, " : ": b, ");
    }
    const Results results =
        run(network + "  - query: {of: truth, given: {" + findings + "}}").steps[1].results;
    CHECK_THAT(results.table("posterior").at(0, "probability").number(), WithinAbs(0.5, 1e-9));
    CHECK_THAT(results.value("log_evidence").number(),
               WithinAbs(800 * std::log(3.0 / 16) + std::log(0.375), 1e-9));
}

TEST_CASE("a wide network is answered in parts where it can be, and otherwise refused with its size") {
    const auto [network, findings] = all_pairs();
    const Table marginals = run(network + "  - query: {memory: 0.001}").steps[1].results.table("posterior");
    CHECK_THAT(marginals.at("v59v7", "probability").number(), WithinAbs(0.25 + 0.5 * 0.75 * 0.75, 1e-12));
    CHECK_THAT(failure(network + "  - query: {of: v0, given: " + findings + "}"),
               ContainsSubstring("e+10 GiB") && ContainsSubstring("join 60 variables"));
    CHECK_THAT(failure(network + "  - query: {joint: true}"), ContainsSubstring("more than the limit"));
}

TEST_CASE("exact inference can be interrupted when it is under way") {
    const std::string step = GENERATE("query", "most_probable");
    std::atomic<bool> interrupt = false;
    const auto on_progress = [&](const std::string& id, double fraction) {
        interrupt = id == step && fraction > 0;
    };
    const RunReport report =
        Pipeline::from_text("steps:\n  - network:\n      nodes:\n" + node("u", {}) + node("v", {"u"}) +
                            node("w", {"v"}) + "  - " + step)
            .run({.out = fresh_folder(), .interrupt = &interrupt, .on_progress = on_progress});
    CHECK(report.step(step).status == StepReport::Status::interrupted);
}

TEST_CASE("faulty evidence is refused with its cause") {
    const std::string network =
        "steps:\n  - network:\n      nodes:\n" + node("weather", {}) + node("mood", {}) +
        "        copy: {states: [first, second], parents: [weather], table: [[1, 0], [0, 1]]}\n";
    CHECK_THAT(failure(network + "  - query: {given: {wether: a}}"), ContainsSubstring("mean 'weather'"));
    CHECK_THAT(failure(network + "  - query: {do: {copy: frist}}"), ContainsSubstring("mean 'first'"));
    CHECK_THAT(failure(network + "  - query: {given: {weather: a, mood: b, copy: second}}"),
               ContainsSubstring("probability zero to weather = a, copy = second\n"));
}
