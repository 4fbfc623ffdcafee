#include "reading.hpp"

using namespace credence;
using namespace credence::testing;

TEST_CASE("the draws of an earlier run read back exactly, and again when they change") {
    const std::filesystem::path earlier = fresh_folder();
    const std::filesystem::path later = fresh_folder();
    const std::string again = reading({earlier / "nuts/draws.json"}, GENERATE(std::string(), awkward_model));
    // Another seed leaves draws.json as it was.
    const std::string fit = awkward_model + "steps: [nuts: {chains: 2, draws: 1100}]\n";
    for (const char* seed : {"seed: 1", "seed: 2"}) {
        const Elements written = run_in(earlier, fit + seed);
        CHECK(run_in(later, again) == written);
    }
}

TEST_CASE("a draws.json that does not describe its chains is refused") {
    const auto refusal_of = [](const std::string& sizes, const std::string& role, const std::string& axes) {
        const std::filesystem::path folder = fresh_folder();
        write_file(folder / "chain-1.bin", std::string(2 * sizeof(double), 0));
        return refusal(reading(
            {write_file(folder / "draws.json", R"({"format": 1, "block": 16, )" + sizes +
                                                   R"(, "quantities": [{"name": "a", )" + R"("role": ")" +
                                                   role + R"(", "axes": [)" + axes + "]}]}")}));
    };
    const std::string sound = R"("chains": 1, "length": 2)";
    CHECK(refusal_of(sound, "kept", "") == "accepted");
    for (const std::string& report :
         {refusal_of(R"("chains": 0, "length": 2)", "kept", ""),
          refusal_of(R"("chains": 1, "length": 2.5)", "kept", ""),
          refusal_of(R"("chains": 1, "length": 2305843009213693954)", "kept", ""),
          refusal_of(sound, "other", ""), refusal_of(sound, "kept", R"({"size": -1}, {"size": -1})"),
          refusal_of(sound, "kept", R"({"size": 1, "column": "g", "labels": []})"),
          refusal_of(sound, "kept", R"({"size": 2305843009213693953})")}) {
        CHECK_THAT(report, ContainsSubstring("is damaged"));
    }
}
