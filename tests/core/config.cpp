#include "support/catch.hpp"
#include "support/pipelines.hpp"

#include <credence/step.hpp>

using namespace credence;
using namespace credence::testing;

namespace {

struct Idle : Step {
    void run(StepContext& /*context*/) override {}
};

/// With a step `idle`, whose options are copied to `seen`.
Settings with_idle(std::optional<Options>& seen, std::vector<std::string> overrides = {}) {
    return {.overrides = std::move(overrides), .plugins = [&](Plugin& plugin) {
                using Type = Option::Type;
                plugin.add(StepDeclaration{.name = "idle",
                                           .options = {{"count", Type::number, "3", "", range::whole(1, 20)},
                                                       {"loud", Type::flag, "false"},
                                                       {"mode", Type::text, "fast", "", {}, {"fast", "slow"}},
                                                       {"words", Type::texts, "[a, b]"}},
                                           .make = [&](const StepSetup& setup) {
                                               seen = setup.options();
                                               return std::make_unique<Idle>();
                                           }});
            }};
}

Options options_of(const std::string& pipeline, std::vector<std::string> overrides = {}) {
    std::optional<Options> seen;
    Pipeline::from_text(pipeline, with_idle(seen, std::move(overrides)));
    return seen.value();
}

} // namespace

TEST_CASE("options have their defaults, and text stays as typed") {
    CHECK(options_of("steps: [idle]").count("count") == 3);
    CHECK(options_of("steps: [idle]").config("words").items().size() == 2);
    const Options options =
        options_of("\xEF\xBB\xBFsteps:\r\n  - idle: {count: 010, loud: TRUE, words: [y, null, 01]}\r\n");
    CHECK(options.count("count") == 10);
    CHECK(options.flag("loud"));
    const auto words = options.config("words").items();
    CHECK(words[0].text() + words[1].text() + words[2].text() == "ynull01");
}

TEST_CASE("escapes give UTF-8") {
    const Options options = options_of("steps: [idle: {words: [\"\\_à\\N…\u00A0\"]}]");
    CHECK(options.config("words").items()[0].text() == "\u00A0à\u0085…\u00A0");
}

TEST_CASE("aliases and merge keys work, and a map's own keys win") {
    const Options options = options_of(
        "steps:\n  - idle: &base {count: 5, mode: slow}\n  - idle: {<<: *base, id: b, count: 6}\n");
    CHECK(options.count("count") == 6);
    CHECK(options.text("mode") == "slow");
}

TEST_CASE("--set finds a step by its id, and a parameter by its name") {
    CHECK(options_of("steps: [idle]", {"steps.idle.count=7"}).count("count") == 7);
    CHECK(options_of("steps: [idle, idle: {id: b}]", {"steps.b.count=7"}).count("count") == 7);
    const auto model =
        compile("model:\n  priors:\n    a[2]: flat()\n", {.overrides = {"model.priors.a=exponential(1)"}});
    CHECK(model->evaluator()->evaluate_values(std::vector{1.0, 2.0}, {}).prior == Approx(-3));
    CHECK_THAT(refusal("steps: [nuts]", {.overrides = {"steps.nust.draws=1"}}),
               ContainsSubstring("did you mean 'nuts'?"));
    CHECK_THAT(refusal("steps: [nuts]", {.overrides = {"seed"}}), ContainsSubstring("PATH=VALUE"));
}

TEST_CASE("--set of one element leaves its fellows alone") {
    const std::string formula = "data: {y: [1, 2, 4, 3], dye: [a, b, c, a]}\n"
                                "model: {formula: y ~ dye, priors: {'dye[b]': 'cauchy(0, 7)'}}";
    CHECK_THAT(Pipeline::from_text(formula, {.overrides = {"model.priors.dye[c]=laplace(0, 9)"}}).describe(),
               ContainsSubstring("_dye_b: cauchy(0, 7)") && ContainsSubstring("_dye_c: laplace(0, 9)"));
    CHECK(compile("model: {priors: {'a[2]': flat()}}", {.overrides = {"model.priors.a[3]=flat()"}})
              ->value_count() == 3);
}

TEST_CASE("a bad file is refused at its position") {
    const auto [pipeline, report] = GENERATE(table<std::string, std::string>({
        {"# nothing\n", "pipeline:1:1: the pipeline is empty"},
        {"stpes: []", "pipeline:1:1: 'stpes' is not a top-level key"},
        {"seed: 1\nseed: 2", "pipeline:2:1: the key 'seed' is repeated"},
        {"seed: -1", "pipeline:1:7: the seed must be"},
        {"seed: 1\n---\nseed: 2", "pipeline:3:1: a second YAML document"},
        {"title: &a [*a]", "pipeline:1:12: an alias can't stand inside"},
        {"title: é\nsteps: [é, idle: {cuont: 1}]", "pipeline:2:9: 'é' is not a step"},
        {"steps: [idle: {id: é, cuont: 1}]", "pipeline:1:23: 'cuont' is not an option of idle"},
        {"steps: [idle: {count: 2.5}]", "'count' must be a whole number, from 1 to 20"},
        {"steps: [idle: {mode: fsat}]", "did you mean 'fast'?"},
        {"steps: [idle: {loud: 2}]", "true or false"},
        {"steps: [idle: {count: }]", "'count' has no value"},
        {"steps: [idle: {id: ../up}]", "can't be an id"},
        {"steps: [idle, idle]", "pipeline:1:15: the id 'idle' is repeated"},
        {"steps:\n  - idle:\n    count: 2", "pipeline:3:5: a step is"},
        {"model:\n\tpriors: {}", "not tabs"},
        {"model: {priors: {a: normal(0, 1)}}", "pipeline:1:21: inside {} or [], YAML cuts"},
        {"model:\n  let:\n    a: [1, 2] @ b", "quote the expression"},
        {"model:\n  let:\n    a: !b + 1", "pipeline:3:8: YAML takes a leading ! for a tag"},
        {"model:\n  let:\n    a: ! b", "write not"},
        {"title: \"A \\\" b\nseed: 5\n", "pipeline:1:8: this quote is never closed"},
        {"title: 'It''s\nseed: 5\n", "pipeline:1:8: this quote is never closed"},
        {",", "not valid YAML"},
        {"title: " + std::string(5000, '['), "limit"},
    }));
    CAPTURE(pipeline.substr(0, 80));
    std::optional<Options> seen;
    CHECK_THAT(refusal(pipeline, with_idle(seen)), ContainsSubstring(report));
}

TEST_CASE("aliases that multiply are refused before they are expanded") {
    std::string pipeline = "data:\n  v0: &v0 [1, 1]\n";
    for (int level = 1; level < 60; ++level) {
        const std::string name = "v" + std::to_string(level);
        const std::string last = "*v" + std::to_string(level - 1);
        pipeline.append("  ")
            .append(name)
            .append(": &")
            .append(name)
            .append(" [")
            .append(last)
            .append(", ")
            .append(last) += "]\n";
    }
    CHECK_THAT(refusal(pipeline), ContainsSubstring("aliases expand to more than the limit"));
}
