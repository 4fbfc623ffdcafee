#pragma once

#include "store/provenance.hpp"

#include <filesystem>

namespace credence {

/// The libraries with which each work folder of a store was filled. A key only shows that something differs;
/// this tells an upgrade from an edit.
class Builds {
public:
    /// What to make of a work folder whose key is not its step's any more.
    struct Verdict {
        /// Empty if the user loses nothing unawares.
        std::string note{};
        /// Whether the build that wrote it could still finish it.
        bool worth_keeping = false;
    };

    /// `current` is this run's, and outlives this.
    Builds(std::filesystem::path store, const Provenance& current);

    [[nodiscard]] Verdict judge(const std::string& work, bool finished) const;
    /// Stores that this run's libraries serve those work folders, and forgets the folders that are gone.
    void claim(const std::vector<std::string>& works);

private:
    using Libraries = std::map<std::string, Provenance::Library>;

    /// Names what has been rebuilt since the folder was filled; empty if nothing is known to be.
    [[nodiscard]] std::string rebuilt_since(const std::string& work) const;

    std::filesystem::path store_;
    const Libraries& current_;
    std::map<std::string, Libraries> by_work_;
};

} // namespace credence
