#include "new_plugin.hpp"

#include <credence/catalogue.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>

namespace credence::cli {
namespace {

namespace fs = std::filesystem;

void require_kind(const fs::path& starters, const std::string& kind) {
    std::vector<std::string> kinds;
    for (const auto& entry : fs::directory_iterator(starters)) {
        if (entry.is_directory()) {
            kinds.push_back(entry.path().filename());
        }
    }
    std::sort(kinds.begin(), kinds.end());
    if (std::count(kinds.begin(), kinds.end(), kind) == 0) {
        throw InputError(fmt::format("'{}' is not a kind of plugin", kind), suggest(kind, kinds));
    }
}

void require_free_name(const std::string& kind, const std::string& name) {
    if (name.empty() || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ||
        !std::all_of(name.begin(), name.end(),
                     [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; })) {
        throw InputError(fmt::format("a pipeline could not name a plugin '{}'", name),
                         "start with a letter, and use letters, digits and _");
    }
    // The format's own words, and the targets that CMake keeps for itself.
    const std::array reserved{"and", "or",    "not",  "custom",  "file",
                              "all", "clean", "help", "install", "test"};
    const char* scope = kind == "function" || kind == "kernel" || kind == "transform" || kind == "solver"
                            ? kind.c_str()
                        : kind == "family" || kind == "likelihood" || kind == "prior" ? "distribution"
                                                                                      : "step";
    if (std::count(reserved.begin(), reserved.end(), name) > 0 || Catalogue().has(scope, name)) {
        throw InputError(fmt::format("the name '{}' is taken", name), "choose another, such as my_" + name);
    }
    if (fs::exists(fs::symlink_status(name))) {
        throw InputError(fmt::format("'{}' already exists here", name), "remove it, or choose another name");
    }
}

std::string replaced(std::string text, std::string_view placeholder, const std::string& value) {
    for (std::size_t at = 0; (at = text.find(placeholder, at)) != std::string::npos; at += value.size()) {
        text.replace(at, placeholder.size(), value);
    }
    return text;
}

void write_file(const fs::path& file, const std::string& text) {
    if (!(std::ofstream(file) << text << std::flush)) {
        throw std::system_error(errno, std::generic_category(), "can't write '" + file.string() + "'");
    }
}

} // namespace

std::string new_plugin(const std::string& kind, const std::string& name) {
    const fs::path prefix = fs::canonical("/proc/self/exe").parent_path().parent_path();
    const fs::path starters = prefix / "share/credence/starters";
    require_kind(starters, kind);
    require_free_name(kind, name);
    const auto filled = [&](const fs::path& file) {
        std::string text;
        if (!std::getline(std::ifstream(file), text, '\0')) {
            throw InputError(fmt::format("can't read '{}'", file.string()));
        }
        return replaced(replaced(text, "@NAME@", name), "@PREFIX@", prefix);
    };
    const fs::path folder = name;
    create_directory(folder);
    for (const auto& entry : fs::directory_iterator(starters / kind)) {
        const fs::path file = entry.path().filename();
        if (file == "tests.cmake") {
            write_file(folder / "CMakeLists.txt", filled(starters / "CMakeLists.txt.in") + filled(entry));
        } else {
            write_file(folder / (file == "plugin.cpp" ? fs::path(name + ".cpp") : file), filled(entry));
        }
    }
    return fmt::format(
        "Wrote {0}/. To build, test and run it:\n\n"
        "  cd {0}\n"
        "  cmake -B build && cmake --build build && ctest --test-dir build --output-on-failure\n"
        "  credence run example.yaml --plugins build\n",
        name);
}

} // namespace credence::cli
