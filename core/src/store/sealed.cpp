#include "store/sealed.hpp"

#include "values/digest.hpp"
#include "values/files.hpp"

namespace credence {
namespace {

/// With the names in it, a file that was copied over another counts as damaged.
std::string seal_of(const std::filesystem::path& file, std::string_view content) {
    return Digest()
               .add(file.parent_path().filename().native())
               .add(file.filename().native())
               .add(content)
               .text() +
           " credence 1\n";
}

} // namespace

void write_sealed(const std::filesystem::path& file, std::string content) {
    create_directories(file.parent_path());
    content += seal_of(file, content);
    write_text(file, content);
}

std::optional<std::string> read_sealed(const std::filesystem::path& file) {
    if (!exists(file)) {
        return std::nullopt;
    }
    std::string content = read_text(file, SIZE_MAX);
    const std::size_t size = content.size() - std::min(content.size(), seal_of(file, {}).size());
    if (content.substr(size) != seal_of(file, std::string_view(content).substr(0, size))) {
        throw Damaged(file);
    }
    content.resize(size);
    return content;
}

} // namespace credence
