#include "base/values/digest.hpp"

#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>
#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <fstream>

namespace credence {

struct Digest::Hash {
    XXH3_state_t state;
};

Digest::Digest() : hash_(std::make_shared<Hash>()) {
    XXH3_128bits_reset(&hash_->state);
}

void Digest::update(const void* bytes, std::size_t count) {
    if (count > 0) {
        XXH3_128bits_update(&hash_->state, bytes, count);
    }
}

Digest& Digest::add(std::uint64_t number) {
    update(&number, sizeof number);
    return *this;
}

Digest& Digest::add(std::string_view text) {
    add(text.size()).update(text.data(), text.size());
    return *this;
}

Digest& Digest::add(std::span<const double> numbers) {
    add(numbers.size()).update(numbers.data(), numbers.size_bytes());
    return *this;
}

Digest& Digest::add(std::span<const std::string> texts) {
    add(texts.size());
    for (const std::string& text : texts) {
        add(text);
    }
    return *this;
}

Digest& Digest::add(const Shape& shape) {
    add(shape.rank());
    for (const Axis& axis : shape.axes) {
        add(axis.size).add(axis.levels ? 1 : 0);
        if (axis.levels) {
            add(axis.levels->column).add(axis.levels->labels);
        }
    }
    return *this;
}

Digest& Digest::add(const Config& config) {
    add(static_cast<std::uint64_t>(config.kind()));
    if (config.kind() == Config::Kind::scalar) {
        add(config.text());
    } else if (config.kind() == Config::Kind::list) {
        add(config.items().size());
        for (const Config& item : config.items()) {
            add(item);
        }
    } else {
        add(config.entries().size());
        for (const Config::Entry& entry : config.entries()) {
            add(entry.key).add(entry.value);
        }
    }
    return *this;
}

std::string Digest::text() const {
    const XXH128_hash_t hash = XXH3_128bits_digest(&hash_->state);
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string Digest::of_mapped_file(const std::filesystem::path& file) {
    namespace memory = boost::interprocess;
    try {
        const memory::mapped_region bytes(memory::file_mapping(file.c_str(), memory::read_only),
                                          memory::read_only, 0, 0, nullptr, MAP_POPULATE);
        Digest digest;
        digest.update(bytes.get_address(), bytes.get_size());
        return digest.text();
    } catch (const memory::interprocess_exception& error) {
        throw std::system_error(error.get_native_error(), std::generic_category(),
                                "can't read '" + file.string() + "'");
    }
}

std::string Digest::of_file(const std::filesystem::path& file) {
    Digest digest;
    std::ifstream stream(file, std::ios::binary);
    std::string block(std::size_t{1} << 16U, '\0');
    while (stream) {
        stream.read(block.data(), static_cast<std::streamsize>(block.size()));
        digest.update(block.data(), static_cast<std::size_t>(stream.gcount()));
    }
    if (!stream.eof()) {
        throw std::system_error(errno, std::generic_category(), "can't read '" + file.string() + "'");
    }
    return digest.text();
}

} // namespace credence
