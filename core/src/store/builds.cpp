#include "store/builds.hpp"

#include "registry/library.hpp"
#include "store/sealed.hpp"
#include "values/bytes.hpp"

#include <fmt/format.h>

namespace credence {
namespace {

namespace fs = std::filesystem;

constexpr const char* file_name = "builds";

/// A chain's checkpoint or a job's answer, at any depth; empty if there is none.
fs::path some_checkpoint(const fs::path& work) {
    std::error_code if_none;
    for (const auto& entry : fs::recursive_directory_iterator(work, if_none)) {
        const fs::path& file = entry.path();
        if (entry.is_regular_file() && file.filename().native().starts_with('.') && !file.has_extension()) {
            return file;
        }
    }
    return {};
}

} // namespace

Builds::Builds(fs::path store, const Provenance& current)
    : store_(std::move(store)), current_(current.libraries) {
    try {
        if (std::optional<std::string> bytes = read_sealed(store_ / file_name)) {
            State(std::move(*bytes))(by_work_);
        }
    } catch (const Damaged&) {
        by_work_.clear();
    } catch (const std::out_of_range&) {
        by_work_.clear();
    }
}

std::string Builds::rebuilt_since(const std::string& work) const {
    const auto earlier = by_work_.find(work);
    if (earlier == by_work_.end()) {
        return {};
    }
    std::vector<std::string> plugins;
    for (const auto& [name, library] : earlier->second) {
        if (const auto now = current_.find(name);
            now != current_.end() && now->second.digest != library.digest) {
            if (name == host_library().filename()) {
                return fmt::format("Credence (version {})", library.version);
            }
            plugins.push_back(name);
        }
    }
    return fmt::format("{}", fmt::join(plugins, " and "));
}

Builds::Verdict Builds::judge(const std::string& work, bool finished) const {
    const fs::path checkpoint = some_checkpoint(store_ / work);
    const std::string rebuilt = rebuilt_since(work);
    if (checkpoint.empty() || (finished && rebuilt.empty())) {
        return {};
    }
    const auto because = [](const std::string& they_are, bool keep) {
        return Verdict{
            fmt::format("found checkpoints that it can't use: they are {}{}", they_are,
                        keep ? "; they stay until the step finishes, for the build that wrote them" : ""),
            keep};
    };
    try {
        read_sealed(checkpoint);
    } catch (const OtherFormat& other) {
        return because(other.what(), !finished);
    } catch (const Damaged&) {
        return because("damaged", false);
    }
    return rebuilt.empty() ? because("of another model, data, seed, options or plugins", false)
                           : because("from another build of " + rebuilt, !finished);
}

void Builds::claim(const std::vector<std::string>& works) {
    const std::string before = bytes_of(by_work_);
    std::erase_if(by_work_, [&](const auto& entry) {
        std::error_code if_none;
        return !exists(store_ / entry.first, if_none);
    });
    for (const std::string& work : works) {
        by_work_[work] = current_;
    }
    if (std::string after = bytes_of(by_work_); after != before) {
        write_sealed(store_ / file_name, std::move(after));
    }
}

} // namespace credence
