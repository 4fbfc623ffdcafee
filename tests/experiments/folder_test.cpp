#include "study.hpp"

using namespace credence;
using namespace credence::testing;

namespace {

const std::string short_fit = counts_model + "steps: [nuts: {draws: 50}, summary]";

} // namespace

TEST_CASE("a second run on a busy folder is refused, and spoils nothing") {
    const Study study(short_fit);
    std::string refusal;
    const RunReport report = study.run({}, {.on_step = [&](const StepReport& step) {
                                           try {
                                               if (step.id == "nuts") {
                                                   static_cast<void>(study.run({"seed=2"}, {.fresh = true}));
                                               }
                                           } catch (const InputError& error) {
                                               refusal = error.what();
                                           }
                                       }});
    CHECK_THAT(refusal, ContainsSubstring("is busy"));
    CHECK(findings(report) == findings(study.run_afresh()));
    CHECK(redone(study.run()).empty());
}

TEST_CASE("a fresh run removes only what Credence wrote") {
    const Study study(short_fit + "\nsweep: {seed: [1, 2]}");
    REQUIRE(study.run().complete());
    const std::vector<std::string> own{"notes.txt", "runs/notes.txt", "runs/2/notes.txt",
                                       "runs/2/nuts/plot.png"};
    for (const std::string& name : own) {
        write_file(study.out / name, name);
    }
    REQUIRE(study.run({"sweep={}", "steps=[map]"}, {.fresh = true}).complete());
    for (const std::string& name : own) {
        CHECK(read_file(study.out / name) == name);
    }
    CHECK(!exists(study.out / "runs/1"));
    CHECK(!exists(study.out / "runs/2/nuts/draws.json"));
    CHECK(!exists(study.out / "runs/2/results.json"));
}

TEST_CASE("a step does not write over a file of the user's") {
    const Study study(short_fit);
    create_directories(study.out / "nuts");
    write_file(study.out / "nuts/draws.json", "mine");
    CHECK_THAT(study.run().step("nuts").error, ContainsSubstring("no step wrote"));
    CHECK(read_file(study.out / "nuts/draws.json") == "mine");
    remove(study.out / "nuts/draws.json");
    CHECK(findings(study.run()) == findings(study.run_afresh()));
}

TEST_CASE("a folder of a newer format is refused by its version, and left as it is") {
    const Study study(short_fit);
    REQUIRE(study.run().complete());
    const std::string newer = R"({"format": 2, "credence": "9.1.0"})";
    write_file(study.out / "results.json", newer);
    CHECK_THROWS_WITH(study.run({}, {.fresh = GENERATE(false, true)}), ContainsSubstring("has format 2"));
    CHECK(read_file(study.out / "results.json") == newer);
    CHECK(exists(study.out / "nuts/draws.json"));
}

TEST_CASE("a run does not remove the files that it reads") {
    Study study(counts_model + "steps: [nuts: {draws: 50, chains: 1}, write_stan_csv]");
    REQUIRE(study.run().complete());
    study.text = "steps: [read_draws: {files: [out/write_stan_csv/chain-1.csv]}, summary]";
    CHECK_THROWS_WITH(study.run(), ContainsSubstring("this run would remove"));
    CHECK(study.run_afresh().complete());
}

TEST_CASE("the results record the hash of each data file, and the version of each library") {
    const Study study(
        "data: counts.csv\nmodel: {priors: {rate: 'gamma(2, 1)'}, likelihood: {y: poisson(rate)}}\n"
        "steps: [nuts: {draws: 50}]");
    write_file(study.folder / "counts.csv", "y\n3\n5\n4\n");
    REQUIRE(study.run().complete());
    const std::string results = read_file(study.out / "results.json");
    // From `xxh128sum`.
    CHECK_THAT(results, ContainsSubstring(R"(counts.csv","xxh128":"2c721e986d100fdff128b9649feb4295")"));
    CHECK_THAT(results, ContainsSubstring(R"({"library":"nuts.so","version":"0.)"));
    CHECK_THAT(results, !ContainsSubstring("metropolis.so"));
}
