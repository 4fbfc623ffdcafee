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
          refusal_of(sound, "other", ""),
          refusal_of(sound, R"(kept", "repeats": {"first": 0, "step": 1}, "":")", ""),
          refusal_of(sound, "kept", R"({"size": -1}, {"size": -1})"),
          refusal_of(sound, "kept", R"({"size": 1, "column": "g", "labels": []})"),
          refusal_of(sound, "kept", R"({"size": 2305843009213693953})")}) {
        CHECK_THAT(report, ContainsSubstring("is damaged"));
    }
}

TEST_CASE("a kept vector that repeats a parameter is stored once, and reads back in any blocks") {
    const std::string step = GENERATE("nuts", "laplace");
    const std::filesystem::path folder = fresh_folder();
    run_in(folder, "model: {priors: {'_m[12, 2]': 'normal(0, 1)', '_v[3]': 'normal(0, 1)'},\n"
                   "  keep: {second: '_m[:, 2]', twice: 2 * _v, v: _v, back: '_v[[3, 1]]'}}\nsteps: [" +
                       step + ": {draws: 1100}]");
    const auto draws = open_draws(folder / step);
    CHECK(file_size(folder / step / "chain-1.bin") ==
          draws->length() * (draws->columns() - 15) * sizeof(double));
    const auto column = [&](const char* name, std::size_t element) {
        return draws->read_columns(draws->find(name)->first_column + element, 1);
    };
    for (std::size_t row = 0; row < 12; ++row) {
        CHECK(column("second", row) == column("_m", 2 * row + 1));
    }
    CHECK(column("v", 2) == column("_v", 2));
    CHECK(column("back", 1) == column("_v", 0));
    CHECK(column("twice", 1).back() == 2 * column("_v", 1).back());
    std::vector<double> one_by_one;
    for (std::size_t place = 0; place < draws->columns(); ++place) {
        std::ranges::copy(draws->read_columns(place, 1), std::back_inserter(one_by_one));
    }
    CHECK(draws->read_columns(0, draws->columns()) == one_by_one);
}
