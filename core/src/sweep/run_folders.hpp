#pragma once

// The folders of a sweep's runs. A combination's stored work follows it when its number changes.

#include "store/run_folder.hpp"
#include "sweep/grid.hpp"

namespace credence {

/// Empties each folder under `runs` that an earlier sweep made for another combination, and shelves its
/// stored work. If `fresh`, empties them all and shelves nothing. Throws InputError.
void shelve_runs(const RunFolder& top, const Grid& grid, const Provenance& inputs, bool fresh);

/// Gives the folder for a run, with the stored work of its combination if that was shelved.
std::filesystem::path prepare_run(const std::filesystem::path& top, const Grid& grid, std::size_t run);

/// Says which combination a run's folder is for.
void label_run(const RunFolder& folder, const Grid& grid, std::size_t run);

/// Takes a run's results out of sight.
void empty_run(RunFolder& folder, const Provenance& inputs, bool fresh);

} // namespace credence
