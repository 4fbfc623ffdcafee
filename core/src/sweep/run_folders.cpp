#include "sweep/run_folders.hpp"

#include "values/files.hpp"

#include <fstream>

namespace credence {
namespace {

namespace fs = std::filesystem;

constexpr const char* runs_name = "runs";

fs::path label_file(const fs::path& run_folder) {
    return RunFolder::store_of(run_folder) / "combination";
}

/// Empty if it has none.
std::string label_of(const fs::path& run_folder) {
    std::string label;
    std::ifstream(label_file(run_folder)) >> label;
    return label.find_first_not_of("0123456789abcdef") == std::string::npos ? label : "";
}

fs::path shelf_of(const fs::path& top, const std::string& identity) {
    return RunFolder::store_of(top) / runs_name / identity;
}

/// A run of other paths may have had the same values, which its steps' keys then show.
bool stays(const fs::path& top, const std::string& label, const std::string& identity) {
    const bool same_paths = label.starts_with(identity.substr(0, identity.size() / 2));
    return label == identity || (!same_paths && !exists(shelf_of(top, identity)));
}

} // namespace

void empty_run(RunFolder& folder, const Provenance& inputs, bool fresh) {
    folder.begin({}, {}, inputs, fresh);
    folder.abandon();
}

void shelve_runs(const RunFolder& top, const Grid& grid, const Provenance& inputs, bool fresh) {
    std::error_code if_none;
    const std::vector<fs::path> folders(fs::directory_iterator(top.path() / runs_name, if_none), {});
    for (const fs::path& folder : folders) {
        // A run that the user made there has no label.
        const std::string label = label_of(folder);
        const double number = parse_number(folder.filename().native()).value_or(0);
        const bool in_grid =
            !grid.paths().empty() && number >= 1 && number <= static_cast<double>(grid.size());
        if (label.empty() || is_symlink(folder) ||
            (!fresh && in_grid &&
             stays(top.path(), label, grid.identity(static_cast<std::size_t>(number) - 1)))) {
            continue;
        }
        RunFolder earlier(folder);
        empty_run(earlier, inputs, fresh);
        if (const fs::path shelf = shelf_of(top.path(), label); !fresh) {
            remove_all(shelf);
            create_directories(shelf.parent_path());
            rename(RunFolder::store_of(folder), shelf);
        }
        remove_all(RunFolder::store_of(folder));
        std::error_code unless_empty;
        remove(folder, unless_empty);
        remove(folder.parent_path(), unless_empty);
    }
}

fs::path prepare_run(const fs::path& top, const Grid& grid, std::size_t run) {
    fs::path folder = top / runs_name / std::to_string(run + 1);
    if (const fs::path shelf = shelf_of(top, grid.identity(run));
        exists(shelf) && !exists(folder / ResultsFile::name)) {
        create_directories(folder);
        std::error_code if_taken;
        rename(shelf, RunFolder::store_of(folder), if_taken);
    }
    return folder;
}

void label_run(const RunFolder& folder, const Grid& grid, std::size_t run) {
    if (const std::string identity = grid.identity(run); label_of(folder.path()) != identity) {
        write_text(label_file(folder.path()), identity);
    }
}

} // namespace credence
