#pragma once

// Draws in the format of docs/run-folder.md, which open_draws reads.

#include "host/store/chain_file.hpp"
#include "model/repeats.hpp"

#include <credence/draws.hpp>

#include <map>
#include <optional>

namespace credence {

/// Where a step's draws are. Its owner changes it when the files move, while nobody reads.
using DrawsFolder = std::shared_ptr<const std::filesystem::path>;

struct DrawsLayout {
    DrawsFolder folder;
    std::vector<Quantity> quantities;
    std::size_t chains = 0;
    std::size_t length = 0;
    /// Draws in each block of a file but the last. A block holds its numbers column by column.
    std::size_t block = 0;
    std::optional<Draws::Kind> kind{};
    /// By the place of a quantity that is not stored, as it repeats earlier columns.
    std::map<std::size_t, Repeat> repeats{};

    /// For draws yet to be written. They may be those of a `model`, which tells what they repeat.
    static DrawsLayout of(DrawsFolder folder, std::vector<Quantity> quantities, std::size_t chains,
                          std::optional<Draws::Kind> kind, const Model* model);

    [[nodiscard]] std::size_t columns() const;
    [[nodiscard]] std::filesystem::path file(std::size_t chain) const;
    /// For each column, its place among those stored. Empty if nothing is repeated.
    [[nodiscard]] std::vector<std::size_t> places() const;
    [[nodiscard]] std::size_t stored_columns() const;
    [[nodiscard]] ChainFile chain_file(std::size_t chain) const {
        return {file(chain), places(), stored_columns(), block};
    }
};

/// The first `layout.length` draws of files that hold `stored` draws each.
std::shared_ptr<const Draws> first_draws(DrawsLayout layout, std::vector<std::size_t> stored);

/// Writes the header, when every file holds `layout.length` draws.
std::shared_ptr<const Draws> finish_draws(const DrawsLayout& layout);

/// Adds to the header what a later run must know to read the draws rightly: whether they are the prior's, and
/// the largest tree depth of their sampler, unless that is 0.
void annotate_draws(const DrawsFolder& folder, bool prior, std::size_t max_depth);

std::unique_ptr<DrawsWriter> make_draws_writer(DrawsLayout layout);

/// As open_draws, for a folder that may move.
std::shared_ptr<const Draws> open_moving_draws(const DrawsFolder& folder);

/// Whether it is the draws that were written there.
bool is_stored_in(const Product& product, const DrawsFolder& folder);

} // namespace credence
