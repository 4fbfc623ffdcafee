#include "support/catch.hpp"
#include "support/pipelines.hpp"
#include "targets/targets.hpp"

#include <algorithm>

using namespace credence;

TEST_CASE("each fuzz target accepts its seeds, so that a fuzzer starts deep inside it") {
    for (const auto& [name, feed] : fuzz::targets()) {
        for (const auto& seed :
             std::filesystem::directory_iterator(CREDENCE_SOURCE_FOLDER "/tests/fuzz/seeds/" + name)) {
            CAPTURE(seed.path());
            CHECK_NOTHROW(feed(testing::read_file(seed.path())));
        }
    }
}

TEST_CASE("an input that once crashed a target is accepted or refused") {
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(CREDENCE_SOURCE_FOLDER "/tests/fuzz/findings")) {
        const auto feed = [&] {
            try {
                fuzz::targets().at(entry.path().parent_path().filename())(testing::read_file(entry.path()));
            } catch (const InputError& error) {
                CHECK_FALSE(error.report().empty());
            }
        };
        if (entry.is_regular_file()) {
            CAPTURE(entry.path());
            CHECK_NOTHROW(feed());
        }
    }
}

TEST_CASE("a sampler refuses a forged state, or goes on within its bounds") {
    constexpr char specimens = 24;
    Random random(1);
    std::size_t refused = 0;
    for (char specimen = 0; specimen < specimens; ++specimen) {
        CHECK_NOTHROW(fuzz::sampler_state(std::string(1, specimen)));
        for (int trial = 0; trial < 200; ++trial) {
            std::string input(1, specimen);
            std::generate_n(std::back_inserter(input), 9, [&] { return static_cast<char>(random()); });
            try {
                fuzz::sampler_state(input);
            } catch (const InputError&) {
                ++refused;
            }
        }
    }
    CHECK(refused > 0);
}
