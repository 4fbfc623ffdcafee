#pragma once

#include <credence/config.hpp>
#include <credence/shape.hpp>

#include <cstdint>
#include <filesystem>

namespace credence {

/// Hashes a sequence of parts with XXH3-128, to tell whether content has changed. It is no defence against
/// forgery.
class Digest {
public:
    Digest();

    Digest& add(std::uint64_t number);
    Digest& add(std::string_view text);
    Digest& add(std::span<const double> numbers);
    Digest& add(std::span<const std::string> texts);
    /// With its labels.
    Digest& add(const Shape& shape);
    /// Its content, not its position.
    Digest& add(const Config& config);
    /// 32 hexadecimal digits.
    [[nodiscard]] std::string text() const;

    /// As `xxh128sum` prints it. Throws std::system_error.
    static std::string of_file(const std::filesystem::path& file);
    /// The same in half the time, for a file that nobody shortens meanwhile, such as a library.
    static std::string of_mapped_file(const std::filesystem::path& file);

private:
    void update(const void* bytes, std::size_t count);

    struct Hash;
    std::shared_ptr<Hash> hash_;
};

} // namespace credence
