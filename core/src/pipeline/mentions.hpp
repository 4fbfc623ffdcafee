#pragma once

#include <credence/config.hpp>

#include <set>

namespace credence {

/// All that some config could refer to: variables and plugins by name, and the paths in `file("x")`.
struct Mentions {
    /// Each key and value as a whole, and each word and label within it.
    std::set<std::string, std::less<>> names;
    std::set<std::string> paths;

    void add(const Config& config);

private:
    void add_text(const std::string& text);
};

} // namespace credence
