// The draws that a step of an earlier run stored.

#include "draws_file.hpp"

#include <credence/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace credence::exchange {
namespace {

class StoredDraws final : public DrawsFile {
public:
    explicit StoredDraws(const std::filesystem::path& folder) : draws_(open_draws(folder)) {
        quantities.assign(draws_->quantities().begin(), draws_->quantities().end());
        chains = draws_->chains();
        length = draws_->length();
        if (length == 0 || width() == 0) {
            throw InputError(fmt::format("'{}' holds no draws", folder.string()));
        }
        if (width() > most_columns) {
            throw InputError(fmt::format("a draw in '{}' has more numbers than the limit of {}",
                                         folder.string(), most_columns));
        }
        for (std::size_t chain = 1; chain <= chains; ++chain) {
            companions.push_back(folder / fmt::format("chain-{}.bin", chain));
        }
    }

    void read(std::size_t chain, const Visit& visit) const override {
        constexpr std::size_t numbers_per_block = std::size_t{1} << 20U;
        const std::size_t height = std::clamp<std::size_t>(numbers_per_block / width(), 1, length);
        std::vector<double> columns(height * width());
        std::vector<double> row(width());
        for (std::size_t first = 0; first < length; first += height) {
            const std::size_t count = std::min(height, length - first);
            draws_->read(chain, {first, count, 0, width()}, columns);
            for (std::size_t draw = 0; draw < count; ++draw) {
                for (std::size_t column = 0; column < row.size(); ++column) {
                    row[column] = columns[column * count + draw];
                }
                visit(row);
            }
        }
    }

private:
    std::shared_ptr<const Draws> draws_;
};

} // namespace

std::unique_ptr<DrawsFile> open_stored_draws(const std::filesystem::path& file) {
    return std::make_unique<StoredDraws>(file.parent_path());
}

} // namespace credence::exchange
