#include "study.hpp"

using namespace credence;
using namespace credence::testing;

namespace {

const std::string priors_and_seeds = counts_model + R"(
steps: [conjugate: {draws: 100}, summary]
sweep:
  model.priors.rate:
    - gamma(2, 1)
    - gamma(8, 5)
  seed: [7, 8, 9]
)";

} // namespace

TEST_CASE("a sweep stacks the tables and values of every combination") {
    const Study study(priors_and_seeds);
    const RunReport report = study.run();
    REQUIRE(report.complete());
    const Table& posterior = report.step("conjugate").results.table("posterior");
    const Table& values = report.step("conjugate").results.table("values");
    REQUIRE(posterior.rows.size() == 6);
    REQUIRE(values.rows.size() == 6);
    for (std::size_t run = 0; run < 6; ++run) {
        CHECK(posterior.at(run, "run").number() == run + 1);
        CHECK(posterior.at(run, "seed").number() == 7 + run % 3);
        CHECK(posterior.at(run, "model.priors.rate").text() == (run < 3 ? "gamma(2, 1)" : "gamma(8, 5)"));
        CHECK_THAT(posterior.at(run, "mean").number(), WithinRel(run < 3 ? 14.0 / 4 : 20.0 / 8, 1e-12));
        CHECK(values.at(run, "log_evidence").number() < 0);
    }
    CHECK(findings(study.run({}, {.out = fresh_folder(), .threads = 1})) == findings(report));
}

TEST_CASE("each run is that of the pipeline with its values, and its resolved file repeats it") {
    const Study study(priors_and_seeds);
    const RunReport report = study.run();
    const RunReport single = study.run_afresh({"sweep={}", "seed=8", "model.priors.rate=gamma(8, 5)"});
    CHECK(report.step("summary").results.table("summary").at(4, "mean").number() ==
          single.step("summary").results.table("summary").at(0, "mean").number());
    CHECK(findings(Study(read_file(study.out / "runs/5/resolved.yaml")).run()) == findings(single));
}

TEST_CASE("a run that fails, or is at fault, is reported and stops no other") {
    const Study study(counts_model + R"(
steps: [nuts: {draws: 50}, summary]
sweep:
  steps.nuts.init: [{rate: -1}, {rat: 1}, {rate: 1}]
)");
    const RunReport report = study.run();
    CHECK(!report.complete());
    CHECK_THAT(report.runs.at(0, "error").text(), ContainsSubstring("starting point"));
    CHECK_THAT(report.runs.at(1, "error").text(), ContainsSubstring("did you mean 'rate'"));
    CHECK(report.runs.at(2, "error").text().empty());
    const Table& summary = report.step("summary").results.table("summary");
    REQUIRE(summary.rows.size() == 1);
    CHECK(summary.at(0, "run").number() == 3);
    CHECK_THROWS_WITH(Pipeline::from_text(study.text).describe(), ContainsSubstring("'rat'"));
}

TEST_CASE("a swept sampler takes the place and the id of the step") {
    const Study study(counts_model + R"(
steps: [nuts: {id: fit, draws: 50}, summary]
sweep:
  steps.fit: [nuts, slice, {metropolis: {draws: 70}}]
)");
    const RunReport report = study.run();
    REQUIRE(report.complete());
    const Table& values = report.step("fit").results.table("values");
    CHECK(values.at(1, "steps.fit").text() == "slice");
    CHECK(!std::isnan(values.at(0, "divergences").number()));
    CHECK(std::isnan(values.at(1, "divergences").number()));
    CHECK(open_draws(study.out / "runs/2/fit")->length() == 50);
    CHECK(open_draws(study.out / "runs/3/fit")->length() == 70);
}

TEST_CASE("data can be swept, as files or as values") {
    const Study study(
        "data: few.csv\nmodel: {priors: {rate: 'gamma(2, 1)'}, likelihood: {y: poisson(rate)}}\n"
        "steps: [conjugate]\nsweep: {data: [few.csv, more.csv, {y: [7]}]}");
    write_file(study.folder / "few.csv", "y\n1\n");
    write_file(study.folder / "more.csv", "y\n1\n2\n3\n");
    const RunReport report = study.run();
    const std::vector<double> means{3.0 / 2, 8.0 / 4, 9.0 / 2};
    for (std::size_t run = 0; run < means.size(); ++run) {
        CHECK_THAT(report.steps[0].results.table("posterior").at(run, "mean").number(),
                   WithinRel(means[run], 1e-12));
    }
}

TEST_CASE("a sweep that grows or shrinks reuses the runs that it had, under their new numbers") {
    const Study study(priors_and_seeds);
    REQUIRE(study.run().complete());
    CHECK(redone(study.run()).empty());

    const RunReport fewer = study.run({"sweep.seed=[9, 7]"});
    CHECK(redone(fewer).empty());
    CHECK(findings(fewer) == findings(study.run_afresh({"sweep.seed=[9, 7]"})));
    CHECK(!exists(study.out / "runs/5"));

    const RunReport more = study.run({"sweep.seed=[1, 7, 8, 9]"});
    CHECK(findings(more) == findings(study.run_afresh({"sweep.seed=[1, 7, 8, 9]"})));
    for (int run = 1; run <= 8; ++run) {
        const std::string results = read_file(study.out / "runs" / std::to_string(run) / "results.json");
        CHECK((results.find(R"("reused":[])") != std::string::npos) == (run % 4 == 1));
    }
}

TEST_CASE("a sweep whose paths are reordered, or gain one that changes nothing, is reused") {
    const Study study(counts_model +
                      "steps: [nuts: {draws: 50}]\nsweep: {seed: [1, 2], steps.nuts.thin: [1, 2]}");
    REQUIRE(study.run().complete());
    CHECK(redone(study.run({"sweep.steps.nuts.chains=[4]"})).empty());
    CHECK(
        redone(study.run({"sweep={steps.nuts.chains: [4], steps.nuts.thin: [1, 2], seed: [1, 2]}"})).empty());
}

TEST_CASE("no override is undone by a sweep in silence") {
    const Study study(counts_model + "steps: [nuts]\nsweep: {steps.nuts: [slice, {hmc: {draws: 70}}]}");
    REQUIRE(study.run({"steps.nuts.draws=30"}).complete());
    CHECK(open_draws(study.out / "runs/2/nuts")->length() == 30);
    CHECK_THROWS_WITH(study.run({"steps.nuts=nuts"}), ContainsSubstring("in every run"));
}

TEST_CASE("swept labels that look like numbers stay as typed") {
    const auto [values, second] =
        GENERATE(table<std::string, std::string>({{"[2, 01]", "01"}, {"[1.1, 1.10]", "1.10"}}));
    const RunReport report = Study(counts_model + "steps: [conjugate]\nsweep: {title: " + values + "}").run();
    CHECK(report.runs.at(1, "title").text() == second);
}

TEST_CASE("a sweep does not remove a file that one of its runs reads") {
    const Study study(counts_model + "steps: [simulate]");
    REQUIRE(study.run().complete());
    CHECK_THROWS_WITH(study.run({"sweep={data: [{y: [1]}, out/simulate/outcomes.csv]}"}),
                      ContainsSubstring("this run would remove"));
}

TEST_CASE("a sweep that can't be meant is refused with its place") {
    const auto [sweep, cause] = GENERATE(table<std::string, std::string>({
        {"[1, 2]", "must be a map"},
        {"{seed: []}", "needs a list"},
        {"{steps: {nuts: {draws: [1, 2]}}}", "whole path with dots"},
        {"{steps.nut.draws: [1, 2]}", "did you mean 'nuts'"},
        {"{steps.nuts.drawz: [1, 2]}", "did you mean 'draws'"},
        {"{model.priors.rat: [exponential(1), exponential(2)]}", "did you mean 'rate'"},
        {"{model.let.scale: [1, 2]}", "nothing uses 'scale'"},
        {"{data.z: [1, 2]}", "nothing uses 'z'"},
        {"{priors.rate: [exponential(1)]}", "'model.priors.rate'"},
        {"{models.one.priors.rate: [exponential(1)]}", "has no `models`"},
        {"{sede: [1, 2]}", "did you mean 'seed'"},
        {"{sweep.seed: [1]}", "can't change itself"},
        {"{a: &v [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], b: *v, c: *v, d: *v, e: *v, f: *v}", "limit of 100000 runs"},
    }));
    CHECK_THAT(refusal(counts_model + "steps: [nuts]\nsweep: " + sweep),
               ContainsSubstring(cause) && ContainsSubstring("pipeline:8:"));
}

TEST_CASE("a sweep's report has the worst verdict of its runs") {
    const Study study(counts_model + "steps: [metropolis: {draws: 4000}, report]\n"
                                     "sweep: {steps.metropolis.proposal_sd: [0.6, 0.0001]}");
    if (refusal(study.text) != "accepted") {
        WARN("this build has no report");
        return;
    }
    const Results results = study.run().step("report").results;
    CHECK(results.table("values").at(0, "trust").text() == "good");
    CHECK(results.value("verdict").text() == "Do not use the results of 1 of 2 runs");
}

TEST_CASE("a swept file keeps the options of its source") {
    const Study study("data: {file: counts.csv, missing_values: [-1]}\n"
                      "model: {priors: {mean: 'normal(0, 1)'}, likelihood: {y: 'normal(mean, 1)'}}\n"
                      "steps: [conjugate]\nsweep: {data: [counts.csv]}");
    write_file(study.folder / "counts.csv", "y\n3\n-1\n");
    const std::vector<std::string> plain{"data=counts.csv", "sweep={data.file: [counts.csv]}"};
    const auto mean = [](const RunReport& report) {
        return report.steps[0].results.table("posterior").at(0, "mean").number();
    };
    CHECK_THAT(mean(study.run()), WithinRel(3.0 / 2, 1e-12));
    CHECK_THAT(mean(study.run(plain)), WithinRel(2.0 / 3, 1e-12));
}

TEST_CASE("warnings that differ only in a number are one, with its range") {
    const Study study(
        "data: {file: gaps.csv, missing: drop}\n"
        "model: {priors: {b: 'normal(0, 1)'}, likelihood: {y: 'normal(b * x1, 1)'}}\n"
        "steps: [log_density: {at: {b: 0}}]\n"
        "sweep: {model.likelihood.y: ['normal(b * x1, 1)', 'normal(b * x2, 1)'], seed: [1, 2]}");
    write_file(study.folder / "gaps.csv", "y,x1,x2\n1,NA,1\n2,1,NA\n3,2,2\n");
    CHECK(joined(study.run().steps[0].results.notes) ==
          "runs 1-2: dropped 1 of the 3 rows of gaps.csv, which lack x1\n"
          "runs 3-4: dropped 1 of the 3 rows of gaps.csv, which lack x2\n");
    const RunReport report =
        study.run({"sweep={steps.log_density.at.b: [0]}", "sweep.data.missing_values=[[NA], [NA, 1]]"});
    CHECK(joined(report.steps[0].results.notes) ==
          "every run: dropped [1 to 2] of the 3 rows of gaps.csv, which lack x1\n");
}

TEST_CASE("the runs of a sweep over a later step share one fit, and are as if each had made its own") {
    const Study study(
        counts_model +
        "steps: [nuts: {draws: 200}, summary, predict]\n"
        "sweep: {steps.predict.prob: [0.5, 0.8], seed: [1, 2], steps.summary.prob: [0.5, 0.8, 0.9]}");
    REQUIRE(study.run({}, {.fresh = GENERATE(false, true)}).complete());
    std::size_t fits = 0;
    for (int number = 1; number <= 12; ++number) {
        const std::filesystem::path folder = study.out / "runs" / std::to_string(number);
        fits += std::filesystem::exists(record_of(folder, "nuts").replace_extension()) ? 1 : 0;
        CHECK(open_draws(folder / "nuts")->length() == 200);
    }
    // Only a run that has sampled keeps its chains' checkpoints.
    CHECK(fits == 2);
    const std::vector<std::string> last{"sweep={}", "seed=2", "steps.summary.prob=0.9",
                                        "steps.predict.prob=0.8"};
    const RunReport again = study.run(last, {.out = study.out / "runs/12"});
    CHECK(redone(again).empty());
    CHECK(findings(again) == findings(study.run_afresh(last)));
}
