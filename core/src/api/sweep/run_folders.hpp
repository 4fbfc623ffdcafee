#pragma once

// The folders of a sweep's runs. A combination's stored work follows it when its number changes, and lies on
// a shelf in the sweep's store while it has none.

#include "api/sweep/grid.hpp"
#include "host/store/run_folder.hpp"

namespace credence {

/// Where a run of a sweep works, and how.
struct Seat {
    std::string folder{};
    /// Of its combination.
    std::string label{};
    /// As in RunFolder::Beginning.
    bool aside = false;
    bool fresh = false;
    /// As in Manner.
    std::string lender{};

    void exchange(State& state) {
        state(folder);
        state(label);
        state(aside);
        state(fresh);
        state(lender);
    }

    /// Says that the folder, which is open, serves this combination.
    void take() const;
};

/// The run folders that sweeps have made within that one, in sight and on shelves.
std::vector<std::filesystem::path> folders_of_runs(const RunFolder& top);

/// Unless it is the folder's first, a sweep does each run aside, wherever that combination's work is. All the
/// folders change together, when it is shown.
class RunFolders {
public:
    /// What a run has left in its folder.
    struct Ending {
        bool has_results = false;
        /// As RunFolder::replaces_all.
        bool replaces_all = false;
        std::vector<std::string> notes{};

        void exchange(State& state) {
            state(has_results);
            state(replaces_all);
            state(notes);
        }
    };

    /// A grid without paths has no runs. Throws InputError if one of the `inputs` is a result of an earlier
    /// run that would leave its place.
    RunFolders(RunFolder& top, const Grid& grid, const Provenance& inputs);

    /// Whether an earlier sweep has runs in sight.
    [[nodiscard]] bool any_shown() const { return !in_sight_.empty(); }
    [[nodiscard]] bool aside() const { return aside_; }
    /// The names of the shelves on which runs work.
    [[nodiscard]] std::set<std::string> shelves() const;
    /// Any thread may ask.
    [[nodiscard]] Seat seat(std::size_t run, bool fresh, std::optional<std::size_t> lender) const;

    /// Whether a sweep in which some runs failed has a replacement for all that the folders show.
    [[nodiscard]] bool replaced_by(const RunReport& report, std::span<const Ending> endings) const;
    /// Shows the top folder's run, with each of its runs under its number.
    void show(std::span<const Ending> endings);
    static std::vector<std::string> notes_of(std::span<const Ending> endings);

private:
    [[nodiscard]] std::filesystem::path place_of(std::size_t run) const;
    [[nodiscard]] bool is_shelf(const std::filesystem::path& folder) const;
    [[nodiscard]] std::filesystem::path new_shelf(const std::string& label);
    void find_homes(const std::vector<std::filesystem::path>& folders);

    RunFolder& top_;
    /// By run.
    std::vector<std::string> labels_;
    std::vector<std::filesystem::path> homes_;
    /// Whether the home served the combination before.
    std::vector<bool> known_;
    /// The folders under `runs` that sweeps made, and those of them that keep their numbers.
    std::set<std::filesystem::path> in_sight_;
    std::set<std::filesystem::path> staying_;
    bool aside_ = false;
};

} // namespace credence
