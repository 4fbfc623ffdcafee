#include "support/catch.hpp"
#include "world.hpp"

using namespace credence;
using namespace credence::testing;

namespace {

std::string file_step(const std::string& text, const std::string& option = "file") {
    const std::filesystem::path file =
        write_file(fresh_folder() / (option == "file" ? "network" : "a.csv"), text);
    return "steps:\n  - network: {" + option + ": " + file.string() + "}\n";
}

std::string written(const std::string& steps, const std::string& format) {
    const std::filesystem::path out = fresh_folder();
    REQUIRE(Pipeline::from_text(steps + "  - write_network: {format: " + format + "}")
                .run({.out = out})
                .complete());
    return read_file(out / ("write_network." + format));
}

std::string inline_step(const std::string& table) {
    return "steps:\n  - network:\n      nodes:\n        soil: {states: [clay, loam, sand], table: [0.5, "
           "0.25, 0.25]}\n"
           "        crop: {states: [poor, good], parents: soil, table: " +
           table + "}\n";
}

const std::string declarations = "variable soil { type discrete[3] {clay, loam, sand}; }\n"
                                 "variable crop { type discrete[2] {poor, good}; }\n"
                                 "probability (soil) { table .5 .25 .25; }\n";

} // namespace

TEST_CASE("a table of two parents has one meaning in every format") {
    const std::string expected = written("steps:\n  - network:\n      nodes:\n"
                                         "        '0': {states: [0, 1], table: [0.25, 0.75]}\n"
                                         "        '1': {states: [0, 1], table: [0.5, 0.5]}\n"
                                         "        '2': {states: [0, 1], parents: [0, 1], "
                                         "table: [[1, 0], [0, 1], [1, 0], [1, 0]]}\n",
                                         "bif");
    const std::string states = R"(<state id="0"/><state id="1"/>)";
    const std::string roots = "<smile><nodes><cpt id='0'>" + states +
                              "<probabilities>.25 .75</probabilities></cpt><cpt id='1'>" + states +
                              "<probabilities>.5 .5</probabilities></cpt>";
    const std::string tables = "2 .25 .75\n2 .5 .5\n8 1 0 0 1 1 0 1 0\n";
    const std::string text = GENERATE_COPY(
        roots + "<deterministic id='2'>" + states +
            "<parents>0 1</parents><resultingstates>0 1 0 "
            "0</resultingstates></deterministic></nodes></smile>",
        roots + "<cpt id='2'>\n<!- not a comment->\n" + states +
            "<parents>1 0</parents><probabilities>1 0 0 1 1 0 1 0</probabilities></cpt></nodes>"
            "<extensions><genie app='aGrUM 2.1.1'/></extensions></smile>",
        "BAYES\n3\n2 2 2\n3\n1 0\n1 1\n3 0 1 2\n" + tables,
        "BAYES\n3\n2 2 2\n3\n1 0   # 0\n1 1   # 1\n3 1 0 2   # 2\n" + tables,
        std::string("node 0 { states = (0 1); } node 1 { states = (0 1); } node 2 { states = (0 1); }\n"
                    "potential (0) { data = (10 30); } potential (1) { data = (1 1); }\n"
                    "potential (2 | 0 1) { data = (((7 0) (0 2.5)) ((1 0) (3 0))); }"));
    CAPTURE(text);
    CHECK(written(file_step(text), "bif") == expected);
}

TEST_CASE("what the other formats can't say is refused") {
    CHECK_THAT(refusal(file_step("MARKOV\n1\n2\n")), ContainsSubstring("no arrows"));
    CHECK_THAT(refusal(file_step("BAYES\n1\n2\n1\n1 4\n2 .5 .5")), ContainsSubstring("network:5:3"));
    CHECK_THAT(refusal(file_step("<smile><nodes><noisymax id='a'/></nodes></smile>")),
               ContainsSubstring("general chance node"));
    CHECK_THAT(refusal(file_step("node a { states = (0 1); } potential (a) { data = (.5 .6); }")),
               ContainsSubstring("sums to 1.1"));
    const auto graph = write_file(fresh_folder() / "g", "dag {\ns [selected]\nx\nx -> s\n}");
    CHECK_THAT(refusal("steps: [dag: {file: " + graph.string() + "}]"),
               ContainsSubstring("g:2:1: 's' is marked"));
}

TEST_CASE("each dialect gives the same network") {
    const std::string text = GENERATE(
        declarations +
            "probability (crop | soil) { (sand) 0.9, 0.1; (clay) 0.6, 0.4; /* last */ (loam) 2e-1, 0.8; }",
        declarations +
            "probability (\"crop\" \"soil\") { property \"a; b\" ; table 0.6 0.2 0.9 // c\r\n 0.4 0.8 0.1; }",
        "network \"a b\" { property see http://x; }\nprobability (crop|soil) { (loam) .2 .8; default .6 .4; "
        "(sand) .9 .1; }" +
            declarations,
        std::string(
            "\xEF\xBB\xBF% Hugin\nnet { size = (1 2); }\nnode soil { states = (\"clay\" \"loam\" \"sand\"); "
            "}\n"
            "discrete node crop { label = \"50% }\"; states = (\"poor\" \"good\"); }\n"
            "potential (soil |) { data = (.5 .25 .25); }\n"
            "potential (crop | soil) { data = ((.6 .4) % clay\n (.2 .8) (.9 .1)); experience = (1 2 3); }"),
        std::string(
            "<?xml version='1.0'?><BIF><NETWORK><VARIABLE><NAME> soil "
            "</NAME><OUTCOME>clay</OUTCOME><OUTCOME>loam"
            "</OUTCOME><OUTCOME>sand</OUTCOME></VARIABLE><VARIABLE><NAME>crop</NAME><OUTCOME>poor</OUTCOME>"
            "<OUTCOME>good</OUTCOME></VARIABLE><DEFINITION><FOR>crop</FOR><GIVEN>soil</GIVEN><TABLE>.6 "
            ".4<!-- a -->"
            ".2 .8 .9 .1</TABLE></DEFINITION><DEFINITION><FOR>soil</FOR><TABLE>.5 .25 "
            ".25</TABLE></DEFINITION>"
            "</NETWORK></BIF>"));
    CHECK(written(file_step(text), "bif") ==
          written(inline_step("[[0.6, 0.4], [0.2, 0.8], [0.9, 0.1]]"), "bif"));
}

TEST_CASE("a round trip changes no name and no digit") {
    const std::string format = GENERATE("bif", "xmlbif", "net");
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
        Random random(seed);
        const std::string steps =
            "steps:\n" + World(random, {.density = 0.6, .most_states = 4, .zeros = 0.1}).network_step() +
            R"(        'a "b" <c> & d\': {states: ['<5', '1, 2', '// %', 'größer', '007'], table: [0, 0, 1, 0, 0]}
        2-x: {states: [table], parents: ['a "b" <c> & d\'], table: [[1], [1], [1], [1], [1]]}
        n2_x: {states: [yes], parents: 2-x, table: [1]}
)";
        CHECK(written(file_step(written(steps, format)), "bif") == written(steps, "bif"));
    }
}

TEST_CASE("a name that XMLBIF would change is refused there, and kept by BIF") {
    const std::string state = GENERATE(R"("a\rb")", R"("\fa")", R"("a ")");
    const std::string steps =
        "steps:\n  - network:\n      nodes:\n        x: {states: [" + state + ", a], table: [1, 0]}\n";
    CHECK_THAT(failure(steps + "  - write_network: {format: xmlbif}"),
               ContainsSubstring("xmlbif can't hold the name"));
    CHECK(written(file_step(written(steps, "bif")), "bif") == written(steps, "bif"));
}

TEST_CASE("a graph survives DOT, with its latent variables") {
    const std::string dot =
        written("steps:\n  - dag: {edges: [the dose -> y, node -> y, node <-> the dose]}\n", "dot");
    CHECK_THAT(dot, ContainsSubstring("latent"));
    CHECK(written("steps:\n  - dag: {file: " + write_file(fresh_folder() / "a.dot", dot).string() + "}\n",
                  "dot") == dot);
}

TEST_CASE("a joint table gives its own probabilities, and only the arrows that it needs") {
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        Random random(seed);
        const World world(random, {.observed = 4, .most_states = 3, .zeros = seed % 2 == 0 ? 0.3 : 0});
        const std::string table = world.exact_table("probability", 1);
        const RunReport report =
            run(file_step(table, "joint") + "  - query: {joint: true}\n  - independence: {x: v0, y: v1}");
        std::size_t row = 0;
        double dependence = 0;
        for (const Setting& all : world.settings(first_numbers(4))) {
            CHECK_THAT(report.steps[1].results.table("joint").at(row++, "probability").number(),
                       WithinAbs(world.weight(all), 1e-12));
            const Setting first{{0, all.at(0)}};
            const Setting second{{1, all.at(1)}};
            dependence += std::abs(world.probability(merged(first, second)) -
                                   world.probability(first) * world.probability(second));
        }
        CHECK(truth(report.steps[2].results.value("separated")) == (dependence < 1e-11));
    }
    CHECK_THAT(
        warnings_of(
            run(file_step("a,probability\nx,0.5\ny,0.5\n", "joint") + "  - query: {do: {a: x}}").steps[1]),
        ContainsSubstring("need not be the causal"));
}

TEST_CASE("a faulty table is refused, and its row named") {
    CHECK_THAT(refusal(inline_step("[[0.6, 0.4], [0.2, 0.79], [0.9, 0.1]]")),
               ContainsSubstring("row 2 of the table of 'crop' (soil = loam) sums to 0.99"));
    CHECK_THAT(refusal(inline_step("[[0.6, 0.4], [1.2, -0.2], [0.9, 0.1]]")), ContainsSubstring("negative"));
    CHECK_THAT(refusal(inline_step("[[0.6, 0.2, 0.9], [0.4, 0.8, 0.1]]")),
               ContainsSubstring("2 rows, and needs 3"));
    CHECK_THAT(refusal(file_step(declarations)), ContainsSubstring(":2:10: 'crop' has no table"));
    CHECK_THAT(refusal(file_step(declarations + "probability (crop | soil) { (clay) 1 0; (loam) 1 0; }")),
               ContainsSubstring("(soil = sand) is missing"));
    CHECK_THAT(refusal(file_step(declarations + "probability (crop | soil) { (clay) 1 0; (clay) 1 0; }")),
               ContainsSubstring("given twice"));
    CHECK_THAT(refusal(file_step("net {} decision act { }")), ContainsSubstring("only chance"));
    CHECK_THAT(refusal(file_step("node a { states = (\"gr\xFCn\"); }")), ContainsSubstring("not UTF-8"));
    CHECK_THAT(refusal(file_step("discrete node a { states = (x); }")),
               ContainsSubstring("'a' has no table"));
    CHECK_THAT(refusal(file_step("<BIF VERSION='0.2'/>")), ContainsSubstring("only 0.3"));
    CHECK_THAT(refusal(file_step("<BIF><NETWORK>")), ContainsSubstring("not well-formed"));
    CHECK_THAT(refusal(file_step("a,probability\nx,0.5\nx,0.5\n", "joint")),
               ContainsSubstring("rows 1 and 2"));
    CHECK_THAT(refusal(file_step("a,probability\nx,5\ny,2\n", "joint")), ContainsSubstring("sum to 7"));
}

TEST_CASE("a rounded row is scaled, with a warning") {
    const RunReport report =
        run("steps: [network: {nodes: {die: {states: [1, 2, 3], table: [0.33, 0.33, 0.33]}}}, query]");
    CHECK_THAT(warnings_of(report.steps[0]), ContainsSubstring("0.99"));
    CHECK_THAT(report.steps[1].results.table("posterior").at(0, "probability").number(),
               WithinAbs(1.0 / 3, 1e-15));
}

TEST_CASE("a file that is cut short anywhere is refused as input") {
    const std::string text =
        written(inline_step("[[0.6, 0.4], [0.2, 0.8], [0.9, 0.1]]"), GENERATE("bif", "xmlbif", "net"));
    for (std::size_t length = 0; length + 2 < text.size(); length += 5) {
        CHECK_THAT(refusal(file_step(text.substr(0, length))), ContainsSubstring(": "));
    }
}

TEST_CASE("a BIF file's names may hold spaces without quotes") {
    const std::string text = "variable hard work { type discrete [ 2 ] { no, yes }; }\nvariable b { type "
                             "discrete [ 2 ] { no, yes }; }\n"
                             "probability ( hard work ) { table 0.25, 0.75; }\nprobability ( b | hard work ) "
                             "{ (no) 1, 0; (yes) 0, 1; }";
    CHECK(run(file_step(text) + "  - query: {of: b}")
              .steps[1]
              .results.table("posterior")
              .at(0, "probability")
              .number() == 0.25);
}
