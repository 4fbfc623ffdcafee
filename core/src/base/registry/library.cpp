#include "base/registry/library.hpp"

#include "base/values/digest.hpp"

#define BOOST_DLL_USE_STD_FS
#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>
#include <fmt/format.h>

#include <mutex>

namespace credence {
namespace {

/// A process keeps the code that it first loaded, whatever becomes of the file.
std::string digest_of(const std::filesystem::path& file, bool loading) {
    struct Known {
        std::string digest;
        bool loaded = false;
        std::filesystem::file_time_type written{};
    };
    static std::map<std::filesystem::path, Known> libraries;
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    Known& known = libraries[file];
    try {
        if (!known.loaded && (known.digest.empty() || (loading && last_write_time(file) != known.written))) {
            known.written = last_write_time(file);
            known.digest = Digest::of_mapped_file(file);
        }
        known.loaded = known.loaded || loading;
    } catch (const std::system_error&) {
        known = {};
    }
    return known.digest;
}

} // namespace

std::vector<Declaration> load_library(const std::filesystem::path& file) {
    const auto refusal = [&](std::string_view cause) {
        return InputError(fmt::format("the plugin '{}' {}", file.string(), cause),
                          "build it again against this version of Credence, or remove it and its manifest");
    };
    // Never closed: the objects, deleters and exceptions of a library may outlive any owner that we could
    // give it.
    static auto& loaded = *new std::deque<boost::dll::shared_library>;
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    try {
        loaded.emplace_back(absolute(file), boost::dll::load_mode::rtld_now);
    } catch (const std::exception& error) {
        throw refusal(fmt::format("can't be loaded: {}", error.what()));
    }
    digest_of(file, true);
    constexpr const char* symbol = "credence_descriptor";
    if (!loaded.back().has(symbol)) {
        throw refusal("is a library, but has no CREDENCE_PLUGIN");
    }
    const auto& descriptor = loaded.back().get<const CredenceDescriptor>(symbol);
    if (descriptor.abi_version != abi_version) {
        throw refusal(fmt::format("was built for ABI {}, and this Credence has ABI {}",
                                  descriptor.abi_version, abi_version));
    }
    if (descriptor.standard_library != standard_library) {
        throw refusal(
            "was built with another C++ standard library, or in its debug mode, so its ABI differs");
    }
    try {
        return collect(descriptor.declare);
    } catch (const std::exception& error) {
        throw refusal(fmt::format("failed to declare itself: {}", error.what()));
    }
}

std::string library_digest(const std::filesystem::path& file) {
    return digest_of(file, false);
}

std::filesystem::path host_library() {
    static const char in_this_library = 0;
    static const std::filesystem::path file = absolute(boost::dll::symbol_location(in_this_library));
    return file;
}

std::filesystem::path bundled_plugin_folder() {
    return (host_library().parent_path() / "credence").lexically_normal();
}

} // namespace credence
