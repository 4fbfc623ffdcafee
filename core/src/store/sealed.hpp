#pragma once

// Files of stored work, which carry a digest of their name and content.

#include <credence/export.hpp>

#include <filesystem>
#include <optional>
#include <string>

namespace credence {

/// Stored work is not as it was written.
struct Damaged : std::runtime_error {
    explicit Damaged(const std::filesystem::path& file)
        : std::runtime_error("'" + file.string() + "' is damaged") {}
};

/// Makes its folder. The file appears whole or not at all.
CREDENCE_API void write_sealed(const std::filesystem::path& file, std::string content);

/// Nothing if there is no such file. Throws Damaged.
CREDENCE_API std::optional<std::string> read_sealed(const std::filesystem::path& file);

} // namespace credence
