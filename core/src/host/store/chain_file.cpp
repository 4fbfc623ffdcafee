#include "host/store/chain_file.hpp"

#include "base/values/digest.hpp"
#include "host/store/sealed.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

namespace credence {

void ChainFile::append(std::span<const double> row) {
    if (row.size() != std::max(columns_, places_.size())) {
        throw std::invalid_argument("a draw has another number of columns than was declared");
    }
    rows_.reserve(block_ * columns_);
    const std::size_t first = rows_.size();
    rows_.insert(rows_.end(), row.begin(), row.begin() + static_cast<std::ptrdiff_t>(columns_));
    for (std::size_t column = 0, next = 0; column < places_.size(); ++column) {
        double& stored = rows_[first + places_[column]];
        if (places_[column] == next) {
            stored = row[column];
            ++next;
        } else if (stored != row[column] && !std::isnan(stored)) {
            throw std::invalid_argument("a draw's kept quantities do not follow from its parameters");
        }
    }
    if (++length_ % block_ == 0) {
        flush();
    }
}

void ChainFile::flush() {
    const std::size_t height = length_ - written_;
    std::vector<double> by_column(rows_.size());
    for (std::size_t column = 0; column < columns_; ++column) {
        for (std::size_t draw = 0; draw < height; ++draw) {
            by_column[column * height + draw] = rows_[draw * columns_ + column];
        }
    }
    std::ofstream file(file_, std::ios::binary | (written_ == 0 ? std::ios::trunc : std::ios::in));
    file.seekp(static_cast<std::streamoff>(written_ * columns_ * sizeof(double)));
    file.write(reinterpret_cast<const char*>(by_column.data()),
               static_cast<std::streamsize>(by_column.size() * sizeof(double)));
    file.close();
    if (!file) {
        throw std::system_error(errno, std::generic_category(), "can't write '" + file_.string() + "'");
    }
    if (height == block_) {
        digest_ = Digest().add(digest_).add(by_column).text();
        rows_.clear();
        written_ = length_;
    }
}

void ChainFile::exchange(State& state) {
    state(length_);
    state(digest_);
    state(rows_);
    if (state.restoring()) {
        written_ = length_ - length_ % block_;
        check_file();
        if (written_ > 0) {
            resize_file(file_, written_ * columns_ * sizeof(double));
        }
    }
}

void ChainFile::check_file() const {
    std::ifstream file(file_, std::ios::binary);
    std::vector<double> block(written_ > 0 ? block_ * columns_ : 0);
    std::string digest;
    for (std::size_t draw = 0; draw < written_; draw += block_) {
        if (!file.read(reinterpret_cast<char*>(block.data()),
                       static_cast<std::streamsize>(block.size() * sizeof(double)))) {
            throw Damaged(file_);
        }
        digest = Digest().add(digest).add(block).text();
    }
    if (digest != digest_ || rows_.size() != (length_ - written_) * columns_) {
        throw Damaged(file_);
    }
}

} // namespace credence
