#pragma once

#include <credence/state.hpp>

#include <filesystem>

namespace credence {

/// Writes one chain's draws in blocks. On cache lines of its own, as each is written by another thread.
class alignas(64) ChainFile {
public:
    /// `places` are as in DrawsLayout, and `columns` counts those stored.
    ChainFile(std::filesystem::path file, std::vector<std::size_t> places, std::size_t columns,
              std::size_t block)
        : file_(std::move(file)), places_(std::move(places)), columns_(columns), block_(block) {}

    void append(std::span<const double> row);
    /// Writes the last block. If that is not full, it is written over when more draws come.
    void flush();
    /// Restoring checks the file's full blocks, and cuts off what follows them. Throws Damaged.
    void exchange(State& state);

    [[nodiscard]] const std::filesystem::path& path() const { return file_; }
    [[nodiscard]] std::size_t length() const { return length_; }

private:
    void check_file() const;

    std::filesystem::path file_;
    std::vector<std::size_t> places_;
    std::size_t columns_;
    std::size_t block_;
    std::size_t length_ = 0;
    /// The draws in full blocks, their digest, and the draws after them.
    std::size_t written_ = 0;
    std::string digest_;
    std::vector<double> rows_;
};

} // namespace credence
