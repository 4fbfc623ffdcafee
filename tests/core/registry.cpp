#include "support/catch.hpp"
#include "support/pipelines.hpp"

#include <credence/function.hpp>

using namespace credence;
using namespace credence::testing;

namespace {

/// A folder with one of the test libraries as mine.so, and a manifest that lists a step.
std::filesystem::path folder_with(const std::string& library, const std::string& step = "greet",
                                  unsigned abi = abi_version) {
    auto folder = fresh_folder();
    copy_file(std::filesystem::path(FAULTY_PLUGINS) / library, folder / "mine.so");
    write_file(folder / "mine.plugin.json",
               R"({"library": "mine.so", "abi": )" + std::to_string(abi) +
                   R"(, "declares": [{"kind": "step", "abilities": [], "name": ")" + step + "\"}]}");
    return folder;
}

const std::string unrelated =
    "model:\n  priors: {a: exponential(1)}\nsteps:\n  - log_density: {at: {a: 1}}\n";

} // namespace

TEST_CASE("a plugin is found in a folder that is given, however often") {
    const auto folder = folder_with("NO_FAULT.so");
    CHECK(run("steps: [greet]", {.plugin_folders = {folder, folder / "."}})
              .step("greet")
              .results.value("greeted")
              .number() == 1);
    CHECK_THAT(refusal("steps: [greet]"), ContainsSubstring("'greet' is not a step"));
}

TEST_CASE("a faulty plugin is named, and harms no pipeline that doesn't use it") {
    const auto [library, step, abi, cause] = GENERATE(table<std::string, std::string, unsigned, std::string>({
        {"OTHER_ABI.so", "greet", abi_version, "was built for ABI"},
        {"NO_FAULT.so", "greet", abi_version + 1, "was built for ABI"},
        {"NO_DESCRIPTOR.so", "greet", abi_version, "has no CREDENCE_PLUGIN"},
        {"MISSING_SYMBOL.so", "greet", abi_version, "defined_nowhere"},
        {"cmake_install.cmake", "greet", abi_version, "can't be loaded"},
        {"NO_FAULT.so", "wave", abi_version, "is stale"},
    }));
    const Settings settings{.plugin_folders = {folder_with(library, step, abi)}};
    CHECK_THAT(refusal("steps: [" + step + "]", settings),
               ContainsSubstring(cause) && ContainsSubstring("mine.so"));
    CHECK(run(unrelated, settings).complete());
}

TEST_CASE("two plugins of one name are both named") {
    const Settings settings{.plugin_folders = {folder_with("NO_FAULT.so"), folder_with("NO_FAULT.so")}};
    CHECK_THAT(refusal("steps: [greet]", settings),
               ContainsSubstring(settings.plugin_folders[0] / "mine.so") &&
                   ContainsSubstring(settings.plugin_folders[1] / "mine.so"));
    CHECK(run(unrelated, settings).complete());
}

TEST_CASE("a damaged or absent manifest is mentioned when a name is not found") {
    const Settings settings{.plugin_folders = {folder_with("NO_FAULT.so")}};
    const auto manifest = write_file(settings.plugin_folders[0] / "mine.plugin.json", "{\"library\":");
    CHECK_THAT(refusal("steps: [greet]", settings), ContainsSubstring("mine.plugin.json' is damaged"));
    CHECK(run(unrelated, settings).complete());
    remove(manifest);
    CHECK_THAT(refusal("steps: [greet]", settings), ContainsSubstring("mine.so' has no manifest"));
}

TEST_CASE("an argument without a name is the plugin's fault") {
    const Settings settings{.plugins = [](Plugin& plugin) {
        plugin.add(FunctionDeclaration{
            .name = "mine", .arguments = {Argument{}}, .make = [](const Call&) { return nullptr; }});
    }};
    CHECK_THROWS_WITH(run(unrelated, settings), ContainsSubstring("an argument of 'mine' lacks a name"));
}
