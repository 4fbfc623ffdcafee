#pragma once

#include "store/provenance.hpp"

#include <credence/record.hpp>

#include <filesystem>
#include <set>

namespace credence {

/// The content of results.json, as docs/run-folder.md gives it.
class ResultsFile {
public:
    static constexpr const char* name = "results.json";

    /// The files that the results.json in `folder` lists; none if there is none. If the folder is `ours`, one
    /// that is not JSON counts as none. Throws InputError if it is someone else's, or of another format.
    static std::set<std::string> files_listed(const std::filesystem::path& folder, bool ours);

    /// Puts a step in its place among the others.
    void set(std::size_t place, const StepReport& step);
    /// As RunReport::runs.
    void set_runs(const Table& runs);
    [[nodiscard]] std::string text(const std::set<std::string>& files) const;

    std::string title;
    std::uint64_t seed = 1;
    Provenance provenance;

private:
    /// Each part is a member or item of the JSON object or list of that name, or empty.
    struct Entry {
        std::string finished;
        std::string unfinished;
        std::string reused;
        std::string notes;
    };

    [[nodiscard]] std::string joined(std::string Entry::*part) const;

    std::map<std::size_t, Entry> steps_;
    std::string runs_;
};

} // namespace credence
