#pragma once

#include "network/drawing.hpp"

namespace credence::causal {

/// Rows from a network, for later steps to take as their data. It keeps only the network and a seed, as
/// drawing the rows again is quicker than reading them.
class CREDENCE_API Sample : public Product {
public:
    static constexpr const char* product = "sampled rows";

    Sample() = default;
    Sample(Network network, std::size_t rows, std::uint64_t seed)
        : network_(std::move(network)), rows_(rows), seed_(seed) {}

    [[nodiscard]] const Network& network() const { return network_; }
    [[nodiscard]] std::size_t rows() const { return rows_; }
    /// Draws the rows in blocks, which are the same on any number of threads. Several blocks go to `take` at
    /// once, each with its own lane, and `finish` is then called for each of those lanes in the order of the
    /// rows.
    void each_block(const std::function<void(std::size_t lane, const DrawnRows&)>& take,
                    const std::function<void(std::size_t lane, const DrawnRows&)>& finish) const;
    static constexpr std::size_t lanes = 8;

    /// Throws InputError if there are too many rows to keep. The sample outlives it.
    [[nodiscard]] std::unique_ptr<LabelledData> labelled() const;
    void exchange(State& state) override;

    /// " given a = yes", or nothing if the rows are of the network as it stands.
    std::string findings;

private:
    Network network_;
    std::size_t rows_ = 0;
    std::size_t seed_ = 0;
};

} // namespace credence::causal
