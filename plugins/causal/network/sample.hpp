#pragma once

#include "network/network.hpp"

namespace credence::causal {

/// Rows that were drawn from a network, for later steps to take as their data.
class CREDENCE_API Sample : public Product {
public:
    static constexpr const char* product = "sampled rows";

    Sample() = default;
    /// The rows are independent, and the same on any number of threads.
    Sample(const Network& network, std::size_t rows, StepContext& context);

    /// What a row takes to keep.
    static std::size_t row_bytes(const Network& network);

    /// The sample outlives it.
    [[nodiscard]] std::unique_ptr<LabelledData> labelled() const;
    /// Throws std::system_error.
    void write_csv(const std::filesystem::path& file, StepContext& context) const;
    void exchange(State& state) override;

private:
    /// A continuous variable has numbers, and a discrete one states and codes.
    struct Column {
        Names states;
        std::vector<std::uint16_t> codes{};
        std::vector<double> numbers{};

        void exchange(State& state);
    };
    class Reader;

    void draw(const Network& network, const Tables& bounds, std::size_t start, std::size_t count,
              Random random);
    [[nodiscard]] std::string csv_rows(const std::vector<Names>& cells, std::size_t start,
                                       std::size_t count) const;

    Names names_;
    std::vector<Column> columns_;
    std::size_t rows_ = 0;
};

} // namespace credence::causal
