#include "api/sweep/run_folders.hpp"

#include "base/values/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <iterator>

#include <credence/step.hpp>

namespace credence {
namespace {

namespace fs = std::filesystem;

constexpr const char* runs_name = "runs";

fs::path label_file(const fs::path& run_folder) {
    return store_of(run_folder) / "combination";
}

/// The combinations that it has served, the last first. A run that the user made there has none.
std::vector<std::string> labels_of(const fs::path& run_folder) {
    std::ifstream file(label_file(run_folder));
    return {std::istream_iterator<std::string>(file), {}};
}

/// The first half of a label stands for the paths.
bool has_paths_of(const std::string& label, const std::string& other) {
    constexpr std::size_t half = 32;
    return label.starts_with(other.substr(0, half));
}

} // namespace

void Seat::take() const {
    constexpr std::size_t most_labels = 8;
    std::vector<std::string> labels = labels_of(folder);
    if (labels.empty() || labels[0] != label) {
        std::erase(labels, label);
        labels.insert(labels.begin(), label);
        labels.resize(std::min(labels.size(), most_labels));
        write_text(label_file(folder), fmt::format("{}", fmt::join(labels, "\n")));
    }
}

std::vector<fs::path> folders_of_runs(const RunFolder& top) {
    std::vector<fs::path> folders = entries_of(top.path() / runs_name);
    std::ranges::sort(folders);
    for (const fs::path& entry : entries_of(store_of(top.path()))) {
        if (entry.stem() == runs_name) {
            folders.push_back(entry / runs_name);
        }
    }
    std::erase_if(folders, [](const fs::path& folder) { return labels_of(folder).empty(); });
    return folders;
}

RunFolders::RunFolders(RunFolder& top, const Grid& grid, const Provenance& inputs) : top_(top) {
    std::map<std::string, std::size_t> repeats;
    for (std::size_t run = 0; !grid.paths().empty() && run < grid.size(); ++run) {
        std::string& label = labels_.emplace_back(grid.identity(run));
        const std::size_t repeat = repeats[label]++;
        label += repeat > 0 ? std::to_string(repeat) : "";
    }
    const std::vector<fs::path> folders = folders_of_runs(top);
    std::ranges::copy_if(folders, std::inserter(in_sight_, in_sight_.end()),
                         [&](const fs::path& folder) { return !is_shelf(folder); });
    aside_ = !folders.empty() || top.shown().has_other_than({});
    find_homes(folders);

    const std::string within = weakly_canonical(top.path() / runs_name) / "";
    if (std::ranges::any_of(inputs.files,
                            [&](const auto& input) { return input.first.starts_with(within); })) {
        for (const fs::path& folder : in_sight_) {
            if (!staying_.contains(folder)) {
                RunFolder(folder).shown().require_unread(inputs, {});
            }
        }
    }
}

void RunFolders::find_homes(const std::vector<fs::path>& folders) {
    const std::size_t count = labels_.size();
    homes_.resize(count);
    known_.resize(count);
    std::set<fs::path> taken;
    const auto offer = [&](std::size_t run, const fs::path& folder) {
        if (homes_[run].empty() && taken.insert(folder).second) {
            homes_[run] = folder;
            known_[run] = std::ranges::count(labels_of(folder), labels_[run]) > 0;
        }
    };
    std::map<std::string, std::size_t> by_label;
    for (std::size_t run = 0; run < count; ++run) {
        by_label[labels_[run]] = run;
        // The store of a folder that is a link, or that the user has run into, stays where it is.
        const fs::path place = place_of(run);
        if (!aside_ || is_symlink(place) || (!in_sight_.contains(place) && exists(store_of(place)))) {
            offer(run, place);
        }
    }
    for (const bool by_last_label : {true, false}) {
        for (const fs::path& folder : folders) {
            std::vector<std::string> labels = labels_of(folder);
            labels.resize(by_last_label ? 1 : labels.size());
            for (const std::string& label : labels) {
                if (by_label.contains(label) && (is_shelf(folder) || !is_symlink(folder))) {
                    offer(by_label.at(label), folder);
                }
            }
        }
    }
    for (std::size_t run = 0; run < count; ++run) {
        // A run of other paths may have had the same values, which its steps' keys then show.
        const fs::path place = place_of(run);
        if (in_sight_.contains(place) && !has_paths_of(labels_of(place).at(0), labels_[run])) {
            offer(run, place);
        }
        if (homes_[run].empty()) {
            homes_[run] = new_shelf(labels_[run]);
        } else if (homes_[run] == place) {
            staying_.insert(place);
        }
    }
}

fs::path RunFolders::place_of(std::size_t run) const {
    return top_.path() / runs_name / std::to_string(run + 1);
}

bool RunFolders::is_shelf(const fs::path& folder) const {
    return folder.parent_path().parent_path() == store_of(top_.path());
}

fs::path RunFolders::new_shelf(const std::string& label) {
    constexpr std::size_t digits = 12;
    const std::string name =
        work_name(runs_name, label, label.substr(label.size() - std::min(label.size(), digits)));
    return store_of(top_.path()) / top_.reserve(name) / runs_name;
}

std::set<std::string> RunFolders::shelves() const {
    std::set<std::string> names;
    for (const fs::path& home : homes_) {
        if (is_shelf(home)) {
            names.insert(home.parent_path().filename());
        }
    }
    return names;
}

Seat RunFolders::seat(std::size_t run, bool fresh, std::optional<std::size_t> lender) const {
    if (is_shelf(homes_[run])) {
        link_beside(homes_[run].parent_path(), runs_name);
    }
    return {homes_[run], labels_[run], aside_, fresh, lender ? homes_[*lender] : ""};
}

bool RunFolders::replaced_by(const RunReport& report, std::span<const Ending> endings) const {
    const auto has_finished = [&](const auto& shown) {
        return std::ranges::any_of(report.steps, [&](const StepReport& step) {
            return step.id == shown.first && step.status == StepReport::Status::done;
        });
    };
    // Results that have no counterpart in this sweep wait for its new runs.
    const std::set<fs::path> homes(homes_.begin(), homes_.end());
    const bool drops_results =
        in_sight_.empty() ? top_.shown().has_other_than({}) : !std::ranges::includes(homes, in_sight_);
    for (std::size_t run = 0; run < homes_.size(); ++run) {
        const bool failed = !report.runs.rows[run].back().text().empty();
        if (!endings[run].replaces_all || (failed && !known_[run] && drops_results)) {
            return false;
        }
    }
    return std::ranges::all_of(top_.shown().steps(), has_finished);
}

void RunFolders::show(std::span<const Ending> endings) {
    if (top_.is_shown()) {
        return;
    }
    // A store that changes its number goes by way of a shelf, as its new place may still be taken.
    RunFolder::Change change;
    std::map<fs::path, fs::path> shelves;
    std::set<std::string> shelf_names;
    for (const fs::path& folder : in_sight_) {
        if (!staying_.contains(folder) && !is_symlink(folder)) {
            const fs::path& shelf = shelves[folder] = new_shelf(labels_of(folder).at(0));
            link_beside(shelf.parent_path(), runs_name);
            shelf_names.insert(shelf.parent_path().filename());
            change.stores.push_back({store_of(folder), store_of(shelf)});
        }
    }
    std::vector<RunFolder::Change> of_runs(homes_.size());
    parallel_for(homes_.size(), [&](std::size_t run) {
        of_runs[run] =
            RunFolder(homes_[run]).prepare(weakly_canonical(place_of(run)), endings[run].has_results);
    });
    for (std::size_t run = 0; run < homes_.size(); ++run) {
        change.add(of_runs[run]);
        if (homes_[run] != place_of(run)) {
            const fs::path& shelf = is_shelf(homes_[run]) ? homes_[run] : shelves.at(homes_[run]);
            change.stores.push_back({store_of(shelf), store_of(place_of(run))});
            change.emptied.insert(change.emptied.end(), {shelf, shelf.parent_path()});
        }
    }
    const std::set<fs::path> homes(homes_.begin(), homes_.end());
    for (const fs::path& folder : in_sight_) {
        if (!homes.contains(folder)) {
            const fs::path& place = shelves.contains(folder) ? shelves.at(folder) : folder;
            change.add(RunFolder(folder).prepare(weakly_canonical(place), false));
        }
    }
    for (const auto& moved : shelves) {
        change.emptied.insert(change.emptied.end(), {moved.first, moved.first.parent_path()});
    }
    top_.show(change, shelf_names);
}

std::vector<std::string> RunFolders::notes_of(std::span<const Ending> endings) {
    constexpr std::size_t most_runs = 3;
    std::vector<std::string> notes;
    std::size_t runs = 0;
    for (std::size_t run = 0; run < endings.size(); ++run) {
        runs += endings[run].notes.empty() ? 0 : 1;
        for (const std::string& note :
             std::span(endings[run].notes).first(runs > most_runs ? 0 : endings[run].notes.size())) {
            notes.push_back(fmt::format("run {}: {}", run + 1, note));
        }
    }
    if (runs > most_runs) {
        notes.push_back(fmt::format("{} more runs have such notes", runs - most_runs));
    }
    return notes;
}

} // namespace credence
